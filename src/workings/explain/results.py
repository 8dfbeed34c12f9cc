"""Results that draw themselves in a terminal or a notebook, and turn into records for pandas."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from workings.explain.steps import Table
from workings.explain.working import Working

Row = TypeVar("Row")


class Record(Mapping[str, Any]):
    """The base of a dataclass of figures. They can be read as attributes or as keys."""

    def __iter__(self) -> Iterator[str]:
        return (field.name for field in fields(self))  # type: ignore[arg-type]

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def to_records(self) -> list[dict[str, Any]]:
        """Give the figures as a list of one dict, as pandas takes them."""
        return [dict(self)]

    def __rich__(self) -> Any:
        return Working("", self, [facts_table(self)]).__rich__()

    def _repr_html_(self) -> str:
        return Working("", self, [facts_table(self)])._repr_html_()


class Figures(dict[str, Any]):
    """Figures whose names depend on the model. They can be read as attributes or as keys."""

    to_records, __rich__, _repr_html_ = Record.to_records, Record.__rich__, Record._repr_html_

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Records(list[Row]):
    """A list of Records or of named tuples."""

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each row, as pandas takes them."""
        rows: Iterable[Any] = self
        return [dict(row) if isinstance(row, Mapping) else row._asdict() for row in rows]

    def table(self, caption: str = "") -> Table:
        """Give the rows as a table, which can be a step of a Working.

        Parameters
        ----------
        caption
            What stands above it.
        """
        records = self.to_records()
        columns = [_label(name) for name in records[0]] if records else []
        return Table(caption, columns, [list(record.values()) for record in records])

    def __rich__(self) -> Any:
        return Working("", self, [self.table()]).__rich__()

    def _repr_html_(self) -> str:
        return Working("", self, [self.table()])._repr_html_()


def facts_table(facts: Mapping[str, Any], caption: str = "") -> Table:
    return Table(caption, (), [(_label(name), value) for name, value in facts.items()])


def _label(name: str) -> str:
    return name.replace("_", " ")
