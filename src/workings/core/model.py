"""What every model has: its settings, its origin, its scores, and a file to live in."""

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import wraps
from typing import Any, ClassVar, Self

import numpy as np
import xxhash

from workings.core import output_kinds
from workings.core.arguments import check_public_methods
from workings.core.errors import UsageError, require_choice
from workings.core.files import PathLike, format_suffix
from workings.core.modelfile import FORMAT_VERSION, model_file_kind, write_model
from workings.core.stored import Stored

_FOREIGN_KINDS = {
    ".arpa": output_kinds.ARPA,
    ".json": output_kinds.TOKENIZER_JSON,
    ".tiktoken": output_kinds.TIKTOKEN,
    ".model": output_kinds.SENTENCEPIECE,
    **dict.fromkeys((".cfg", ".pcfg"), output_kinds.RULES),
    **dict.fromkeys((".txt", ".vec", ".bin", ".glove"), output_kinds.VECTORS),
}


@dataclass
class Card:
    """What `workings info` tells about a model. Settings are only those that affect the result."""

    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)


def _refusing_evidence(explain: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(explain)
    def call(model: "Model", *arguments: Any, evidence: object = None, **keywords: Any) -> Any:
        if evidence is not None:
            cause = f"no number in the working of this {type(model).__name__} can be traced to lines of an index"
            raise UsageError(cause, "Leave --evidence out. `workings corpus search` shows the lines of any phrase.")
        return explain(model, *arguments, **keywords)

    return call


class Model(ABC):
    """What every model has: a `kind`, a `card` of its settings, data and scores, and a file to live in."""

    kind: ClassVar[str]
    variant: ClassVar[str] = ""  # where one kind has several classes
    foreign_suffixes: ClassVar[tuple[str, ...]] = ()
    card: Card
    format_version: int = FORMAT_VERSION  # of the file that it was opened from, if any
    _gives_evidence: ClassVar[bool] = False  # its `explain` takes an index as `evidence`

    def __init_subclass__(cls) -> None:
        check_public_methods(cls)
        if explain := vars(cls).get("explain"):
            cls._gives_evidence = "evidence" in inspect.signature(explain).parameters
            if not cls._gives_evidence:
                cls.explain = _refusing_evidence(explain)  # type: ignore[attr-defined]

    @abstractmethod
    def pack(self) -> Stored:
        """Give the facts and arrays that its file holds. A new kind of model implements this and `unpack`."""

    @classmethod
    @abstractmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        """Make the model again, checking all that it takes out of the file.

        Parameters
        ----------
        stored
            What `pack` gave.
        card
            Its settings, training data and scores.
        """

    @abstractmethod
    def sizes(self) -> dict[str, Any]:
        """Give how much the model holds, in its own terms."""

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the model for another tool. This kind of model has no such format, so the call is refused.

        Parameters
        ----------
        path, format
            The file and its format, for the kinds that have one.
        """
        raise UsageError(f"a {self.kind} has no other format", "Save it as a .wk file.")

    @classmethod
    def _saved_kind(cls, path: PathLike) -> output_kinds.FileKind:
        """The kind of file that `save` writes under this name."""
        suffix = format_suffix(path)
        return _FOREIGN_KINDS[suffix] if suffix in cls.foreign_suffixes else model_file_kind(cls.kind)

    def save(self, path: PathLike) -> None:
        """Write it in our own format, unless the name is one that `export` knows.

        Parameters
        ----------
        path
            A file that is there already must be of the same kind, or the call within `workings.force()`.
        """
        if format_suffix(path) in self.foreign_suffixes:
            self.export(path)
        else:
            self._write(path)

    def _write(self, path: PathLike) -> None:
        stored = self.pack()
        variant = {"variant": self.variant} if self.variant else {}
        write_model(
            path, Stored({**stored.facts, **variant, "kind": self.kind, "card": asdict(self.card)}, stored.arrays)
        )

    def _converted(self, wanted: "type[Model]") -> "Model":
        """The model as one of the wanted class, for another tool's that can become one. Otherwise itself."""
        return self

    def _as_trained(self, corpus: Any) -> Any:
        """The corpus as this model must read it, for a kind that remembers how its training text was read."""
        return corpus

    def fingerprint(self) -> str:
        """Give a hash of its contents and settings, which is the same for two models only if they are the same."""
        stored = self.pack()
        digest = xxhash.xxh3_128(json.dumps([stored.facts, self.card.settings], sort_keys=True).encode())
        for name in sorted(stored.arrays):
            digest.update(np.ascontiguousarray(stored.arrays[name]).reshape(-1).view(np.uint8).data)
        return digest.hexdigest()

    def info(self) -> dict[str, Any]:
        """Give what `workings info` prints: its kind, format version, sizes, settings, training data and scores."""
        return {"kind": self.kind, "format_version": self.format_version, **self.sizes(), **asdict(self.card)}

    def __reduce__(self) -> tuple[Any, ...]:
        """For other processes. Caches and compiled parts stay behind."""
        return type(self).unpack, (self.pack(), self.card)

    def __repr__(self) -> str:
        facts = ", ".join(f"{name}={value!r}" for name, value in (self.card.settings | self.sizes()).items())
        return f"{type(self).__name__}({facts})"


check_public_methods(Model)


def export_format(path: PathLike, asked: str | None, by_suffix: Mapping[str, str]) -> str:
    """The format asked for, or else the one that the file's name shows."""
    formats = list(dict.fromkeys(by_suffix.values()))
    if asked is not None:
        require_choice("format", asked, formats)
        return asked
    if format_suffix(path) not in by_suffix:
        cure = f"End it in {' or '.join(filter(None, by_suffix))}, or give --format ({', '.join(formats)})."
        raise UsageError(f"the name {path} does not show which format to write", cure)
    return by_suffix[format_suffix(path)]
