"""The options of training and using a classifier, and each algorithm's defaults."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict

from workings.core import common_options as common
from workings.core import options
from workings.core.errors import require_range
from workings.core.files import PathLike
from workings.core.options import HUGE, UNBOUNDED, Flag, Option, settled, taken_by
from workings.documents import settings as documents
from workings.documents.settings import Reading

if TYPE_CHECKING:
    from workings.core.stored import Stored
    from workings.documents.labelled import Label, LabelledData
    from workings.lm.language_model import LanguageModel
    from workings.tokenizer.lexicon import UnitsChoice
    from workings.vectors.model import Vectors

ALGORITHMS = ("svm", "logistic", "naive-bayes", "perceptron", "cbow")
NETWORKS = ("dan", "rnn", "transformer", "bert")
WEIGHTINGS = ("counts", "presence", "tfidf", "mean")
_LINEAR = ("auto", *ALGORITHMS)
_STEPPING = ("svm", "logistic", "perceptron", "cbow")
_FROM_WORDS = ("dan", "rnn", "transformer")

LABEL_FIELD = Option(
    "The field that holds the label, such as `meta.topic`, or a level of folders. By default it is found."
)
MULTI_LABEL = Option(
    "Give a text any number of labels, and split cells such as `food,price` at commas, semicolons or bars. By default "
    "the shape of the data decides.",
    flag=Flag(negative="--no-multi-label"),
)
LEAST_PROBABILITY = Option("Give no label at a lower probability, and so leave unsure texts open.", range=(0, 1))


class AlgorithmOptions(TypedDict, total=False):
    """What the card keeps, where the algorithm takes it."""

    algorithm: Annotated[
        str | None,
        Option(
            "`auto` is an SVM (for most matrices, logistic regression) whose settings are chosen on held-out parts. "
            "The last four are neural networks.",
            default="auto",
            choices=(*_LINEAR, *NETWORKS),
            other_names={"nb": "naive-bayes", "logistic-regression": "logistic", "averaged-perceptron": "perceptron"},
            noun="classifier algorithm",
        ),
    ]
    seed: Annotated[
        int, replace(common.SEED, help="Decides the held-out parts, the order of the rows and any random start.")
    ]
    order: Annotated[
        int | None,
        Option(
            "The length of the longest word n-grams. 0 leaves only the character n-grams.",
            range=(0, 10),
            algorithms=dict.fromkeys(_LINEAR, 1) | {"auto": 2, "svm": 2, "logistic": 2},
        ),
    ]
    weighting: Annotated[
        str | None,
        Option(
            "The value of a feature.",
            choices=WEIGHTINGS,
            other_names={"tf-idf": "tfidf"},
            algorithms=dict.fromkeys(_LINEAR, "tfidf")
            | {"naive-bayes": "counts", "perceptron": "counts", "cbow": "mean"},
        ),
    ]
    char_ngrams: Annotated[
        tuple[int, int] | None,
        Option(
            "The shortest and longest character n-grams to add. None by default, but `auto` tries 2 to 5 on up to "
            "4 MB.",
            check=common.ngram_lengths,
            algorithms=_LINEAR,
            algorithms_called="all but the networks",
            flag=Flag(parse=common.typed_ngram_lengths, example="2,5"),
        ),
    ]
    penalty: Annotated[
        float | None,
        Option(
            "On the squared weights, as 1 over scikit-learn's C.",
            range=(0, HUGE),
            algorithms={"svm": 1.0, "logistic": 0.05},
        ),
    ]
    alpha: Annotated[
        float | None, Option("What is added to each count.", range=(0, HUGE), algorithms={"naive-bayes": 1.0})
    ]
    optimizer: Annotated[
        str | None,
        Option(
            "By default `lbfgs` for a small model at the usual rate and epochs.",
            choices=("lbfgs", "sgd"),
            algorithms=("logistic",),
        ),
    ]
    epochs: Annotated[
        int | None,
        Option(
            "Passes over the data. For `cbow` the size of the data decides, and a network takes more for few texts.",
            range=(1, 1_000_000),
            algorithms={"svm": 50, "logistic": 20, "perceptron": 10, "cbow": None}
            | {"dan": 10, "rnn": 6, "transformer": 5, "bert": 2},
        ),
    ]
    rate: Annotated[
        float | None,
        Option(
            "The highest learning rate. With several labels, the default of `dan` is five times as high.",
            range=(0, HUGE),
            algorithms={"logistic": 1.0, "cbow": 0.3, "dan": 1e-3, "rnn": 1e-3, "transformer": 3e-4, "bert": 5e-5},
        ),
    ]
    dim: Annotated[
        int | None,
        Option(
            "The length of an embedding.", range=(1, 4096), algorithms={"cbow": 64} | dict.fromkeys(_FROM_WORDS, 200)
        ),
    ]
    bias: Annotated[
        bool | None,
        Option("Give each label a bias.", algorithms=dict.fromkeys(_STEPPING, True), flag=Flag(negative="--no-bias")),
    ]
    shuffle: Annotated[
        bool | None,
        Option(
            "Shuffle the rows in each epoch.",
            algorithms=dict.fromkeys(_STEPPING, True),
            flag=Flag(negative="--no-shuffle"),
        ),
    ]
    average: Annotated[
        bool | None, Option("Average the weights.", algorithms={"perceptron": True}, flag=Flag(negative="--no-average"))
    ]
    multiclass: Annotated[
        bool | None, Option("Give both of two labels their own weights.", algorithms={"perceptron": False})
    ]


class LabelOptions(TypedDict, total=False):
    label_field: Annotated[str | None, LABEL_FIELD]
    multi_label: Annotated[bool | None, MULTI_LABEL]
    classes: Annotated[
        Sequence[str],
        Option(
            "Labels to put first, so that they win ties. The others follow in sorted order.",
            default=(),
            flag=Flag(parse=lambda text: text.split(",") if text else (), example="pos,neg"),
        ),
    ]
    dev: Annotated[
        "LabelledData | None",
        Option(
            "Labelled texts for early stopping. By default, a part is held out.",
            algorithms=NETWORKS,
            flag=common.NETWORK_INPUT,
        ),
    ]


class TargetOptions(TypedDict, total=False):
    precision: Annotated[
        float | None,
        Option("Set thresholds at which this share of the labels given is right, on held-out folds.", range=(0, 1)),
    ]
    recall: Annotated[
        float | None,
        Option("Set thresholds at which this share of a label's texts is found, on held-out folds.", range=(0, 1)),
    ]
    label: Annotated[
        "Label | None",
        Option(
            "The one label whose precision or recall is meant. By default all are, but the recall of two classes is "
            "that of the rarer."
        ),
    ]


class DataOptions(TypedDict, total=False):
    tokenizer: Annotated["UnitsChoice | None", common.TOKENIZER]
    lowercase: Annotated[
        bool | None,
        replace(
            common.LOWERCASE,
            help="Put words in lower case. By default, true for `words`; any other tokeniser keeps its own way.",
        ),
    ]
    vocabulary: Annotated[
        Iterable[str] | PathLike | None,
        Option(
            "The only words or n-grams to use: a list, or a file with one on each line.",
            algorithms=_LINEAR,
            algorithms_called="all but the networks",
            flag=common.INPUT,
        ),
    ]
    min_count: Annotated[
        int | None,
        Option(
            "Leave out the features that occur less often. By default 1, or 2 for n-grams past 40 MB of text.",
            range=(1, UNBOUNDED),
        ),
    ]
    vocab_size: Annotated[int | None, common.VOCAB_SIZE]
    calibrate: Annotated[
        bool,
        Option(
            "Fit a temperature for the probabilities on held-out parts.",
            default=True,
            flag=Flag(negative="--no-calibrate"),
        ),
    ]
    balance: Annotated[
        bool,
        Option(
            "Decide as if all labels were equally common.",
            default=False,
            algorithms=_LINEAR,
            algorithms_called="all but the networks",
        ),
    ]
    threads: Annotated[int | None, common.THREADS]


class NetworkOptions(TypedDict, total=False):
    base: Annotated[
        "LanguageModel | PathLike | None",
        Option(
            "The network to start from: `hf:owner/name`, a folder, or a `masked` language model.",
            algorithms=("bert",),
            flag=common.NETWORK_INPUT,
        ),
    ]
    vectors: Annotated[
        "Vectors | PathLike | None",
        Option("Word vectors for the embeddings to start from.", algorithms=_FROM_WORDS, flag=common.NETWORK_INPUT),
    ]
    freeze: Annotated[
        bool | None,
        Option("Keep the embeddings as they are.", algorithms=dict.fromkeys(NETWORKS, False), flag=common.NETWORK),
    ]
    cell: Annotated[
        str | None,
        Option(
            "The recurrent unit.", choices=("elman", "gru", "lstm"), algorithms={"rnn": "lstm"}, flag=common.NETWORK
        ),
    ]
    bidirectional: Annotated[
        bool | None,
        Option("Read both ways.", algorithms={"rnn": True}, flag=replace(common.NETWORK, negative="--one-way")),
    ]
    layers: Annotated[int | None, replace(common.LAYERS, algorithms=dict.fromkeys(_FROM_WORDS, 1))]
    distinct_layers: Annotated[int | None, replace(common.DISTINCT_LAYERS, algorithms=("transformer",))]
    heads: Annotated[int | None, replace(common.HEADS, algorithms={"transformer": 4})]
    hidden: Annotated[
        int | None,
        Option(
            "The width of a hidden layer or a recurrent state.",
            range=common.NETWORK_SIZES,
            algorithms={"dan": 200, "rnn": 128, "transformer": 256},
            flag=common.NETWORK,
        ),
    ]
    context: Annotated[int | None, replace(common.CONTEXT, algorithms=dict.fromkeys(NETWORKS, 256))]
    dropout: Annotated[
        float | None, replace(common.DROPOUT, algorithms={"dan": 0.5, "rnn": 0.4, "transformer": 0.2, "bert": 0.1})
    ]
    word_dropout: Annotated[
        float | None,
        replace(
            common.DROPOUT,
            help="The share of words that is hidden in training.",
            algorithms={"dan": 0.5, "rnn": 0.2, "transformer": 0.2},
        ),
    ]
    batch_size: Annotated[int | None, replace(common.BATCH_SIZE, algorithms=dict.fromkeys(NETWORKS, 32))]
    patience: Annotated[int | None, replace(common.PATIENCE, algorithms=dict.fromkeys(NETWORKS, 4))]
    device: Annotated[str | None, replace(common.DEVICE, algorithms=NETWORKS)]
    checkpoint: Annotated[PathLike | None, replace(common.CHECKPOINT, algorithms=NETWORKS)]


class LearningOptions(AlgorithmOptions, DataOptions, TargetOptions, NetworkOptions, total=False):
    """Those that do not say how to read texts and labels."""


class EstimatorOptions(LearningOptions, total=False):
    text_field: Annotated[
        str | Sequence[str] | None,
        Option("The columns of a data frame to read. By default `text`, or else all that hold text."),
    ]


class Options(LearningOptions, LabelOptions, total=False):
    pass


class TrainingOptions(Options, Reading, total=False):
    pass


class EvaluationOptions(TargetOptions, total=False):
    label_field: Annotated[str | None, LABEL_FIELD]
    folds: Annotated[
        int | None,
        Option(
            "Cut the data into so many parts, and predict each by a model with these settings that is trained on the "
            "others. By default, this model predicts them all.",
            range=(2, 1000),
        ),
    ]
    threads: Annotated[int | None, common.THREADS]


class CorpusEvaluationOptions(EvaluationOptions, Reading, total=False):
    pass


class AnswerOptions(TypedDict, total=False):
    top: Annotated[
        int | None,
        Option(
            "Add this many of the likeliest labels, as `top_1`, `top_1_probability` and so on.", range=(1, UNBOUNDED)
        ),
    ]
    probabilities: Annotated[bool, Option("Add a field for each label, such as `probability_food`.", default=False)]
    min: Annotated[float | None, LEAST_PROBABILITY]


class CorpusAnswerOptions(AnswerOptions, Reading, total=False):
    pass


class FilterOptions(documents.FilterOptions, total=False):
    field: Annotated[str | None, Option("The name of the added field. By default, `probability_` and the label.")]


class CorpusFilterOptions(FilterOptions, Reading, total=False):
    pass


class Settings(options.Settings):
    """The `AlgorithmOptions` of one linear model. One that is None is left for the size of the data to settle."""

    @classmethod
    def of(cls, algorithm: str, seed: int, given: Mapping[str, Any]) -> Self:
        settings = cls(**settled(AlgorithmOptions, {**given, "seed": seed}, algorithm))
        if not settings.char_ngrams:
            require_range(1, 10, order=settings.order)
        return settings

    def taken(self) -> dict[str, Any]:
        """Those that affect the result."""
        unused = ("char_ngrams", "epochs", "rate", "shuffle") if self.optimizer == "lbfgs" else ("char_ngrams",)
        taken = {name: getattr(self, name) for name in taken_by(AlgorithmOptions, self.algorithm) if name not in unused}
        return taken | ({"char_ngrams": list(self.char_ngrams)} if self.char_ngrams else {})


def check_types(settings: "Stored") -> None:
    """Of a saved model's settings, from which cross-validation trains again. Their ranges are checked then."""
    integers = ("seed", "order", "epochs", "dim", "layers", "heads", "hidden", "context", "batch_size")
    numbers = ("penalty", "alpha", "rate", "min_count", "vocab_size", "dropout", "word_dropout", "patience")
    kinds: dict[str, Any] = {"weighting": str, "optimizer": str, "cell": str, "char_ngrams": tuple[int, int]}
    kinds |= dict.fromkeys(("bias", "shuffle", "average", "multiclass", "freeze", "bidirectional"), bool | float)
    kinds |= {"multi_label": bool, "precision": float, "recall": float, "label": str | int | bool}
    kinds |= {"text_field": list[str]}
    settings.typed(kinds | dict.fromkeys(integers, int) | dict.fromkeys(numbers, float))


def those_set(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
