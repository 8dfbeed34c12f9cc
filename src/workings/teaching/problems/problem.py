"""What every kind of problem has."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, PrivateAttr

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal, Unreduced, in_typed_terms, parse_number
from workings.core.kernel import uncompiled
from workings.explain.steps import Formula, Place, Step, Table, flattened, rewritten, value_of
from workings.explain.values import show
from workings.teaching.problems.conventions import Conventions
from workings.teaching.problems.field_errors import Origin
from workings.teaching.problems.limits import MOST_VALUES_UNCOMPILED, size_of

_LARGEST = 10**15


def _number(value: Any) -> Fraction:
    number = value if isinstance(value, Fraction) else parse_number(str(value).strip())
    if number is None or abs(number) > _LARGEST or number.denominator > _LARGEST:
        raise ValueError('give a number of up to 15 digits, such as 3, 0.25 or "3/7"')
    return in_typed_terms(number, value) if isinstance(value, str) else number


Number = Annotated[Fraction, PlainValidator(_number)]
Count = Annotated[int, Field(ge=1, le=_LARGEST)]
Vector = Annotated[list[Number], Field(min_length=1)]
Matrix = Annotated[list[Vector], Field(min_length=1)]
Text = Annotated[str, Field(min_length=1, max_length=200)]


def about(description: str, default: Any = ..., **limits: Any) -> Any:
    return Field(default, description=description, **limits)


@dataclass
class Solution:
    """`conclusion` has the formula that gives each result, and `answer` says the main one in a sentence.

    `table` is one whose cells can be asked. `others` has every right answer where a result has several.
    """

    conclusion: dict[str, Any]
    steps: Sequence[Step]
    table: Table | None = None
    others: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    answer: str = ""

    @cached_property
    def result(self) -> dict[str, Any]:
        return _plain(rewritten(self.conclusion, value_of))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    is_whole = isinstance(value, Fraction) and not isinstance(value, Unreduced) and value.denominator == 1
    return int(value) if is_whole else value


@dataclass(frozen=True)
class Misconception:
    """What a student finds who makes one well-known mistake throughout, and the `remark` that names it to them.

    `result` has those results that it changes, shaped as the solution's. `cells` has, by the name of a cell's
    formula, the values that it puts in the table.
    """

    remark: str
    result: Mapping[str, Any] = field(default_factory=dict)
    cells: Mapping[str, Any] = field(default_factory=dict)


class Problem(BaseModel):
    """A kind's docstring says what it is for. It `asks` those results in an exercise, which is `worth` so many points,
    `uses` those conventions, and has new numbers in the fields that it `varies`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    asks: ClassVar[tuple[str, ...]]
    uses: ClassVar[tuple[str, ...]] = ()
    varies: ClassVar[tuple[str, ...]] = ()
    worth: ClassVar[int] = 4
    takes_wording: ClassVar[bool] = True  # false where `question` is the kind's own field, without placeholders
    _origin: Origin = PrivateAttr(Origin("the problem"))

    kind: str
    title: str = about("the heading", "")
    question: str = about("your own wording, in which {name} stands for the field of that name", "")
    points: Annotated[int, Field(ge=0)] | None = about("what it is worth on a sheet", None)
    ask: list[str] = about("the results to ask for in an exercise", [])
    blanks: int | Literal["all"] | list[tuple[int, int]] | None = about(
        'cells of the table to ask for: how many, each [row, column] from 1, or "all", as is usual without `ask`', None
    )
    blank_labels: dict[str, Text] = about("your own names for the blanks, by the names of their results", {})
    conventions: Conventions = Conventions.model_validate({})

    @classmethod
    def read(cls, fields: Mapping[str, Any], origin: Origin) -> "Problem":
        problem: Problem = origin.validated(cls, fields)
        problem._origin = origin
        return problem

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """An error about one of its fields is given that field's line in the file."""
        try:
            yield
        except UsageError as error:
            raise self._origin.located(error) from None

    def compiling_if_large(self) -> AbstractContextManager[None]:
        """Within this block, the kernels of a textbook-sized problem run uncompiled."""
        return uncompiled(not self.is_large())

    def is_large(self) -> bool:
        """Whether its kernels would take longer to run in Python than to compile."""
        return size_of(self.own_fields()) > MOST_VALUES_UNCOMPILED

    def own_fields(self) -> dict[str, Any]:
        """Those that its kind adds, and that have a value."""
        names = (name for name in type(self).model_fields if name not in Problem.model_fields)
        return {name: value for name in names if (value := getattr(self, name)) not in (None, [], {})}

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """The names of those results that an exercise asks for."""
        return self.ask or [name for name in self.usual_asks() if name in results]

    def usual_asks(self) -> Sequence[str]:
        """Without `ask`. A kind leaves out those that its fields make trivial."""
        return self.asks

    @abstractmethod
    def solve(self) -> Solution: ...

    @staticmethod
    @abstractmethod
    def draw(random: Random) -> dict[str, Any]:
        """The fields of a fresh problem that is small enough to work by hand."""

    def varied(self, random: Random) -> dict[str, Any]:
        """New values. Whole numbers keep about their range; others change places, so that they still add up."""
        given = {name: getattr(self, name) for name in self.varies if getattr(self, name)}
        return {name: _shaken(value, random) for name, value in given.items()} or self.draw(random)

    def label(self, name: str, key: Any = "") -> str:
        """What a blank for this result is called. A result that is a mapping has a blank for each `key`."""
        words = name.replace("_", " ")
        return f"{words}: {show(key)}" if key != "" else words

    def cell_label(self, table: Table, place: Place) -> str:
        """What a cell of the solution's table is called, where it is asked apart from the table."""
        row, column = place
        cell = table.rows[row][column]
        return cell.name if isinstance(cell, Formula) else f"{show(table.rows[row][0])}, {table.columns[column]}"

    def given_cells(self, table: Table) -> Iterable[Place]:
        """Cells of the solution's table that are calculated, but too plain to ask, such as a recurrence's boundary."""
        return ()

    def is_implied(self, name: str, key: Any) -> bool:
        """Whether this `key` of a result follows so plainly from its others that it is asked only by `ask`."""
        return False

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        return iter(())

    @abstractmethod
    def statement(self) -> list[Step]:
        """The question in sentences, with all that is needed to answer it."""


