"""One row for each label of a text, told apart from texts that merely occur twice, and from annotators' votes.

Most data has a few equal texts whose labels differ, and many more whose labels agree. A table with a row for each label
is the other way round: it has no reason to give a text the same label twice.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.fields import LABEL_NAMES, plain_name
from workings.documents.label_columns import Marks
from workings.documents.label_tables import Table
from workings.documents.labels import Label, label_key
from workings.documents.values import is_missing

_ID = re.compile(r"(.*[ _.-])?(id|uid|uuid|guid|docid|key|index|idx|no\.?|nr\.?|number|url)|unnamed: 0|#|ticket|doc")
_CAMEL_CASE_ID = re.compile(r".*[a-z]I[dD]")
_ANNOTATOR = re.compile(r"(?<![a-z])(annotator|rater|worker|coder|judge|label+er|assessor|voter|label+ed.by)")
_APPLIES = ("value", "applies", "present", "relevant")
_OPPOSITES = ({"0", "1"}, {"-1", "1"}, {"true", "false"}, {"yes", "no"}, {"pos", "neg"}, {"positive", "negative"})

# The least share of texts that have several labels, and the fewest such texts, by what else speaks for it.
_WITH_IDS = ((0.01, 2), (0.1, 1))
_WITH_NEIGHBOURS = ((0.05, 10), (0.12, 3), (0.2, 2))
_WITH_NOTHING = ((0.12, 10), (0.3, 3))
_AGAINST_IDS = ((0.3, 3),)
_SHARE_WORTH_A_NOTICE = 0.02


class About(NamedTuple):
    """What a record says about which text it has, and who labelled it."""

    shared_id: str | None = None
    has_own_id: bool = False  # one that no other record has
    annotator: str | None = None
    applies: bool | None = None  # where each text has a row for every label, with 1 or 0 beside it


@dataclass(slots=True)
class Row:
    """A text with its labels, and the records that they came from."""

    text: str
    labels: list[Label]
    places: list[tuple[int, int]]
    about: About


def is_id_name(name: str) -> bool:
    """Not `class_id`, which holds a label."""
    is_of_a_label = re.split(r"[ _.-]|id$", plain_name(name))[0] in LABEL_NAMES
    return not is_of_a_label and bool(_ID.fullmatch(plain_name(name)) or _CAMEL_CASE_ID.fullmatch(name))


def identifies(values: Sequence[Any], texts: Sequence[str]) -> bool:
    """Whether equal values come with equal texts, but for a slip or two."""
    pairs = {(own, text) for own, text in zip(_ids(values), texts, strict=False) if own is not None and text.strip()}
    return 0 < len(pairs) <= 1.01 * len({own for own, _ in pairs})


def _ids(values: Sequence[Any]) -> list[str | None]:
    return [None if is_missing(value) else str(value) or None for value in values]


def about_records(table: Table, label_fields: Sequence[str]) -> list[About]:
    others = {name.casefold(): values for name, values in table.columns.items() if name not in label_fields}
    annotators = next((list(map(str, others[name])) for name in others if _ANNOTATOR.search(name)), repeat(None))
    have_own_ids = len(set(map(str, others.get("id", ())))) == len(table.texts)
    marks = (Marks(others[name]) for name in _APPLIES if name in others)
    applies = next((map(bool, own.values) for own in marks if own.varies and not own.strays), repeat(None))
    return list(map(About, _shared_ids(table, label_fields), repeat(have_own_ids), annotators, applies))


def _shared_ids(table: Table, label_fields: Sequence[str]) -> list[str | None]:
    """From a column of ids in which some recur, each time with the same text or none. Without one, all are None."""
    # pandas writes its index in a first column without a name, and repeats it when it explodes a list.
    names = [name for name in table.columns if (is_id_name(name) or name == "1") and name not in label_fields]
    for values in [*(table.columns[name] for name in names if not _ANNOTATOR.search(name.casefold())), table.index]:
        filled = [own for own in _ids(values) if own is not None]
        if len(set(filled)) < len(filled) and identifies(values, table.texts):
            return _ids(values)
    return [None] * len(table.texts)


def with_texts_repeated(texts: Sequence[str], about: Sequence[About]) -> list[str]:
    """A text may be written only in the first of the rows that have its id."""
    filled, ids = list(texts), [own.shared_id for own in about]
    for row in range(1, len(filled)):
        if not filled[row].strip() and ids[row] is not None and ids[row] == ids[row - 1]:
            filled[row] = filled[row - 1]
    return filled


def merged_rows(rows: list[Row], source: str, multi_label: bool | None) -> list[Row]:
    """Rows of one label each. If they are a row for each label, they come back as a row for each text."""
    groups: dict[Hashable, list[int]] = {}
    for number, row in enumerate(rows):
        groups.setdefault((row.about.shared_id, row.text), []).append(number)
    repeated = [group for group in groups.values() if len(group) > 1]
    several = [group for group in repeated if len(_labels_of(rows, group)) > 1]
    if not several:
        return rows
    if all(row.about.applies is not None for row in rows) and _have_every_label(rows, len(groups), several):
        log.info("%s: each text has a row for every label, and is given those that are marked as applying.", source)
        return [_as_one(rows, group, [n for n in group if rows[n].about.applies]) for group in groups.values()]
    found = f"{len(several):,} of its {counted(len(groups), 'text')} have different labels in different rows"
    if not (multi_label or _is_row_for_each_label(rows, len(groups), repeated, several)):
        if len(several) >= _SHARE_WORTH_A_NOTICE * len(groups):
            log.info("%s: %s. Each row counts alone; --multi-label gives a text all its labels.", source, found)
        return rows
    log.info("%s: %s, and are given all of them (--no-multi-label keeps the rows apart).", source, found)
    merged: dict[int, Row | None] = {}
    for group in several:
        merged |= dict.fromkeys(group) | {group[0]: _as_one(rows, group, group)}
    return [own for number, row in enumerate(rows) if (own := merged.get(number, row))]


def _as_one(rows: Sequence[Row], group: Sequence[int], applying: Sequence[int]) -> Row:
    labels = [label for number in applying for label in rows[number].labels]
    return Row(rows[group[0]].text, labels, [place for number in group for place in rows[number].places], About())


def _have_every_label(rows: Sequence[Row], texts: int, several: list[list[int]]) -> bool:
    count = len(_labels_of(rows, range(len(rows))))
    return sum(len(_labels_of(rows, group)) == count for group in several) >= 0.9 * texts


def _labels_of(rows: Sequence[Row], group: Sequence[int]) -> set[str]:
    return {label_key(label) for number in group for label in rows[number].labels}


def _is_row_for_each_label(
    rows: Sequence[Row], texts: int, repeated: list[list[int]], several: list[list[int]]
) -> bool:
    def is_usual(count: int) -> bool:
        return count >= 0.9 * len(several)

    with_a_label_twice = sum(len(_labels_of(rows, group)) < len(group) for group in repeated)
    by_different_people = sum(len({rows[number].about.annotator for number in group}) > 1 for group in several)
    if 4 * with_a_label_twice > len(several) or 2 * by_different_people > len(several):
        return False
    # As where each premise comes with a hypothesis of every class. Labels that all texts have tell nothing.
    if _have_every_label(rows, texts, several) or _labels_of(rows, range(len(rows))) in _OPPOSITES:
        return False
    bars: tuple[tuple[float, int], ...]
    if is_usual(sum(rows[group[0]].about.shared_id is not None for group in several)):
        bars = _WITH_IDS
    elif is_usual(sum(rows[group[0]].about.has_own_id for group in several)):
        bars = _AGAINST_IDS
    elif is_usual(sum(group[-1] - group[0] == len(group) - 1 for group in several)):
        bars = _WITH_NEIGHBOURS
    else:
        bars = _WITH_NOTHING
    return any(len(several) >= max(share * texts, fewest) for share, fewest in bars)
