"""Where things stand in a TOML text, which `tomllib` does not tell."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from workings.explain.values import printable

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<string>\"{3}(?:[^\\]|\\.)*?\"{3,5} | '{3}.*?'{3,5} | "(?!"")(?:[^"\\\n]|\\[^\n])*+" | '(?!'')[^'\n]*+')
      | (?P<unclosed>\"{3} | '{3} | ["'])
      | (?P<sign>[][{},=\n])
      | (?P<bare>[^][{},="'\#\ \t\r\n]+)""",
    re.VERBOSE | re.DOTALL,
)
CLOSING = {"[": "]", "{": "}"}
_MARGIN = 50  # the characters of a long line that are quoted on each side of the mark

Path = tuple[str | int, ...]


class Span(NamedTuple):
    start: int
    end: int


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Entry(NamedTuple):
    """The spans of a key and of its value. An item of a list is its own key, and a header its own value."""

    key: Span
    value: Span


def tokens_of(text: str) -> list[Token]:
    """Without comments. Any text has tokens, TOML or not."""
    tokens = (Token(match.lastgroup or "", match[0], *match.span()) for match in _TOKEN.finditer(text))
    return [token for token in tokens if token.kind != "comment"]


def line_number(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_around(text: str, offset: int) -> Span:
    end = text.find("\n", offset)
    return Span(text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end)


def marked(text: str, span: Span) -> str:
    """The line in which the span starts, and a line that marks it."""
    line = line_around(text, span.start)
    end = min(span.end, line.end, span.start + _MARGIN)
    before, inside, after = (
        printable(part.replace("\t", " "))
        for part in (text[line.start : span.start].lstrip(), text[span.start : end], text[end : line.end].rstrip())
    )
    if len(before) > _MARGIN:
        before = "…" + before[-_MARGIN:]
    if len(after) > _MARGIN:
        after = after[:_MARGIN] + "…"
    return f"    {before}{inside}{after}\n    {' ' * cell_len(before)}{'^' * max(cell_len(inside), 1)}"


def path_of(key: str) -> Path:
    """The parts of a key, which may be dotted and quoted."""
    path, table = list[str](), tomllib.loads(f"{key} = 0")
    while isinstance(table, dict):
        [(part, table)] = table.items()
        path.append(part)
    return tuple(path)


def entries_of(text: str) -> dict[Path, Entry]:
    """Every key and item of a text that is valid TOML."""
    return _Walk(text).entries


class _Walk:
    def __init__(self, text: str) -> None:
        self.entries: dict[Path, Entry] = {}
        self._text, self._pending = text, tokens_of(text)[::-1]
        table: Path = ()
        repeats = Counter[Path]()
        while self._skip("\n"):
            if self._pending[-1].text == "[":
                table = self._header(repeats)
            else:
                self._pair(table)

    def _header(self, repeats: Counter[Path]) -> Path:
        span = self._take_until("\n")
        header = self._text[span.start : span.end]
        path = path_of(header.strip("[]"))
        if header.startswith("[["):
            repeats[path] += 1
            path = (*path, repeats[path] - 1)
        self._record(path, Entry(span, span))
        return path

    def _pair(self, table: Path) -> None:
        key = self._take_until("=")
        self._pending.pop()
        path = (*table, *path_of(self._text[key.start : key.end]))
        self._record(path, Entry(key, self._value(path)))

    def _value(self, path: Path) -> Span:
        opening = self._pending[-1]
        if opening.text not in CLOSING:
            return self._take_until(",", "]", "}", "\n")
        self._pending.pop()
        for index in self._items(CLOSING[opening.text]):
            if opening.text == "{":
                self._pair(path)
            else:
                item = self._value((*path, index))
                self.entries[*path, index] = Entry(item, item)
        return Span(opening.start, self._pending.pop().end)

    def _items(self, closing: str) -> Iterator[int]:
        index = 0
        while self._skip(",", "\n") and self._pending[-1].text != closing:
            yield index
            index += 1

    def _record(self, path: Path, entry: Entry) -> None:
        self.entries[path] = entry
        for length in range(1, len(path)):
            self.entries.setdefault(path[:length], Entry(entry.key, entry.key))

    def _skip(self, *signs: str) -> bool:
        """Say whether any token is left."""
        while self._pending and self._pending[-1].text in signs:
            self._pending.pop()
        return bool(self._pending)

    def _take_until(self, *signs: str) -> Span:
        first = last = self._pending.pop()
        while self._pending and self._pending[-1].text not in signs:
            last = self._pending.pop()
        return Span(first.start, last.end)
