"""`workings lengths`."""

from cyclopts import App

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer

app = App(name="lengths")


@app.command
def train(*data: str, output: opt.Output):
    wk.Lengths.train(wk.Corpus(*data)).save(output)


@app.command
def predict(model: str, /, *files: str, output: opt.Answers = None):
    answer("predict", "lengths", model, wk.load, wk.Corpus(*files), output, None, opt.GENERAL)
