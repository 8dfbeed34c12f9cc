"""The working of an n-gram model: each token's probability, order by order."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.expression import Expression, Given, Reference
from workings.explain.steps import Formula, Note, Section, Step, Table, rewritten
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.lm.algorithms.base import Cell, Estimator, Level
from workings.lm.algorithms.interpolation import Interpolation
from workings.lm.estimator_working import Row, after_unseen_history, definition, expression_of, weighted_sum
from workings.lm.evaluation import Score
from workings.lm.evidence import Ngram, NgramEvidence
from workings.lm.score_working import Summary, empty_working, places_to_explain
from workings.lm.surprise import Surprise
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, with_boundaries

Explained = tuple[Formula, list[Step]]  # a probability, and the steps that hold it


class Line:
    """A text as a stream of ids, with the name of each."""

    def __init__(self, lexicon: Lexicon, lines: Chunk) -> None:
        self.stream = with_boundaries(lexicon.encode(lines))
        units = iter(lexicon.split(lines))
        self.names = ["</s>" if id == BOUNDARY else next(units) for id in self.stream.tolist()]

    def ngram(self, position: int, order: int) -> list[str]:
        names = self.names[position - order + 1 : position + 1]
        return ["<s>", *names[1:]] if order > 1 and self.stream[position - order + 1] == BOUNDARY else names


def explain(
    estimator: Estimator,
    lexicon: Lexicon,
    text: str,
    logs: Array,
    score: Score,
    surprise: Surprise,
    *,
    bos: bool,
    eos: bool,
    evidence: NgramEvidence | None = None,
) -> Working:
    """`logs` and `score` are what scoring the text gave."""
    title = f"{'Probability' if estimator.is_normalized else 'Score'} of {quote(text)}"
    if not score.tokens:
        return empty_working(title, score)
    lines = Chunk.of([as_bytes(text)]).sequences()[0]
    line, typed = Line(lexicon, lines), iter(lexicon.echo(lines))
    walk, predicts_end = Walk(estimator, line, bos=bos, evidence=evidence), eos and estimator.markers.end
    positions = [p for p in range(1, len(line.stream)) if predicts_end or line.stream[p] != BOUNDARY]
    names = [line.names[p] if line.stream[p] == BOUNDARY else next(typed) for p in positions]
    unknown = [name for name, p in zip(names, positions, strict=True) if line.stream[p] == UNKNOWN]
    chances, sections = {}, []
    for place in places_to_explain(logs):
        position = positions[place]
        chances[place], steps = walk.token(position)
        heading = show(Quoted(line.names[position]))
        if line.stream[position] == UNKNOWN:
            heading += " (unknown)"
        is_worst = place == int(logs.argmin())
        sections.append(Section(f"{heading}: {show(chances[place].value)}", steps, is_worst, tokens=[place]))
    summary = Summary(names, logs, score, unknown, chances)
    # Exact fractions are for a textbook's sums, and not for `filter`'s, which are over whole lines.
    measures = [] if estimator.exact or not (bos and eos) else surprise.formulas(summary.log)
    notes = evidence.notes() if evidence else []
    return summary.working(title, measures, [*definition(estimator), *notes, *with_premises_once(sections)])


def explain_word(estimator: Estimator, lexicon: Lexicon, history: Sequence[str], word: str, value: Any) -> Explained:
    """After those words alone, or after the start of a line if they open with `<s>`. `value` is the model's answer."""
    line, position = _line_to(lexicon, history, word)
    return Walk(estimator, line).token(position, len(history) + 1, value)


def unseen_history(estimator: Estimator, lexicon: Lexicon, history: Sequence[str]) -> str:
    """As much of a history as the model's order takes in, if the model has nothing after that; or else empty."""
    line, position = _line_to(lexicon, history, "</s>")
    return Walk(estimator, line).unseen_history(position, len(history) + 1)


def _line_to(lexicon: Lexicon, history: Sequence[str], word: str) -> tuple[Line, int]:
    """With the word's position in it."""
    given = [unit for unit in history if unit != "<s>"]
    if history[:1] != ["<s>"]:
        given.insert(0, "<unk>")
    if word != "</s>":
        given.append(word)
    line = Line(lexicon, Chunk.of([as_bytes(" ".join(given))]))
    return line, len(line.stream) - 1 - (word != "</s>")


def with_premises_once(steps: Sequence[Step]) -> list[Step]:
    """A count that several tables show is stated by the first, and the others refer to it."""
    stated = set[Reference]()

    def once(item: Expression) -> Expression:
        if not isinstance(item, Formula) or item.expression is not None:
            return item
        is_stated = item.as_operand() in stated
        stated.add(item.as_operand())
        return item.as_operand() if is_stated else item

    return rewritten(steps, once)


