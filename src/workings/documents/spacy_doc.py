"""Annotated words as a spaCy `Doc`, which has the text as it was written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from workings.core.errors import UsageError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Word = dict[str, Any]  # as `Sentence.to_records` gives it, with its `start` and `end`


@dataclass(frozen=True)
class _Token:
    """A value that is missing is empty. `head` is the start of the head's token."""

    start: int
    end: int
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int | None = None
    deprel: str = ""
    opens_sentence: bool = False


def spacy_doc(text: str, sentences: Sequence[Sequence[Word]], nlp: "Language | None") -> "Doc":
    """Only white space may lie between the words."""
    try:
        import spacy
        from spacy.parts_of_speech import IDS
        from spacy.tokens import Doc
    except ImportError:
        raise UsageError("a Doc needs spaCy", "Install it with: pip install 'workings[spacy]'") from None

    tokens = list(_with_white_space(text, [token for words in sentences for token in _tokens(words)]))
    places = {token.start: place for place, token in enumerate(tokens)}
    is_parsed = all(word["head"] is not None for words in sentences for word in words)
    structure: dict[str, Any] = {"sent_starts": [token.opens_sentence for token in tokens]}
    if is_parsed and sentences:  # spaCy then takes the sentences from the trees
        heads = [place if token.head is None else places[token.head] for place, token in enumerate(tokens)]
        structure = {"heads": heads, "deps": [token.deprel or "dep" for token in tokens]}
    following = [*(token.start for token in tokens[1:]), len(text)]
    return Doc(
        (nlp or spacy.blank("xx")).vocab,
        words=[text[token.start : token.end] for token in tokens],
        spaces=[token.end < start for token, start in zip(tokens, following, strict=False)],
        lemmas=[token.lemma for token in tokens],
        # spaCy takes only UD's tags as `pos`.
        pos=[token.upos if token.upos in IDS else "" for token in tokens],
        tags=[token.xpos or token.upos for token in tokens],
        morphs=[token.feats for token in tokens],
        **structure,
    )


def _tokens(words: Sequence[Word]) -> Iterator[_Token]:
    """Words that share their characters, as `de le` do in `du`, are one token, annotated as the highest of them."""

    def depth(word: Word) -> int:
        steps = 0
        while word["head"] and steps < len(words):
            word, steps = words[word["head"] - 1], steps + 1
        return steps

    for number, (_, group) in enumerate(groupby(words, lambda word: word["start"])):
        parts = list(group)
        word = min(parts, key=depth) if len(parts) > 1 else parts[0]
        upos, xpos, feats, deprel = (_value(word[column]) for column in ("upos", "xpos", "feats", "deprel"))
        yield _Token(
            start=word["start"],
            end=word["end"],
            lemma=" ".join(filter(None, (_value(part["lemma"]) for part in parts))),
            upos=upos,
            xpos=xpos,
            feats=feats,
            head=words[word["head"] - 1]["start"] if word["head"] else None,
            deprel="ROOT" if word["head"] == 0 else deprel,
            opens_sentence=number == 0,
        )


def _with_white_space(text: str, tokens: Sequence[_Token]) -> Iterator[_Token]:
    """As in spaCy's own Docs, white space other than one space after a token is a token, and hangs on its neighbour."""

    def space(start: int, end: int, head: int | None) -> _Token:
        return _Token(start, end, lemma=text[start:end], upos="SPACE", xpos="_SP", head=head, deprel="dep")

    edges = [*(token.start for token in tokens), len(text)]
    if edges[0]:
        yield replace(space(0, edges[0], edges[0] if tokens else None), opens_sentence=True)
        tokens = [replace(token, opens_sentence=False) for token in tokens[:1]] + list(tokens[1:])
    for token, following in zip(tokens, edges[1:], strict=True):
        yield token
        start = token.end + 1 if text.startswith(" ", token.end) else token.end
        if start < following:
            yield space(start, following, token.start)


def _value(cell: str) -> str:
    return "" if cell == "_" else cell
