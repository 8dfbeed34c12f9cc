"""The result of a review, and how it is drawn."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workings.core.sizes import counted
from workings.documents.batches import free_name
from workings.documents.labels import Label, label_text
from workings.documents.values import json_value
from workings.explain.steps import Note, Section, Step, Table
from workings.explain.values import first_few, quote
from workings.explain.working import Working

_ROWS_DRAWN, _CONFLICTS_DRAWN, _CHARACTERS_DRAWN = 20, 10, 120
MOST_COPIES_NAMED = 10
_LONE = "the models saw no other text with this label"


class Copy(NamedTuple):
    """A row whose text also stands in another row, with another label.

    Attributes
    ----------
    file, row, label
        As in a `Doubt`.
    """

    file: str | None
    row: int
    label: Label | list[Label]


class Conflict(NamedTuple):
    """Equal texts with different labels. Case and spacing make no difference.

    Attributes
    ----------
    text
        As it is first written.
    rows
        All that have it.
    """

    text: str
    rows: list[Copy]


@dataclass(frozen=True)
class Doubt:
    """A row whose label may be wrong.

    Attributes
    ----------
    file, row
        Where it stands: the row of a sheet or of CSV as a spreadsheet shows it, the line of text or of JSON Lines, or
        else the record from 1. Data that is in Python has no file, and its rows count from 0.
    text, label
        As training would see them. With several labels to a text, `label` is a list.
    suggested
        What the models would have in place of `label`. It is `label` itself if they agree with it.
    doubt
        A score from 0 to 1, by which the rows are ranked. It is above 0.5 where the models would change the label.
    words
        Those that speak most for `suggested`, the strongest first.
    is_judged
        False if the models saw no other text with one of its labels.
    same_text
        The first ten rows that have the same text and another label.
    fields
        All the columns of its record.
    """

    file: str | None
    row: int
    text: str
    label: Label | list[Label]
    suggested: Label | list[Label]
    doubt: float
    words: Sequence[str]
    is_judged: bool
    same_text: Sequence[Copy]
    fields: Mapping[str, Any]

    @property
    def add(self) -> list[Label]:
        """The labels that are suggested and not given."""
        return [label for label in _as_list(self.suggested) if label not in _as_list(self.label)]

    @property
    def remove(self) -> list[Label]:
        """The labels that are given and not suggested."""
        return [label for label in _as_list(self.label) if label not in _as_list(self.suggested)]

    def to_json(self) -> dict[str, Any]:
        """Give its attributes. With several labels to a text, `add` and `remove` are among them."""
        changes = {"add": self.add, "remove": self.remove} if isinstance(self.label, list) else {}
        return {**vars(self), **changes, "fields": json_value(self.fields)}


class Review(list[Doubt]):
    """A list of rows, the one likeliest to be mislabelled first.

    Attributes
    ----------
    documents
        The number of texts that were reviewed.
    disputed
        The number of those that the models would label otherwise.
    conflicts
        Every text that has different labels in different rows, also if `top` left those rows out.
    """

    def __init__(
        self,
        doubts: Iterable[Doubt],
        documents: int,
        disputed: int,
        conflicts: Sequence[Conflict],
        *,
        also: Collection[str],
        top: int | None,
    ) -> None:
        super().__init__(doubts)
        self.documents, self.disputed, self.conflicts = documents, disputed, list(conflicts)
        self._also, self._names_files, self._rows_drawn = also, "file" in also, top or _ROWS_DRAWN

    def to_json(self) -> dict[str, Any]:
        """Give its attributes, and the list itself as `rows`."""
        return {"documents": self.documents, "disputed": self.disputed, "rows": list(self), "conflicts": self.conflicts}

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each row, as pandas takes them: its own columns, and then those that a file would have."""
        taken = {name for doubt in self for name in doubt.fields}
        columns = {free_name(name, taken): values for name, values in self._columns().items()}
        return [
            {**doubt.fields, **{name: values[place] for name, values in columns.items()}}
            for place, doubt in enumerate(self)
        ]

    def working(self) -> Working:
        """Give a drawing of the first rows, and of the first equal texts with different labels."""
        summary = f"Models that did not see them would label {self.disputed:,} of {counted(self.documents, 'text')}"
        steps: list[Step] = [Note(f"{summary} otherwise.")]
        if rows := [self._drawn(doubt) for doubt in self[: self._rows_drawn]]:
            cells = [list(row.values()) for row in rows]
            steps.append(Table("", list(rows[0]), cells, has_lines=False, decimals=3))
        if not all(doubt.is_judged for doubt in self[: self._rows_drawn]):
            steps.append(Note(f"? means that {_LONE}."))
        if len(self) > len(rows):
            steps.append(Note(f"And {len(self) - len(rows):,} more, which --top N shows and -o FILE writes."))
        if self.conflicts:
            notes: list[Step] = [
                Note(f"{_on_one_line(text)}: {self._listed(copies)}")
                for text, copies in self.conflicts[:_CONFLICTS_DRAWN]
            ]
            if len(self.conflicts) > len(notes):
                notes.append(Note(f"And {len(self.conflicts) - len(notes):,} more."))
            steps.append(Section("Equal texts with different labels", notes, prominent=True))
        return Working("", self, steps)

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()

    def _columns(self, *, as_cells: bool = False) -> dict[str, list[Any]]:
        """Ours, to stand beside the user's. As cells, a list of labels is a text."""

        def labels(value: Any) -> Any:
            return _label_cell(value) if as_cells and isinstance(value, list) else value

        columns: dict[str, list[Any]] = {}
        if "sentence" in self._also:
            columns["sentence"] = [doubt.text for doubt in self]
        if "label" in self._also:
            columns["label"] = [labels(doubt.label) for doubt in self]
        if self._names_files:
            columns["file"] = [doubt.file for doubt in self]
        columns["row"] = [doubt.row for doubt in self]
        columns["suggested"] = [labels(doubt.suggested) for doubt in self]
        if any(isinstance(doubt.label, list) for doubt in self):
            columns["add"] = [labels(doubt.add) for doubt in self]
            columns["remove"] = [labels(doubt.remove) for doubt in self]
        columns["doubt"] = [doubt.doubt for doubt in self]
        columns["words"] = [", ".join(doubt.words) for doubt in self]
        columns["note"] = [self._note(doubt) for doubt in self]
        return columns

    def _note(self, doubt: Doubt) -> str:
        notes = [f"the same text is {self._listed(doubt.same_text)}"] if doubt.same_text else []
        return "; ".join(notes if doubt.is_judged else [*notes, _LONE])

    def _listed(self, copies: Sequence[Copy]) -> str:
        def described(copy: Copy) -> str:
            where = f" of {copy.file}" if self._names_files and copy.file else ""
            return f"{_label_cell(copy.label) or 'without a label'} in row {copy.row}{where}"

        return "; ".join(first_few(list(map(described, copies[: MOST_COPIES_NAMED + 1])), MOST_COPIES_NAMED))

    def _drawn(self, doubt: Doubt) -> dict[str, Any]:
        suggested = _label_cell(doubt.suggested)
        if isinstance(doubt.label, list):
            changes = {"add": doubt.add, "remove": doubt.remove}
            suggested = ", ".join(f"{verb} {_label_cell(labels)}" for verb, labels in changes.items() if labels)
        return {
            **({"file": doubt.file} if self._names_files else {}),
            "row": str(doubt.row),
            "label": _label_cell(doubt.label),
            "suggested": suggested if doubt.is_judged else f"{suggested} ?".lstrip(),
            "doubt": doubt.doubt,
            "words": ", ".join(doubt.words),
            "text": _on_one_line(doubt.text),
        }


def _on_one_line(text: str) -> str:
    return quote(" ".join(text.split()), _CHARACTERS_DRAWN)


def _as_list(labels: Label | list[Label]) -> list[Label]:
    return labels if isinstance(labels, list) else [labels]


def _label_cell(labels: Label | list[Label]) -> str:
    return ",".join(map(label_text, _as_list(labels)))
