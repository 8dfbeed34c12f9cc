"""Options that mean the same in every command."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

if TYPE_CHECKING:
    from workings.text.corpus import Corpus

_READING, _GENERAL = Group("Reading text", sort_key=8), Group("General", sort_key=9)

Data = Annotated[str, Parameter(help="Files, folders, globs or URLs; - is standard input.", required=True)]
Files = Annotated[str, Parameter(help="Files, folders, globs or URLs. Standard input if none are given.")]
ModelName = Annotated[str, Parameter(help="A model file, ours or foreign, or hf:owner/name.")]
Output = Annotated[Path, Parameter(alias="-o", help="The file to write. An earlier one is replaced.")]
Format = Annotated[str | None, Parameter(help="The format, if the file's name does not show it.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]
Threads = Annotated[int | None, Parameter(help="All cores by default.", group=_GENERAL)]
Top = Annotated[int, Parameter(help="How many to list.")]
Order = Annotated[int | None, Parameter(help="The length of the longest n-grams. Fitted to the corpus by default.")]
Dim = Annotated[int, Parameter(help="The length of a vector.")]
Epochs = Annotated[int | None, Parameter(help="Passes over the corpus. Fitted to it by default.")]
VocabSize = Annotated[int | None, Parameter(help="The most entries in the vocabulary.")]
MinCount = Annotated[int | None, Parameter(help="Leave out what occurs less often than this.")]
Units = Annotated[str, Parameter(help="The model's units: words, whitespace, or a tokeniser's file or hf: name.")]
Lowercase = Annotated[bool | None, Parameter(negative="--keep-case", help="Put words in lower case.")]


@Parameter(name="*", group=_GENERAL)
@dataclass(frozen=True, kw_only=True)
class General:
    json: Annotated[bool, Parameter(help="Print JSON: one object, or one for each document.", show_default=False)] = (
        False
    )
    quiet: Annotated[bool, Parameter(alias="-q", help="No progress and no notices.", show_default=False)] = False


@Parameter(name="*", group=_GENERAL)
@dataclass(frozen=True, kw_only=True)
class Showing(General):
    format: Annotated[
        Literal["text", "html", "markdown", "latex", "json"] | None, Parameter(help="How to draw it.")
    ] = None
    output: Annotated[Path | None, Parameter(alias="-o", help="Write it to a .txt, .html, .md, .tex or .json.")] = None


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Streaming:
    unit: Annotated[Literal["line", "paragraph", "file"] | None, Parameter(help="A document of plain text.")] = None
    encoding: Annotated[str, Parameter(help="Such as cp1252 or utf-16.")] = "utf-8"
    text_field: Annotated[str | None, Parameter(help="The field or column that holds the text.")] = None
    input_format: Annotated[str | None, Parameter(help="text, jsonl, csv, tsv or parquet, if no name shows it.")] = None
    on_error: Annotated[Literal["stop", "skip"], Parameter(help="What to do about a bad record.")] = "stop"

    def corpus(
        self, sources: tuple[str, ...], *, output: Path | None = None, other_inputs: Sequence[str] = ()
    ) -> "Corpus":
        """With an `output`, that is checked before any work is done."""
        from workings.core.files import check_output
        from workings.text.corpus import Corpus

        corpus = Corpus(*(sources or ["-"]), **asdict(self))
        if output:
            check_output(output, [*corpus.files, *other_inputs])
        return corpus


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Reading(Streaming):
    limit: Annotated[str | None, Parameter(help="Use a seeded sample of this size, such as 200MB.")] = None


GENERAL, SHOWING, STREAMING, READING = General(), Showing(), Streaming(), Reading()
