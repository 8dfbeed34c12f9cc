"""Moodle XML: a category for each question, which holds its variants as cloze or multiple-choice questions."""

import math
import re
from collections.abc import Sequence

from lxml import etree

from workings.core.errors import UsageError
from workings.core.output_kinds import FileKind, holds
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.marking.answers import TOLERANCE
from workings.teaching.outputs.printed import answered
from workings.teaching.platforms import bank
from workings.teaching.platforms.bank import add
from workings.teaching.platforms.boxes import Box, NumberBox, TextBox, boxes_of
from workings.teaching.platforms.plain_html import PlainHTML

_MARK = " Moodle XML made by workings "
KIND = FileKind("a quiz for Moodle", (".xml",), holds(f"<!--{_MARK}-->"))

_NUMBER_RULE = (
    f"Give each number as a decimal such as 0.429 or 7.5e-3, to within {TOLERANCE:.1%}, and whole numbers exactly."
    " Fractions and percentages are not understood here."
)
_FINEST_WEIGHT = 60
_FINEST_SHARE = 10  # Moodle's importer takes an option's grade of ±1/n only up to this n
_MOST_SPELLINGS = 300
# Moodle makes a box as wide as its longest answer. These wrong answers keep the width from hinting at the right one.
_WIDE_NUMBER, _WIDE_TEXT = "-98765432109:0", "_" * 30


class _UnfilteredHTML(PlainHTML):
    """Outside `nolink`, Moodle's filters would turn `P(n)` into a thumb, and words into links to a glossary."""

    def piece(self, escaped: str, is_opening: bool) -> str:
        return escaped if escaped.isdecimal() else f'<span class="nolink">{escaped}</span>'


_HTML = _UnfilteredHTML()


def quiz(title: str, variants: Sequence[Sequence[Question]]) -> bytes:
    root = etree.Element("quiz")
    root.append(etree.Comment(_MARK))
    for pool in bank.pools(variants):
        # A slash in a name is doubled. The spaces keep one at a name's end apart from the separator.
        path = " / ".join(name.replace("/", "//") for name in (bank.name_of(title), pool.name))
        add(add(root, "question", type="category"), "category/text", f"top/ {path}")
        for number, question in enumerate(pool.questions, 1):
            _add_question(root, f"{pool.name}, variant {number}", question)
    return bank.serialized(root)


def _add_question(root: etree._Element, name: str, question: Question) -> None:
    choice = bank.sole_choice(question)
    if choice and sum(option.is_right for option in choice.choices) > _FINEST_SHARE:
        choice = None
    element = add(root, "question", type="multichoice" if choice else "cloze")
    add(element, "name/text", name)
    add(element, "defaultgrade", question.points)
    if choice:
        _add_html(element, "questiontext", bank.choice_text(_HTML, question, choice))
        _add_options(element, choice)
    else:
        _add_html(element, "questiontext", _cloze_text(question))
    _add_html(element, "generalfeedback", "".join(_HTML.blocks(answered(question))))


def _add_html(parent: etree._Element, tag: str, markup: str) -> None:
    add(add(parent, tag, format="html"), "text", etree.CDATA(markup))


def _add_options(element: etree._Element, blank: Blank) -> None:
    add(element, "single", "false" if blank.takes_many else "true")
    add(element, "shuffleanswers", "false")  # the working speaks of their letters
    add(element, "answernumbering", "ABCD")
    add(element, "showstandardinstruction", 0)
    n_right = sum(option.is_right for option in blank.choices)
    n_wrong = min(len(blank.choices) - n_right, _FINEST_SHARE)
    gain, loss = (100 / n_right, -100 / max(n_wrong, 1)) if blank.takes_many else (100, 0)
    for option in blank.choices:
        answer = add(element, "answer", fraction=f"{gain if option.is_right else loss:.7g}", format="html")
        add(answer, "text", etree.CDATA(_HTML.text(option.text)))
        _add_html(answer, "feedback", _HTML.text(option.reason))


def _cloze_text(question: Question) -> str:
    boxes = list(map(boxes_of, question.blanks))
    weights = _weights([len(of_blank) for of_blank in boxes], question.points)
    inputs = [
        bank.in_rows(of_blank, [_cloze(box, weight, question) for box in of_blank])
        for of_blank, weight in zip(boxes, weights, strict=True)
    ]
    every_box = [box for of_blank in boxes for box in of_blank]
    return bank.text_with_boxes(_HTML, question, inputs) + bank.instructions(_HTML, every_box, _NUMBER_RULE)


def _weights(box_counts: Sequence[int], points: int) -> list[int]:
    """The weight of each blank's boxes, such that the blanks count equally.

    Weights are whole numbers, and Moodle takes their sum as the default mark. Where it can be, that is `points`.
    """
    share = min(math.lcm(*box_counts), _FINEST_WEIGHT)
    total = share * len(box_counts)
    if points and points % total == 0:
        share *= points // total
    return [max(round(share / count), 1) for count in box_counts]


def _cloze(box: Box, weight: int, question: Question) -> str:
    if isinstance(box, NumberBox):
        kind, wide = "NUMERICAL", _WIDE_NUMBER
        right = [_range(box.value)]
        wrong = {_range(value): remark for value, remark in box.mistakes.items()}
    else:
        _require_few_spellings(box, question)
        kind, wide = "SHORTANSWER_C" if box.minds_case else "SHORTANSWER", _WIDE_TEXT
        right = list(map(_pattern, box.spellings))
        wrong = {_pattern(text): remark for text, remark in box.mistakes.items()}
    alternatives = [f"={answer}" for answer in right]
    alternatives += [f"%0%{answer}#{_escaped(_HTML.text(remark))}" for answer, remark in wrong.items()]
    return f"{{{weight}:{kind}:{'~'.join(alternatives)}~%0%{wide}}}"


def _require_few_spellings(box: TextBox, question: Question) -> None:
    if len(box.spellings) > _MOST_SPELLINGS:
        raise UsageError(
            f"{question.title}: one blank has {len(box.spellings):,} right answers, and we give Moodle at most"
            f" {_MOST_SPELLINGS}",
            "Choose numbers with fewer ties, or leave that result out of `ask`.",
        )


def _range(value: float) -> str:
    """`answer:tolerance`. Students see the answer, so it is rounded, and the tolerance makes up for that."""
    if isinstance(value, int):
        return f"{value}:0"
    shown = f"{value + 0.0:.6g}"
    tolerance = TOLERANCE * abs(value) + abs(float(shown) - value)
    return f"{shown}:{tolerance:.9g}"


def _pattern(text: str) -> str:
    return _escaped(text.replace("*", r"\*"))


def _escaped(text: str) -> str:
    """Moodle decodes entities once, and then takes the backslash off `\\#` and `\\}`."""

    def escape(match: re.Match[str]) -> str:
        return f"\\{match[0]}" if match[0] in "#}" else f"&#{ord(match[0])};"

    return re.sub(r"[#}{~\\&<>]", escape, text)
