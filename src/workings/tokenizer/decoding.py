"""From ids back to text, and the special tokens that a template puts round each document."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Ragged
from workings.documents.chunk import as_bytes, as_text
from workings.tokenizer.components import prepend_scheme, refuse
from workings.tokenizer.description import Description
from workings.tokenizer.library_steps import LibraryDecoder

_MOST_JOINED = 10_000  # bytes.join is quickest, but takes 80 bytes for each token
_TIDIED = {" .": ".", " ?": "?", " !": "!", " ,": ",", " ' ": "'", " n't": "n't", " 'm": "'m", " do not": " don't"}
_TIDIED |= {" 's": "'s", " 've": "'ve", " 're": "'re"}


class Template(NamedTuple):
    """`trims` says that offsets leave out a token's spaces."""

    before: list[int]
    after: list[int]
    trims: bool

    @classmethod
    def of(cls, description: Description) -> "Template":
        before: list[int] = []
        after: list[int] = []
        for component in description.post_processors:
            match component:
                case {"type": "BertProcessing" | "RobertaProcessing", "cls": [_, first], "sep": [_, last]}:
                    before, after = [first, *before], [*after, last]
                case {"type": "TemplateProcessing", "single": items, "special_tokens": special}:
                    [place] = [place for place, item in enumerate(items) if "Sequence" in item]
                    opening, closing = (
                        [id for item in part for id in special[item["SpecialToken"]["id"]]["ids"]]
                        for part in (items[:place], items[place + 1 :])
                    )
                    before, after = opening + before, after + closing
                case _ if component["type"] != "ByteLevel":
                    refuse("post-processor", component["type"])
        description.require_ids(before + after)
        return cls(before, after, any(component.get("trim_offsets") for component in description.post_processors))

    def apply(self, ids: Ragged) -> Ragged:
        around = self.before + self.after
        if not around:
            return ids
        places = np.stack([ids.offsets[:-1]] * len(self.before) + [ids.offsets[1:]] * len(self.after), axis=1)
        values = np.insert(ids.values, places.ravel(), np.tile(around, ids.size))
        return Ragged(values, ids.offsets + len(around) * np.arange(len(ids.offsets)))

    def remove(self, ids: list[int]) -> list[int]:
        if not (self.before or self.after):
            return ids
        end = len(ids) - len(self.after)
        fits = end >= len(self.before) and ids[: len(self.before)] == self.before and ids[end:] == self.after
        return ids[len(self.before) : end] if fits else ids


@dataclass(frozen=True)
class Decoder:
    """A token's text is `opening[id]` at the start or after one of `restarts`, and `following[id]` elsewhere.

    The space that one of `word_ends` has for its suffix is left out at the very end.
    """

    opening: list[bytes]
    following: list[bytes]
    restarts: frozenset[int]
    word_ends: frozenset[int]

    @classmethod
    def of(cls, description: Description) -> "Decoder | LibraryDecoder":
        tokens, suffix = description.vocabulary, b""
        opening = tokens
        following = tokens if description.decoders else [b" " + token for token in tokens]
        for component in description.decoders:
            match component:
                case {"type": "WordPiece", "prefix": marker, "cleanup": cleanup}:
                    following = [as_bytes(_word_piece(as_text(token), marker, cleanup)) for token in tokens]
                case {"type": "Metaspace", "replacement": symbol}:
                    following = [token.replace(as_bytes(symbol), b" ") for token in tokens]
                    opening = following if prepend_scheme(component) == "never" else [t.lstrip(b" ") for t in following]
                case {"type": "Replace", "pattern": {"String": old}, "content": new}:
                    opening = following = [token.replace(as_bytes(old), as_bytes(new)) for token in following]
                case {"type": "Strip", "content": " ", "start": 1, "stop": 0}:
                    opening = [token.removeprefix(b" ") for token in opening]
                case {"type": "BPEDecoder", "suffix": str(written)}:
                    suffix = as_bytes(written)
                case {"type": "ByteLevel"}:  # `tokenizers` leaves CLIP's suffix in, and transformers takes it out
                    suffix = as_bytes(description.word_suffix)
                case _ if component["type"] not in ("ByteFallback", "Fuse"):
                    return LibraryDecoder(
                        description.decoders, _guarded(description, description.spellings), component["type"]
                    )
        word_ends = frozenset(id for id, token in enumerate(tokens) if suffix and token.endswith(suffix))
        if suffix:
            opening, following = ([text.replace(suffix, b" ") for text in texts] for texts in (opening, following))
        # A Prepend normaliser puts its space before each stretch of text between added tokens.
        prepends = any(component["type"] == "Prepend" for component in description.normalizers)
        restarts = frozenset(token.id for token in description.added if prepends and not token.normalized)
        return cls(_guarded(description, opening), _guarded(description, following), restarts, word_ends)

    def decode(self, ids: Sequence[int]) -> str:
        """Raises IndexError or TypeError for an id that is not in use."""
        if not ids:
            return ""
        texts = list(itemgetter(*ids)(self.following)) if len(ids) > 1 else [self.following[ids[0]]]
        texts[0] = self.opening[ids[0]]
        if self.restarts and not self.restarts.isdisjoint(ids):
            for place in range(1, len(ids)):
                if ids[place - 1] in self.restarts:
                    texts[place] = self.opening[ids[place]]
        if ids[-1] in self.word_ends and texts[-1]:
            texts[-1] = texts[-1].removesuffix(b" ")
        if len(texts) <= _MOST_JOINED:
            return as_text(b"".join(texts))
        joined = io.BytesIO()
        joined.writelines(texts)
        return as_text(joined.getvalue())


def try_decoders(description: Description) -> None:
    """Refuse those that cannot be reproduced. One token is enough to try their options."""
    Decoder.of(replace(description, spellings=["a"], added=[]))


def unused_ids(description: Description) -> set[int]:
    unspelled = {id for id, spelling in enumerate(description.spellings) if not spelling}
    return unspelled - set(description.model.get("hidden", ()))


def _guarded(description: Description, texts: list[Any]) -> list[Any]:
    """With None for an id that is negative or not in use. Joining then fails on it, and no id has to be checked."""
    guarded = texts + [None] * len(texts)
    for id in unused_ids(description):
        guarded[id] = None
    return guarded


def _word_piece(token: str, marker: str, cleanup: bool) -> str:
    text = token.removeprefix(marker) if token.startswith(marker) else f" {token}"
    for untidy, tidy in _TIDIED.items() if cleanup else ():
        text = text.replace(untidy, tidy)
    return text
