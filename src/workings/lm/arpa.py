"""Writing ARPA files."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.files import PathLike, exporting
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.progress import log, progress
from workings.lm.trie import Matches
from workings.tokenizer.lexicon import BOUNDARY

if TYPE_CHECKING:
    from workings.lm.model import NgramModel

MARKERS = (b"</s>", b"<unk>", b"<s>")
_LOG_ZERO = -99.0
_NODES_PER_JOB = 1 << 16
_DECIMALS = 7
_SCALE = 10**_DECIMALS
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write(model: "NgramModel", path: PathLike, threads: int | None) -> None:
    trie, names = (
        model.counts.trie,
        Ragged.of_bytes([*MARKERS[:2], *_unlike_markers(model.lexicon.spellings()), b"<s>"]),
    )
    sizes = [trie.size(k) + (k == 1) for k in range(1, model.order + 1)]
    sizes += [0] * (model.order == 1)  # KenLM reads no file without bigrams
    with exporting(path) as file, Workers(threads) as workers, progress("Writing ARPA", sum(sizes)) as advance:
        file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in enumerate(sizes, 1)))
        below = np.zeros(0, np.uint32), np.zeros(0)
        for order in range(1, model.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            size = trie.size(order)
            level = np.zeros(size, np.uint32), np.empty(size)
            jobs = [(start, min(start + _NODES_PER_JOB, size)) for start in range(0, size, _NODES_PER_JOB)]
            for lines, count in workers.map(partial(_lines, model, names, order, below, level), jobs):
                file.write(lines.data)
                advance(count)
            below = level
        file.write(b"\n\\2-grams:\n" * (model.order == 1) + b"\n\\end\\\n")


def _unlike_markers(spellings: list[bytes]) -> Iterator[bytes]:
    """A word of the corpus that is spelled like a marker would become one, so it is written as `&lt;s&gt;`."""
    taken = set(spellings)
    for spelling in spellings:
        if spelling in MARKERS:
            word, spelling = spelling, b"&lt;%b&gt;" % spelling[1:-1]
            while spelling in taken:
                spelling = spelling.replace(b"&", b"&amp;")
            log.warning("The corpus has the word %s, which is written as %s.", word.decode(), spelling.decode())
        yield spelling


def _lines(
    model: "NgramModel",
    names: Ragged,
    order: int,
    below: tuple[Array, Array],
    level: tuple[Array, Array],
    job: tuple[int, int],
) -> tuple[Array, int]:
    """`below` and `level` hold, for each node of an order, the node of its suffix and its probability."""
    trie, (start, stop) = model.counts.trie, job
    nodes, histories, grams = np.arange(start, stop), trie.parents(order, start, stop), trie.spell(order, start, stop)
    lower = np.full(len(nodes), 1 / trie.size(1))
    if order > 1:
        suffixes = grams[-1].astype(np.int64)
        if order > 2:
            suffixes = trie.search(order - 1, *trie.ranges(order - 1, below[0][histories]), suffixes)
        level[0][start:stop], lower = suffixes, below[1][suffixes]
    matches = Matches(order, nodes, histories, *trie.ranges(order, histories), nodes)
    level[1][start:stop] = probabilities = model.terms(matches).mix(lower)
    backoffs = model.backoffs(order + 1, nodes) if order < model.order else np.ones(len(nodes) * (order == 1))
    if order > 1:
        grams[0, grams[0] == BOUNDARY] = names.size - 1
    elif start == BOUNDARY:  # one node stands for both markers: its probability is </s>'s, and its back-off <s>'s
        grams, probabilities = np.insert(grams, 0, names.size - 1, axis=1), np.insert(probabilities, 0, 0)
        backoffs = np.insert(backoffs, 1, 1) if len(backoffs) else backoffs
    with np.errstate(divide="ignore"):
        logs = [np.maximum(np.log10(column), _LOG_ZERO) for column in (probabilities, backoffs)]
    text = np.empty(_text_size(grams, names.offsets), np.uint8)
    return text[: _format(np.ascontiguousarray(grams), logs[0], logs[1], names, text)], grams.shape[1]


@kernel
def _text_size(grams: Array, offsets: Array) -> int:
    size = grams.shape[1] * 2 * (_DECIMALS + 6)
    for k in range(len(grams)):
        for i in range(grams.shape[1]):
            size += offsets[grams[k, i] + 1] - offsets[grams[k, i]] + 1
    return size


@kernel
def _put_number(value: float, text: Array, at: int) -> int:
    scaled = unsigned(abs(value) * _SCALE + 0.5)
    if value < 0 and scaled:
        text[at] = _MINUS
        at += 1
    whole, fraction = scaled // unsigned(_SCALE), scaled % unsigned(_SCALE)
    if whole >= 10:
        text[at] = _ZERO + whole // unsigned(10)
        at += 1
    text[at] = _ZERO + whole % unsigned(10)
    if not fraction:
        return at + 1
    text[at + 1] = _POINT
    for place in range(_DECIMALS):
        text[unsigned(at + 1 + _DECIMALS - place)] = _ZERO + fraction % unsigned(10)
        fraction //= unsigned(10)
    return at + 2 + _DECIMALS


@kernel
def _format(grams: Array, logs: Array, backoffs: Array, names: Ragged, text: Array) -> int:
    at = 0
    for i in range(len(logs)):
        at = _put_number(logs[i], text, at)
        for k in range(len(grams)):
            prefetch(names.values, names.offsets[grams[k, min(i + 8, len(logs) - 1)]])
            text[at] = _SPACE if k else _TAB
            at += 1
            for j in range(names.offsets[grams[k, i]], names.offsets[grams[k, i] + 1]):
                text[unsigned(at)] = names.values[unsigned(j)]
                at += 1
        if len(backoffs):
            text[at] = _TAB
            at = _put_number(backoffs[i], text, at + 1)
        text[at] = _NEWLINE
        at += 1
    return at
