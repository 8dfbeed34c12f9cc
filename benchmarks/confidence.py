"""Measure calibration and review: python benchmarks/confidence.py MODEL HELD_OUT.conllu [TRAIN.conllu]

With a training file, errors are also planted in that, and a model that learned them must find them.
"""

import random
import sys
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

import workings as wk
from workings.algorithms.calibration import calibration_error
from workings.documents.treebank import Sentence
from workings.parser.trees import first_fault
from workings.tagger.annotator import Annotator
from workings.treebank.confidence import values_of

PLANTED = 100


def calibration(model: Annotator, gold: Sequence[Sentence]) -> None:
    found = model.predict(gold, confidence=True, threads=1)
    for column in found[0].confidence:
        confidence = np.concatenate([sentence.confidence[column] for sentence in found])
        is_right = values_of(found, column) == values_of(gold, column)
        if column == "deprel":
            is_right &= values_of(found, "head") == values_of(gold, "head")
        least_sure = np.argsort(confidence, kind="stable")[: len(confidence) // 10]
        print(
            f"{column}: right {is_right.mean():.3f}, calibration error {calibration_error(confidence, is_right):.3f}, "
            f"AUC {roc_auc_score(is_right, confidence):.3f}, "
            f"errors in the least sure tenth {(~is_right[least_sure]).sum() / (~is_right).sum():.2f}"
        )


def plant(sentences: Sequence[Sentence], column: str) -> set[int]:
    """Give the lines of the spoiled words. A tag becomes that of a random word, and a head a word up to 5 away."""
    rng, lines, tags = random.Random(0), set[int](), values_of(sentences, "upos").tolist()
    for sentence in rng.sample([sentence for sentence in sentences if len(sentence) > 4], PLANTED):
        values = sentence[column]
        while True:
            word = rng.randrange(len(sentence))
            old, near = values[word], range(max(word - 4, 1), min(word + 6, len(sentence)) + 1)
            values[word] = rng.choice(tags) if column == "upos" else str(rng.choice(near))
            if values[word] != old and not first_fault(sentence.heads):
                break
            values[word] = old
        lines.add(sentence.lines[word])
    return lines


def planted_found(model: Annotator, sentences: Sequence[Sentence], lines: set[int], **options: bool) -> int:
    """How many of as many sentences as were spoiled have a planted error among their doubts."""
    review = model.review(sentences, top=PLANTED, threads=1, **options)
    return sum(any(found.sentence.lines[doubt.first] in lines for doubt in found.doubts) for found in review)


def main(name: str, held_out: str, train: str | None = None) -> None:
    model = wk.load(name)
    calibration(model, wk.read_treebank(held_out))
    judges = {"upos": model.tagger, "head": model} if model.kind == "parser" else {"upos": model}
    for column, judge in judges.items():
        lines = plant(sentences := wk.read_treebank(held_out), column)
        print(f"{column}: {planted_found(judge, sentences, lines)} of {PLANTED} in {len(sentences):,} new sentences")
        if train:
            lines = plant(sentences := wk.read_treebank(train), column)
            taught = type(judge).train(sentences, dev=held_out, threads=1, algorithm=judge.card.settings["algorithm"])
            found, alone = (planted_found(taught, sentences, lines, cross_validate=way) for way in (True, False))
            print(f"{column}: {found} of {PLANTED} in {len(sentences):,} learned ones; {alone} by the model itself")


if __name__ == "__main__":
    main(*sys.argv[1:])
