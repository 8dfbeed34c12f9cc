"""Models from a table of counts or probabilities, as a textbook or another tool gives one."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError, UsageError, require_range
from workings.core.exact import Number, as_written, parse_number
from workings.core.files import PathLike
from workings.documents.chunk import as_bytes
from workings.documents.small_tables import read_rows
from workings.explain.values import quote
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.listed import GivenProbabilities
from workings.lm.counts import Codebook, Counts
from workings.lm.settings import MAX_ORDER
from workings.lm.trie_builder import TrieBuilder
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN

Ngram = str | tuple[str, ...]
Table = Mapping[Ngram, Number] | PathLike
_Gram = tuple[int, ...]

MOST_FOLLOWERS = 10_000_000
_START = (BOUNDARY,)  # as a history
_GROUPED_DIGITS = re.compile(r"\d{1,3}([,. \xa0\u202f]\d{3})+")


class Tabulated(NamedTuple):
    entries: Ragged
    markers: Markers


class _Numbering:
    """Words get their ids in the order in which the table names them."""

    def __init__(self) -> None:
        self._ids = {"</s>": BOUNDARY, "<unk>": UNKNOWN}
        self._named: set[str] = set()
        self.made_up = range(0)  # the numbers of the words <other1>, <other2>, ... that follow all the named ones

    def __len__(self) -> int:
        return len(self._ids) + len(self.made_up)

    def vocabulary_size(self) -> int:
        """The words named so far that can be predicted."""
        return len(self._named - {"<s>"})

    def id(self, word: str) -> int:
        self._named.add(word)
        return BOUNDARY if word == "<s>" else self._ids.setdefault(word, len(self._ids))

    def gram(self, ngram: Ngram) -> _Gram | None:
        """Repeated `<s>` count as one. None for `<s>` alone, which is never predicted."""
        words = re.findall(r"[^ \t-\r]+", ngram) if isinstance(ngram, str) else list(ngram)
        while words[:2] == ["<s>", "<s>"]:
            del words[0]
        if "<s>" in words[1:] or "</s>" in words[:-1] or len(words) > MAX_ORDER:
            raise UsageError(f"{quote(' '.join(words))} cannot be an n-gram", "<s> can only open one, and </s> end it.")
        return None if words == ["<s>"] else tuple(map(self.id, words))

    def spell(self, gram: _Gram) -> str:
        names = list(self._ids)
        return quote(" ".join("<s>" if id == BOUNDARY and not place else names[id] for place, id in enumerate(gram)))

    def finish(self) -> Tabulated:
        named = map(as_bytes, list(self._ids)[FIRST_ENTRY:])
        entries = Ragged.of_bytes([*named, *(b"<other%d>" % n for n in self.made_up)])
        return Tabulated(entries, Markers(*(marker in self._named for marker in ("<s>", "</s>", "<unk>"))))


def counts_of(table: Table, followers: Mapping[Ngram, int] | None, encoding: str) -> tuple[Tabulated, Counts]:
    """An n-gram that is not listed has the sum of those that hold it. The empty one's count is the corpus's size."""
    numbering = _Numbering()
    cells, follower_cells = _cells(table, encoding, counts=True)
    counts = {ngram: _whole(count) for ngram, count in cells.items()}
    listed = _by_gram(counts, numbering)
    types = {numbering.gram(ngram): _whole(count) for ngram, count in {**follower_cells, **(followers or {})}.items()}
    require_range(0, MOST_FOLLOWERS, followers=int(sum(types.values())))
    order = max(map(len, listed), default=0)
    levels: list[dict[_Gram, int]] = [{} for _ in range(order + 1)]
    for gram, count in listed.items():
        levels[len(gram)][gram] = int(count)
    gaps = {history: gap for k in range(order, 0, -1) for history, gap in _complete(levels, k, numbering).items()}
    if not order or not levels[0].get(()):
        raise UsageError("the table counts nothing", "Give n-grams with their counts, such as: the cat, 3.")
    lines = max((int(n) for ngram, n in counts.items() if "<s>" in ngram and numbering.gram(ngram) is None), default=0)
    if order > 1 and (unlisted := _unlisted_openings(lines, levels[2])):
        gaps[_START] = unlisted
        if None in types:
            types[_START] = types[None]
    alone = _fill_gaps(levels, gaps, types, numbering)
    return _as_counts(levels, alone, numbering, is_partial=any(gaps))


def probabilities_of(table: Table, encoding: str) -> tuple[Tabulated, GivenProbabilities]:
    """Each is that of the n-gram's last word, after the others."""
    numbering, cells = _Numbering(), _cells(table, encoding, counts=False)[0]
    listed = _by_gram({ngram: as_written(p, "a probability", 0, 1) for ngram, p in cells.items()}, numbering)
    if not listed or () in listed:
        raise UsageError("the table has a row without an n-gram, or no row", "Give rows such as: the cat, 0.25.")
    sums: dict[_Gram, Fraction] = {}
    for gram, probability in listed.items():
        sums[gram[:-1]] = sums.get(gram[:-1], Fraction(0)) + probability
        if sums[gram[:-1]] > 1.005:
            cause = f"the probabilities after {numbering.spell(gram[:-1])} add up to over 1"
            raise UsageError(cause, "Give each word's probability after its history, not that of the whole n-gram.")
    codes = {value: code for code, value in enumerate(dict.fromkeys([Fraction(0), *listed.values()]))}
    levels = [{g: (codes[p],) for g, p in listed.items() if len(g) == k} for k in range(1, max(map(len, listed)) + 1)]
    builder, tabulated = _build(levels, len(numbering), (0,)), numbering.finish()
    rows = [values[:, 0].astype(np.uint32) for values in builder.values]
    return tabulated, GivenProbabilities(builder.trie, tabulated.markers, rows, list(codes))


