"""A tagger's working derives its sentences, words, tags and lemmas."""

import itertools
import json
import random
from pathlib import Path

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.core.errors import FalseWorkingError
from workings.explain.steps import Formula, expressions_in
from workings.treebank.tagset import Text

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"
TEXTS = [
    "Dr. Lee cannot fish the fish. The old blorps painted the parks.",
    "fish",
    "Привет, 世界! ann@example.com sooooo #Cats 😀\n\nit’s 3.5... ok",
]
FISH = (
    {"BOS": {"N": 0.6, "V": 0.4}, "N": {"N": 0.2, "V": 0.5, "EOS": 0.3}, "V": {"N": 0.5, "V": 0.1, "EOS": 0.4}},
    {"N": {"fish": 0.7, "swim": 0.3}, "V": {"fish": 0.4, "swim": 0.6}},
)
SETTINGS = {"perceptron": {}, "bigrams": {"algorithm": "hmm", "order": 2}, "trigrams": {"algorithm": "hmm", "order": 3}}


@pytest.fixture(scope="module")
def taggers(small_treebank):
    return {name: wk.Tagger.train(small_treebank[0], **settings) for name, settings in SETTINGS.items()}


def formulas(working):
    return {item.name: item for item in expressions_in(working.steps) if isinstance(item, Formula)}


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("text", TEXTS, ids=["two sentences", "one word", "odd signs"])
def test_a_trained_taggers_working_proves_itself(taggers, name, text):
    assert_proves_itself(taggers[name].explain(text), changes=8)


@pytest.mark.parametrize("name", SETTINGS)
def test_every_way_to_give_a_text_checks(taggers, name):
    tagger, lines = taggers[name], "The cats fish. They cannot\n\n fish  the fish."
    assert tagger.explain(" \n").check().results == 0
    for options in ({"tokenizer": "whitespace"}, {"one_sentence_per_line": True}, {"abbreviations": ["fish"]}):
        assert tagger.explain(lines, **options).check().results
    assert_proves_itself(tagger.explain(wk.Sentence.of(["cats", "fish"], head=[2, 0])), changes=8)
    assert tagger.explain("a-" * 100 + "a" * 5000).check().results


@pytest.mark.parametrize("name", SETTINGS)
def test_a_long_sentence_checks_and_is_drawn_in_a_few_lines_a_word(taggers, name):
    words = random.Random(0).choices(["the", "fish", "blorps", "old", "zyx", "painted"], k=60)
    working = taggers[name].explain(wk.Sentence.of(words))
    assert working.check().results >= 2 * len(words)
    assert working.render().count("\n") < 400 + 5 * len(words)


def test_the_later_sentences_of_a_text_are_checked_but_not_drawn_in_full(taggers):
    working = taggers["perceptron"].explain("The cats fish. " * 5)
    assert_proves_itself(working, changes=4)
    assert (working.render().count("The best tags are"), working.render().count("The best path")) == (5, 3)


@pytest.mark.parametrize("column", ["form", "upos", "feats", "lemma"])
def test_no_decision_can_be_changed_unnoticed(taggers, column):
    working = taggers["perceptron"].explain(TEXTS[0])
    working.result[1][column][2] = "other"
    with pytest.raises(FalseWorkingError):
        working.check()


@pytest.mark.parametrize("name", ["perceptron", "hmm2", "hmm3", "tables"])
def test_a_model_of_the_first_format_proves_itself(name):
    tagger = wk.load(SAVED / f"tagger-{name}.wk")
    known = [word for row in tagger.labeller.emission.values() for word in row] if name == "tables" else None
    assert_proves_itself(tagger.explain(" ".join(known[:2]) if known else TEXTS[0]), changes=8)


def test_a_margin_is_the_lead_over_the_best_path_with_another_tag(taggers):
    tagger, words = taggers["perceptron"], ["The", "blorps", "fish", "."]
    perceptron = tagger.labeller.working(Text.of([words]), tagger.tagset.names)
    (tags, widths, emissions), transitions = perceptron.decoded.lattice, perceptron.model.transitions.astype(float)

    def score(path):
        moves = itertools.pairwise(tags[t, choice] for t, choice in enumerate(path))
        return sum(emissions[t, choice] for t, choice in enumerate(path)) + sum(transitions[move] for move in moves)

    scores = {path: score(path) for path in itertools.product(*map(range, widths))}
    best, found = max(scores, key=scores.get), formulas(tagger.explain(wk.Sentence.of(words)))
    assert found["paths searched"].value == len(scores)
    for t in range(1, len(words) + 1):
        lead = scores[best] - max(score for path, score in scores.items() if path[t] != best[t])
        assert found[f"margin({t})"].value == pytest.approx(lead / len(perceptron.model.templates))


def test_the_splitter_and_the_lemmatiser_give_their_reasons(taggers):
    lines = [" ".join(line.split()) for line in taggers["perceptron"].explain(TEXTS[0]).render().splitlines()]
    assert "blorps blorp analogy with known words" in lines and "fish fish the dictionary" in lines
    assert any(line.startswith("Dr.¦ Lee") and line.endswith("the rules: abbreviation runs on") for line in lines)
    assert any(line.startswith("cannot several") and line.endswith("can not") for line in lines)


def test_decimals_stay_decimals_in_a_saved_model(tmp_path):
    wk.Tagger.from_tables(*FISH).save(tmp_path / "fish.wk")
    working = wk.load(tmp_path / "fish.wk").explain("fish fish swim")
    assert_proves_itself(working, changes=None)
    assert "δ(2, N) = max(0.42 × 0.2, 0.16 × 0.5) × 0.7 = 0.0588" in working.render()
    assert "α(2, N) = (0.42 × 0.2 + 0.16 × 0.5) × 0.7 = 0.1148" in working.render()


def test_fractions_stay_fractions():
    model = wk.Tagger.from_tables({"BOS": {"N": "1/2"}, "N": {"N": 1}}, {"N": {"fish": "1/3"}})
    assert "δ(1, N) = 1/2 × 1/3 = 1/6 ≈ 0.166667" in model.explain("fish").render()


def test_large_tables_give_lines_to_the_best_cells_alone(monkeypatch):
    monkeypatch.setattr("workings.tagger.tables_working._MOST_CELLS", 50)
    tags, draw = [f"T{n}" for n in range(7)], random.Random(0)
    transition = {tag: {after: f"{draw.randint(1, 2)}/40" for after in tags} for tag in ["BOS", *tags]}
    working = wk.Tagger.from_tables(transition, {tag: {"a": 0.5} for tag in tags}).explain(" ".join("a" * 41))
    assert working.check().formulas and working.render().count("δ(30, ") == 1
    assert json.loads(working.render("json"))["answer"].startswith("The best tags are T")


def test_a_slip_in_given_tables_is_pointed_out(run, tmp_path):
    (tmp_path / "hmm.toml").write_text("transition = {BOS = {N = 1}, N = {N = 0.9, EOS = 0.6}}\nemission.N = {a = 1}")
    trained = run("tagger", "train", "hmm.toml", "-o", "hmm.wk")
    assert trained.status == 0 and "transition.N add up to 1.5" in trained.err
