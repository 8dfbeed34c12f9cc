import json

import numpy as np
import pandas as pd
import pytest

import workings as wk
from workings.explain.steps import Section


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("Helo, room 12!", "Hello, room 12!"),
        ("  the\tchese \u00a0and (rabit)…", "  the\tcheese \u00a0and (rabbit)…"),
        ("we ride a hose home\nwe paint a hose red", "we ride a horse home\nwe paint a house red"),
        ("a cafe of bread", "a café of bread"),
        ("a fine coeur", "a fine cœur"),
        ("I didnt go, and she cant go", "I didn't go, and she can't go"),
        ("He hasnt a dog", "He hasn't a dog"),
        ("I did'nt go, I diddn't go", "I didn't go, I didn't go"),
        ("It’s fun, and I didnt go", "It’s fun, and I didn’t go"),
        ("Thats a fine dog", "That's a fine dog"),
        ("He has alot of work", "He has a lot of work"),
        ("The dog jumped overthe fence", "The dog jumped over the fence"),
        ("it's some times fun", "it's sometimes fun"),
        ("He came from the farm in Febuary.", "He came from the farm in February."),
        ("He came form the farm", "He came from the farm"),
        ("a cafe\u0301e of bread", "a cafe\u0301 of bread"),
        ("the but\u00adterr", "the but\u00adter"),
        ("a ﬁnne dog", "a ﬁne dog"),
    ],
)
def test_only_the_wrong_letters_change(speller, typed, corrected):
    assert speller.correct(typed) == corrected


@pytest.mark.parametrize(
    "text",
    ["the Chese and CHESE", "https://a.org/chese chese@a.org", "chese2 /usr/chese @chese chese.txt", "中文 слово"],
)
def test_names_numbers_addresses_and_other_scripts_stay(speller, text):
    assert speller.correct(text) == text


@pytest.mark.parametrize("typed", ["wouldnt", "didn", "couldn", "hasnt", "doesnt", "cant", "didnt", "unsafe"])
def test_no_negation_is_deleted(typed):
    speller = wk.Speller.from_dictionary(
        dict.fromkeys(("would", "did", "could", "has", "does", "can", "safe"), 1000000.0)
    )
    assert speller.correct([typed, f"it {typed} go"], threshold=0) == [typed, f"it {typed} go"]
    assert speller.correct_words([typed], threshold=0) == [typed]


@pytest.mark.parametrize(
    "text", ["Fill in the form today.", "he banks on it while banking", "she ca n't go", "the dog, lol, is fun"]
)
def test_right_words_stay_though_the_corpus_lacks_them_or_has_a_commoner_one(speller, text):
    assert speller.correct(text) == text


def test_inflections_are_learned_in_any_language():
    stems = ["parl", "chant", "dans", "mont", "port"]
    corpus = [f"il {stem}ait et ils {stem}aient" for stem in stems] * 30 + ["il sautait"] * 30
    assert wk.Speller.train(corpus).correct("et ils sautaient et il sautiat") == "et ils sautaient et il sautait"


def test_a_frame_a_series_and_missing_values(speller):
    frame = pd.DataFrame({"id": [1, 2], "text": ["the chese", None]})
    assert speller.correct(frame) == speller.correct(frame["text"]) == ["the cheese", ""]


def test_the_threshold_is_how_sure_it_must_be(speller):
    assert speller.correct("the chese", threshold=1) == "the chese"


def test_pairs_teach_it_which_slips_are_likely():
    corpus = ["bat", "bad"] * 50
    for right, letter in (("bat", "t"), ("bad", "d")):
        pairs = [(f"{start}ak", f"{start}a{letter}") for start in "cfhlmps"]
        assert wk.Speller.train(corpus, errors=pairs).correct("bak") == right


def test_the_working_ranks_candidates_by_the_costs_that_decided(speller):
    [section] = [step for step in speller.explain("we paint a hose red").steps if isinstance(step, Section)]
    assert [row[0] for row in section.steps[0].rows[:2]] == ["house", "horse"]


@pytest.mark.parametrize(
    "text", ["He came form the farm in Febuary", "I didnt eat the chese, the chese", "some times alot", "chese"]
)
def test_every_working_adds_up_to_its_decision(speller, text):
    sections = [step for step in speller.explain(text).steps if isinstance(step, Section) and "→" in step.title]
    assert sections
    for section in sections:
        rows = section.steps[0].values()  # a candidate, its count, its costs, their total and its probability
        totals = np.array([sum(cost or 0 for cost in row[2:-2]) for row in rows])
        assert [row[-2] for row in rows] == pytest.approx(totals)
        assert [row[-1] for row in rows] == pytest.approx(np.exp(-totals) / np.exp(-totals).sum())
        assert rows[0][0] in speller.correct(text).lower()


