"""The models that were named at the start, and what the explorer shows of each."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from workings.core.errors import WorkingsError
from workings.core.files import PathLike
from workings.core.registry import load
from workings.explain.values import quote
from workings.explain.working import Note, Section, Working
from workings.words.splitting import Words

_ORDER = ("tokenizer", "lm", "classifier", "speller", "tagger", "parser", "grammar", "vectors")
_MOST_NEIGHBORHOODS, _NEIGHBORS = 4, 6


class Exhibit:
    def __init__(self, model: Any) -> None:
        self.model, self._lock = model, threading.Lock()

    def explain(self, text: str) -> Working:
        with self._lock:
            return self._neighbors(text) if self.model.kind == "vectors" else self.model.explain(text)

    def map(self, text: str) -> str:
        words = self._known(text) if self.model.kind == "vectors" else []
        return self.model.plot(words, neighbors=_NEIGHBORS, method="pca").svg() if words else ""

    def warm_up(self) -> None:
        with suppress(WorkingsError):
            text = self.model.words[0] if self.model.kind == "vectors" else "The first text loads the kernels, zzyzx."
            self.explain(text)

    def _known(self, text: str) -> list[str]:
        """The rarest say most."""
        words = [
            word
            for word in dict.fromkeys([*text.split(), *Words().split(text)])
            if word in self.model and word[0].isalpha()
        ]
        return sorted(words, key=lambda word: -self.model.space.find(word))[:_MOST_NEIGHBORHOODS]

    def _neighbors(self, text: str) -> Working:
        found = {word: self.model.neighbors(word, _NEIGHBORS) for word in self._known(text)}
        steps = [
            Section(word, [near.table(), *self.model.explain(word, near[0].word).steps[:1]], not n)
            for n, (word, near) in enumerate(found.items())
            if near
        ]
        return Working(f"Neighbours in {quote(text)}", found, steps or [Note("No word of the text has a vector.")])


def open_exhibits(sources: Iterable[PathLike]) -> dict[str, Exhibit]:
    """By names that show little of their paths. `lm:` before a Hub name opens its network."""
    found: dict[str, Any] = {}
    for source in map(str, sources):
        kind, _, rest = source.partition(":")
        for path in sorted(map(str, Path(source).glob("*.wk"))) or [source]:
            name = source if "hf:" in source else Path(path).name
            if name in found:
                name = f"{Path(path).absolute().parent.name}/{name}"
            if name in found:
                name = f"{name} ({len(found) + 1})"
            found[name] = load(rest, kind=kind) if kind in _ORDER else load(path)
    return {name: Exhibit(model) for name, model in sorted(found.items(), key=lambda item: _ORDER.index(item[1].kind))}
