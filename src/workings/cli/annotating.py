"""The commands and options that `tagger` and `parser` share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working
from workings.cli.flags import input_files, with_flags
from workings.core.output_kinds import CONLLU_TO_CORRECT
from workings.tagger.settings import AnswerOptions, ChoosingOptions, EvaluationOptions, TextOptions, TrainingOptions

if TYPE_CHECKING:
    from workings.tagger.annotator import Annotator

Treebanks = Annotated[
    str, Parameter(help="Treebanks: files, folders, globs, URLs, or names such as ud:English-EWT.", required=True)
]


def check_training_files(data: tuple[str, ...], options: Mapping[str, Any], output: opt.Planned) -> None:
    """Before any work is done: the treebanks are there, and the output replaces no input."""
    from workings.documents.universal_dependencies import with_part

    treebanks = (*data, *filter(None, [with_part(options.get("dev"), "dev")]))
    opt.STREAMING.corpus(treebanks, output=output, other_inputs=input_files(TrainingOptions, options))


def add_commands(app: App, family: str) -> None:
    def load(name: str) -> "Annotator":
        """A parser holds a tagger, and serves as one."""
        from workings.core.registry import load_as

        model = wk.load(name, kind=family.lower())
        return load_as(
            getattr(wk, family), model.tagger if (family, model.kind) == ("Tagger", "parser") else model, name
        )

    @app.command(name="eval")
    @with_flags(None)
    def evaluate(
        model: opt.ModelName,
        /,
        *gold: Treebanks,
        general: opt.General = opt.GENERAL,
        **options: Unpack[EvaluationOptions],
    ) -> None:
        """Score it on a treebank, as the official scorer of Universal Dependencies does."""
        print_result(load(model).evaluate(gold, **options), general)

    @app.command
    @with_flags("Splitting text")
    def explain(
        model: opt.ModelName,
        text: str,
        /,
        *,
        showing: opt.Explaining = opt.EXPLAINING,
        **options: Unpack[TextOptions],
    ) -> None:
        """Show each decision for a text."""
        working = load(model).explain(text, evidence=showing.evidence, **options)
        print_working(working, showing, model, *input_files(TextOptions, options))

    @app.command
    @with_flags("Splitting text")
    def predict(
        model: opt.ModelName,
        /,
        *files: opt.Files,
        output: opt.Answers = None,
        scheduler: opt.Scheduler = None,
        threads: opt.Threads = None,
        reading: opt.Streaming = opt.STREAMING,
        general: opt.General = opt.GENERAL,
        **options: Unpack[AnswerOptions],
    ) -> None:
        """Write CoNLL-U for raw text, or for CoNLL-U, whose words it keeps."""
        passed: dict[str, Any] = {"threads": threads, "is_changed": family == "Tagger", **options}
        answer("predict", family.lower(), model, load, reading.corpus(files), output, scheduler, general, **passed)

    @app.command
    @with_flags(None)
    def review(
        model: opt.ModelName,
        /,
        *files: opt.Files,
        output: Annotated[
            Path | None, Parameter(alias="-o", help="Write the sentences as CoNLL-U, to correct.")
        ] = None,
        reading: opt.Streaming = opt.STREAMING,
        general: opt.General = opt.GENERAL,
        **options: Unpack[ChoosingOptions],
    ) -> None:
        """List the sentences most worth correcting: the least sure of raw text, or a treebank's likeliest errors."""
        from workings.documents.streaming import write_blocks

        planned = opt.Planned(output, CONLLU_TO_CORRECT) if output else None
        corpus = reading.corpus(files, output=planned, other_inputs=[model])
        found = load(model).review(corpus, **options)
        if output:
            write_blocks([found.conllu()], output)
        if general.json or not (output and general.quiet):
            print_result(found, general, key="sentences")
