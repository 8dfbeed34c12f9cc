"""`workings tagger`."""

from typing import Annotated

from cyclopts import App, Parameter

import workings as wk
from workings.cli import annotating
from workings.cli import options as opt
from workings.cli.console import save_trained

app = App(name="tagger")
annotating.add_commands(app, "Tagger")


@app.command
def train(
    *data: annotating.Treebanks,
    output: opt.Output,
    algorithm: Annotated[str, Parameter(help="perceptron or hmm.")] = "perceptron",
    columns: Annotated[
        str | None,
        Parameter(
            alias="--column",
            help="Of upos,xpos,feats,deprel,misc.Key. Those of the first three that are filled, by default.",
        ),
    ] = None,
    order: Annotated[int | None, Parameter(help="For hmm: 2 or 3, the default.")] = None,
    training: annotating.Training = annotating.TRAINING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn to split, tag and lemmatise from CoNLL-U. A .toml of an HMM's tables is taken as it is."""
    options = training.options(data, opt.planned_model(wk.Tagger, output))
    if len(data) == 1 and data[0].lower().endswith(".toml"):
        from workings.tagger.given_tables import read_tables

        model = wk.Tagger.from_tables(**read_tables(data[0]))
    else:
        model = wk.Tagger.train(data, algorithm=algorithm, columns=columns, order=order, **options)
    save_trained(model, output, general)
