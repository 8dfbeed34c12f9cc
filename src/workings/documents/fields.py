"""Finding a field by its name, as people write it."""

from collections.abc import Iterable, Sequence

from workings.core.errors import FormatError

TEXT_NAMES = ("text", "content", "body", "document", "sentence", "message", "review", "utterance")


def find_field(names: Sequence[str], wanted: str | None) -> int | None:
    """The place of the wanted field, whatever its case and padding; with none wanted, of the one that holds text."""
    if wanted in names and names.count(wanted) == 1:
        return names.index(wanted)
    plain = [name.strip().casefold() for name in names]
    usual = ["text"] if "text" in plain else TEXT_NAMES
    candidates = usual if wanted is None else [wanted.strip().casefold()]
    places = [place for place, name in enumerate(plain) if name in candidates]
    return places[0] if len(places) == 1 else None


def no_text_field(source: str, names: Iterable[str], wanted: str | None, line: int | None) -> FormatError:
    listed = ", ".join(repr(name[:40]) for name in list(names)[:20])
    cause = f"no single field is called {wanted or 'text'!r}; the fields are {listed or 'none'}"
    return FormatError(source, cause, "Name the one that holds the text with --text-field.", line)


def find_prose(columns: Sequence[Sequence[object]]) -> int | None:
    """The place of the one column whose cells are mostly different runs of words."""

    def is_prose(cells: Sequence[object]) -> bool:
        texts = [cell for cell in cells if isinstance(cell, str) and cell.strip()]
        wordy = sum(len(text.split()) > 2 or (len(text) > 7 and not text.isascii()) for text in texts)
        return (
            2 * wordy > len(texts) > 0
            and 3 * len(set(texts)) > len(texts)
            and not all(text[:4].isdigit() for text in texts)
        )

    places = [place for place, cells in enumerate(columns) if is_prose(cells)]
    return places[0] if len(places) == 1 else None
