"""The one spelling in which a tagger learns a word, however it was typed."""

from workings.core.stored import Stored
from workings.words.normal_forms import normalize
from workings.words.typography import typography_for


def plain_spelling(word: str) -> str:
    """In NFC, with plain quotation marks and hyphens, and without ligatures or invisible marks."""
    if word.isascii() and "`" not in word:
        return word
    return normalize("NFC", typography_for("").plain_spelling(word)) or word


def is_in_plain_spelling(stored: Stored) -> bool:
    """Whether a saved part of a tagger learned its words so. Those of format 1 did not, and do not say."""
    return bool(stored.typed({"in_plain_spelling": bool}).get("in_plain_spelling"))
