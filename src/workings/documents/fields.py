"""Finding a field of a record: by its name, as people write it, or by what it holds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypeVar

from workings.core.errors import FormatError
from workings.core.progress import log

Item = TypeVar("Item")
TextField = str | Sequence[str]
Columns = Mapping[str, Sequence[object]]

TEXT_NAMES = ("text", "content", "body", "document", "sentence", "message", "review", "utterance")
LABEL_NAMES = ("label", "labels", "class", "category", "target", "intent", "sentiment", "topic", "tag", "y")
SAMPLE_RECORDS = 1000

_DEEPEST_FIELD = 8
_MOST_RECORDS_THAT_LACK_A_FIELD = 5
_LONGEST_NAME = 200
_CHARACTERS_LOOKED_AT = 200
_FEWEST_TO_OVERRULE_A_NAME, _FEWEST_TO_OVERTURN_A_GUESS = 3, 20
_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")


def plain_name(name: str) -> str:
    """Without the differences that people do not mean: case, spaces, the width of letters, how accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", name[:_LONGEST_NAME]).casefold().split()) + name[_LONGEST_NAME:]


def text_fields(text_field: TextField | None) -> tuple[str, ...]:
    """The names in `subject,body`, or in a list of them."""
    if not isinstance(text_field, str):
        return tuple(text_field or ())
    names = tuple(name.strip() for name in text_field.split(","))
    return names if len(names) > 1 and all(names) else (text_field,)


def as_typed(text_field: TextField | None) -> str | None:
    """A list of names as the command line has it, which is how readers take it."""
    if isinstance(text_field, str | None):
        return text_field
    if not isinstance(text_field, Iterable):
        return str(text_field)
    return ",".join(map(str, text_field)) or None


def names_a_field(opening: str, text_field: TextField | None) -> bool:
    """Whether a file's first line has several cells, one of which is among these names."""
    cells = [plain_name(cell.strip(' "')) for cell in re.split("[,;\t|]", opening.lstrip().partition("\n")[0])]
    return len(cells) > 1 and any(plain_name(name) in cells for name in text_fields(text_field))


def joined_fields(texts: Iterable[str]) -> str:
    """One text from those of several fields. A blank line parts them, as it ends a sentence and survives unwrapping."""
    return "\n\n".join(text for text in texts if text.strip())


def find_field(names: Sequence[str], wanted: str | None) -> int | None:
    """The place of the wanted field, whatever its case and padding; with none wanted, of the one named as text is."""
    if wanted in names and names.count(wanted) == 1:
        return names.index(wanted)
    plain = list(map(plain_name, names))
    usual = ["text"] if "text" in plain else TEXT_NAMES
    candidates = usual if wanted is None else [plain_name(wanted)]
    places = [place for place, name in enumerate(plain) if name in candidates]
    return places[0] if len(places) == 1 else None


def find_fields(names: Sequence[str], wanted: str | None) -> list[int]:
    """`find_field` for names that are parted by commas. Unless all are there, it finds none."""
    if (place := find_field(names, wanted)) is not None:
        return [place]
    places, missing = _match_fields(names, wanted) if wanted and "," in wanted else ([], None)
    return [] if missing else places


def missing_field(names: Sequence[str], wanted: str) -> str:
    """The name to speak of when `find_fields` finds none."""
    places, missing = _match_fields(names, wanted)
    return missing[0] if places and missing else wanted


def _match_fields(names: Sequence[str], wanted: str) -> tuple[list[int], list[str]]:
    """The places of those that are there, and the names of the others. A name may itself have commas."""
    spelled: dict[tuple[str, ...], list[int]] = {}
    for place, name in enumerate(names):
        spelled.setdefault(tuple(map(plain_name, name.split(","))), []).append(place)
    longest = max(map(len, spelled), default=1)
    parts, places, missing = wanted.split(","), [], []
    while parts:
        for length in range(min(longest, len(parts)), 0, -1):
            alike, name = spelled.get(tuple(map(plain_name, parts[:length])), []), ",".join(parts[:length]).strip()
            if len(found := [place for place in alike if len(alike) == 1 or names[place] == name]) == 1:
                places += found
                break
        else:
            missing += [name] if name else []
        parts = parts[length:]
    return list(dict.fromkeys(places)), missing


