"""fastText's supervised models: their file, their features, and their four losses."""

import mmap
import re
import struct
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from workings.classifier.heads import softmax, times
from workings.classifier.long_texts import WINDOW, Sparse, as_row, count_apart
from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError
from workings.core.kernel import kernel
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.spelling import readable
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

LOSSES = {1: "hs", 2: "ns", 3: "softmax", 4: "ova"}
_SUPERVISED, _LATEST_VERSION = 3, 12
_LONGEST_NGRAM, _INT32 = 100, np.iinfo(np.int32)
_END, _LABEL = b"</s>", b"__label__"
_NGRAM_FACTOR = np.uint64(116049371)
_FNV_BASIS, _FNV_PRIME, _LOW_HALF = 2166136261, 16777619, 0xFFFFFFFF
_LABEL_WORD = re.compile(rb"(?<!\S)__label__\S*")


class Hashing(NamedTuple):
    word_ngrams: int
    buckets: int
    shortest: int
    longest: int


class Loaded(NamedTuple):
    features: "HashedFeatures"
    head: "FastTextHead"
    labels: list[str]


def read(path: Path) -> Loaded:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        return _parse(content, path)
    except FormatError:
        raise
    except (struct.error, ValueError, LookupError, OverflowError):
        raise FormatError(
            path, "this fastText model is cut off or damaged", "Copy it again, without compression."
        ) from None


def _parse(content: mmap.mmap, path: Path) -> Loaded:
    _, version, dim, *_, word_ngrams, loss, model, buckets, shortest, longest, _ = struct.unpack_from("<14i", content)
    size, word_count, _, _, pruned = struct.unpack_from("<3i2q", content, 64)
    if model != _SUPERVISED:
        raise FormatError(path, "this fastText model holds word vectors, not a classifier", "Give its .vec file.")
    if dim < 1 or buckets < 0 or not 0 <= word_count < size <= len(content) // 10:
        raise ValueError
    if max(word_ngrams, longest) > _LONGEST_NGRAM:
        raise FormatError(path, f"its n-grams are longer than {_LONGEST_NGRAM}, the limit", "Check that it is whole.")
    at, entries, counts = 92, [], []
    for _ in range(size):
        if (end := content.find(b"\0", at)) < 0:
            raise ValueError
        entries.append(content[at:end])
        counts.append(struct.unpack_from("<q", content, end + 1)[0])
        at = end + 10
    if pruned >= 0 or content[at] or version > _LATEST_VERSION:
        raise FormatError(
            path, "quantised fastText models, and those of later versions, are not read", "Give the .bin."
        )
    matrices = []
    for _ in range(2):
        rows, columns = struct.unpack_from("<2q", content, at + 1)
        if rows < 0 or columns != dim:
            raise ValueError
        matrices.append(np.frombuffer(content, "<f4", rows * columns, at + 17).reshape(rows, dim).copy())
        at += 17 + 4 * rows * columns
    labels = [readable(label.removeprefix(_LABEL)) for label in entries[word_count:]]
    embeddings, outputs = matrices
    if len(embeddings) != word_count + buckets or not 0 < len(labels) == len(outputs) or not np.isfinite(outputs).all():
        raise ValueError
    hashing = Hashing(word_ngrams if buckets else 1, buckets, shortest, longest if version > 11 and buckets else 0)
    head = FastTextHead(embeddings, outputs, np.array(counts[word_count:]), LOSSES[loss])
    return Loaded(HashedFeatures(Ragged.of_bytes(entries[:word_count]), hashing), head, labels)


