"""`workings parser`."""

from typing import Unpack

from cyclopts import App

import workings as wk
from workings.cli import annotating
from workings.cli import options as opt
from workings.cli.console import save_trained
from workings.cli.flags import with_flags
from workings.parser.settings import TrainingOptions

app = App(name="parser")
annotating.add_commands(app, "Parser")


@app.command
@with_flags("Training")
def train(
    *data: annotating.Treebanks,
    output: opt.Output,
    general: opt.General = opt.GENERAL,
    **options: Unpack[TrainingOptions],
) -> None:
    """Learn a whole pipeline from CoNLL-U: splitter, tagger, lemmatiser and parser."""
    annotating.check_training_files(data, options, opt.planned_model(wk.Parser, output))
    save_trained(wk.Parser.train(data, **options), output, general)
