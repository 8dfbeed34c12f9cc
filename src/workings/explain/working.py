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
from workings.explain.check import Checked, check
from workings.explain.expression import Operation, Symbol
from workings.explain.notation import plain
from workings.explain.steps import Formula, Note, Omitted, Step, visible
from workings.explain.values import jsonable

FORMATS = {".txt": "text", ".html": "html", ".md": "markdown", ".tex": "latex", ".json": "json"}
_ALL_FORMATS = FORMATS | {".svg": "svg"}  # which has only the trees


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
    answer
        The result in a sentence, with which the drawing opens.
    conclusion
        The result's shape, with the formula that gives each part in that part's place.

    Examples
    --------
    >>> working = wk.edit_distance("cat", "cut").working()
    >>> working.result["distance"]
    1
    """

    title: str
    result: Any
    steps: Sequence[Step] = ()
    answer: str = field(default="", kw_only=True)
    conclusion: Any = field(default=None, kw_only=True)

    def check(self) -> Checked:
        """Work every formula and cell out again, and confirm that they give the result.

        Whole numbers and fractions must agree exactly, and floats to within their rounding.

        Raises
        ------
        FalseWorkingError
            It names the first step that does not hold.

        Examples
        --------
        >>> wk.edit_distance("cat", "cut").working().check().formulas > 0
        True
        """
        return check(self.steps, self.conclusion, self.result)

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
            A name that ends in .txt, .html, .md, .tex, .pdf, .json or .svg.
        format
            As for `render`, or `pdf`. By default the name decides.
        """
        format = export_format(path, format, _ALL_FORMATS | {".pdf": "pdf"})
        with exporting(path, DRAWINGS[format]) as file:
            file.write(file_content(self, format))

    def to_dict(self) -> dict[str, Any]:
        """Give its `title`, `answer`, `result` and `steps` as data that JSON can hold. Each step has a `type`."""
        steps = _as_data(visible(self.steps))
        return {"title": self.title, "answer": self.answer, "result": jsonable(self.result), "steps": steps}

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def __rich__(self) -> Any:
        return pkgutil.resolve_name("workings.explain.terminal:draw")(self)

    def _repr_html_(self) -> str:
        return pkgutil.resolve_name("workings.explain.html:fragment")(self)


def file_content(working: Working, format: str) -> bytes:
    if format == "pdf":
        return pkgutil.resolve_name("workings.explain.pdf:render")(working)
    return working.render(format).encode(errors="backslashreplace")


def _as_data(item: Any) -> Any:
    """A formula's expression is written out, with the names of the formulas that it uses."""
    if isinstance(item, Formula):
        expression = item.expression and plain(item.expression)
        uses = list(dict.fromkeys(reference.name for reference in item.references()))
        return {
            "type": "formula",
            "name": item.name,
            "expression": expression,
            "uses": uses,
            "value": jsonable(item.value),
        }
    if isinstance(item, Omitted):
        return _as_data(Note(item.text))
    if isinstance(item, Operation | Symbol):
        return plain(item)
    if is_dataclass(item):
        return {"type": type(item).__name__.lower()} | {f.name: _as_data(getattr(item, f.name)) for f in fields(item)}
    if isinstance(item, Mapping):
        return {str(key): _as_data(part) for key, part in item.items()}
    return [_as_data(part) for part in item] if isinstance(item, list | tuple) else jsonable(item)
