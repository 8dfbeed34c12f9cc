"""A linear model's steps for one text: the forms of its words, each channel's cells, and the head."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import SparseRows
from workings.classifier.deciding import NO_LABEL
from workings.classifier.features import Channel, Features, count_ngrams, weigh_rows
from workings.classifier.heads import Calibration, Linear, decide_by_scores
from workings.classifier.ngrams import find_ngrams
from workings.classifier.one_text.answering import DECLINED, OneText
from workings.classifier.settings import WEIGHTINGS
from workings.classifier.sparse_rows import add_rows, for_kernels
from workings.classifier.sparse_weights import Listed, SparseWeights, times_listed
from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, unsigned
from workings.structures.wordtable import Spans, TableArrays, look_up, room_for_keys
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, Lexicon
from workings.words.characters import code_point
from workings.words.short_texts import MOST_FORMS, NEW_WORDS, NO_ROOM, FormFinder, find_forms, splits_in_a_kernel
from workings.words.splitting import Words

_MOST_SYMBOLS = 2 * MOST_FORMS  # each character can be a word, which a space follows
_SPACE = ord(" ")
_FETCHED_FIRST = 24  # of each length: those that `count_ngrams` does not fetch ahead

# From the number of forms, and of the cells so far, to that of the cells with one channel's; or NO_ROOM.
_AddCells = Callable[[int, int], int]


def of_linear_model(features: Features, head: Linear) -> OneText | None:
    """None if the units are found in Python, or are a tokeniser's."""
    words = features.units
    if not (isinstance(words, Words) and splits_in_a_kernel(words)):
        return None
    workspaces = _WorkspacePool(partial(_Workspace, words, features, head))
    return OneText(workspaces.decide, len(head.bias), multi_label=head.sigmoids is not None)


