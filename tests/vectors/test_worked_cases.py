import numpy as np
import pytest

import workings as wk
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths, log_probabilities
from workings.vectors.algorithms.retrofitting import pull

COFFEE = {"coffee": [35, 0, 11, 0], "tea": [1, 17, 4, 0]}, ["beans", "bubble", "cocoa", "taxi"]


def close(expected):
    return pytest.approx(np.array(expected), abs=1e-6)


def test_softmax():
    model = wk.Vectors.from_vectors({"x": (0, 0), "y": (1, 1), "z": (-1, 1)}, {"x": (0, 0), "y": (0, 1), "z": (1, 0)})
    cases = [("x", 3, [1 / 3] * 3), ("y", 3, [1 / 7, 3 / 7, 3 / 7]), ("z", 3, [3 / 13, 9 / 13, 1 / 13])]
    for word, base, expected in [*cases, ("y", np.e, [0.155362, 0.422319, 0.422319])]:
        found = model.explain(word, show="contexts", base=base).result
        assert [found[context] for context in "xyz"] == close(expected)


def test_ppmi(tmp_path):
    wk.Vectors.from_counts(*COFFEE).save(tmp_path / "m.wk")
    model, counts = wk.load(tmp_path / "m.wk"), wk.Vectors.from_counts(*COFFEE, algorithm="co-occurrence")
    expected = [[0.523259, 0, 0.116442, 0], [0, 1.628031, 0, 0]]
    assert model[["coffee", "tea"]] == close(expected)
    assert [[model.explain(w, c, show="ppmi").result for c in COFFEE[1]] for w in COFFEE[0]] == close(expected)
    assert wk.Vectors.from_counts(*COFFEE, shift=2)[["coffee", "tea"]] == close([[0] * 4, [0, 0.628031, 0, 0]])
    assert counts.neighbors("tea", metric="dot")[0].score == 79
    assert [counts.similarity("coffee", "tea"), model.similarity("coffee", "tea")] == close([0.123096, 0])


def test_one_step_as_a_working():
    inputs = {"v": (0.5, -1), "p": (0, 0), "m": (0, 0), "n": (0, 0)}
    model = wk.Vectors.from_vectors(inputs, {"v": (0, 0), "p": (1, 0.5), "m": (-0.5, 1), "n": (1, -1)})
    result = model.explain("v p", show="step", noise=["m", "n"], rate=0.1).result
    assert [result["loss_before"], result["loss_after"]] == pytest.approx([2.646490, 2.463331], abs=5e-6)
    assert [result["input"], *result["outputs"]] == close(
        [(0.479378, -0.915513), (1.025, 0.45), (-0.511135, 1.022270), (0.959121, -0.918243)]
    )


def test_cbow():
    inputs, outputs = [(1, 0), (0, 2), (0, 0), (0, 0)], [(1, 0), (0, 1), (1, 1), (-1, 0)]
    model = wk.Vectors.from_vectors(*(dict(zip("abcd", rows, strict=True)) for rows in (inputs, outputs)))
    found = model.explain("a b", show="contexts").result
    assert [found[word] for word in "abcd"] == close([0.174371, 0.287490, 0.473991, 0.064148])
    assert model.explain("a b c", show="step").result["loss_before"] == close(0.746567)


def test_hierarchical_softmax():
    paths = huffman_paths(np.array([8, 4, 2, 1]))
    assert [[edge & 1 for edge in path] for path in paths.to_lists()] == [[0], [1, 0], [1, 1, 0], [1, 1, 1]]
    assert np.exp(log_probabilities(paths, np.array([1.0, -2, 3]))) == close([0.731059, 0.032059, 0.225648, 0.011234])


@pytest.mark.parametrize(
    ("beta", "expected"),
    [
        (1, [(3 / 4, 3 / 4), (3 / 2, 3 / 2), (3 / 4, 15 / 4)]),
        (None, [(1, 1 / 2), (2, 1), (1, 7 / 2)]),
        (2, [(6 / 7, 8 / 7), (9 / 7, 12 / 7), (6 / 7, 22 / 7)]),
    ],
)
def test_retrofitting(beta, expected):
    model = wk.Vectors.from_vectors({"a": (0, 0), "b": (3, 0), "c": (0, 6), "d": (5, 5)})
    assert model.retrofit({"b": ["a", "c", "unknown"]}, beta=beta).matrix == close([*expected, (5, 5)])


def test_bilingual_retrofitting():
    assert pull(np.zeros((1, 2)), np.array([(0, 0), (0, 1)]), 1, 1, anchors=np.array([(3, 0), (0, 6)])) == close(
        [(1, 2)]
    )


def test_debiasing():
    vectors = {
        "left": (-1, 1, 0),
        "right": (1, 1, 0),
        "word": (3, 4, 12),
        "one": (2, 1, 2),
        "other": (0, 3, 4),
        "kept": (4, 3, 0),
    }
    model = wk.Vectors.from_vectors(vectors).debias([("left", "right")], equalize=[("one", "other")], specific=["kept"])
    assert model[["word", "kept"]] == close([(0, 0.316228, 0.948683), (0.8, 0.6, 0)])
    assert model[["one", "other"]] == close([(0.494413, 0.466667, 0.733333), (-0.494413, 0.466667, 0.733333)])
    assert [model.similarity("word", word) for word in ("one", "other")] == close([0.843274] * 2)
    assert (model.card.scores["direct_bias_before"], model.card.scores["direct_bias_after"]) == close([3 / 13, 0])


def test_analogy_and_odd_one_out():
    model = wk.Vectors.from_vectors(
        {"man": (1, 0, 0), "woman": (1, 1, 0), "king": (1, 0, 3), "queen": (2, 3, 3), "apple": (0, 1, -1)}
    )
    assert model.analogy("man", "woman", "king")[0][:2] == ("queen", close(0.903292))
    assert model.odd_one_out(model.words)[0][:2] == ("apple", close(-0.042705))
    assert (model.explain("man woman king").result, model.explain(*model.words).result) == ("queen", "apple")
    assert model.explain("king", show="lookup").result == [1, 0, 3]
    assert model.neighbors("king", 1, metric="euclidean")[0][:2] == ("man", 3)
