"""Lists of wrong and right words."""

import re

from workings.text.word_lists import Groups, read_groups

_WRONG = re.compile(r"(?i)wrong|incorrect|missp[ae]l|typo|typed|error|mistake|source|input|original")
_RIGHT = re.compile(r"(?i)right|correct|intended|meant|target|gold|expected|word|truth")


def read_errors(source: Groups, encoding: str) -> list[list[str]]:
    """Pairs (wrong, right). A header is left out, and may give the columns the other way round."""
    pairs = read_groups(source, encoding, 2)
    for step in (1, -1):
        wrong, right = pairs[0][::step]
        if len(pairs) > 1 and _WRONG.match(wrong) and _RIGHT.match(right):
            return [pair[::step] for pair in pairs[1:]]
    return pairs
