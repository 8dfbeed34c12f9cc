import itertools
import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, DamerauLevenshtein, Levenshtein

import workings as wk
from workings.speller.distance import are_one_edit_apart

words, prices = st.text("abcé😀", max_size=8), st.integers(1, 4)


def test_unit_costs_fill_the_whole_matrix():
    found = wk.edit_distance("student", "teacher")
    rows = "01234567 11234567 21234567 32234567 43334567 54344556 65445566 76555667"
    assert found.matrix == [list(map(int, row)) for row in rows.split()]
    assert (found.distance, found.count()) == (7, 29)
    assert wk.edit_distance("student", "teacher", insert=0, delete=0, substitute=0).count() == 48_639
    assert wk.edit_distance("student", "teacher", substitute=2).distance == 10
    assert wk.edit_distance("form", "from").distance == 2


@pytest.mark.parametrize(
    ("source", "target", "costs", "distance"),
    [
        ("student", "stusent", {"substitute": 1.5, "costs": {("d", "s"): 0.5}}, 0.5),
        ("stusent", "student", {"substitute": 1.5, "costs": {("d", "s"): 0.5}}, 0.5),
        ("student", "stulent", {"substitute": 1.5, "costs": {("d", "s"): 0.5}}, 1.5),
        ("cart", "cat", {"insert": 2}, 1),
        ("cat", "cart", {"insert": 2}, 2),
        ("ab", "cb", {"substitute": 3}, 2),
        ("abc", "", {"delete": 0.1}, 0.3),
        ("ab", "", {"delete": "1/3"}, Fraction(2, 3)),
        ("t", "y", {"keyboard": "qwerty"}, 0.5),
        ("t", "y", {"keyboard": "qwertz"}, 1),
        ("a", "z", {"keyboard": "azerty"}, 0.5),
    ],
)
def test_each_edit_can_have_its_own_cost(source, target, costs, distance):
    assert wk.edit_distance(source, target, **costs).distance == distance


def test_a_misspelling_is_nearest_to_its_word():
    table = [[wk.edit_distance(a, b).distance for b in ("good", "great", "not")] for a in ("goodx", "greqat", "got")]
    assert table == [[1, 4, 4], [5, 1, 5], [2, 3, 1]]


def test_the_two_kinds_of_transposition(run):
    for kind, distance in {"full": 2, "restricted": 3}.items():
        outcome = run("speller", "distance", "on", "neo", "--transpositions", kind, "--json")
        assert json.loads(outcome.out)["distance"] == distance


@given(words, words, prices, prices, prices)
def test_it_agrees_with_rapidfuzz_and_its_edits_add_up(source, target, insert, delete, substitute):
    weights = {"insert": insert, "delete": delete, "substitute": substitute}
    for options, expected in [
        (weights, Levenshtein.distance(source, target, weights=tuple(weights.values()))),
        ({"transpositions": "restricted"}, OSA.distance(source, target)),
        ({"transpositions": "full"}, DamerauLevenshtein.distance(source, target)),
    ]:
        found = wk.edit_distance(source, target, **options)
        assert found.distance == expected == sum(cost for *_, cost in found.edits)
        assert ["".join(edit[side] for edit in found.edits) for side in (1, 2)] == [source, target]


def test_a_huge_matrix_is_refused():
    with pytest.raises(wk.UsageError, match="limit"):
        wk.edit_distance("a" * 10**6, "b" * 10**6)


def test_one_edit_apart_agrees_with_the_matrix():
    words = ["".join(letters) for length in range(4) for letters in itertools.product("abc", repeat=length)]
    for first, second in itertools.product(words, repeat=2):
        distance = wk.edit_distance(first, second, transpositions="restricted").distance
        assert are_one_edit_apart(first, second) == (distance == 1)
