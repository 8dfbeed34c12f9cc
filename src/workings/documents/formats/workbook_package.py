"""An xlsx file as what it is: a zip archive of XML parts. Those that are not opened are copied byte for byte."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384


class Package:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._opened: dict[str, Any] = {}
        self._replaced: dict[str, bytes | None] = {}
        [self.workbook] = self.related("", "officeDocument")

    @property
    def names(self) -> list[str]:
        return self._archive.namelist()

    @property
    def unpacked_bytes(self) -> int:
        return sum(entry.file_size for entry in self._archive.infolist())

    def read(self, part: str) -> bytes:
        return self._archive.read(part)

    def open(self, part: str) -> Any:
        """The part's root element. What is changed in it is saved."""
        if part not in self._opened:
            self._opened[part] = self._parse(part)
        return self._opened[part]

    def replace(self, part: str, content: bytes) -> None:
        self._replaced[part] = content

    def remove(self, part: str, owner: str) -> None:
        """With the owner's link to it."""
        self._replaced[part] = None
        self.unlink(owner, lambda link: _target(link, owner) == part)
        types = self.open("[Content_Types].xml")
        types[:] = [entry for entry in types if entry.get("PartName") != f"/{part}"]

    def unlink(self, owner: str, is_unwanted: Callable[[Any], bool]) -> None:
        if _links_of(owner) in self.names:
            links = self.open(_links_of(owner))
            links[:] = [link for link in links if not is_unwanted(link)]

    def related(self, owner: str, kind: str) -> list[str]:
        """The parts of a kind, such as `table`, to which another part links."""
        targets = (_target(link, owner) for link in self._links(owner) if link.get("Type", "").endswith(f"/{kind}"))
        return [target for target in targets if target in self.names]

    def sheets(self) -> dict[str, str]:
        """The part of each sheet of cells, by its name."""
        targets = {link.get("Id"): _target(link, self.workbook) for link in self._links(self.workbook)}
        worksheets, parts = self.related(self.workbook, "worksheet"), {}
        for sheet in self._parse(self.workbook).iterfind("{*}sheets/{*}sheet"):
            link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
            if targets.get(link) in worksheets:
                parts[sheet.get("name")] = targets[link]
        return parts

    def save(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            for entry in self._archive.infolist():
                if (data := self._content(entry.filename)) is not None:
                    copy.writestr(zipfile.ZipInfo(entry.filename, entry.date_time), data, zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def _content(self, part: str) -> bytes | None:
        if part in self._opened:
            return etree.tostring(self._opened[part], xml_declaration=True, encoding="UTF-8", standalone=True)
        return self._replaced[part] if part in self._replaced else self.read(part)

    def _links(self, owner: str) -> list[Any]:
        return list(self._parse(_links_of(owner))) if _links_of(owner) in self.names else []

    def _parse(self, part: str) -> Any:
        return etree.fromstring(self.read(part), etree.XMLParser(resolve_entities=False, remove_comments=True))


def numbered_rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    """A row that does not give its number follows the one before."""
    number = 0
    for row in sheet.findall("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        yield number, row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    """Each with the number of its column."""
    from openpyxl.utils import column_index_from_string

    number = 0
    for cell in row.findall("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        number = column_index_from_string(letters) if letters else number + 1
        yield number, cell


def merged_ranges(sheet: Any) -> list[tuple[int, int, int, int]]:
    """The left, top, right and bottom of each."""
    from openpyxl.utils import range_boundaries

    ranges = (range_boundaries(merge.get("ref")) for merge in sheet.iterfind("{*}mergeCells/{*}mergeCell"))
    return [(left, top, right, bottom) for left, top, right, bottom in ranges if left and top and right and bottom]


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _target(link: Any, owner: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(owner), unquote(link.get("Target", "")))).lstrip("/")
