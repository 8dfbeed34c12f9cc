"""The program that `compiling_ahead` starts. It builds from a little made-up text, to leave kernels in the cache."""

import gc
import os
import sys
import threading
from collections.abc import Sequence
from random import Random

from workings.core.options import settled
from workings.documents.corpus import Corpus
from workings.lm.model import NgramModel
from workings.pipeline.built import part_of
from workings.pipeline.materials import gather_materials
from workings.pipeline.settings import PartOptions

_LINES, _WORDS = 400, 300
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # the compiler makes many, and keeps most
_WITHOUT_TOKENIZER = ("speller", "vectors")


def main() -> None:
    threading.Thread(target=_end_with_the_build, daemon=True).start()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    warm_up(sys.argv[1:])
    os._exit(0)


def _end_with_the_build() -> None:
    """The pipe closes when the build's process ends, in whatever way."""
    os.read(0, 1)
    os._exit(0)


def warm_up(kinds: Sequence[str]) -> None:
    """Train, judge and explain each kind. Drawing the report needs no kernels, and is left out.

    The build itself starts with the tokeniser. What needs one comes late here, or both would compile the same kernels.
    """
    lines = _sample_lines()
    options = settled(PartOptions, {"epochs": 1})
    materials = gather_materials(Corpus.of(lines), {}, options, seed=0, threads=2, has_index="index" in kinds)
    models = {kind: materials.model(kind) for kind in _WITHOUT_TOKENIZER if kind in kinds}
    if "lm" in kinds:
        NgramModel.train(lines).evaluate(lines)  # a model of words is scored by the same kernels
    models |= {kind: materials.model(kind) for kind in kinds}
    for kind, model in models.items():
        part_of(kind).judge(model, materials)
    evidence = models.pop("index", None)
    word = lines[0].split()[1]
    for kind, model in models.items():
        text = part_of(kind).suggestion(model, lines[0], word)[1]
        model.explain(text, evidence=evidence if model._gives_evidence else None)


def _sample_lines() -> list[str]:
    random = Random(0)
    words = ["".join(random.choices("aeiouéklmnprst", k=random.randint(2, 8))) for _ in range(_WORDS)]
    return [" ".join(random.choices(words, k=12)).capitalize() + "’s." for _ in range(_LINES)]
