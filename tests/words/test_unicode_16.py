from collections import Counter

from workings.words import unicode_16
from workings.words.characters import CODE_POINTS


def test_there_are_as_many_characters_as_unicode_16_has():
    counts = Counter(unicode_16.category(chr(code)) for code in range(CODE_POINTS))
    assert sum(count for name, count in counts.items() if name not in ("Cc", "Cn", "Co", "Cs")) == 154_998
    assert unicode_16.category("ʕ") == "Ll"
