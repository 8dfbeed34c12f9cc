"""A beam's states share sums of weights. Each must still get the sum of its own features."""

from dataclasses import replace
from zlib import crc32

import numpy as np
import pytest

import workings as wk
from workings.algorithms.features import Weights
from workings.algorithms.structured_perceptron import Items
from workings.parser.algorithms.transition_systems import ARC_LABEL, PREVIOUS, SHIFT, SYSTEMS, TRANSITION
from workings.parser.attributes import ATTRIBUTES, describe, items_of
from workings.parser.state_features import ScoredState, find_features
from workings.parser.transition import TransitionParser

OWNERS = ("s0", "s1", "b0")
CHILDREN = [owner + child for owner in OWNERS for child in ("l", "ll", "r", "rr")]
EVERY_NAME = [
    *(f"{word}.word" for word in (*OWNERS, *CHILDREN, "s2", "b1", "b2", "s0-", "s0+", "s1-", "s1+", "b0-")),
    *(f"{owner}.{field}" for owner in OWNERS for field in ("lefts", "rights", "leftset", "rightset")),
    *(f"{child}.label" for child in CHILDREN),
    "gap",
    "reach",
]
ODD_WORDS = [
    "_",
    "İSTANBUL",
    "ΟΔΟΣ",
    "ΣΑΣ",
    "a\0b",
    "ﬁnds",
    "isn’t",
    "٣٤",
    "Covid-19",
    "👩‍👧",
    "漢字",
    "dogs",
    "x" * 70,
]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(("width", "words", "labels"), [(1, 90, 3), (8, 60, 17), (200, 9, 40)])
@pytest.mark.parametrize("has_every_name", [False, True])
def test_each_move_of_a_beam_scores_what_its_own_features_add_up_to(system, width, words, labels, has_every_name):
    random = np.random.default_rng(width)
    parser = TransitionParser.untrained({"algorithm": system, "beam": width}, labels, words=1, has_clusters=True)
    table = random.integers(-99, 100, len(parser.weights.values)).astype(np.float32)  # so that sums are exact
    parser = replace(parser, weights=Weights.fixed(table))
    if has_every_name:
        pairs = [" ".join(pair) for pair in random.choice(EVERY_NAME, (60, 2))]
        parser = replace(parser, templates=[[*EVERY_NAME, *pairs], EVERY_NAME, pairs])
    earlier, items = (Items.of(random.integers(1, 99, (words, len(ATTRIBUTES))), [words]) for _ in range(2))
    parser.parse(earlier)  # its sums must not be taken for the next sentence's
    search = parser.search(items, [])
    states, totals, scored = search.beam.states, search.beam.totals, ScoredState.empty(search.scorer)

    reached = np.flatnonzero(states[:, PREVIOUS])
    assert len(reached) >= 2 * words - 2
    for row in reached.tolist():
        source, transition, label = states[row, [PREVIOUS, TRANSITION, ARC_LABEL]].tolist()
        find_features(search.scorer, items, 0, states, source, scored)
        expected = table[scored.cells[SHIFT, : len(parser.templates[SHIFT])] + transition].sum()
        if transition != SHIFT:
            cells = scored.cells[transition, : len(parser.templates[transition])]
            by_label = table[cells[:, None] + np.arange(labels)].sum(axis=0)
            assert label == by_label.argmax()
            expected += by_label.max()
        assert totals[row] - totals[source] == expected


@pytest.mark.parametrize("columns", [("upos", "lemma", "feats"), ("upos",)])
def test_the_parser_reads_from_its_tagger_what_the_working_describes(small_treebank, columns, monkeypatch):
    treebank = [
        wk.Sentence.of(s.words, **{name: s[name] for name in (*columns, "head", "deprel")})
        for s in wk.read_treebank(small_treebank[0])[:60]
    ]
    parser, seen = wk.Parser.train(treebank, epochs=1), []
    parse = TransitionParser.parse
    monkeypatch.setattr(TransitionParser, "parse", lambda self, items: seen.append(items) or parse(self, items))
    for words in (ODD_WORDS[:3], ODD_WORDS, [word for word in ODD_WORDS if "\0" not in word] * 20):
        parsed, known = parser.predict(wk.Sentence.of(words)), parser.tagger.labeller.word_attributes
        expected = [[crc32(value.encode()) for value in row] for row in describe([parsed], parser.columns, known)]
        for items in (seen.pop(), items_of([parsed], parser.columns, known)):
            assert items.attributes[items.rows()].tolist() == expected
