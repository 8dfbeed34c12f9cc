"""From a corpus and the user's options to trained vectors and their card: the vocabulary, and the settings that fit."""

from collections.abc import Mapping
from typing import Any

from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.model import Card
from workings.core.options import picked, require_taken
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.training import CachedCorpus, TrainingText
from workings.tokenizer.indexing import Choice, Indexed, index_corpus
from workings.tokenizer.lexicon import FIRST_ENTRY, Units, unwraps
from workings.vectors import starts, training
from workings.vectors.settings import ALGORITHMS, AlgorithmOptions, Settings, fitting_min_count
from workings.vectors.space import Space
from workings.words.language import with_language_from, with_language_of
from workings.words.splitting import Words


def fit(
    data: Data | CachedCorpus, options: Mapping[str, Any], earlier: tuple[Space, Card] | None
) -> tuple[Space, Card]:
    """`earlier` is the model that the option `start` names."""
    seed = options.get("seed", 0)
    algorithm, given, start = _choices(options, earlier)
    units = starts.units_of(options.get("tokenizer"), options.get("lowercase"), start)
    if given.get("char_ngrams") and not isinstance(units, Words):
        raise UsageError("character n-grams are for words, not a tokeniser's pieces", "Leave --tokenizer out.")

    corpus = data if isinstance(data, CachedCorpus) else Corpus.of(data, **picked(Reading, options))
    text = TrainingText(corpus, "Reading", unwrap=unwraps(units), seed=seed)
    if start and not start.lexicon.is_spelled:
        units = with_language_from(start.lexicon.units, units)
    else:
        units = with_language_of(text, units)
    indexed, tokens, min_count = _index(text, units, options, start)
    merged = training.Text.of(indexed, start)
    settings = Settings.fitted(algorithm, max(tokens, merged.totals.sum()), seed, given, goes_on=bool(start))
    space, losses, blocks = training.train(merged, settings, start, options.get("threads"))

    chosen = settings.taken() | {"min_count": min_count}
    if space.subwords is not None:
        chosen["buckets"] = space.subwords.hashing.buckets
    if blocks:
        chosen["threads"] = blocks
    facts = text.facts() | {"tokens": tokens}
    if start:
        facts["started_from"] = start.lexicon.size
    return space, Card(chosen | space.lexicon.settings(), facts, {"loss": losses} if losses else {})


def _choices(
    options: Mapping[str, Any], earlier: tuple[Space, Card] | None
) -> tuple[str, dict[str, Any], Space | None]:
    """The algorithm, those of its options that are given or inherited, and the vectors to start from."""
    inherited = earlier[1].settings["algorithm"] if earlier else None
    algorithm = options.get("algorithm") or (inherited if inherited in ALGORITHMS else "skip-gram")
    given = picked(AlgorithmOptions, options)
    require_taken(AlgorithmOptions, given, algorithm)
    if earlier is None:
        return algorithm, given, None
    space, card = earlier
    start, given = starts.as_start(space, card.settings, algorithm, given)
    return algorithm, given, start


def _index(
    text: TrainingText, units: Units, options: Mapping[str, Any], start: Space | None
) -> tuple[Indexed, int, int]:
    """The text as ids, its number of tokens, and the least count of a word that was kept."""

    def least(tokens: int) -> int:
        lowest = 2 if start and start.cooccurrences is None else 1
        return int(options.get("min_count") or max(fitting_min_count(tokens), lowest))

    def keep(counts: Array) -> int:
        return int((counts[: options.get("vocab_size")] >= least(counts.sum())).sum())

    indexed = index_corpus(text, units, Choice(keep, start.lexicon.entries if start else None), options.get("threads"))
    tokens = int(indexed.counts[1:].sum())
    if not indexed.counts[FIRST_ENTRY:].any():
        cure = "Lower --min-count, or give more text."
        raise NothingToLearnError(f"no word occurs {least(tokens)} times or more", cure)
    return indexed, tokens, least(tokens)
