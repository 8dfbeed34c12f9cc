"""The options of `build`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.classifier.settings import MULTI_LABEL
from workings.core.common_options import SEED, THREADS
from workings.core.families import kinds_built_from_text
from workings.core.options import Flag, Option
from workings.documents.settings import Reading
from workings.words.settings import LANGUAGE

if TYPE_CHECKING:
    from workings.documents.formats.conllu import Treebank
    from workings.documents.labelled import LabelledData
    from workings.entities.reading import AnnotatedData
    from workings.grammar.formats.brackets import Trees


class SourceOptions(TypedDict, total=False):
    """Annotated files, each of which adds the families that learn from it."""

    treebank: Annotated["Treebank | None", Option("CoNLL-U. It adds a tagger, and a parser if it has heads.")]
    trees: Annotated["Trees | None", Option("Penn-style brackets. They add a grammar.")]
    labels: Annotated["LabelledData | None", Option("Labelled texts. They add a classifier.")]
    entities: Annotated[
        "AnnotatedData | None", Option("Spans, as columns or as JSON with offsets. They add an entity recogniser.")
    ]


class PartOptions(TypedDict, total=False):
    """What is passed on to the families, which check it."""

    label_field: Annotated[str | None, Option("The field or column of `labels` that holds the label.")]
    multi_label: Annotated[bool | None, MULTI_LABEL]
    language: Annotated[str | None, LANGUAGE]
    vocab_size: Annotated[int | None, Option("The tokeniser's, at least 256. By default it is fitted to the corpus.")]
    order: Annotated[int | None, Option("The language model's. By default it is fitted to the corpus.")]
    dim: Annotated[int | None, Option("The length of a word's vector. By default it is fitted to the corpus.")]
    epochs: Annotated[int | None, Option("The vectors' passes over the corpus. By default they are fitted to it.")]
    min_count: Annotated[int | None, Option("A rarer word gets no vector. By default it is fitted to the corpus.")]


class Options(SourceOptions, PartOptions, total=False):
    only: Annotated[
        str | Iterable[str] | None,
        Option(
            f"Which of {', '.join(kinds_built_from_text())} to train: a list, or names parted by commas.",
            flag=Flag(is_repeated=True),
        ),
    ]
    index: Annotated[
        bool, Option("Write index.wk, which holds the text, and show the report's evidence from it.", default=False)
    ]
    excerpts: Annotated[
        bool, Option("Let the report quote the corpus.", default=True, flag=Flag(negative="--no-excerpts"))
    ]
    seed: Annotated[int, replace(SEED, help="Decides the held-out part, and seeds the training.")]
    threads: Annotated[int | None, THREADS]


class BuildOptions(Options, Reading, total=False):
    pass
