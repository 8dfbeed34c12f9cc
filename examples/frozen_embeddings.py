"""Frozen against fine-tuned embeddings: python examples/frozen_embeddings.py TRAIN TEST VECTORS

Frozen vectors keep what a corpus taught, such as that `good` is like `bad`. Fine-tuning fits them to the task, but only
for the words that the training texts have.
"""

import sys

import numpy as np

import workings as wk


def main(train, test, vectors):
    dim = wk.load(vectors).matrix.shape[1]
    print(f"{'start':9}{'embeddings':12}{'moved by':>9}{'accuracy':>10}")
    for start, options in {"random": {"dim": dim}, "vectors": {"vectors": vectors}}.items():
        models = [wk.Classifier.train(train, algorithm="dan", freeze=freeze, **options) for freeze in (True, False)]
        for name, model in zip(("frozen", "fine-tuned"), models, strict=True):
            moved = np.linalg.norm(model.embeddings().matrix - models[0].embeddings().matrix, axis=1).max()
            print(f"{start:9}{name:12}{moved:>9.2f}{model.evaluate(test).accuracy:>10.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
