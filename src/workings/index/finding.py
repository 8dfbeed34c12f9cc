"""From a phrase to its hits, in an index of words or of subword tokens."""

from workings.index.contents import Contents
from workings.index.hits import Hits
from workings.index.subword_matching import SubwordMatcher
from workings.index.word_matching import WordMatcher
from workings.words.splitting import Words

Matcher = WordMatcher | SubwordMatcher


def matcher_of(contents: Contents) -> Matcher:
    """It keeps the tables that it makes, so one serves many phrases best."""
    units = contents.vocabulary.lexicon.units
    return WordMatcher(contents, units) if isinstance(units, Words) else SubwordMatcher(contents, units)


def find(contents: Contents, phrase: str, *, ignore_case: bool = False) -> Hits:
    """`phrases.py` has the syntax. A text that is to match only itself goes through `literal` first."""
    return matcher_of(contents).find(phrase, ignore_case=ignore_case)


def literal(text: str) -> str:
    """The phrase that matches just this text."""
    return text.replace("\\", "\\\\").replace("*", "\\*").replace("[", "\\[")
