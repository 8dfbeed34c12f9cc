"""fastText's features: words, and the buckets into which runs of words and of characters are hashed."""

from functools import partial

import numpy as np

from workings.algorithms import fasttext_hashing as hashed
from workings.algorithms.fasttext_hashing import LONGEST_NGRAM, NO_ROW, Buckets, Hashing
from workings.algorithms.rows import SparseRows
from workings.classifier.formats.fasttext_counting import Dictionary, Line, Tally, read_line, share_out_all
from workings.classifier.sparse_rows import Sparse, as_scipy
from workings.core.arrays import Array, Ragged
from workings.core.jobs import ObjectPool
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.spelling import readable

_INT32 = np.iinfo(np.int32)


class HashedFeatures:
    """A text is one line of words between white space, with `</s>` at its end. Each feature has an equal share.

    The words have the first rows, and the buckets the rest. A pruned model has rows only for the buckets in `kept`.
    """

    def __init__(self, words: Ragged, hashing: Hashing, kept: Array | None = None) -> None:
        self._words, self._hashing, self._kept = words, hashing, kept
        self.dictionary = Dictionary(WordTable(words).arrays(), hashing, Buckets.of(words.size, kept))
        self._cells = ObjectPool(partial(np.zeros, self.size, np.uint32))

    @property
    def size(self) -> int:
        return self._words.size + (self._hashing.buckets if self._kept is None else len(self._kept))

    def most_features(self, lengths: Array | int) -> Array:
        """How many distinct ones a text of so many bytes can have, and one to spare."""
        hashing = self._hashing
        run_lengths = max(hashing.longest - max(hashing.shortest, 1) + 1, 0)
        most_words = lengths // 2 + 2
        return 1 + np.minimum(most_words * (max(hashing.word_ngrams, 1) + 3 * run_lengths), self.size)

    def rows(self, chunk: Chunk) -> SparseRows:
        longest, room = int(chunk.lengths.max(initial=0)), int(self.most_features(chunk.lengths).sum())
        shares = SparseRows(np.zeros(chunk.size + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
        texts = Ragged(np.frombuffer(chunk.text, np.uint8), chunk.offsets.astype(np.int64))
        with self._cells as cells:
            tally = Tally(cells, np.empty(self.most_features(longest), np.int64))
            share_out_all(texts, self.dictionary, Line.empty(longest), tally, shares)
        used = slice(shares.offsets[-1])
        return SparseRows(shares.offsets, shares.columns[used], shares.values[used])

    def matrix(self, chunk: Chunk) -> Sparse:
        return as_scipy(self.rows(chunk), self.size)

    def locate(self, text: str) -> tuple[list[str], list[tuple[int, str, list[int]]]]:
        encoded = np.frombuffer(as_bytes(text), np.uint8)
        line, buckets = Line.empty(len(encoded)), self.dictionary.buckets
        count = read_line(encoded, self.dictionary, line)
        words = Ragged.of_bytes(Spans(line.text, line.starts[:count], line.ends[:count]).to_bytes())
        names, uses = list(map(readable, words.to_bytes())), []
        runs = hashed.character_runs(words, self._hashing)
        parts = Ragged(buckets.rows(runs.values), runs.offsets).to_lists()
        for place, (own, rows) in enumerate(zip(line.numbers[:count].tolist(), parts, strict=True)):
            uses.append((own, names[place], [place]))
            uses += [(row, f"[part of {names[place]}]", [place]) for row in rows]
        for length, ngrams in hashed.word_ngrams(words, self._hashing):
            for first, row in enumerate(buckets.rows(ngrams).tolist()):
                uses.append((row, " ".join(names[first : first + length]), list(range(first, first + length))))
        return names, [use for use in uses if use[0] != NO_ROW]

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
