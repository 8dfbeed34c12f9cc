"""What the platforms' files share: a pool of variants for each question, and the wording round its boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from lxml import etree

from workings.explain.values import printable
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.platforms.boxes import Box, NumberBox, TextBox
from workings.teaching.platforms.plain_html import PlainHTML

_LONGEST_NAME = 200  # both platforms keep 255 characters


@dataclass(frozen=True)
class Pool:
    """The variants of one question, of which each student gets one."""

    name: str
    points: int
    questions: list[Question]


def pools(variants: Sequence[Sequence[Question]]) -> Iterator[Pool]:
    """The numbers in their names are padded, so that sorting by name keeps their order."""
    width = len(str(len(variants[0])))
    for number, questions in enumerate(zip(*variants, strict=True), 1):
        first = questions[0]
        distinct = {repr((question.statement, question.grid, _asked(question))): question for question in questions}
        worth = f"{first.points} point" if first.points == 1 else f"{first.points} points"
        yield Pool(f"{number:0{width}}. {name_of(first.title)} ({worth})", first.points, list(distinct.values()))


def _asked(question: Question) -> list[object]:
    return [(blank.label, blank.choices) for blank in question.blanks]


def name_of(title: str) -> str:
    """Platforms strip from a name whatever looks like a tag."""
    return printable(title).replace("<", "‹").replace(">", "›")[:_LONGEST_NAME].strip() or "Exercises"


def sole_choice(question: Question) -> Blank | None:
    first, *others = question.blanks
    return first if first.choices and not others else None


def statement(html: PlainHTML, question: Question) -> str:
    return html.heading(question.title) + "".join(html.blocks(question.statement))


def choice_text(html: PlainHTML, question: Question, blank: Blank) -> str:
    return statement(html, question) + html.paragraph(blank.label)


def text_with_boxes(html: PlainHTML, question: Question, inputs: Sequence[str]) -> str:
    """`inputs` has the markup of each blank's boxes. They stand in the grid's cells, or else after their labels."""
    filled = list(zip(question.blanks, inputs, strict=True))
    parts = [statement(html, question)]
    if question.grid:
        parts.append(html.table(question.grid, {blank.place: boxes for blank, boxes in filled if blank.place}))
    for blank, boxes in filled:
        if blank.place is None:
            options = zip(ascii_uppercase, blank.choices, strict=False)
            parts += [html.paragraph(f"{letter}. {choice.text}") for letter, choice in options]
            parts.append(f"<p>{html.text(blank.label)}: {boxes}</p>")
    return "".join(parts)


def in_rows(boxes: Sequence[Box], inputs: Sequence[str]) -> str:
    is_matrix = any(box.starts_row for box in boxes)
    parts = [f"<br>{markup}" if box.starts_row else markup for box, markup in zip(boxes, inputs, strict=True)]
    return f"<br>{' '.join(parts)}" if is_matrix else " ".join(parts)


def instructions(html: PlainHTML, boxes: Sequence[Box], number_rule: str) -> str:
    texts = [box.spellings[0] for box in boxes if isinstance(box, TextBox)]
    sentences = []
    if any(isinstance(box, NumberBox) for box in boxes):
        sentences.append(number_rule)
    if {"inf", "-inf"} & set(texts):
        sentences.append("Write inf or -inf for a value that is infinite.")
    if set(texts) - {"inf", "-inf"}:
        sentences.append("Where a box takes a list, put one space between its items.")
    return f"<p><i>{html.text(' '.join(sentences))}</i></p>"


def add(
    parent: etree._Element, path: str, text: str | int | etree.CDATA | None = None, **attributes: str
) -> etree._Element:
    """Append a new element for each name in `a/b/c`. The innermost gets the text and attributes, and is returned."""
    for tag in path.split("/"):
        parent = etree.SubElement(parent, tag)
    parent.attrib.update(attributes)
    parent.text = str(text) if isinstance(text, int) else text
    return parent


def serialized(root: etree._Element) -> bytes:
    content: bytes = etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return content
