"""Writing ARPA files."""

from functools import partial

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.output_kinds import ARPA
from workings.core.progress import log, progress
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.listed import Arpa
from workings.lm.formats import arpa_preamble
from workings.lm.formats.arpa_spelling import MARKERS, ArpaSpelling
from workings.lm.listing import EstimatedLogs
from workings.tokenizer.lexicon import BOUNDARY, Lexicon
from workings.words.splitting import Words

_LOG_ZERO = -99.0
_NODES_PER_JOB = 1 << 16
_DECIMALS = 7
_SCALE = 10**_DECIMALS
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write(estimator: Estimator, lexicon: Lexicon, path: PathLike, threads: int | None) -> None:
    if reason := estimator.not_for_arpa or ("" if estimator.markers.end else "it has no </s>"):
        cure = "Use --algorithm kneser-ney, witten-bell, absolute-discounting, katz or interpolation."
        raise UsageError(f"ARPA cannot hold this model exactly: {reason}", cure)
    spelling = ArpaSpelling(lexicon)
    names = Ragged.of_bytes([*MARKERS[:2], *spelling.names, b"<s>"])
    sizes = estimator.sizes()
    if estimator.order == 1:  # KenLM reads no file without bigrams
        sizes = [*sizes, 0]
    columns = _Listed(estimator) if isinstance(estimator, Arpa) else EstimatedLogs(estimator)
    with exporting(path, ARPA) as file, Workers(threads) as workers, progress("Writing ARPA", sum(sizes)) as advance:
        file.write(arpa_preamble.write(lexicon, spelling))
        file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in enumerate(sizes, 1)))
        for order in range(1, estimator.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            size = columns.begin(order)
            jobs = (np.arange(start, min(start + _NODES_PER_JOB, size)) for start in range(0, size, _NODES_PER_JOB))
            for lines, count in workers.map(partial(_lines, columns, names, order), jobs):
                file.write(lines.data)
                advance(count)
        if estimator.order == 1:
            file.write(b"\n\\2-grams:\n")
        file.write(b"\n\\end\\\n")
    _say_how_it_is_spelled(lexicon, spelling, path)


class _Listed:
    def __init__(self, estimator: Arpa) -> None:
        self.estimator = estimator

    def begin(self, order: int) -> int:
        return self.estimator.trie.size(order)

    def logs(self, order: int, nodes: Array, words: Array) -> tuple[Array, Array]:
        backoffs = self.estimator.backoffs[order - 1][nodes] if order < self.estimator.order else np.zeros(len(nodes))
        return self.estimator.logs[order - 1][nodes].astype(float), backoffs.astype(float)


def _say_how_it_is_spelled(lexicon: Lexicon, spelling: ArpaSpelling, path: PathLike) -> None:
    if isinstance(lexicon.units, Words):  # a tokeniser's special token of that name is never in the corpus
        for word, name in spelling.escaped.items():
            log.warning("The corpus has the word %s, which is written as %s.", word.decode(), name.decode())
    if lexicon.units != Words("whitespace"):
        notice = "Other tools split text only on white space. Prepare it for them with: workings lm split %s TEXT"
        log.warning(notice, path)


def _lines(columns: _Listed | EstimatedLogs, names: Ragged, order: int, nodes: Array) -> tuple[Array, int]:
    grams = columns.estimator.trie.spell(order, nodes)
    logs, backoffs = columns.logs(order, nodes, grams[-1].astype(np.int64))
    if order > 1:
        grams[0, grams[0] == BOUNDARY] = names.size - 1
    elif nodes[0] == BOUNDARY:  # one node stands for both markers: its probability is </s>'s, and its back-off <s>'s
        grams = np.insert(grams, 0, names.size - 1, axis=1)
        logs = np.insert(logs, 0, -np.inf)
        backoffs = np.insert(backoffs, 1, 0)
    if not (listed := ~np.isnan(logs)).all():
        grams, logs, backoffs = grams[:, listed], logs[listed], backoffs[listed]
    logs, backoffs = (np.where(column < -999, _LOG_ZERO, column) for column in (np.minimum(logs, 0), backoffs))
    backoffs = backoffs[: len(logs) * (order < max(columns.estimator.order, 2))]
    text = np.empty(_text_size(grams, names.offsets), np.uint8)
    return text[: _format(np.ascontiguousarray(grams), logs, backoffs, names, text)], len(logs)


@kernel
def _text_size(grams: Array, offsets: Array) -> int:
    """A number of bytes that is enough for the lines of these n-grams."""
    size = grams.shape[1] * 2 * (_DECIMALS + 7)
    for k in range(len(grams)):
        for i in range(grams.shape[1]):
            size += offsets[grams[k, i] + 1] - offsets[grams[k, i]] + 1
    return size


@kernel
def _put_number(value: float, text: Array, at: int) -> int:
    """Write a number under 1000 in size, to _DECIMALS places unless it is whole. Returns where it ends."""
    scaled = unsigned(abs(value) * _SCALE + 0.5)
    if value < 0 and scaled:
        text[at] = _MINUS
        at += 1
    whole = scaled // unsigned(_SCALE)
    fraction = scaled % unsigned(_SCALE)
    for power in (100, 10):
        if whole >= power:
            text[at] = _ZERO + whole // unsigned(power) % unsigned(10)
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
    """Write each n-gram's line: log probability, words, and back-off weight if there are any. Returns the length."""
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
