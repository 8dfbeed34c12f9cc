"""Writing ARPA files."""

import os
from contextlib import suppress
from functools import partial
from typing import IO

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting
from workings.core.jobs import Workers
from workings.core.output_kinds import ARPA
from workings.core.progress import log, progress
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.listed import Arpa
from workings.lm.estimated_logs import EstimatedLogs
from workings.lm.formats import arpa_preamble
from workings.lm.formats.arpa_lines import Names, lines, spelled
from workings.lm.formats.arpa_spelling import ArpaSpelling
from workings.lm.parents import node_ranges
from workings.tokenizer.lexicon import BOUNDARY, Lexicon
from workings.words.splitting import Words

_SENT_AT_ONCE = 32 << 20


def write(estimator: Estimator, lexicon: Lexicon, path: PathLike, threads: int | None) -> None:
    if reason := estimator.not_for_arpa or ("" if estimator.markers.end else "it has no </s>"):
        cure = "Use --algorithm kneser-ney, witten-bell, absolute-discounting, katz or interpolation."
        raise UsageError(f"ARPA cannot hold this model exactly: {reason}", cure)
    spelling = ArpaSpelling(lexicon)
    names = Names.of([b"<unk>", *spelling.names])
    sizes = estimator.sizes()
    if estimator.order == 1:  # KenLM reads no file without bigrams
        sizes = [*sizes, 0]
    columns = _Listed(estimator) if isinstance(estimator, Arpa) else EstimatedLogs(estimator)
    with exporting(path, ARPA) as file, Workers(threads) as workers, progress("Writing ARPA", sum(sizes)) as advance:
        file.write(arpa_preamble.write(lexicon, spelling))
        file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in enumerate(sizes, 1)))
        body = _Body(file)
        for order in range(1, estimator.order + 1):
            file.write(b"\n\\%d-grams:\n" % order)
            columns.begin(order)
            for text, count in workers.map(partial(_lines, columns, names, order), node_ranges(estimator.trie, order)):
                body.write(text)
                advance(count)
        if estimator.order == 1:
            file.write(b"\n\\2-grams:\n")
        file.write(b"\n\\end\\\n")
    _say_how_it_is_spelled(lexicon, spelling, path)


class _Body:
    """Sends the lines on to the disk as they come, or gigabytes would fill the cache and then be waited for."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._unsent = file, 0

    def write(self, text: Array) -> None:
        self._file.write(text.data)
        self._unsent += len(text)
        if self._unsent >= _SENT_AT_ONCE and hasattr(os, "posix_fadvise"):
            self._unsent = 0
            with suppress(OSError):  # a pipe takes no advice
                # Linux starts to write the new pages, and frees those that it has written.
                os.posix_fadvise(self._file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class _Listed:
    def __init__(self, estimator: Arpa) -> None:
        self.estimator = estimator

    def begin(self, order: int) -> None:
        pass

    def logs(self, order: int, nodes: slice) -> tuple[Array, Array]:
        backoffs = self.estimator.backoffs[order - 1][nodes] if order < self.estimator.order else np.zeros(0)
        return self.estimator.logs[order - 1][nodes].astype(float), backoffs.astype(float)


def _say_how_it_is_spelled(lexicon: Lexicon, spelling: ArpaSpelling, path: PathLike) -> None:
    if isinstance(lexicon.units, Words):  # a tokeniser's special token of that name is never in the corpus
        for word, name in spelling.escaped.items():
            log.warning("The corpus has the word %s, which is written as %s.", word.decode(), name.decode())
    if lexicon.units != Words("whitespace"):
        notice = "Other tools split text only on white space. Prepare it for them with: workings lm split %s TEXT"
        log.warning(notice, path)


def _lines(columns: _Listed | EstimatedLogs, names: Names, order: int, nodes: slice) -> tuple[Array, int]:
    """The text of a range of nodes, and their number."""
    logs, backoffs = columns.logs(order, nodes)
    ngrams = spelled(columns.estimator.trie, names, order, nodes)
    if order > 1:
        return lines(ngrams, logs, backoffs), len(logs)
    if not len(backoffs):  # a model of order 1, which gets an empty section of bigrams
        backoffs = np.zeros(len(logs))
    if nodes.start != BOUNDARY:
        return lines(ngrams, logs, backoffs), len(logs)
    # One node stands for both markers: its probability is that of </s>, and its back-off that of <s>.
    markers = lines(Ragged.of_bytes([b"<s> ", b"</s> "]), np.array([-np.inf, logs[0]]), np.array([backoffs[0], 0]))
    words = lines(Ragged(ngrams.values, ngrams.offsets[1:]), logs[1:], backoffs[1:])
    return np.concatenate([markers, words]), len(logs)
