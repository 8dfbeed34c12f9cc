"""Steps that we cannot reproduce exactly, run by `tokenizers` itself, a document at a time."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.core.arrays import Array, offsets_of, padded
from workings.core.errors import UsageError
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.structures.wordtable import Spans
from workings.tokenizer.description import Component
from workings.tokenizer.normalizers import Normalizer
from workings.words.pieces import Pieces

_SURROGATE = re.compile("[\ud800-\udfff]")
_EACH_CHARACTER = {"type": "Split", "pattern": {"Regex": r"[\s\S]"}, "behavior": "Isolated", "invert": False}


class LibraryNormalizer(Normalizer):
    def __init__(self, component: Component) -> None:
        self._normalizer = _built("normalizer", component, component["type"])

    def apply(self, chunk: Chunk) -> Chunk:
        return Chunk.of([as_bytes(self._normalizer.normalize_str(_valid(text))) for text in chunk.documents()])

    def trace(self, document: bytes) -> tuple[bytes, Array]:
        from tokenizers import PreTokenizedString

        text = PreTokenizedString(_valid(document))
        text.normalize(self._normalizer.normalize)
        _built("pre_tokenizer", _EACH_CHARACTER, "Split").pre_tokenize(text)
        splits = text.get_splits("original", "byte")
        characters = [as_bytes(character) for character, _, _ in splits]
        origins = np.array([origin for _, origin, _ in splits], np.int64).reshape(-1, 2)
        return b"".join(characters), np.repeat(origins, list(map(len, characters)), axis=0)


class LibrarySplitter:
    def __init__(self, component: Component) -> None:
        self._pre_tokenizer = _built("pre_tokenizer", component, component["type"])

    def cut(self, chunk: Chunk) -> Pieces:
        found = [self._spans(document) for document in chunk.documents()]
        counts = np.fromiter(map(len, found), np.int64, len(found))
        spans = np.array([span for spans in found for span in spans], np.int64).reshape(-1, 2)
        starts, ends = ((edges + np.repeat(chunk.offsets[:-1], counts)).astype(np.uint32) for edges in spans.T)
        return Pieces(Spans(padded(chunk.text), starts, ends), offsets_of(counts))

    def _spans(self, document: bytes) -> list[tuple[int, int]]:
        from tokenizers import PreTokenizedString

        text = PreTokenizedString(_valid(document))
        self._pre_tokenizer.pre_tokenize(text)
        return [span for piece, span, _ in text.get_splits("original", "byte") if piece]


class LibraryDecoder:
    def __init__(self, components: list[Component], spellings: list[str], name: str) -> None:
        """`name` is that of the component which calls for the library."""
        self._decoder = _built("decoder", {"type": "Sequence", "decoders": components}, name)
        self._spellings = spellings

    def decode(self, ids: Sequence[int]) -> str:
        return self._decoder.decode([self._spellings[id] for id in ids])


def _built(stage: str, component: Component, name: str) -> Any:
    cause = f"the {stage.replace('_', '-')} {name} cannot be reproduced exactly"
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise UsageError(f"{cause} without the library tokenizers", "Install it: pip install tokenizers") from None
    document = {stage: component, "model": {"type": "BPE", "vocab": {}, "merges": []}}
    try:
        return getattr(Tokenizer.from_str(json.dumps(document)), stage)
    except Exception as error:  # it raises no narrower kind
        raise UsageError(
            f"{cause}: tokenizers refuses it too ({error})", "Check the file, or upgrade tokenizers."
        ) from None


def _valid(document: bytes) -> str:
    """Rust's strings hold no lone surrogate. The replacement character takes as many bytes."""
    return _SURROGATE.sub("\ufffd", as_text(document))
