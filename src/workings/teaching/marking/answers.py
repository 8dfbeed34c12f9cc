"""Whether one answer is right. It is read, and never evaluated. answers.js does the same on a page.

What is expected guides the reading: a sign that is part of the right answer is never taken for a separator.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from string import ascii_lowercase
from typing import Any, Literal

from workings.explain.values import is_number, show
from workings.teaching.marking.typed_numbers import COMMAS, as_one_number, number_at, with_plain_numerals

Atom = str | float  # an int is a whole number, which must be given exactly
Form = Literal["values", "tokens", "merges"]

TOLERANCE = 0.005
RULE = (
    "Give numbers as 3/7, 0.4286 or 42.86%: whole numbers exactly, and others to within 0.5% (three significant "
    "digits are enough). Put spaces or commas between the items of a list."
)
CREDIT_RULE = (
    "The blanks of a question share its points equally. An answer that follows from your own earlier values earns its "
    "mark, so a slip counts once. Where all that apply are wanted, you earn the share of the right options that you "
    "chose, less the share of the wrong ones."
)

_LONGEST_ANSWER = 20_000
_SPACE = re.compile("[\t-\r \x85\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]+")
_SIGNS = "()[]→+|:="  # they need no space round them
_FENCES, _SEPARATORS, _SEPARATORS_OF_WORDS = "()[]{}'\"`", ",;|→、", "-/+>·"
_TOKEN_SEPARATORS = (" ", ",", ";", "|", "/", "-", "+", "·", "→", "->", "、", "，", "][", "] [")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|‘[^’]*’|“[^”]*”"""
_SYNONYMS = {
    "none": ("-", "[]", "()", "{}", "∅", "nothing", "empty"),
    "yes": ("y", "true"),
    "no": ("n", "false"),
}


def atoms(value: Any) -> list[Atom]:
    """An answer as its numbers and words. Infinity is a word, as JSON has none."""
    if isinstance(value, str):
        return [*show(value).split()] or ["none"]
    return _items(value)


def _items(value: Any) -> list[Atom]:
    if isinstance(value, list | tuple):
        return [atom for item in value for atom in _items(item)] or ["none"]
    if is_number(value):
        return [_number_atom(value)]
    return ["none" if value is None else show(value)]


def _number_atom(number: Any) -> Atom:
    if isinstance(number, int | Fraction):
        if number.denominator == 1:
            return int(number)
        return float(number) if 1e-300 < abs(Fraction(number)) < 1e300 else show(number)
    if not math.isfinite(number):
        return show(number)
    is_whole = abs(number) < 1e9 and abs(number - round(number)) <= 1e-12 * abs(number)
    return round(number) if is_whole else float(number)


def tidied(text: str) -> str:
    return _SPACE.sub(" ", text).strip(" ")


def is_right(answer: str, accepted: Sequence[Sequence[Atom]], form: Form = "values") -> bool:
    """Whether it is one of the accepted answers."""
    text = tidied(answer)
    if not 0 < len(text) <= _LONGEST_ANSWER:
        return False
    plain = _plain(text)
    for right in accepted:
        words = [atom for atom in right if isinstance(atom, str)]
        is_text = len(words) == len(right) and words != ["none"]
        if form == "tokens" and is_text:
            matches = _are_tokens(text, words)
        elif form == "merges" and is_text:
            matches = _are_merges(text, words)
        else:
            matches = _are_values(plain, right)
        if matches:
            return True
    return False


def numbers_in(answer: str, count: int) -> list[Fraction] | None:
    """The numbers of an answer that has just so many, right or wrong."""
    text = _plain(answer)
    if len(text) > _LONGEST_ANSWER:
        return None
    text = _sides(text)[-1] if count == 1 else _bare_list(text)
    return next(_readings(text, [0.5] * count), None)


def chosen_options(answer: str, options: Sequence[str]) -> set[int] | None:
    """From letters, as in `A, C` or `ac`, or from an option's own text. None if it is neither."""
    text = _plain(answer).removesuffix(".")
    words = [word for word in re.split(r"[ ,;.&+/()\[\]{}'\"]+", text) if word not in ("", "and")]
    letters = ascii_lowercase[: len(options)]
    are_letters = bool(words) and all(letter in letters for word in words for letter in word)
    if not are_letters or any(len(word) > 1 for word in words):
        for number, option in enumerate(options):
            if text == _plain(option).removesuffix("."):
                return {number}
    return {letters.index(letter) for word in words for letter in word} if are_letters else None


