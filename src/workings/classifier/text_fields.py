"""A classifier that learned from several fields of each record, such as a subject and a body, reads the same again."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from workings.core.errors import UsageError
from workings.core.model import Card
from workings.documents.corpus import Corpus, Reading
from workings.documents.fields import as_typed, find_field, flattened, listed
from workings.documents.values import cell_text, is_missing


def remembered(fields: Sequence[str]) -> dict[str, Any]:
    """The setting for the model's card. A single field is found again by its name or its content."""
    return {"text_field": list(fields)} if len(fields) > 1 else {}


def names(card: Card) -> tuple[str, ...]:
    return tuple(card.settings.get("text_field", ()))


def as_trained(card: Card, data: Any, reading: Reading) -> tuple[Any, Reading]:
    """Data and its options, with the model's fields unless the user has named others."""
    own = card.settings.get("text_field")
    if own is None or reading.get("text_field"):
        return data, reading
    if isinstance(data, str | os.PathLike):
        data, reading = Corpus(data, **reading), {}
    if not isinstance(data, Corpus):
        return data, {**reading, "text_field": own}
    if data.text_field:
        return data, reading
    twin = copy(data)
    twin.text_field = as_typed(own)
    twin.text_field_is_learned = True
    return twin, reading


def as_record(card: Card, text: Any) -> Any:
    """One row of a data frame as a dict. A series of texts, and anything else, stays as it is."""
    is_series = getattr(text, "ndim", None) == 1 and hasattr(text, "to_dict")
    if is_series and any(find_field(list(map(str, text.keys())), name) is not None for name in names(card)):
        return text.to_dict()
    return text


def of_record(card: Card, record: Mapping[str, Any]) -> dict[str, str]:
    """The text of each of the model's fields."""
    if not names(card):
        raise UsageError("this model was trained on one field of text", "Give that text, and not its record.")
    values = flattened({str(name): value for name, value in record.items()})
    places = {name: find_field(list(values), name) for name in names(card)}
    if all(place is None for place in places.values()):
        raise UsageError("the record has none of the model's fields", f"Give it {listed(list(places))}.")
    cells = {name: None if place is None else list(values.values())[place] for name, place in places.items()}
    return {name: "" if is_missing(cell) else cell_text(cell) for name, cell in cells.items()}
