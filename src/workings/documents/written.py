"""Documents of plain text as their file has them, before their lines were joined."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from workings.documents.bad_records import BadRecords
from workings.documents.lines import TextFile

_WITHOUT_SPACE = str.maketrans("", "", " \t\v\f\r\n")


class Written(NamedTuple):
    """A document with its own line ends and indentation, and the number of its first line."""

    line: int
    text: str


class WrittenLines:
    """Keeps the lines that it gives out until a document claims them. Joining lines changes only white space."""

    def __init__(self, file: TextFile, bad: BadRecords) -> None:
        self._file, self._bad, self._waiting = file, bad, deque[Written]()

    def lines(self) -> Iterator[str]:
        """As `TextFile.checked_lines`."""
        for number, line in enumerate(self._file.lines_as_written(), 1):
            if fault := self._file.fault(line):
                self._bad.report(self._file.source, number, fault)
            self._waiting.append(Written(number, line))
            yield line.rstrip("\r\n")

    def claim(self, document: str) -> Written:
        """The lines from which the next document was made. The blank ones before it are no part of it."""
        wanted, lines = _size(document), list[Written]()
        while wanted > 0:
            line = self._waiting.popleft()
            if (size := _size(line.text)) or lines:
                lines.append(line)
                wanted -= size
        return Written(lines[0].line, "".join(line.text for line in lines).rstrip("\r\n"))

    def claim_all(self) -> Written:
        """For a file that is one document."""
        return Written(1, "".join(line.text for line in self._waiting))


def _size(text: str) -> int:
    return len(text.translate(_WITHOUT_SPACE))
