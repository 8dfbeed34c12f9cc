"""What a person meant where a text stops being TOML, and how to write that."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from workings.documents.toml.places import CLOSING, Span, Token, line_around, line_number, tokens_of
from workings.explain.values import printable, quote

_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_REPEATED = ("Cannot overwrite", "Cannot declare", "Cannot mutate", "Cannot redefine", "Duplicate inline")
_DECIMAL_COMMA = re.compile(r"(?<![\w.])[-+]?\d+(?:,\d{3}(?=,\d{3}))*,\d+")
_LOOKALIKES = {"−": "-", "–": "-", "—": "-", "、": ",", "،": ",", "\u200b": "", "\ufeff": ""}
_CURLY_QUOTE = re.compile("[“”„‘’«»`´「」]")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_STATEMENT = re.compile(r"""[ \t]*(?:(?:[\w.-]|"[^"\n]*")+[ \t]*=|\[\[?[A-Za-z][\w.-]*\]\]?[ \t\r]*$)""", re.MULTILINE)

# A mistyped value, what is wrong with it, and the cure, in which \1 and \2 are its parts.
_MISTYPED = (
    (r"([-+]?)\.(\d+)", "a decimal needs a digit before its point", r"Write \g<1>0.\2."),
    (r"([-+]?\d+)\.", "a decimal needs a digit after its point", r"Write \1 or \1.0."),
    (r"([-+]?\d+) ?/ ?(\d+)", "a fraction needs quotes", r'Write "\1/\2".'),
    (r"(\d+(?:\.\d+)?) ?%", "a number cannot have a per cent sign", r"Write \1e-2, or the same as a decimal."),
    (r"([-+]?)0+(\d+(?:\.\d+)?)", "a number cannot start with 0", r"Write \1\2, or put it in quotes if it is a text."),
    (r"([-+]?[\d.]+) ?[×x*] ?10\^([-+]?\d+)", "a power of ten is written with e", r"Write \1e\2."),
    (r"10\^([-+]?\d+)", "a power of ten is written with e", r"Write 1e\1."),
    (r"\d[\d.]* ?[-+*×/^] ?\d[\d. +*×/^-]*", "a value cannot be a calculation", "Write the number that it comes to."),
    (r"([-+]?)(?:∞|(?i:infinity|inf))", "infinity is written inf", r"Write \g<1>inf."),
    (r"(?i:true|yes)", "a switch is true or false, in small letters", r'Write true, or "\g<0>" if it is a word.'),
    (r"(?i:false|no)", "a switch is true or false, in small letters", r'Write false, or "\g<0>" if it is a word.'),
    (r"None|null|NULL", "there is no empty value", "Leave the entry out."),
    (r"\(.*", "a list needs square brackets", "Write [ and ] in place of ( and )."),
)


class Slip(NamedTuple):
    span: Span
    cause: str
    cure: str


