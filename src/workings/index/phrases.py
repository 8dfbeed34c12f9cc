r"""Reading a phrase: text with stars, and between it tokens in CQL's square brackets.

walk* to *                  a star is any word, or any part of the word that it touches
[lemma=walk] [upos=ADP]     conditions on one token, with `&`, `!=` and `|`; a value in quotes is a regular expression
\*  \[  \\                  the characters themselves
"""

import re
from typing import NamedTuple

from workings.core.errors import UsageError, require_choice
from workings.explain.values import quote

# Each name of an attribute, and the one that we know it by.
ATTRIBUTES = {"word": "word", "form": "word", "lemma": "lemma", "upos": "upos", "pos": "upos"}
ATTRIBUTES |= {"xpos": "xpos", "tag": "xpos"}

_SPECIAL = re.compile(r"\\(?P<escaped>[*\[\\])|(?P<star>\*+)|(?P<any>\[\])|(?P<bracket>\[(?=\s*+\w++\s*+!?=))")
_CONDITION = re.compile(
    r"""\s*+(?P<attribute>\w++)\s*+(?P<negated>!)?=\s*+"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>(?:\\.|[^'\\])*+)'|(?P<bare>(?:\\.|[^\s\]&"\\])++))"""
    r"""\s*+(?P<next>[&\]])"""
)
_REPETITION = re.compile(r"[*+?]|\{\d*,?\d*\}")
_IN_VALUE = re.compile(r"\\(.)|(\*+)|(\|)|(.)")

# A word with stars, as the stretches of text between them: `walk*` is ("walk", ""), and `walk` is ("walk",).
Glob = tuple[str, ...]
ANY_WORD: Glob = ("", "")


class Text(NamedTuple):
    """Words that are not yet split. `stars` has the places in `text` of those stars that are wildcards."""

    text: str
    stars: frozenset[int] = frozenset()

    def glob(self, start: int, end: int) -> Glob:
        cuts = [start - 1, *(place for place in range(start, end) if place in self.stars), end]
        return tuple(self.text[cuts[i] + 1 : cuts[i + 1]] for i in range(len(cuts) - 1))

    def masked(self) -> str:
        """With a letter for each wildcard, which so joins the word that it touches."""
        if not self.stars:
            return self.text
        return "".join("q" if place in self.stars else character for place, character in enumerate(self.text))


class Condition(NamedTuple):
    """An attribute has one of the `values`, or else is matched by the regular expression."""

    attribute: str
    values: tuple[Glob, ...]
    expression: str | None = None
    is_negated: bool = False


class Token(NamedTuple):
    """One word that meets all the conditions."""

    conditions: tuple[Condition, ...] = ()


def is_plain(phrase: str) -> bool:
    return not _SPECIAL.search(phrase)


def parse(phrase: str) -> list[Text | Token]:
    phrase = on_one_line(phrase)
    parts: list[Text | Token] = []
    text, stars, place = "", set(), 0
    while special := _SPECIAL.search(phrase, place):
        text, place = text + phrase[place : special.start()], special.end()
        if special["escaped"]:
            text += special["escaped"]
        elif special["star"] and not _stands_alone(phrase, special):
            stars.add(len(text))
            text += "*"
        else:
            token, place = _token_at(phrase, place) if special["bracket"] else (Token(), place)
            if not special["star"] and _REPETITION.match(phrase, place):
                cause = f"in {quote(phrase)}, a token is repeated or optional, and each must be just one word"
                raise UsageError(cause, "Search for each length in turn. Before a sign of the text, put a space.")
            parts += [Text(text, frozenset(stars)), token]
            text, stars = "", set()
    parts.append(Text(text + phrase[place:], frozenset(stars)))
    return [part for part in parts if isinstance(part, Token) or part.text.strip()]


def on_one_line(phrase: str) -> str:
    """A phrase may be pasted from wrapped text."""
    return phrase.replace("\r", " ").replace("\n", " ")


def _stands_alone(phrase: str, star: re.Match[str]) -> bool:
    return not phrase[max(star.start() - 1, 0) : star.start()].strip() and not phrase[star.end() :][:1].strip()


def _token_at(phrase: str, start: int) -> tuple[Token, int]:
    """The token whose conditions start here, and where it ends."""
    conditions, place = [], start
    while found := _CONDITION.match(phrase, place):
        conditions.append(_condition(found))
        place = found.end()
        if found["next"] == "]":
            return Token(tuple(conditions)), place
    cure = r'Write it like [lemma=walk], [upos=ADP|ADV & word!=to] or [xpos="V.*"]. A bracket of the text is \[.'
    raise UsageError(f"the token {quote(phrase[start - 1 :])} cannot be read", cure)


def _condition(found: re.Match[str]) -> Condition:
    require_choice("attribute", found["attribute"].lower(), ATTRIBUTES)
    attribute, is_negated = ATTRIBUTES[found["attribute"].lower()], bool(found["negated"])
    if found["bare"] is None:
        return Condition(attribute, (), found["double"] or found["single"] or "", is_negated)
    if re.search(r"\|\w+!?=", found["bare"]):
        raise UsageError(f"{quote(found['bare'])} has a condition after |", "Put | between values, as in upos=ADP|ADV.")
    return Condition(attribute, _values(found["bare"]), None, is_negated)


def _values(written: str) -> tuple[Glob, ...]:
    values = [[""]]
    for escaped, star, bar, character in _IN_VALUE.findall(written):
        if bar:
            values.append([""])
        elif star:
            values[-1].append("")
        else:
            values[-1][-1] += escaped or character
    return tuple(map(tuple, values))
