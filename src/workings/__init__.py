"""Train the foundations of NLP on your own text, and see the working behind every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, overload

if TYPE_CHECKING:
    from workings.classifier.estimator import TextClassifier as TextClassifier
    from workings.classifier.model import Classifier as Classifier
    from workings.core.errors import FormatError as FormatError
    from workings.core.errors import UsageError as UsageError
    from workings.core.errors import WorkingsError as WorkingsError
    from workings.core.files import PathLike
    from workings.core.files import force as force
    from workings.core.memory import resources as resources
    from workings.documents.corpus import Corpus as Corpus
    from workings.documents.formats.conllu import read_treebank as read_treebank
    from workings.documents.labelled import read_labelled as read_labelled
    from workings.documents.sentences.answers import sentences as sentences
    from workings.documents.treebank import Sentence as Sentence
    from workings.explain.working import Working as Working
    from workings.grammar.formats.brackets import read_trees as read_trees
    from workings.grammar.model import Grammar as Grammar
    from workings.grammar.tree import Tree as Tree
    from workings.lm.count_table import count_table as count_table
    from workings.lm.language_model import LanguageModel as LanguageModel
    from workings.lm.model import NgramModel as NgramModel
    from workings.parser.best_tree import best_tree as best_tree
    from workings.parser.model import Parser as Parser
    from workings.parser.sequences import count_sequences as count_sequences
    from workings.parser.sequences import list_sequences as list_sequences
    from workings.parser.sequences import oracle as oracle
    from workings.parser.trees import count_trees as count_trees
    from workings.parser.trees import is_projective as is_projective
    from workings.parser.trees import list_trees as list_trees
    from workings.pipeline.build import build as build
    from workings.pipeline.shards import run_shards as run_shards
    from workings.speller.distance import edit_distance as edit_distance
    from workings.speller.model import Speller as Speller
    from workings.tagger.model import Tagger as Tagger
    from workings.teaching.exercises import practice as practice
    from workings.teaching.sheets import write_exercises as write_exercises
    from workings.teaching.solving import solve as solve
    from workings.tokenizer.fairness import fairness as fairness
    from workings.tokenizer.model import Tokenizer as Tokenizer
    from workings.vectors.model import Vectors as Vectors
    from workings.words.splitting import Words as Words
    from workings.words.statistics import corpus_statistics as corpus_statistics

    # These stand here because `load` lives in `core`, which cannot name the families' classes.
    @overload
    def load(source: PathLike, *, kind: Literal["tokenizer"], verify: bool = ...) -> Tokenizer: ...
    @overload
    def load(source: PathLike, *, kind: Literal["lm"], verify: bool = ...) -> LanguageModel: ...
    @overload
    def load(source: PathLike, *, kind: Literal["vectors"], verify: bool = ...) -> Vectors: ...
    @overload
    def load(source: PathLike, *, kind: Literal["classifier"], verify: bool = ...) -> Classifier: ...
    @overload
    def load(source: PathLike, *, kind: Literal["speller"], verify: bool = ...) -> Speller: ...
    @overload
    def load(source: PathLike, *, kind: Literal["tagger"], verify: bool = ...) -> Tagger: ...
    @overload
    def load(source: PathLike, *, kind: Literal["parser"], verify: bool = ...) -> Parser: ...
    @overload
    def load(source: PathLike, *, kind: Literal["grammar"], verify: bool = ...) -> Grammar: ...
    @overload
    def load(source: PathLike, *, kind: str | None = ..., verify: bool = ...) -> Any: ...
    def load(source: PathLike, *, kind: str | None = None, verify: bool = True) -> Any: ...


__version__ = "0.1.0"

_HOMES = {
    "Classifier": "classifier.model",
    "Corpus": "documents.corpus",
    "FormatError": "core.errors",
    "Grammar": "grammar.model",
    "LanguageModel": "lm.language_model",
    "NgramModel": "lm.model",
    "Parser": "parser.model",
    "Sentence": "documents.treebank",
    "Speller": "speller.model",
    "Tagger": "tagger.model",
    "TextClassifier": "classifier.estimator",
    "Tokenizer": "tokenizer.model",
    "Tree": "grammar.tree",
    "UsageError": "core.errors",
    "Vectors": "vectors.model",
    "Words": "words.splitting",
    "Working": "explain.working",
    "WorkingsError": "core.errors",
    "best_tree": "parser.best_tree",
    "build": "pipeline.build",
    "corpus_statistics": "words.statistics",
    "count_sequences": "parser.sequences",
    "count_table": "lm.count_table",
    "count_trees": "parser.trees",
    "edit_distance": "speller.distance",
    "fairness": "tokenizer.fairness",
    "force": "core.files",
    "is_projective": "parser.trees",
    "list_sequences": "parser.sequences",
    "list_trees": "parser.trees",
    "load": "core.registry",
    "oracle": "parser.sequences",
    "practice": "teaching.exercises",
    "read_labelled": "documents.labelled",
    "read_treebank": "documents.formats.conllu",
    "read_trees": "grammar.formats.brackets",
    "resources": "core.memory",
    "run_shards": "pipeline.shards",
    "sentences": "documents.sentences.answers",
    "solve": "teaching.solving",
    "write_exercises": "teaching.sheets",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `workings --help` loads no family."""
    if name not in _HOMES:
        raise AttributeError(f"module 'workings' has no attribute {name!r}")
    return getattr(import_module(f"workings.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
