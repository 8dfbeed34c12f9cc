"""The comments before `\\data\\` in which an export records how its text is split. KenLM passes over lines with `#`.

The record is one JSON object, cut into lines. It has the splitter's settings or a whole tokeniser, and `respelled`: the
words that the file spells in another way than the model does.
"""

import base64
import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from workings.core.arrays import Ragged
from workings.core.errors import FormatError, WorkingsError
from workings.core.model import Card
from workings.core.output_kinds import ARPA_BANNER
from workings.core.stored import Stored
from workings.lm.formats.arpa_spelling import ArpaSpelling
from workings.tokenizer.lexicon import Lexicon
from workings.tokenizer.model import Tokenizer
from workings.words.splitting import Words

_ADVICE = b"# For other tools, split text with: workings lm split THIS_FILE TEXT\n"
_PREFIX = b"# workings: "
_RECORD_LINE = re.compile(rb"^%b(\S+)" % _PREFIX, re.MULTILINE)
_LINE_LENGTH = 1000  # other tools read lines into buffers of a fixed size


def write(lexicon: Lexicon, spelling: ArpaSpelling) -> bytes:
    """Nothing, if the text is split on white space and no more, as every reader of ARPA assumes."""
    units = lexicon.units
    if isinstance(units, Words):
        pairs = zip(lexicon.entries.to_bytes(), spelling.names, strict=True)
        respelled = {word: name for word, name in pairs if word != name}
        if units == Words("whitespace") and not respelled:
            return b""
        # Without the table of Unicode's classes, which would take hundreds of lines.
        record: dict[str, Any] = {"words": {"settings": units.settings(), "revision": units.revision}}
    else:
        respelled, record = spelling.escaped, _tokenizer_record(units)
    record["respelled"] = [[word.decode(errors="surrogateescape") for word in pair] for pair in respelled.items()]
    # With no space in it, the record survives an editor that trims lines.
    text = json.dumps(record, sort_keys=True, separators=(",", ":")).replace(" ", "\\u0020").encode()
    lines = (_PREFIX + text[start : start + _LINE_LENGTH] + b"\n" for start in range(0, len(text), _LINE_LENGTH))
    return ARPA_BANNER + b"\n" + _ADVICE + b"".join(lines)


def record_in(blocks: Iterable[bytes]) -> bytes:
    """From the whole lines of a preamble. It is empty in other tools' files."""
    return b"".join(part for block in blocks for part in _RECORD_LINE.findall(block))


def lexicon_of(entries: Ragged, record: bytes, source: str) -> Lexicon:
    """The lexicon of the model that was exported, given the file's unigrams."""
    if not record:
        return Lexicon(Words("whitespace"), entries, is_spelled=True)
    try:
        return _unpack(entries, Stored(json.loads(record), scans=True))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, WorkingsError) as error:
        cause = "the comments that say how its text is split are damaged"
        raise FormatError(source, cause, "Export it again, or delete them and give --tokenizer.") from error


def _tokenizer_record(tokenizer: Tokenizer) -> dict[str, Any]:
    stored = tokenizer.pack()
    arrays = {
        name: [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
        for name, array in stored.arrays.items()
    }
    return {"tokenizer": stored.facts, "settings": tokenizer.card.settings, "arrays": arrays}


def _unpack(entries: Ragged, record: Stored) -> Lexicon:
    pairs = record.fact("respelled", list[tuple[str, str]])
    if words := {name.encode(errors="surrogateescape"): word.encode(errors="surrogateescape") for word, name in pairs}:
        entries = Ragged.of_bytes([words.get(name, name) for name in entries.to_bytes()])
    if "words" in record.facts:
        return Lexicon(Words._unpack(record.part("words")), entries)
    arrays = {
        name: np.frombuffer(base64.b64decode(content, validate=True), dtype).reshape(shape)
        for name, (dtype, shape, content) in record.fact("arrays", dict).items()
    }
    stored = Stored(record.fact("tokenizer", dict), arrays, scans=True)
    return Lexicon(Tokenizer.unpack(stored, Card(record.fact("settings", dict))), entries, is_spelled=True)
