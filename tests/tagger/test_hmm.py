import json
from fractions import Fraction

import numpy as np
import pytest

import workings as wk
from workings.explain.steps import Table

TAGS = ["AB", "PN", "PP", "VB"]
MOVES = [[11, 10, 12, 11, 25], [11, 11, 11, 10, 14], [11, 12, 12, 10, 16], [13, 11, 12, 14, 18], [11, 10, 10, 13, 15]]
TRANSITION = {tag: dict(zip([*TAGS, "EOS"], row, strict=True)) for tag, row in zip(["BOS", *TAGS], MOVES, strict=True)}
EMITS = [[25, 25, 14], [13, 25, 25], [25, 25, 13], [25, 14, 19]]
EMISSION = {tag: dict(zip(["w1", "w2", "w3"], row, strict=True)) for tag, row in zip(TAGS, EMITS, strict=True)}
FISH = """
transition = {BOS = {N = 0.6, V = 0.4}, N = {N = 0.2, V = 0.5, EOS = 0.3}, V = {N = 0.5, V = 0.1, EOS = 0.4}}
emission = {N = {fish = 0.7, swim = 0.3}, V = {fish = 0.4, swim = 0.6}}
"""


@pytest.mark.parametrize(("end", "tags", "cost"), [(True, ["PN", "VB", "AB"], 86), (False, ["PN", "VB", "PP"], 70)])
def test_viterbi_finds_the_cheapest_path(end, tags, cost):
    model = wk.Tagger.from_tables(TRANSITION, EMISSION, scores="costs", end=end)
    assert model.tag(["w1", "w2", "w3"]) == tags
    path, trellis = (step for step in model.explain("w1 w2 w3").steps if isinstance(step, Table))
    assert trellis.values() == [["AB", 36, 59, 72], ["PN", 23, 60, 82], ["PP", 37, 60, 70], ["VB", 36, 47, 79]]
    assert ((0, 3), (3, 2)) in trellis.pointers and path.values()[-1][4] == cost


def test_the_best_path_and_the_total_have_exact_probabilities(run, tmp_path):
    (tmp_path / "fish.toml").write_text(FISH)
    run("tagger", "train", "fish.toml", "-o", "fish.wk")
    working = json.loads(run("tagger", "explain", "fish.wk", "fish fish swim", "--json").out)
    assert working["answer"] == "The best tags are N N V, with the probability 0.007056."
    [sums] = (step["steps"] for step in working["steps"] if step.get("title") == "The sum over all paths")
    assert Fraction(sums[-1]["value"]) == Fraction("0.02208")
    assert "no word in the emissions called 'fly'" in run("tagger", "explain", "fish.wk", "fish fly").err


@pytest.mark.parametrize("order", [2, 3])
def test_an_unseen_noun_is_tagged_by_its_context(small_treebank, order):
    model, words = (
        wk.Tagger.train(small_treebank[0], algorithm="hmm", order=order),
        ["The", "zyx", "liked", "the", "fish", "."],
    )
    assert model.tag(words) == ["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"]
    assert all(0.5 < chance <= 1 + 1e-9 for chance in model.confidences(words * 500))
    np.testing.assert_allclose(model.labeller.transitions.sum(axis=-1), 1)


@pytest.mark.slow
def test_confidences_follow_the_accuracy(shared):
    train, dev = (wk.read_treebank(shared / f"data/ud/af_afribooms/{part}.conllu.gz") for part in ("train", "dev"))
    model = wk.Tagger.train(train, algorithm="hmm", dev=dev)
    assert model.card.scores["upos"] > 0.95
    assert np.mean(np.concatenate(model.confidences([s.words for s in dev]))) == pytest.approx(
        model.card.scores["upos"], abs=0.02
    )


def test_a_misspelt_key_of_the_tables_is_refused(run, tmp_path):
    (tmp_path / "hmm.toml").write_text('score = "costs"\ntransition.BOS = {N = 1}\nemission.N = {fish = 1}')
    assert "Did you mean scores?" in run("tagger", "train", "hmm.toml", "-o", "hmm.wk").err
