"""The words of a treebank that have the feature which decided a tag, with the tags that they have there."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workings.algorithms.features import codes
from workings.algorithms.perceptron_working import Contest, PerceptronWorking, values_seen
from workings.algorithms.structured_perceptron import reference
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.explain.steps import Excerpt, Note, Occurrences, Section, Step
from workings.explain.values import first_few, quote, show
from workings.index.contents import Contents
from workings.index.windows import excerpt, where_is
from workings.tagger.algorithms.hmm import Hmm
from workings.tagger.given_tables import GivenTables
from workings.tokenizer.lexicon import BOUNDARY
from workings.treebank.attributes import WordAttributes
from workings.treebank.perceptron import Perceptron
from workings.treebank.seen import Seen
from workings.treebank.tagset import Tag, Tagset, Text

_WORDS, _LINES, _TAGS_NAMED = 3, 3, 5
_WRITTEN = ("form", "word", "prefix", "suffix")
_REACH = 12  # words
_WIDEST_SHARE = 0.5  # a feature that more of the words have says little of any one
_TITLE = "The treebank's words behind the closest calls"


class GoldWords:
    def __init__(self, contents: Contents, tagset: Tagset) -> None:
        self._contents, self._tagset, layers = contents, tagset, contents.vocabulary.layers
        self._columns = [column for column in tagset.columns if column in layers]
        if not self._columns:
            cause = f"the index has no column {' or '.join(tagset.columns)} to show"
            raise UsageError(
                cause, "Only CoNLL-U gives upos, xpos and feats: run `workings corpus index train.conllu`."
            )

    def are_those_of(self, facts: Mapping[str, Any], seen: Seen | None) -> bool:
        """Whether a model learned from just these sentences. Its `fingerprint` covers columns that an index lacks."""
        if (facts.get("sentences"), facts.get("words")) != (self._contents.sources.size, len(self._words)):
            return False
        forms = np.array(self._forms, object)[self._form_of[self._contents.stream]]
        sentences = (forms[start : end - 1] for start, end in pairwise(self._contents.sources.starts.tolist()))
        return seen is None or np.array_equal(np.unique(codes(list(map(" ".join, sentences)))), seen.checksums)

    def behind(self, labeller: Perceptron | Hmm | GivenTables, words: Sequence[str]) -> list[Step]:
        """For the tags of one sentence."""
        if isinstance(labeller, GivenTables):
            raise UsageError("given tables were counted in no treebank", "Leave --evidence out.")
        if isinstance(labeller, Hmm):
            return self._of_hmm(labeller, words)
        return self._of_perceptron(labeller.working(Text.of([words]), self._tagset.names), labeller.word_attributes)

    def _of_perceptron(self, working: PerceptronWorking, attributes: WordAttributes) -> list[Step]:
        """For the closest calls, the feature that does most for the tag against its rival."""
        contests = [contest for contest in working.contests(working.names) if contest.margin]
        contests.sort(key=lambda contest: contest.margin.value if contest.margin else 0)
        tags = {c.t: [self._tagset.tags[working.search.tag(c.t, side)] for side in c.sides] for c in contests}
        described = attributes.describe(self._forms) if contests else {}
        steps = [step for c in sorted(contests[:_WORDS]) for step in self._of_contest(working, c, tags[c.t], described)]
        return [Section(_TITLE, steps, prominent=True)] if steps else []

    def _of_contest(
        self, working: PerceptronWorking, contest: Contest, tags: Sequence[Tag], described: dict[str, list[str]]
    ) -> list[Step]:
        """After a feature of a whole class of words, such as `usual` or `shape`, comes one of their letters."""
        word, steps = quote(working.words[contest.t - 1]), list[Step]()
        for template in _templates_in_favour(working, contest):
            names, offsets = zip(*map(reference, template.split()), strict=True)
            is_written = all(name.startswith(_WRITTEN) for name in names)
            if steps and not is_written:
                continue
            values = values_seen(template, working.attributes, contest.t - 1)
            if not any(values):
                continue
            positions = self._positions_seeing(template, values, described)
            if 0 < len(positions) <= _WIDEST_SHARE * len(self._words):
                seen = quote(" · ".join(value or "–" for value in values))
                steps.append(self._occurrences(f"{word}. Words whose {template} is {seen}", positions, tags, offsets))
                if is_written:
                    break
        return steps or [Note(f"{word}. The features that decide it are of no word here, or of most.")]

    def _of_hmm(self, hmm: Hmm, words: Sequence[str]) -> list[Step]:
        """For the least sure words, those that the last clue to their emission counts."""
        text, steps = Text.of([words]), list[Step]()
        tags, forms = hmm.decode(text), self._form_of[self._contents.stream[self._words]]
        for t in sorted(np.argsort(hmm.confidences(text), kind="stable")[:_WORDS].tolist()):
            clues = hmm.emissions.clues(words[t], int(tags[t]))
            positions = self._words[hmm.emissions.share_last_clue(words[t], self._forms)[forms]]
            if clues and len(positions):
                caption = f"{quote(words[t])}. Uses of {show(clues[-1].description)}"
                steps.append(self._occurrences(caption, positions, [self._tagset.tags[tags[t]]], []))
            else:
                steps.append(Note(f"{quote(words[t])}. No word like it was found."))
        return [Section(_TITLE, steps, prominent=True)]

    def _positions_seeing(self, template: str, values: Sequence[str], described: dict[str, list[str]]) -> Array:
        """Beyond the ends of its sentence, a template sees the empty string."""
        positions = self._words
        for (name, offset), value in zip(map(reference, template.split()), values, strict=True):
            has_value = np.array([own == value for own in described[name]])
            fits = has_value[self._form_of[self._contents.spellings_at(positions + offset)]]
            positions = positions[np.where(self._is_within(positions, offset), fits, not value)]
        return positions

    def _is_within(self, positions: Array, offset: int) -> Array:
        """Whether the word at this distance from each is of the same sentence."""
        is_within = np.ones(len(positions), np.bool_)
        for step in range(min(offset, 0), max(offset, 0) + 1):
            is_within &= self._contents.entries_at(positions + step) != BOUNDARY
        return is_within

    def _occurrences(self, caption: str, positions: Array, compared: Sequence[Tag], offsets: Sequence[int]) -> Step:
        """Two lines of the first tag, and one of each other."""
        column = self._column_that_parts(compared) or self._columns[0]
        layer = self._contents.vocabulary.layers[column]
        gold = np.array([*layer.names, "_"])[layer.of_spelling[self._contents.stream[positions]]]
        counts = Counter(gold.tolist())
        own = (tag[self._tagset.columns.index(column)] for tag in compared)
        tags = list(dict.fromkeys([*own, *sorted(counts, key=lambda tag: (-counts[tag], tag))]))
        rows = [row for place, tag in enumerate(tags) for row in _spread(np.flatnonzero(gold == tag), 1 + (not place))]
        lines = [self._line(int(positions[row]), str(gold[row]), offsets) for row in rows[:_LINES]]
        by_tag = ", ".join(first_few([f"{show(tag)} {counts[tag]:,}" for tag in tags], _TAGS_NAMED))
        return Occurrences(f"{caption} ({by_tag})", len(positions), lines)

    def _line(self, position: int, tag: str, offsets: Sequence[int]) -> Excerpt:
        text, spans = "", {}
        for offset in range(-_REACH, _REACH + 1):
            if self._is_within(np.array([position]), offset)[0]:
                spelling = self._contents.stream[position + offset]
                text += self._contents.vocabulary.written.row(spelling).tobytes().decode(errors="replace")
                spans[offset] = max(len(text) - len(self._forms[self._form_of[spelling]]), 0), len(text)
        marked = [spans[offset] for offset in offsets if offset and offset in spans]
        return excerpt(text, spans[0], where_is(self._contents, position), tag, marked)

    def _column_that_parts(self, tags: Sequence[Tag]) -> str | None:
        places = {column: self._tagset.columns.index(column) for column in self._columns}
        return next((column for column, place in places.items() if len({tag[place] for tag in tags}) > 1), None)

    @cached_property
    def _words(self) -> Array:
        """The positions that are no BOUNDARY."""
        return np.flatnonzero(self._contents.vocabulary.entry_of[self._contents.stream] != BOUNDARY)

    @cached_property
    def _numbered_forms(self) -> tuple[list[str], Array]:
        vocabulary, numbers = self._contents.vocabulary, dict[bytes, int]()
        spellings = zip(vocabulary.written.to_bytes(), vocabulary.leads.tolist(), strict=True)
        form_of = [numbers.setdefault(written[lead:], len(numbers)) for written, lead in spellings]
        return [form.decode(errors="replace") for form in numbers], np.array(form_of)

    @property
    def _forms(self) -> list[str]:
        return self._numbered_forms[0]

    @property
    def _form_of(self) -> Array:
        """By spelling."""
        return self._numbered_forms[1]


def _templates_in_favour(working: PerceptronWorking, contest: Contest) -> list[str]:
    """Those whose features weigh more for the tag than for its rival, the weightiest first."""
    chosen, rival = (working._choice(contest.t, side).weights for side in contest.sides)
    ranked = sorted(zip((rival - chosen).tolist(), working.model.templates, strict=True), key=lambda own: own[0])
    return [template for gap, template in ranked if gap < 0 and template != "bias"]


def _spread(rows: Array, count: int) -> list[int]:
    return rows[:: max(len(rows) // count, 1)][:count].tolist()
