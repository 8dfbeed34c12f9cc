"""Questions as an Anki deck."""

import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import xxhash

from workings.core.errors import UsageError
from workings.explain import html
from workings.explain.working import Working
from workings.teaching.asking.questions import Question
from workings.teaching.outputs.printed import answered, asked


def deck(title: str, questions: Sequence[Question]) -> bytes:
    if not find_spec("genanki"):
        raise UsageError("an Anki deck needs genanki", "Install it: pip install 'workings[web]'")
    import genanki

    template = {"name": "Problem", "qfmt": "{{Question}}", "afmt": "{{FrontSide}}<hr id=answer>{{Solution}}"}
    model = genanki.Model(
        1_837_260_417, "workings", [{"name": "Question"}, {"name": "Solution"}], [template], html.stylesheet()
    )
    cards = genanki.Deck((1 << 30) + xxhash.xxh32_intdigest(title.encode()) % (1 << 30), title)
    for question in questions:
        sides = Working(question.title, None, asked(question)), Working("", None, answered(question))
        cards.add_note(genanki.Note(model, list(map(_field, sides))))
    with tempfile.TemporaryDirectory() as folder:
        genanki.Package(cards).write_to_file(Path(folder, "deck.apkg"))
        return Path(folder, "deck.apkg").read_bytes()


def _field(side: Working) -> str:
    """Anki reads [sound:…] and [latex] in a field as commands."""
    return html.fragment(side, styled=False).replace("[", "&#91;")