def flattened(record: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """With each nested field under its path, such as `post.text`."""
    flat = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST_FIELD:
            flat.update({f"{name}.{inner}": leaf for inner, leaf in flattened(value, depth + 1).items()})
        else:
            flat[name] = value
    return flat


def columns_of(records: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """By path, the values of the records that have it."""
    columns: dict[str, list[Any]] = {}
    for record in records:
        for name, value in flattened(record).items():
            columns.setdefault(name, []).append(value)
    return columns


def text_through_lists(value: Any, path: str) -> str | None:
    """The strings under a path such as `messages.content`, joined; or None if the path leads nowhere."""
    texts = _texts_under(value, path, 0)
    return None if texts is None else joined_fields(texts)


def _texts_under(value: Any, path: str, depth: int) -> list[str] | None:
    if value is None or value == []:
        return []
    if depth > 2 * _DEEPEST_FIELD:
        return None
    if isinstance(value, list):
        found = [texts for item in value if (texts := _texts_under(item, path, depth + 1)) is not None]
        return [text for texts in found for text in texts] if found else None
    if not isinstance(value, dict):
        return None if path else [str(value)]
    if not path:  # a part of a message, which is a text or else a picture or a sound
        return [value["text"]] if isinstance(value.get("text"), str) else []
    name, _, rest = path.partition(".")
    place = find_field(list(map(str, value)), name)
    return None if place is None else _texts_under(list(value.values())[place], rest, depth + 1)


def with_list_paths(columns: Columns, wanted: str | None) -> Columns:
    """With a column for each wanted path that goes through a list."""
    added = {}
    for path in text_fields(wanted):
        for name, values in columns.items():
            if path not in columns and (rest := _path_within(name, path)):
                texts = (text_through_lists(value, rest) for value in values if isinstance(value, list) and value)
                if found := [text for text in texts if text is not None]:
                    added[path] = found
    return {**columns, **added}


def _path_within(name: str, path: str) -> str:
    return path[len(name) + 1 :] if path.lower().startswith(f"{name.lower()}.") else ""


def path_into_list(name: str, value: Any) -> str | None:
    """Such as `messages.content`, for a field that is a list of objects with texts."""
    items = value if isinstance(value, list) else []
    columns = columns_of(item for item in items if isinstance(item, dict))
    inner = named_text_field(columns, None) or next(iter(prose_fields(columns)), None)
    inner = inner or next((own for own in columns if own in (*TEXT_NAMES, "value")), None)
    return inner and f"{name}.{inner}"


def spread(items: Sequence[Item], count: int = SAMPLE_RECORDS) -> Sequence[Item]:
    """A sample from all parts. Its step is odd, so that records of two kinds in turn are both seen."""
    return items[:: len(items) // count | 1]


def named_text_field(columns: Columns, wanted: str | None) -> str | None:
    """The wanted field; or else the one that is named as text is, at the top or further in."""
    names = list(columns)
    if wanted is None:
        names = [name for name in names if any(isinstance(value, str | None) for value in columns[name])]
    place = find_field(names, wanted)
    if place is None and wanted is None:
        place = find_field([name.rpartition(".")[2] for name in names], None)
    return None if place is None else names[place]


def named_text_fields(columns: Columns, wanted: str | None) -> list[str]:
    """`named_text_field` for names that are parted by commas."""
    if wanted is None:
        return [] if (name := named_text_field(columns, None)) is None else [name]
    names = list(columns)
    return [names[place] for place in find_fields(names, wanted)]


def chosen_text_fields(source: str, columns: Columns, wanted: str | None, line: int | None = None) -> list[str]:
    """From a sample of records, which may write one name in several ways, such as Text and text."""
    columns = with_list_paths(columns, wanted)
    first: dict[str, str] = {}
    spellings = {name: columns[name] for name in columns if first.setdefault(name.strip().casefold(), name) == name}
    names = named_text_fields(columns, wanted) or named_text_fields(spellings, wanted)
    if not names:
        return [guess_text_field(source, columns, wanted, line)]
    return names if wanted else [overruled_name(source, columns, names[0]) or names[0]]


def fields_at_hand(columns: Columns, wanted: str | None, records: int) -> str | None:
    """A handful of records may all lack a subject. In more of them, or beside a similar name, it is misspelt."""
    columns = with_list_paths(columns, wanted)
    if wanted is None or records > _MOST_RECORDS_THAT_LACK_A_FIELD or find_fields(list(columns), wanted):
        return wanted
    names = list(columns)
    places, missing = _match_fields(names, wanted)
    others = [plain_name(name) for place, name in enumerate(names) if place not in places]
    if not places or any(get_close_matches(plain_name(name), others) for name in missing):
        return wanted
    log.warning("No record has the field %s, so it is taken as empty.", listed(missing))
    return ",".join(names[place] for place in places)


def values_in(record: Mapping[str, Any], names: Sequence[str]) -> list[Any]:
    """Those of the named fields that the record has, in any case. The fields of a null object are null."""
    values = []
    for name in names:
        if name in record:
            values.append(record[name])
            continue
        fields = {str(own): value for own, value in flattened(record).items()}
        if (place := find_field(list(fields), name)) is not None:
            values.append(list(fields.values())[place])
        elif any(value is None and name.startswith(f"{own}.") for own, value in fields.items()):
            values.append(None)
        else:
            values += _values_through_lists(fields, name)
    return values


def _values_through_lists(fields: Mapping[str, Any], path: str) -> list[str]:
    for name, value in fields.items():
        if isinstance(value, list) and (rest := _path_within(name, path)):
            text = text_through_lists(value, rest)
            return [] if text is None else [text]
    return []


def prose_fields(columns: Columns) -> list[str]:
    """Those that hold mostly different runs of words; or failing that, those that hold some words at all."""
    texts = {name: _openings(values) for name, values in columns.items()}
    prose = [name for name in texts if _is_prose(texts[name])]
    return prose or [name for name in texts if _has_phrases(texts[name])]


def guess_text_field(source: str, columns: Columns, wanted: str | None, line: int | None = None) -> str:
    """For records in which no field has the name that is looked for: the only one of prose."""
    candidates = [] if wanted else prose_fields(columns)
    if len(candidates) > 1:
        raise _several_of_prose(source, candidates, line)
    if not candidates:
        raise no_text_field(source, columns, wanted, line)
    return candidates[0]


def overruled_name(source: str, columns: Columns, name: str) -> str | None:
    """A field called "review" may hold stars, and one called "content" a kind of medium. This finds the text then."""
    texts = _openings(columns[name])
    if plain_name(name) == TEXT_NAMES[0] or _is_prose(texts) or _has_phrases(texts):
        return None
    others = {other: _openings(values) for other, values in columns.items() if other != name}
    rivals = [
        other for other in others if len(others[other]) >= _FEWEST_TO_OVERRULE_A_NAME and _is_prose(others[other])
    ]
    if not rivals:
        return None
    if len(rivals) == 1 and texts and all(map(is_figure, texts)):
        return rivals[0]
    cause = f"the field {name!r} is named as text is, but the prose is in {listed(rivals)}"
    raise FormatError(source, cause, "Name the one to read with --text-field.")


def confirm_guess(source: str, columns: Columns, guess: str) -> None:
    """A field that was empty at the start of a file may turn out to be the text."""
    for name, values in columns.items():
        if name != guess and len(texts := _openings(values)) >= _FEWEST_TO_OVERTURN_A_GUESS and _is_prose(texts):
            raise _several_of_prose(source, [guess, name], None)


def no_text_field(source: str, names: Iterable[str], wanted: str | None, line: int | None) -> FormatError:
    names = list(names)
    cause = f"no single field is called {missing_field(names, wanted or 'text')!r}; the fields are {listed(names)}"
    return FormatError(source, cause, "Name the one that holds the text with --text-field.", line)


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:20]) or "none"


def is_figure(cell: str) -> bool:
    """A number, a date, a time or a code."""
    cell = cell[:_CHARACTERS_LOOKED_AT]
    digits = len(_DIGIT.findall(cell))
    return digits > 0 and ((cell.isascii() and len(cell.split()) == 1) or digits >= len(_LETTER.findall(cell)))


def _several_of_prose(source: str, names: Sequence[str], line: int | None) -> FormatError:
    cause = f"no single field is called 'text', and several hold prose: {listed(names)}"
    return FormatError(source, cause, "Name the one to read with --text-field.", line)


def _openings(values: Sequence[object]) -> list[str]:
    return [value[:_CHARACTERS_LOOKED_AT] for value in values if isinstance(value, str) and value.strip()]


def _is_prose(texts: Sequence[str]) -> bool:
    def is_wordy(text: str) -> bool:
        is_unspaced_script = len(text) > 7 and 2 * len(text.encode("ascii", "ignore")) < len(text)
        return (len(text.split()) > 2 or is_unspaced_script) and not is_figure(text)

    return 3 * len(set(texts)) > len(texts) and 2 * sum(map(is_wordy, texts)) > len(texts)


def _has_phrases(texts: Sequence[str]) -> bool:
    phrases = sum((len(text.split()) > 1 or text.endswith(tuple(".!?。"))) and not is_figure(text) for text in texts)
    return 4 * phrases > len(texts)
