"""The program that `compiling_ahead` starts. It builds from a scrap of made-up text, to leave kernels in the cache."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from random import Random

from workings.core.options import settled
from workings.documents.corpus import Corpus
from workings.pipeline.built import part_of
from workings.pipeline.materials import gather_materials
from workings.pipeline.settings import PartOptions

_LINES, _WORDS = 400, 300
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # the compiler makes many, and keeps most
# The speller's training has most kernels of the language model's and the vectors', and waits for no tokeniser.
_FIRST = ("speller", "vectors")


def main() -> None:
    threading.Thread(target=_end_with_the_build, daemon=True).start()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    rehearse(sys.argv[1:])
    os._exit(0)


def _end_with_the_build() -> None:
    """The pipe closes when the build's process ends, in whatever way."""
    os.read(0, 1)
    os._exit(0)


def rehearse(kinds: Sequence[str]) -> None:
    """Train, judge and explain each kind. Drawing the report needs no kernels, and is left out."""
    lines = _scrap()
    options = settled(PartOptions, {"epochs": 1})
    materials = gather_materials(Corpus.of(lines), {}, options, seed=0, threads=2, has_index="index" in kinds)
    models = {kind: materials.model(kind) for kind in sorted(kinds, key=lambda kind: (kind not in _FIRST, kind))}
    for kind, model in models.items():
        part_of(kind).judge(model, materials)
    evidence = models.pop("index", None)
    word = lines[0].split()[1]
    for kind, model in models.items():
        text = part_of(kind).suggestion(model, lines[0], word)[1]
        model.explain(text, evidence=evidence if model._gives_evidence else None)


def _scrap() -> list[str]:
    random = Random(0)
    words = ["".join(random.choices("aeiouéklmnprst", k=random.randint(2, 8))) for _ in range(_WORDS)]
    return [" ".join(random.choices(words, k=12)).capitalize() + "’s." for _ in range(_LINES)]
