import http.client
import json
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from samples import labelled, prose, trees

import workings as wk
from workings.teaching.marking.feedback import points_text

MARKUP = "The <img src=x onerror=alert(1)> cat </script><b>watched</b> the dog."
expect.set_options(timeout=60_000)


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


def card(page, name):
    return page.locator("article", has=page.locator("h2", has_text=name))


def ask(server, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(server).netloc)
    connection.request(
        "POST" if body else "GET", path, body and json.dumps(body), {"Content-Type": "application/json", **headers}
    )
    response = connection.getresponse()
    return response.status, json.load(response)


def test_markup_stays_text_in_a_view_its_bookmark_and_its_saved_page(server, page, tmp_path):
    page.goto(server)
    page.get_by_label("Text", exact=True).fill(MARKUP)
    expect(card(page, "topics.wk")).to_contain_text("onerror")
    page.reload()
    expect(page.locator("#explore article")).to_have_count(9)
    expect(page.locator(".map svg")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this view").click()
    download.value.save_as(tmp_path / "saved.html")
    for _ in range(2):
        assert page.locator("img, h2 i, .error").count() == 0 and "onerror" in card(page, "parser.wk").inner_text()
        page.goto((tmp_path / "saved.html").as_uri())
    card(page, "parser.wk").get_by_role("button", name="From the start").click()
    expect(card(page, "parser.wk").locator("output").first).to_contain_text("Step 1 of")


def test_a_token_opens_its_counts_by_keyboard(server, page):
    page.goto(f"{server}#text=The cat barks")
    lm = card(page, "lm.wk")
    lm.locator(".tokens > span").nth(1).press("Enter")
    expect(lm.locator("details:visible")).to_have_count(1)
    expect(lm.locator("details:visible")).to_contain_text("The ␣cat")


def test_a_trellis_steps_both_ways_and_shows_its_source(server, page):
    page.goto(f"{server}#page=solve&kind=viterbi")
    following = page.get_by_role("button", name="Next")
    for _ in range(3):
        following.click()
    expect(page.locator("td.source")).to_have_count(2)
    assert (
        page.locator(".current").get_attribute("data-at"),
        page.locator("td.source").first.get_attribute("data-at")[-1],
    ) == ("0,2", "1")
    following.press("ArrowLeft")
    expect(page.locator(".current")).to_have_attribute("data-at", "1,1")
    page.get_by_role("button", name="TOML").click()
    page.get_by_label("Problem, in TOML").fill('kind = "<img src=x>"')
    expect(page.get_by_role("alert")).to_contain_text("<img-src=x>")


def test_practice_is_marked_on_the_server_and_on_a_static_page(server, page, tmp_path):
    [question] = wk.practice("edit-distance", seed=3)
    wk.write_exercises(tmp_path / "quiz.html", "edit-distance", seed=3, format="page", title=MARKUP)
    answers = ["999", *(blank.answer for blank in question.blanks[1:])]
    marking = question.mark(answers)
    for address in (f"{server}#page=practice&topic=edit-distance&seed=3", (tmp_path / "quiz.html").as_uri()):
        page.goto(address)
        for blank, answer in zip(question.blanks, answers, strict=True):
            page.get_by_role("textbox", name=blank.label, exact=True).fill(answer)
        page.keyboard.press("Enter")
        expect(page.locator(".score")).to_have_text(points_text(marking.points, question.points))
        expect(page.locator(".calculation")).to_contain_text(marking.calculation[0])
    asked = {"topic": "edit-distance", "seed": 3, "answers": [answers]}
    assert ask(server, "/api/mark", asked)[1] == [[False, *[True] * (len(answers) - 1)]]
    assert ask(server, "/api/feedback", asked)[1] == json.loads(json.dumps([marking.to_dict()]))


def test_the_api_page_calls_the_api(server, page):
    page.goto(f"{server}#page=api")
    card(page, "/api/solve").get_by_role("button").click()
    expect(card(page, "/api/solve").locator("pre")).to_contain_text('"length": 5')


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
