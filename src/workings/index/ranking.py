"""A ranked list of words, which can be saved as a sheet."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Any, ClassVar, TypeVar

from workings.core.errors import UsageError
from workings.core.files import PathLike, check_output, format_suffix
from workings.core.output_kinds import FileKind
from workings.documents.batch_writer import writing_batches
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk
from workings.explain.results import Records
from workings.explain.steps import Note
from workings.explain.working import Working

Row = TypeVar("Row")

_SUFFIXES = (".csv", ".tsv", ".xlsx")
_OUR_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?word[,\t]count[,\t](?:expected|count_against)(?:[,\t]\w+){4}\r?\n")


def _is_ranking(file: IO[bytes]) -> bool:
    """One with more than our seven columns, such as a linguist's notes, is no longer ours."""
    if not zipfile.is_zipfile(file):
        file.seek(0)
        return _OUR_HEADER.match(file.read(1 << 8)) is not None
    workbook = zipfile.ZipFile(file)
    marks = {"xl/sharedStrings.xml": b">log_likelihood<", "xl/worksheets/sheet1.xml": b'<dimension ref="A1:G'}
    return all(
        name in workbook.namelist() and mark in workbook.open(name).read(1 << 12) for name, mark in marks.items()
    )


RANKING = FileKind("a list of collocates or keywords", _SUFFIXES, _is_ranking)


@dataclass(frozen=True)
class _Rows(Batch):
    rows: list[dict[str, Any]]

    def records(self) -> list[dict[str, Any]]:
        return self.rows


class Ranking(Records[Row]):
    """`summary` says in sentences what was counted."""

    _columns: ClassVar[tuple[str, ...]]

    def __init__(self, rows: Iterable[Row], summary: str) -> None:
        super().__init__(rows)
        self.summary = summary

    def save(self, path: PathLike) -> None:
        """Write the rows as a sheet.

        Parameters
        ----------
        path
            A name that ends in .csv, .tsv or .xlsx.
        """
        if format_suffix(path) not in _SUFFIXES:
            raise UsageError(f"the name {path} shows no format of a sheet", "Name it .csv, .tsv or .xlsx.")
        check_output(path, kind=RANKING)
        rows = self.to_records() or [dict.fromkeys(self._columns)]  # an empty list still has its header
        with writing_batches(path, needs_fields=True) as writer:
            writer.write(_Rows(Chunk.of([]), rows), range(len(self)), {})

    def _drawing(self) -> Working:
        return Working("", self, [Note(self.summary), *([self.table()] if self else [])])

    def __rich__(self) -> object:
        return self._drawing().__rich__()

    def _repr_html_(self) -> str:
        return self._drawing()._repr_html_()
