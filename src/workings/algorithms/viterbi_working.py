"""The working of Viterbi's algorithm: the trellis, and the terms of the best path."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from workings.algorithms.viterbi import Lattice, State, Trellis
from workings.core.arrays import Array
from workings.explain.steps import Table
from workings.explain.values import Quoted, Value

_WORDS_PER_TABLE = 8


def path_table(
    words: Sequence[str],
    names: Sequence[str],
    lattice: Lattice,
    transitions: Array,
    trellis: Trellis,
    posteriors: Sequence[Any] = (),
) -> Table:
    """A row for each word of the best path, and one for the end."""
    path = trellis.path
    tags = lattice.tags[np.arange(len(path)), path]
    rows: list[list[Value]] = []
    for t in range(1, len(words) + 2):
        ngram = tuple(tags[max(row, 0)] for row in range(t - transitions.ndim + 1, t + 1))
        total = trellis.best[t][trellis.state_on_path(t)]
        if t <= len(words):
            rows.append(
                [Quoted(words[t - 1]), names[tags[t]], transitions[ngram], lattice.emissions[t, path[t]], total]
            )
        else:
            rows.append(["(end)", None, transitions[ngram], None, total])
    columns = ["word", "tag", "transition", "emission", "total so far"]
    if posteriors:
        columns.append("P(tag | words)")
        for cells, posterior in zip(rows, [*posteriors, None], strict=True):
            cells.append(posterior)
    return Table("The best path", columns, rows, [(len(words), columns.index("total so far"))])


def trellis_tables(
    words: Sequence[str], names: Sequence[str], lattice: Lattice, trellis: Trellis, most: int | None = None
) -> Iterator[Table]:
    """With `most`, only so many of a word's best cells, and those that later ones come from."""
    shown = _shown_states(lattice, trellis, len(words), most)
    names = [*names, "start"]

    def tags_of(t: int, state: State) -> tuple[int, ...]:
        """The latest first, which is how the table's rows are sorted."""
        return tuple(lattice.tags[trellis.rows_of_state(t), state][::-1])

    for first in range(1, max(len(words), 2), _WORDS_PER_TABLE - 1):
        span = range(first, min(first + _WORDS_PER_TABLE, len(words) + 1))
        cells = [(t, state) for t in span for state in sorted(shown[t])]
        headings = sorted({tags_of(t, state) for t, state in cells})
        place = {(t, state): (headings.index(tags_of(t, state)), t - first + 1) for t, state in cells}
        rows: list[list[Value]] = [
            [", ".join(names[tag] for tag in reversed(tags)), *[None] * len(span)] for tags in headings
        ]
        for (t, state), (row, column) in place.items():
            score = trellis.best[t][state]
            rows[row][column] = score if trellis.best.dtype == object else round(float(score), 2)
        marked = [place[t, trellis.state_on_path(t)] for t in span]
        pointers = [(place[t, state], place[t - 1, trellis.state_before(t, state)]) for t, state in cells if t > first]
        caption = "The trellis" if first == 1 else "The trellis, continued"
        columns = ["", *(Quoted(words[t - 1]) for t in span)]
        yield Table(caption, columns, rows, marked, pointers, sources=pointers, order="columns")


def _shown_states(lattice: Lattice, trellis: Trellis, words: int, most: int | None) -> list[set[State]]:
    """For each row: the state on the best path, its `most` best, and those that the next row's point back to."""
    shown = [set[State]() for _ in range(words + 1)]
    for t in range(words, 0, -1):
        states = np.ndindex(*lattice.widths[trellis.rows_of_state(t)])
        best_first = sorted(states, key=trellis.best[t].__getitem__, reverse=True)
        shown[t] |= {trellis.state_on_path(t), *best_first[:most]}
        shown[t - 1] = {trellis.state_before(t, state) for state in shown[t]}
    return shown
