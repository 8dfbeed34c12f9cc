"""The commands and options that `tagger` and `parser` share."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Group, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working

if TYPE_CHECKING:
    from workings.tagger.annotator import Annotator

Treebanks = Annotated[str, Parameter(help="Treebanks: files, folders, globs or URLs.", required=True)]
Tokenizer = Annotated[
    Literal["learned", "whitespace"],
    Parameter(help="With whitespace, a line is a sentence whose words are parted already."),
]
OneSentencePerLine = Annotated[bool, Parameter(help="Split only the words of each line.", show_default=False)]


@Parameter(name="*", group=Group("Training", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Training:
    dev: Annotated[str | None, Parameter(help="A treebank for the scores. By default, a part is held out.")] = None
    vectors: Annotated[str | None, Parameter(help="Word vectors, whose clusters become features.")] = None
    abbreviations: opt.Abbreviations = None
    epochs: opt.Epochs = None
    seed: opt.Seed = 0
    threads: opt.Threads = None
    encoding: str = "utf-8"
    on_error: Annotated[Literal["stop", "skip"], Parameter(help="What to do about a malformed sentence.")] = "stop"

    def options(self, data: tuple[str, ...], output: opt.Planned) -> dict[str, Any]:
        opt.STREAMING.corpus(
            (*data, *filter(None, [self.dev])),
            output=output,
            other_inputs=list(filter(None, [self.vectors, self.abbreviations])),
        )
        return asdict(self)


TRAINING = Training()


def add_commands(app: App, family: str) -> None:
    def load(name: str) -> "Annotator":
        """A parser holds a tagger, and serves as one."""
        from workings.core.registry import load_as

        model = wk.load(name)
        return load_as(
            getattr(wk, family), model.tagger if (family, model.kind) == ("Tagger", "parser") else model, name
        )

    @app.command(name="eval")
    def evaluate(
        model: opt.ModelName,
        /,
        *gold: Treebanks,
        raw: Annotated[bool, Parameter(help="Start from the treebank's text, not from its words.")] = False,
        encoding: str = "utf-8",
        threads: opt.Threads = None,
        general: opt.General = opt.GENERAL,
    ) -> None:
        """Score it on a treebank, as the official scorer of Universal Dependencies does."""
        print_result(load(model).evaluate(gold, raw=raw, encoding=encoding, threads=threads), general)

    @app.command
    def explain(
        model: opt.ModelName,
        text: str,
        /,
        *,
        tokenizer: Tokenizer = "learned",
        one_sentence_per_line: OneSentencePerLine = False,
        abbreviations: opt.Abbreviations = None,
        showing: opt.Showing = opt.SHOWING,
    ) -> None:
        """Show each decision for a text."""
        working = load(model).explain(
            text, tokenizer=tokenizer, one_sentence_per_line=one_sentence_per_line, abbreviations=abbreviations
        )
        print_working(working, showing, model, *filter(None, [abbreviations]))

    @app.command
    def predict(
        model: opt.ModelName,
        /,
        *files: opt.Files,
        output: opt.Answers = None,
        scheduler: opt.Scheduler = None,
        tokenizer: Tokenizer = "learned",
        one_sentence_per_line: OneSentencePerLine = False,
        threads: opt.Threads = None,
        reading: opt.Streaming = opt.STREAMING,
        general: opt.General = opt.GENERAL,
    ) -> None:
        """Write CoNLL-U for raw text, or for CoNLL-U, whose words it keeps."""
        options: dict[str, Any] = {"tokenizer": tokenizer, "threads": threads, "is_changed": family == "Tagger"}
        options["one_sentence_per_line"] = one_sentence_per_line
        answer("predict", family.lower(), model, load, reading.corpus(files), output, scheduler, general, **options)