def _cells(table: Table, encoding: str, *, counts: bool) -> tuple[Mapping[Ngram, Number], dict[Ngram, Number]]:
    """By n-gram, the second column of a file and the one called `followers`."""
    if not isinstance(table, str | os.PathLike):
        return table, {}

    def fits(row: list[str]) -> bool:
        return len(row) > 1 and (parse_number(row[1]) is not None or bool(counts and _GROUPED_DIGITS.fullmatch(row[1])))

    header, rows = read_rows(table, encoding, fits, "Each row needs an n-gram and a number.", last_apart=True)
    column = [name.lower() for name in header].index("followers") if "followers" in map(str.lower, header) else None
    values: dict[Ngram, Number] = {}
    followers: dict[Ngram, Number] = {}
    for source, line, row in rows:
        ngram = re.sub(r"^'(?=[-=+@])", "", row[0])  # the apostrophe that keeps a spreadsheet from running it
        if ngram in values:
            raise FormatError(source, f"{quote(ngram)} is listed twice", "Keep one of the rows.", line)
        values[ngram] = row[1]
        if column and row[column : column + 1] not in ([], [""]):
            followers[ngram] = row[column]
    return values, followers


def _whole(count: Number) -> Fraction:
    text = str(count)
    number = as_written(re.sub(r"\D", "", text) if _GROUPED_DIGITS.fullmatch(text) else text, "a count", 0, 2**53)
    if number.denominator > 1:
        raise UsageError(f"a count cannot be {count}", "Give whole numbers, or a table of probabilities.")
    return number


def _by_gram(values: Mapping[Ngram, Fraction], numbering: _Numbering) -> dict[_Gram, Fraction]:
    listed: dict[_Gram, Fraction] = {}
    for ngram, value in values.items():
        if (gram := numbering.gram(ngram)) is not None and listed.setdefault(gram, value) != value:
            raise UsageError(f"{numbering.spell(gram)} is listed twice, with different numbers", "Keep one of them.")
    return listed


def _complete(levels: list[dict[_Gram, int]], order: int, numbering: _Numbering) -> dict[_Gram, int]:
    """Add the missing n-grams of the order below. Returns what is left of each listed history's count."""
    below = levels[order - 1]
    as_history = Counter[_Gram]()
    as_suffix = Counter[_Gram]()
    for gram, count in levels[order].items():
        as_history[gram[:-1]] += count
        as_suffix[gram[1:]] += count
    if order == 2:
        del as_history[BOUNDARY,]  # as a history it is `<s>`, and the unigram is `</s>`
    for gram, count in (as_history | as_suffix).items():
        if below.get(gram, count) < max(as_history[gram], 1):
            cause = f"{numbering.spell(gram)} has the count {below[gram]:,}, and the n-grams that hold it {count:,}"
            raise UsageError(cause, "Correct one of them.")
    gaps = {gram: count - as_history[gram] for gram, count in below.items() if not gram or gram[-1] != BOUNDARY}
    levels[order - 1] = {**(as_history | as_suffix), **below}
    return {gram: gap for gram, gap in gaps.items() if gap}


