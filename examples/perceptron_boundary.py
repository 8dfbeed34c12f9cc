"""The perceptron as SGD, beside logistic regression: python examples/perceptron_boundary.py PLOT.png

Its update is a gradient step of size 1 on the loss max(0, −y × score). That loss is zero on any line that parts the
classes, so it stops at the first. Where no line does, it never settles, but the average of its weights does.
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import workings as wk

EPOCHS = 20
STEPPING = {"algorithm": "perceptron", "shuffle": False, "epochs": EPOCHS}
MODELS = {"perceptron": STEPPING | {"average": False}, "averaged": STEPPING, "logistic": {"algorithm": "logistic"}}


def descend(points, signs):
    weights = np.zeros(3)
    for point, sign in [*zip(np.column_stack([points, np.ones(len(points))]), signs, strict=True)] * EPOCHS:
        if (point @ weights >= 0) != (sign > 0):
            gradient = -sign * point
            weights -= gradient
    return weights


def main(plot):
    rng = np.random.default_rng(0)
    signs = np.resize([1, -1], 100)
    figure = Figure((10, 5))
    for axes, (name, gap) in zip(figure.subplots(1, 2), {"separable": 2.2, "overlapping": 0.6}.items(), strict=True):
        points = rng.normal(size=(len(signs), 2)) + gap * signs[:, None]
        axes.scatter(*points.T, c=signs, cmap="coolwarm", s=12)
        print(f"\n{name}\n{'SGD':12}", *(f"{weight:7.3f}" for weight in descend(points, signs)))
        for number, (kind, settings) in enumerate(MODELS.items()):
            model = wk.Classifier.train(points, signs, classes=["1"], **settings)
            (x, y), bias = model.weights("1").values(), model.head.bias[0]
            line = f"{kind:12} {x:7.3f} {y:7.3f} {bias:7.3f}  accuracy {model.evaluate(points, signs).accuracy:.2f}"
            if mistakes := model.card.scores.get("mistakes"):
                line += "  mistakes by epoch: " + " ".join(map(str, mistakes))
            print(line)
            axes.axline((0, -bias / y), slope=-x / y, label=kind, color=f"C{number}")
        axes.set_title(name)
        axes.legend()
    figure.savefig(plot)


if __name__ == "__main__":
    main(*sys.argv[1:])
