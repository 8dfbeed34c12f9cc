import json

import pytest
from samples import prose

import workings as wk
from workings.explain.working import Section

CORPUS = [*prose(rare_words=0), *["Hello, room 12!", "we ride a horse home", "we paint a house red"] * 40]


@pytest.fixture(scope="module")
def speller():
    return wk.Speller.train(CORPUS)


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("Helo, room 12!", "Hello, room 12!"),  # H25
        ("  the\tchese \u00a0and (rabit)…", "  the\tcheese \u00a0and (rabbit)…"),
        ("we ride a hose home\nwe paint a hose red", "we ride a horse home\nwe paint a house red"),
        ("a cafe of bread", "a café of bread"),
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


def test_the_threshold_is_how_sure_it_must_be(speller):
    assert speller.correct("the chese", threshold=1) == "the chese"


def test_pairs_teach_it_which_slips_are_likely():
    corpus = ["bat", "bad"] * 50
    for right, letter in (("bat", "t"), ("bad", "d")):
        pairs = [(f"{start}ak", f"{start}a{letter}") for start in "cfhlmps"]
        assert wk.Speller.train(corpus, errors=pairs).correct("bak") == right


def test_the_working_ranks_candidates_by_the_costs_that_decided(speller):
    [section] = [step for step in speller.explain("we paint a hose red").steps if isinstance(step, Section)]
    ranking, edits = section.steps
    assert [row[0] for row in ranking.rows[:2]] == ["house", "horse"]
    assert all(sum(row[1:4]) == pytest.approx(row[4]) for row in ranking.rows)
    assert sum(row[3] for row in edits.rows) == pytest.approx(ranking.rows[0][1], abs=1e-4)


def test_commands(run, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(CORPUS), "utf-8")
    (tmp_path / "pairs.csv").write_text(
        "My;list\nRight;Typo;n\nCheese;Chese;1\n\nrabbit;rabit\nsleep;zzzzzz\nstorm;strom"
    )
    assert run("speller", "train", "corpus.txt", "--errors", "pairs.csv", "-o", "speller.wk").status == 0
    assert run("speller", "correct", "speller.wk", stdin="the chese\n\nrabit").out == "the cheese\n\nrabbit\n"
    assert json.loads(run("speller", "eval", "speller.wk", "pairs.csv", "--json").out)["accuracy"] == 0.75
    (tmp_path / "notes.csv").write_text("id,text\n007,the chese\n")
    assert run("speller", "correct", "speller.wk", "notes.csv").out == "id,text,corrected\n007,the chese,the cheese\n"
