"""The kinds about hidden Markov models and spelling, against brute force, NLTK and textbook answers."""

import itertools
import math
from fractions import Fraction
from random import Random

import nltk
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.catalog import class_of
from workings.teaching.problems.reading import read_problem

TAGGED = ["the/D dog/N barks/V", "dogs/N chase/V the/D dog/N", "the/D old/N dog/V the/D young/N"]


def drawn(kind, seed):
    return {"kind": kind, **class_of(kind).draw(Random(seed))}


def mistakes_in(fields):
    problem = read_problem(fields)
    return list(problem.misconceptions(problem.solve()))


def mistake_about(words, fields):
    [mistake] = [mistake for mistake in mistakes_in(fields) if words in mistake.remark]
    return mistake


def paths(fields, length, *, end):
    """The probability of each sequence of tags for so many words."""
    for tags in itertools.product("NV", repeat=length):
        moves = itertools.pairwise(["BOS", *tags, "EOS"] if end else ["BOS", *tags])
        emitted = math.prod(fields["emission"][tag][word] for tag, word in zip(tags, fields["words"], strict=False))
        yield tags, emitted * math.prod(fields["transition"][a][b] for a, b in moves)


@pytest.mark.parametrize("end", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_each_forward_cell_is_the_sum_of_all_paths_to_it(seed, end):
    fields = drawn("forward", seed) | {"end_state": end}
    [question] = wk.practice(fields)
    cells = [sum(p for tags, p in paths(fields, t, end=False) if tags[-1] == tag) for t in (1, 2, 3) for tag in "NV"]
    expected = [*cells, sum(p for _, p in paths(fields, 3, end=end))]
    assert [Fraction(blank.answer) for blank in question.blanks] == expected
    assert_proves_itself(question.solution, changes=10)


@pytest.mark.parametrize("seed", range(5))
def test_sum_and_max_are_each_others_mistake(seed):
    fields = drawn("forward", seed)
    chances = [p for _, p in paths(fields, 3, end=True)]
    assert mistake_about("as Viterbi does", fields).result == {"probability": max(chances)}
    viterbi = fields | {"kind": "viterbi"}
    assert mistake_about("You added", viterbi).result == {"probability": sum(chances)}
    endless = max(p for _, p in paths(fields, 3, end=False))
    assert mistake_about("to EOS", viterbi).result["probability"] == endless


@pytest.mark.parametrize("blanks", [None, 1, 3])
@pytest.mark.parametrize("seed", range(4))
def test_without_an_end_state_no_cell_shows_the_best_score(seed, blanks):
    [question] = wk.practice(drawn("viterbi", seed) | {"end_state": False, "blanks": blanks}, seed=seed)
    assert all(row[-1] in (None, "…") for row in question.grid.values())
    assert "EOS" not in question.working().render()


@pytest.mark.parametrize("seed", range(10))
def test_the_distance_between_lists_of_words_is_nltks(seed):
    random = Random(seed)
    source, target = (random.choices(["the", "cat", "a", "at"], k=random.randint(1, 5)) for _ in range(2))
    working = wk.solve({"kind": "edit-distance", "source": source, "target": " ".join(target), "substitute": 2})
    assert working.result["distance"] == nltk.edit_distance(source, target, substitution_cost=2)
    assert f"Turning “{' '.join(source)}” into “{' '.join(target)}”" in working.answer
    assert_proves_itself(working, changes=10)


def test_words_may_have_costs_of_their_own():
    problem = {"kind": "edit-distance", "source": ["a", "cat"], "target": ["the", "um", "cat"]}
    assert wk.solve(problem | {"costs": {"the:a": 0.5, ":um": 0.25}}).result["distance"] == 0.75
    with pytest.raises(wk.WorkingsError, match="names no edit"):
        wk.solve({"kind": "edit-distance", "source": "ab", "target": "c", "costs": {"ab:c": 1}})


def test_any_of_the_nearest_candidates_is_right():
    [question] = wk.practice({"kind": "edit-distance", "source": "cat", "candidates": ["cut", "dog", "cot"]})
    assert [question.blanks[-1].mark(word) for word in ("cut", "dog", "cot")] == [True, False, True]


def test_an_hmm_from_counts_without_an_end_state_is_nltks():
    sentences = [[nltk.tag.str2tuple(token) for token in sentence.split()] for sentence in TAGGED]
    peer = nltk.HiddenMarkovModelTrainer().train_supervised(sentences)
    problem = {"kind": "hmm-counts", "corpus": TAGGED, "sentence": "the/D dog/N dog/V", "end_state": False}
    working = wk.solve(problem)
    expected = peer.probability([("the", "D"), ("dog", "N"), ("dog", "V")])
    assert float(working.result["probability"]) == pytest.approx(expected)
    assert_proves_itself(working)


def test_smoothing_an_hmm_counts_what_can_follow():
    working = wk.solve({"kind": "hmm-counts", "corpus": TAGGED, "k": 1})
    assert working.result["transitions"]["BOS D"] == Fraction(2 + 1, 3 + 3)
    assert working.result["transitions"]["N EOS"] == Fraction(2 + 1, 5 + 4)
    assert working.result["emissions"]["dog/N"] == Fraction(2 + 1, 5 + 7)
    assert_proves_itself(working)
    reversed_emissions = mistake_about("P(tag | word)", {"kind": "hmm-counts", "corpus": TAGGED}).result["emissions"]
    assert reversed_emissions["dog/N"] == Fraction(2, 3)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"corpus": ["the dog/N"]}, "not a tagged word"),
        ({"corpus": ["a/D b/N"], "end_state": False}, "no tag follows N"),
        ({"corpus": TAGGED, "sentence": "cat/N"}, "cat"),
    ],
)
def test_a_corpus_that_gives_no_estimate_is_refused(fields, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve({"kind": "hmm-counts", **fields})


def test_the_noisy_channel_weighs_slips_by_counts():
    problem = {"kind": "noisy-channel", "typed": "thew", "channel": {"the": 0.001, "thaw": 0.05, "threw": 0.02}}
    counted = problem | {"counts": {"the": 600, "thaw": 4, "threw": 10}, "corpus_size": 10_000}
    working = wk.solve(counted)
    assert working.result["posteriors"] == {"the": Fraction(3, 5), "thaw": Fraction(1, 5), "threw": Fraction(1, 5)}
    assert working.result["scores"]["the"] == Fraction("0.00006") and working.result["correction"] == "the"
    assert mistake_about("channel alone", counted).result == {"correction": "thaw"}
    assert_proves_itself(working)
    with pytest.raises(wk.WorkingsError, match="only one has “thaw”"):
        wk.solve(problem | {"prior": {"the": 0.1, "threw": 0.1}})
