"""The options of training and using a tagger, and those that parsers share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import INPUT, SEED, THREADS
from workings.core.files import PathLike
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import ABBREVIATIONS, ENCODING, ON_ERROR, Reading

if TYPE_CHECKING:
    from workings.documents.formats.conllu import Treebank
    from workings.vectors.model import Vectors

ALGORITHMS = ("perceptron", "hmm")
VECTORS = Option("Word vectors, or their file. Their clusters become features.", flag=INPUT)


class TreebankOptions(TypedDict, total=False):
    abbreviations: Annotated[PathLike | Iterable[str] | None, ABBREVIATIONS]
    dev: Annotated[
        "Treebank | None",
        Option(
            "A treebank for the scores. Without one, a second model is trained without a part of the data, and is "
            "scored on that part."
        ),
    ]
    seed: Annotated[int, replace(SEED, range=(0, 2**32 - 1))]
    threads: Annotated[int | None, THREADS]
    encoding: Annotated[str, ENCODING]
    on_error: Annotated[str, ON_ERROR]


class LabellerOptions(TypedDict, total=False):
    algorithm: Annotated[
        str,
        Option(
            "A structured perceptron, or a hidden Markov model.",
            default="perceptron",
            choices=ALGORITHMS,
            noun="tagger algorithm",
        ),
    ]
    columns: Annotated[
        str | Sequence[str] | None,
        Option(
            "What to predict, of `upos`, `xpos`, `feats`, `deprel` and `misc.Key`. By default, those of the first "
            "three that are filled; for `hmm`, the first of those.",
            flag=Flag(alias="--column", example="upos,feats"),
        ),
    ]
    order: Annotated[
        int | None,
        Option("The length of the tag n-grams. By default 3, or 2 for many tags.", range=(2, 3), algorithms=("hmm",)),
    ]
    epochs: Annotated[
        int | None,
        Option(
            "Passes over the treebank. By default 8, or 6 from 100,000 words.",
            range=(1, UNBOUNDED),
            algorithms=("perceptron",),
        ),
    ]
    vectors: Annotated["Vectors | PathLike | None", replace(VECTORS, algorithms=("perceptron",))]


class TrainingOptions(LabellerOptions, TreebankOptions, total=False):
    pass


class SplittingOptions(TypedDict, total=False):
    """How a model that finds sentences itself cuts raw text."""

    tokenizer: Annotated[
        str,
        Option(
            "With `whitespace`, each line is a sentence whose words are parted already.",
            default="learned",
            choices=("learned", "whitespace"),
        ),
    ]
    one_sentence_per_line: Annotated[bool, Option("Split only the words of each line.", default=False)]


class TextOptions(SplittingOptions, total=False):
    abbreviations: Annotated[PathLike | Iterable[str] | None, ABBREVIATIONS]


class ConfidenceOptions(TypedDict, total=False):
    confidence: Annotated[
        bool,
        Option("Give the probability that each tag, head and label is right. That takes longer.", default=False),
    ]


class AnswerOptions(SplittingOptions, ConfidenceOptions, total=False):
    pass


class ChoosingOptions(SplittingOptions, total=False):
    top: Annotated[int, Option("How many sentences to list.", default=20, range=(1, UNBOUNDED))]
    cross_validate: Annotated[
        bool | None,
        Option(
            "Also judge each fifth of a treebank by a model trained on the rest. By default that is done if this "
            "model learned from the treebank.",
            flag=Flag(negative="--no-cross-validate"),
        ),
    ]
    threads: Annotated[int | None, THREADS]


class ReviewOptions(ChoosingOptions, Reading, total=False):
    pass


class PredictionOptions(TextOptions, total=False):
    threads: Annotated[int | None, THREADS]


class StreamingOptions(SplittingOptions, Reading, total=False):
    threads: Annotated[int | None, THREADS]


class AnnotationOptions(PredictionOptions, ConfidenceOptions, total=False):
    pass


class CorpusAnnotationOptions(StreamingOptions, ConfidenceOptions, total=False):
    pass


class EvaluationOptions(TypedDict, total=False):
    raw: Annotated[
        bool,
        Option("Start from the treebank's text in place of its words, and score the splitting too.", default=False),
    ]
    encoding: Annotated[str, ENCODING]
    threads: Annotated[int | None, THREADS]
