import random
import zlib

import numpy as np
import pytest
from samples import mixed_text

from workings.algorithms.features import affix_codes, codes
from workings.core.arrays import Ragged
from workings.structures import heap
from workings.structures.sorting import RADIX, sort_by_high_half
from workings.structures.wordtable import ABSENT, Spans, WordTable


def spans(words):
    return Spans.of_rows(Ragged.of_bytes(words))


def test_the_word_table_numbers_words_as_a_dict_does():
    rng, table, expected = random.Random(0), WordTable(), {}
    for _ in range(5):
        # Shared beginnings and zero bytes put the weight on lengths, tags and the final comparison.
        words = [b"x" * rng.choice([0, 8, 20]) + bytes(rng.choices(b"\0a", k=rng.randrange(18))) for _ in range(20_000)]
        assert table.find(spans(words)).tolist() == [expected.get(word, ABSENT) for word in words]
        assert table.add(spans(words)).tolist() == [expected.setdefault(word, len(expected)) for word in words]
    assert table.words().to_bytes() == list(expected)


@pytest.mark.parametrize("length", [0, 5, 33, 3000])
@pytest.mark.parametrize("largest", [1, 200, 60_000, 2**31])
def test_sorting_is_stable_and_stays_in_its_range(length, largest):
    keys = np.random.default_rng(0).integers(largest, size=length + 4) << 32 | np.arange(length + 4)[::-1]
    expected = [*keys[:2], *sorted(keys[2:-2], key=lambda key: key >> 32), *keys[-2:]]
    sort_by_high_half(keys, 2, length + 2, np.empty_like(keys), np.empty(RADIX, np.int64))
    assert keys.tolist() == expected


def test_the_heap_sorts():
    keys, cells, size, popped = np.random.default_rng(0).integers(50, size=200), np.empty(200, np.int64), 0, []
    for key in keys:
        size = heap.push(cells, size, key)
    while size:
        key, size = heap.pop(cells, size)
        popped.append(key)
    assert popped == sorted(keys)


@pytest.mark.parametrize(
    "values", [mixed_text(500), [text.replace("\0", "") for text in mixed_text(500)], ["", "\ud800"] * 20]
)
def test_the_codes_of_strings_are_zlibs_checksums(values):
    assert codes(values).tolist() == [zlib.crc32(value.encode(errors="surrogatepass")) for value in values]


def test_the_codes_of_affixes_are_those_of_slices():
    words = [*mixed_text(200), "", "a", "é😀", "\ud800\udc00x", "\0", "\ud83d", "\ude00"]
    affixes = [[word[:n] for word in words] for n in (1, 2, 3)] + [[word[-n:] for word in words] for n in (1, 2, 3, 4)]
    expected = [[zlib.crc32(affix.encode(errors="surrogatepass")) for affix in row] for row in affixes]
    assert affix_codes(words, prefixes=3, suffixes=4).tolist() == expected
