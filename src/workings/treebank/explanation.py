"""The working of a sequence of tags: the trellis, the best path's terms, and the features behind each tag."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workings.algorithms.structured_perceptron import Decoded, StructuredPerceptron, reference
from workings.algorithms.viterbi import Lattice, Trellis
from workings.explain.steps import Note, Section, Step, Table
from workings.explain.terms import terms_table
from workings.explain.values import Quoted, Value, quote, show
from workings.explain.working import Working

_WORDS_PER_TABLE = 8


def sentence_working(result: Any, sentences: Sequence[tuple[str, Sequence[Step]]]) -> Working:
    """From each sentence's text and steps. Several get a section each."""
    title = quote(" ".join(text for text, _ in sentences))
    if not sentences:
        return Working(title, result, [Note("The text is empty.")])
    if len(sentences) == 1:
        return Working(title, result, sentences[0][1])
    return Working(title, result, [Section(quote(text), steps, True) for text, steps in sentences])


def path_table(
    words: Sequence[str],
    names: Sequence[str],
    lattice: Lattice,
    move: Any,
    trellis: Trellis,
    chances: Sequence[Any] = (),
) -> Table:
    path, is_trigram, rows = trellis.path, len(move) > 1, []
    tags = lattice.tags[np.arange(len(path)), path]
    for t, word in enumerate([*map(Quoted, words), "(end)"], 1):
        is_word = t <= len(words)
        step = move[tags[max(t - 2, 0)] * is_trigram, tags[t - 1], tags[t]]
        tag, emission = (names[tags[t]], lattice.emit[t, path[t]]) if is_word else (None, None)
        row = [word, tag, step, emission, trellis.best[t, path[t - 1] * is_trigram, path[t]]]
        if chances:
            row.append(chances[t - 1] if is_word else None)
        rows.append(row)
    columns = ["word", "tag", "transition", "emission", "total so far"]
    if chances:
        columns.append("P(tag | words)")
    return Table("The best path", columns, rows, [(len(words), 4)])


def trellis_tables(
    words: Sequence[str], names: Sequence[str], lattice: Lattice, trellis: Trellis, most: int | None = None
) -> Iterator[Table]:
    """With `most`, only so many of a word's best cells, and those that later ones come from."""
    best, back, path = trellis
    is_trigram = best.shape[1] > 1
    kept = {t: set[tuple[int, int]]() for t in range(len(words) + 1)}
    sources: dict[Any, tuple[int, int]] = {}
    for t in range(len(words), 0, -1):
        cells = list(np.ndindex(lattice.widths[t - 1] if is_trigram else 1, lattice.widths[t]))
        kept[t] |= {(path[t - 1] * is_trigram, path[t]), *sorted(cells, key=lambda cell: -best[t][cell])[:most]}
        for i, j in kept[t]:
            sources[t, i, j] = (back[t, i, j], i) if is_trigram else (0, back[t, i, j])
            kept[t - 1].add(sources[t, i, j])

    def state(t: int, i: int, j: int) -> tuple[int, ...]:
        return (lattice.tags[t, j], lattice.tags[t - 1, i])[: 1 + is_trigram]

    for first in range(1, max(len(words), 2), _WORDS_PER_TABLE - 1):
        span = range(first, min(first + _WORDS_PER_TABLE, len(words) + 1))
        states = sorted({state(t, *cell) for t in span for cell in kept[t]})
        place = {(t, i, j): (states.index(state(t, i, j)), t - first + 1) for t in span for i, j in kept[t]}
        rows: list[list[Value]] = [
            [", ".join([*names, "start"][tag] for tag in s[::-1]), *[None] * len(span)] for s in states
        ]
        for cell, (row, column) in place.items():
            rows[row][column] = best[cell] if best.dtype == object else round(float(best[cell]), 2)
        marked = [place[t, path[t - 1] * is_trigram, path[t]] for t in span]
        pointers = [(at, place[cell[0] - 1, *sources[cell]]) for cell, at in sorted(place.items()) if cell[0] > first]
        caption = "The trellis" if first == 1 else "The trellis, continued"
        columns = ["", *(Quoted(words[t - 1]) for t in span)]
        yield Table(caption, columns, rows, marked, pointers, sources=pointers, order="columns")


def feature_sections(
    words: Sequence[str],
    names: Sequence[str],
    attributes: Mapping[str, Sequence[str]],
    chain: StructuredPerceptron,
    decoded: Decoded,
) -> Iterator[Section]:
    """Each word's tag against its nearest rival. The closest calls start open."""
    lattice, path = decoded.lattice, decoded.trellis.path
    for t, word in enumerate(words):
        choices = [path[t + 1], min(int(path[t + 1] == 0), lattice.widths[t + 1] - 1)]
        tags, cells = lattice.tags[t + 1, choices], decoded.cells[t, :, None]
        terms = np.transpose([chain.weights.values[cells + chain.parts.row(tag)].sum(axis=1) for tag in tags])
        seen = [[reference(name) for name in template.removeprefix("bias").split()] for template in chain.templates]
        values = [
            [attributes[name][t + by] if 0 <= t + by < len(words) else "" for name, by in found] for found in seen
        ]
        table = terms_table(chain.templates, values, terms, [names[tag] for tag in tags])
        before, after = (lattice.tags[place, path[place]] for place in (t, t + 2))
        moves = np.array([chain.move[0, before, tags], chain.move[0, tags, after]], float)
        more = {
            "from the tag before": moves[0],
            "to the tag after": moves[1],
            "total": terms.sum(axis=0) + moves.sum(axis=0),
        }
        rows = [*table.rows, *([name, "", *np.round(row, 2).tolist()] for name, row in more.items())]
        table = replace(table, rows=rows, marked=[(len(rows) - 1, 2)])
        yield Section(f"{show(word)}: {show(names[tags[0]])}", [table], bool(terms.sum(axis=0) @ [1, -1] < len(terms)))
