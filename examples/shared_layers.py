"""Shared against separate layers: python examples/shared_layers.py CORPUS HELD_OUT

One layer applied four times has the parameters of one and the work of four. Which of the two does its score follow?
"""

import sys

import workings as wk


def main(corpus, held_out, options=None):
    print(f"{'layers':>6}{'distinct':>10}{'parameters':>12}{'bits per byte':>15}")
    for layers, distinct in ((1, 1), (4, 1), (4, 4)):
        settings = {"dim": 96, "epochs": 2, "layers": layers, "distinct_layers": distinct, **(options or {})}
        model = wk.LanguageModel.train(corpus, algorithm="transformer", **settings)
        parameters = model.sizes()["parameters"]
        print(f"{layers:>6}{distinct:>10}{parameters:>12,}{model.evaluate(held_out).bits_per_byte:>15.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
