"""Retrofitting, aligning and debiasing: from the user's lists of words to new vectors and their scores."""

from typing import Any, NamedTuple

import numpy as np

from workings.core.options import Settings
from workings.documents.word_lists import Groups, read_groups
from workings.vectors.algorithms import debiasing
from workings.vectors.space import Space, unit


class Repaired(NamedTuple):
    """`how` is what the card says was done."""

    space: Space
    how: str
    scores: dict[str, Any]


def retrofit(space: Space, lexicon: Groups, asked: Settings) -> Repaired:
    from workings.vectors.algorithms import retrofitting

    links = retrofitting.links_of(space, read_groups(lexicon, asked.encoding))
    matrix = space.dense()
    moved = retrofitting.pull(unit(matrix) if asked.normalize else matrix, links, asked.alpha, asked.beta)
    return Repaired(space.moved(moved), "retrofitted", {"links": len(links) // 2, "words_moved": len(np.unique(links))})


def align(space: Space, target: Space, dictionary: Groups, asked: Settings) -> Repaired:
    from workings.vectors.algorithms import bilingual

    pairs = read_groups(dictionary, asked.encoding, 2)
    held_out = None if asked.test is None else read_groups(asked.test, asked.encoding, 2)
    moved, rotation, scores = bilingual.retrofit(space, target, pairs, held_out, asked.alpha, asked.beta, asked.induce)
    return Repaired(space.moved(moved, rotation), "aligned", scores)


def debias(space: Space, pairs: Groups, asked: Settings) -> Repaired:
    defining = read_groups(pairs, asked.encoding, 2)
    equal = read_groups(asked.equalize or pairs, asked.encoding, 2)
    spared = _words(asked.specific, asked.encoding) if asked.specific else []
    measured = _words(asked.neutral, asked.encoding) if asked.neutral else None
    moved, projection, scores = debiasing.debias(space, defining, equal, spared, measured)
    return Repaired(space.moved(moved, projection), "debiased", scores)


def _words(source: Groups, encoding: str) -> list[str]:
    return [word for group in read_groups(source, encoding) for word in group]
