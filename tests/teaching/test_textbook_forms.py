"""Problems of sequences and trees, typed as textbooks print them."""

import itertools
import math
from fractions import Fraction

import pytest
from proofs import assert_proves_itself

import workings as wk

ICE_CREAMS = {"H": {1: 0.2, 2: 0.4, 3: 0.4}, "C": {1: 0.5, 2: 0.4, 3: 0.1}}
WEIGHTS = {
    "transition": {
        "START": {"N": -1, "V": -2, "STOP": -math.inf},
        "N": {"N": -3, "V": -1, "STOP": -1},
        "V": {"N": -1, "V": -3, "STOP": -1},
    },
    "emission": {"N": {"they": -2, "can": -3, "fish": -3}, "V": {"they": -10, "can": -1, "fish": -3}},
}
FRAGMENT = """S -> NP VP [0.80]
NP -> Det N [0.30]
VP -> V NP [0.20]
V -> 'includes' [0.05]
Det -> 'the' [0.40] | 'a' [0.40]
N -> 'meal' [0.01] | 'flight' [0.02]"""


def viterbi(**fields):
    return wk.solve({"kind": "viterbi", **fields})


def lines_of(working):
    return [" ".join(line.split()) for line in working.render().splitlines()]


@pytest.mark.parametrize(("start", "end"), [("BOS", "EOS"), ("<s>", "</s>"), ("START", "END"), ("start", "STOP")])
def test_the_ends_have_several_names_and_words_may_be_numbers(start, end):
    transition = {start: {"H": 0.8, "C": 0.2}, "H": {"H": 0.6, "C": 0.3, end: 0.1}, "C": {"H": 0.4, "C": 0.5, end: 0.1}}
    working = viterbi(words=[3, 1, 3], transition=transition, emission=ICE_CREAMS)
    assert working.result["tags"] == ["H", "H", "H"]
    assert float(working.result["probability"]) == pytest.approx(0.8 * 0.4 * 0.6 * 0.2 * 0.6 * 0.4 * 0.1)
    assert "ends with a transition to EOS" in " ".join(lines_of(working))
    assert wk.Tagger.from_tables(transition, ICE_CREAMS).tag(["3", "1", "3"]) == ["H", "H", "H"]


def test_a_tag_may_be_called_stop():
    working = viterbi(words="p", transition={"BOS": {"STOP": 1}}, emission={"STOP": {"p": 1}})
    assert working.result["tags"] == ["STOP"]


def test_two_names_for_one_end_are_refused():
    with pytest.raises(wk.UsageError, match="both BOS and <s>"):
        viterbi(words="a", transition={"BOS": {"N": 1}, "<s>": {"N": 1}}, emission={"N": {"a": 1}})


def test_the_highest_sum_of_weights_wins(tmp_path):
    working = viterbi(words="they can fish", scores="weights", **WEIGHTS)
    assert working.result == {"tags": ["N", "V", "N"], "score": -10}
    assert_proves_itself(working)
    wk.Tagger.from_tables(**WEIGHTS, scores="weights").save(tmp_path / "weights.wk")
    model = wk.load(tmp_path / "weights.wk")
    assert model.tag(["they", "can", "fish"]) == ["N", "V", "N"]
    assert_proves_itself(model.explain("they can fish"))
    [question] = wk.practice({"kind": "viterbi", "words": "they can fish", "scores": "weights", **WEIGHTS})
    assert question.blanks[-1].mark("-10")


def test_weights_given_as_something_else_are_pointed_out():
    tables = {"transition": {"BOS": {"N": -1, "V": -2}}, "emission": {"N": {"a": -1}, "V": {"a": -1}}}
    assert 'scores = "weights"' in " ".join(lines_of(viterbi(words="a", scores="costs", **tables)))
    with pytest.raises(wk.UsageError, match='"weights" if the highest'):
        viterbi(words="a", **tables)


@pytest.mark.parametrize("scores", ["probabilities", "costs", "weights"])
def test_sparse_tables_have_lines_only_for_what_is_possible(scores):
    tags, words = list("ABCDEFG"), list("vwxyz")
    transition = {
        a: {b: Fraction(1 + (i + 2 * j) % 5, 50) for j, b in enumerate(tags)} for i, a in enumerate(["BOS", *tags])
    }
    allowed = dict(zip(words, ["A", "BCE", "CDEF", "AG", "CE"], strict=True))
    emission = {tag: {word: Fraction(1, 7) for word in words if tag in allowed[word]} for tag in tags}
    working = viterbi(words=words, scores=scores, transition=transition, emission=emission)
    assert_proves_itself(working)

    paths = [
        [transition[a][b] for a, b in itertools.pairwise(["BOS", *path])] + [Fraction(1, 7)] * 5
        for path in itertools.product(*allowed.values())
    ]
    expected = {
        "probabilities": {"probability": max(map(math.prod, paths)), "sum": sum(map(math.prod, paths))},
        "costs": {"cost": min(map(sum, paths))},
        "weights": {"score": max(map(sum, paths))},
    }
    assert working.result == {"tags": working.result["tags"], **expected[scores]}

    lines = lines_of(working)
    cells = [line.partition(" =")[0] for line in lines if line[:2] in ("δ(", "α(", "β(") and line[2].isdigit()]
    assert cells == [f"δ({t}, {tag})" for t, word in enumerate(words, 1) for tag in allowed[word]]
    assert not any(" 0 ×" in line or "(0 ×" in line or "∞ +" in line for line in lines)
    assert " ".join(lines).count("left out of the lines") == 1
    assert "with no end state" in " ".join(lines) and "EOS" not in working.render()


def test_a_fragment_of_a_grammar_is_not_rescaled():
    problem = {"kind": "cky", "grammar": FRAGMENT, "sentence": "the flight includes a meal"}
    working = wk.solve(problem)
    assert working.result["probability"] == working.result["inside"] == Fraction("2.304e-8")
    assert "This is a fragment" in working.render()
    assert_proves_itself(working)
    assert wk.practice(problem, vary=True)[0].solution.result["parses"] == 1
    with pytest.raises(wk.FormatError, match=r"Det add up to 1\.2"):
        wk.solve(problem | {"grammar": FRAGMENT + "\nDet -> 'an' [0.4]"})
    with pytest.raises(wk.FormatError, match=r"S add up to 0\.8"):
        wk.Grammar.from_text(FRAGMENT)


@pytest.mark.parametrize("algorithm", ["eisner", "eisner-shared", "collins", "chu-liu-edmonds"])
def test_the_best_tree_has_its_words(algorithm):
    problem = {"kind": "best-tree", "algorithm": algorithm, "scores": [[9, 10, 9], [0, 20, 3], [30, 0, 30], [11, 0, 0]]}
    working = wk.solve(problem | {"words": "John saw Mary", "gold": [0, 1, 2]})
    assert (working.result["heads"], working.result["score"]) == ([2, 0, 2], 70)
    assert "Mary" in working.render().partition("Working")[2] and "w1" not in working.render()
    assert_proves_itself(working)
    with pytest.raises(wk.UsageError, match="it has 4, but the scores are for 3 words"):
        wk.solve(problem | {"words": ["ROOT", "John", "saw", "Mary"]})
