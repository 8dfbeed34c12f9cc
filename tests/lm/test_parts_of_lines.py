"""`bos`, `eos` and `word in lm`."""

import itertools
import math

import kenlm
import pytest
from samples import prose

import workings as wk

MARKERS = list(itertools.product([True, False], repeat=2))
LINES = [*prose(10, seed=1, rare_words=900), *prose(3), "new", "the"]


@pytest.mark.parametrize(("bos", "eos"), MARKERS)
@pytest.mark.parametrize("order", [1, 2, 4])
def test_scores_agree_with_kenlm(order, bos, eos, tmp_path):
    trained = wk.NgramModel.train(prose(), order=order, tokenizer="whitespace")
    trained.export(tmp_path / "m.arpa")
    peer = kenlm.Model(str(tmp_path / "m.arpa"))
    for model in (trained, wk.load(tmp_path / "m.arpa")):
        scores = model.score(LINES * 100, bos=bos, eos=eos)  # enough for several passes
        for line, score in zip(LINES * 100, scores, strict=True):
            logs, _, unknown = zip(*peer.full_scores(line, bos=bos, eos=eos), strict=True)
            assert score.log10_probability == pytest.approx(sum(logs), abs=1e-4)
            assert (score.tokens, score.unknown) == (len(logs), sum(unknown))


@pytest.mark.parametrize(("bos", "eos"), MARKERS[1:])
@pytest.mark.parametrize(
    "algorithm",
    ["kneser-ney", "witten-bell", "absolute-discounting", "katz", "interpolation", "add-k", "mle", "stupid-backoff"],
)
def test_every_estimator_agrees_with_its_probabilities_and_its_working(algorithm, bos, eos):
    model = wk.NgramModel.train(["a b c", "a c", "b b a c", "c a"], order=3, algorithm=algorithm)
    for line in ("a", "b a c", "c c b", "new a b"):
        words = ["<s>"] * bos + line.split() + ["</s>"] * eos
        expected = math.prod(model.probability(words[i], words[:i]) for i in range(bos, len(words)))
        score = model.score(f"{line}\n{line}", bos=bos, eos=eos)
        assert 10**score.log10_probability == pytest.approx(expected**2, rel=1e-9, abs=0)
        working = model.explain(f"{line}\n{line}", bos=bos, eos=eos)
        working.check()
        assert working.result == score


def test_the_impossible_ngram_has_no_marker_that_was_left_out():
    model = wk.NgramModel.train(["a b"], algorithm="mle")
    assert model.score("a\nb a", bos=False, eos=False).zero_ngram == "b a"


def test_the_commands_take_them(run):
    model = wk.NgramModel.train(prose())
    model.save("m.wk")
    printed = run("lm", "score", "m.wk", "--no-bos", "--no-eos", stdin="the cat").out.split()
    assert float(printed[0]) == pytest.approx(model.score("the cat", bos=False, eos=False).log10_probability)
    working = run("lm", "explain", "m.wk", "the cat", "--no-bos", "--no-eos").out
    assert "P(cat | the)" in working
    assert "length(the cat) = 2" in working


def test_membership_agrees_with_kenlm(tmp_path):
    trained = wk.NgramModel.train(["We don't drink tea."])
    trained.export(tmp_path / "m.arpa")
    peer = kenlm.Model(str(tmp_path / "m.arpa"))
    for word in ("We", "we", "n't", "don't", ".", "drink tea", "", "<s>", "</s>", "<unk>"):
        assert (word in trained) == (word in wk.load(tmp_path / "m.arpa")) == (word in peer), word


def test_membership_follows_the_models_units():
    assert "TEA" in wk.NgramModel.train(["tea"], lowercase=True)
    model = wk.NgramModel.train(["undo it"], tokenizer=wk.Tokenizer.from_vocabulary(["un", "##do", "##tie"]))
    assert [word in model for word in ("undo", "redo", "it", 3)] == [True, False, False, False]
