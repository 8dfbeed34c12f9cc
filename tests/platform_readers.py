"""Read and mark quizzes by the platforms' own rules. This shares no code with the writers."""

import html
import io
import re
import zipfile
from dataclasses import dataclass

import lxml.html
from lxml import etree

QTI = {"q": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}
CLOZE = re.compile(r"\{(\d*):([A-Z_]+):(.+?)(?<!\\)\}")
ALTERNATIVE = re.compile(r"(=|%0%)(.+?)(?:(?<![\\&])#(.*))?")


@dataclass
class Alternative:
    is_right: bool
    answer: str
    feedback: str


@dataclass
class ClozeBox:
    weight: int
    kind: str
    alternatives: list[Alternative]

    def match(self, typed):
        return next((each for each in self.alternatives if self._fits(each.answer, typed)), None)

    def takes(self, typed):
        return bool((found := self.match(typed)) and found.is_right)

    def _fits(self, answer, typed):
        if self.kind == "NUMERICAL":
            value, tolerance = map(float, answer.split(":"))
            return abs(float(typed) - value) <= tolerance
        flags = re.NOFLAG if self.kind == "SHORTANSWER_C" else re.IGNORECASE
        literals = (re.escape(part.replace(r"\*", "*")) for part in re.split(r"(?<!\\)\*", answer))
        return re.fullmatch(".*".join(literals), typed.strip(), flags) is not None


def _unescaped(text):
    return html.unescape(text or "").replace(r"\}", "}").replace(r"\#", "#")


def cloze_boxes(text):
    boxes = []
    for weight, kind, body in CLOZE.findall(text):
        parts = [ALTERNATIVE.fullmatch(part).groups() for part in body.split("~")]
        alternatives = [Alternative(sign == "=", _unescaped(answer), _unescaped(note)) for sign, answer, note in parts]
        boxes.append(ClozeBox(int(weight), kind, alternatives))
    return boxes


def moodle_categories(content):
    """Each category's path, with the questions that follow it."""
    categories = {}
    for element in etree.fromstring(content).iterfind("question"):
        if element.get("type") == "category":
            questions = categories.setdefault(element.findtext("category/text"), [])
        else:
            questions.append(element)
    return categories


def canvas_assessment(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    [resource] = etree.fromstring(archive.read("imsmanifest.xml")).iterfind("{*}resources/{*}resource")
    assert resource.get("type") == "imsqti_xmlv1p2"
    return etree.fromstring(archive.read(resource.find("{*}file").get("href"))).find("q:assessment", QTI)


def canvas_items(content):
    return canvas_assessment(content).findall(".//q:item", QTI)


def canvas_text(item):
    return item.findtext("q:presentation/q:material/q:mattext", namespaces=QTI)


def canvas_blanks(item):
    """The texts that each blank takes, in lower case, by the name that stands in brackets in the question."""
    return {
        response.get("ident").removeprefix("response_"): [
            text.text.lower() for text in response.iterfind(".//q:response_label//q:mattext", QTI)
        ]
        for response in item.iterfind(".//q:response_lid", QTI)
    }


def canvas_comments(item):
    return {each.get("ident"): "".join(each.itertext()).strip() for each in item.iterfind("q:itemfeedback", QTI)}


def visible_text(markup):
    return lxml.html.fragment_fromstring(markup, create_parent=True).text_content()
