"""A text with its words and spans, as spaCy's `Doc`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workings.core.errors import UsageError
from workings.entities.passages import Cut, Span

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab


def as_doc(text: str, sentences: Sequence[Cut], spans: Sequence[Span], vocab: "Vocab | None") -> "Doc":
    try:
        from spacy.tokens import Doc
        from spacy.vocab import Vocab
    except ImportError:
        raise UsageError("this needs spaCy", "Install it: pip install spacy.") from None
    words, spaces, opens_sentence = list[str](), list[bool](), list[bool | int | None]()

    def add_gap(gap: str) -> None:
        """One space belongs to the word before. Any more is a token of its own, so that the text stays as it is."""
        if words and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        if gap:
            add(gap, is_first=not words)

    def add(word: str, *, is_first: bool) -> None:
        words.append(word)
        spaces.append(False)
        opens_sentence.append(is_first)

    done = 0
    for number, cut in enumerate(sentences):
        for start, end in zip(cut.starts, cut.ends, strict=True):
            add_gap(text[done:start])
            add(text[start:end], is_first=not words or (number > 0 and start == cut.starts[0]))
            done = end
    add_gap(text[done:])
    doc = Doc(Vocab() if vocab is None else vocab, words, spaces, sent_starts=opens_sentence)
    doc.ents = tuple(filter(None, (doc.char_span(span.start, span.end, span.label) for span in spans)))
    return doc
