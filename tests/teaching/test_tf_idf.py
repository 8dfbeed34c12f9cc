import math
from random import Random

import numpy as np
import pytest
from proofs import assert_proves_itself
from sklearn.feature_extraction.text import TfidfVectorizer

import workings as wk
from workings.classifier import features

TEXTS = {"kind": "tf-idf", "documents": ["Tea, tea and tea. Milk!", "milk and sugar", "and lemon", "and so"]}
NOVELS = {
    "SaS": {"affection": 115, "jealous": 10, "gossip": 2},
    "PaP": {"affection": 58, "jealous": 7},
    "WH": {"affection": 20, "jealous": 11, "gossip": 6},
}
IDFS = {"smooth": {"smooth_idf": True}, "log-plus-one": {"smooth_idf": False}, "none": {"use_idf": False}}
TFS = {"count": {}, "log": {"sublinear_tf": True}, "binary": {"binary": True}}


@pytest.mark.parametrize("idf", IDFS)
@pytest.mark.parametrize("tf", TFS)
def test_weights_and_cosines_are_those_of_scikit_learn(tf, idf):
    random = Random(tf + idf)
    texts = [" ".join(random.choices(["tea", "Tea", "milk,", "sugar", "hot", "cup."], k=6)) for _ in range(5)]
    query = f"{texts[0]} unseen"
    working = wk.solve({"kind": "tf-idf", "documents": texts, "query": query, "tf": tf, "idf": idf, "log_base": "e"})
    peer = TfidfVectorizer(norm=None, **TFS[tf], **IDFS[idf]).fit(texts)
    expected = peer.transform([*texts, query]).toarray()
    found = [[weights[term] for term in peer.get_feature_names_out()] for weights in working.result["weights"].values()]
    np.testing.assert_allclose(np.array(found, float), expected)
    units = expected / np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(np.array(list(working.result["cosines"].values()), float), units[:-1] @ units[-1])
    working.check()


def test_the_weights_in_shakespeare_are_jurafsky_and_martins():
    counts = {
        "As You Like It": {"battle": 1, "good": 114, "fool": 36, "wit": 20},
        "Julius Caesar": {"battle": 7, "good": 62, "fool": 1, "wit": 2},
    }
    frequencies = {"battle": 21, "good": 37, "fool": 36, "wit": 34}
    fields = {"counts": counts, "collection_size": 37, "document_frequency": frequencies, "tf": "log-one-plus"}
    working = wk.solve({"kind": "tf-idf", **fields})
    comedy, tragedy = (list(weights.values()) for weights in working.result["weights"].values())
    assert list(working.result["idf"].values()) == pytest.approx([0.246, 0, 0.012, 0.037], abs=5e-4)
    assert comedy == pytest.approx([0.074, 0, 0.019, 0.049], abs=5e-4)
    assert tragedy == pytest.approx([0.22, 0, 0.0036, 0.018], rel=0.03)
    assert_proves_itself(working)


@pytest.mark.parametrize(("other", "cosine"), [("PaP", 0.999), ("WH", 0.888)])
def test_the_cosines_of_novels_are_manning_raghavan_and_schutzes(other, cosine):
    working = wk.solve({"kind": "tf-idf", "counts": NOVELS, "idf": "none", "compare": ["SaS", other]})
    assert working.result["cosine"] == pytest.approx(cosine, abs=1e-3)


@pytest.mark.parametrize(
    ("fields", "tea", "milk"),
    [
        ({"tf": "share"}, 3 / 5 * 2, 1 / 5),
        ({"tf": "augmented"}, 2, 0.5 + 0.5 / 3),
        ({"idf": "probabilistic"}, 3 * math.log2(3), 0),
    ],
)
def test_other_variants_follow_their_definitions(fields, tea, milk):
    working = wk.solve(TEXTS | fields | {"log_base": 2})
    expected = {"tea": tea, "and": 0, "milk": milk, "sugar": 0, "lemon": 0, "so": 0}
    assert working.result["weights"]["d1"] == pytest.approx(expected)
    assert_proves_itself(working)


def test_documents_that_tie_for_a_query_are_both_right():
    [question] = wk.practice({"kind": "tf-idf", "documents": ["a b", "a c", "d"], "query": "a", "ask": ["best"]})
    assert [question.blanks[0].mark(name) for name in ("d1", "d2", "d3")] == [True, True, False]


def test_the_check_holds_a_classifiers_variant_to_its_code(monkeypatch):
    problem = TEXTS | {"tf": "log", "idf": "smooth", "log_base": "e"}
    assert_proves_itself(wk.solve(problem))
    monkeypatch.setattr(features, "smoothed_idf", lambda texts, frequencies: texts / frequencies)
    with pytest.raises(wk.FalseWorkingError):
        wk.solve(problem).check()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"counts": NOVELS}, "just one of them"),
        ({"query": "coffee"}, "none of the collection's terms"),
        ({"compare": ["d1", "d9"]}, "d9"),
        ({"collection_size": 10}, "one is missing"),
        ({"collection_size": 10, "document_frequency": {"tea": 11}}, "“tea”"),
    ],
)
def test_bad_data_is_refused_with_its_cause(fields, cause):
    with pytest.raises(wk.WorkingsError, match=cause):
        wk.solve(TEXTS | fields)
