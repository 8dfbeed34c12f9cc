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
ATTRIBUTES |= {"xpos": "xpos", "tag": "xpos", "feats": "feats"}

_SPECIAL = re.compile(r"\\(?P<escaped>[*\[\\])|(?P<star>\*+)|(?P<any>\[\])|(?P<bracket>\[(?=\s*+\w++\s*+!?=))")
_CONDITION = re.compile(
    r"""\s*+(?P<attribute>\w++)\s*+(?P<negated>!)?=\s*+"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>(?:\\.|[^'\\])*+)'|(?P<bare>(?:\\.|[^\s\]&"\\])++))"""
    r"""\s*+(?P<next>[&\]])"""
)
_REPETITION = re.compile(r"[*+?]|\{\d*,?\d*\}")
_CHOICE = re.compile(r"(?<![^\s|()])[^\s|()]++(?: ?\| ?[^\s|()]++)+")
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
    if _is_feature(name := found["attribute"]) and found["bare"] is not None and "=" not in found["bare"]:
        values = tuple((f"{name}={first}", *others) for first, *others in _values(found["bare"]))
        return Condition("feats", values, None, bool(found["negated"]))
    require_choice("attribute", found["attribute"].lower(), ATTRIBUTES)
    attribute, is_negated = ATTRIBUTES[found["attribute"].lower()], bool(found["negated"])
    if found["bare"] is None:
        return Condition(attribute, (), found["double"] or found["single"] or "", is_negated)
    if re.search(r"\|\w+!?=", found["bare"]):
        cure = "Put | between values, as in upos=ADP|ADV, and & between conditions, as in Case=Ine & Number=Plur."
        raise UsageError(f"{quote(found['bare'])} has a condition after |", cure)
    values = _values(found["bare"])
    if attribute == "feats" and "=" in values[0][0]:  # in feats=Case=Ine|Ela, both are of Case
        name = values[0][0].partition("=")[0]
        values = (values[0], *((f"{name}={first}", *others) for first, *others in values[1:]))
    return Condition(attribute, values, None, is_negated)


def _is_feature(name: str) -> bool:
    """Universal Dependencies' features open with a capital."""
    return name[0].isupper() and name.lower() not in ATTRIBUTES


def hint_at_bar(phrase: str) -> str:
    """A sentence for a phrase with a bar between two words, which is a choice only in brackets."""
    texts = (part.text for part in parse(phrase) if isinstance(part, Text))
    choices = (found[0] for text in texts for found in _CHOICE.finditer(text))
    choice = next(choices, "").replace(" ", "")
    return f"For any one of these words, write {quote(f'[word={choice}]')}." if choice else ""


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
