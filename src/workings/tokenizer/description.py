"""Everything that defines a tokeniser, as data. Its components are written as tokenizer.json writes them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.stored import Stored, conforms
from workings.documents.chunk import as_bytes, as_text
from workings.tokenizer.added import AddedToken
from workings.tokenizer.spelling import from_alphabet
from workings.words.characters import Characters, installed_characters

Component = dict[str, Any]

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


@dataclass(frozen=True)
class Description:
    """`spellings[id]` is a token as its vocabulary file has it, or "" for an id that is not in use.

    `model` has the type (BPE, WordPiece or Unigram) and its options. BPE's `merges` have rows (left, right, result,
    rank); Unigram's `scores` are log probabilities.
    """

    model: Component
    spellings: list[str]
    normalizers: list[Component] = field(default_factory=list)
    pre_tokenizers: list[Component] = field(default_factory=list)
    post_processors: list[Component] = field(default_factory=list)
    decoders: list[Component] = field(default_factory=list)
    added: list[AddedToken] = field(default_factory=list)
    merges: Array = field(default_factory=lambda: np.zeros((0, 4), np.int32))
    scores: Array = field(default_factory=lambda: np.zeros(0))
    characters: Characters = field(default_factory=installed_characters)
    transformers_config: dict[str, Any] = field(default_factory=dict)  # only carried along, for export

    @property
    def is_byte_level(self) -> bool:
        return any(component["type"] == "ByteLevel" for component in self.pre_tokenizers)

    @property
    def word_suffix(self) -> str:
        """What marks a word's last symbol in BPE, as CLIP's `</w>` does."""
        return self.model.get("end_of_word_suffix") or ""

    @cached_property
    def ids(self) -> dict[str, int]:
        return {spelling: id for id, spelling in enumerate(self.spellings) if spelling}

    @cached_property
    def fallback_ids(self) -> Array:
        """By byte, the token that stands for it inside a character that has none of its own; or -1."""
        names = BYTE_TOKENS if self.model.get("byte_fallback") else []
        return np.array([self.ids.get(name, -1) for name in names] or [-1] * 256, np.int32)

    @cached_property
    def vocabulary(self) -> list[bytes]:
        """The bytes of each token."""
        if self.is_byte_level:
            tokens = [from_alphabet(spelling) or as_bytes(spelling) for spelling in self.spellings]
        else:
            tokens = list(map(as_bytes, self.spellings))
        for byte, id in enumerate(self.fallback_ids.tolist()):
            if id >= 0:
                tokens[id] = bytes([byte])
        for token in self.added:
            tokens[token.id] = as_bytes(token.content)
        return tokens

    def check(self) -> None:
        """For what comes from a file: kernels will use these ids as indices."""
        model = Stored(self.model, prefix="model.")
        kind = model.choice("type", _REQUIRED_OPTIONS)
        model.typed({"unk_token": str | None, "unk_id": int, "hidden": list[int], "end_of_word_suffix": str | None})
        for name, wanted in _REQUIRED_OPTIONS[kind].items():
            model.fact(name, wanted)
        hidden = self.model.get("hidden", [])
        self.require_ids([*(token.id for token in self.added), *hidden, self.model.get("unk_id", 0)])
        if not {str}.issuperset(map(type, self.spellings)):
            raise ValueError("a token is not a text")
        if not np.isfinite(self.scores).all():
            raise ValueError("a score is not a number")
        if kind == "WordPiece" and self.model["unk_token"] not in self.ids:
            raise ValueError("the unknown token is not in the vocabulary")
        if kind == "Unigram":
            unscored = set(range(len(self.scores), len(self.spellings))) - set(hidden)
            if unscored or not 0 < len(self.scores) <= len(self.spellings):
                raise ValueError("the scores are not those of the tokens")
        if self.word_suffix and (self.model.get("byte_fallback") or self.model.get("ignore_merges")):
            cause = "end_of_word_suffix with byte_fallback or ignore_merges cannot be reproduced exactly"
            raise UsageError(cause, "Use its own library.")
        if self.is_byte_level and self.model["type"] != "BPE":
            raise UsageError(f"{self.model['type']} over bytes cannot be reproduced exactly", "Use its own library.")

    def require_ids(self, ids: list[Any]) -> None:
        if not all(conforms(id, int) and 0 <= id < len(self.spellings) for id in ids):
            raise ValueError("an id lies outside the vocabulary")

    def pack(self) -> Stored:
        text, offsets = Ragged.of_bytes(list(map(as_bytes, self.spellings)))
        facts = {name: getattr(self, name) for name in _COMPONENTS} | {"added": [t._asdict() for t in self.added]}
        stored = Stored(facts, {"text": text, "offsets": offsets, "merges": self.merges, "scores": self.scores})
        return stored.add("characters", self.characters.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Description":
        spellings = list(map(as_text, stored.text("text", "offsets").to_bytes()))
        merges = stored.indices("merges", np.int32, [None, 4], below=np.iinfo(np.int32).max)
        stored.require(merges[:, :3].max(initial=0) < len(spellings), "merges", "has an id outside the vocabulary")
        added = [AddedToken(**token) for token in stored.fact("added", list[dict[str, Any]])]
        stored.require(all(isinstance(token.content, str) for token in added), "added", "has a token without text")
        description = cls(
            **{name: stored.fact(name, kind) for name, kind in _COMPONENTS.items()},
            spellings=spellings,
            added=added,
            merges=merges,
            scores=stored.array("scores", np.floating, [None]),
            characters=Characters.unpack(stored.part("characters")),
        )
        description.check()
        return description


_COMPONENTS = {
    "model": dict,
    **dict.fromkeys(("normalizers", "pre_tokenizers", "post_processors", "decoders"), list[dict[str, Any]]),
    "transformers_config": dict,
}
_REQUIRED_OPTIONS: dict[str, dict[str, Any]] = {
    "BPE": {},
    "WordPiece": {"unk_token": str, "continuing_subword_prefix": str, "max_input_chars_per_word": int},
    "Unigram": {"unk_id": int},
}


def spellings_by_id(by_id: dict[int, str]) -> list[str]:
    if min(by_id) < 0 or max(by_id) > 2 * len(by_id) + 100_000:
        raise ValueError("its ids are far apart")
    return [by_id.get(id, "") for id in range(max(by_id) + 1)]


def regex_split(pattern: str) -> Component:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def byte_level(*, use_regex: bool) -> Component:
    """With `use_regex`, it also splits by GPT-2's pattern."""
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": use_regex}


def space_decoders(symbol: str, *, strip: bool) -> list[Component]:
    """For tokens with byte fallback, in which `symbol` is a space. `strip` takes off the one put in front."""
    decoders: list[Component] = [{"type": "ByteFallback"}, {"type": "Fuse"}]
    if symbol != " ":
        decoders.insert(0, {"type": "Replace", "pattern": {"String": symbol}, "content": " "})
    if strip:
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    return decoders
