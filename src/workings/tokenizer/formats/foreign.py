"""Opening another library's tokeniser."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from workings.core.errors import FormatError, WorkingsError
from workings.core.files import format_suffix, through_compression
from workings.core.model import Card
from workings.tokenizer.description import Description
from workings.tokenizer.formats import sentencepiece_model, tiktoken_file, tokenizer_json, vocab_json, vocab_txt
from workings.tokenizer.model import Tokenizer

_TOKENIZER_JSON, _VOCAB_JSON, _VOCAB_TXT = "tokenizer.json", "vocab.json with merges.txt", "vocab.txt"
_SENTENCEPIECE, _TIKTOKEN = "SentencePiece model", ".tiktoken file"
_BY_SUFFIX = {".json": _TOKENIZER_JSON, ".model": _SENTENCEPIECE, ".tiktoken": _TIKTOKEN}
_TIKTOKEN_LINE = re.compile(rb"(\xef\xbb\xbf)?[A-Za-z0-9+/=]+[ \t]+[0-9]+\s")
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError


def read(path: Path) -> Tokenizer:
    path = vocab_json.vocabulary_beside(path)
    format = _BY_SUFFIX.get(format_suffix(path), _SENTENCEPIECE if ".model.v" in path.name.lower() else _VOCAB_TXT)
    try:
        content = _unpacked(path)
        document = json.loads(content) if format == _TOKENIZER_JSON else None
        if format == _SENTENCEPIECE and _TIKTOKEN_LINE.match(content):  # as Llama 3's tokenizer.model is
            format = _TIKTOKEN
        elif vocab_json.is_vocabulary(document):
            format = _VOCAB_JSON
        description = _described(format, content, document, path)
        description.check()
        if path.name in ("tokenizer.json", "vocab.txt", "vocab.json"):
            description = replace(description, transformers_config=tokenizer_json.config_in(path.parent))
        tokenizer = Tokenizer(description, Card({"algorithm": description.model["type"].lower(), "source": format}))
        tokenizer._prepare()
    except FormatError:
        raise
    except WorkingsError as error:
        raise FormatError(path, error.cause, error.cure) from None
    except _DAMAGE as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        cure = "Check that it is the right file, and whole."
        raise FormatError(path, f"this is not a {format} that can be read ({reason})", cure) from error
    return tokenizer


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        try:
            return through_compression(file, path, "rb").read()
        except OSError:
            raise
        except Exception as error:  # each kind of compression has errors of its own
            raise ValueError(error) from error


def _described(format: str, content: bytes, document: Any, path: Path) -> Description:
    if format == _TOKENIZER_JSON:
        return tokenizer_json.parse(document)
    if format == _VOCAB_JSON:
        return vocab_json.parse(document, path)
    if format == _SENTENCEPIECE:
        return sentencepiece_model.parse(content)
    return (tiktoken_file if format == _TIKTOKEN else vocab_txt).parse(content, path)
