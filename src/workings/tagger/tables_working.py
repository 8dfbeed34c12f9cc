"""The working of a hidden Markov model from given tables, as one does it by hand."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.algorithms.forward_backward_working import ExactSums
from workings.algorithms.viterbi_working import COSTS, PROBABILITIES, Ngram, Terms, ViterbiWorking, ngram_name
from workings.explain.expression import Given
from workings.explain.steps import Formula, Key, Note, Section, Step
from workings.explain.values import show_with_decimal
from workings.tagger.given_tables import GivenTables
from workings.tagger.tag_working import TagWorking

_MOST_CELLS, _CELLS_SHOWN = 1200, 4  # in all, and past that of each word


class TablesWorking(NamedTuple):
    """`best` is the best path's cost or probability, and `total` the probability of all paths."""

    tagging: TagWorking
    best: Formula
    total: Formula | None


def tables_working(model: GivenTables, words: Sequence[str]) -> TablesWorking:
    search = _search(model, words)
    best, are_costs = search.on_path(search.end), model.scores == "costs"
    sums = None if are_costs else ExactSums(search, model.sums(words))
    ending = [] if model.has_end else [Note("There is no end state, so a path may end in any tag.")]
    way_back: list[Step] = [
        Note("Each tag is the one that won in the cell of the tag after it."),
        *reversed(search.tags),
    ]
    steps: list[Step] = [
        search.path_table({"P(tag | words)": sums.posteriors} if sums else {}),
        *ending,
        *search.trellis_steps(),
        *search.effort(),
        Section("The way back", way_back),
        *(sums.steps() if sums else []),
        search.unshown(),
        _key(are_costs),
    ]
    remark = f", {'at the cost' if are_costs else 'with the probability'} {show_with_decimal(best.value)}"
    return TablesWorking(TagWorking(search, steps, remark), best, sums.total if sums else None)


def _search(model: GivenTables, words: Sequence[str]) -> ViterbiWorking:
    """The kernel seeks the highest score, so costs went in negated, and are turned back here."""
    lattice, trellis = model.search(words)
    sign, scoring = (-1, COSTS) if model.scores == "costs" else (1, PROBABILITIES)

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
    return ViterbiWorking(words, model.tags, lattice, as_given, scoring, Terms(transition, emission), most_shown)


def _key(are_costs: bool) -> Key:
    best = "least cost" if are_costs else "highest probability"
    signs = {"BOS, EOS": "the two ends of the sentence", "δ(t, j)": f"the {best} of a path that gives word t the tag j"}
    sums = {"α(t, j)": "the sum over all such paths", "β(t, i)": "the sum over all ways on from there"}
    return Key(signs if are_costs else signs | sums)
