"""The working of retrofitting: its equations, solved by Gaussian elimination for all coordinates at once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from workings.explain.expression import Given, Symbol, over, total
from workings.explain.steps import Cell, Formula, Key, Note, Rule, Section, Step, Table, premise
from workings.explain.values import show
from workings.vectors.algorithms import retrofitting
from workings.vectors.vector_formulas import vector_formula


class Equation(NamedTuple):
    """Σ coefficient × q(word) = right."""

    coefficients: dict[str, Formula]
    right: Formula


def fixed_point(
    vectors: Mapping[str, Sequence[Any]], linked: Mapping[str, Sequence[str]], alpha: Fraction, beta: Fraction | None
) -> tuple[dict[str, Formula], list[Step]]:
    """Each word's new vector, and the steps. `linked` has each word that moves, with those that pull on it."""
    originals = {word: premise(f"original({show(word)})", vector) for word, vector in vectors.items()}
    points = {word: Formula(f"q({show(word)})", originals[word]) for word in vectors if word not in linked}
    if not linked:
        return points, [Note("No word is pulled, so each stays where it is."), *originals.values(), *points.values()]
    own = premise("α", alpha)
    betas = {
        word: Formula(f"β({show(word)})", Given(1) / len(others)) if beta is None else premise("β", beta)
        for word, others in linked.items()
    }
    equations = {}
    for word, others in linked.items():
        coefficients = {other: -betas[word] for other in others if other in linked}
        coefficients[word] = own + betas[word] * len(others)
        right = total([own * originals[word], *(betas[word] * points[other] for other in others if other in points)])
        equations[word] = _equation(word, coefficients, right, 0)
    weight = Symbol("β")
    left = (Symbol("α") + Symbol("links") * weight) * Symbol("q(i)") - over("sum", "j", weight * Symbol("q(j)"))
    steps: list[Step] = [
        own,
        *dict.fromkeys(betas.values()),
        *originals.values(),
        *points.values(),
        Rule("α × original(i)", left, "for each word i that moves; a q(j) that is known joins original(i)"),
        Key(
            {"A(i, j)": "the coefficient of q(j) in the equation of i", "r(i)": "its right side, for every coordinate"}
        ),
        _table("The equations", equations, list(equations)),
        *_eliminate(equations),
    ]
    solved = _substitute_back(equations)
    points |= solved
    steps.append(Section("Substitute back, from the last word", list(solved.values()), True))

    words = list(vectors)
    links = np.array([(words.index(word), words.index(other)) for word, others in linked.items() for other in others])
    start, end = (np.array([formulas[word].value for word in words], float) for formulas in (originals, points))
    again = retrofitting.pull(start, links, float(alpha), None if beta is None else float(beta), anchors=end)
    checks: list[Step] = []
    cells: list[list[Cell]] = []
    for word, others in linked.items():
        pulled = own * originals[word] + betas[word] * total(points[other] for other in others)
        update = pulled / (own + betas[word] * len(others))
        checks.append(Formula(points[word].name, update, points[word].value))
        found = vector_formula(f"update({show(word)})", update, again[words.index(word)])
        cells.append([word, points[word].as_operand(), found])
    checks.append(Table("", ("word", "q", "after the model's own update"), cells, has_lines=False))
    steps.append(Section("An update leaves them where they are", checks))
    return {word: points[word] for word in words}, steps


def _equation(word: str, coefficients: Mapping[str, Any], right: Any, stage: int) -> Equation:
    mark, name = stage or "", show(word)
    cells = {other: Formula(f"A{mark}({name}, {show(other)})", cell) for other, cell in coefficients.items()}
    return Equation(cells, Formula(f"r{mark}({name})", right))


def _eliminate(equations: dict[str, Equation]) -> list[Step]:
    """Take each word out of the equations after its own. The diagonal outweighs each row, so no pivot is zero."""
    words = list(equations)
    steps: list[Step] = []
    for stage, word in enumerate(words, 1):
        pivot = equations[word]
        factors: list[Step] = []
        changed = {}
        for later in words[stage:]:
            cells, right = equations[later]
            if word not in cells:
                continue
            factor = Formula(f"factor({show(later)})", cells[word] / pivot.coefficients[word])
            new: dict[str, Any] = {other: cell for other, cell in cells.items() if other != word}
            for other, cell in pivot.coefficients.items():
                if other != word:
                    new[other] = new[other] - factor * cell if other in new else -(factor * cell)
            factors.append(factor)
            changed[later] = _equation(later, new, right - factor * pivot.right, stage)
        if changed:
            equations.update(changed)
            table = _table(f"Each less its factor times the equation of {show(word)}", changed, words[stage:])
            steps.append(Section(f"Eliminate q({show(word)})", [*factors, table], True))
    return steps


def _substitute_back(equations: Mapping[str, Equation]) -> dict[str, Formula]:
    points: dict[str, Formula] = {}
    for word, (cells, right) in reversed(list(equations.items())):
        known = [cell * points[other] for other, cell in cells.items() if other != word]
        points[word] = Formula(f"q({show(word)})", (right - total(known) if known else right) / cells[word])
    return points


def _table(caption: str, equations: Mapping[str, Equation], unknowns: Sequence[str]) -> Table:
    rows = [[word, *map(cells.get, unknowns), right] for word, (cells, right) in equations.items()]
    return Table(caption, ["equation", *(f"q({word})" for word in unknowns), "right side"], rows)