def choice_credit(chosen: set[int], are_right: Sequence[bool], *, takes_many: bool) -> float:
    """The share of the right options that are chosen, less the share of the wrong ones: choosing all earns 0."""
    hits, right = sum(are_right[number] for number in chosen), sum(are_right)
    if not takes_many:
        return float(len(chosen) == hits == 1)
    return max(0.0, hits / max(right, 1) - (len(chosen) - hits) / max(len(are_right) - right, 1))


def _plain(text: str) -> str:
    text = re.sub(r"^\$([^$]+)\$$", r"\1", tidied(with_plain_numerals(text)).lower())
    text = re.sub("[“”]", '"', re.sub("[‘’]", "'", text))
    text = re.sub("-{1,2}>|=>|[⇒⟶]", "→", text)
    return re.sub(r"(?<![a-z])\+?inf(inity)?(?![a-z])|\+∞", "∞", text)


def _are_values(text: str, right: Sequence[Atom]) -> bool:
    pieces = _pieces(right)
    if len(pieces) == 1 and not isinstance(pieces[0], str):
        return _is_the_number(text, pieces)
    if len(pieces) == 1 and text.removesuffix(".") in _SYNONYMS.get(str(pieces[0]), ()):
        return True
    if _can_run_together(right) and _fits(text, ["".join(map(str, pieces))]):
        return True
    if "(" in pieces and "[" not in pieces and "(" not in text:
        text = text.replace("[", "(").replace("]", ")")
    return _fits(text, pieces) or _fits(_bare_list(text), pieces)


def _bare_list(text: str) -> str:
    """Of `w = ⟨1, 2⟩ᵀ`, `array([1, 2])`, `1 and 2`, the shape `32 × 8`, or the tagged words `fish/N swim/V`."""
    text = re.sub(r"^[a-z\u03b1-\u03c9ŷ][^=:,]{0,30}[=:] ?", "", text)
    text = re.sub(r"^(np\.array|array|tensor|torch\.size)(?=\()|(?<=[)\]>⟩])\^?t$", "", text)
    text = re.sub("^[<⟨](.*)[>⟩]$", r"\1", text).replace(" and ", " ")
    if re.fullmatch("[0-9]+( ?[x×] ?[0-9]+)+", text):
        return re.sub("[x×]", " ", text)
    if re.fullmatch("[^ /]{2,}/[a-z][^ /]*( [^ /]+/[a-z][^ /]*)+", text):
        return re.sub("[^ /]+/", "", text)
    return text


def _pieces(right: Sequence[Atom]) -> list[Atom]:
    """A word such as `(NP` or `VP:0.25` has signs and numbers in it, which may be spaced and rounded."""
    pieces: list[Atom] = []
    for atom in right:
        if not isinstance(atom, str):
            pieces.append(atom)
            continue
        text = re.sub("(?<=[^ ])[,;](?= |$)", "", _plain(atom))
        for word in re.findall(r"[()\[\]→+|:=]|[^ ()\[\]→+|:=]+", text):
            pieces.append(float(word) if re.fullmatch(r"-?[0-9]{1,9}\.[0-9]{1,30}", word) else word)
    return pieces


def _can_run_together(right: Sequence[Atom]) -> bool:
    """Tags of one length, as in NVN or SHSHLA, can be cut apart in only one way."""
    return any(
        all(isinstance(atom, str) and re.fullmatch(tag, atom) for atom in right) for tag in ("[A-Z]", "[A-Z0-9]{2}")
    )


def _sides(text: str) -> list[str]:
    """Of `P = 3/7 ≈ 0.43`, or of `3/7 (0.43)`."""
    text = re.sub(r"(?<=[0-9]) \(([^()]*)\)\.?$", r"=\1", text)
    return [as_one_number(side.strip(" ")) for side in re.split("(?<![!<>])[=≈~]", text)]


def _is_the_number(text: str, pieces: Sequence[Atom]) -> bool:
    """What comes before an equals sign is a name or some working, unless it is a number, which must be right too."""
    *before, last = _sides(text)
    return _fits(last, pieces) and all(_fits(side, pieces) or not any(_readings(side, [0.5])) for side in before)


def _fits(text: str, pieces: Sequence[Atom]) -> bool:
    wanted = [piece for piece in pieces if not isinstance(piece, str)]
    return any(all(map(_is_close, numbers, wanted)) for numbers in _readings(text, pieces))


