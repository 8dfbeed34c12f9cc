"""The working of a structured perceptron: the features behind each tag, and how far it is ahead of its nearest rival.

A raw score means little, so each decision has a margin: the score of the best path, less that of the best path which
decides otherwise, as a share of what training asks a right tag to win by.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from workings.algorithms.structured_perceptron import Decoded, StructuredPerceptron, reference
from workings.algorithms.viterbi_working import SCORES, Ngram, Terms, ViterbiWorking, ngram_name
from workings.explain.expression import Given, most, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Omitted, Table
from workings.explain.terms import Choice, summed, terms_table


class Contest(NamedTuple):
    """An item's choice among those of its row in the lattice, and the best other. Not every item has a rival."""

    t: int
    chosen: int
    rival: int | None
    margin: Formula | None

    @property
    def sides(self) -> list[int]:
        return [self.chosen] if self.rival is None else [self.chosen, self.rival]

    @property
    def is_close(self) -> bool:
        return self.margin is not None and self.margin.value < 1


@dataclass(frozen=True)
class PerceptronWorking:
    """For one decoded sequence. Its items count from 1."""

    words: Sequence[str]
    names: Sequence[str]
    attributes: Mapping[str, Sequence[str]]
    model: StructuredPerceptron
    decoded: Decoded

    @cached_property
    def search(self) -> ViterbiWorking:
        terms = Terms(self._transition, lambda t, choice: summed(self._choice(t, choice)))
        lattice, trellis = self.decoded.lattice, self.decoded.trellis
        return ViterbiWorking(self.words, self.names, lattice, trellis, SCORES, terms, precision=SINGLE)

    def contests(self, labels: Sequence[str]) -> list[Contest]:
        """One for each item. A rival is a tag with another label."""
        search, contests = self.search, []
        for t in range(1, search.end):
            chosen, label = int(search.trellis.path[t]), labels[search.tag(t)]
            others = [choice for (choice,) in search.states(t) if labels[search.tag(t, choice)] != label]
            if not others:
                contests.append(Contest(t, chosen, None, None))
                continue
            best_other = most(*(self._through[t, choice] for choice in others))
            rival = next(choice for choice in others if self._through[t, choice].value == best_other.value)
            lead = self._through[t, chosen] - best_other
            contests.append(Contest(t, chosen, rival, Formula(f"margin({t})", lead / Given(self.model.margin))))
        return contests

    def labels_of(self, contest: Contest, labels: Sequence[str]) -> list[str]:
        return [labels[self.search.tag(contest.t, side)] for side in contest.sides]

    def features_table(self, contest: Contest, headings: Sequence[str]) -> Table:
        """The weights of the choice against its rival's, and then the rest of the best path that has each."""
        t, sides = contest.t, contest.sides
        choices = [
            self._choice(t, side)._replace(heading=heading) for side, heading in zip(sides, headings, strict=True)
        ]
        values = [values_seen(template, self.attributes, t - 1) for template in self.model.templates]
        table, scores = terms_table(self.model.templates, values, choices)
        wholes = [self._through[t, choice] for choice in sides]
        rest = [Formula(f"the rest of {w.name}", w - score) for w, score in zip(wholes, scores, strict=True)]
        rows: list[Sequence[Cell]] = [*table.rows, ["the rest of the path", "", *rest]]
        rows.append(["the whole path", "", *(whole.as_operand() for whole in wholes)])
        return replace(table, rows=rows, marked=[(len(rows) - 1, 2)])

    def unshown(self) -> Omitted:
        """All that other steps may refer to. It must be made after them."""
        return Omitted("", [*self._onward.values(), *self._through.values(), self.search.unshown()])

    @cached_property
    def _onward(self) -> dict[tuple[int, int], Formula]:
        """Viterbi from the other end: the best score of all that follows each choice."""
        search, cells = self.search, dict[tuple[int, int], Formula]()
        for t in range(search.end - 1, 0, -1):
            for (i,) in search.states(t):
                ways = []
                for (j,) in search.states(t + 1):
                    after = [search.terms.emission(t + 1, j), cells[t + 1, j]] if t + 1 < search.end else []
                    ways.append(total([search.terms.transition((search.tag(t, i), search.tag(t + 1, j))), *after]))
                cells[t, i] = Formula(f"onward({t}, {search.heading(t, (i,))})", most(*ways))
        return cells

    @cached_property
    def _through(self) -> dict[tuple[int, int], Formula]:
        """The score of the best whole path that has each choice."""
        search = self.search
        return {
            (t, i): Formula(f"path({t}, {search.heading(t, (i,))})", search.cells[t, (i,)] + onward)
            for (t, i), onward in self._onward.items()
        }

    def _transition(self, ngram: Ngram) -> Formula:
        return Formula(f"transition({', '.join(ngram_name(ngram, self.names))})", Given(self.model.transitions[ngram]))

    def _choice(self, t: int, choice: int) -> Choice:
        """A feature's weight for a tag is the sum of those for the tag's parts."""
        tag = self.decoded.lattice.tags[t, choice]
        weights = self.model.weights.values[self.decoded.cells[t - 1, :, None] + self.model.parts.row(tag)]
        name, score = self.names[tag], self.decoded.lattice.emissions[t, choice]
        return Choice(name, f"emission({t}, {name})", weights.sum(axis=1, dtype=float), score)


def values_seen(template: str, attributes: Mapping[str, Sequence[str]], t: int) -> list[str]:
    """What a template sees from item t, counting from 0. Beyond the ends it sees the empty string."""
    values = []
    for name, offset in map(reference, template.removeprefix("bias").split()):
        column = attributes[name]
        values.append(column[t + offset] if 0 <= t + offset < len(column) else "")
    return values
