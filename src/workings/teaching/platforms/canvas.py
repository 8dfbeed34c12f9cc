"""QTI 1.2 as Canvas reads it: one quiz, with a group for each question that picks one of its variants.

Canvas has no question with several numeric fields. Separate numerical questions would be drawn from different
variants, and their field rounds to four decimals. So a question is one item of the type "fill in multiple blanks",
whose blanks are compared as texts, and each number is listed in the forms that are right.
"""

import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

import xxhash
from lxml import etree

from workings.core.errors import UsageError
from workings.core.output_kinds import FileKind
from workings.explain.steps import Section
from workings.explain.values import show
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.outputs.printed import answered
from workings.teaching.platforms import bank
from workings.teaching.platforms.bank import add
from workings.teaching.platforms.boxes import Box, NumberBox, boxes_of
from workings.teaching.platforms.plain_html import PlainHTML
from workings.teaching.platforms.typed_numbers import typed_forms

_MARK = b"QTI made by workings"
_QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_PACKAGING = "http://www.imsglobal.org/xsd/imscp_v1p1"
_NUMBER_RULE = (
    "Give each number as a decimal rounded to three significant digits, such as 0.0429 or 12.5, or as an exact"
    " fraction in lowest terms, such as 3/70. Give whole numbers in full."
)
# Canvas drops a text of over 16,384 characters, and cannot save a comment of over 5,120. It rewrites both a little.
_LONGEST_TEXT, _LONGEST_COMMENT = 16_000, 5_000
_HTML = PlainHTML()


def _is_our_package(file: IO[bytes]) -> bool:
    return zipfile.is_zipfile(file) and zipfile.ZipFile(file).comment == _MARK


KIND = FileKind("a quiz for Canvas", (".zip",), _is_our_package, compressible=False)


def package(title: str, variants: Sequence[Sequence[Question]]) -> bytes:
    root = etree.Element("questestinterop", xmlns=_QTI)
    assessment = add(root, "assessment", ident="", title=bank.name_of(title))
    section = add(assessment, "section", ident="root_section")
    for number, pool in enumerate(bank.pools(variants), 1):
        _add_group(section, f"_{number}", pool)
    # An import overwrites whatever has the same identifier, so no other quiz may have ours.
    ident = f"quiz_{xxhash.xxh3_64_hexdigest(bank.serialized(root))}"
    for element in [assessment, *section.iterfind("section"), *section.iterfind("section/item")]:
        element.set("ident", ident + element.get("ident"))
    path = f"{ident}/{ident}.xml"
    return _zipped({"imsmanifest.xml": _manifest(ident, path), path: root})


def _manifest(ident: str, path: str) -> etree._Element:
    root = etree.Element("manifest", identifier=f"{ident}_manifest", xmlns=_PACKAGING)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resource = add(root, "resources/resource", identifier=ident, type="imsqti_xmlv1p2", href=path)
    add(resource, "file", href=path)
    return root


