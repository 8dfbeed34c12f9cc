"""Grammars in NLTK's notation: `VP -> V NP [0.6] | 'fish' [0.4]`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.exact import parse_number
from workings.core.progress import log
from workings.explain.values import printable, quote
from workings.grammar.formats.brackets import MOST_CHILDREN
from workings.grammar.rules import WORD, Rule

_QUOTED = r""" '[^']*' | "[^"]*" """
_QUOTED_WITH_ESCAPES = r""" '(?:\\.|[^'\\])*+' | "(?:\\.|[^"\\])*+" """
_PIECES = r"""
    (->|→|\|)
    | \[([^][]*)\]
    | ({quoted} | ‘[^‘’]*’ | “[^“”]*”)
    | (\#.*)
    | ((?:(?!->)[^\s'"‘“|\[\]→\#])+'*(?<!\w'(?=\w)) | \S)
"""
_PIECE = re.compile(_PIECES.format(quoted=_QUOTED), re.VERBOSE)
_PIECE_WITH_ESCAPES = re.compile(_PIECES.format(quoted=_QUOTED_WITH_ESCAPES), re.VERBOSE)
_NLTK_LINE = re.compile(rf"(?: {_QUOTED} | [\w/^<>|\s-] | \[[\d.]+\] )*+", re.VERBOSE)
_BACKSLASH_ESCAPE, _NEEDS_BACKSLASH = re.compile(r"""\\([\\'"])"""), re.compile(r"[\\']")
_ESCAPED = re.compile(r"_x([0-9A-F]{2,5})_")
_UNSAFE = re.compile(r"^[^\w/]|[^\w/^<>-]|(?<=-)>|_(?=x[0-9A-F])")
_NO_SHORTHAND = "Write out each alternative: no part is optional, repeated or empty. Probabilities go in [brackets]."
_DEFINE_OR_QUOTE = "Give it a rule, or put it in quotes if it is a word."
_MOST_LISTED = 5
TOLERANCE = Fraction(1, 100)  # NLTK's, which lets three rules have 0.333 each


def read_rules(lines: Iterable[str], source: str, *, allow_fragment: bool = False) -> tuple[str, list[Rule]]:
    """The start symbol, which is the first rule's unless `%start` names one, and the rules.

    In a fragment of a grammar, the probabilities of a symbol's rules may add up to less than 1, but every symbol
    needs a rule.
    """
    lines = list(lines)
    start, found, pending = "", list[tuple[int, Rule]](), list[str]()
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith("#"):
            continue
        if line.rstrip().endswith("\\"):
            pending.append(line.strip()[:-1])
            continue
        line, pending = " ".join([*pending, line.strip()]).strip(), []
        if directive := re.match(r"%\s*start\s+(\S+)", line):
            start = _unescaped(directive[1])
        elif line and not line.startswith("#"):
            line = f"{_escaped(found[-1][1].parent)} -> {line[1:]}" if line.startswith("|") and found else line
            found += [(number, rule) for rule in _alternatives(line, source, number)]
    if pending:
        raise FormatError(source, "its last line ends in \\, but nothing follows", "Check that the file is whole.")
    if not found:
        raise FormatError(source, "the grammar has no rule", "Write rules such as S -> NP VP.")
    start = start or found[0][1].parent
    _check(found, start, source, allow_fragment)
    _check_undefined(found, lines, source, allow_undefined=not allow_fragment)
    merged: dict[tuple[str, tuple[str, ...]], Fraction | None] = {}
    for number, (parent, children, probability) in found:
        merged[parent, children] = total = probability and probability + (merged.get((parent, children)) or 0)
        if total and total > 1 and children[1:] == () and not children[0].startswith(WORD):
            cause = f"{Rule(parent, children, None)} is given more than once, with probabilities that add up to over 1"
            raise FormatError(source, cause, "Give it once.", number)  # in a cycle, each round would beat the last
    return start, [Rule(*sides, probability) for sides, probability in merged.items()]


def write_rules(start: str, rules: Sequence[Rule]) -> Iterator[str]:
    for parent, children, probability in sorted(rules, key=lambda rule: rule.parent != start):
        weight = "" if probability is None else f" [{np.format_float_positional(float(probability), trim='0')}]"
        if not any("'" in child and '"' in child and child.startswith(WORD) for child in children):
            yield f"{_escaped(parent)} -> {' '.join(map(_escaped, children))}{weight}\n"
            continue
        line = f"{_escaped(parent)} -> {' '.join(map(_with_backslashes, children))}{weight}"
        if not _has_escapes(line):
            raise UsageError(f"the notation cannot hold the quotes in {quote(line)}", "Save it as .wk.")
        log.warning("NLTK cannot read %s, as a word has both kinds of quotes.", quote(line))
        yield line + "\n"


def _has_escapes(line: str) -> bool:
    r"""To NLTK a backslash is a letter, so '\' is a word. It escapes only where that makes no sense, as in 'it\'s'."""
    if ("\\'" not in line and '\\"' not in line) or _NLTK_LINE.fullmatch(line):
        return False
    for piece in _PIECE.finditer(line):
        word, symbol, following = piece[3] or "", piece[5], line[piece.end() : piece.end() + 1]
        if symbol in ("'", '"') or (word[:-1].endswith("\\") and following.strip(" \t|[#")):
            return True
    return False


