"""The character categories of Unicode 16, which `tokenizers` and `tiktoken` split by, on every version of Python.

Python 3.14 has them built in. `unicodedata2` 16 has no wheel for 3.15, so there we undo the changes of Unicode 17.
"""

import sys
from functools import cache
from importlib import import_module
from typing import Any

database: Any = import_module("unicodedata" if sys.version_info[:2] in ((3, 14), (3, 15)) else "unicodedata2")

_ADDED_IN_17 = (
    "88F C5C CDC 1ACF-1ADD 1AE0-1AEB 20C1 2B96 A7CE-A7CF A7D2 A7D4 A7F1 FBC3-FBD2 FD90-FD91 FDC8-FDCE 10940-10959 "
    "10EC5-10EC7 10ED0-10ED8 10EFA-10EFB 11B60-11B67 11DB0-11DDB 11DE0-11DE9 16EA0-16EB8 16EBB-16ED3 16FF2-16FF6 "
    "187F8-187FF 18D09-18D1E 18D80-18DF2 1CCFA-1CCFC 1CEBA-1CED0 1CEE0-1CEF0 1E6C0-1E6DE 1E6E0-1E6F5 1E6FE-1E6FF "
    "1F6D8 1F777-1F77A 1F8D0-1F8D8 1FA54-1FA57 1FA8A 1FA8E 1FAC8 1FACD 1FAEA 1FAEF 1FBFA 2B73A-2B73F 2CEA2-2CEAD "
    "323B0-33479"
)


def category(character: str) -> str:
    """The general category, such as Lu, or Cn for a character that Unicode 16 does not have."""
    return _categories_before_17().get(character) or database.category(character)


@cache
def _categories_before_17() -> dict[str, str]:
    categories = {"\u0295": "Ll"}
    for span in _ADDED_IN_17.split():
        first, _, last = span.partition("-")
        categories |= {chr(code): "Cn" for code in range(int(first, 16), int(last or first, 16) + 1)}
    return categories
