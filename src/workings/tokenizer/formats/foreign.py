"""Opening another library's tokeniser."""

import lzma
import zlib
from dataclasses import replace
from pathlib import Path

from workings.core.errors import FormatError, WorkingsError
from workings.core.files import format_suffix, through_compression
from workings.core.model import Card
from workings.tokenizer.formats import sentencepiece_model, tiktoken_file, tokenizer_json, vocab_txt
from workings.tokenizer.model import Tokenizer

_FORMATS = {
    ".json": "tokenizer.json",
    ".model": "SentencePiece model",
    ".tiktoken": ".tiktoken file",
    ".txt": "vocab.txt",
}
_WRONG_SHAPE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError
_DAMAGE = (*_WRONG_SHAPE, EOFError, zlib.error, lzma.LZMAError)


def read(path: Path) -> Tokenizer:
    suffix = format_suffix(path)
    try:
        with path.open("rb") as file:
            content = through_compression(file, path, "rb").read()
        if suffix == ".json":
            description = tokenizer_json.parse(content)
        elif suffix == ".model":
            description = sentencepiece_model.parse(content)
        else:
            description = (tiktoken_file if suffix == ".tiktoken" else vocab_txt).parse(content, path)
        description.check()
        if path.name in ("tokenizer.json", "vocab.txt"):
            description = replace(description, transformers_config=tokenizer_json.config_in(path.parent))
        tokenizer = Tokenizer(
            description, Card({"algorithm": description.model["type"].lower(), "source": _FORMATS[suffix]})
        )
        tokenizer._prepare()
    except FormatError:
        raise
    except WorkingsError as error:
        raise FormatError(path, error.cause, error.cure) from None
    except _DAMAGE as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        cure = "Check that it is the right file, and whole."
        raise FormatError(path, f"this is not a {_FORMATS[suffix]} that can be read ({reason})", cure) from error
    return tokenizer
