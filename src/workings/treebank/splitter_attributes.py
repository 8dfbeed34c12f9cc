"""What a trained splitter sees of a token, beside its spelling."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import regex

from workings.documents.treebank import Sentence
from workings.treebank.attributes import normal, plain
from workings.treebank.paragraphs import Paragraph, Span
from workings.treebank.tagset import Text

STRETCH_ATTRIBUTES = ("prose", "behind", "ahead")
_FEWEST_USES = 3
_FINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
FINAL_SIGN = "end"
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\"']")


def word_classes(sentences: Sequence[Sentence]) -> dict[str, str]:
    """The most common tags of each word that recurs. They tell where a sentence that has no mark may end."""
    tags = defaultdict[str, Counter[str]](Counter)
    for sentence in sentences:
        for word, upos, xpos in zip(sentence.words, sentence["upos"], sentence["xpos"], strict=True):
            tags[plain(normal(word))][f"{upos}.{xpos}"] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in tags.items() if counts.total() >= _FEWEST_USES}


def stretch_attributes(paragraphs: Sequence[Paragraph], tokens: Sequence[Sequence[Span]]) -> dict[str, list[str]]:
    """Whether each token is in prose, and roughly how far it is from the last end that the rules see, and the next."""
    attributes = {name: list[str]() for name in STRETCH_ATTRIBUTES}
    for paragraph, spans in zip(paragraphs, tokens, strict=True):
        attributes["prose"] += ["yes" if is_prose else "" for is_prose in paragraph.prose(spans)]
        ends = [number for number, verdict in enumerate(paragraph.verdicts(spans), 1) if verdict and verdict.ends]
        for first, end in pairwise([0, *ends, len(spans)]):
            distances = [str(count.bit_length()) for count in range(end - first)]
            attributes["behind"] += distances
            attributes["ahead"] += reversed(distances)
    return attributes


def final_signs(seen: Text) -> list[str]:
    """In place of verdicts: a final sign, with any closing ones after it, before what could open a sentence."""
    rules, is_closed = [], False
    for word, following, space in zip(seen.words, [*seen.words[1:], "A"], seen.attributes["space"], strict=False):
        if word[0].isalnum():
            is_closed = False
        else:
            is_closed = bool(_FINAL.fullmatch(word) or (is_closed and _CLOSING.fullmatch(word)))
        rules.append(FINAL_SIGN if is_closed and _could_open(following, word, bool(space)) else "")
    return rules


def _could_open(word: str, sign: str, has_space: bool) -> bool:
    """Whether a sentence could start at this word, after that sign. Outside ASCII, a sign needs no space after it."""
    return not word[0].islower() and (has_space or not (sign.isascii() or _CLOSING.match(word)))
