"""The workings of the queries that compare vectors, and of a vector's lookup."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from workings.explain.expression import Given, Symbol, argmax, argmin, dot, norm, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Note, Rule, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.vectors import queries
from workings.vectors.evaluation import mean_cosines
from workings.vectors.space import Space
from workings.vectors.vector_formulas import SHOWN, compared_vectors, names, unit_vector, vector_formula


class Choice(NamedTuple):
    """A word that a query picked, and the score that decided it."""

    word: Formula
    score: Formula
    steps: list[Step]
    answer: str

    def working(self, title: str) -> Working:
        return Working(title, self.word.value, self.steps, answer=self.answer, conclusion=self.word)


def empty() -> Working:
    return Working("Similarity", None, answer="The text is empty, so there is nothing to compare.")


def cosine(space: Space, objective: str | None, rows: Sequence[int]) -> Working:
    first, second = names(space, rows)
    x, y = show(first), show(second)
    found = np.dot(*space.units(rows))
    terms, table = _dot_product(space, rows)
    lengths = [
        Formula(f"‖{word}‖", norm(Given(vector, f"v({word})")))
        for word, vector in zip((x, y), compared_vectors(space, rows), strict=True)
    ]
    has_angle = all(length.value for length in lengths)
    expression = total(terms) / (lengths[0] * lengths[1]) if has_angle and terms else total(terms)
    result = Formula(f"cos({x}, {y})", expression, found)
    a, b = Symbol("a"), Symbol("b")
    steps: list[Step] = [Rule("cos(a, b)", dot(a, b) / (norm(a) * norm(b))), result]
    if not has_angle:
        steps.append(Note("A vector of zeros has no direction, so its cosine is taken to be 0."))
    steps += [table if terms else Note("They share no context, so their dot product is 0."), *lengths]
    if objective and space.counts is not None:
        steps += _shared_contexts(space, objective, rows)
    pair = f"{quote(first)} and {quote(second)}"
    answer = f"The cosine of {pair} is {show(result.value)}."
    return Working(f"Similarity of {pair}", float(found), steps, answer=answer, conclusion=result)


def _dot_product(space: Space, rows: Sequence[int]) -> tuple[list[Formula], Table]:
    """Its largest terms, and the sum of the others."""
    a, b = space.vectors(rows).astype(float)
    words = names(space, rows)
    x, y = map(show, words)
    is_counted = space.cooccurrences is not None
    dimensions = np.argsort(-np.abs(a * b), kind="stable")
    if is_counted or len(a) > SHOWN:
        dimensions = dimensions[: max(np.count_nonzero(a * b), not is_counted)]
    terms: list[Formula] = []
    cells: list[list[Cell]] = []
    for d in dimensions[:SHOWN]:
        label = Quoted((space.columns or space.words)[d] if is_counted else d)
        left, right = premise(f"{x}[{show(label)}]", a[d]), premise(f"{y}[{show(label)}]", b[d])
        terms.append(Formula(f"product[{show(label)}]", left * right))
        cells.append([label, left, right.as_operand() if x == y else right, terms[-1]])
    if len(rest := dimensions[SHOWN:]):
        terms.append(Formula("the other products", dot(Given(a[rest], f"rest of {x}"), Given(b[rest], f"rest of {y}"))))
        cells.append([f"the other {len(rest):,}", None, None, terms[-1]])
    columns = ("context" if is_counted else "dimension", *words, "product")
    return terms, Table("The dot product, largest terms first", columns, cells, has_lines=False)


def _shared_contexts(space: Space, objective: str, rows: Sequence[int]) -> list[Step]:
    assert space.counts is not None
    words, tokens = names(space, rows), space.counts.sum()
    chances = np.stack([queries.context_probabilities(space, objective, [row]) for row in rows], axis=1)
    lifts = chances / (space.counts / tokens)[:, None]
    cells: list[list[Cell]] = []
    for row in queries.best_rows((chances * np.log(lifts.clip(1e-30))).min(axis=1), SHOWN, rows):
        context = Quoted(space.words[row])
        count = premise(f"count({show(context)})", space.counts[row])
        ratios = [
            Formula(f"lift({show(context)} | {show(word)})", Given(chance) / (count / tokens), lift)
            for word, chance, lift in zip(words, chances[row], lifts[row], strict=True)
        ]
        cells.append([context, count, *ratios])
    caption = "The contexts that both predict most strongly"
    return (
        [
            Table(caption, ("context", "count", *words), cells, has_lines=False, decimals=2),
            Note("Each figure is P(context | word) / P(context): how many times likelier it is near that word."),
        ]
        if cells
        else []
    )


def lookup(space: Space, row: int) -> Working:
    size, [word] = len(space.words), names(space, [row])
    shown = list(range(max(row - 1, 0), min(row + 2, size)))
    one_hot = [premise(f"one-hot[{r}]", int(r == row)) for r in shown]
    vectors = [premise(f"row {r}", vector) for r, vector in zip(shown, space.vectors(shown), strict=True)]
    found = space.vectors([row])[0]
    product = Formula("one-hot × matrix", total(a * b for a, b in zip(one_hot, vectors, strict=True)), found)
    cells = list(zip(map(str, shown), names(space, shown), one_hot, vectors, strict=True))
    steps: list[Step] = [Table("", ("row", "word", "one-hot", "vector"), cells, [(shown.index(row), 2)]), product]
    if size > len(shown):
        steps.append(Note("Every other row of the matrix is multiplied by 0 too."))
    answer = f"The vector of {quote(word)} is row {row:,} of the matrix, counting from 0: its one-hot vector picks it."
    return Working(f"The vector of {quote(word)}", found.tolist(), steps, answer=answer, conclusion=product)


def analogy(space: Space, rows: Sequence[int], answers: queries.Ranking) -> Working:
    a, b, c = map(quote, names(space, rows))
    title = f"{a} is to {b} as {c} is to what?"
    if not answers:
        return Working(title, None, answer="No other word has a vector, so there is no answer.")
    return nearest_to_target(space, rows, answers).working(title)


def nearest_to_target(space: Space, rows: Sequence[int], answers: queries.Ranking) -> Choice:
    """For the rows of a, b and c, the target is b − a + c."""
    a, b, c = names(space, rows)
    units = _units(space, [rows[1], rows[0], rows[2], *(space.row(answer.word) for answer in answers)])
    target = vector_formula("target", units[0] - units[1] + units[2], precision=SINGLE)
    length = Formula("‖target‖", norm(target))
    divisor = length if length.value else 1
    cosines: list[list[Formula]] = []
    scores: list[Formula] = []
    for answer, unit in zip(answers, units[3:], strict=True):
        dots = [dot(unit, other) for other in units[:3]]
        word = show(Quoted(answer.word))
        cosines.append(
            [Formula(f"cos({word}, {show(x)})", d, precision=SINGLE) for x, d in zip((b, a, c), dots, strict=True)]
        )
        scores.append(Formula(f"cos({word}, target)", (dots[0] - dots[1] + dots[2]) / divisor, answer.score, SINGLE))
    words = [answer.word for answer in answers]
    best = Formula("answer", argmax(dict(zip(words, scores, strict=True))), words[0], SINGLE)
    cells: list[list[Cell]] = [
        [Quoted(word), *row, score] for word, row, score in zip(words, cosines, scores, strict=True)
    ]
    with_b, with_a, with_c = cosines[0]
    caption = f"The words nearest to the target {show(b)} − {show(a)} + {show(c)}, by their cosines"
    steps: list[Step] = [
        Table(caption, ("word", b, a, c, "target"), cells, [(0, 4)], has_lines=False),
        Formula(scores[0].name, (with_b - with_a + with_c) / divisor, precision=SINGLE),
        best,
        Section("The vectors at length 1, whose dot products are cosines", [*units, target, length]),
    ]
    answer_text = f"The answer is {quote(words[0])}, whose cosine with the target is {show(scores[0].value)}."
    return Choice(best, scores[0], steps, answer_text)


def odd_one_out(space: Space, rows: Sequence[int]) -> Working:
    return farthest_from_the_rest(space, rows).working(f"The odd one out of {quote(' '.join(names(space, rows)))}")


def farthest_from_the_rest(space: Space, rows: Sequence[int]) -> Choice:
    words, units, places = names(space, rows), _units(space, rows), range(len(rows))
    found = mean_cosines(space.units(rows))
    grid: list[dict[int, Formula]] = [{} for _ in places]
    for i, j in combinations(places, 2):
        name = f"cos({show(words[i])}, {show(words[j])})"
        grid[i][j] = grid[j][i] = Formula(name, dot(units[i], units[j]), precision=SINGLE)
    # The means are taken over the dot products themselves, whose terms say how much rounding to expect.
    means = [
        Formula(f"mean({show(word)})", total(cell.expression for cell in row.values()) / len(row), mean)
        for word, row, mean in zip(words, grid, found, strict=True)
    ]
    odd = int(found.argmin())
    choice = Formula("odd one out", argmin(dict(zip(map(str, words), means, strict=True))), str(words[odd]), SINGLE)
    cells: list[list[Cell]] = [
        [words[i], *(grid[i][j].as_operand() if j < i else grid[i].get(j) for j in places), means[i]] for i in places
    ]
    steps: list[Step] = [
        Table("Cosines", ("", *words, "mean"), cells, [(odd, len(rows) + 1)], has_lines=False, decimals=3),
        Formula(means[odd].name, total(grid[odd].values()) / len(grid[odd]), precision=SINGLE),
        choice,
        Section("The vectors at length 1, whose dot products are cosines", units),
    ]
    answer = (
        f"The odd one out is {quote(words[odd])}: its mean cosine with the others, {show(means[odd].value)}, is lowest."
    )
    return Choice(choice, means[odd], steps, answer)


def _units(space: Space, rows: Sequence[int]) -> list[Formula]:
    return list(map(unit_vector, map(show, names(space, rows)), compared_vectors(space, rows)))