class Walk:
    """What each order did for the tokens of a line, as the estimator recorded it."""

    def __init__(
        self, estimator: Estimator, line: Line, *, bos: bool = True, evidence: NgramEvidence | None = None
    ) -> None:
        self._evidence = evidence
        self._estimator, self._line, self._levels = estimator, line, list[Level]()
        self._probabilities = estimator.probabilities(line.stream, self._levels, bos=bos)
        self._full_orders = estimator.full_orders(line.stream, bos=bos)

    def token(self, position: int, longest: int | None = None, value: Any = None) -> Explained:
        """A row for each order that had a part in the result, up to the `longest`."""
        estimator, id = self._estimator, self._line.stream[position]
        order = min(int(self._full_orders[position]), longest or estimator.order)
        value = self._probabilities[position] if value is None else value
        if (id == UNKNOWN and not estimator.markers.unknown) or (id == BOUNDARY and not estimator.markers.end):
            zero = Formula(self._name(position, order), Given(0), value)
            return zero, [Note("The vocabulary is closed, and this word is not in it."), zero]
        cells, values = self._cells(position, order)
        if isinstance(estimator, Interpolation):
            rows = [Row(self._ngram(position, cell.order), self._uniform) for cell in cells]
            if expression := weighted_sum(estimator, cells, rows):
                mixed = Formula(self._name(position, order), expression, value)
                return mixed, [_table([row for row in rows if row.figures]), mixed, *self._lines_behind(rows, position)]
        orders = [cell.order for cell in cells]
        if estimator.minds_unseen_histories and orders[-1] < order:
            orders.append(order)
        values[len(orders) - 1 :] = [value]
        rows = []

        @cache
        def probability(level: int) -> Formula:
            is_lowest = not level or estimator.spreads_evenly
            row = Row(
                self._ngram(position, orders[level]), self._uniform if is_lowest else lambda: probability(level - 1)
            )
            if level < len(cells):
                expression = expression_of(estimator, cells[level], row)
            else:
                expression = after_unseen_history(estimator, estimator.order - orders[level - 1], row)
            row.figures["probability"] = formula = Formula(
                self._name(position, orders[level]), expression, values[level]
            )
            rows.append(row)
            return formula

        result = probability(len(orders) - 1)
        steps: list[Step] = [
            *(step for row in rows for step in row.steps),
            _table(rows),
            *self._lines_behind(rows, position),
        ]
        if orders[-1] < order:
            history = " ".join(self._ngram(position, orders[-1] + 1)[:-1])
            steps.insert(0, Note(f"The model has nothing after {quote(history)}, so a shorter history decides."))
        return result, steps

    def unseen_history(self, position: int, longest: int) -> str:
        order = min(int(self._full_orders[position]), longest)
        cells, _ = self._cells(position, order)
        return " ".join(self._line.ngram(position, order)[:-1]) if cells[-1].order < order else ""

    def _lines_behind(self, rows: Sequence[Row], position: int) -> list[Step]:
        if self._evidence is None:
            return []
        ids = self._line.stream[: position + 1]
        return self._evidence.steps(
            [Ngram(ids[-row.order :].tolist(), row.ngram, row.history, row.figures) for row in rows]
        )

    def _cells(self, position: int, longest: int) -> tuple[list[Cell], list[Any]]:
        """Of each order that knows the history, with the probability up to that order."""
        cells, values = list[Cell](), []
        for matches, terms, _, mixed in self._levels[:longest]:
            i = matches.positions.searchsorted(position)
            if i < len(matches.positions) and matches.positions[i] == position:
                kept, freed, total = (column[i] for column in terms)
                shorter = cells[-1].history if cells else 0
                cells.append(Cell(matches.order, matches.histories[i], matches.nodes[i], kept, freed, total, shorter))
                values.append(mixed[i])
        return cells, values

    def _uniform(self) -> Expression:
        return 1 / Given(self._estimator.size)

    def _ngram(self, position: int, order: int) -> list[str]:
        """Unknown words were counted as `<unk>`, if the model has it."""
        ids, has_unknown = self._line.stream[position - order + 1 : position + 1], self._estimator.markers.unknown
        named = zip(ids, self._line.ngram(position, order), strict=True)
        return ["<unk>" if id == UNKNOWN and has_unknown else show(Quoted(name)) for id, name in named]

    def _name(self, position: int, order: int) -> str:
        *history, word = self._ngram(position, order)
        event = f"{word} | {' '.join(history)}" if history else word
        return f"{'P' if self._estimator.is_normalized else 'S'}({event})"


def _table(rows: Sequence[Row]) -> Table:
    columns = sorted(dict.fromkeys(name for row in rows for name in row.figures), key="probability".__eq__)
    marked = [(len(rows) - 1, len(columns))] if "probability" in columns else []
    return Table("", ("n-gram", *columns), [[row.ngram, *map(row.figures.get, columns)] for row in rows], marked)
