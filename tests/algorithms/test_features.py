from zlib import crc32

import pytest

from workings.treebank.attributes import WordAttributes


@pytest.mark.parametrize("words", [[], [""], ["a", "Ọ̀ṣun", "北京市", "a\0b", "😀x😀", "Covid-19", "dogs", "a", "é"]])
def test_the_table_of_codes_has_the_checksums_of_the_attributes(words):
    attributes = WordAttributes.learn({("dog", ("NOUN",)): 2}, {"dogs": "3.1"})
    expected = [[crc32(value.encode()) for value in column] for column in attributes.describe(words).values()]
    assert attributes.fresh_table(words).T.tolist() == expected
