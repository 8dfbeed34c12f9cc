"""A calculation as plain data. Models make one; the renderers beside this file draw it."""

import json
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from workings.core.errors import require_choice
from workings.core.files import PathLike, exporting
from workings.core.model import export_format
from workings.core.output_kinds import DRAWINGS
from workings.explain.values import Value, jsonable, show

FORMATS = {".txt": "text", ".html": "html", ".md": "markdown", ".tex": "latex", ".json": "json"}
_ALL_FORMATS = FORMATS | {".svg": "svg"}  # which has only the trees


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Formula:
    """`name = rule = value`, where each `{}` of the rule stands for one of the numbers."""

    name: str
    rule: str
    numbers: Sequence[Value]
    value: Value

    def filled(self) -> str:
        parts, text = self.rule.split("{}"), ""
        for before, number, after in zip(parts, self.numbers, parts[1:], strict=False):
            is_ambiguous = "/" in show(number) and (
                before.endswith(("/ ", "^ ", "√")) or after.startswith((" /", " ^"))
            )
            text += before + (f"({show(number)})" if is_ambiguous else show(number))
        return (text + parts[-1]).replace("+ -", "− ")


@dataclass(frozen=True)
class Table:
    """`marked` lists the (row, column) cells that decided the result; `pointers` lead from a cell to its source."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]
    marked: Sequence[tuple[int, int]] = ()
    pointers: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()
    sources: Sequence[tuple[tuple[int, int], tuple[int, int]]] = ()  # like pointers, but shown only while stepping
    order: str = ""  # in which a page steps through the cells: rows, columns or spans
    shaded: bool = False  # by its numbers, which are from 0 to 1


@dataclass(frozen=True)
class Tokens:
    """A row of tokens, each over a label. Weights from −1 to 1 shade them; without, neighbours differ."""

    caption: str
    tokens: Sequence[str]
    labels: Sequence[Value]
    weights: Sequence[float] = ()


@dataclass(frozen=True)
class Bars:
    """A bar for each label in each series. Where it cannot be drawn, it is a table."""

    caption: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[float]]

    def table(self) -> Table:
        return Table(self.caption, ["", *self.series], list(zip(self.labels, *self.series.values(), strict=True)))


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
class Section:
    """Where sections fold, as on a page, a `prominent` one starts open."""

    title: str
    steps: Sequence["Step"]
    prominent: bool = False


Step = Note | Formula | Table | Tokens | Bars | Tree | Arcs | Section


@dataclass(frozen=True)
class Working:
    """A result and the steps that lead to it. It draws itself in a terminal and in a notebook.

    Parameters
    ----------
    title
        What was worked out.
    result
        The answer, such as the Prediction that is explained.
    steps
        Notes, formulas, tables, drawings and sections, as plain data.

    Examples
    --------
    >>> working = wk.edit_distance("cat", "cut").working()
    >>> working.result["distance"], working.to_dict()["steps"][0]["type"]
    (1, 'formula')
    """

    title: str
    result: Any
    steps: Sequence[Step] = field(default=())

    def render(self, format: str = "text") -> str:
        """Draw it, and give the drawing as a str.

        Parameters
        ----------
        format
            `text`, `html` (a whole page), `markdown`, `latex` (a whole document), `json`, or `svg` (only its trees).
        """
        require_choice("format", format, _ALL_FORMATS.values())
        if format == "json":
            return json.dumps(self.to_dict(), ensure_ascii=False) + "\n"
        module = "terminal" if format == "text" else format
        return pkgutil.resolve_name(f"workings.explain.{module}:render")(self)

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Draw it into a file.

        Parameters
        ----------
        path
            A name that ends in .txt, .html, .md, .tex, .json or .svg.
        format
            As for `render`. By default the name decides.
        """
        format = export_format(path, format, _ALL_FORMATS)
        with exporting(path, DRAWINGS[format]) as file:
            file.write(self.render(format).encode(errors="backslashreplace"))

    def to_dict(self) -> dict[str, Any]:
        """Give its `title`, `result` and `steps` as data that JSON can hold. Each step has a `type`."""
        return {"title": self.title, "result": jsonable(self.result), "steps": _as_data(self.steps)}

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def __rich__(self) -> Any:
        return pkgutil.resolve_name("workings.explain.terminal:draw")(self)

    def _repr_html_(self) -> str:
        return pkgutil.resolve_name("workings.explain.html:fragment")(self)


def _as_data(item: Any) -> Any:
    if is_dataclass(item):
        return {"type": type(item).__name__.lower()} | {f.name: _as_data(getattr(item, f.name)) for f in fields(item)}
    return [_as_data(part) for part in item] if isinstance(item, list | tuple) else jsonable(item)
