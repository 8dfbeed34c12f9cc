"""Classifiers, as the rest of the package knows them."""

from pathlib import Path

from workings.core.families import Caption, Family, ForeignFormat, InBuild, StreamingCommand

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def _is_fasttext(opening: bytes, _: Path) -> bool:
    return opening.startswith(_FASTTEXT_MAGIC)


FAMILY = Family(
    kind="classifier",
    place=40,
    summary="Text classifiers.",
    model="workings.classifier.model:Classifier",
    commands="workings.cli.classifier:app",
    variants={"neural-classifier": "workings.neural.classifier:NeuralClassifier"},
    algorithm_tables=("workings.classifier.settings:ALGORITHMS", "workings.classifier.settings:NETWORKS"),
    public_names={"Classifier": "workings.classifier.model", "TextClassifier": "workings.classifier.estimator"},
    foreign_formats=(
        ForeignFormat(
            "workings.classifier.model:Classifier.from_fasttext", suffixes=(".ftz",), recognizes=_is_fasttext
        ),
    ),
    network_reader="workings.neural.classifier:NeuralClassifier.from_hub",
    streaming={
        "predict": StreamingCommand("workings.classifier.streaming:classify"),
        "filter": StreamingCommand("workings.documents.streaming:sift"),
    },
    build=InBuild("workings.classifier.building:ClassifierPart", source="labels"),
    exhibit="workings.classifier.exhibit:LabelsExhibit",
    caption=Caption("Label", "The label that a classifier gives the text, and how sure it is."),
)