def _shaken(value: Any, random: Random) -> Any:
    if isinstance(value, str):
        return " ".join(random.sample(value.split(), len(value.split())))
    items = list(value.values() if isinstance(value, dict) else value)
    if not all(isinstance(item, int | Fraction) for item in items):
        items = [_shaken(item, random) if not isinstance(item, Fraction) else item for item in items]
    elif all(item.denominator == 1 for item in items) and not _is_distribution(value):
        items = [random.randint(int(min(items)), int(max(items)) + 1) for _ in items]
    else:
        items = random.sample(items, len(items))
    return dict(zip(value, items, strict=True)) if isinstance(value, dict) else items


def _is_distribution(value: Any) -> bool:
    """Counts are ints, even where they add up to 1."""
    return isinstance(value, dict) and type(total := sum(value.values())) is not int and total == 1


def small(random: Random, *shape: int, low: int = -2, high: int = 3) -> Any:
    return (
        [small(random, *shape[1:], low=low, high=high) for _ in range(shape[0])] if shape else random.randint(low, high)
    )


def tenths(random: Random, names: Sequence[str]) -> dict[str, Fraction]:
    """Probabilities that add up to 1."""
    cuts = [0, *sorted(random.sample(range(1, 10), len(names) - 1)), 10]
    return {name: ExactDecimal(end - start, 10) for name, start, end in zip(names, cuts, cuts[1:], strict=False)}


def floats(values: Any) -> Any:
    if isinstance(values, dict):
        return {key: floats(value) for key, value in values.items()}
    return list(map(floats, values)) if isinstance(values, list | tuple) else float(values)


def tables_in(steps: Sequence[Step]) -> Iterator[Table]:
    return (step for step in flattened(steps) if isinstance(step, Table))
