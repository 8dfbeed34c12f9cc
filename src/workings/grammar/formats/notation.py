"""Grammars in NLTK's notation: `VP -> V NP [0.6] | 'fish' [0.4]`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.exact import parse_number
from workings.explain.values import quote
from workings.grammar.formats.brackets import MOST_CHILDREN
from workings.grammar.rules import WORD, Rule

_PIECE = re.compile(
    r"""(->|→|\|)|\[([^][]*)\]|('[^']*'|"[^"]*"|‘[^‘’]*’|“[^“”]*”)|(#.*)|((?:(?!->)[^\s'"‘“|\[\]→#])+'*(?<!\w'(?=\w))|\S)"""
)
_ESCAPED = re.compile(r"_x([0-9A-F]{2,5})_")
_UNSAFE = re.compile(r"^[^\w/]|[^\w/^<>-]|(?<=-)>|_(?=x[0-9A-F])")
_NO_SHORTHAND = "Write out each alternative: no part is optional, repeated or empty. Probabilities go in [brackets]."
TOLERANCE = Fraction(1, 100)  # NLTK's, which lets three rules have 0.333 each


def read_rules(lines: Iterable[str], source: str, *, allow_fragment: bool = False) -> tuple[str, list[Rule]]:
    """The start symbol, which is the first rule's unless `%start` names one, and the rules.

    In a fragment of a grammar, the probabilities of a symbol's rules may add up to less than 1.
    """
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
        yield f"{_escaped(parent)} -> {' '.join(map(_escaped, children))}{weight}\n"


def _alternatives(line: str, source: str, number: int) -> Iterator[Rule]:
    pieces = [match.groups() for match in _PIECE.finditer(line) if not match[4]]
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
        if missing := [child for child in rule.children if child not in by_parent and not child.startswith(WORD)]:
            is_shorthand = re.search(r"[()*+?ε]", missing[0])
            cure = _NO_SHORTHAND if is_shorthand else "Give it a rule, or put it in quotes if it is a word."
            raise FormatError(source, f"{missing[0]}, in {rule}, is never defined", cure, number)
        if is_weighted and rule.probability is None:
            cause = f"{rule} has no probability, though other rules have"
            raise FormatError(source, cause, "Add one, such as [0.5].", number)
    for parent, rules in by_parent.items():
        total = sum((rule.probability or 0 for _, rule in rules), Fraction(0))
        if is_weighted and (total > 1 + TOLERANCE or (total < 1 - TOLERANCE and not allow_fragment)):
            listed = "; ".join(str(rule) for _, rule in rules[:6])
            cause = f"the probabilities of {parent} add up to {float(total):g}: {listed}"
            raise FormatError(source, cause, f"Make them add up to 1{' or less' * allow_fragment}.", rules[0][0])


def _escaped(symbol: str) -> str:
    if not symbol.startswith(WORD):
        return _UNSAFE.sub(lambda match: f"_x{ord(match[0]):02X}_", symbol)
    if "'" in symbol and '"' in symbol:
        cause = f"the notation cannot hold the word {quote(symbol[1:])}, with both kinds of quotes"
        raise UsageError(cause, "Save it as .wk.")
    return f'"{symbol[1:]}"' if "'" in symbol else f"'{symbol[1:]}'"


def _unescaped(symbol: str) -> str:
    return _ESCAPED.sub(lambda match: match[0] if chr(int(match[1], 16)).isspace() else chr(int(match[1], 16)), symbol)
