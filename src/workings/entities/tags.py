"""From a tag for each word to spans, and back."""

import re
from collections.abc import Sequence

from workings.entities.spans import WordSpan

OUTSIDE = "O"
TAG_COLUMN = "misc.NER"  # where a Sentence keeps such tags

# BILOU and BMES are BIOES under other letters.
_BEGINS, _INSIDE, _ENDS = "B", "IM", "EL"
_TAG = re.compile(r"[OBI]|[BIMELSU]-\S.*")
_NO_LABEL = "entity"  # for data with a single kind of span, which has just B and I


def is_tag(cell: str) -> bool:
    return _TAG.fullmatch(cell) is not None


def spans_of(tags: Sequence[str]) -> list[WordSpan]:
    """Read BIO, IOB1 or BIOES as conlleval and seqeval do: a tag that cannot continue a span opens one."""
    spans: list[WordSpan] = []
    open_label = None
    for place, tag in enumerate(tags):
        if tag == OUTSIDE:
            open_label = None
            continue
        letter, label = tag[0], tag[2:] or _NO_LABEL
        if label == open_label and letter in _INSIDE + _ENDS:
            spans[-1] = spans[-1]._replace(end=place + 1)
        else:
            spans.append(WordSpan(label, place, place + 1))
        open_label = label if letter in _BEGINS + _INSIDE else None
    return spans


def tags_of(spans: Sequence[WordSpan], length: int) -> list[str]:
    """In BIO, for a sentence of this many words."""
    tags = [OUTSIDE] * length
    for span in spans:
        tags[span.first : span.end] = [f"B-{span.label}"] + [f"I-{span.label}"] * (span.end - span.first - 1)
    return tags
