"""Training entropy by order and k: python examples/training_entropy.py CORPUS HELD_OUT

On the text that it was counted from, no estimator beats k = 0, and a higher order never hurts that one. On other text
the same model is the worst of all.
"""

import sys

import workings as wk

ORDERS, KS = (1, 2, 3, 4), (0, 0.001, 0.1, 1)


def main(corpus, held_out):
    model = wk.NgramModel.train(corpus, order=max(ORDERS), min_count=2)
    for name, text in (("the training text", corpus), ("held-out text", held_out)):
        print(f"\nBits per token on {name}\n{'k':>8}" + "".join(f"{f'order {order}':>10}" for order in ORDERS))
        for k in KS:
            results = model.compare(text, ["add-k"], ORDERS, k=k).results.values()
            print(f"{k:>8}" + "".join(f"{result.entropy:>10.3f}" for result in results))


if __name__ == "__main__":
    main(*sys.argv[1:])
