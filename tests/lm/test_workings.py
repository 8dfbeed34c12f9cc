"""A language model's workings hold, and no number in them can be changed unnoticed."""

from pathlib import Path

import pytest
from proofs import assert_proves_itself

import workings as wk

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"
CORPUS = ["a b c", "a b a b", "c a", "b b b c", "a b c", "d a b", "é 中 a"]
TEXTS = ["a b c", "", "a", "zzz a d d\nb é", "中 文", "a b c d " * 20 + "zzz"]
SMOOTHINGS = [
    *({"algorithm": name} for name in ("kneser-ney", "witten-bell", "katz", "mle", "stupid-backoff", "interpolation")),
    {"algorithm": "kneser-ney", "discount": 0.75},
    {"algorithm": "interpolation", "weights": [0.2, 0, 0.8]},
    *({"algorithm": "add-k", "k": k} for k in (0, 0.1, 1)),
    *(
        {"algorithm": "absolute-discounting", "redistribute": way}
        for way in ("interpolate", "back-off", "evenly", "evenly-to-unseen")
    ),
]
DECODINGS = [
    {},
    {"strategy": "greedy"},
    {"top_k": 2},
    {"top_p": 0.6},
    {"temperature": 0.5},
    {"temperature": 1.5, "top_k": 4, "top_p": 0.9},
    {"beam": 2},
    {"beam": 12},
]


@pytest.mark.parametrize("options", [{}, {"closed": True}, {"prune": 1}], ids=str)
@pytest.mark.parametrize("smoothing", SMOOTHINGS, ids=str)
def test_every_estimator_proves_itself(smoothing, options):
    model = wk.NgramModel.train(CORPUS, order=3, **smoothing, **options)
    assert_proves_itself(model.explain(TEXTS[3]), changes=8)
    for exact in (False, True):
        assert all(model.explain(text, exact=exact).check().formulas for text in TEXTS)


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("algorithm", ["kneser-ney", "mle"])
def test_odd_texts_prove_themselves(algorithm, text):
    assert_proves_itself(wk.NgramModel.train(CORPUS, algorithm=algorithm).explain(text), changes=15)


@pytest.mark.parametrize("path", sorted(SAVED.glob("lm-*.wk")), ids=lambda path: path.stem)
def test_saved_models_prove_themselves(path):
    if path.stem in ("lm-masked", "lm-transformer"):
        pytest.importorskip("transformers")
    model = wk.load(path)
    assert_proves_itself(model.explain("The cat  sees a zebra."), changes=10)
    assert_proves_itself(model.explain(""))
    if path.stem == "lm-masked":
        assert_proves_itself(model.explain("The [MASK] sees a [MASK]."))
    else:
        for decoding in ({"top_p": 0.9, "temperature": 0.7}, {"beam": 2}, {}):
            assert_proves_itself(model.explain_generation("The", max_tokens=3, **decoding), changes=5)


def test_an_arpa_file_proves_itself(tmp_path):
    wk.NgramModel.train(CORPUS, order=3).export(tmp_path / "m.arpa")
    for text in TEXTS:
        assert_proves_itself(wk.load(tmp_path / "m.arpa").explain(text), changes=10)


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("decoding", DECODINGS, ids=str)
@pytest.mark.parametrize("algorithm", ["kneser-ney", "mle"])
def test_generation_proves_itself(algorithm, decoding, exact):
    model = wk.NgramModel.train([*CORPUS, "e f g h i j k"], algorithm=algorithm)
    working = model.explain_generation("a", seed=1, max_tokens=4, exact=exact, **decoding)
    assert working.result == model.generate("a", seed=1, max_tokens=4, **decoding) or exact
    assert_proves_itself(working, changes=10)


def test_kneser_ney_keeps_its_counts_in_sight():
    model = wk.NgramModel.train(["a b", "a c", "a b"], order=2, discount=0.75, closed=True)
    assert "P(b | a) = (2 − 0.75) / 3 + 0.75 × 2 / 3 × " in model.explain("a b", exact=True).render()