def test_sentences_are_scored_by_their_word_errors(speller, run, tmp_path):
    speller.save(tmp_path / "speller.wk")
    rows = [
        "wrong\tright",
        "the chese, and the rabit\tThe cheese, and the rabbit",  # two errors, both removed
        "the dog qqq over\tthe dog jumped over",  # one stays
        "the chese of bread\tthe chese of bread",  # one is made
        "we ride a horse home\twe ride the horse home",  # one stays
    ]
    (tmp_path / "pairs.tsv").write_text("\n".join(rows))
    scores = json.loads(run("speller", "eval", "speller.wk", "pairs.tsv", "--json").out)
    assert (scores["errors_before"], scores["errors_after"], scores["errors_removed"]) == (4, 3, 0.25)
    assert scores["right_words_changed"] == pytest.approx(1 / 14)


def test_pairs_of_sentences_teach_their_words():
    pairs = [(f"a {start}ak, I said", f"a {start}ad, I said") for start in "cfhlmps"]
    assert wk.Speller.train(["bat", "bad"] * 50, errors=pairs).correct("bak") == "bad"


def test_commands(run, clean_text, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(clean_text), "utf-8")
    (tmp_path / "pairs.csv").write_text(
        "My;list\nRight;Typo;n\nCheese;Chese;1\n\nrabbit;rabit\nsleep;zzzzzz\nstorm;strom"
    )
    assert run("speller", "train", "corpus.txt", "--errors", "pairs.csv", "-o", "speller.wk").status == 0
    assert run("speller", "correct", "speller.wk", stdin="the chese\n\nrabit").out == "the cheese\n\nrabbit\n"
    assert json.loads(run("speller", "eval", "speller.wk", "pairs.csv", "--json").out)["accuracy"] == 0.75
    (tmp_path / "notes.csv").write_text("id,text\n007,the chese\n")
    assert run("speller", "correct", "speller.wk", "notes.csv").out == "id,text,corrected\n007,the chese,the cheese\n"


@pytest.mark.parametrize("stem", ["traumatic", "febrile", "typical"])
def test_a_negating_prefix_is_neither_cut_off_nor_dropped(stem):
    speller = wk.Speller.train([f"it was a {stem} case", "it was a bit cold"] * 50)
    assert speller.correct([f"it was a{stem}", "it was abit cold"], threshold=0) == [
        f"it was a{stem}",
        "it was a bit cold",
    ]


def test_a_word_stays_if_two_corrections_are_level():
    corpus, text = ["we saw the blank there", "we saw the blink there"], "we saw the blnk there"
    assert wk.Speller.train(corpus * 50).correct(text) == text
    assert wk.Speller.train(corpus[:1] * 50).correct(text) == corpus[0]


def test_one_edit_beats_two_to_a_commoner_word():
    speller = wk.Speller.train(["it is refined"] * 200 + ["it is refund"] * 20, errors=[("opend", "opened")] * 20)
    assert speller.correct("it is refnd") == "it is refund"


def test_a_listed_misspelling_is_not_taken_for_an_inflection(clean_text):
    assert wk.Speller.train(clean_text).correct("he banks on it") == "he banks on it"
    assert wk.Speller.train(clean_text, errors=[("banks", "bank")]).correct("They banks on it") == "They bank on it"


@pytest.mark.parametrize(
    "columns",
    [
        {"a": ["chese", "zzzzzz"], "b": ["cheese", "sleep"]},
        {"id": [1, 2], "correct": ["cheese", "sleep"], "misspelling": ["chese", "zzzzzz"]},
    ],
)
def test_pairs_in_a_data_frame(speller, columns):
    frame = pd.DataFrame(columns)
    assert speller.evaluate(frame).accuracy == 0.5
    assert wk.Speller.from_dictionary(["cheese"], errors=frame).card.data["error_pairs"] == 2


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"a": ["x"], "b": ["y"], "c": ["z"]}, "which two columns"),
        ({"wrong": ["chese", None], "right": ["cheese", "dog"]}, "row 2"),
        ({"wrong": [], "right": []}, "no pairs"),
    ],
)
def test_a_frame_that_is_not_of_pairs_is_refused(speller, columns, cause):
    with pytest.raises(wk.FormatError, match=cause):
        speller.evaluate(pd.DataFrame(columns))
