import pytest
from playwright.sync_api import expect

import workings as wk
from workings.web import cards
from workings.web.examples import example_for
from workings.web.exhibits import open_exhibits

LINES = ["बिल्ली दूध पीती है।", "कुत्ता पानी पीता है।", "call __init__ with 64 coffee cups"] * 5


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    wk.Index.train(LINES).save(folder / "index.wk")
    wk.Vectors.train(LINES, algorithm="ppmi", min_count=1).save(folder / "vectors.wk")
    wk.NgramModel.train(["some other text"], algorithm="mle", order=2).save(folder / "other.wk")
    return folder


def test_an_index_gives_the_example_and_serves_only_the_models_of_its_text(folder):
    exhibits = open_exhibits([folder])
    assert example_for(exhibits, 0)["text"] in LINES[:2]
    assert exhibits["vectors.wk"].evidence is exhibits["index.wk"].model
    assert exhibits["other.wk"].evidence is None


def test_any_word_with_a_vector_is_found_and_a_missing_one_gets_spellings(folder):
    card = cards.neighbors_card(open_exhibits([folder])["vectors.wk"], "__init__ 64 cofee", [], 3, True)
    assert [each["word"] for each in card["lists"]] == ["__init__", "64"]
    assert card["missing"] == [{"word": "cofee", "spellings": ["coffee"]}]


def test_typed_text_is_neither_cut_nor_refilled(folder, serving, page, assert_accessible):
    with serving(folder) as address:
        page.goto(f"{address}#page=explore")
        expect(page.locator(".card-answer")).to_have_count(3)
        assert_accessible(page)
        page.fill("#text", "coffee " * 200)
        expect(page.locator("#explore .notice")).to_contain_text("1,400 characters")
        expect(page.locator("#text")).to_have_value("coffee " * 200)
        page.fill("#text", "")
        page.get_by_label("Word or phrase").fill("दूध")
        expect(page.locator(".concordance li")).to_have_count(5)
        expect(page.locator("#text")).to_have_value("")