class _Workspace:
    """The bound kernels, and the arrays through which each hands on to the next."""

    def __init__(self, words: Words, features: Features, head: Linear) -> None:
        self._finder = FormFinder(words)
        self._find_forms = find_forms.bind(self._finder.buffers, self._finder.rules)
        room = 1 + sum(min(one.ngrams.size, one.ngrams.order * _MOST_SYMBOLS) for one in features.channels)
        row = SparseRows(np.zeros(2, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
        self._channels = [
            _bind_channel(channel, _Counter.of(channel, features.weighting, first, row), self._finder.buffers.forms)
            for channel, first in zip(features.channels, features.first_columns, strict=True)
        ]
        bias, calibration = head.bias.astype(float), head.calibration()
        if isinstance(head.weights, SparseWeights):
            self._decide = _decide_by_listed.bind(row, head.weights.for_kernels(), bias, calibration)
        else:
            self._decide = _decide_by_dense.bind(row, for_kernels(head.weights), bias, calibration)

    def decide(self, text: str, probabilities: Array) -> tuple[int, float]:
        forms = self._find_forms(text)
        if forms == NEW_WORDS:
            self._finder.learn()
            forms = self._find_forms(text)
        if forms <= 0:
            return (NO_LABEL if forms == 0 else DECLINED), 0.0
        cells = 0
        for add_cells in self._channels:
            cells = add_cells(forms, cells)
            if cells == NO_ROOM:
                return DECLINED, 0.0
        return self._decide(cells, probabilities)


class _WorkspacePool:
    """Gives each running thread a workspace of its own. `ObjectPool` would cost a quarter of a short text's time."""

    def __init__(self, make: Callable[[], _Workspace]) -> None:
        self._make, self._idle = make, list[_Workspace]()

    def decide(self, text: str, probabilities: Array) -> tuple[int, float]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = self._make()
        try:
            decided = workspace.decide(text, probabilities)
        except UnicodeEncodeError:  # before any kernel ran. After another error the workspace may be half updated.
            decided = DECLINED, 0.0
        self._idle.append(workspace)
        return decided


class _Counter(NamedTuple):
    """A channel's tables, the room for its symbols and their n-grams, and the row to which it adds its cells."""

    numbers: Array
    scales: Array
    weighting: int
    first_column: int
    stream: Array
    ids: Array
    edges: Array
    cells: Array
    row: SparseRows

    @classmethod
    def of(cls, channel: Channel, weighting: str, first_column: int, row: SparseRows) -> "_Counter":
        return cls(
            numbers=channel.ngrams.numbers,
            scales=read_only(channel.scales),
            weighting=WEIGHTINGS.index(weighting),
            first_column=first_column,
            stream=np.full(_MOST_SYMBOLS + 2, BOUNDARY, np.int32),
            ids=np.zeros((channel.ngrams.order, _MOST_SYMBOLS + 1), np.int32),
            edges=np.zeros(2, np.int64),
            cells=np.zeros(channel.ngrams.size, np.int32),
            row=row,
        )


def _bind_channel(channel: Channel, counter: _Counter, forms: Spans) -> _AddCells:
    if isinstance(channel.units, Lexicon):
        return _add_words.bind(counter, forms, channel.units._table.arrays(), room_for_keys())
    return _add_characters.bind(counter, forms, channel.units.ids)


@kernel
def _add_words(counter: _Counter, forms: Spans, entries: TableArrays, keys: Array, count: int, cells: int) -> int:
    """See `_AddCells`. The empty forms, which end lines, are passed over."""
    symbols = counter.stream[1:]
    look_up(Spans(forms.text, forms.starts[:count], forms.ends[:count]), 0, entries, False, keys, symbols)
    length = 0
    for form in range(count):
        symbols[unsigned(length)] = symbols[form] + FIRST_ENTRY  # an absent form, -1, becomes UNKNOWN
        length += forms.starts[form] < forms.ends[form]
    return _add_ngrams(counter, length, cells)


@kernel
def _add_characters(counter: _Counter, forms: Spans, ids: Array, count: int, cells: int) -> int:
    """See `_AddCells`. `ids` has the symbol of each code point."""
    symbols, length = counter.stream[1:], 0
    for form in range(count):
        at, end = signed(forms.starts[form]), signed(forms.ends[form])
        if length + end - at >= _MOST_SYMBOLS:
            return NO_ROOM
        while at < end:
            code, at = code_point(forms.text, at)
            symbols[unsigned(length)] = ids[unsigned(code)]
            length += 1
        symbols[unsigned(length)] = ids[_SPACE]
        length += forms.starts[form] < forms.ends[form]
    return _add_ngrams(counter, length, cells)


@kernel
def _add_ngrams(counter: _Counter, length: int, cells: int) -> int:
    """Add those of the stream's symbols to the row, after so many cells. Gives how many it then has."""
    counter.stream[length + 1] = BOUNDARY
    counter.edges[1] = length + 1
    find_ngrams(counter.stream[: length + 2], counter.numbers, counter.ids)
    for shorter in range(len(counter.ids)):
        for at in range(min(length + 1, _FETCHED_FIRST)):
            prefetch(counter.cells, counter.ids[shorter, at])
            prefetch(counter.scales, counter.ids[shorter, at])
    own = SparseRows(counter.row.offsets, counter.row.columns[cells:], counter.row.values[cells:])
    count_ngrams(counter.ids, counter.edges, counter.scales, counter.cells, own)
    weigh_rows(own, counter.scales, counter.weighting)
    for cell in range(own.offsets[1]):
        counter.cells[unsigned(own.columns[cell])] = 0
        own.columns[cell] += counter.first_column
    return cells + own.offsets[1]


@kernel
def _decide_by_dense(
    row: SparseRows, weights: Array, bias: Array, calibration: Calibration, cells: int, probabilities: Array
) -> tuple[int, float]:
    """From the row's first cells to the probabilities, the likeliest label, and that label's."""
    for label in range(len(probabilities)):
        probabilities[label] = 0
    add_rows(row.columns[:cells], row.values[:cells], weights, probabilities)
    return _decide(bias, calibration, probabilities)


@kernel
def _decide_by_listed(
    row: SparseRows, weights: Listed, bias: Array, calibration: Calibration, cells: int, probabilities: Array
) -> tuple[int, float]:
    """The same for the weights of a model with many labels."""
    times_listed(row.columns[:cells], row.values[:cells], weights, probabilities)
    return _decide(bias, calibration, probabilities)


@kernel
def _decide(bias: Array, calibration: Calibration, sums: Array) -> tuple[int, float]:
    """Turn the weighted sums into probabilities."""
    for label in range(len(sums)):
        sums[label] += bias[label]
    likeliest = decide_by_scores(sums, calibration)
    return likeliest, sums[likeliest]
