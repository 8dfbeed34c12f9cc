"""Snowball's stemmers: compiled where PyStemmer is installed, and otherwise the same algorithms in Python."""

from collections.abc import Callable

from workings.core.errors import require_choice


def stemmer_languages() -> list[str]:
    import snowballstemmer

    return list(snowballstemmer.algorithms())


def stemmer_of(language: str) -> Callable[[str], str]:
    """The function that stems a word in lower case. Only PyStemmer also knows a language by its code."""
    import snowballstemmer

    name = language.lower()
    try:
        stemmer = snowballstemmer.stemmer(name)
    except (KeyError, UnicodeError):
        require_choice("stemmer", language, stemmer_languages())
        raise
    if hasattr(stemmer, "maxCacheSize"):
        stemmer.maxCacheSize = 0  # each distinct word is stemmed only once
        return stemmer.stemWord
    # One in Python keeps the word that it is working on, so threads cannot share it.
    return lambda word: snowballstemmer.stemmer(name).stemWord(word)