def _zipped(documents: dict[str, etree._Element]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = _MARK
        for name, root in documents.items():
            member = zipfile.ZipInfo(name)  # with a fixed date, and as on Unix, for the same bytes every time
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, bank.serialized(root), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _add_group(section: etree._Element, ident: str, pool: bank.Pool) -> None:
    group = add(section, "section", ident=ident, title=pool.name)
    selection = add(group, "selection_ordering/selection")
    add(selection, "selection_number", 1)
    add(selection, "selection_extension/points_per_item", pool.points)
    for number, question in enumerate(pool.questions, 1):
        item = add(group, "item", ident=f"{ident}_{number}", title=f"{pool.name}, variant {number}")
        if choice := bank.sole_choice(question):
            _write_choice(item, question, choice)
        else:
            _write_blanks(item, question)


def _write_choice(item: etree._Element, question: Question, blank: Blank) -> None:
    kind = "multiple_answers_question" if blank.takes_many else "multiple_choice_question"
    presentation, processing = _begin(item, kind, question, bank.choice_text(_HTML, question, blank))
    response = add(
        presentation, "response_lid", ident="choice", rcardinality="Multiple" if blank.takes_many else "Single"
    )
    _add_feedback(item, _always(processing), "general_fb", _fitted(_HTML.blocks(answered(question))))
    labels = add(response, "render_choice")
    options = {str(number): option for number, option in enumerate(blank.choices, 1)}
    for ident, option in options.items():
        _add_html(add(labels, "response_label", ident=ident), _HTML.text(option.text))
        condition = add(processing, "respcondition", **{"continue": "Yes"})
        add(condition, "conditionvar/varequal", ident, respident="choice")
        _add_feedback(item, condition, f"{ident}_fb", _HTML.paragraph(option.reason))
    condition = add(processing, "respcondition", **{"continue": "No"})
    test = add(condition, "conditionvar/and" if blank.takes_many else "conditionvar")
    for ident, option in options.items():
        if option.is_right:
            add(test, "varequal", ident, respident="choice")
        elif blank.takes_many:
            add(test, "not/varequal", ident, respident="choice")
    add(condition, "setvar", 100, action="Set", varname="SCORE")


def _write_blanks(item: etree._Element, question: Question) -> None:
    named, inputs = dict[str, Box](), []
    for blank in question.blanks:
        boxes = boxes_of(blank)
        names = [f"box{number}" for number, _ in enumerate(boxes, len(named) + 1)]
        named.update(zip(names, boxes, strict=True))
        inputs.append(bank.in_rows(boxes, [f"[{name}]" for name in names]))
    text = bank.text_with_boxes(_HTML, question, inputs) + bank.instructions(_HTML, list(named.values()), _NUMBER_RULE)
    presentation, processing = _begin(item, "fill_in_multiple_blanks_question", question, text)
    n_labels = 0
    for name, box in named.items():
        response = add(presentation, "response_lid", ident=f"response_{name}")
        add(response, "material/mattext", name)
        labels = add(response, "render_choice")
        condition = add(processing, "respcondition", **{"continue": "Yes"})
        any_form = add(condition, "conditionvar/or")
        for form in typed_forms(box.value) if isinstance(box, NumberBox) else box.spellings:
            n_labels += 1
            add(add(labels, "response_label", ident=str(n_labels)), "material/mattext", form, texttype="text/plain")
            add(any_form, "varequal", n_labels, respident=f"response_{name}")
        add(condition, "setvar", f"{100 / len(named):.4f}", action="Add", varname="SCORE")
    _add_comments(item, processing, question)


def _add_comments(item: etree._Element, processing: etree._Element, question: Question) -> None:
    """The working has a comment to itself, for room. The answers are in the one for those who have lost a mark."""
    key = answered(question)
    working = _HTML.blocks([step for step in key if isinstance(step, Section)])
    answers = _HTML.blocks([step for step in key if not isinstance(step, Section)])
    _add_feedback(item, _always(processing), "general_fb", _fitted(working))
    _add_feedback(item, _always(processing), "general_incorrect_fb", _fitted([*answers, *_mistakes(question)]))


def _mistakes(question: Question) -> Iterator[str]:
    """A blank of Canvas's has no wrong answers, so each misconception is told once, by the first blank it changes."""
    signs = dict[str, str]()
    for blank in question.blanks:
        for mistake in blank.mistakes:
            signs.setdefault(mistake.remark, f"If you found {' '.join(map(show, mistake.answer))} for {blank.label}:")
    return (_HTML.paragraph(f"{sign} {remark}") for remark, sign in signs.items())


def _begin(item: etree._Element, kind: str, question: Question, text: str) -> tuple[etree._Element, etree._Element]:
    """Add what every item has, and give its `presentation` and `resprocessing`."""
    if len(text) > _LONGEST_TEXT:
        raise UsageError(
            f"{question.title}: the question takes {len(text):,} characters of HTML, and Canvas has room for"
            f" {_LONGEST_TEXT:,}",
            "Make the problem smaller, or write it as a sheet or for Moodle.",
        )
    metadata = add(item, "itemmetadata/qtimetadata")
    for label, entry in {"question_type": kind, "points_possible": str(question.points)}.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    presentation, processing = add(item, "presentation"), add(item, "resprocessing")
    _add_html(presentation, f"<div>{text}</div>")
    add(processing, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return presentation, processing


def _always(processing: etree._Element) -> etree._Element:
    condition = add(processing, "respcondition", **{"continue": "Yes"})
    add(condition, "conditionvar/other")
    return condition


def _add_feedback(item: etree._Element, condition: etree._Element, ident: str, markup: str) -> None:
    add(condition, "displayfeedback", feedbacktype="Response", linkrefid=ident)
    _add_html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), markup)


def _add_html(parent: etree._Element, markup: str) -> None:
    add(parent, "material/mattext", markup, texttype="text/html")


def _fitted(blocks: Sequence[str]) -> str:
    """As many of the first blocks as a comment has room for."""
    if len(whole := "".join(blocks)) <= _LONGEST_COMMENT:
        return whole
    kept, ending = "", _HTML.paragraph("The rest is longer than Canvas allows a comment to be.")
    for block in blocks:
        if len(kept) + len(block) + len(ending) > _LONGEST_COMMENT:
            break
        kept += block
    return kept + ending
