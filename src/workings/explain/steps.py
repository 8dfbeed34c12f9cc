"""The steps of a working, as plain data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from workings.core.exact import ExactDecimal
from workings.explain import arithmetic
from workings.explain.expression import Expression, Reference, lift, parts_of
from workings.explain.rounding import DOUBLE, SINGLE, can_give, scale
from workings.explain.values import Value, is_number

Place = tuple[int, int]  # a row and a column


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Formula(Expression):
    """`name = expression = value`. It can be a step, a table's cell, or an operand, which then refers to it by name.

    `value` is what the model's own code found, and the check holds the expression to it. It is left out only for an
    intermediate that the model does not keep. Without an expression, a formula is a `premise`.
    `precision` is that of the floats in which the model found the value.
    """

    name: str
    expression: Expression | None
    value: Any = None
    precision: float = DOUBLE

    def __post_init__(self) -> None:
        if getattr(self.value, "dtype", None) == "float32":
            object.__setattr__(self, "precision", max(self.precision, SINGLE))
        object.__setattr__(self, "value", arithmetic.native(self.value))
        if self.expression is not None:
            expression = lift(self.expression)
            object.__setattr__(self, "expression", expression)
            object.__setattr__(self, "value", _in_the_form_of(expression, self.value, self.precision))

    def as_operand(self) -> Reference:
        return Reference(self.name, self.value)

    def references(self) -> Iterator[Reference]:
        """To the formulas that it is calculated from."""
        if self.expression is not None:
            yield from (part for part in parts_of(self.expression) if isinstance(part, Reference))


def premise(name: str, value: Any) -> Formula:
    """One of the model's own numbers, shown under a name so that other steps can refer to it."""
    return Formula(name, None, value)


def _in_the_form_of(expression: Expression, value: Any, precision: float) -> Any:
    """The same value, as a decimal if the expression is in decimals, and as 0 if all that is left of it is rounding."""
    is_decimal = isinstance(expression.value, ExactDecimal) and isinstance(value, Fraction)
    if value is None or (is_decimal and value == expression.value):
        value = expression.value
    if isinstance(value, float) and is_number(expression.value):
        is_cancelled = abs(expression.value) <= precision / 32 * scale(expression)
        if is_cancelled and can_give(expression, value, precision):
            return 0.0
    return value


@dataclass(frozen=True)
class Rule:
    """A definition or a recurrence, in `Symbol`s: `name = expression`, and then in words where it holds."""

    name: str
    expression: Expression
    where: str = ""


@dataclass(frozen=True)
class Key:
    """What each sign in the steps stands for."""

    signs: Mapping[str, str]

    def note(self) -> Note:
        return Note(f"Key. {'; '.join(f'{sign}: {meaning}' for sign, meaning in self.signs.items())}.")


class Gap(str):
    """A cell to fill in by hand. Its text is a row of underscores, as wide as the cell should be."""

    __slots__ = ()


@dataclass(frozen=True)
class Entry:
    """A line in a chart's cell. `names` are those of the formulas that it sums up."""

    text: str
    names: Sequence[str] = ()
    is_winner: bool = False  # it is part of the answer
    is_beaten: bool = False  # by the entry above it


class Stack(str):
    """A cell that a page draws with one entry to a line. Elsewhere it is a text, without the entries that lost."""

    entries: Sequence[Entry]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Stack":
        stack = cls("; ".join(entry.text for entry in entries if not entry.is_beaten))
        stack.entries = entries
        return stack


Cell = Value | Formula | Reference


def value_of(cell: Any) -> Any:
    return cell.value if isinstance(cell, Expression) else cell


@dataclass(frozen=True)
class Table:
    """A cell that was calculated is a Formula, and one that repeats another step is a Reference.

    The formulas are written out below the table: all of a small table's, and the `marked` ones of a large one's.
    """

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    marked: Sequence[Place] = ()  # the cells that decided the result
    pointers: Sequence[tuple[Place, Place]] = ()  # from a cell to the source that won
    order: str = ""  # in which the cells are filled: rows, columns, spans or spans-from-root
    shaded: bool = False  # by its numbers, which are from 0 to 1
    has_lines: bool = True  # false where the caption says it all, such as “each term is value × weight”
    decimals: int | None = None  # to which floats are rounded for show
    links: Sequence[tuple[Place, Place]] = ()  # to its sources, from a text that sums up formulas outside the table

    def values(self) -> list[list[Any]]:
        return [list(map(value_of, row)) for row in self.rows]

    def formulas(self) -> dict[Place, Formula]:
        cells = (((r, c), cell) for r, row in enumerate(self.rows) for c, cell in enumerate(row))
        return {place: cell for place, cell in cells if isinstance(cell, Formula)}

    def sources(self) -> dict[Place, list[Place]]:
        """For each cell that is calculated from others of this table, those others, losers included."""
        formulas = self.formulas()
        places = {formula.name: place for place, formula in formulas.items()}
        found = {
            place: [places[name] for name in dict.fromkeys(r.name for r in formula.references()) if name in places]
            for place, formula in formulas.items()
        }
        for place, source in self.links:
            found.setdefault(place, []).append(source)
        return {place: sources for place, sources in found.items() if sources}


