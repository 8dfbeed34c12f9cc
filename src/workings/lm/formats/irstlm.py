"""IRSTLM's own formats are refused. Two of them are laid out like ARPA, but their numbers mean something else."""

import re

from workings.core.errors import FormatError

_CONVERT = "Convert it to ARPA with IRSTLM: compile-lm --text=yes MODEL MODEL.arpa"
_UNQUANTISED = "Give the ARPA file that it was quantised from."
_FORMATS = (
    (rb"iARPA[ \t\r]*$", "intermediate format iARPA, whose probabilities lack the lower orders' share", _CONVERT),
    (rb"qARPA[ \d\r]*$", "quantised format qARPA, which lists codes in place of probabilities", _UNQUANTISED),
    (rb"blmtI? +\d", "binary format", _CONVERT),
    (rb"QblmtI? +\d", "quantised binary format", _UNQUANTISED),
)
_FIRST_LINE = rb"(?m)(?:\xef\xbb\xbf)?(?:\s*+#.*+)*+\s*+"  # KenLM too looks past comments


def recognizes(opening: bytes) -> bool:
    return any(re.match(_FIRST_LINE + signature, opening) for signature, _, _ in _FORMATS)


def refuse(source: str, opening: bytes) -> None:
    """Raise a `FormatError` if the file is in one of these formats."""
    for signature, what, cure in _FORMATS:
        if re.match(_FIRST_LINE + signature, opening):
            raise FormatError(source, f"this is IRSTLM's {what}", cure)
