"""The options of reading texts and annotated spans, and of the methods that do."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import THREADS
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import ENCODING, ON_ERROR, Reading
from workings.entities.settings import CrfOptions
from workings.tagger.settings import ChoosingOptions, SplittingOptions

if TYPE_CHECKING:
    from workings.entities.reading import AnnotatedData

_READING = Flag(group="Reading text")


class AnnotationOptions(TypedDict, total=False):
    tag_column: Annotated[
        int | None,
        Option(
            "The column that has the tags, counted from 1. By default the last that has any; or where the words are "
            "numbered, the first.",
            range=(2, UNBOUNDED),
            flag=_READING,
        ),
    ]
    span_field: Annotated[
        str | None, Option("The field of a record that holds its spans, if several do.", flag=_READING)
    ]


class DataOptions(AnnotationOptions, total=False):
    text_field: Annotated[str | None, Option("The field of a record that holds its text.", flag=_READING)]
    encoding: Annotated[str, replace(ENCODING, flag=_READING)]
    on_error: Annotated[str, replace(ON_ERROR, flag=_READING)]


class EvaluationOptions(DataOptions, total=False):
    threads: Annotated[int | None, THREADS]


class TrainingOptions(DataOptions, CrfOptions, total=False):
    dev: Annotated[
        "AnnotatedData | None",
        Option("Annotated data for the scores and the probabilities. By default, a part of the data is set aside."),
    ]


class InputOptions(SplittingOptions, total=False):
    columns: Annotated[
        bool,
        Option(
            "Read a word on each line, and a blank line after each sentence. A file with tags, or with a name such as "
            ".conll or .iob2, is read so anyway.",
            default=False,
            flag=_READING,
        ),
    ]


class StreamingOptions(InputOptions, Reading, total=False):
    threads: Annotated[int | None, THREADS]


class ReviewingOptions(ChoosingOptions, InputOptions, AnnotationOptions, total=False):
    pass


class ReviewOptions(ReviewingOptions, Reading, total=False):
    pass
