"""The page that marks itself: it marks as Python does, and can be used."""

import io
import json
import re
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from playwright.sync_api import expect
from samples import ANSWERS, CUTS

import workings as wk
from workings.cli.quiz import ask_all
from workings.teaching import catalog
from workings.teaching.marking.answers import TOLERANCE, atoms, is_right
from workings.teaching.marking.feedback import points_text
from workings.teaching.marking.follow_through import OPERATIONS, Follower
from workings.teaching.outputs import quiz_page

SIGNS = [*" ,;.-−+/|()[]{}'\"%=^×→·0159eE²⁻½∞“”İΣ😀\\\t\u00a0\u200b", "->", ", ", "10^", ",000", "inf", "e-3", "##"]
OPTIONS = [{"text": f"<b>claim {n}", "right": n < 2, "reason": f"<img src=x> {n}"} for n in range(4)]
CHOICE = {"kind": "choice", "question": "Which?", "options": OPTIONS}

RESPONSES = {
    "Right.": "right",
    "That follows": "follows",
    "No.": "wrong",
    "Partly": "partly right",
    "It is": "unanswered",
}


@pytest.fixture
def marker(page):
    page.add_script_tag(content=quiz_page.script())
    return page


@pytest.fixture
def post(page):
    with subprocess.Popen([sys.executable, "-m", "workings", "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            address = re.search(r"http://[^/\s]+", server.stdout.readline().decode())[0]
            yield lambda path, **body: page.request.post(address + path, data=body).json()
        finally:
            server.terminate()


def garbled(text, random):
    for _ in range(random.choice([0, 1, 1, 2, 3])):
        at = random.randint(0, len(text))
        text = text[:at] + random.choice([*SIGNS, ""]) + text[at + random.randint(0, 1) :]
    return text


def number_as_typed(number, random):
    number = number * random.choice([1, 1, 1, 1, 1.004, 1.005, 0.995, 1.006])
    forms = [f"{number:.3g}", f"{number:.15g}", f"{number:,.4f}", f"{number:.4%}", f"{number:.3e}"]
    forms += [f"{number:.4g}".replace(".", ","), f"{number:.3e}".replace("e", " × 10^")]
    return random.choice(forms)


def as_typed(answer, random):
    items = [atom if isinstance(atom, str) else number_as_typed(atom, random) for atom in answer]
    text = random.choice([" ", " ", ", ", ",", "; ", "-", " → ", "", " + "]).join(items)
    return random.choice([text, text, text, f"[{text}]", f"{text}.", text.upper(), repr(items)])


def attempt(question, random):
    """By a student who slips, is confused, follows their own values, skips blanks, and types in many ways."""
    follower, answers = Follower(question.scheme), [""] * len(question.blanks)
    for turn in question.scheme.turns:
        blank = question.blanks[turn.blank]
        follower.work(turn)
        right = random.choice(follower.following(turn) or blank.accepted)
        slip = [atom if isinstance(atom, str) else atom + random.choice([-1, 0.1, 1, 1e200]) for atom in right]
        confused = [each for some in follower.mistaken(turn).values() for each in some]
        mistake = random.choice([slip, *confused, *(mistake.answer for mistake in blank.mistakes)])
        text = as_typed(random.choice([right, right, right, slip, mistake]), random)
        if blank.choices:
            text = " ".join(letter for letter in "ABCDEFGH"[: len(blank.choices)] if random.random() < 0.4)
        elif random.random() < 0.2:
            text = random.choice([garbled(text, random), "", "0"])
        answers[turn.blank] = text
        follower.take(turn, text, is_right=blank.mark(text))
    return answers


def test_the_page_reads_answers_as_python_does(marker):
    random = Random(0)
    known = [(typed, atoms(right), "values") for typed, right, _ in ANSWERS] + [case[:3] for case in CUTS]
    cases = known + [(garbled(typed, random), right, form) for typed, right, form in known for _ in range(150)]
    data = [(typed, [quiz_page.atoms_data(right)], form, TOLERANCE) for typed, right, form in cases]
    on_page = marker.evaluate("cases => JSON.parse(cases).map((each) => +isRight(...each)).join('')", json.dumps(data))
    for (typed, right, form), verdict in zip(cases, on_page, strict=True):
        assert is_right(typed, [right], form) == int(verdict), (typed, right, form)
    assert on_page.count("1") > 2000
    assert set(marker.evaluate("Object.keys(OPERATIONS)")) == set(OPERATIONS)


def marked_on_page(marker, data, attempts):
    mark_all = """data => {
        const [question, attempts] = JSON.parse(data);
        return JSON.stringify(attempts.map((answers) => markQuestion(question, answers)));
    }"""
    return json.loads(marker.evaluate(mark_all, json.dumps([data, attempts], allow_nan=False)))


def marked_in_terminal(out, question):
    """The verdicts in the order of the blanks, read from what follows each prompt."""
    verdicts = {}
    for turn in question.scheme.turns:
        out = out.split(f"\n{question.blanks[turn.blank].label}? ", 1)[1]
        verdicts[turn.blank] = next(verdict for words, verdict in RESPONSES.items() if out.startswith(words))
    return [verdicts[number] for number in sorted(verdicts)]


def test_the_page_the_terminal_and_the_server_mark_alike(marker, post, monkeypatch, capsys):
    random, seen = Random(1), Counter()
    for kind in catalog.KINDS:
        [question], [data] = wk.practice(kind), post("/api/practice", topic=kind)
        attempts = [attempt(question, random) for _ in range(max(1, len(question.blanks) - 2))]
        for answers, on_page in zip(attempts, marked_on_page(marker, data, attempts), strict=True):
            [served] = post("/api/feedback", topic=kind, answers=[answers])
            assert on_page == served | {"points": pytest.approx(served["points"])}, (kind, answers)
            typed = "".join(f"{answers[turn.blank]}\n" for turn in question.scheme.turns)
            monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
            ask_all([question], seed=0)
            out = capsys.readouterr().out
            verdicts = [mark["verdict"] for mark in served["marks"]]
            assert marked_in_terminal(out, question) == verdicts, (kind, answers)
            assert out.splitlines()[-1].startswith(points_text(served["points"], served["out_of"]))
            seen.update(verdicts)
    assert seen.total() > 1500 and min(seen[verdict] for verdict in ("right", "follows", "wrong")) > 100, seen


def test_the_page_marks_every_kind_as_python_does(marker):
    random, seen = Random(0), Counter()
    for question in (question for kind in catalog.KINDS for question in wk.practice(kind, count=2)):
        attempts = [attempt(question, random) for _ in range(12)]
        attempts += [[filler] * len(question.blanks) for filler in ("0", "0.5") if not question.blanks[0].choices]
        on_page = marked_on_page(marker, quiz_page.as_data(question), attempts)
        for answers, found in zip(attempts, on_page, strict=True):
            expected = json.loads(json.dumps(question.mark(answers).to_dict()))
            assert found == expected | {"points": pytest.approx(expected["points"])}, (question.title, answers)
            seen.update("named" if mark["remarks"] else mark["verdict"] for mark in found["marks"])
    assert all(seen[verdict] > 100 for verdict in ("right", "follows", "wrong", "unanswered", "named")), seen


def test_a_table_is_filled_by_keyboard_and_kept_for_its_own_quiz(page, tmp_path):
    path, problem = tmp_path / "quiz.html", {"kind": "edit-distance", "source": "in", "target": "execution"}
    wk.write_exercises(path, problem, format="page")
    [question] = wk.practice(problem)
    page.goto(path.as_uri())
    first = page.locator(".grid").get_by_role("textbox", name=question.blanks[0].label, exact=True)
    first.focus()
    for answer in ["77", *(blank.answer for blank in question.blanks[1:])]:
        page.keyboard.insert_text(answer)
        page.keyboard.press("Enter")
    page.reload()
    expect(first).to_have_value("77")
    expect(page.locator("[aria-invalid=true]")).to_have_count(1)
    expect(page.get_by_role("status")).to_contain_text(f"The first wrong answer is for {question.blanks[0].label}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    wk.write_exercises(path, problem | {"target": "extension"}, format="page")
    page.reload()
    expect(page.get_by_role("textbox").first).to_have_value("")


def test_a_hint_is_never_for_a_box_marked_right(page, tmp_path):
    path, problem = tmp_path / "quiz.html", {"kind": "edit-distance", "source": "in", "target": "on"}
    wk.write_exercises(path, problem, format="page")
    [question] = wk.practice(problem)
    page.goto(path.as_uri())
    boxes = [page.get_by_role("textbox", name=blank.label, exact=True) for blank in question.blanks]
    hinted = page.locator(".hinted input")

    def check_and_hint():
        page.get_by_role("button", name="Check").click()
        page.get_by_role("button", name="Hint").click()

    boxes[0].fill("77")
    boxes[1].fill(question.blanks[1].answer)
    check_and_hint()
    expect(hinted).to_have_accessible_name(question.blanks[0].label)
    boxes[3].focus()
    check_and_hint()
    expect(hinted).to_have_accessible_name(question.blanks[3].label)
    for box, blank in zip(boxes, question.blanks, strict=True):
        box.fill(blank.answer)
    check_and_hint()
    expect(page.locator(".hints")).to_contain_text("Every answer is right")


def test_options_are_ticked_marked_and_cleared(page, tmp_path):
    wk.write_exercises(tmp_path / "quiz.html", CHOICE, CHOICE | {"options": OPTIONS[1:]}, format="page")
    page.goto((tmp_path / "quiz.html").as_uri())
    expect(page.get_by_role("radio")).to_have_count(3)
    expect(page.locator(".reason:visible")).to_have_count(0)
    page.get_by_role("checkbox", name="A. <b>claim 0").press("Space")
    page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".total")).to_have_text("In all: 1 of 4 points")
    expect(page.locator(".reason:visible")).to_have_text([re.compile("<img src=x>")] * 4)
    page.get_by_role("button", name="Clear").first.click()
    page.reload()
    expect(page.locator("input:checked")).to_have_count(0)
