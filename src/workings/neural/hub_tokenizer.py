"""A published network's tokeniser, which must give the ids that transformers would give the network.

The files alone do not say what those are. A tokeniser's class may renumber SentencePiece's ids, as XLM-R's does, add
tokens, or normalise otherwise than its tokenizer.json. So we read the tokeniser that transformers has put together.
"""

import tempfile
from contextlib import suppress
from typing import Any

from workings.core.errors import UsageError, WorkingsError
from workings.core.files import PathLike
from workings.core.registry import load_as
from workings.neural import networks
from workings.tokenizer.model import Tokenizer

_SAMPLE = "The Café's 1,234 naïve owners didn't pay (ＡＢＣ)! Привет, κόσμε. 東京に行きました。"
_SAMPLED_TOKENS = 500


def open_theirs(name: str, **options: Any) -> Any:
    """The tokeniser as transformers opens it."""
    library = networks.quiet_transformers()
    try:
        return library.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
    except (ValueError, ImportError) as error:
        # Without these, transformers takes SentencePiece's file for tiktoken's, and its message misleads.
        can_convert = library.utils.is_sentencepiece_available() and library.utils.is_protobuf_available()
        if can_convert or not any(word in str(error).lower() for word in ("sentencepiece", "tiktoken", ".model")):
            raise
        cause = f"{name} has no tokenizer.json, and transformers lacks the packages to read its SentencePiece model"
        raise UsageError(cause, "Run: pip install sentencepiece protobuf") from error


def reproduce(theirs: Any, source: PathLike) -> Tokenizer:
    """Ours, with the same ids. Where their steps are Python code, the files serve if they agree on a sample."""
    if theirs.is_fast:
        with suppress(WorkingsError):
            return _converted(theirs)
    ours = load_as(Tokenizer, source)
    text = _sample_text(theirs)
    if ours.encode(text, template=False) != theirs.encode(text, add_special_tokens=False):
        cause = f"{source} has a {type(theirs).__name__}, whose ids cannot be reproduced from its files"
        raise UsageError(cause, "Give a model that has a tokenizer.json, or run this one with transformers.")
    return ours


def require_markers(theirs: Any, start: int, end: int, source: PathLike) -> None:
    """An encoder is given each text between two markers. XLNet and mBART, for example, expect theirs at the end."""
    marked = theirs.encode("a")
    if marked != [start, *theirs.encode("a", add_special_tokens=False), end]:
        found = " ".join(theirs.convert_ids_to_tokens(marked))
        cause = f"{source} does not read a text between a start marker and an end marker: it reads 'a' as {found!r}"
        raise UsageError(cause, "Give an encoder such as BERT, RoBERTa or BART.")


def _converted(theirs: Any) -> Tokenizer:
    # The reader cuts and pads texts itself.
    theirs.backend_tokenizer.no_truncation()
    theirs.backend_tokenizer.no_padding()
    with tempfile.TemporaryDirectory() as draft:
        theirs.save_pretrained(draft)
        return load_as(Tokenizer, draft)


def _sample_text(theirs: Any) -> str:
    """Several scripts, tokens from all over the vocabulary, and each token that was added to it."""
    spread = range(0, len(theirs), max(len(theirs) // _SAMPLED_TOKENS, 1))
    ids = sorted({*spread, *theirs.added_tokens_decoder} - set(theirs.all_special_ids))
    return f"{_SAMPLE} {theirs.decode(ids)}"
