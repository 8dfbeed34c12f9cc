"""What a speller learns beside its language model: its pairs, which words are names, and the likely slips."""

import numpy as np

from workings.core.arrays import Array
from workings.core.progress import log, progress
from workings.documents.training import CachedCorpus
from workings.documents.word_lists import Groups
from workings.speller.candidates import LONGEST_WORD
from workings.speller.channel import Channel, codes_of
from workings.speller.context import Context
from workings.speller.novelty import Novelty
from workings.speller.pairs import misspelled_words, read_errors
from workings.speller.ranking import Ranker
from workings.speller.vocabulary import MOST_NAME_COST, Vocabulary
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.words.counting import count_words
from workings.words.splitting import Words


def error_rows(errors: Groups | None, encoding: str) -> list[list[str]]:
    return [] if errors is None else read_errors(errors, encoding)


def usable_pairs(rows: list[list[str]], words: Words) -> list[tuple[str, str]]:
    """Pairs of words (wrong, right), in the forms that the vocabulary has."""
    pairs = [(words.form(wrong), words.form(right)) for row in rows for wrong, right in misspelled_words(*row)]
    usable = [
        (wrong, right) for wrong, right in pairs if wrong != right and max(len(wrong), len(right)) <= LONGEST_WORD
    ]
    if len(usable) < len(pairs):
        log.info("Left out %d pairs that differ only in case, or are too long.", len(pairs) - len(usable))
    return usable


def name_costs(context: Context, text: CachedCorpus, words: Words, threads: int | None) -> Array:
    """−ln of the share of each word's uses that are in lower case."""
    cased = count_words(text, threads, words._cut)
    in_lower_case = np.bincount(context.lm.lexicon.ids(cased.words), cased.counts, len(context.counts))
    costs = np.log((context.counts + 0.1) / (in_lower_case + 0.1)).clip(0, MOST_NAME_COST)
    costs[:FIRST_ENTRY] = 0
    return costs.astype(np.float32)


def learn_ranker(
    vocabulary: Vocabulary, pairs: list[tuple[str, str]], keyboard: str, min_count: int, threads: int | None
) -> Ranker:
    ids, names = vocabulary.commonest(1)
    letters = codes_of(names)
    channel = Channel.guessed(letters, vocabulary.counts[ids], keyboard)
    with progress("Learning slips"):
        channel = channel.taught(pairs).taught(pairs) if pairs else channel
    novelty = Novelty.train(letters._replace(values=channel.symbols(letters.values)), channel.size, threads)
    return Ranker(vocabulary, channel, novelty, sorted(set(pairs)), min_count)
