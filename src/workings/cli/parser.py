"""`workings parser`."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

import workings as wk
from workings.cli import annotating
from workings.cli import options as opt
from workings.cli.console import save_trained

app = App(name="parser")
annotating.add_commands(app, "Parser")


@app.command
def train(
    *data: annotating.Treebanks,
    output: opt.Output,
    algorithm: Annotated[
        str, Parameter(help="arc-standard, arc-hybrid, eisner, eisner-shared, collins or chu-liu-edmonds.")
    ] = "arc-standard",
    beam: Annotated[int | None, Parameter(help="The sequences to keep: 8 by default, and 1 is greedy.")] = None,
    oracle: Annotated[
        Literal["static", "dynamic"] | None, Parameter(help="dynamic is for a greedy arc-hybrid.")
    ] = None,
    many_roots: Annotated[bool, Parameter(help="Let the root have several children.")] = False,
    training: annotating.Training = annotating.TRAINING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn a whole pipeline from CoNLL-U: splitter, tagger, lemmatiser and parser."""
    options = training.options(data, opt.planned_model(wk.Parser, output))
    save_trained(
        wk.Parser.train(data, algorithm=algorithm, beam=beam, oracle=oracle, single_root=not many_roots, **options),
        output,
        general,
    )
