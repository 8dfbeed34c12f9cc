"""How `cbow` embeddings depend on the task: python examples/embeddings_by_task.py LABELLED

The same texts are learned twice: with their labels, and with whether they are long. Words come to lie together when
they speak for the same label, whatever they mean, so the two sets of neighbours have little in common.
"""

import statistics
import sys

import workings as wk

WORDS, SHOWN, NEIGHBORS = 300, 8, 5


def main(labelled):
    texts, labels = wk.read_labelled(labelled)
    middle = statistics.median(map(len, texts))
    tasks = {"label": labels, "length": [len(text) > middle for text in texts]}
    spaces = [
        wk.Classifier.train(texts, task, algorithm="cbow", vocab_size=WORDS).embeddings() for task in tasks.values()
    ]
    telling = sorted(spaces[0].words, key=lambda word: -spaces[0][word] @ spaces[0][word])
    near = {word: [[found.word for found in space.neighbors(word, NEIGHBORS)] for space in spaces] for word in telling}
    for word in telling[:SHOWN]:
        for task, neighbors in zip(tasks, near[word], strict=True):
            print(f"{word:>15} by {task:7}", *neighbors)
    shared = statistics.mean(len(set(first) & set(second)) for first, second in near.values())
    print(f"Neighbours in common, of {NEIGHBORS}: {shared:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
