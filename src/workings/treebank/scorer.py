"""The measures of the CoNLL 2018 shared task. Each is an F1, which is plain accuracy where the words are the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from workings.core.errors import UsageError
from workings.documents.treebank import BLANK, Sentence
from workings.words.normal_forms import normalize

_UNIVERSAL_FEATURES = frozenset(
    {"PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr"}
    | {"Gender", "Animacy", "Number", "Case", "Definite", "Degree"}
    | {"VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident", "Polarity", "Person", "Polite"}
)


class _Word(NamedTuple):
    start: int
    end: int
    is_part: bool
    form: str


@dataclass
class _Layout:
    """Where the sentences, tokens and words lie in the text, when that has no spaces."""

    text: str
    sentences: set[tuple[int, int]]
    words: list[_Word]
    heads: list[int]  # places among all words; −1 for the root, and −2 where there is none

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "_Layout":
        layout, forms, end = cls("", set(), [], []), [], 0
        for sentence in sentences:
            opening, first = end, len(layout.words)
            for token in sentence.tokens():
                forms.append(normalize("NFC", "".join(token.form.split())))
                start, end, parts = end, end + len(forms[-1]), sentence.words[token.first : token.end]
                layout.words += [_Word(start, end, len(parts) > 1, part.lower()) for part in parts]
            layout.sentences.add((opening, end))
            layout.heads += [first + head - 1 if head > 0 else head - 1 for head in sentence.heads]
        layout.text = "".join(forms)
        return layout

    @property
    def tokens(self) -> set[tuple[int, int]]:
        return {word[:2] for word in self.words}


def score(
    gold: Sequence[Sentence], found: Sequence[Sentence], columns: Sequence[str], *, splitting: bool
) -> dict[str, Any]:
    """Words without a gold tag or head do not count for that measure. Labels count without their subtypes."""
    ours, theirs = _Layout.of(found), _Layout.of(gold)
    if ours.text != theirs.text:
        raise UsageError("the two treebanks differ in their text", "Compare annotations of the same text.")
    pairs, scores = list(_align(theirs.words, ours.words)), {}

    def f1(hits: int, expected: int, given: int) -> float:
        return 2 * hits / max(expected + given, 1)

    def measure(name: str, right: Sequence[Any], chosen: Sequence[Any]) -> None:
        """A right value of None is not annotated."""
        if annotated := sum(value is not None for value in right):
            given = len(chosen) - sum(right[g] is None for g, _ in pairs)
            scores[name] = f1(sum(right[g] == chosen[f] for g, f in pairs), annotated, given)

    is_tagged = [set(tags) != {BLANK} for s in gold for tags in zip(s["upos"], s["xpos"], strict=True)]
    is_tagged = is_tagged if any(is_tagged) else [True] * len(is_tagged)
    for column in columns:
        right, chosen = ([_comparable(column, value) for s in side for value in s[column]] for side in (gold, found))
        if column == "head":
            places = {f: g for g, f in pairs} | {-1: -1}
            heads = [None if head < -1 else head for head in theirs.heads]
            attached = [places.get(head, -3) for head in ours.heads]
            labels, given = ([label.partition(":")[0] for s in side for label in s["deprel"]] for side in (gold, found))
            measure("uas", heads, attached)
            arcs = [
                None if head is None or label == BLANK else (head, label)
                for head, label in zip(heads, labels, strict=True)
            ]
            measure("las", arcs, list(zip(attached, given, strict=True)))
        elif set(right) != {BLANK}:
            blank_counts = column == "feats" or column.startswith("misc")
            is_known = [
                value != BLANK or (blank_counts and tagged) for value, tagged in zip(right, is_tagged, strict=True)
            ]
            measure(column, [value if known else None for value, known in zip(right, is_known, strict=True)], chosen)
    if splitting:
        for name, a, b in (("sentence_f1", theirs.sentences, ours.sentences), ("token_f1", theirs.tokens, ours.tokens)):
            scores[name] = f1(len(a & b), len(a), len(b))
        scores["word_f1"] = f1(len(pairs), len(theirs.words), len(ours.words))
    return scores | {"words": len(theirs.words)}


def _comparable(column: str, value: str) -> str:
    if column != "feats":
        return value
    return "|".join(sorted(item for item in value.split("|") if item.partition("=")[0] in _UNIVERSAL_FEATURES)) or BLANK


def _align(gold: Sequence[_Word], found: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    """Words pair up by their spans, and within the reach of multiword tokens by their forms."""
    regions: list[list[int]] = []
    for start, end in sorted({word[:2] for word in (*gold, *found) if word.is_part}):
        if regions and start < regions[-1][1]:
            regions[-1][1] = max(end, regions[-1][1])
        else:
            regions.append([start, end])
    starts, groups = np.array([start for start, _ in regions]), []
    for words in (gold, found):
        near = (np.searchsorted(starts, [word.start for word in words], "right") - 1).tolist()
        keys = [r if r >= 0 and word.end <= regions[r][1] else word[:2] for r, word in zip(near, words, strict=True)]
        groups.append({key: list(places) for key, places in groupby(range(len(words)), keys.__getitem__)})
    for key, places in groups[0].items():
        others = groups[1].get(key, [])
        if isinstance(key, tuple):
            yield from zip(places, others, strict=False)
        else:
            common = _common([gold[g].form for g in places], [found[f].form for f in others])
            yield from ((places[i], others[j]) for i, j in common)


def _common(first: Sequence[str], second: Sequence[str]) -> list[tuple[int, int]]:
    """A longest common subsequence, as early as can be."""
    below: list[list[tuple[int, int]]] = [[] for _ in range(len(second) + 1)]
    for i in reversed(range(len(first))):
        row = below.copy()
        for j in reversed(range(len(second))):
            row[j] = [(i, j), *below[j + 1]] if first[i] == second[j] else max(below[j], row[j + 1], key=len)
        below = row
    return below[0]
