"""Options that mean the same in every command."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from cyclopts import Parameter

from workings.cli.flags import GROUPS, flag_of, flags_class
from workings.core.common_options import SCHEDULER, SEED, THREADS
from workings.core.errors import UsageError
from workings.core.files import check_output, check_standard_output
from workings.core.output_kinds import FileKind
from workings.documents import settings as documents
from workings.words.settings import WordsSettings

if TYPE_CHECKING:
    from workings.core.model import Model
    from workings.documents.corpus import Corpus
    from workings.words.splitting import Words

_READING, _GENERAL = GROUPS["Reading text"], GROUPS["General"]

Data = Annotated[str, Parameter(help="Files, folders, globs or URLs; - is standard input.", required=True)]
Files = Annotated[str, Parameter(help="Files, folders, globs or URLs. Standard input if none are given.")]
ModelName = Annotated[str, Parameter(help="A model file, ours or foreign, or hf:owner/name.")]
Output = Annotated[Path, Parameter(alias="-o", help="The file to write. An earlier one of its kind is replaced.")]
Format = Annotated[str | None, Parameter(help="The format, if the file's name does not show it.")]
Seed = Annotated[int, flag_of(SEED)]
Threads = Annotated[int | None, flag_of(THREADS)]
Scheduler = Annotated[str | None, flag_of(SCHEDULER)]
Answers = Annotated[
    str | None, Parameter(alias="-o", help="A file, in place of printing; or FOLDER/, for a file for each input.")
]
Top = Annotated[int, Parameter(help="How many to list.")]


class Planned(NamedTuple):
    """A file that a command will write once its work is done."""

    path: Path
    kind: FileKind


def planned_model(model_class: type["Model"], path: Path) -> Planned:
    return Planned(path, model_class._saved_kind(path))


def planned_plot(path: Path | None) -> Planned | None:
    from workings.explain.plots import plot_kind

    return Planned(path, plot_kind(path)) if path else None


@Parameter(name="*", group=_GENERAL)
@dataclass(frozen=True, kw_only=True)
class General:
    json: Annotated[bool, Parameter(help="Print JSON: an object, or one a document.", show_default=False)] = False
    quiet: Annotated[bool, Parameter(alias="-q", help="No progress and no notices.", show_default=False)] = False
    force: Annotated[
        bool, Parameter(help="Let an output replace a file of another kind, but never an input.", show_default=False)
    ] = False
    memory: Annotated[str | None, Parameter(help="The most to use, such as 2GB. Half of what is free by default.")] = (
        None
    )
    temp_dir: Annotated[Path | None, Parameter(help="Where to put what does not fit in memory.")] = None


@Parameter(name="*", group=_GENERAL)
@dataclass(frozen=True, kw_only=True)
class Showing(General):
    format: Annotated[
        Literal["text", "html", "markdown", "latex", "json", "svg"] | None, Parameter(help="How to draw it.")
    ] = None
    output: Annotated[
        Path | None, Parameter(alias="-o", help="Write it to a .txt, .html, .md, .tex, .pdf, .json or .svg.")
    ] = None


@Parameter(name="*", group=_GENERAL)
@dataclass(frozen=True, kw_only=True)
class Explaining(Showing):
    evidence: Annotated[
        str | None, Parameter(help="An index from `corpus index`, whose lines go under the numbers.")
    ] = None

    def evidence_option(self) -> dict[str, Any]:
        """For a model's `explain`."""
        return {} if self.evidence is None else {"evidence": self.evidence}


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Streaming(flags_class(documents.Streaming, "Reading text")):  # type: ignore[misc]
    def corpus(
        self, sources: tuple[str, ...], *, output: Planned | None = None, other_inputs: Sequence[str] = ()
    ) -> "Corpus":
        """With an `output`, that is checked before any work is done."""
        from workings.documents.corpus import Corpus

        corpus = Corpus(*(sources or ["-"]), **asdict(self))
        inputs = [*corpus.files, *other_inputs]
        check_standard_output(inputs)
        if output:
            check_output(output.path, inputs, output.kind)
        return corpus


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Reading(flags_class(documents.Reading, "Reading text"), Streaming):  # type: ignore[misc]
    def held_out(self, name: object) -> "Corpus":
        """It is read as the training text is, but whole."""
        return type(self)(**asdict(self) | {"limit": None}).corpus((str(name),))


@Parameter(name="*", group=GROUPS["Splitting text"])
@dataclass(frozen=True, kw_only=True)
class Splitting(flags_class(WordsSettings, "Splitting text")):  # type: ignore[misc]
    tokenizer: Annotated[str | None, Parameter(help="words (the default), whitespace, or a tokeniser's name.")] = None

    @property
    def files(self) -> list[str]:
        return [name for name in (self.tokenizer, self.stop_words) if name]

    def words(self, *, lowercase: bool = False, default: str = "words") -> "Words":
        """`lowercase` is the command's default for the splitter `words`."""
        from workings.words.splitting import SPLITTERS, Words

        given = {name: value for name, value in asdict(self).items() if value is not None}
        splitter = given.pop("tokenizer", default)
        if splitter not in SPLITTERS:
            raise UsageError("this command takes only --tokenizer words or whitespace", "See `workings tokenizer`.")
        return Words(splitter, **{"lowercase": lowercase and splitter == "words", **given})

    def units(self, *, lowercase: bool = False, default: str = "words") -> "Words | str":
        from workings.words.splitting import SPLITTERS

        if self.tokenizer is None or self.tokenizer in SPLITTERS:
            return self.words(lowercase=lowercase, default=default)
        if self != Splitting(tokenizer=self.tokenizer):
            raise UsageError("a subword tokeniser splits text in its own way", "Leave the other splitting options out.")
        return self.tokenizer


GENERAL, SHOWING, STREAMING, READING, SPLITTING = General(), Showing(), Streaming(), Reading(), Splitting()
EXPLAINING = Explaining()