class _Scene:
    """What surrounds the place at which the parser gave up."""

    def __init__(self, text: str, complaint: str) -> None:
        position = _POSITION.search(complaint)
        self.text, self.complaint, self.offset = text, _POSITION.sub("", complaint), len(text) - 1
        if position and position[1]:
            earlier = text.split("\n")[: int(position[1]) - 1]
            self.offset = sum(len(line) + 1 for line in earlier) + int(position[2]) - 1
        self.line, self.tokens = line_around(text, self.offset), tokens_of(text)
        self.before = [token for token in self.tokens if token.end <= self.offset]
        self.token = self.tokens[min(len(self.before), len(self.tokens) - 1)]
        self.statements, self.open_brackets = _statements_in(self.before)
        self.statement = self.statements[-1]
        self.previous = next((token for token in reversed(self.statement) if token.text != "\n"), None)
        self.bracket = self.open_brackets[-1].text if self.open_brackets else ""

    def source(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def is_in_key(self) -> bool:
        signs = [token.text for token in self.statement if token.kind == "sign"]
        if "=" not in signs:
            return True
        return self.bracket == "{" and signs[-1] in ("{", ",")

    def phrase(self) -> Span:
        """All that stands between the signs on each side of the place."""
        first = last = len(self.before)
        while first and self.tokens[first - 1].kind != "sign":
            first -= 1
        while last < len(self.tokens) and self.tokens[last].kind != "sign":
            last += 1
        return Span(self.tokens[first].start, self.tokens[last - 1].end) if first < last else self.token.span


def slip_in(text: str, complaint: str) -> Slip:
    """`complaint` is the message of `tomllib`, and the text ends in a line break."""
    scene = _Scene(text, complaint)
    finders = (_repeat, _backslash, _character, _quotes, _comment, _decimal_comma, _brackets, _key, _value, _commas)
    for find in finders:
        if slip := find(scene):
            return slip
    cause = scene.complaint[:1].lower() + printable(scene.complaint[1:])
    return Slip(scene.token.span, cause, 'Each line is like name = "text", name = 0.5 or name = [1, 2].')


def decimal_comma_in_a_list(text: str) -> Slip | None:
    """`[0,5, 0,25]` is valid TOML for four numbers, but its spaces show that two may be meant."""
    tokens = tokens_of(text)
    brackets = [token for token in tokens if token.text in ("[", "]")]
    for opening, closing in pairwise(brackets):
        items = re.split(r",[ \t]+", text[opening.end : closing.start].strip())
        is_spaced = len(items) > 1 and all(re.fullmatch(r"[-+]?\d+(,\d+)?", item) for item in items)
        decimals = [item for item in items if "," in item] if is_spaced else []
        if len(decimals) > 1 or (decimals and re.match(r"[-+]?0,", decimals[0])):
            start = text.index(decimals[0], opening.end)
            cure = f"Write {decimals[0].replace(',', '.')} for one number, or {decimals[0].replace(',', ', ')} for two."
            return Slip(Span(start, start + len(decimals[0])), "this comma may be meant as a decimal point", cure)
    return None


def _statements_in(tokens: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """The tokens of each header or assignment, and the brackets that are still open after the last."""
    statements: list[list[Token]] = [[]]
    open_brackets: list[Token] = []
    for token in tokens:
        if token.text == "\n" and not open_brackets:
            statements.append([])
            continue
        statements[-1].append(token)
        if token.text in CLOSING:
            open_brackets.append(token)
        elif open_brackets and token.text in CLOSING.values():
            open_brackets.pop()
    return statements, open_brackets


def _key_of(statement: list[Token]) -> Span:
    length = next((place for place, token in enumerate(statement) if token.text == "="), len(statement))
    return Span(statement[0].start, statement[length - 1].end)


def _repeat(scene: _Scene) -> Slip | None:
    if not scene.complaint.startswith(_REPEATED):
        return None
    if scene.bracket == "{":
        keys = [key for key, sign in pairwise(scene.statement) if sign.text == "="]
        key = next((key for key in reversed(keys) if key.text.strip("\"'") in scene.complaint), keys[-1])
        return Slip(key.span, f"{quote(key.text)} is given twice in this row", "Keep one of them, or mend its name.")
    span = _key_of(scene.statement)
    name = _plain_name(scene.source(span))
    for earlier in (_key_of(statement) for statement in reversed(scene.statements[:-1]) if statement):
        other, line = _plain_name(scene.source(earlier)), line_number(scene.text, earlier.start)
        if other == name:
            return Slip(span, f"{quote(name)} is already given in line {line}", "Keep one of them, or mend its name.")
        if name.startswith(f"{other}.") or other.startswith(f"{name}."):
            cause = f"{quote(name)} overlaps with {quote(other)} in line {line}"
            return Slip(span, cause, "Give all of its entries in one place.")
    return Slip(span, f"{quote(name)} is already given", "Keep one of them, or mend its name.")


def _plain_name(key: str) -> str:
    return re.sub(r"""[][\s"']""", "", key)


def _backslash(scene: _Scene) -> Slip | None:
    if not scene.complaint.startswith(("Unescaped", "Invalid hex", "Escaped character")):
        return None
    start = max(scene.text.rfind("\\", 0, scene.offset), 0)
    cure = "Put the text in single quotes, as in '\\w+', or write the backslash twice."
    return Slip(Span(start, start + 2), "between double quotes, a backslash starts an escape", cure)


def _character(scene: _Scene) -> Slip | None:
    """One that a word processor or another keyboard puts in place of a plain one."""
    character, span = scene.text[scene.offset], Span(scene.offset, scene.offset + 1)
    if _CURLY_QUOTE.match(character):
        return Slip(span, f"{character} is not a plain quotation mark", 'Type straight quotes, as in "text".')
    plain = _LOOKALIKES.get(character, unicodedata.normalize("NFKC", character))
    is_control = unicodedata.category(character) == "Cc" and character not in "\t\n"
    name = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()
    if is_control or not plain:
        return Slip(span, f"there is an invisible character here, {name}", "Delete it.")
    if plain != character and plain.isascii() and len(plain) == 1 and not plain.isalpha():
        return Slip(span, f"this character is {name}", f"Type a plain {plain.strip() or 'space'} in its place.")
    return None


def _quotes(scene: _Scene) -> Slip | None:
    token, previous = scene.token, scene.previous
    if previous and previous.kind == "string" and previous.end == token.start and token.kind == "bare":
        rest = scene.text[token.start : scene.line.end]
        if re.search(r"""[,\]}=]\s*["']$""", previous.text) and rest.count(previous.text[0]) % 2:
            return Slip(previous.span, "this text has no closing quote", f"End it with {previous.text[0]}.")
        if previous.text[0] in rest:
            cure = 'Put the whole text in the other kind of quotes, as in "don\'t" or \'a "word"\'.'
            return Slip(Span(previous.end - 1, previous.end), "this quote ends the text too early", cure)
    for unclosed in (each for each in [*scene.before, token] if each.kind == "unclosed"):
        span = Span(unclosed.start, line_around(scene.text, unclosed.start).end)
        if previous and previous.kind == "bare" and previous.end == unclosed.start:
            return Slip(scene.phrase(), "this text has no opening quote", 'Put " at both of its ends.')
        if curly := _CURLY_QUOTE.search(scene.source(span)):
            return Slip(span, f"this text ends in {curly[0]}, which is no plain quote", f"End it with {unclosed.text}.")
        several = ' A text of several lines goes between """ and """.' if len(unclosed.text) == 1 else ""
        return Slip(span, "this text has no closing quote", f"End it with {unclosed.text}.{several}")
    return None


def _comment(scene: _Scene) -> Slip | None:
    is_apart = not scene.statement or scene.text[scene.offset - 1] in " \t"
    is_percentage = scene.text[scene.offset] == "%" and scene.previous and scene.previous.text[-1].isdigit()
    sign = re.match(r"//|/\*|--|%|;", scene.text[scene.offset :])
    if sign and is_apart and not is_percentage and not scene.bracket:
        return Slip(scene.token.span, f"a comment cannot start with {sign[0]}", "Start it with #.")
    return None


def _decimal_comma(scene: _Scene) -> Slip | None:
    for number in _DECIMAL_COMMA.finditer(scene.text, scene.line.start, scene.line.end):
        is_here = number.start() < scene.offset <= number.end() + 1
        goes_on = re.match(r"[./]|,\d", scene.text[number.end() :])
        if is_here and not goes_on and (scene.bracket != "[" or ",0" in number[0]):
            if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", number[0]):
                cure = f"Write {number[0].replace(',', '')}, or use a point if it is a decimal."
                return Slip(Span(*number.span()), "a number cannot have a comma", cure)
            cure = f"Write {number[0].replace(',', '.')}."
            return Slip(Span(*number.span()), "a decimal needs a point, not a comma", cure)
    return None


def _brackets(scene: _Scene) -> Slip | None:
    token = scene.token
    if not scene.open_brackets:
        is_spare = token.text in CLOSING.values() and not scene.complaint.startswith("Expected '='")
        return (
            Slip(token.span, f"this {token.text} closes nothing", "Delete it, or add its twin.") if is_spare else None
        )
    opening, closing = scene.open_brackets[-1], CLOSING[scene.bracket]
    if token.text in CLOSING.values() and token.text != closing:
        return Slip(token.span, f"this {token.text} closes a {opening.text}", f"Write {closing}.")
    rest = [each.text for each in scene.tokens if each.start >= opening.start]
    is_closed = any(rest[:end].count(opening.text) == rest[:end].count(closing) for end in _after(rest, closing))
    is_past_it = token.text == "\n" or (opening.start < scene.line.start and _STATEMENT.match(scene.source(scene.line)))
    if is_past_it and not is_closed:
        return Slip(opening.span, f"this {opening.text} is never closed", f"Add {closing} where it ends.")
    if token.text == "\n" and opening.text == "{":
        cure = "Keep it on one line, or give each entry a line of its own, as in name.key = 1."
        return Slip(opening.span, "a table in { } cannot go over several lines", cure)
    if opening.text == "[" and not scene.is_in_key() and scene.text[scene.phrase().end :].lstrip(" ").startswith("="):
        return Slip(opening.span, "entries with names need curly brackets", "Write { and } in place of [ and ].")
    return None


def _after(texts: list[str], sign: str) -> list[int]:
    return [place for place, text in enumerate(texts, 1) if text == sign]


def _key(scene: _Scene) -> Slip | None:
    if not scene.is_in_key():
        return None
    span = scene.phrase()
    phrase, following = scene.source(span), scene.text[span.end :].lstrip(" \t")[:1]
    if scene.token.text in (",", "}") and scene.previous and scene.previous.text == ",":
        return Slip(scene.previous.span, "no entry follows this comma", "Delete it.")
    if not scene.statement and scene.token.kind == "sign":
        if scene.token.text == "{":
            return Slip(
                span, "this looks like JSON", 'Give each field a line, as in name = "text", with no { } round all.'
            )
        return Slip(span, f"a name is missing before {scene.token.text}", "Start the line with a name and =.")
    if following != "=" and ":" in phrase:
        colon = span.start + phrase.index(":")
        return Slip(Span(colon, colon + 1), "a name is followed by =, not by a colon", "Write = in its place.")
    if following == "=" or scene.bracket == "[":
        parts = [part.strip() for part in phrase.split(".")]
        mended = ".".join(part if _BARE_KEY.fullmatch(part) or '"' in part else f'"{part}"' for part in parts)
        cure = f"Write {printable(mended)}."
        if not scene.bracket and re.fullmatch(r"[a-z]+( [a-z]+)+", phrase):
            cure = f"Write {phrase.replace(' ', '_')} if it is a field, or else {mended}."
        return Slip(span, "a name with spaces, signs or letters beyond a to z needs quotes", cure)
    if scene.bracket and " " not in phrase:
        return Slip(span, "an entry in { } needs a name, = and a value", "Write {name = 1}, or use [ ] for a list.")
    return Slip(span, "= is missing here", "Write name = value, or start the line with # if it is a comment.")


def _value(scene: _Scene) -> Slip | None:
    span = scene.phrase()
    phrase = scene.source(span)
    if scene.token.kind == "sign" and scene.previous and scene.previous.text == "=":
        if scene.token.text == "=":
            return Slip(span, "there is one = too many", "Delete it.")
        return Slip(scene.previous.span, "no value follows this =", "Give one on the same line, or delete the entry.")
    for pattern, cause, cure in _MISTYPED:
        if match := re.fullmatch(pattern, phrase):
            return Slip(span, cause, match.expand(cure))
    is_word = scene.complaint == "Invalid value" or (scene.token.kind == "bare" and scene.token.start < scene.offset)
    if not is_word or scene.token.kind != "bare" or re.match(r"[-+]?[\d.]* ?;", phrase):
        return None
    if scene.bracket and " " in phrase:
        return Slip(span, "a text needs quotes", 'Put each one in quotes, with commas between, as in "a", "b".')
    return Slip(span, "a text needs quotes", f'Write "{printable(phrase[:60])}".')


def _commas(scene: _Scene) -> Slip | None:
    token, previous, here = scene.token, scene.previous, Span(scene.offset, scene.offset + 1)
    rest = scene.text[scene.offset : scene.line.end].partition("#")[0].strip()
    if previous is None:
        return None
    if rest.startswith(";"):
        return Slip(here, "a semicolon parts nothing", "Write a comma." if scene.bracket else "Delete it.")
    if token.text == "," and (rest == "," or scene.bracket):
        return Slip(here, "this comma is one too many", "Delete it.")
    if scene.bracket:
        return Slip(Span(previous.end, previous.end + 1), "a comma is missing here", "Put one between the two items.")
    if _STATEMENT.match(rest.removeprefix(",")):
        return Slip(here, "two fields are on one line", "Start a new line here, without a comma.")
    if token.text == "," or token.kind == "string" or rest[:1].isdigit():
        return Slip(here, "several values need square brackets", "Write them as a list, such as [1, 2].")
    return Slip(token.span, "something follows the value", "Delete it, or put # before it if it is a comment.")
