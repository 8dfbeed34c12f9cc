"""`neighbors` of a vector."""

import json

import numpy as np
import pytest
from gensim.models import KeyedVectors

import workings as wk

MATRIX = np.random.default_rng(0).normal(size=(30, 5)).astype(np.float32)
WORDS = list(map(str, range(30)))
MODEL = wk.Vectors.from_vectors(dict(zip(WORDS, MATRIX, strict=True)))


def test_neighbors_of_a_vector_are_gensims():
    peer = KeyedVectors(5)
    peer.add_vectors(WORDS, MATRIX)
    queries = np.vstack([MATRIX[:2], MATRIX[3] - MATRIX[4]])
    for query, in_batch in zip(queries, MODEL.neighbors(queries, 6), strict=True):
        words, cosines = zip(*peer.similar_by_vector(query, 6), strict=True)
        assert tuple(near.word for near in in_batch) == words
        assert [near.score for near in in_batch] == pytest.approx(cosines, abs=1e-6)
        assert MODEL.neighbors(query, 6) == MODEL.neighbors(query.tolist(), 6) == in_batch


def test_other_metrics_and_kinds_of_query():
    origin = np.zeros(5)
    assert MODEL.neighbors(origin) == [] and MODEL.neighbors([]) == []
    assert MODEL.neighbors(origin, 1, metric="euclidean")[0].word == str(np.linalg.norm(MATRIX, axis=1).argmin())
    assert MODEL.neighbors(np.array(["1", "2"])) == [MODEL.neighbors("1"), MODEL.neighbors("2")]
    sparse = wk.Vectors.from_counts({"tea": [4, 0], "rain": [0, 4]}, ["drink", "fall"])
    assert [ranking[0].word for ranking in sparse.neighbors(sparse.matrix)] == ["tea", "rain"]


@pytest.mark.parametrize(
    ("query", "message"),
    [([1, 2], "has 2 numbers"), ([np.nan] * 5, "not finite"), ([1e60] * 5, "not finite"), ([1, "a"], "neither")],
)
def test_a_wrong_vector_is_refused(query, message):
    with pytest.raises(wk.UsageError, match=message):
        MODEL.neighbors(query)


def test_the_command_takes_a_vector(run):
    MODEL.save("v.wk")
    for typed in ("-1,0,2,0,.5", "[-1, 0, 2, 0, 0.5]", "[-1.  0.  2.  0.  0.5]"):
        found = json.loads(run("vectors", "neighbors", "v.wk", "--vector", typed, "--json").out)["neighbors"]
        assert [near["word"] for near in found] == [near.word for near in MODEL.neighbors([-1, 0, 2, 0, 0.5])]
    for wrong in ([], ["1", "--vector", "1,2,3,4,5"], ["--vector", "a"], ["--vector", ""]):
        assert run("vectors", "neighbors", "v.wk", *wrong).status == 2
