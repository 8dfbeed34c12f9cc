"""Questions: drawn afresh, or from a teacher's own problem."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

from workings.core.errors import UsageError, WorkingsError, require_choice, require_range
from workings.explain.expression import Operation
from workings.explain.steps import Formula, Place, Step, Table, value_of
from workings.explain.values import is_number
from workings.teaching import deck
from workings.teaching.catalog import KINDS, TOPICS, Source, class_of, read_course, read_problem
from workings.teaching.grids import Grid
from workings.teaching.marking import atoms
from workings.teaching.problem import Problem, Solution
from workings.teaching.questions import Blank, Question
from workings.teaching.solving import solved, title_of, working_of, written

_MOST_TRIES = 30


def question_of(problem: Problem, random: Random) -> Question:
    solution = solved(problem)
    for name in problem.ask:
        require_choice("result", name, solution.result)
    names = problem.ask or [name for name in problem.asks if name in solution.result]
    grid = Grid(problem, solution, [solution.conclusion[name] for name in names], random)
    blanks = list[Blank]()
    if table := solution.table:
        blanks += [_cell_blank(table, place, problem.cell_label(table, place)) for place in grid.asked]
    for name in names:
        if problem.ask or not grid.places_of(solution.conclusion[name]):
            blanks += _result_blanks(problem, name, solution)
    if not blanks:
        raise UsageError("this problem has nothing to ask", f"Name some of {', '.join(solution.result)} in `ask`.")
    points = problem.worth if problem.points is None else problem.points
    working = working_of(problem, solution)
    return Question(title_of(problem), points, problem.statement(), blanks, working, grid.to_fill_in())


def practice(
    *topics: Source,
    count: int | None = None,
    seed: int = 0,
    variant: int = 0,
    vary: bool = False,
    course: Source | None = None,
) -> list[Question]:
    """Make fresh exercises, each with its solution.

    Parameters
    ----------
    *topics
        Each is a kind of problem, a family of kinds, `all` (the default), or a problem as for `solve`. `ideas`,
        `ideas/FAMILY` and `ideas/NAME` ask from the deck of questions about ideas.
    count
        How many questions. By default one for each kind or problem, but five for `all`.
    seed
        The same seed gives the same questions.
    variant
        Each variant of a seed has the same kinds, with other numbers.
    vary
        Ask only variants of a given problem. Otherwise it is first asked as it stands.
    course
        Conventions, as for `solve`.

    Examples
    --------
    >>> [question] = wk.practice("edit-distance")
    >>> all(blank.mark(blank.answer) for blank in question.blanks)
    True
    """
    require_range(1, 1000, count=count)
    random, sources = Random(f"{seed} {variant}"), list[str | Problem]()
    for topic in topics or ["all"]:
        if isinstance(topic, Mapping) or "\n" in str(topic) or Path(topic).suffix:
            sources.append(read_problem(topic, course))
        elif deck.is_topic(topic):
            sources += [str(topic)] * (1 if count else deck.usual_count(str(topic)))
        else:
            require_choice("topic", topic, ["all", *TOPICS, *KINDS])
            kinds = [
                kind
                for kind in KINDS
                if topic in (kind, KINDS[kind])
                or (topic == "all" and (KINDS[kind] != "networks" or find_spec("torch")))
            ]
            sources += (
                kinds if count is None and topic != "all" else Random(seed).sample(kinds, len(kinds))[: count or 5]
            )
    conventions, questions = read_course(course), []
    dealer = deck.Dealer(seed, (source for source in sources if isinstance(source, str)))
    for number, source in enumerate(islice(cycle(sources), count or len(sources))):
        is_as_given = isinstance(source, Problem) and not vary and number < len(sources)
        if deck.is_topic(source):
            source = read_problem(dealer.deal(str(source)))
        questions.append(
            question_of(source, random)
            if isinstance(source, Problem) and is_as_given
            else _fresh(source, conventions, random)
        )
    return questions


def _fresh(source: str | Problem, conventions: dict[str, Any], random: Random) -> Question:
    """Numbers that allow no answer are drawn again."""
    for tries in range(_MOST_TRIES, -1, -1):
        if isinstance(source, str):
            fields = {"kind": source, **class_of(source).draw(random), "conventions": conventions}
        else:
            fields = {name: getattr(source, name) for name in source.model_fields_set} | source.varied(random)
            fields["conventions"] = source.conventions.model_dump()
        try:
            return question_of(read_problem(fields), random)
        except WorkingsError:
            if not tries:
                raise
    raise AssertionError


def _cell_blank(table: Table, place: Place, label: str) -> Blank:
    """Its steps are the table, with arrows to the cell's sources, and the cell's own line."""
    cell = table.rows[place[0]][place[1]]
    pointers = [(place, source) for source in table.sources().get(place, [])]
    steps: list[Step] = [replace(table, marked=[place], pointers=pointers, order="", has_lines=False)]
    if isinstance(cell, Formula):
        steps.append(cell)
    return Blank(label, written(value_of(cell)), [atoms(value_of(cell))], steps, place)


def _result_blanks(problem: Problem, name: str, solution: Solution) -> Iterator[Blank]:
    value = solution.result[name]
    for key, item in value.items() if isinstance(value, dict) else [("", value)]:
        item = list(item.values()) if isinstance(item, dict) else item
        accepted = [atoms(other) for other in [item, *solution.others.get(name, ())]]
        conclusion = solution.conclusion[name][key] if isinstance(value, dict) else solution.conclusion[name]
        steps = _steps_to(conclusion, solution.steps)
        yield Blank(problem.label(name, key), written(item), accepted, steps)


def _steps_to(conclusion: Any, steps: Sequence[Step]) -> Sequence[Step]:
    """The formula that gives a number, or else all the steps."""
    is_calculated = isinstance(conclusion, Formula) and isinstance(conclusion.expression, Operation)
    return [conclusion] if is_calculated and is_number(conclusion.value) else steps
