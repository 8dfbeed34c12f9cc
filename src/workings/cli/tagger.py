"""`workings tagger`."""

from typing import Unpack

from cyclopts import App

import workings as wk
from workings.cli import annotating
from workings.cli import options as opt
from workings.cli.console import save_trained
from workings.cli.flags import with_flags
from workings.tagger.settings import TrainingOptions

app = App(name="tagger")
annotating.add_commands(app, "Tagger")


@app.command
@with_flags("Training")
def train(
    *data: annotating.Treebanks,
    output: opt.Output,
    general: opt.General = opt.GENERAL,
    **options: Unpack[TrainingOptions],
) -> None:
    """Learn to split, tag and lemmatise from CoNLL-U. A .toml of an HMM's tables is taken as it is."""
    annotating.check_training_files(data, options, opt.planned_model(wk.Tagger, output))
    if len(data) == 1 and data[0].lower().endswith(".toml"):
        from workings.tagger.given_tables import read_tables

        model = wk.Tagger.from_tables(**read_tables(data[0]))
    else:
        model = wk.Tagger.train(data, **options)
    save_trained(model, output, general)
