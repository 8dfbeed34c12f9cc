from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import workings as wk
from workings.web import cards
from workings.web.examples import example_for
from workings.web.exhibits import open_exhibits

LINES = ["बिल्ली दूध पीती है।", "कुत्ता पानी पीता है।", "call __init__ with 64 coffee cups"] * 5
ARABIC = ["شرب الولد قهوة ساخنة", "طلب الرجل قهوة باردة"]
TAGGED = [("the", "DET", 2, "det"), ("dog", "NOUN", 3, "nsubj"), ("runs", "VERB", 0, "root")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    wk.Index.train(LINES).save(folder / "index.wk")
    wk.Vectors.train(LINES, algorithm="ppmi", min_count=1).save(folder / "vectors.wk")
    wk.NgramModel.train(["some other text"], algorithm="mle", order=2).save(folder / "other.wk")
    return folder


@pytest.fixture(scope="module")
def explorer(folder, serving):
    with serving(folder) as address:
        yield address


def explore(page, address, text):
    """The text is in the address, so no example can arrive in the middle of typing it."""
    page.goto(f"{address}#page=explore&text={quote(text)}")
    expect(page.locator("#text")).to_have_value(text)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def test_an_index_gives_the_example_and_serves_only_the_models_of_its_text(folder):
    exhibits = open_exhibits([folder])
    assert example_for(exhibits, 0)["text"] in LINES[:2]
    assert exhibits["vectors.wk"].evidence is exhibits["index.wk"].model
    assert exhibits["other.wk"].evidence is None


def test_any_word_with_a_vector_is_found_and_a_missing_one_gets_spellings(folder):
    card = cards.neighbors_card(open_exhibits([folder])["vectors.wk"], "__init__ 64 cofee", [], 3, True)
    assert [each["word"] for each in card["lists"]] == ["__init__", "64"]
    assert card["missing"] == [{"word": "cofee", "spellings": ["coffee"]}]


def test_typed_text_is_neither_cut_nor_refilled(explorer, page, assert_accessible):
    page.goto(f"{explorer}#page=explore")
    expect(page.locator(".card-answer")).to_have_count(3)
    assert_accessible(page)
    page.fill("#text", "coffee " * 200)
    expect(page.locator("#explore .notice")).to_contain_text("1,400 characters")
    expect(page.locator("#text")).to_have_value("coffee " * 200)
    page.fill("#text", "")
    page.get_by_label("Word or phrase").fill("दूध")
    expect(page.locator(".concordance li")).to_have_count(5)
    expect(page.locator("#text")).to_have_value("")


def test_a_saved_page_has_the_workings_of_folded_cards_and_markup_stays_text(explorer, page, tmp_path):
    text = "coffee </textarea></script><img src=x onerror=alert(1)> <!-- &amp;"
    explore(page, explorer, text)
    expect(page.locator(".card-answer")).to_have_count(3)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this view").click()
    download.value.save_as(tmp_path / "saved.html")
    page.goto((tmp_path / "saved.html").as_uri())
    expect(page.locator("#text")).to_have_value(text)
    for name in ("index.wk", "vectors.wk", "other.wk"):
        folded = page.locator(f'[data-model="{name}"] details.saved-only')
        expect(folded.locator(".working").first).to_be_hidden()
        folded.locator("summary").first.click()
        expect(folded.locator(".working").first).to_be_visible()
    assert "onerror" in page.locator('[data-model="other.wk"]').inner_text()
    assert page.locator("img").count() == 0


def exhibit_of(model, folder):
    model.save(folder / "model.wk")
    return open_exhibits([folder / "model.wk"])


@pytest.fixture
def treebank(tmp_path):
    rows = [
        f"{place}\t{word}\t{word}\t{tag}\t_\tMood=Ind\t{head}\t{relation}\t_\t_\n"
        for place, (word, tag, head, relation) in enumerate(TAGGED, 1)
    ]
    path = tmp_path / "tiny.conllu"
    path.write_text(("".join(rows) + "\n") * 20, "utf-8")
    return path


@pytest.mark.parametrize("algorithm", ["perceptron", "hmm"])
def test_a_tagger_gives_an_example_and_leads_in_plain_words(algorithm, treebank, tmp_path):
    exhibits = exhibit_of(wk.Tagger.train(treebank, algorithm=algorithm), tmp_path)
    assert sorted(example_for(exhibits, 0)["text"].split()) == ["dog", "runs", "the"]
    answer = cards.lead_card(exhibits["model.wk"], "the dog runs", False)["answer"]
    assert answer == "“the” is a determiner, “dog” is a noun, “runs” is a verb."


def test_a_grammar_gives_an_example_and_leads_in_plain_words(tmp_path):
    exhibits = exhibit_of(wk.Grammar.from_text("S -> NP 'runs'\nNP -> 'the' 'dog'"), tmp_path)
    assert example_for(exhibits, 0)["text"] == "the dog runs"
    answers = [cards.lead_card(exhibits["model.wk"], text, False)["answer"] for text in ("the dog runs", "the cat")]
    assert answers == [
        "The sentence has 2 main parts: “the dog” + “runs”.",
        "The grammar has no tree for these words. No rule has “cat”.",
    ]


def test_a_classifier_gives_the_words_of_each_label_in_turn(tmp_path):
    exhibits = exhibit_of(wk.Classifier.train(["it is awful", "it is lovely"] * 10, ["bad", "good"] * 10), tmp_path)
    assert [example_for(exhibits, number)["text"].split()[0] for number in range(3)] == ["awful", "lovely", "awful"]


def test_a_correction_is_marked_with_what_was_typed(tmp_path):
    exhibit = exhibit_of(wk.Speller.train(LINES * 4), tmp_path)["model.wk"]
    stretches = cards.lead_card(exhibit, "64 cofee cups", False)["stretches"]
    assert [each for each in stretches if each["label"]] == [{"text": "coffee", "label": "was cofee"}]


def test_subword_vectors_compose_a_new_word(tmp_path):
    vectors = wk.Vectors.train(LINES, char_ngrams=(3, 4), min_count=1, dim=8, buckets=1000)
    card = cards.neighbors_card(exhibit_of(vectors, tmp_path)["model.wk"], "coffees cups", [], 3, True)
    assert [(each["word"], each["is_composed"]) for each in card["lists"]] == [("coffees", True), ("cups", False)]
    assert card["working"] and not card["missing"]


def test_vectors_from_another_tool_have_a_card(tmp_path):
    (tmp_path / "other.vec").write_text("3 2\ntea 1 0\ncoffee 0.8 0.6\nstone 0 1\n", "utf-8")
    card = cards.neighbors_card(open_exhibits([tmp_path / "other.vec"])["other.vec"], "Tea, cofee", [], 1, True)
    assert card["lists"][0]["neighbors"] == [{"word": "coffee", "cosine": pytest.approx(0.8)}]
    assert card["missing"] == [{"word": "cofee", "spellings": ["coffee"]}]


def test_a_hidden_card_stays_hidden_until_it_is_chosen_again(explorer, page):
    explore(page, explorer, "coffee")
    card = page.locator('[data-model="vectors.wk"]')
    card.get_by_role("button", name="Hide ").click()
    page.reload()
    page.get_by_text("Choose the cards (2 of 3 shown)").click()
    expect(card).to_have_count(0)
    page.locator("#models input:not(:checked)").click()
    expect(card.locator(".card-answer")).to_be_visible()


def test_arabic_lines_run_from_the_right_and_can_be_sorted_and_lengthened(tmp_path, serving, page):
    wk.Index.train(ARABIC * 6).save(tmp_path / "index.wk")
    with serving(tmp_path) as address:
        explore(page, address, "قهوة")
        lines = page.locator(".concordance p[dir=rtl]")
        expect(lines).to_have_count(8)
        page.get_by_role("button", name="More lines").click()
        expect(lines).to_have_count(12)
        page.get_by_label("Order").select_option("right")
        expect(lines.locator(".after")).to_contain_text(["باردة"] * 6 + ["ساخنة"] * 6)
        page.get_by_role("button", name="Fewer").click()
        expect(lines).to_have_count(8)


def test_without_models_the_page_says_how_to_get_some(serving, page, assert_accessible):
    with serving() as address:
        page.goto(f"{address}#page=explore")
        expect(page.locator(".no-models")).to_contain_text("workings build")
        assert_accessible(page)


def test_a_parser_gives_an_example(treebank, tmp_path):
    assert example_for(exhibit_of(wk.Parser.train(treebank), tmp_path), 0)["text"] == "the dog runs"


def test_an_entity_model_gives_names_as_its_example(tmp_path):
    (tmp_path / "names.iob").write_text("Ada\tB-PER\nsings\tO\nwell\tO\n\n" * 20, "utf-8")
    exhibits = exhibit_of(wk.EntityRecognizer.train(tmp_path / "names.iob"), tmp_path)
    assert example_for(exhibits, 0)["text"] == "Ada"


def test_a_token_on_a_card_opens_the_working_at_that_token(explorer, page, assert_accessible):
    explore(page, explorer, "some other text")
    card = page.locator("[data-model='other.wk']")
    expect(card.locator(".tokens [role=button]")).to_have_count(4)
    assert_accessible(page)
    card.locator(".tokens [role=button]").nth(2).press("Enter")
    expect(card.locator(".tokens [aria-pressed=true]")).to_contain_text("text")


def test_right_to_left_words_keep_their_places_in_an_answer(page, serving, tmp_path):
    wk.Vectors.train(ARABIC * 5, algorithm="ppmi", min_count=1).save(tmp_path / "vectors.wk")
    with serving(tmp_path) as address:
        page.goto(f"{address}#page=explore&text=الولد ساخنة")
        quotations = page.locator(".card-answer bdi")
        expect(quotations).to_have_count(4)
        page.add_style_tag(content=".card-answer { font-size: 8px !important; }")  # all on one line
        lefts = [quotation.bounding_box()["x"] for quotation in quotations.all()]
    assert lefts == sorted(lefts)
