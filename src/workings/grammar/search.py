"""Finding trees with whichever grammar can: the latent one, the plain one, or pieces of what they built."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from workings.core.errors import UsageError
from workings.core.exact import exact_text, number_of
from workings.core.progress import log
from workings.core.stored import Stored
from workings.grammar.algorithms.latent.grammar import Latent
from workings.grammar.forest import Forest, derivations, trees_of
from workings.grammar.formats.notation import TOLERANCE
from workings.grammar.parse import Parse, Scored, fewest_pieces, largest_spans, pieced_tree, whole_tree
from workings.grammar.pcfg import Pcfg
from workings.grammar.rules import WORD, Rule, by_frequency
from workings.grammar.transforms import Origins
from workings.grammar.tree import Tree
from workings.tagger.algorithms.emissions import MOST_USES, Emissions
from workings.treebank.attributes import normal

LONGEST_SENTENCE = 100
_LONGEST_PART = 30  # of a sentence that is over the limit
_PROBABILITY = re.compile(r"[0-9]+(/[1-9][0-9]*|\.[0-9]+)?")


@dataclass(frozen=True)
class Search:
    """`rows` are [parent, children, weight], where a weight is a count, a fraction or decimal in a str, or None.

    `counts` are those behind a textbook grammar's fractions. Only its workings need them, and they are not saved.
    """

    start: str
    rows: Sequence[Any]
    is_counted: bool
    origins: Origins
    has_outer: bool
    latent: Latent | None
    counts: Mapping[tuple[str, tuple[str, ...]], int] = field(default_factory=dict)

    @classmethod
    def written(cls, start: str, rules: Sequence[Rule]) -> "Search":
        rows = [
            [parent, children, None if chance is None else exact_text(chance)] for parent, children, chance in rules
        ]
        return cls(start, rows, False, {}, False, None)

    @cached_property
    def rule_counts(self) -> Mapping[tuple[str, tuple[str, ...]], int]:
        """By parent and children. A written grammar has none."""
        if not self.is_counted:
            return self.counts
        return {(parent, tuple(children)): count for parent, children, count in self.rows}

    @cached_property
    def pcfg(self) -> Pcfg:
        if not self.is_counted:
            given = [Rule(parent, tuple(children), text and number_of(text)) for parent, children, text in self.rows]
            return Pcfg(self.start, given)
        rules = by_frequency(self.rule_counts)
        lexical = [
            (normal(children[0][1:]), parent, count)
            for parent, children, count in self.rows
            if Rule(parent, children, None).is_lexical
        ]
        tags = {tag: number for number, tag in enumerate(dict.fromkeys(tag for _, tag, _ in lexical))}
        guesser = Emissions([(word, tags[tag], count) for word, tag, count in lexical], len(tags))
        return Pcfg(self.start, rules, guesser, list(tags))

    def forest(self, words: Sequence[str]) -> Forest:
        """The first that has a tree, or else the last."""
        for forest in self._forests(words):
            if forest.edges(forest.root):
                break
        return forest

    def parse(self, words: list[str], top: int = 1) -> Parse:
        if not words:
            return Parse(words)
        if len(words) > LONGEST_SENTENCE:
            return self._parse_long(words)
        forest, found = self.forest(words), []
        for derivation in islice(derivations(forest, forest.root), top):
            scores = forest.probability(derivation) if self.pcfg.is_weighted else (None, None)
            found.append(Scored(whole_tree(trees_of(forest, derivation, self.all_origins), self.has_outer), *scores))
        if found:
            return Parse(words, *found[0], others=found[1:])
        if not self.is_counted:
            spans = largest_spans(forest, self.all_origins)
            return Parse(words, spans=spans, uncovered=self.pcfg.uncovered(words), start=self.start)
        pieces = (trees_of(forest, next(derivations(forest, node)), self.all_origins) for node in fewest_pieces(forest))
        return self._pieced(words, [tree for piece in pieces for tree in piece])

    def total(self, words: Sequence[str], kind: str) -> tuple[Any, float]:
        if not 0 < len(words) <= LONGEST_SENTENCE:
            raise UsageError(f"the sentence has {len(words):,} words", f"Give one of 1 to {LONGEST_SENTENCE}.")
        return self.latent.forest(words).inside if self.latent and kind == "inside" else self.pcfg.total(words, kind)

    def pack(self) -> Stored:
        stored = Stored({"start": self.start, "is_counted": self.is_counted, "has_outer": self.has_outer})
        stored.add_rows("rules", list(self.rows)).add_rows("origins", sorted(self.origins.items()))
        return stored.add("latent", self.latent.pack()) if self.latent else stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Search":
        start, is_counted = stored.fact("start", str), stored.fact("is_counted", bool)
        rows = stored.rows("rules", tuple[str, list[str], int] if is_counted else tuple[str, list[str], str | None])
        defined = {parent for parent, _, _ in rows}
        used = {start, *(child for _, children, _ in rows for child in children if not child.startswith(WORD))}
        needed = used if is_counted else {start}  # a written grammar may leave symbols without a rule
        stored.require(needed <= defined, "rules", "has a symbol that is never defined")
        stored.require(all(children for _, children, _ in rows), "rules", "has an empty one")
        stored.require(_are_counts(rows) if is_counted else _are_probabilities(rows), "rules", "has wrong weights")
        origins = dict(stored.rows("origins", tuple[str, list[str]]))
        latent = Latent.unpack(stored.part("latent")) if "latent" in stored.facts else None
        return cls(start, rows, is_counted, origins, stored.fact("has_outer", bool), latent)

    @cached_property
    def all_origins(self) -> Origins:
        """With those of the symbols through which long rules are built."""
        return {**self.origins, **self.pcfg.hidden}

    def _forests(self, words: Sequence[str]) -> Iterator[Forest]:
        if self.latent:
            yield self.latent.forest(words)
        yield self.pcfg.forest(words, exact=self.pcfg.can_be_exact(words))
        if self.is_counted:
            yield self.pcfg.forest(words, guessing=True)

    def _pieced(self, words: list[str], parts: Sequence[Tree | str]) -> Parse:
        return Parse(words, pieced_tree(parts, self.start, self.has_outer), pieced=True)

    def _parse_long(self, words: list[str]) -> Parse:
        if not self.is_counted:
            log.warning("A sentence of %s words is not parsed: the limit is %d.", f"{len(words):,}", LONGEST_SENTENCE)
            return Parse(words, uncovered=self.pcfg.uncovered(words), start=self.start)
        return self._pieced(words, list(filter(None, (self.parse(part).tree for part in in_parts(words)))))


def in_parts(words: list[str]) -> Iterator[list[str]]:
    """A sentence that is too long for one chart, in parts which end at a sign where they can."""
    start = 0
    while start < len(words):
        ends = range(min(start + _LONGEST_PART, len(words)), start + _LONGEST_PART // 3, -1)
        end = next((end for end in ends if end == len(words) or words[end - 1] in ",;:."), start + _LONGEST_PART)
        yield words[start:end]
        start = end


def _are_counts(rows: Sequence[Any]) -> bool:
    """With some of words, from which those of new words are guessed."""
    has_words = any(Rule(parent, children, None).is_lexical for parent, children, _ in rows)
    return has_words and all(0 < count <= MOST_USES for _, _, count in rows)


def _are_probabilities(rows: Sequence[Any]) -> bool:
    """Those of each parent add up to 1, unless no rule has any."""
    if all(text is None for _, _, text in rows):
        return True
    totals = defaultdict[str, Fraction](Fraction)
    for parent, _, text in rows:
        if text is None or not _PROBABILITY.fullmatch(text):
            return False
        totals[parent] += Fraction(text)
    return all(abs(total - 1) <= TOLERANCE for total in totals.values())
