"""fastText's features: words, and the buckets into which runs of words and of characters are hashed."""

import re
from functools import partial

import numpy as np
from scipy import sparse

from workings.algorithms import fasttext_hashing as hashed
from workings.algorithms.fasttext_hashing import END, LONGEST_NGRAM, NO_ROW, Buckets, Hashing
from workings.algorithms.rows import SparseRows
from workings.classifier.long_texts import WINDOW, Sparse, as_row, count_apart
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.jobs import ObjectPool
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.spelling import readable
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

LABEL = b"__label__"
_LABEL_WORD = re.compile(rb"(?<!\S)__label__\S*")
_INT32 = np.iinfo(np.int32)


class HashedFeatures:
    """A text is one line of words between white space, with `</s>` at its end. Each feature has an equal share.

    The words have the first rows, and the buckets the rest. A pruned model has rows only for the buckets in `kept`.
    """

    def __init__(self, words: Ragged, hashing: Hashing, kept: Array | None = None) -> None:
        self._words, self._hashing, self._kept, self._table = words, hashing, kept, WordTable(words)
        self._buckets = Buckets.of(words.size, kept)
        self._own_rows = CachedEncoder(self._rows_of_words)
        self._hashes = CachedEncoder(hashed.word_hashes)
        self._cells = ObjectPool(partial(np.zeros, self.size, np.uint32))

    @property
    def size(self) -> int:
        return self._words.size + (self._hashing.buckets if self._kept is None else len(self._kept))

    def matrix(self, chunk: Chunk) -> Sparse:
        return count_apart(chunk, self._shares, self._shares_of_long_text)

    def locate(self, text: str) -> tuple[list[str], list[tuple[int, str, list[int]]]]:
        words = _as_lines(Chunk.of([as_bytes(text)])).text.split()
        names, uses = list(map(readable, words)), []
        for place, rows in enumerate(self._rows_of_words(Ragged.of_bytes(words)).to_lists()):
            uses += [
                (row, names[place] if row < self._words.size else f"[part of {names[place]}]", [place]) for row in rows
            ]
        for length, ngrams in self._word_ngrams(hashed.word_hashes(Ragged.of_bytes(words)).values):
            uses += [
                (row, " ".join(names[i : i + length]), list(range(i, i + length)))
                for i, row in enumerate(ngrams.tolist())
                if row != NO_ROW
            ]
        return names, uses

    def pack(self) -> Stored:
        pruning = {} if self._kept is None else {"kept": self._kept}
        return Stored(self._hashing._asdict(), self._words._asdict() | pruning)

    @classmethod
    def unpack(cls, stored: Stored) -> "HashedFeatures":
        buckets = stored.number("buckets", int, 0, _INT32.max)
        hashing = Hashing(
            stored.number("word_ngrams", int, _INT32.min, LONGEST_NGRAM if buckets else 1),
            buckets,
            stored.number("shortest", int, _INT32.min, _INT32.max),
            stored.number("longest", int, _INT32.min, LONGEST_NGRAM if buckets else 0),
        )
        kept = stored.indices("kept", np.int32, [None], below=buckets) if "kept" in stored.arrays else None
        return cls(stored.text("values", "offsets"), hashing, kept)

    def _shares(self, chunk: Chunk) -> Sparse:
        pieces = Words("whitespace")._cut(_as_lines(chunk))
        uses = self._own_rows(pieces)
        if self._hashing.word_ngrams > 1:
            uses = self._with_word_ngrams(uses, self._hashes(pieces))
        room = len(uses.values)
        shares = SparseRows(np.zeros(chunk.size + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
        with self._cells as cells:
            _share_out(uses, cells, shares)
        used = shares.offsets[-1]
        offsets = shares.offsets.astype(np.int32)
        return sparse.csr_array((shares.values[:used], shares.columns[:used], offsets), (chunk.size, self.size))

    def _with_word_ngrams(self, own: Ragged, hashes: Ragged) -> Ragged:
        """Each text's rows, and after them those of its runs of words."""
        texts = np.arange(own.size)
        text_of_word = np.repeat(texts, hashes.lengths)
        owners, rows = [np.repeat(texts, own.lengths)], [own.values]
        for length, ngrams in self._word_ngrams(hashes.values):
            firsts, lasts = text_of_word[: len(ngrams)], text_of_word[length - 1 :]
            is_feature = (firsts == lasts) & (ngrams != NO_ROW)
            owners.append(firsts[is_feature])
            rows.append(ngrams[is_feature])
        owner = np.concatenate(owners)
        in_order = np.concatenate(rows)[np.argsort(owner, kind="stable")]
        return Ragged(in_order, offsets_of(np.bincount(owner, minlength=own.size)))

    def _shares_of_long_text(self, text: Chunk) -> Sparse:
        """Each distinct word is taken apart once, and no feature is listed."""
        table, hashing = WordTable(), self._hashing
        numbers = table.add(Words("whitespace")._cut(_as_lines(text)).spans)
        words, uses = table.words(), np.bincount(numbers)
        counts = np.zeros(self.size, np.int64)
        known = self._table.find(Spans.of_rows(words))
        counts[known[known >= 0]] = uses[known >= 0]
        hashed.count_runs(words, uses, hashing, self._buckets, counts)
        hashes = hashed.word_hashes(words).values
        for start in range(0, len(numbers), WINDOW):
            for _, ngrams in self._word_ngrams(hashes[numbers[start : start + WINDOW + hashing.word_ngrams]]):
                rows = ngrams[:WINDOW]
                np.add.at(counts, rows[rows != NO_ROW], 1)
        columns = np.flatnonzero(counts)
        return as_row(counts[columns] / counts.sum(), columns, self.size)

    def _word_ngrams(self, hashes: Array) -> list[tuple[int, Array]]:
        """For each length, the row of the run that starts at each word."""
        return [(length, self._buckets.rows(found)) for length, found in hashed.word_ngrams(hashes, self._hashing)]

    def _rows_of_words(self, words: Ragged) -> Ragged:
        known, runs = self._table.find(Spans.of_rows(words)), hashed.character_runs(words, self._hashing)
        rows = Ragged(np.empty(words.size + len(runs.values), np.int32), np.zeros(words.size + 1, np.int64))
        _join(known, Ragged(self._buckets.rows(runs.values), runs.offsets), rows)
        return Ragged(rows.values[: rows.offsets[-1]], rows.offsets)


def _as_lines(chunk: Chunk) -> Chunk:
    texts = chunk.documents()
    if LABEL in chunk.text or b"\0" in chunk.text:
        texts = [_LABEL_WORD.sub(b"", text.replace(b"\0", b" ")) for text in texts]
    if END in chunk.text:  # fastText reads no further
        texts = [re.split(rb"(?<!\S)</s>(?!\S)", text, maxsplit=1)[0] for text in texts]
    return Chunk.of([text + b" " + END for text in texts])


@kernel
def _join(known: Array, runs: Ragged, rows: Ragged) -> None:
    """Each word's own row and those of its runs of characters, as far as the model has them."""
    count = 0
    for word in range(len(known)):
        rows.values[count] = known[word]
        count += known[word] >= 0
        for run in range(runs.offsets[word], runs.offsets[word + 1]):
            row = runs.values[unsigned(run)]
            rows.values[unsigned(count)] = row  # always: a branch would be mispredicted
            count += row != NO_ROW
        rows.offsets[word + 1] = count


@kernel
def _share_out(uses: Ragged, cells: Array, shares: SparseRows) -> None:
    """Give each distinct feature of a text one cell, with its share of the text's uses.

    `cells` remembers each feature's last cell. It needs no clearing, as a cell says whose it is.
    """
    end = 0
    for text in range(len(uses.offsets) - 1):
        first = end
        for use in range(uses.offsets[text], uses.offsets[text + 1]):
            feature = uses.values[unsigned(use)]
            shares.columns[unsigned(end)] = feature
            shares.values[unsigned(end)] = 0
            last = min(signed(cells[unsigned(feature)]), end)
            is_here = (last >= first) & (shares.columns[unsigned(last)] == feature)
            cell = last if is_here else end
            cells[unsigned(feature)] = cell
            shares.values[unsigned(cell)] += 1
            end += cell == end
        total = np.float32(uses.offsets[text + 1] - uses.offsets[text])
        for cell in range(first, end):
            shares.values[unsigned(cell)] /= total
        shares.offsets[text + 1] = end
