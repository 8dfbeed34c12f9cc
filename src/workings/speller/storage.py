"""A speller as it is kept in a model file."""

import numpy as np

from workings.core.model import Card
from workings.core.stored import Stored
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.counted import Counted
from workings.lm.model import NgramModel
from workings.speller.channel import Channel
from workings.speller.context import ORDER, Context
from workings.speller.dictionaries import WordList
from workings.speller.novelty import Novelty
from workings.speller.ranking import Ranker
from workings.speller.vocabulary import MOST_NAME_COST, Vocabulary
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.words.splitting import Words


def pack_ranker(ranker: Ranker) -> Stored:
    vocabulary, stored = ranker.vocabulary, Stored()
    if vocabulary.context:
        stored = Stored(
            {"lm_settings": vocabulary.context.lm.card.settings}, {"name_costs": vocabulary.corpus_name_costs}
        )
        stored.add("lm", vocabulary.context.lm.pack())
    else:
        stored.add("words", vocabulary.words._pack())
    if vocabulary.listed.forms.size:
        stored.add("dictionary", vocabulary.listed.pack())
    if ranker.pairs:
        stored.add_rows("pairs", list(ranker.pairs))
    return stored.add("channel", ranker.channel.pack()).add("novelty", ranker.novelty.counts.pack())


def unpack_ranker(stored: Stored, card: Card) -> Ranker:
    channel = Channel.unpack(stored.part("channel"))
    novelty = Novelty.unpack(stored.part("novelty"), channel.size)
    pairs = stored.rows("pairs") if "pairs" in stored.arrays else []
    stored.require(all(map(_is_pair, pairs)), "pairs", "has the wrong type")
    min_count = stored.settings(card.settings).number("min_count", float, 1)
    vocabulary = _unpack_vocabulary(stored)
    stored.require(vocabulary.has_word(min_count), "lm", "has no words to correct to")
    return Ranker(vocabulary, channel, novelty, pairs, min_count)


def _is_pair(row: object) -> bool:
    """The general check of a row's type takes ten times as long."""
    return type(row) is list and len(row) == 2 and type(row[0]) is type(row[1]) is str


def _unpack_vocabulary(stored: Stored) -> Vocabulary:
    listed = WordList.unpack(stored.part("dictionary")) if "dictionary" in stored.facts else WordList.of((), Words())
    if "lm" not in stored.facts:
        return Vocabulary(Words._unpack(stored.part("words")), None, np.zeros(FIRST_ENTRY, np.float32), listed)
    lm = NgramModel.unpack(stored.part("lm"), Card(stored.fact("lm_settings", dict)))
    words = lm.lexicon.units
    is_trigrams = isinstance(lm.estimator, Counted) and lm.order == ORDER and lm.estimator.markers == Markers()
    stored.require(isinstance(words, Words) and is_trigrams, "lm", "is not a speller's")
    assert isinstance(words, Words)
    name_costs = stored.numbers("name_costs", np.float32, [FIRST_ENTRY + lm.lexicon.size], 0, MOST_NAME_COST)
    return Vocabulary(words, Context(lm), name_costs, listed)
