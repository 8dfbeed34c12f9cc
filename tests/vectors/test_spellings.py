"""Which vector a word gets, in queries and in gold files."""

import pytest

import workings as wk


def judge(vectors, gold, tmp_path, **options):
    (tmp_path / "gold.txt").write_text(gold, "utf-8")
    return wk.Vectors.from_vectors(vectors).evaluate(tmp_path / "gold.txt", **options)


@pytest.mark.parametrize(("frequent", "rare"), [("masse", "maße"), ("Essen", "essen"), ("fin", "ﬁn")])
def test_a_word_is_scored_with_its_own_vector(frequent, rare, tmp_path):
    vectors = {frequent: [1, 0], rare: [0, 1], "x": [0.1, 1], "y": [1, 1]}
    assert judge(vectors, f"{rare}\tx\t9\ny\tx\t5\n{frequent}\tx\t1\n", tmp_path).score == pytest.approx(1)


def test_another_case_stands_in_but_another_word_does_not(tmp_path):
    vectors = {"masse": [1, 0], "straße": [0, 1], "izmir": [1, 1], "l'eau": [1, 2]}
    assert judge(vectors, "MASSE\tSTRASSE\t1\nİzmir\tL’eau\t2\n", tmp_path).coverage == 1
    assert judge(vectors, "maße\tizmir\t1\n", tmp_path).coverage == 0


def test_an_analogy_is_not_solved_by_a_word_that_only_folds_to_the_answer(tmp_path):
    vectors = {"a": [1, 0, 0], "b": [0, 1, 0], "c": [1, 0, 1], "masse": [0, 1, 1], "maße": [1, -1, 0], "Masse": [1] * 3}
    assert [judge(vectors, f"a b c {d}\n", tmp_path).score for d in ("masse", "Masse", "maße")] == [1, 1, 0]
    assert judge(vectors, "a b c Masse\n", tmp_path, candidates=4).score == 1


def test_given_vectors_are_found_however_the_query_is_typed():
    vectors = wk.Vectors.from_vectors({"isn't": [1], "l’eau": [2], "fish": [3], "izmir": [4], "ﬁn": [5], "fin": [6]})
    assert vectors[["Isn’t", "l'eau", "ﬁ\xadsh", "İzmir", "ﬁn"]].ravel().tolist() == [1, 2, 3, 4, 5]


def test_trained_vectors_are_found_however_the_query_is_typed():
    vectors = wk.Vectors.train(["O’Brien isn't a ﬁsh"], algorithm="ppmi", min_count=1)
    assert all(word in vectors for word in ("o'brien", "O´Brien", "fi\xadsh", "n’t"))
    with pytest.raises(wk.UsageError, match="2 words to this model"):
        vectors["isn't"]
