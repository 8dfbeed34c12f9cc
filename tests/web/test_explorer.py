import http.client
import json
import re
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from samples import labelled, prose, trees

import workings as wk
from workings.teaching.marking.feedback import points_text

MARKUP = "The <img src=x onerror=alert(1)> cat </script><b>watched</b> the dog."
SLOW, QUICK = (f'kind = "edit-distance"\nsource = "{word}"\ntarget = "cat"' for word in ("zebra", "quail"))


@pytest.fixture(scope="module")
def server(tmp_path_factory, small_treebank):
    folder = tmp_path_factory.mktemp("models")
    wk.build(prose(), folder)
    others = {
        "<i>pieces": wk.Tokenizer.train(prose(), algorithm="wordpiece"),
        "topics": wk.Classifier.train(*labelled(99)),
    }
    others |= {"hmm": wk.Tagger.train(small_treebank[0], algorithm="hmm"), "parser": wk.Parser.train(small_treebank[0])}
    for name, model in (others | {"grammar": wk.Grammar.train(trees()), "speller": wk.Speller.train(prose())}).items():
        model.save(folder / f"{name}.wk")
    with subprocess.Popen(
        [sys.executable, "-m", "workings", "serve", folder, "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def explorer(serving):
    """With no models, which the frame does not need."""
    with serving() as address:
        yield address


def ask(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(server).netloc)
    connection.request(
        "POST" if body else "GET", path, body and json.dumps(body), {"Content-Type": "application/json", **headers}
    )
    response = connection.getresponse()
    return response.status, json.load(response)


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def open_problem(page, explorer, problem):
    page.goto(f"{explorer}#{urlencode({'page': 'solve', 'tab': 'text', 'problem': problem})}")
    expect(page.locator(".drawn table:visible").first).to_be_visible()
    return page.get_by_label("Problem, in TOML")


def open_saved(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(path)
    page.goto(path.as_uri())


def test_back_and_the_tabs_lose_nothing(explorer, page):
    problem = open_problem(page, explorer, SLOW)
    entries = page.evaluate("history.length")
    problem.fill(QUICK)
    assert page.evaluate("history.length") == entries
    tab(page, "Practice")
    box = page.locator(".grid input").first
    box.fill("77")
    page.get_by_role("button", name="Another question").click()
    expect(box).to_have_value("")
    page.go_back()
    expect(box).to_have_value("77")
    page.reload()
    tab(page, "Solve")
    expect(problem).to_have_value(QUICK)
    tab(page, "Practice")
    expect(box).to_have_value("77")


@pytest.mark.parametrize("damage", ["page=%E0&hide=[", "page=practice&topic=no&seed=1e999", "page=solve&view.x={"])
def test_a_damaged_address_opens_a_view(explorer, page, damage):
    page.goto(f"{explorer}#{damage}")
    expect(page.locator(".working").first).to_be_visible()


def test_an_outdated_call_is_marked_and_cancelled_and_save_waits(explorer, page):
    problem = open_problem(page, explorer, QUICK)
    page.route("**/api/**", lambda route: None if "zebra" in (route.request.post_data or "") else route.fallback())
    with page.expect_request("**/api/**"):
        problem.fill(SLOW)
    expect(page.get_by_text("Updating…")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this view").click()
        with page.expect_event("requestfailed"):
            problem.fill(QUICK.replace("quail", "okapi"))
    saved = download.value.path().read_text("utf-8")
    assert "okapi" in saved and "quail" not in saved and "no result for this" not in saved


def test_a_lost_server_is_said_and_old_results_are_not_saved(explorer, page, assert_accessible):
    problem = open_problem(page, explorer, QUICK)
    page.context.set_offline(True)
    problem.fill(SLOW)
    expect(page.get_by_text("The server is not answering")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    saved = download.value.path().read_text("utf-8")
    assert "zebra" in saved and "quail" not in saved and "no result for this" in saved
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".outdated, .banner")).to_have_count(0)


def test_a_step_survives_a_reload_and_goes_on_in_the_saved_page(explorer, page, tmp_path):
    open_problem(page, explorer, f"# {MARKUP}\n{QUICK}")
    for _ in range(2):
        page.get_by_role("button", name="Next").first.click()
    place = page.locator("td.current").first.get_attribute("data-at")
    page.reload()
    expect(page.locator("td.current").first).to_have_attribute("data-at", place)
    open_saved(page, tmp_path / "saved.html")
    expect(page.locator("td.current").first).to_have_attribute("data-at", place)
    assert MARKUP in page.get_by_label("Problem, in TOML").input_value() and not page.locator("img").count()
    page.get_by_role("button", name="Next").first.click()
    expect(page.locator("td.current").first).not_to_have_attribute("data-at", place)


def test_hints_are_the_terminals_and_are_saved_with_the_answers(explorer, page, tmp_path, assert_accessible):
    [question] = wk.practice("viterbi")
    first, second = question._turns()[:2]
    page.goto(f"{explorer}#page=practice&topic=viterbi")
    box = page.get_by_role("textbox", name=question.blanks[first.blank].label, exact=True)
    box.fill("77")
    page.get_by_role("textbox", name=question.blanks[second.blank].label, exact=True).press("?")
    expect(page.locator(".hints")).to_contain_text(second.hints[0][0])
    page.get_by_role("button", name="Hint").click()
    page.get_by_text("Give up").click()
    assert_accessible(page)
    open_saved(page, tmp_path / "saved.html")
    expect(page.locator(".hints")).to_contain_text(second.hints[1][0])
    expect(page.locator(".solution table").first).to_be_visible()
    page.get_by_role("button", name="Check").click()
    expect(box).to_have_attribute("aria-invalid", "true")


def test_the_api_page_calls_the_api(explorer, page, assert_accessible):
    page.goto(f"{explorer}#page=api")
    page.get_by_text("POST /api/solve", exact=True).click()
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("pre")).to_contain_text('"length": 5')
    assert_accessible(page)


def test_practice_is_marked_on_the_server_and_on_a_static_page(explorer, page, tmp_path, assert_accessible):
    [question] = wk.practice("edit-distance", seed=3)
    wk.write_exercises(tmp_path / "quiz.html", "edit-distance", seed=3, format="page", title=MARKUP)
    answers = ["999", *(blank.answer for blank in question.blanks[1:])]
    marking = question.mark(answers)
    for address in (f"{explorer}#page=practice&topic=edit-distance&seed=3", (tmp_path / "quiz.html").as_uri()):
        page.goto(address)
        for blank, answer in zip(question.blanks, answers, strict=True):
            page.get_by_role("textbox", name=blank.label, exact=True).fill(answer)
        page.keyboard.press("Enter")
        expect(page.locator(".score")).to_have_text(points_text(marking.points, question.points))
        expect(page.locator(".calculation")).to_contain_text(marking.calculation[0])
        assert_accessible(page)
    asked = {"topic": "edit-distance", "seed": 3, "answers": [answers]}
    assert ask(explorer, "/api/mark", asked)[1] == [[False, *[True] * (len(answers) - 1)]]
    assert ask(explorer, "/api/feedback", asked)[1] == json.loads(json.dumps([marking.to_dict()]))


def test_guards(server, small_treebank):
    assert ask(server, "/api/explain", {"model": "topics.wk", "text": "soup"})[1]["result"]["label"] == "food"
    assert ask(server, "/api/models", Host="example.org")[0] == 400
    assert ask(server, "/api/solve", {"problem": "x" * 70_000})[0] == 413
    assert ask(server, "/api/explain", {"model": "lm.wk", "text": "x" * 2000})[0] == 422
    assert ask(server, "/../server.py")[0] == 404
    for path, body in {
        "explain": {"model": str(small_treebank[0]), "text": ""},
        "practice": {"topic": str(small_treebank[0])},
    }.items():
        assert "there is no" in ask(server, f"/api/{path}", body)[1]["error"]
