"""Train the foundations of NLP on your own text, and see the working behind every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, overload

# Editors and type checkers run no code, so they need the names spelled out.
if TYPE_CHECKING:
    from workings.classifier.estimator import TextClassifier as TextClassifier
    from workings.classifier.model import Classifier as Classifier
    from workings.core.errors import FalseWorkingError as FalseWorkingError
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
    from workings.entities.model import EntityRecognizer as EntityRecognizer
    from workings.explain.working import Working as Working
    from workings.grammar.formats.brackets import read_trees as read_trees
    from workings.grammar.model import Grammar as Grammar
    from workings.grammar.tree import Tree as Tree
    from workings.index.keywords import keywords as keywords
    from workings.index.model import Index as Index
    from workings.lm.count_table import count_table as count_table
    from workings.lm.formats.kenlm.model import KenlmModel as KenlmModel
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
    from workings.teaching.outputs.sheets import write_exercises as write_exercises
    from workings.teaching.practising import practice as practice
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
    def load(source: PathLike, *, kind: Literal["entities"], verify: bool = ...) -> EntityRecognizer: ...
    @overload
    def load(source: PathLike, *, kind: Literal["parser"], verify: bool = ...) -> Parser: ...
    @overload
    def load(source: PathLike, *, kind: Literal["grammar"], verify: bool = ...) -> Grammar: ...
    @overload
    def load(source: PathLike, *, kind: Literal["index"], verify: bool = ...) -> Index: ...
    @overload
    def load(source: PathLike, *, kind: str | None = ..., verify: bool = ...) -> Any: ...
    def load(source: PathLike, *, kind: str | None = None, verify: bool = True) -> Any: ...


__version__ = "0.1.0"

# The families declare theirs.
_GENERAL_NAMES = {
    "Corpus": "workings.documents.corpus",
    "FalseWorkingError": "workings.core.errors",
    "FormatError": "workings.core.errors",
    "Sentence": "workings.documents.treebank",
    "UsageError": "workings.core.errors",
    "Words": "workings.words.splitting",
    "Working": "workings.explain.working",
    "WorkingsError": "workings.core.errors",
    "build": "workings.pipeline.build",
    "corpus_statistics": "workings.words.statistics",
    "force": "workings.core.files",
    "load": "workings.core.registry",
    "practice": "workings.teaching.practising",
    "read_labelled": "workings.documents.labelled",
    "read_treebank": "workings.documents.formats.conllu",
    "resources": "workings.core.memory",
    "run_shards": "workings.pipeline.shards",
    "sentences": "workings.documents.sentences.answers",
    "solve": "workings.teaching.solving",
    "write_exercises": "workings.teaching.outputs.sheets",
}


def _homes() -> dict[str, str]:
    """The module of each public name."""
    from workings.core.families import families

    homes = dict(_GENERAL_NAMES)
    for family in families().values():
        homes |= family.public_names
    return homes


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `workings --help` loads no model."""
    if name == "__all__":
        return __dir__()
    homes = _homes()
    if name not in homes:
        raise AttributeError(f"module 'workings' has no attribute {name!r}")
    return getattr(import_module(homes[name]), name)


def __dir__() -> list[str]:
    return sorted(_homes())
