"""A negative review with a cheerful last sentence: python examples/cheerful_ending.py LABELLED

It goes through each model as written, and with its sentences the other way round. A bag of words and an averaging
network cannot tell the two apart. An RNN that reads one way may lean on the end; a Transformer can weigh any part.
"""

import sys

import workings as wk

COMPLAINT, CHEER = "the plot is dull and the acting is a mess .", "i had a wonderful time at dinner afterwards ."
MODELS = {"naive-bayes": None, "dan": {}, "rnn": {"bidirectional": False}, "transformer": {}}


def main(labelled, options=None):
    texts = COMPLAINT, f"{COMPLAINT} {CHEER}", f"{CHEER} {COMPLAINT}"
    for name, own in MODELS.items():
        settings = {} if own is None else own | (options or {})
        model = wk.Classifier.train(labelled, algorithm=name, **settings)
        if own is None:
            print(f"{f'P({model.labels[0]})':14}{'complaint':>12}{'cheer last':>12}{'cheer first':>12}")
        chances = [found.probabilities[model.labels[0]] for found in model.predict(texts)]
        print(f"{name:14}" + "".join(f"{chance:>12.3f}" for chance in chances))


if __name__ == "__main__":
    main(*sys.argv[1:])
