"""What a parser can see of a word: its form, and the tagger's guesses."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from workings.algorithms.features import codes
from workings.algorithms.structured_perceptron import Items
from workings.documents.treebank import BLANK, Sentence
from workings.treebank.attributes import UNSEEN, WordAttributes, plain

ATTRIBUTES = ("word", "lemma", "pos", "tag", "morph", "case", "cluster", "region")
DROPPED = [ATTRIBUTES.index("word"), ATTRIBUTES.index("lemma")]
_SYNTACTIC = ("Case=", "VerbForm=", "PronType=", "Poss=")


def describe(sentences: Sequence[Sentence], predicted: Sequence[str], known: WordAttributes) -> list[tuple[str, ...]]:
    """The ATTRIBUTES of each word. Only the `predicted` columns are read."""
    rows: list[tuple[str, ...]] = []
    for sentence in sentences:
        columns = (
            sentence[name] if name in predicted else [BLANK] * len(sentence)
            for name in ("lemma", "upos", "xpos", "feats")
        )
        for form, lemma, *tags in zip(sentence.words, *columns, strict=True):
            word = known.word(form)
            stem = word[:5] if lemma == BLANK else plain(lemma)
            cluster = known.clusters.get(word, UNSEEN)
            rows.append((word, stem, *_of_tags(*tags), cluster, cluster.partition(".")[0]))
    return rows


def items_of(sentences: Sequence[Sentence], predicted: Sequence[str], known: WordAttributes) -> Items:
    rows, numbers = describe(sentences, predicted, known), dict[tuple[str, ...], int]()
    places = [numbers.setdefault(row, len(numbers)) for row in rows]
    table = codes([value for row in numbers for value in row]).reshape(-1, len(ATTRIBUTES))
    return Items.of(table[np.array(places, int)], list(map(len, sentences)))


def usable(templates: Sequence[str], has_clusters: bool) -> list[str]:
    return [template for template in templates if has_clusters or not (".cluster" in template or ".region" in template)]


@lru_cache(1 << 14)
def _of_tags(upos: str, xpos: str, feats: str) -> tuple[str, str, str, str]:
    pos = xpos if upos == BLANK else upos
    telling = [item for item in feats.split("|") if item.startswith(_SYNTACTIC)]
    tag = " ".join([pos, *telling]) if xpos == BLANK else f"{pos} {xpos}"
    case = next((item for item in telling if item.startswith("Case=")), pos)
    return pos, tag, f"{pos} {feats}", case
