"""The working of an n-gram model: each token's probability, order by order."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.steps import Formula, Note, Section, Step, Table, Tokens
from workings.explain.values import Quoted, Value, quote, show
from workings.explain.working import Working
from workings.lm.algorithms.base import Cell, Estimator, Level, Shown
from workings.lm.scores import Score
from workings.lm.surprise import Surprise
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, with_boundaries

_NAME = re.compile(r"\{(.+?)\}")
_LONGEST_IN_FULL, _SURPRISES_SHOWN = 60, 10


class Line:
    """A text as a stream of ids, with the name of each."""

    def __init__(self, lexicon: Lexicon, lines: Chunk) -> None:
        self.stream = with_boundaries(lexicon.encode(lines))
        units = iter(lexicon.split(lines))
        self.names = ["</s>" if id == BOUNDARY else next(units) for id in self.stream.tolist()]

    def ngram(self, position: int, order: int) -> list[str]:
        names = self.names[position - order + 1 : position + 1]
        return ["<s>", *names[1:]] if order > 1 and self.stream[position - order + 1] == BOUNDARY else names


def explain(estimator: Estimator, lexicon: Lexicon, text: str, score: Score, surprise: Surprise) -> Working:
    title = f"{'Probability' if estimator.is_normalized else 'Score'} of {quote(text)}"
    if not score.tokens:
        return Working(title, score, [Note("The text is empty, so there is nothing to predict.")])
    lines = Chunk.of([as_bytes(text)]).sequences()[0]
    line, typed = Line(lexicon, lines), iter(lexicon.echo(lines))
    levels = list[Level]()
    probabilities = estimator.probabilities(line.stream, levels)
    full_orders = estimator.full_orders(line.stream)
    positions = [p for p in range(1, len(line.stream)) if estimator.markers.end or line.stream[p] != BOUNDARY]
    with np.errstate(divide="ignore"):
        logs = np.log10(probabilities[positions].astype(float))
    names = [line.names[p] if line.stream[p] == BOUNDARY else next(typed) for p in positions]
    steps = summary(names, probabilities[positions], logs, score)
    if probabilities.dtype != object:  # exact fractions are for a textbook's sums, and not for `filter`'s
        steps.insert(0 if len(positions) > _LONGEST_IN_FULL else len(steps), surprise.formula())
    steps.append(Note(f"{estimator.key} The vocabulary has {estimator.size:,} words."))
    is_long = len(positions) > _LONGEST_IN_FULL
    for position in [positions[n] for n in _most_surprising(logs)] if is_long else positions:
        body = _token(estimator, line, levels, position, int(full_orders[position]), probabilities[position])
        unknown = " (unknown)" if line.stream[position] == UNKNOWN else ""
        heading = f"{show(Quoted(line.names[position]))}{unknown}: {show(probabilities[position])}"
        steps.append(Section(heading, body, prominent=position == positions[logs.argmin()]))
    return Working(title, score, steps)


def word_steps(estimator: Estimator, lexicon: Lexicon, history: Sequence[str], word: str) -> list[Step]:
    """After those words alone, or after the start of a line if they open with `<s>`."""
    given = [unit for unit in history if unit != "<s>"]
    if history[:1] != ["<s>"]:
        given.insert(0, "<unk>")
    if word != "</s>":
        given.append(word)
    levels: list[Level] = []
    line = Line(lexicon, Chunk.of([as_bytes(" ".join(given))]))
    position = len(line.stream) - 1 - (word != "</s>")
    probabilities = estimator.probabilities(line.stream, levels)
    order = min(int(estimator.full_orders(line.stream)[position]), len(history) + 1)
    kept = [level for level in levels if level[0].order <= order]
    return _token(estimator, line, kept, position, order, probabilities[position])


def summary(names: list[str], probabilities: Array, logs: Array, score: Score) -> list[Step]:
    """That of a long text leads with its perplexity, and with the tokens that raised it most."""
    shades = np.minimum(-logs / 7, 1).clip(0).tolist()
    tokens = Tokens("Each token over its log10 probability", names, np.round(logs, 2).tolist(), shades)
    perplexity = Formula("perplexity", "10 ^ ({} / {})", (-score.log10_probability, score.tokens), score.perplexity)
    steps: list[Step]
    if len(names) > _LONGEST_IN_FULL:
        worst = _most_surprising(logs)
        rows: list[list[Value]] = [[Quoted(names[n]), " ".join(names[max(n - 5, 0) : n]), logs[n]] for n in worst]
        rows.append([f"the other {len(names) - len(worst):,}", "", np.delete(logs, worst).sum()])
        rows.append(["all", "", score.log10_probability])
        steps = [perplexity, Table("The most surprising tokens", ("token", "after", "log10 probability"), rows), tokens]
    else:
        steps = [tokens]
        if probabilities.dtype == object and len(names) <= 40:  # beyond, the product's digits would fill pages
            rule = " × ".join(["{}"] * len(logs))
            steps.append(Formula("probability", rule, [*probabilities], math.prod(probabilities)))
        rule = " + ".join(["{}"] * len(logs))
        steps += [Formula("log10 probability", rule, logs.tolist(), score.log10_probability), perplexity]
    if score.zero_ngram:
        steps.append(Note(f"The probability is zero because that of {quote(score.zero_ngram, 200)} is."))
    return steps


def _most_surprising(logs: Array) -> list[int]:
    return np.argsort(logs, kind="stable")[:_SURPRISES_SHOWN].tolist()


def _token(
    estimator: Estimator, line: Line, levels: Sequence[Level], position: int, full_order: int, probability: Any
) -> list[Step]:
    """A row and a formula for each order that had a part in the result."""
    parts: list[tuple[int, Shown, Any, Any]] = []
    for matches, terms, lower, mixed in levels:
        i = matches.positions.searchsorted(position)
        if i < len(matches.positions) and matches.positions[i] == position:
            cell = Cell(matches.order, matches.histories[i], matches.nodes[i], *(column[i] for column in terms))
            parts.append((matches.order, estimator.show(cell), lower[i], mixed[i]))
    if estimator.minds_unseen_histories and parts[-1][0] < full_order:
        longest, _, _, below = parts[-1]
        parts.append((full_order, estimator.show_unseen_history(estimator.order - longest), below, probability))
    if line.stream[position] == UNKNOWN and not estimator.markers.unknown:
        return [Note("The vocabulary is closed, and this word is not in it.")]
    builds_on_lower = ["{lower}" in rule and not estimator.spreads_evenly for _, (rule, _), _, _ in parts]
    parts = parts[max((i for i, builds in enumerate(builds_on_lower) if not builds), default=0) :]
    columns = list(dict.fromkeys(name for _, (_, figures), _, _ in parts for name in figures))
    rows: list[list[Value]] = []
    formulas = []
    for order, (rule, figures), lower, mixed in parts:
        *history, word = gram = [show(Quoted(name)) for name in line.ngram(position, order)]
        rows.append([" ".join(gram), *map(figures.get, columns), mixed])
        numbers = [(figures | {"lower": lower})[name] for name in _NAME.findall(rule)]
        event = f"{word} | {' '.join(history)}" if order > 1 else word
        symbol = "P" if estimator.is_normalized else "S"
        formulas.append(Formula(f"{symbol}({event})", _NAME.sub("{}", rule), numbers, mixed))
    return [Table("", ("n-gram", *columns, "probability"), rows, [(len(rows) - 1, len(columns) + 1)]), *formulas]
