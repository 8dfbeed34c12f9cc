"""A text with each word's part in a decision, field by field."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workings.classifier.stretches import Stretch, Written
from workings.core.arrays import Array
from workings.explain.expression import Expression
from workings.explain.steps import Formula, Step, Tokens
from workings.explain.values import quote, show

_WORDS_SHOWN, _MOST_CLUSTERS = 300, 1200


class Caption(NamedTuple):
    """What is shared out, such as `in the score`, and among what."""

    share: str
    unit: str = "word"

    def text(self, written: Written) -> str:
        return f"Each {'stretch' if written.is_joined.any() else self.unit}'s part {self.share}"


def lead_caption(ranked: Sequence[str], unit: str = "word", *, is_ahead: bool = True) -> Caption:
    """A label that its threshold picked need not be ahead."""
    if len(ranked) == 1:
        return Caption("in the score", unit)
    first, second = map(quote, ranked[:2])
    return Caption(f"in the lead of {first} over {second}" if is_ahead else f"for {first} and against {second}", unit)


def marked_text(
    written: Written, stretches: Sequence[Stretch], caption: Caption, part_of: Callable[[range], Expression]
) -> list[Step]:
    """A row of shaded words for each field, all on one scale. `part_of` sums the parts of the words at some places."""
    rows = []
    for name, places in (written.field_places or {"": range(len(written.words))}).items():
        own = [stretch for stretch in stretches if stretch.places.start in places]
        shown = [stretch for stretch in own[:_WORDS_SHOWN] if stretch.places.start < places.start + _MOST_CLUSTERS]
        title = caption.text(written)
        if name:
            title = f"{show(name)}: {title[0].lower()}{title[1:]}"
        if len(shown) < len(own):
            title += f" (the first {len(shown)} {'stretches' if written.is_joined.any() else 'words'} of {len(own):,})"
        parts = [Formula(_name(caption.unit, stretch.places), part_of(stretch.places)) for stretch in shown]
        if shown:
            rows.append((title, [stretch.text for stretch in shown], parts))
    every = [part for *_, parts in rows for part in parts]
    return [shaded_tokens(*row, among=every) for row in rows]


def _name(unit: str, places: range) -> str:
    return f"part of {unit} {places.stop}" if len(places) == 1 else f"part of {unit}s {places[0] + 1} to {places.stop}"


def shaded_tokens(
    caption: str, tokens: Sequence[str], parts: Sequence[Formula], among: Sequence[Formula] = ()
) -> Tokens:
    """The largest of the parts, or of those that they are `among`, has the deepest shade."""
    values, every = (np.array([part.value for part in some], float) for some in (parts, among or parts))
    largest = np.abs(every[np.isfinite(every)]).max(initial=0) or 1
    decimals = max(2, 1 - int(np.floor(np.log10(largest))))  # the largest keeps two digits
    return Tokens(caption, tokens, parts, np.nan_to_num(values / largest).clip(-1, 1).tolist(), decimals=decimals)


def totals(stretches: Sequence[Stretch], parts: Array) -> Array:
    """Each stretch's part, from those of the words."""
    return np.add.reduceat(parts, [stretch.places.start for stretch in stretches]) if stretches else np.zeros(0)


def strongest_stretch(written: Written, stretches: Sequence[Stretch], parts: Array) -> str | None:
    """For a sentence: the one that adds most, if any adds."""
    sums = totals(stretches, parts)
    if not (sums > 0).any():
        return None
    best = stretches[int(sums.argmax())]
    return cited(best.text, written.fields_of(best.places))


def in_a_title(text: str) -> str:
    """The blank line between two fields, or two paragraphs, is a sign."""
    return quote(text.replace("\n\n", " ¶ "))


def cited(text: str, fields: Sequence[str]) -> str:
    return f"{quote(text)} in {listed(list(map(show, fields)))}" if fields else quote(text)


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
