"""Maximal matches, against a search of every stretch."""

import numpy as np
import pytest

import workings as wk
from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk
from workings.index.algorithms import maximal_matches
from workings.index.algorithms.maximal_matches import Matcher
from workings.index.matching import longest_matches


def contents_and_ids(lines, query):
    contents = wk.Index.train([" ".join(line) for line in lines]).contents
    return contents, contents.entries_of(Chunk.of([" ".join(query).encode()])).values


def maximal_by_search(lines, query):
    text, found, end = "\n".join(lines), [], 0
    for start in range(len(query)):
        before, end = end, max(end, start)
        while end < len(query) and query[start : end + 1] in text:
            end += 1
        if end > max(before, start):
            found.append((start, end - start))
    return found


def sample(rng):
    def letters(count, alphabet="aab"):
        return "".join(rng.choice(list(alphabet), count))

    lines = [letters(rng.integers(1, 8)) * rng.integers(1, 90) + letters(rng.integers(200)) for _ in range(4)]
    parts = [line[rng.integers(len(line)) :][: rng.integers(600)] + letters(rng.integers(4), "abz") for line in lines]
    return lines, "".join(parts) + lines[0][:50] * 3


@pytest.mark.parametrize("worth_hashing", [1, 10**9])
@pytest.mark.parametrize("seed", range(25))
def test_matches_are_the_maximal_ones(seed, worth_hashing, monkeypatch):
    monkeypatch.setattr(maximal_matches, "_WORTH_HASHING", worth_hashing)
    lines, query = sample(np.random.default_rng(seed))
    contents, ids = contents_and_ids(lines, query)
    expected = maximal_by_search(lines, query)
    for shortest in (1, 7, 40):
        found = longest_matches(contents, ids, shortest)
        assert sorted(match[:2] for match in found) == [match for match in expected if match[1] >= shortest]
        assert [match.length for match in found] == sorted((match.length for match in found), reverse=True)
        for start, length, position in found:
            assert (contents.entries_at(position + np.arange(length)) == ids[start : start + length]).all()

    found = Matcher(contents.shards).matches(Ragged.of_lists([[], ids, []]), 10**6)
    assert found.lengths.max() == max(length for _, length in expected)


def test_one_token_repeated_on_both_sides_has_a_match_at_every_place():
    contents, ids = contents_and_ids(["a" * 50_000], "a" * 100_000)
    found = Matcher(contents.shards).matches(Ragged.of_lists([ids]), 13)
    assert found.starts.tolist() == list(range(50_001))
    assert set(found.lengths.tolist()) == {50_000}
    assert found.cover().starts.tolist() == [0, 50_000]


@pytest.mark.parametrize("seed", range(3))
def test_the_hashes_arithmetic_is_that_of_whole_numbers(seed):
    prime = 2**61 - 1
    numbers = [0, prime - 1, *np.random.default_rng(seed).integers(prime, size=20).tolist()]
    for a in numbers:
        for b in numbers:
            assert maximal_matches._times_plus(a, b, 2**31) == (a * b + 2**31) % prime
