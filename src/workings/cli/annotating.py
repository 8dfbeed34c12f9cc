"""The commands and options that `tagger` and `parser` share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working
from workings.cli.flags import input_files
from workings.tagger.settings import TrainingOptions

if TYPE_CHECKING:
    from workings.tagger.annotator import Annotator

Treebanks = Annotated[str, Parameter(help="Treebanks: files, folders, globs or URLs.", required=True)]
Tokenizer = Annotated[
    Literal["learned", "whitespace"],
    Parameter(help="With whitespace, a line is a sentence whose words are parted already."),
]
OneSentencePerLine = Annotated[bool, Parameter(help="Split only the words of each line.", show_default=False)]


def check_training_files(data: tuple[str, ...], options: Mapping[str, Any], output: opt.Planned) -> None:
    """Before any work is done: the treebanks are there, and the output replaces no input."""
    treebanks = (*data, *filter(None, [options.get("dev")]))
    opt.STREAMING.corpus(treebanks, output=output, other_inputs=input_files(TrainingOptions, options))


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
