"""The options of reading a corpus or a treebank."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, TypedDict

from workings.core.common_options import INPUT, THREADS
from workings.core.files import PathLike
from workings.core.options import Flag, Option
from workings.documents.fields import as_typed

Parallel = PathLike | Mapping[str, Iterable[str]]

ABBREVIATIONS = Option(
    "Abbreviations to add to those that the sentence splitter knows: a list, or a file with one on each line.",
    flag=INPUT,
)
ENCODING = Option("That of files without a byte-order mark, such as cp1252 or utf-16.", default="utf-8")
ON_ERROR = Option(
    "What to do about a record that cannot be read. One that is skipped is logged.",
    default="stop",
    choices=("stop", "skip"),
    noun="way to treat errors",
)


class Streaming(TypedDict, total=False):
    """For a job that answers every document."""

    unit: Annotated[
        str | None,
        Option(
            "What a document of plain text is. With `sentence`, each sentence of any format is one.",
            choices=("line", "sentence", "paragraph", "file"),
        ),
    ]
    abbreviations: Annotated[PathLike | Iterable[str] | None, ABBREVIATIONS]
    encoding: Annotated[str, ENCODING]
    text_field: Annotated[
        str | Sequence[str] | None,
        Option(
            "The field or column that holds the text: a name, a path such as `post.text`, or a column's number. "
            "Several, as in `subject,body`, are joined.",
            check=as_typed,
        ),
    ]
    input_format: Annotated[
        str | None,
        Option(
            "The files' format, if their names do not show it.",
            choices=("text", "csv", "tsv", "parquet", "jsonl", "conllu", "xlsx"),
        ),
    ]
    sheet: Annotated[str | None, Option("The sheet of a workbook. By default, the fullest.")]
    header: Annotated[
        bool | None,
        Option("Whether a table has one. By default, its first rows show that.", flag=Flag(negative="--no-header")),
    ]
    on_error: Annotated[str, ON_ERROR]


class Reading(Streaming, total=False):
    """The options of `Corpus`, which every function that reads one also takes."""

    limit: Annotated[
        int | str | None, Option("For training and evaluation, the size of a seeded sample, such as 200MB.")
    ]


class FilterOptions(TypedDict, total=False):
    """Without any bound, every document is kept."""

    min: Annotated[float | None, Option("Keep the documents that score at least this.")]
    max: Annotated[float | None, Option("Keep the documents that score at most this.")]
    min_percentile: Annotated[float | None, Option("Drop this percentage of them, the lowest.", range=(0, 100))]
    max_percentile: Annotated[float | None, Option("Keep this percentage of them, the lowest.", range=(0, 100))]
    rejected: Annotated[PathLike | None, Option("A file for the other documents, with their scores.")]
    threads: Annotated[int | None, THREADS]
