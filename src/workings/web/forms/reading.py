"""From the texts of a form to a problem's fields, and the place in the form that each came from."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, model_validator

from workings.core.errors import UsageError
from workings.explain.values import quote
from workings.web.forms.slips import Place, Slip
from workings.web.forms.texts import value_of, words_in
from workings.web.forms.widgets import Widget, widgets_of


class Grid(BaseModel):
    rows: list[str]
    columns: list[str]
    cells: list[list[str]]

    @model_validator(mode="after")
    def _is_a_rectangle(self) -> Self:
        if len(self.cells) != len(self.rows) or any(len(row) != len(self.columns) for row in self.cells):
            raise ValueError("a grid needs one cell for each row and column")
        return self


Typed = str | Grid | list[Grid]
_TYPES = {"grid": Grid, "stack": list}


class Reading:
    """`places` are by the paths that errors name, such as emission.N.fish. `texts` has what is typed at each place.

    What is left empty is left out.
    """

    def __init__(self, kind: str, values: Mapping[str, Typed]) -> None:
        self.fields: dict[str, Any] = {"kind": kind}
        self.places: dict[str, Place] = {}
        self.texts: list[tuple[Place, str]] = []
        self.slips: list[Slip] = []
        for widget in widgets_of(kind):
            self.places[widget.name] = Place(widget.name)
            if widget.name in values and (value := self._field(widget, values[widget.name])) not in (None, [], {}):
                self.fields[widget.name] = value
            elif widget.is_required:
                self.slips.append(Slip("Fill this in to see the answer.", Place(widget.name)))

    def _field(self, widget: Widget, typed: Typed) -> Any:
        if not isinstance(typed, _TYPES.get(widget.control, str)):
            raise UsageError(f"{widget.name}: this is not what a {widget.control} holds")
        if isinstance(typed, Grid):
            return self._grid(widget, typed, widget.name, None)
        if isinstance(typed, list):
            grids = (self._grid(widget, grid, f"{widget.name}.{part + 1}", part) for part, grid in enumerate(typed))
            return [matrix for matrix in grids if matrix]
        self.texts += [(Place(widget.name), text) for text in (typed, *words_in(typed))]
        if widget.layout == "words":
            return words_in(typed)
        if widget.layout == "lines":
            return [value_of(line, widget.cell) for line in typed.split("\n") if line.strip()]
        if not (typed if widget.cell == "text" else typed.strip()):
            return None
        return widget.choices.get(typed, typed) if widget.control == "menu" else value_of(typed, widget.cell)

    def _grid(self, widget: Widget, grid: Grid, path: str, part: int | None) -> Any:
        found: dict[str, Any] = {}
        if widget.has_column_names:
            self._check_columns(widget, grid)
        for number, row in enumerate(_used_rows(grid), 1):
            name, place = grid.rows[row] if widget.has_row_names else str(number), Place(widget.name, part, row)
            row_path = path if widget.layout == "vector" else f"{path}.{name}"
            value = self._row(widget, grid, row_path, place)
            if widget.layout == "groups":
                found.setdefault(name, []).extend(value)
            elif name in found:
                self.slips.append(Slip(f"There is already a row named {quote(name)}.", place))
            elif value is not None:
                found[name] = value
        if widget.layout == "vector":
            return found.get("1")
        return found if widget.has_row_names else list(found.values())

    def _row(self, widget: Widget, grid: Grid, path: str, place: Place) -> Any:
        texts = grid.cells[place.row or 0]
        self.places.setdefault(path, place)
        self.texts.append((place, grid.rows[place.row or 0]))
        self.texts += [(place._replace(column=column), text) for column, text in enumerate(texts)]
        if widget.layout == "pairs":
            self.places[path] = place._replace(column=0)
            return value_of(texts[0], widget.cell) if texts[0].strip() else None
        if widget.layout not in ("table", "records"):
            return self._in_order(widget, grid, path, place)
        row = {}
        for column, (key, text) in enumerate(zip(widget.columns or grid.columns, texts, strict=False)):
            self.places[f"{path}.{key}"] = place._replace(column=column)
            if text.strip():
                row[key] = value_of(text, widget.columns.get(key, widget.cell))
        return row

    def _in_order(self, widget: Widget, grid: Grid, path: str, place: Place) -> list[Any]:
        """A column that is empty throughout, and has no filled one after it, is not there yet."""
        texts = grid.cells[place.row or 0]
        if widget.layout == "groups":
            return [value_of(text, widget.cell) for text in texts if text.strip()]
        filled = (column for row in grid.cells for column, text in enumerate(row, 1) if text.strip())
        texts = texts[: max(len(widget.columns), max(filled, default=0))]
        for column, text in enumerate(texts):
            self.places[f"{path}.{column + 1}"] = cell = place._replace(column=column)
            if not text.strip() and widget.cell != "number or blank":
                self.slips.append(Slip("Fill in this cell.", cell))
        return [value_of(text, widget.cell) for text in texts]

    def _check_columns(self, widget: Widget, grid: Grid) -> None:
        seen = set()
        for column, name in enumerate(grid.columns):
            place = Place(widget.name, column=column)
            if not name and any(row[column].strip() for row in grid.cells):
                self.slips.append(Slip("Give this column a name.", place))
            elif name and name in seen:
                self.slips.append(Slip(f"There is already a column named {quote(name)}.", place))
            seen.add(name)


def _used_rows(grid: Grid) -> Iterator[int]:
    return (row for row, texts in enumerate(grid.cells) if grid.rows[row] or any(map(str.strip, texts)))
