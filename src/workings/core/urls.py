"""The one place that hides a URL's password and query. Errors, notices and the names of sources all pass through it."""

import re

# `Path` leaves one slash after a scheme, or a backslash. In an archive or on a disk, `@` and `?` are parts of names.
_REMOTE = r"\b(?!(?:zip|tar|file|local|memory):)[a-z][a-z0-9+]{1,20}:[/\\]{1,2}+"
_PORT = r"\d+(?:[/\\?#]|\W{0,3}(?:\s|$))"
# People paste passwords without escaping them, so one may hold any character.
_LOGIN = re.compile(rf"({_REMOTE})(?:[^\s/\\?#:\[]*+:(?!\s|{_PORT})[^@\n]{{0,2000}}+@)?(?:[^\s/\\?#]*@)?", re.I)
_URL_IN_TEXT = re.compile(rf"{_REMOTE}\S*", re.I)
_REMOTE_OPENING = re.compile(_REMOTE, re.I)
_QUERY = re.compile(r"[?#].*", re.S)
_PARAMETER = re.compile(r"[?&][\w.%-]++=\S*")
_PUNCTUATION = ".,:;'\")]"


def public_url(url: str) -> str:
    """Give a URL without its user, password and query. A name that is no URL stays as it is.

    Parameters
    ----------
    url
        One whole URL, which may be chained.

    Examples
    --------
    >>> public_url("zip://a.txt::https://me:secret@example.org/texts.zip?key=secret")
    'zip://a.txt::https://example.org/texts.zip'
    """
    url = _LOGIN.sub(r"\1", url)
    if remote := _REMOTE_OPENING.search(url):
        return url[: remote.end()] + _QUERY.sub("", url[remote.end() :])
    return _PARAMETER.sub("", url) if "://" in url else url


def without_secrets(message: str) -> str:
    """Give a message with each URL in it made public.

    Parameters
    ----------
    message
        Our own words, or a library's. Never a user's document, whose URLs are data.
    """
    message = _URL_IN_TEXT.sub(_public_word, _LOGIN.sub(r"\1", message))
    # A URL with a space in it goes on past the word that it starts in.
    before, scheme_end, after = message.partition(":/")
    return before + scheme_end + _PARAMETER.sub(lambda match: _closing_punctuation(match[0]), after)


def _public_word(match: re.Match[str]) -> str:
    closing = _closing_punctuation(match[0])
    return public_url(match[0].removesuffix(closing)) + closing


def _closing_punctuation(word: str) -> str:
    return word[len(word.rstrip(_PUNCTUATION)) :]
