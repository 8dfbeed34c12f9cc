"""`workings classifier`."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Group, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    print_result,
    print_working,
)
from workings.cli.networks import CLASSIFIER_NETWORK, Attention, ClassifierNetwork, attention_for

if TYPE_CHECKING:
    from workings.classifier.model import Classifier

app = App(name="classifier")

Labelled = Annotated[str, Parameter(help="Tables, JSON Lines, __label__ lines, or a folder with one for each class.")]
LabelField = Annotated[str | None, Parameter(help="The field that holds the label, or a level of folders.")]
Classes = Annotated[
    list[str] | None, Parameter(name="--class", help="NAME=CORPUS, once for each label, in place of DATA.")
]


@Parameter(name="*", group=Group("Training", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Training:
    algorithm: Annotated[
        str | None, Parameter(help="svm, logistic, naive-bayes, perceptron, cbow; dan, rnn, transformer, bert.")
    ] = None
    order: Annotated[int | None, Parameter(help="The length of the longest word n-grams.")] = None
    char_ngrams: Annotated[str | None, Parameter(help="Also character n-grams, shortest and longest: 2,5.")] = None
    weighting: Annotated[str | None, Parameter(help="counts, presence, tfidf or mean.")] = None
    vocabulary: Annotated[
        str | None, Parameter(help="A file with the only features: a word or n-gram on each line.")
    ] = None
    min_count: opt.MinCount = None
    vocab_size: opt.VocabSize = None
    penalty: Annotated[float | None, Parameter(help="On the squared weights: 1 over scikit-learn's C.")] = None
    alpha: Annotated[float | None, Parameter(help="What Naive Bayes adds to each count.")] = None
    optimizer: Annotated[str | None, Parameter(help="For logistic: lbfgs or sgd.")] = None
    epochs: opt.Epochs = None
    rate: Annotated[float | None, Parameter(help="The learning rate at the start.")] = None
    dim: opt.Dim = None
    bias: Annotated[bool | None, Parameter(negative="--no-bias", help="Give each label a bias.")] = None
    shuffle: Annotated[bool | None, Parameter(negative="--no-shuffle", help="Shuffle the rows in each epoch.")] = None
    average: Annotated[bool | None, Parameter(negative="--no-average", help="Average the perceptron's weights.")] = None
    multiclass: Annotated[bool | None, Parameter(help="Give both of two labels their own perceptron weights.")] = None
    classes: Annotated[str | None, Parameter(help="Labels to put first, which win ties: pos,neg.")] = None
    balance: Annotated[bool, Parameter(help="Decide as if all labels were equally common.")] = False
    calibrate: Annotated[bool, Parameter(negative="--no-calibrate", help="Fit the probabilities on held-out rows.")] = (
        True
    )

    def options(self) -> dict[str, Any]:
        lengths = self.char_ngrams and opt.whole_numbers(self.char_ngrams.replace("-", ","), "--char-ngrams")
        characters = (lengths[0], lengths[-1]) if lengths else None
        return asdict(self) | {"char_ngrams": characters, "classes": self.classes.split(",") if self.classes else ()}


TRAINING = Training()


def _load(model: str) -> "Classifier":
    from workings.core.registry import load_as

    return load_as(wk.Classifier, model)


def _labelled(
    data: tuple[str, ...], classes: list[str] | None, reading: opt.Streaming, output: opt.Planned | None, *inputs: str
) -> Any:
    pairs = [entry.partition("=") for entry in classes or ()]
    if bool(data) == bool(classes) or not all(name and corpus for name, _, corpus in pairs):
        raise wk.UsageError(
            "it is not clear where the labelled texts are", "Give either files, or --class NAME=CORPUS for each label."
        )
    sources = {name: tuple(corpus for other, _, corpus in pairs if other == name) for name, *_ in pairs}
    corpora = {name: reading.corpus(names, output=output, other_inputs=inputs) for name, names in sources.items()}
    return corpora or reading.corpus(data, output=output, other_inputs=inputs)


@app.command
def train(
    *data: Labelled,
    output: opt.Output,
    label_field: LabelField = None,
    corpora: Classes = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    training: Training = TRAINING,
    network: ClassifierNetwork = CLASSIFIER_NETWORK,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn to label texts."""
    from workings.classifier.settings import NETWORKS

    inputs = filter(None, [training.vocabulary, network.base, network.vectors, network.dev])
    labelled = _labelled(data, corpora, reading, opt.planned_model(wk.Classifier, output), *splitting.files, *inputs)
    neural: dict[str, Any] = network.options(output, training.algorithm in NETWORKS) | (
        {"dev": replace(reading, limit=None).corpus((network.dev,))} if network.dev else {}
    )
    units = splitting.units(lowercase=True)
    model = wk.Classifier.train(
        labelled, label_field=label_field, tokenizer=units, seed=seed, threads=threads, **training.options(), **neural
    )
    network.save(model, output, general)


@app.command(name="eval")
def evaluate(
    model: opt.ModelName,
    /,
    *data: Labelled,
    label_field: LabelField = None,
    corpora: Classes = None,
    folds: Annotated[int | None, Parameter(help="Cross-validate the model's settings on the data.")] = None,
    output: Annotated[Path | None, Parameter(alias="-o", help="The confusion plot: .svg, .png or .html.")] = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Measure its accuracy, and list its most confident mistakes."""
    labelled = _labelled(data, corpora, reading, opt.planned_plot(output), model)
    result = _load(model).evaluate(labelled, label_field=label_field, folds=folds, threads=threads)
    if output:
        result.save(output)
    print_result(result, general)


@app.command
def explain(
    model: opt.ModelName, text: str, /, *, attention: Attention = None, showing: opt.Showing = opt.SHOWING
) -> None:
    """Show which words decided a text's label."""
    classifier = _load(model)
    print_working(classifier.explain(text, **attention_for(classifier, attention)), showing, model)


@app.command
def export(model: opt.ModelName, /, *, output: opt.Output, general: opt.General = opt.GENERAL) -> None:
    """Write a bert classifier as a folder that transformers loads."""
    export_model(_load(model), model, output, None)


@app.command
def predict(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Add a prediction and its probability to each record. A line of plain text is answered with those two."""
    answer("predict", "classifier", model, _load, reading.corpus(files), output, scheduler, general, threads=threads)


@app.command(name="filter")
def sift(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    label: Annotated[str, Parameter(help="The label whose probability is the score.")],
    threads: opt.Threads = None,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    filtering: opt.Filtering = opt.FILTERING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Add a label's probability to each document, or keep those within bounds."""
    options: dict[str, Any] = asdict(filtering) | {"label": label, "threads": threads}
    answer("filter", "classifier", model, _load, reading.corpus(files), output, scheduler, general, **options)
