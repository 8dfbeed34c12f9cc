"""How CCNet (Wenzek and others, 2020) normalises a document before it cuts it into pieces."""

import unicodedata

from workings.documents.chunk import Chunk, as_bytes

PREFIX = "ccnet:"

# What each is replaced with. The full-width 1 is in its table too, but has become a 0 by then.
_PUNCTUATION = {
    '"': "„”“«»」「《》",
    "'": "´’",
    ",": "，、",
    ".": "。",
    ":": "∶：",
    "?": "？",
    "!": "！",
    "(": "（",
    ")": "）",
    ";": "；",
    "-": "–━►",
    " - ": "—",
    ". ": "．",
    "~": "～",
    "...": "…",
    "<": "〈",
    ">": "〉",
    "[": "【",
    "]": "】",
    "%": "％",
}


class _Replacements(dict[int, str]):
    """For `str.translate`, filled as characters are met. Accents and control characters go, line ends among them."""

    def __missing__(self, code: int) -> str:
        self[code] = {"Mn": "", "Cc": "", "Nd": "0"}.get(unicodedata.category(chr(code)), chr(code))
        return self[code]


_REPLACEMENTS = _Replacements({ord(sign): plain for plain, signs in _PUNCTUATION.items() for sign in signs})


def normalize(text: str) -> str:
    return unicodedata.normalize("NFD", text.strip().lower()).translate(_REPLACEMENTS)


def normalize_each(documents: Chunk) -> Chunk:
    return Chunk.of([as_bytes(normalize(text)) for text in documents.texts()])