def _pieces(line: str) -> list[tuple[str | None, ...]]:
    """Each is one of: an arrow or bar, a weight, a word in its quotes, a comment (left out) and a symbol."""
    if not _has_escapes(line):
        return [match.groups() for match in _PIECE.finditer(line) if not match[4]]
    pieces = (match.groups() for match in _PIECE_WITH_ESCAPES.finditer(line) if not match[4])
    return [(mark, weight, word and _BACKSLASH_ESCAPE.sub(r"\1", word), *rest) for mark, weight, word, *rest in pieces]


def _alternatives(line: str, source: str, number: int) -> Iterator[Rule]:
    pieces = _pieces(line)
    if len(pieces) < 2 or not pieces[0][4] or pieces[1][0] not in ("->", "→"):
        cure = "Write one symbol, then ->, then what it becomes."
        raise FormatError(source, f"{quote(line)} is not a rule", cure, number)
    parent, children, probability = _unescaped(pieces[0][4]), list[str](), None
    for mark, weight, word, _, symbol in [*pieces[2:], ("|", None, None, None, None)]:
        if len(children) > MOST_CHILDREN:
            raise FormatError(source, f"a rule has over {MOST_CHILDREN:,} symbols, the limit", "Divide it.", number)
        if mark == "|" and children:
            yield Rule(parent, tuple(children), probability)
            children, probability = [], None
        elif mark or (word and not word[1:-1].strip()):
            cause = f"{quote(line)} has {'a second arrow' if mark in ('->', '→') else 'an empty alternative'}"
            raise FormatError(source, cause, "Give each rule a line, and each alternative at least one symbol.", number)
        elif weight is not None:
            probability = parse_number(weight.strip())
            if probability is None or not 0 <= probability <= 1:
                cause = f"in {quote(line)}, [{weight[:20]}] is no probability"
                raise FormatError(source, cause, "Give one from 0 to 1.", number)
        elif symbol in tuple("'\"‘“[]"):
            cause = f"in {quote(line)}, {symbol} has no partner"
            raise FormatError(source, cause, "Close the quotes and brackets.", number)
        else:
            children += [WORD + part for part in word[1:-1].split()] if word else [_unescaped(str(symbol))]


def _check(found: Sequence[tuple[int, Rule]], start: str, source: str, allow_fragment: bool) -> None:
    is_weighted = any(rule.probability is not None for _, rule in found)
    by_parent = defaultdict(list)
    for number, rule in found:
        by_parent[rule.parent].append((number, rule))
    if start not in by_parent:
        raise FormatError(source, f"the start symbol {start} has no rule", "Add one, or correct %start.")
    for number, rule in found:
        if is_weighted and rule.probability is None:
            cause = f"{rule} has no probability, though other rules have"
            raise FormatError(source, cause, "Add one, such as [0.5].", number)
    for parent, rules in by_parent.items():
        total = sum((rule.probability or 0 for _, rule in rules), Fraction(0))
        if is_weighted and (total > 1 + TOLERANCE or (total < 1 - TOLERANCE and not allow_fragment)):
            listed = "; ".join(str(rule) for _, rule in rules[:6])
            cause = f"the probabilities of {parent} add up to {float(total):g}: {listed}"
            raise FormatError(source, cause, f"Make them add up to 1{' or less' * allow_fragment}.", rules[0][0])


def _check_undefined(found: Sequence[tuple[int, Rule]], lines: list[str], source: str, allow_undefined: bool) -> None:
    """A symbol without a rule is accepted if NLTK accepts it. Any other, such as `PP?`, is a slip in the notation."""
    defined = {rule.parent for _, rule in found}
    first_uses: dict[str, tuple[int, Rule]] = {}
    for number, rule in found:
        for child in rule.children:
            if child not in defined and not child.startswith(WORD):
                first_uses.setdefault(child, (number, rule))
    for symbol, (number, rule) in first_uses.items():
        is_nltks = symbol != "ε" and (_escaped(symbol) == symbol or _escaped(symbol) in lines[number - 1])
        if not (allow_undefined and is_nltks):
            cure = _NO_SHORTHAND if re.search(r"[()*+?ε]", symbol) else _DEFINE_OR_QUOTE
            raise FormatError(source, f"{symbol}, in {rule}, is never defined", cure, number)
    if first_uses:
        listed = [f"{symbol} (line {number})" for symbol, (number, _) in islice(first_uses.items(), _MOST_LISTED)]
        more = f" and {len(first_uses) - _MOST_LISTED:,} more" if len(first_uses) > _MOST_LISTED else ""
        notice = "%s: no rule defines %s%s, so no tree uses the rules that have them. A word needs quotes."
        log.warning(notice, source, printable(", ".join(listed)), more)


def _with_backslashes(symbol: str) -> str:
    if not symbol.startswith(WORD):
        return _escaped(symbol)
    return "'" + _NEEDS_BACKSLASH.sub(r"\\\g<0>", symbol[1:]) + "'"


def _escaped(symbol: str) -> str:
    if not symbol.startswith(WORD):
        return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):02X}_", symbol)
    return f'"{symbol[1:]}"' if "'" in symbol else f"'{symbol[1:]}'"


def _unescaped(symbol: str) -> str:
    return _ESCAPED.sub(lambda match: match[0] if chr(int(match[1], 16)).isspace() else chr(int(match[1], 16)), symbol)
