"""Train the foundations of NLP on your own text, and see the working behind every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workings.classifier.estimator import TextClassifier
    from workings.classifier.model import Classifier
    from workings.core.errors import FormatError, UsageError, WorkingsError
    from workings.core.registry import load
    from workings.explain.working import Working
    from workings.lm.count_table import count_table
    from workings.lm.model import NgramModel
    from workings.pipeline.build import build
    from workings.speller.distance import edit_distance
    from workings.speller.model import Speller
    from workings.text.corpus import Corpus
    from workings.text.labelled import read_labelled
    from workings.text.statistics import corpus_statistics
    from workings.text.words import Words
    from workings.tokenizer.fairness import fairness
    from workings.tokenizer.model import Tokenizer
    from workings.vectors.model import Vectors

__version__ = "0.1.0"
__all__ = [
    "Classifier",
    "Corpus",
    "FormatError",
    "NgramModel",
    "Speller",
    "TextClassifier",
    "Tokenizer",
    "UsageError",
    "Vectors",
    "Words",
    "Working",
    "WorkingsError",
    "build",
    "corpus_statistics",
    "count_table",
    "edit_distance",
    "fairness",
    "load",
    "read_labelled",
]

_HOMES = {
    "Classifier": "classifier.model",
    "Corpus": "text.corpus",
    "FormatError": "core.errors",
    "NgramModel": "lm.model",
    "Speller": "speller.model",
    "TextClassifier": "classifier.estimator",
    "Tokenizer": "tokenizer.model",
    "UsageError": "core.errors",
    "Vectors": "vectors.model",
    "Words": "text.words",
    "Working": "explain.working",
    "WorkingsError": "core.errors",
    "build": "pipeline.build",
    "corpus_statistics": "text.statistics",
    "count_table": "lm.count_table",
    "edit_distance": "speller.distance",
    "fairness": "tokenizer.fairness",
    "load": "core.registry",
    "read_labelled": "text.labelled",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `workings --help` loads no family."""
    if name not in _HOMES:
        raise AttributeError(f"module 'workings' has no attribute {name!r}")
    return getattr(import_module(f"workings.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
