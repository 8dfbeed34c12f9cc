"""The steps that collocates and keywords share: the observed and the expected counts, and the log-likelihood."""

from typing import NamedTuple

from workings.explain.expression import Symbol, ln, over, total
from workings.explain.steps import Cell, Formula, Note, Rule, Step, Table, premise
from workings.explain.values import quote
from workings.index.algorithms.association import Contingency

_CELLS = ((0, 0), (0, 1), (1, 0), (1, 1))


class ContingencySteps(NamedTuple):
    """The steps, and the formulas among them that others build on."""

    steps: list[Step]
    counts: list[Formula]  # of the word, in each part
    sizes: list[Formula]
    frequency: Formula
    expected: Formula  # of the word, in the first part
    log_likelihood: Formula


def contingency_steps(table: Contingency, word: str, parts: tuple[str, str]) -> ContingencySteps:
    """The table is of this one word."""
    seen, foreseen = table.observed()[..., 0], table.expected()[..., 0]
    sizes = [premise("R1", table.first_size), premise("R2", table.second_size)]
    observed = {(row, 0): premise(f"O{row + 1}1", seen[row, 0]) for row in range(2)}
    observed |= {(row, 1): Formula(f"O{row + 1}2", sizes[row] - observed[row, 0], seen[row, 1]) for row in range(2)}
    columns = [Formula(f"C{column + 1}", observed[0, column] + observed[1, column]) for column in range(2)]
    size = Formula("N", sizes[0] + sizes[1])
    expected = {
        (row, column): Formula(f"E{row + 1}{column + 1}", sizes[row] * columns[column] / size, foreseen[row, column])
        for row, column in _CELLS
    }
    terms = [observed[cell] * ln(observed[cell] / expected[cell]) for cell in _CELLS if seen[cell]]
    log_likelihood = Formula("G²", 2 * total(terms), table.log_likelihood()[0])

    header = ["", quote(word), "other tokens"]
    observed_rows: list[list[Cell]] = [[parts[row], observed[row, 0], observed[row, 1], sizes[row]] for row in range(2)]
    expected_rows: list[list[Cell]] = [[parts[row], expected[row, 0], expected[row, 1]] for row in range(2)]
    steps: list[Step] = [
        Table("Observed (O), with the totals", [*header, "all"], [*observed_rows, ["all", *columns, size]], [(0, 1)]),
        Table("Expected (E), if the word were as frequent in both", header, expected_rows, [(0, 1)]),
        Rule("G²", 2 * over("sum", "cells", Symbol("O") * ln(Symbol("O") / Symbol("E"))), "the log-likelihood"),
        log_likelihood,
    ]
    if not seen.all():
        steps.append(Note("A cell with a count of 0 adds nothing to G²."))
    counts = [observed[0, 0], observed[1, 0]]
    return ContingencySteps(steps, counts, sizes, columns[0], expected[0, 0], log_likelihood)
