"""What the rows of CSV and those of a workbook have in common, once they are cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workings.core.errors import FormatError
from workings.documents.batches import Batch
from workings.documents.chunk import unify_line_ends
from workings.documents.fields import confirm_guess, joined_fields, spread
from workings.documents.formats.dialects import Row
from workings.documents.formats.headers import Layout, columns_by_name
from workings.documents.request import Request


@dataclass(frozen=True)
class TableBatch(Batch):
    format = "csv"
    layout: Layout
    rows: Sequence[Row]

    def values(self) -> Sequence[Sequence[Any]]:
        """The cells of each row, in their own types where the format has any. A row may end early."""
        return [[] if row.fault else row.cells for row in self.rows]

    def text_fields(self) -> Sequence[str]:
        return [self.layout.names[column] for column in self.layout.text_columns]

    def merged_texts(self) -> dict[int, int]:
        """For each line whose text is in a cell that is merged with one above, the line of that one."""
        return {}

    def records(self) -> list[dict[str, Any]]:
        """A column without a name is left out where it is empty."""
        names, header = self.layout.names, self.layout.header
        nameless = {name for name, cell in zip(names, header.cells, strict=False) if not cell.strip()} if header else ()
        return [
            {
                name: value
                for name, value in zip(names, row, strict=False)
                if name not in nameless or value not in ("", None)
            }
            for row in self.values()
        ]


def text_in(row: Row, layout: Layout) -> bytes:
    cells = [row.cells[column] for column in layout.text_columns if column < len(row.cells) and not row.fault]
    return unify_line_ends((cells[0] if len(cells) == 1 else joined_fields(cells)).encode(errors="replace"))


def is_record(row: Row, layout: Layout, request: Request) -> bool:
    """The heading and blank rows are not, and nor are the headers of files that were joined into this one."""
    if row.line <= layout.heading_end or row.is_blank:
        return False
    names = layout.header.cells if layout.header else ()
    if len(row.cells) < 2 or len(row.cells) != len(names) or row.cells[1] not in names:
        return True
    cells = [row.cells[0].strip('\ufeff"'), *row.cells[1:]]
    if cells == names:
        request.say("a row that repeats the header is not taken as a record")
        return False
    if all(names) and sorted(cells) == sorted(names):
        cause = "this is the header again, with its columns in another order"
        raise FormatError(request.source, cause, "Give the tables as separate files.", row.line)
    return True


def confirm_layout(layout: Layout, rows: Sequence[Row], request: Request) -> None:
    if layout.is_guess:
        confirm_guess(request.source, columns_by_name(layout.names, spread(rows)), layout.names[layout.text_columns[0]])
