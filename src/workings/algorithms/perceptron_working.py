"""The working of a structured perceptron: the features behind each tag, and their weights."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workings.algorithms.structured_perceptron import Decoded, StructuredPerceptron, reference
from workings.explain.steps import Section
from workings.explain.terms import terms_table
from workings.explain.values import show


def feature_sections(
    words: Sequence[str],
    names: Sequence[str],
    attributes: Mapping[str, Sequence[str]],
    model: StructuredPerceptron,
    decoded: Decoded,
) -> Iterator[Section]:
    """Each word's tag against its nearest rival. The closest calls start open."""
    for t, word in enumerate(words):
        tags = _tag_and_rival(decoded, t + 1)
        cells = decoded.cells[t, :, None]
        terms = np.transpose([model.weights.values[cells + model.parts.row(tag)].sum(axis=1) for tag in tags])
        values = [_values_of(template, attributes, t) for template in model.templates]
        table = terms_table(model.templates, values, terms, [names[tag] for tag in tags])
        emissions = terms.sum(axis=0)
        arriving = model.transitions[decoded.tags[t], tags].astype(float)
        leaving = model.transitions[tags, decoded.tags[t + 2]].astype(float)
        sums = {"from the tag before": arriving, "to the tag after": leaving, "total": emissions + (arriving + leaving)}
        rows = [*table.rows, *([name, "", *np.round(row, 2).tolist()] for name, row in sums.items())]
        table = replace(table, rows=rows, marked=[(len(rows) - 1, 2)])
        is_close = bool(emissions @ [1, -1] < len(model.templates))
        yield Section(f"{show(word)}: {show(names[tags[0]])}", [table], is_close)


def _tag_and_rival(decoded: Decoded, row: int) -> list[int]:
    """The lattice has a row's tags by their emissions, so the rival is the first that was not chosen."""
    chosen = decoded.trellis.path[row]
    rival = 1 if chosen == 0 and decoded.lattice.widths[row] > 1 else 0
    return list(decoded.lattice.tags[row, [chosen, rival]])


def _values_of(template: str, attributes: Mapping[str, Sequence[str]], t: int) -> list[str]:
    """What a template sees from item t. Beyond the ends it sees the empty string."""
    values = []
    for name, offset in map(reference, template.removeprefix("bias").split()):
        column = attributes[name]
        values.append(column[t + offset] if 0 <= t + offset < len(column) else "")
    return values
