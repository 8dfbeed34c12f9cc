"""Variants of BERT's objective: python examples/masking.py CORPUS HELD_OUT

Their training losses measure different tasks, so each is judged on the same one: every held-out token, masked in turn.
That takes a pass for each token, so keep the held-out text short.
"""

import sys

import workings as wk

VARIANTS = {
    "15%, split 80/10/10": {},
    "15%, always masked": {"mask_split": (1, 0, 0)},
    "15%, always replaced": {"mask_split": (0, 1, 0)},
    "40%, split 80/10/10": {"mask_rate": 0.4},
    "left to right": {"left_to_right": True},
}


def main(corpus, held_out, options=None):
    print(f"{'':22}{'training loss':>14}{'pseudo-perplexity':>19}")
    for name, variant in VARIANTS.items():
        settings = {"dim": 96, "layers": 2, "epochs": 4, **variant, **(options or {})}
        model = wk.LanguageModel.train(corpus, algorithm="masked", **settings)
        print(f"{name:22}{model.card.scores['loss'][-1]:>14.2f}{model.evaluate(held_out).perplexity:>19.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