def _unlisted_openings(lines: int, bigrams: Mapping[_Gram, int]) -> int:
    """What the bigrams leave of `lines`, the count of `<s>`. That is no unigram's count, but it is a history's."""
    openings = [count for gram, count in bigrams.items() if gram[:-1] == _START]
    if not (lines and openings):
        return 0
    if lines < sum(openings):
        cause = f"“<s>” has the count {lines:,}, and the n-grams that hold it {sum(openings):,}"
        raise UsageError(cause, "Correct one of them.")
    return lines - sum(openings)


def _fill_gaps(
    levels: list[dict[_Gram, int]],
    gaps: dict[_Gram, int],
    types: Mapping[_Gram | None, Fraction],
    numbering: _Numbering,
) -> Array:
    """What the table leaves out goes to made-up words: as many as `types` needs, or else one.

    Returns the counts of those that are only unigrams. There may be millions, so they stay out of `levels`.
    """
    listed = Counter(gram[:-1] for level in levels[1:] for gram, count in level.items() if count)
    listed[()] = numbering.vocabulary_size()  # a word is in the vocabulary even with a count of 0
    shares: dict[_Gram, Array] = {}
    for history in dict.fromkeys([*gaps, *(gram for gram in types if gram is not None)]):
        gap = gaps.get(history, 0)
        wanted = int(types[history]) - listed[history] if history in types else 1
        if not (0 < wanted <= gap or wanted == gap == 0 or (not history and wanted > 0)):
            cause = f"{numbering.spell(history)} cannot have {types[history]} followers, with the counts given"
            raise UsageError(cause, "Correct its count or its followers.")
        if wanted:
            shares[history] = gap // wanted + (np.arange(wanted) < gap % wanted)
    in_longer_grams = max((len(counts) for history, counts in shares.items() if history), default=0)
    others = [numbering.id(f"<other{n}>") for n in range(1, in_longer_grams + 1)]
    for history, counts in shares.items():
        for other, count in zip(others, counts[: len(others)].tolist(), strict=False):
            levels[len(history) + 1][*history, other] = count
    alone = shares.get((), np.zeros(0, np.int64))[len(others) :]
    numbering.made_up = range(len(others) + 1, len(others) + len(alone) + 1)
    return alone


def _as_counts(
    levels: list[dict[_Gram, int]], alone: Array, numbering: _Numbering, *, is_partial: bool
) -> tuple[Tabulated, Counts]:
    before = Counter(gram[1:] for level in levels[2:] for gram, count in level.items() if count)
    # What nothing is known to precede, such as an n-gram that opens with `<s>`, has its count in both places.
    rows = [{g: (count, before.get(g, count)) for g, count in level.items() if count} for level in levels[1:]]
    builder, codes, codebooks = _build(rows, len(numbering), (0, 0), alone), [], []
    for values in builder.values:
        pairs, code, uses = np.unique(values[:, 0] + 1j * values[:, 1], return_inverse=True, return_counts=True)
        codes.append(code.astype(np.uint32))
        codebooks.append(Codebook(pairs.real.astype(np.int64), pairs.imag.astype(np.int64), uses))
    return numbering.finish(), Counts(builder.trie, codes, codebooks, is_partial=is_partial)


def _build(
    levels: Sequence[Mapping[_Gram, tuple[int, ...]]], words: int, blank: tuple[int, ...], last: Array | None = None
) -> TrieBuilder:
    """`last` has one value for each of the words at the end of the vocabulary, which `levels` lacks."""

    def as_arrays(level: Mapping[_Gram, tuple[int, ...]], order: int) -> tuple[Array, Array]:
        values = np.array(list(level.values()), np.int64).reshape(-1, len(blank))
        return np.array(list(level), np.int32).reshape(-1, order).T, values

    ids, values = as_arrays(levels[0], 1)
    unigrams = np.zeros((words, len(blank)), np.int64)
    unigrams[ids[0]] = values
    if last is not None:
        unigrams[words - len(last) :] = last[:, None]
    builder = TrieBuilder(unigrams, blank)
    for order, level in enumerate(levels[1:], 2):
        grams, values = as_arrays(level, order)
        keys = builder.keys(grams)
        builder.add(keys, values, grams[:, keys < 0])
    return builder
