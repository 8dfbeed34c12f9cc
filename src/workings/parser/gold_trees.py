"""A treebank's trees, checked and numbered for training."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workings.algorithms.features import MOST_CLASSES
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.progress import log
from workings.documents.treebank import BLANK, Sentence
from workings.explain.values import quote
from workings.parser import lifting
from workings.parser.algorithms.transition_systems import Gold
from workings.parser.trees import first_fault

_FEWEST_MARKED = 4  # a rarer lifted label could not be learned, and would only slow the others down


def check_heads(sentences: Sequence[Sentence], single_root: bool) -> None:
    for sentence in sentences:
        cure = f"Set column 7 (HEAD) to a word number from 1 to {len(sentence)}, or to 0 if this word is the root."
        for place, head in enumerate(sentence["head"]):
            if head != BLANK and not (head.isdecimal() and len(head) < 10):
                raise sentence._error(place, f"the head {quote(head)} is not a word's number", cure)
        heads = sentence.heads
        if fault := first_fault(heads):
            word, cause = fault
            raise sentence._error(word - 1, f"word {word} ({quote(sentence.words[word - 1])}) {cause}", cure)
        if single_root and heads.count(0) > 1:
            cure = "Attach it to the first, or train with --algorithm eisner --many-roots."
            raise sentence._error(heads.index(0, heads.index(0) + 1), "this is the second word with the head 0", cure)


@dataclass(frozen=True)
class GoldTrees:
    """`is_whole` says which sentences have every head. The root's label is not among the others."""

    heads: Array
    numbers: Array
    labels: list[str]
    root_label: str
    is_whole: Array

    @classmethod
    def of(cls, sentences: Sequence[Sentence], projective: bool) -> "GoldTrees":
        trees = [(sentence.heads, sentence["deprel"]) for sentence in sentences]
        is_whole = np.array([-1 not in heads for heads, _ in trees])
        if not is_whole.any():
            cure = "Fill in column 7 (HEAD), or train only a tagger."
            raise NothingToLearnError("no sentence has a head for each word", cure)
        if not is_whole.all():
            log.warning("%s sentences lack a head, and teach only the tagger.", f"{np.count_nonzero(~is_whole):,}")
        lifted = [lifting.lift(*tree) if projective and -1 not in tree[0] else tree for tree in trees]
        if changed := sum(old[0] != new[0] for old, new in zip(trees, lifted, strict=True)):
            log.info("%s trees have crossing arcs, which are lifted for training.", f"{changed:,}")
        heads, labels = [h for tree, _ in lifted for h in tree], [label for _, row in lifted for label in row]
        counts = Counter(labels)
        labels = [
            label if counts[label] >= _FEWEST_MARKED and label[0] != BLANK else label.partition(lifting.MARK)[0]
            for label in labels
        ]
        labelled = [(head, label) for head, label in zip(heads, labels, strict=True) if label != BLANK]
        roots = Counter(label for head, label in labelled if head == 0)
        others = Counter(label for head, label in labelled if head != 0)
        root_label = max(roots, key=roots.__getitem__, default="root")
        names = [label for label, _ in others.most_common() if label != "root"] or ["dep"]
        if len(names) > MOST_CLASSES:
            raise UsageError(f"there are over {MOST_CLASSES:,} labels, the limit", "Check column 8 (DEPREL).")
        numbers = {label: number for number, label in enumerate(names)}
        numbered = np.array([numbers.get(label, -1) for label in labels])
        return cls(np.array(heads).clip(0), numbered, names, root_label, is_whole)

    def gold(self, items: Items) -> Gold:
        head_rows = (np.repeat(items.firsts, items.lengths) + self.heads - 1)[self.heads > 0]
        dependents = np.bincount(head_rows, minlength=len(items.attributes)).astype(np.int32)
        return Gold(items.spread(self.heads), dependents, items.spread(self.numbers))
