"""Train the foundations of NLP on your own text, and see the working behind every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workings.core.errors import FormatError, UsageError, WorkingsError
    from workings.core.registry import load
    from workings.explain.working import Working
    from workings.lm.count_table import count_table
    from workings.lm.model import NgramModel
    from workings.pipeline.build import build
    from workings.text.corpus import Corpus
    from workings.text.statistics import corpus_statistics
    from workings.text.words import Words
    from workings.tokenizer.fairness import fairness
    from workings.tokenizer.model import Tokenizer
    from workings.vectors.model import Vectors

__version__ = "0.1.0"
__all__ = [
    "Corpus",
    "FormatError",
    "NgramModel",
    "Tokenizer",
    "UsageError",
    "Vectors",
    "Words",
    "Working",
    "WorkingsError",
    "build",
    "corpus_statistics",
    "count_table",
    "fairness",
    "load",
]

_HOMES = {
    "Corpus": "text.corpus",
    "FormatError": "core.errors",
    "NgramModel": "lm.model",
    "Tokenizer": "tokenizer.model",
    "UsageError": "core.errors",
    "Vectors": "vectors.model",
    "Words": "text.words",
    "Working": "explain.working",
    "WorkingsError": "core.errors",
    "build": "pipeline.build",
    "corpus_statistics": "text.statistics",
    "count_table": "lm.count_table",
    "fairness": "tokenizer.fairness",
    "load": "core.registry",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `workings --help` loads no family."""
    if name not in _HOMES:
        raise AttributeError(f"module 'workings' has no attribute {name!r}")
    return getattr(import_module(f"workings.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
