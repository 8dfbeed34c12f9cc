"""Errors in words that suit a page, whose reader has no command line and no Python."""

import re
from collections.abc import Mapping
from typing import Any

from workings.core.errors import FormatError, WorkingsError

# What stands in quotation marks is the user's own text.
_QUOTED = r"""“[^”]*”|(?<!\w)"[^"]*"|(?<!\w)'[^']*'(?!\w)"""
_OPTION = r"(?<![\w-])--([a-z][a-z-]+)"
_FOR_PROGRAMMERS = re.compile(
    rf"{_OPTION}|`workings |\bpip install\b|\bwk\.\w|\bin Python\b|\w\([^()]*\w=[^()]*\)|\b[Uu]se `\w[\w ]*`(?: on|\.$)"
)
_SENTENCE_END = re.compile(r"(?<=[.?]) (?=[A-Z`])")
_CLAUSE_START = re.compile(r"(?=[,;] (?:or|and|such as) )")


def for_page(error: WorkingsError) -> str:
    """The cause, and on a second line as much of the cure as can be followed on a page."""
    cause = re.sub(f"{_QUOTED}|{_OPTION}", _option_in_words, error.cause)
    cause = re.sub(r"^the problem, line (?=\d)", "Line ", cause)
    if isinstance(error, FormatError) and error.line is not None:
        cause = f"Line {error.line}: {cause}"
    return f"{cause}.\n{cure_for_page(error.cure)}".rstrip()


def cure_for_page(cure: str) -> str:
    """Without the advice that needs an option, a command or a call."""
    return "\n".join(filter(None, map(_line_for_page, cure.split("\n"))))


def misfit_for_page(misfit: Mapping[str, Any]) -> str:
    """One of Pydantic's complaints about a request."""
    field = misfit["loc"][-1]
    if misfit["type"] == "string_too_long":
        length, most = len(misfit["input"]), misfit["ctx"]["max_length"]
        return f"The {field} has {length:,} characters, and the most is {most:,}.\nShorten it."
    if misfit["type"] == "json_invalid":
        return "The request is not valid JSON."
    return f"{field}: {misfit['msg']}"


def _option_in_words(match: re.Match[str]) -> str:
    return match[1].replace("-", " ") if match[1] else match[0]


def _line_for_page(line: str) -> str:
    if line.startswith(" "):  # a line of the user's own, or the marks under it
        return line
    return " ".join(filter(None, map(_followable, _SENTENCE_END.split(line))))


def _followable(sentence: str) -> str:
    """Its clauses up to the first that is for programmers."""
    kept = ""
    for clause in _CLAUSE_START.split(sentence):
        if _FOR_PROGRAMMERS.search(re.sub(_QUOTED, "", clause)):
            return f"{kept}." if kept else ""
        kept += clause
    return kept
