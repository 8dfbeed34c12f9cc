"""The working of a graph parser: each arc's score and label, the runner-up, and the features of close calls.

A raw score means little, so a lead is also given as a margin: a share of what training asks a right tree to win by.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.algorithms.perceptron_working import Contest, PerceptronWorking
from workings.algorithms.structured_perceptron import Items
from workings.explain.expression import Given
from workings.explain.steps import Arcs, Cell, Formula, Note, Omitted, Section, Step, Table
from workings.explain.terms import Choice, summed, terms_table
from workings.explain.values import quote
from workings.parser import tree_working
from workings.parser.arc_formulas import Arc
from workings.parser.attributes import ATTRIBUTES
from workings.parser.decoding import Search
from workings.parser.explanation import MOST_CLOSE_CALLS, Parse, close_calls, doubt_about
from workings.parser.graph import LONGEST_TOLD_APART, GraphParser, relatives_of

_SIGNS = {
    "margin": "a lead, as a share of the one that training asks for. Below 1 is a close call",
    "h, d": "in a feature, the head and the dependent",
    "h-, h+": "the words before and after the head",
    "a / b": "what a feature sees for the first arc, and for the second",
    "first, second, last": "among a word's dependents",
}


class _HeadContest(NamedTuple):
    """The best tree against the best that gives a word another head."""

    word: int
    rival: list[int]
    margin: Formula


@dataclass(frozen=True)
class GraphWorking:
    """For the first sentence of the `items`, whose words have these `attributes`."""

    parser: GraphParser
    items: Items
    words: Sequence[str]
    attributes: Sequence[Sequence[str]]
    labels: Sequence[str]

    def parse(self) -> Parse:
        labels = self._labeller.search.choices("label", self.labels)
        label_contests = self._labeller.contests(self.labels)
        steps: list[Step] = [self._words_table(labels, label_contests), self._proof.score]
        doubt = ""
        if runner_up := self._proof.runner_up:
            contest = self._contests[runner_up.words[0]]
            doubt = doubt_about(self.words, self._search.heads, contest.rival, contest.margin.value)
            blanks = [""] * len(self.words)
            own = [Arcs(self.words, blanks, contest.rival, blanks), *self._proof.summary, contest.margin]
            steps.append(Section("The runner-up", own, True))
        elif len(self.words) > 1:
            steps.append(Note("The sentence is too long for other trees to be searched, so its heads have no margins."))
        steps += self._close_heads() + self._close_labels(label_contests)
        steps += [Section("The search", self._proof.search), Omitted("", [*labels, self._labeller.unshown()])]
        return Parse(self._proof.heads, labels, doubt, steps, tree_working.SIGNS | _SIGNS)

    @cached_property
    def _search(self) -> Search:
        return self.parser.search(self.items)

    @cached_property
    def _rivals(self) -> list[list[int]]:
        return tree_working.rivals_of(self._search)

    @cached_property
    def _proof(self) -> tree_working.Proof:
        return tree_working.prove(self._search, self.words, self._rivals, lambda arc: summed(self._choice(arc)))

    @cached_property
    def _contests(self) -> dict[int, _HeadContest]:
        """By word. Training asks for a lead for each head that a tree has wrong."""
        contests = {}
        for rival in self._rivals:
            changed = tree_working.changed_words(self._search.heads, rival)
            margin = tree_working.lead_over(self._search, self._proof.arcs, rival) / (
                len(changed) * Given(self.parser.margin)
            )
            for word in changed:
                if word not in contests:
                    contests[word] = _HeadContest(word, rival, Formula(f"head margin({word})", margin))
        return contests

    @cached_property
    def _labeller(self) -> PerceptronWorking:
        assert self.parser.labeller
        heads, rows = self._search.heads, [[""] * len(ATTRIBUTES), *self.attributes]
        columns = {name: [row[n] for row in self.attributes] for n, name in enumerate(ATTRIBUTES)}
        before = self.items.firsts[0] - 1
        for relative, places in relatives_of(self.items, np.array(heads)).items():
            words = np.maximum(places[self.items.rows()] - before, 0)
            columns |= {f"{relative}.{name}": [rows[word][n] for word in words] for n, name in enumerate(ATTRIBUTES)}
        columns["side"] = ["" if not h else "left" if word < h else "right" for word, h in enumerate(heads, 1)]
        columns["length"] = [_length(abs(head - word)) if head else "" for word, head in enumerate(heads, 1)]
        _, decoded = self.parser.label(self.items, np.array(heads, np.int32))
        return PerceptronWorking(self.words, self.labels, columns, self.parser.labeller, decoded)

    def _choice(self, arc: Arc) -> Choice:
        name = "ROOT" if not arc[0] else self.words[arc[0] - 1]
        weights = self.parser.arc_weights(self.items, *arc)
        return Choice(f"on {name}", tree_working.score_name(arc), weights, self._search.scores[arc])

    def _words_table(self, labels: Sequence[Formula], label_contests: Sequence[Contest]) -> Table:
        names, rows = [f"{n} {word}" for n, word in enumerate(["ROOT", *self.words])], list[list[Cell]]()
        for word, (head, label, labelling) in enumerate(
            zip(self._search.heads, labels, label_contests, strict=True), 1
        ):
            contest, score = self._contests.get(word), self._proof.arcs.formulas[head, word].as_operand()
            other = [names[contest.rival[word - 1]], contest.margin] if contest else [None, None]
            other_label = self._labeller.labels_of(labelling, self.labels)[-1] if labelling.margin else None
            labelled = [label, other_label, labelling.margin] if head else [None] * 3
            rows.append([names[word], names[head], score, *other, *labelled])
        columns = ["word", "head", "score", "or else", "margin", "label", "or else", "margin"]
        return Table("Each word's head and label, and the next best", columns, rows, has_lines=False, decimals=2)

    def _close_heads(self) -> list[Step]:
        close = sorted((c for c in self._contests.values() if c.margin.value < 1), key=lambda c: c.margin.value)
        sections = []
        for word, rival, _ in close[:MOST_CLOSE_CALLS]:
            arcs = (self._search.heads[word - 1], word), (rival[word - 1], word)
            names = self.parser.arc_features
            sees = [self._sees(name, arcs) for name in names]
            table, _ = terms_table(names, sees, [self._choice(arc) for arc in arcs])
            steps: list[Step] = [table]
            if len(tree_working.changed_words(self._search.heads, rival)) > 1:
                steps.append(Note(f"The other tree has {tree_working.swaps(self._search.heads, rival)}."))
            sections.append(Section(f"The head of {quote(self.words[word - 1])}", steps, True))
        return close_calls("Close heads", sections, len(close))

    def _sees(self, feature: str, arcs: Sequence[Arc]) -> list[str]:
        return [" / ".join(dict.fromkeys(self._value(name, *arc) or "–" for arc in arcs)) for name in feature.split()]

    def _value(self, name: str, head: int, word: int) -> str:
        place, _, attribute = name.partition(".")
        if name == "length":
            return str(abs(head - word))
        if place == "between":
            return "each"
        at = (head if place[0] == "h" else word) + place.count("+") - place.count("-")
        if place[0] == "h" and not head:
            return "ROOT"
        return self.attributes[at - 1][ATTRIBUTES.index(attribute)] if 0 < at <= len(self.words) else ""

    def _close_labels(self, contests: Sequence[Contest]) -> list[Step]:
        close = [contest for contest in contests if contest.is_close and self._search.heads[contest.t - 1]]
        close.sort(key=lambda contest: contest.margin.value if contest.margin else 0)
        sections = []
        for contest in close[:MOST_CLOSE_CALLS]:
            labels = self._labeller.labels_of(contest, self.labels)
            title = f"{quote(self.words[contest.t - 1])}: {' over '.join(labels)}"
            sections.append(Section(title, [self._labeller.features_table(contest, labels)], True))
        return close_calls("Close labels", sections, len(close))


def _length(words: int) -> str:
    return str(words) if words < LONGEST_TOLD_APART else f"{LONGEST_TOLD_APART} or more"
