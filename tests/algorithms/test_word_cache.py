"""The cache of words that threads share, against encoding each piece on its own."""

import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from workings.core.arrays import Ragged
from workings.core.kernel import uncompiled
from workings.structures import wordcache
from workings.structures.recent_words import RecentWords
from workings.structures.wordcache import Cache, Found, WordCache, find, store
from workings.structures.wordtable import Spans

LONG = b"a word of more than fifteen bytes"


def ids_of(word):
    """From none to six, and some that are negative or too large to lie in a slot."""
    digest = zlib.crc32(word)
    return [digest % 1000, digest % (1 << 20), digest % (3 << 19), 7, -1, digest >> 1][digest % 3 :][: digest % 7]


def encode_words(words):
    return Ragged.of_lists(list(map(ids_of, words.to_bytes())))


def random_words(count, seed):
    rng = random.Random(seed)
    lengths = rng.choices([0, 1, 2, 7, 8, 9, 15, 16, 17, 24, 25, 70], k=count)
    return [bytes(rng.choices(b"\0ab", k=length)) for length in lengths]


def assert_encodes(cache, words):
    documents = np.array([0, 0, len(words) // 3, len(words), len(words)])
    ids = cache.encode(Spans.of_rows(Ragged.of_bytes(words)), documents)
    expected = [[id for word in words[start:end] for id in ids_of(word)] for start, end in pairwise(documents)]
    assert ids.to_lists() == expected and len(ids.values) == ids.offsets[-1]


def test_each_word_is_encoded_once_while_the_cache_grows():
    asked = []
    cache = WordCache(lambda words: asked.extend(words.to_bytes()) or encode_words(words))
    batches = [random_words(count, seed=count) for count in (0, 1, 63, 64, 65, 256, 257, 3000, 6000)]
    batches.append(batches[-1] * 9)  # enough for the larger table of recent words
    for words in batches * 2:
        assert_encodes(cache, words)
    assert sorted(asked) == sorted({word for words in batches for word in words})


@pytest.mark.parametrize("limit", ["_MOST_SLOTS", "_MOST_CELLS", None])
def test_threads_share_a_cache_that_grows_or_fills_up(limit, monkeypatch):
    if limit:
        monkeypatch.setattr(wordcache, limit, 1024)
    cache = WordCache(encode_words)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda seed: assert_encodes(cache, random_words(2000, seed % 9)), range(24)))


def cache_with(word):
    cache, words = Cache.with_room(16, 100), Ragged.of_bytes([word])
    store(cache, words, Ragged.of_lists([[1, 2]]), np.empty(1, np.int64))
    return cache


def is_found(cache, word, complete_cells=100):
    spans = Spans.of_rows(Ragged.of_bytes([word]))
    return find(cache, spans, Found.with_room(1, RecentWords.empty()), complete_cells) == 0


@pytest.mark.parametrize("word", [b"tea", b"\0", LONG])
@pytest.mark.parametrize("unwritten", range(3))
def test_a_slot_that_is_half_written_is_a_miss(word, unwritten):
    cache = cache_with(word)
    assert is_found(cache, word)
    cache.slots[:, unwritten] = 0
    assert not is_found(cache, word)


def test_a_record_that_was_begun_after_the_reader_is_a_miss():
    assert not is_found(cache_with(LONG), LONG, complete_cells=0)


def test_a_long_word_with_the_hash_of_another_is_a_miss():
    cache = cache_with(LONG)
    cache.spellings[cache.spellings == ord("y")] = ord("i")
    assert not is_found(cache, LONG)


def test_it_runs_uncompiled_too():
    cache, words = WordCache(encode_words), [*random_words(40, seed=0), "вода".encode() * 5]
    with uncompiled():
        assert_encodes(cache, words)
    assert_encodes(cache, words)
