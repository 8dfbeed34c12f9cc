"""Training a parser on tags as wrong as those that it will meet."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from workings.algorithms.features import Weights
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.progress import progress
from workings.documents.treebank import Sentence
from workings.parser.algorithms.transition_systems import SYSTEMS
from workings.parser.attributes import DROPPED
from workings.parser.gold_trees import GoldTrees
from workings.parser.graph import GraphParser
from workings.parser.network.inputs import Inputs
from workings.parser.network.model import ArcNetwork
from workings.parser.transition import TransitionParser
from workings.tagger.model import Tagger
from workings.tagger.training import Plan, copy_numbers
from workings.treebank.attributes import WordAttributes
from workings.treebank.splitter import Splitter
from workings.vectors.model import Vectors

FOLDS = 5
_SENTENCES_PER_CALL, _DROPOUT = 200, 0.1
Builder = TransitionParser | GraphParser


def builder_of(algorithm: str) -> type[Builder]:
    return TransitionParser if algorithm in SYSTEMS else GraphParser


def cross_tagged(plan: Plan, workers: Workers, advance: Callable[[float], None]) -> list[Sentence]:
    """Each part of the treebank, tagged by a model that learned from the others. Copies share a part."""
    tagged, numbers = [sentence.copy() for sentence in plan.sentences], copy_numbers(plan.sentences)
    count = numbers.max() + 1
    fold_of, rules = numbers * FOLDS // count, Splitter.by_rules()

    def tag(fold: int) -> None:
        others = (fold_of != fold) | (count < FOLDS)
        tagger = Tagger(plan.tagset, *plan.learn(others, advance), rules, Card())
        tagger._annotate([tagged[place] for place in np.flatnonzero(fold_of == fold)])

    workers.run(tag, range(FOLDS))
    return tagged


def network_inputs(
    settings: dict[str, Any], items: Items, vectors: Vectors | None, known: WordAttributes
) -> Inputs | None:
    """None, if the parser is to have no network."""
    if vectors is None or not settings.get("network_epochs"):
        return None
    return Inputs.learn(items.attributes[items.rows()], vectors, known.word)


def learn_twice(
    settings: dict[str, Any],
    items: Items,
    trees: GoldTrees,
    shares: list[Array],
    has_clusters: bool,
    inputs: Inputs | None,
    workers: Workers,
) -> list[Builder]:
    """A builder for each share of the sentences, of which the first is the whole treebank.

    A perceptron depends on the order of its examples, and the mean of two that saw different orders is better than
    either. So a transition parser takes in the weights of a second run: the one that is
    trained for the scores, if there is one. Both get the same network, which learns only from the last share, so that
    it has not seen the sentences that are scored.
    """
    is_averaged = settings["algorithm"] in SYSTEMS
    runs = shares * 2 if is_averaged and len(shares) == 1 else shares
    with progress("Training the parser", len(runs) + (inputs is not None)) as advance:
        network = inputs and workers.start(ArcNetwork.train, inputs, items, trees, shares[-1], settings, advance)

        def run(number: int) -> Builder:
            return _learn(
                settings | {"seed": settings["seed"] + number}, items, trees, runs[number], has_clusters, advance
            )

        started = [workers.start(run, number) for number in range(len(runs))]
        first, *others = (future.result() for future in started)
        learned = network.result() if network else None
    if not isinstance(first, TransitionParser):
        return [first, *others]
    [second] = others
    assert isinstance(second, TransitionParser)
    mean = Weights.fixed((first.weights.values + second.weights.values) / 2)
    builders: list[Builder] = [replace(first, weights=mean, network=learned), replace(second, network=learned)]
    return builders[: len(shares)]


def _learn(
    settings: dict[str, Any],
    items: Items,
    trees: GoldTrees,
    wanted: Array,
    has_clusters: bool,
    advance: Callable[[float], None],
) -> Builder:
    gold, places = trees.gold(items), np.flatnonzero(wanted & trees.is_whole)
    epochs = settings["epochs"] if len(places) else 0
    words = int(items.lengths.sum())
    model = builder_of(settings["algorithm"]).untrained(settings, len(trees.labels), words, has_clusters)
    random = np.random.default_rng(settings["seed"])
    for epoch in range(epochs):
        shown = items.with_dropout(DROPPED, _DROPOUT, random)
        for order in np.array_split(random.permutation(places), len(places) // _SENTENCES_PER_CALL + 1):
            model.learn(shown, gold, order, epoch)
            advance(len(order) / len(places) / epochs)
    gold.labels[items.rows()[~np.repeat(wanted, items.lengths)]] = -1
    return model.finished(items, gold)