@dataclass(frozen=True)
class Tokens:
    """A row of tokens, each over a label. Weights from −1 to 1 shade them; without, neighbours differ."""

    caption: str
    tokens: Sequence[str]
    labels: Sequence[Cell]
    weights: Sequence[float] = ()
    decimals: int | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Bars:
    """A bar for each label in each series. Where it cannot be drawn, it is a table."""

    caption: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Cell]]

    def table(self) -> Table:
        rows = list(zip(self.labels, *self.series.values(), strict=True))
        return Table(self.caption, ["", *self.series], rows, has_lines=False)


@dataclass(frozen=True)
class Tree:
    label: str
    note: str = ""
    children: Sequence["Tree"] = ()


@dataclass(frozen=True)
class Arcs:
    """A dependency tree. Words count from 1, and a head of 0 is the root."""

    words: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    labels: Sequence[str]


@dataclass(frozen=True)
class Listing:
    """Lines of code, or of what code prints, whose spaces are kept."""

    caption: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Excerpt:
    """A place in a corpus, as it is written there."""

    left: str
    match: str
    right: str
    where: str  # such as “news.txt:12”
    label: str = ""  # such as a row's class or a word's tag
    marked: Sequence[tuple[int, int]] = ()  # further stretches that matter, as slices of `text`

    @property
    def text(self) -> str:
        return self.left + self.match + self.right


@dataclass(frozen=True)
class Occurrences:
    """A few of the `count` places in a corpus that the caption describes. The count is drawn after the caption.

    It is None where the search ended once it had enough lines.
    `backs` names the formula whose number they lie behind. If `is_exact`, the check holds that formula to the count.
    """

    caption: str
    count: int | None
    lines: Sequence[Excerpt]
    backs: str = ""
    is_exact: bool = False


@dataclass(frozen=True)
class AnswerLine:
    """A line to write on, after what it is for."""

    label: str


@dataclass(frozen=True)
class Room:
    """Space to work in, in lines of handwriting. A section that ends in it, even in 0, stays on one page."""

    lines: int


@dataclass(frozen=True)
class Section:
    """Where sections fold, as on a page, a `prominent` one starts open.

    `tokens` are the places of those that it explains, in the last row of `Tokens` before it.
    """

    title: str
    steps: Sequence["Step"]
    prominent: bool = False
    tokens: Sequence[int] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Omitted:
    """Steps that are too many to draw. They are checked all the same, and a note, if any, stands in their place."""

    text: str
    steps: Sequence["Step"]


Step = (
    Note
    | Formula
    | Rule
    | Key
    | Table
    | Tokens
    | Bars
    | Tree
    | Arcs
    | Listing
    | Occurrences
    | AnswerLine
    | Room
    | Section
    | Omitted
)


def flattened(steps: Sequence[Step]) -> Iterator[Step]:
    """In reading order, with each section's steps in its place."""
    for step in steps:
        yield from flattened(step.steps) if isinstance(step, Section) else [step]


def visible(steps: Sequence[Step]) -> list[Step]:
    """Without what is omitted in silence, such as the numbering of words."""
    kept = (step for step in steps if not isinstance(step, Omitted) or step.text)
    return [replace(step, steps=visible(step.steps)) if isinstance(step, Section) else step for step in kept]


def expressions_in(steps: Sequence[Step]) -> Iterator[Expression]:
    """Each Formula and Reference that stands as a step, a cell, a token's label or a bar."""
    for step in flattened(steps):
        cells: Sequence[Any] = [step]
        if isinstance(step, Table | Bars):
            rows = step.rows if isinstance(step, Table) else step.series.values()
            cells = [cell for row in rows for cell in row]
        elif isinstance(step, Tokens):
            cells = step.labels
        elif isinstance(step, Omitted):
            cells = list(expressions_in(step.steps))
        yield from (cell for cell in cells if isinstance(cell, Expression))


def rewritten(item: Any, change: Callable[[Expression], Any]) -> Any:
    """Steps or a conclusion, with each Formula and Reference that stands in them changed."""
    match item:
        case Expression():
            return change(item)
        case Section() | Omitted():
            return replace(item, steps=rewritten(item.steps, change))
        case Table():
            return replace(item, rows=rewritten(item.rows, change))
        case Tokens():
            return replace(item, labels=rewritten(item.labels, change))
        case Bars():
            return replace(item, series=rewritten(item.series, change))
        case Mapping():
            return {key: rewritten(part, change) for key, part in item.items()}
        case list() | tuple():
            return [rewritten(part, change) for part in item]
    return item