def _is_close(number: Fraction, right: float) -> bool:
    if isinstance(right, int):
        return number == right
    exact = Fraction(repr(right))
    return abs(number - exact) <= Fraction(repr(TOLERANCE)) * abs(exact)


def _readings(text: str, pieces: Sequence[Atom]) -> Iterator[list[Fraction]]:
    """The text's numbers, for each use of the comma under which it has these words, and a number for each number."""
    readings = (_read(text, pieces, comma) for comma in COMMAS)
    return (numbers for numbers in readings if numbers is not None)


def _read(text: str, pieces: Sequence[Atom], comma: str) -> list[Fraction] | None:
    used = "".join(piece for piece in pieces if isinstance(piece, str))
    has_numbers = any(not isinstance(piece, str) or re.match("-?[0-9∞]", piece) for piece in pieces)
    between = _FENCES + _SEPARATORS + ("" if has_numbers else _SEPARATORS_OF_WORDS)

    def past(signs: str, at: int) -> int:
        while at < len(text) and (text[at] == " " or (text[at] in signs and text[at] not in used)):
            at += 1
        return at

    numbers, end, follows_word = [], 0, False
    for index, piece in enumerate(pieces):
        is_sign = isinstance(piece, str) and piece in _SIGNS
        start = past(between if index else _FENCES, end)
        if start == end and follows_word and not is_sign:
            return None
        if isinstance(piece, str):
            if not text.startswith(piece, start):
                return None
            end = start + len(piece)
        elif found := number_at(text, start, comma, is_whole=isinstance(piece, int)):
            numbers.append(found.number)
            end = found.end
        else:
            return None
        follows_word = not is_sign
    return numbers if text[past(_FENCES + ",;", end) :] in ("", ".", "。") else None


def _in_the_case_of(right: Sequence[str], text: str) -> str:
    """Capitals count only where the right answer has some."""
    text = unicodedata.normalize("NFC", text)
    return text.lower() if all(word == word.lower() for word in right) else text


def _are_tokens(text: str, right: Sequence[str]) -> bool:
    """One separator must part them all, so that `bun g, s` is two tokens and not three."""
    text = _in_the_case_of(right, text)
    tokens = [token for word in right if (token := tidied(unicodedata.normalize("NFC", word)))]
    if re.fullmatch(rf"[\[(] ?(?:(?:{_QUOTED})[ ,;]*)+[\])]\.?", text):
        items = [re.sub(r"\\(['\"\\])", r"\1", item[1:-1]) for item in re.findall(_QUOTED, text)]
        if [item.replace(" ", "␣") for item in items] == tokens or [*filter(None, map(tidied, items))] == tokens:
            return True
    for listing in _unwrapped(text):
        for separator in _TOKEN_SEPARATORS:
            items = [item.strip(" ") for item in listing.split(separator)]
            if tokens in (items, [item[1:-1] if re.fullmatch(_QUOTED, item) else item for item in items]):
                return True
    return False


def _unwrapped(text: str) -> list[str]:
    """As it is, without a full stop at its end, and without brackets or quotation marks round it."""
    texts = [text, re.sub(r"(?<=[^ ])\.$", "", text)]
    return texts + [each[1:-1].strip(" ") for each in texts if each[:1] + each[-1:] in ("[]", "()", "{}", '""', "''")]


def _are_merges(text: str, right: Sequence[str]) -> bool:
    """Each as `p + u`, as `p + u → pu`, or as the pair `(p, u)`."""
    expected = re.sub(r" ?\+ ?", "+", unicodedata.normalize("NFC", tidied(" ".join(right))))
    merges = expected.split(" ")
    separators = [sign for sign in _FENCES + ",;‘’“”" if sign not in expected]
    text = re.sub("-{1,2}>|=>", "→", _in_the_case_of(right, text))
    if "=" not in expected:
        text = text.replace("=", "→")
    text = tidied("".join(" " if sign in separators else sign for sign in text))
    text = re.sub(" ?([+→]) ?", r"\1", text)
    with_results = [f"{merge}→{re.sub('[+](##)?', '', merge)}" for merge in merges]
    forms = [expected, "→".join(merges), " ".join(with_results)]
    if all(merge.count("+") == 1 for merge in merges):
        forms += [expected.replace("+", " "), " ".join(with_results).replace("+", " ")]
    return text in forms or ("." not in expected and tidied(text.removesuffix(".")) in forms)