class HashedFeatures:
    """A text is one line of words between white space, with `</s>` at its end. Each feature has an equal share."""

    def __init__(self, words: Ragged, hashing: Hashing) -> None:
        self._words, self._hashing, self._table = words, hashing, WordTable(words)
        self._own_rows = CachedEncoder(self._rows_of_words)
        self._hashes = CachedEncoder(_word_hashes)

    @property
    def size(self) -> int:
        return self._words.size + self._hashing.buckets

    def matrix(self, chunk: Chunk) -> Sparse:
        return count_apart(chunk, self._shares, self._shares_of_long_text)

    def locate(self, text: str) -> tuple[list[str], list[tuple[int, str, list[int]]]]:
        words = _as_lines(Chunk.of([as_bytes(text)])).text.split()
        names, uses = list(map(readable, words)), []
        for place, rows in enumerate(self._rows_of_words(Ragged.of_bytes(words)).to_lists()):
            uses += [
                (row, names[place] if row < self._words.size else f"[part of {names[place]}]", [place]) for row in rows
            ]
        for length, buckets in self._word_ngrams(_word_hashes(Ragged.of_bytes(words)).values):
            uses += [
                (row, " ".join(names[i : i + length]), list(range(i, i + length)))
                for i, row in enumerate(buckets.tolist())
            ]
        return names, uses

    def pack(self) -> Stored:
        return Stored(self._hashing._asdict(), self._words._asdict())

    @classmethod
    def unpack(cls, stored: Stored) -> "HashedFeatures":
        buckets = stored.number("buckets", int, 0, _INT32.max)
        hashing = Hashing(
            stored.number("word_ngrams", int, _INT32.min, _LONGEST_NGRAM if buckets else 1),
            buckets,
            stored.number("shortest", int, _INT32.min, _INT32.max),
            stored.number("longest", int, _INT32.min, _LONGEST_NGRAM if buckets else 0),
        )
        return cls(stored.text("values", "offsets"), hashing)

    def _shares(self, chunk: Chunk) -> Sparse:
        pieces = Words("whitespace")._cut(_as_lines(chunk))
        own, hashes = self._own_rows(pieces), self._hashes(pieces)
        owners = np.repeat(np.arange(chunk.size), hashes.lengths)
        rows, columns = [np.repeat(np.arange(chunk.size), own.lengths)], [own.values]
        for length, buckets in self._word_ngrams(hashes.values):
            is_inside = owners[: len(buckets)] == owners[length - 1 :]
            rows.append(owners[: len(buckets)][is_inside])
            columns.append(buckets[is_inside])
        row = np.concatenate(rows)
        shares = (1 / np.bincount(row, minlength=chunk.size).clip(1))[row].astype(np.float32)
        return sparse.csr_array((shares, (row, np.concatenate(columns))), (chunk.size, self.size))

    def _shares_of_long_text(self, text: Chunk) -> Sparse:
        """Each distinct word is taken apart once, and no feature is listed."""
        table, hashing = WordTable(), self._hashing
        numbers = table.add(Words("whitespace")._cut(_as_lines(text)).spans)
        words, uses = table.words(), np.bincount(numbers)
        counts = np.zeros(self.size, np.int64)
        known = self._table.find(Spans.of_rows(words))
        counts[known[known >= 0]] = uses[known >= 0]
        scratch = np.empty(_LONGEST_NGRAM, np.int32)
        _count_runs(_marked(words), uses, hashing, scratch, counts[self._words.size :])
        hashes = _word_hashes(words).values
        for start in range(0, len(numbers), WINDOW):
            for _, buckets in self._word_ngrams(hashes[numbers[start : start + WINDOW + hashing.word_ngrams]]):
                np.add.at(counts, buckets[:WINDOW], 1)
        columns = np.flatnonzero(counts)
        return as_row(counts[columns] / counts.sum(), columns, self.size)

    def _word_ngrams(self, hashes: Array) -> list[tuple[int, Array]]:
        """fastText widens its signed 32-bit hashes to 64 bits before it combines them."""
        wide, found = hashes.astype(np.int64).view(np.uint64), []
        combined = wide
        for length in range(2, min(self._hashing.word_ngrams, len(wide)) + 1):
            combined = combined[:-1] * _NGRAM_FACTOR + wide[length - 1 :]
            found.append((length, self._words.size + (combined % np.uint64(self._hashing.buckets)).astype(np.int64)))
        return found

    def _rows_of_words(self, words: Ragged) -> Ragged:
        known, hashing = self._table.find(Spans.of_rows(words)), self._hashing
        marked = _marked(words)
        room = words.size + marked.offsets[-1] * min(max(hashing.longest, 0), marked.lengths.max(initial=0))
        rows = Ragged(np.empty(room, np.int32), np.zeros(words.size + 1, np.int64))
        _rows(marked, known, hashing, self._words.size, rows)
        return Ragged(rows.values[: rows.offsets[-1]], rows.offsets)


def _as_lines(chunk: Chunk) -> Chunk:
    texts = chunk.documents()
    if _LABEL in chunk.text or b"\0" in chunk.text:
        texts = [_LABEL_WORD.sub(b"", text.replace(b"\0", b" ")) for text in texts]
    if _END in chunk.text:  # fastText reads no further
        texts = [re.split(rb"(?<!\S)</s>(?!\S)", text, maxsplit=1)[0] for text in texts]
    return Chunk.of([text + b" " + _END for text in texts])


def _marked(words: Ragged) -> Ragged:
    return Ragged.of_bytes([b"" if word == _END else b"<%b>" % word for word in words.to_bytes()])


def _word_hashes(words: Ragged) -> Ragged:
    hashes = np.empty(words.size, np.uint32)
    _hash_all(words, hashes)
    return Ragged(hashes.view(np.int32), np.arange(words.size + 1))


@kernel
def _mixed(state: int, byte: int) -> int:
    """FNV-1a, but with each byte taken as signed."""
    return (state ^ (byte - 256 * (byte > 127))) * _FNV_PRIME & _LOW_HALF


