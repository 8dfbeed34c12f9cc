"""A classifier that learned from several fields of each record, such as a subject and a body, reads the same again."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from workings.core.errors import UsageError
from workings.core.model import Card
from workings.documents.corpus import Corpus, Reading
from workings.documents.fields import TextField, find_field, flattened, listed, text_fields
from workings.documents.values import cell_text, is_missing


def remembered(data: object, text_field: TextField | None) -> dict[str, Any]:
    """The setting for the model's card. A single field is found again by its name or its content."""
    given = data.text_field if isinstance(data, Corpus) else text_field
    if len(text_fields(given)) < 2:
        return {}
    return {"text_field": given if isinstance(given, str) else list(text_fields(given))}


def names(card: Card) -> tuple[str, ...]:
    return text_fields(card.settings.get("text_field"))


def as_trained(card: Card, data: Any, reading: Reading) -> tuple[Any, Reading]:
    """Data and its options, with the model's fields unless the user has named others."""
    own = card.settings.get("text_field")
    if own is None:
        return data, reading
    if not isinstance(data, Corpus):
        return data, {**reading, "text_field": reading.get("text_field") or own}
    twin = copy(data)
    twin.text_field = data.text_field or own
    return twin, reading


def of_record(card: Card, record: Mapping[str, Any]) -> dict[str, str]:
    """The text of each of the model's fields."""
    if not names(card):
        raise UsageError("this model was trained on one field of text", "Give that text, and not its record.")
    values = flattened({str(name): value for name, value in record.items()})
    fields = {}
    for name in names(card):
        if (place := find_field(list(values), name)) is None:
            raise UsageError(f"the record has no field {name!r}", f"Give it {listed(list(names(card)))}.")
        value = list(values.values())[place]
        fields[name] = "" if is_missing(value) else cell_text(value)
    return fields
