"""The working of a hidden Markov model from given tables, as one does it by hand."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from workings.algorithms.forward_backward_working import ExactSums
from workings.algorithms.viterbi_working import (
    COSTS,
    PROBABILITIES,
    SCORES,
    Ngram,
    Scoring,
    Terms,
    ViterbiWorking,
    ngram_name,
)
from workings.core.exact import number_of
from workings.explain.expression import Given
from workings.explain.steps import Formula, Key, Note, Section, Step
from workings.explain.values import show, show_with_decimal
from workings.tagger.given_tables import GivenTables
from workings.tagger.tag_working import TagWorking

_MOST_CELLS, _CELLS_SHOWN = 1200, 4  # in all, and past that of each word


class Measure(NamedTuple):
    """What a path has, under one kind of scores."""

    name: str
    scoring: Scoring
    impossible: Any


MEASURES = {
    "probabilities": Measure("probability", PROBABILITIES, 0),
    "costs": Measure("cost", COSTS, math.inf),
    "weights": Measure("score", SCORES, -math.inf),
}


class TablesWorking(NamedTuple):
    """`best` is the best path's probability, cost or score, and `total` the probability of all paths."""

    tagging: TagWorking
    best: Formula
    total: Formula | None


def tables_working(model: GivenTables, words: Sequence[str]) -> TablesWorking:
    search = search_of(model, words)
    best = search.on_path(search.end)
    sums = None if model.adds_up else ExactSums(search, model.sums(words))
    way_back: list[Step] = [
        Note("Each tag is the one that won in the cell of the tag after it."),
        *reversed(search.tags),
    ]
    steps: list[Step] = [
        search.path_table({"P(tag | words)": sums.posteriors} if sums else {}),
        *_notes(model, search),
        *search.trellis_steps(),
        *search.effort(),
        Section("The way back", way_back),
        *(sums.steps() if sums else []),
        search.unshown(),
        _key(model),
    ]
    preposition = "at" if model.scores == "costs" else "with"
    remark = f", {preposition} the {MEASURES[model.scores].name} {show_with_decimal(best.value)}"
    return TablesWorking(TagWorking(search, steps, remark), best, sums.total if sums else None)


def _notes(model: GivenTables, search: ViterbiWorking) -> list[Note]:
    notes = []
    if model.scores == "costs" and _look_like_weights(model):
        notes.append('No cost is above 0, and the least sum wins. If the highest should, say scores = "weights".')
    if not model.has_end:
        notes.append("There is no end state, so the best path ends in the last word's best cell.")
    if any(term.value == search.impossible for term in search.terms.used()):
        notes.append(
            f"What is impossible ({show(search.impossible)}) is left out of the lines, as a candidate and as a cell."
        )
    return [Note(" ".join(notes))] if notes else []


def _look_like_weights(model: GivenTables) -> bool:
    rows = [*model.transition.values(), *model.emission.values()]
    numbers = [number_of(text) for row in rows for text in row.values()]
    return min(numbers) < 0 and max(numbers) <= 0


def search_of(model: GivenTables, words: Sequence[str]) -> ViterbiWorking:
    """The kernel seeks the highest score, so costs went in negated, and are turned back here."""
    lattice, trellis = model.search(words)
    sign, (_, scoring, impossible) = -1 if model.scores == "costs" else 1, MEASURES[model.scores]

    def transition(ngram: Ngram) -> Formula | None:
        if ngram[-1] == len(model.tags) and not model.has_end:
            return None
        return Formula(
            f"transition({', '.join(ngram_name(ngram, model.tags))})", Given(sign * model.transitions[ngram])
        )

    def emission(t: int, choice: int) -> Formula:
        return Formula(f"emission({model.tags[choice]}, {words[t - 1]})", Given(sign * lattice.emissions[t, choice]))

    most_shown = None if len(words) * len(model.tags) <= _MOST_CELLS else _CELLS_SHOWN
    as_given = trellis._replace(best=sign * trellis.best)
    terms = Terms(transition, emission)
    return ViterbiWorking(words, model.tags, lattice, as_given, scoring, terms, most_shown, impossible=impossible)


def _key(model: GivenTables) -> Key:
    best = f"{'least' if model.scores == 'costs' else 'highest'} {MEASURES[model.scores].name}"
    signs = {"BOS, EOS": "the two ends of the sentence"} if model.has_end else {"BOS": "the start of the sentence"}
    signs["δ(t, j)"] = f"the {best} of a path that gives word t the tag j"
    sums = {"α(t, j)": "the sum over all such paths", "β(t, i)": "the sum over all ways on from there"}
    return Key(signs if model.adds_up else signs | sums)