@kernel
def _hash_all(words: Ragged, hashes: Array) -> None:
    """Each word's FNV-1a hash, as fastText takes it."""
    for word in range(len(hashes)):
        state = _FNV_BASIS
        for at in range(words.offsets[word], words.offsets[word + 1]):
            state = _mixed(state, words.values[at] + 0)
        hashes[word] = state


@kernel
def _runs_from(word: Array, start: int, hashing: Hashing, buckets: Array) -> int:
    """The buckets of the runs of characters that start at a byte, and how many. `<` and `>` alone are no runs."""
    if word[start] & 0xC0 == 0x80:
        return 0
    state = _FNV_BASIS
    length = 0
    count = 0
    for at in range(start, len(word)):
        state = _mixed(state, word[at] + 0)
        is_last = at + 1 == len(word)
        ends_character = is_last or word[at + 1] & 0xC0 != 0x80
        length += ends_character
        if length > hashing.longest:
            break
        if ends_character and length >= hashing.shortest and (length > 1 or (start > 0 and not is_last)):
            buckets[count] = state % hashing.buckets
            count += 1
    return count


@kernel
def _rows(marked: Ragged, known: Array, hashing: Hashing, first_bucket: int, rows: Ragged) -> None:
    """Each word's own row, and those of its runs of characters."""
    count = 0
    for number in range(len(known)):
        rows.values[count] = known[number]
        count += known[number] >= 0
        word = marked.values[marked.offsets[number] : marked.offsets[number + 1]]
        first_run = count
        for start in range(len(word)):
            count += _runs_from(word, start, hashing, rows.values[count:])
        for run in range(first_run, count):
            rows.values[run] += first_bucket
        rows.offsets[number + 1] = count


@kernel
def _count_runs(marked: Ragged, uses: Array, hashing: Hashing, scratch: Array, counts: Array) -> None:
    """Adds each word's uses to the buckets of its runs of characters."""
    for number in range(len(uses)):
        word = marked.values[marked.offsets[number] : marked.offsets[number + 1]]
        for start in range(len(word)):
            for run in range(_runs_from(word, start, hashing, scratch)):
                counts[scratch[run]] += uses[number]


class FastTextHead:
    """Under `ns` and `ova`, each label has a probability of its own, and they need not add up to 1."""

    def __init__(self, embeddings: Array, outputs: Array, counts: Array, loss: str) -> None:
        self._embeddings, self._outputs, self._counts, self.loss = embeddings, outputs, counts, loss

    def decide(self, matrix: Any) -> tuple[Array, Array]:
        scores = self.scores(matrix)
        if self.loss == "softmax":
            probabilities = softmax(scores)
        elif self.loss == "hs":
            rights, lefts = ((self.branches == sign).astype(float) for sign in (1, -1))
            probabilities = np.exp(-np.logaddexp(0, -scores) @ rights - np.logaddexp(0, scores) @ lefts)
        else:  # its sigmoid is a table of 512 steps from −8 to 8
            stepped = 1 / (1 + np.exp(-np.floor(scores.clip(-8, 8) * 32) / 32))
            probabilities = np.where(np.abs(scores) > 8, scores > 0, stepped)
        return len(self._counts) - 1 - probabilities[:, ::-1].argmax(axis=1), probabilities  # ties go to the last

    def scores(self, matrix: Any) -> Array:
        """Of the labels, or under `hs` of the tree's nodes."""
        return times(matrix, self._embeddings) @ self._outputs.T

    def weights_of(self, columns: Array) -> Array:
        """What each of these features adds to each score."""
        return self._embeddings[columns].astype(float) @ self._outputs.T

    def pack(self) -> Stored:
        return Stored(
            {"loss": self.loss}, {"embeddings": self._embeddings, "outputs": self._outputs, "counts": self._counts}
        )

    @classmethod
    def unpack(cls, stored: Stored, columns: int, labels: int) -> "FastTextHead":
        embeddings = stored.array("embeddings", np.float32, [columns, None])
        outputs = stored.finite("outputs", np.float32, [labels, embeddings.shape[1]])
        counts = stored.array("counts", np.integer, [labels])
        return cls(embeddings, outputs, counts, stored.choice("loss", LOSSES.values()))

    @cached_property
    def branches(self) -> Array:
        """By node and label: 1 if the label lies to the right, −1 if to the left. Nodes count from the leaves."""
        branches = np.zeros((len(self._counts), len(self._counts)), np.int8)
        leaves = [(count, [label]) for label, count in enumerate(self._counts.tolist())]
        joined: list[tuple[int, list[int]]] = []
        for node in range(len(leaves) - 1):
            sides = [
                leaves.pop() if leaves and (not joined or leaves[-1][0] < joined[0][0]) else joined.pop(0)
                for _ in range(2)
            ]
            branches[node, sides[0][1]], branches[node, sides[1][1]] = -1, 1
            joined.append((sides[0][0] + sides[1][0], sides[0][1] + sides[1][1]))
        return branches
