"""How sure each arc is: how many of some weakened copies of the parser choose it (after Mejer and Crammer, 2012).

Each voter has a random part of the feature templates, and reads tags that are drawn from the tagger's posteriors. So an
arc is sure only if much evidence supports it, and if it outlasts the tagger's likely mistakes. The draws are fixed, and
depend only on a word's place in its sentence.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workings.core.arrays import Array
from workings.documents.treebank import Sentence
from workings.parser.graph import GraphParser
from workings.parser.training import Builder
from workings.treebank.confidence import Evidence, log_odds, values_of
from workings.treebank.tagset import Text

VOTERS, SIGNALS = 24, 6
# These did best on dev sets. A saved calibration holds only for the voters that it was fitted with.
_KEPT, _KEPT_FOR_LABELS, _WIDEST_BEAM = 0.65, 0.8, 8
_NETWORK_SHARE = 0.25  # all voters have the same network, and at its full weight they would agree too often
_PLACES = 64  # after so many words, the draws repeat


def voters_of(builder: Builder) -> list[Builder]:
    random = np.random.default_rng(0)

    def some(templates: Sequence[str], share: float) -> list[str]:
        """The first always stays, so that there is one."""
        return [template for n, template in enumerate(templates) if random.random() < share or n == 0]

    if isinstance(builder, GraphParser):
        return [replace(builder, templates=some(builder.templates, _KEPT)) for _ in range(VOTERS)]
    if builder.network:
        builder = replace(builder, network=builder.network.weakened(_NETWORK_SHARE))
    settings = builder.settings | {"beam": min(builder.settings["beam"], _WIDEST_BEAM)}
    shares = (_KEPT, _KEPT_FOR_LABELS, _KEPT_FOR_LABELS)  # for moves, and for the labels of left and of right arcs
    drawn = (list(map(some, builder.templates, shares)) for _ in range(VOTERS))
    voters = [replace(builder, settings=settings, templates=templates) for templates in drawn]
    # A network that all of them shared would make them agree on its mistakes.
    return [voter if number % 2 else replace(voter, network=None) for number, voter in enumerate(voters)]


def quantiles(text: Text) -> Array:
    """By voter and word, the number that draws its tag. Those of one word are spread evenly from 0 to 1."""
    ranks = np.random.default_rng(0).permuted(np.indices((VOTERS, _PLACES))[0], axis=0)
    return (ranks[:, _places(text) % _PLACES] + 0.5) / VOTERS


def arc_evidence(
    sentences: Sequence[Sentence], vote: Callable[[int], Sequence[Sentence]], tag_shares: Array
) -> dict[str, Evidence]:
    """For parsed sentences. `vote` gives them as the voter with that number parses them."""
    text = Text.of([sentence.words for sentence in sentences])
    votes = {column: np.empty((len(text.words), VOTERS), object) for column in ("head", "deprel")}
    for voter in range(VOTERS):
        parsed = vote(voter)
        for column, table in votes.items():
            table[:, voter] = values_of(parsed, column)
    same_head, same_label = (table == values_of(sentences, column)[:, None] for column, table in votes.items())
    for_head, for_both = _smoothed_share(same_head), _smoothed_share(same_head & same_label)
    heads = values_of(sentences, "head").astype(int)
    to_head = np.where(heads, heads - 1 - _places(text), 0)
    in_sentence = np.repeat([shares.mean() for shares in text.split(for_head)], text.lengths)
    around = [
        log_odds(for_head[np.arange(len(heads)) + to_head]),
        log_odds(in_sentence),
        log_odds(tag_shares),
        np.log(abs(to_head).clip(1)),
    ]
    shares = np.full(same_head.shape, 1 / VOTERS)
    return {
        "head": Evidence(np.column_stack([log_odds(for_head), log_odds(for_both), *around]), votes["head"], shares),
        "deprel": Evidence(np.column_stack([log_odds(for_both), log_odds(for_head), *around]), votes["deprel"], shares),
    }


def _smoothed_share(agrees: Array) -> Array:
    return (agrees.sum(axis=1) + 0.5) / (VOTERS + 1)


def _places(text: Text) -> Array:
    """Of each word in its sentence, from 0."""
    return np.concatenate([np.arange(length) for length in text.lengths])
