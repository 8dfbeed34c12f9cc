"""What each kind of card on Explore shows, as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from workings.core.sizes import counted
from workings.explain.excerpts import is_right_to_left
from workings.explain.exhibit import Exhibit
from workings.explain.html import explained_places
from workings.explain.steps import Step, Tokens
from workings.explain.values import printable, quote, show
from workings.explain.working import Working
from workings.index.exhibit import ConcordanceExhibit
from workings.index.lines import Line, excerpt_of
from workings.vectors.exhibit import NeighborsExhibit, answer_for
from workings.web.replies import drawn


def lead_card(exhibit: Exhibit, text: str, with_working: bool) -> dict[str, Any]:
    """Evidence is looked up only for a working that is shown."""
    working = exhibit.explain(text) if with_working else exhibit.model.explain(text)
    lead = exhibit.lead(text, working)
    return {
        "answer": lead.answer,
        "note": lead.note,
        "stretches": [stretch._asdict() for stretch in lead.stretches],
        "chances": [chance._asdict() for chance in lead.chances],
        "pictures": _steps_of(Working("", None, lead.pictures)) if lead.pictures else "",
        "explained": _explained_tokens(lead.pictures, working),
        "working": _steps_of(working) if with_working else "",
    }


def _explained_tokens(pictures: Sequence[Step], working: Working) -> list[int]:
    """In the card's first row of tokens, the places of those that have a section in the working."""
    row = next((step for step in pictures if isinstance(step, Tokens)), None)
    if row is None or row not in working.steps:
        return []
    return sorted(explained_places(working.steps[working.steps.index(row) + 1 :]))


def neighbors_card(
    exhibit: NeighborsExhibit, text: str, chosen: list[str], count: int, with_working: bool
) -> dict[str, Any]:
    """`chosen` may name words beyond the text. If it names none that has a vector, the text's rarest are shown."""
    words = exhibit.words_of(text)
    shown = exhibit.words_of(" ".join(chosen)).known or exhibit.rarest(words.known)
    found = exhibit.neighbors_of(shown, count)
    lists = [
        {
            "word": word,
            "is_composed": exhibit.model.space.find(word) is None,
            "neighbors": [{"word": show(each.word), "cosine": float(each.score)} for each in near],
        }
        for word, near in found.items()
    ]
    return {
        "answer": answer_for(found),
        "words": list(dict.fromkeys([*words.known, *shown])),
        "shown": shown,
        "missing": [{"word": word, "spellings": like} for word, like in exhibit.spellings_for(words.missing).items()],
        "lists": lists,
        "has_more": any(len(near) == count for near in found.values()) and count + 1 < len(exhibit.model),
        "points": exhibit.points_of(found),
        "working": _steps_of(exhibit.working_of(found)) if with_working and found else "",
    }


def concordance_card(
    exhibit: ConcordanceExhibit, text: str, phrase: str, options: dict[str, Any], with_working: bool
) -> dict[str, Any]:
    """Without a phrase, it is of a word of the text."""
    phrase = phrase.strip() or exhibit.telling_word(text)
    if not phrase:
        return {"answer": "Type a word or a phrase to look for.", "phrase": "", "count": 0, "lines": [], "working": ""}
    found = exhibit.model.search(phrase, **options)
    if found.count:
        answer = f"{quote(phrase)} occurs {counted(found.count, 'time')}, in {counted(found.documents, 'document')}."
    else:
        cause = "It does with other capitals." if "--ignore-case" in found.note else found.note
        answer = f"{quote(phrase)} does not occur. {cause}".rstrip()
    ignore_case = options["ignore_case"]
    return {
        "answer": answer,
        "phrase": phrase,
        "count": found.count,
        "lines": list(map(_line, found.lines)),
        "working": _steps_of(exhibit.model.explain(phrase, ignore_case=ignore_case)) if with_working else "",
    }


BY_VIEW: dict[str, Callable[..., dict[str, Any]]] = {
    "lead": lead_card,
    "neighbors": neighbors_card,
    "concordance": concordance_card,
}


def _line(line: Line) -> dict[str, str]:
    excerpt = excerpt_of(line, is_brief=True)
    return {
        "left": printable(line.left),
        "match": printable(line.match),
        "right": printable(line.right),
        "source": printable(excerpt.where),
        "direction": "rtl" if is_right_to_left(excerpt) else "ltr",
    }


def _steps_of(working: Working) -> str:
    """As HTML. The card has the answer already."""
    return drawn(replace(working, answer=""))["html"]
