"""Training on from an earlier model's counts, so that the result is that of training on both texts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.core.options import options_of
from workings.documents.fingerprint import Fingerprint
from workings.documents.training import TrainingText
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.smoothing import canonical
from workings.lm.counting import check_size, count_corpus
from workings.lm.counts import Counts
from workings.lm.merging import Summand, merge
from workings.lm.settings import SmoothingOptions
from workings.tokenizer.indexing import Choice, choose_entries
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN, Lexicon, Units
from workings.tokenizer.model import Tokenizer
from workings.words.counting import Tally

_OR_MIX = "Or train a model of the new text alone, and join the two with `workings lm mix`."


class Start(NamedTuple):
    """What an earlier model knows of its corpus."""

    lexicon: Lexicon
    counts: Counts
    card: Card

    @classmethod
    def of(cls, model: Any) -> "Start":
        """From any language model. One that lacks any of its corpus's counts is refused."""
        estimator, card = getattr(model, "estimator", None), model.card
        if not isinstance(estimator, Counted) or "fingerprint" not in card.data:
            cause = "the model to start from does not hold the counts of a text"
            raise UsageError(cause, f"Start from the .wk file that `workings lm train` wrote. {_OR_MIX}")
        if estimator.counts.pruned:
            cause = "the model to start from was pruned, so it lacks the counts of its rare n-grams"
            raise UsageError(cause, f"Train it without --prune, and give that in the last step. {_OR_MIX}")
        start = cls(model.lexicon, estimator.counts, card)
        limits = [name.replace("_", "-") for name in ("min_count", "vocab_size") if name in card.settings]
        if limits and start.word_counts[UNKNOWN]:
            cause = f"the model to start from has counted its rare words as <unk>, because of --{limits[0]}"
            raise UsageError(cause, f"Train it without that, and give it in the last step. {_OR_MIX}")
        return start

    @property
    def word_counts(self) -> Array:
        return self.counts.of(1, slice(None))

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.from_facts(self.card.data)

    def options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options for training: those given, and else the earlier model's. Weights are fitted again."""
        earlier = self.card.settings
        inherited = ["algorithm", "order", "closed", "min_count", "vocab_size"]
        if canonical(given.get("algorithm", earlier["algorithm"])) == earlier["algorithm"]:
            inherited += [name for name in options_of(SmoothingOptions) if name != "weights"]
        return {name: earlier[name] for name in inherited if name in earlier} | dict(given)

    def require_units(self, units: Units) -> None:
        if _identity(units) != _identity(self.lexicon.units):
            cause = "the new text would be split otherwise than that of the model to start from"
            raise UsageError(cause, "Leave the splitting options out: the model brings its own.")

    def vocabulary(self, asked: Ragged | None) -> Ragged | None:
        """The words to choose among, if they are fixed. A list that the earlier model was given still holds."""
        if "vocabulary" not in self.card.settings and not self.word_counts[UNKNOWN]:
            return asked
        if asked is None:
            return self.lexicon.entries
        are_new = (self.lexicon.ids(asked) == UNKNOWN) & (asked.lengths > 0)
        if are_new.any() and self.word_counts[UNKNOWN]:
            cause = "the vocabulary has words that the model to start from would have counted as <unk>"
            raise UsageError(cause, "Leave --vocabulary out, or train on both texts at once.")
        return asked

    def count_on(
        self, text: TrainingText, choice: Choice, order: int, threads: int | None
    ) -> tuple[Lexicon, Array, Counts]:
        """What `count_corpus` gives for the earlier corpus and this text together."""
        if order > self.counts.trie.order:
            cause = f"the model to start from has counts up to order {self.counts.trie.order}, not {order}"
            raise UsageError(cause, f"Ask for at most that order. {_OR_MIX}")
        units = self.lexicon.units
        lexicon, word_counts, counts = count_corpus(text, units, Choice(), order, threads)
        check_size(np.append(self.word_counts, word_counts))
        tallies = [_tally(self.lexicon, self.word_counts, 0), _tally(lexicon, word_counts, self.lexicon.size)]
        both, _ = choose_entries(Tally.merged(tallies), units, choice)
        summands = [Summand(self.counts, _ids_in(both, self.lexicon)), Summand(counts, _ids_in(both, lexicon))]
        merged = merge(summands, FIRST_ENTRY + both.size, order, threads)
        return both, merged.of(1, slice(None)), merged


def _identity(units: Units) -> object:
    return units.fingerprint() if isinstance(units, Tokenizer) else units.settings()


def _tally(lexicon: Lexicon, word_counts: Array, first: int) -> Tally:
    return Tally(lexicon.entries, word_counts[FIRST_ENTRY:], first + np.arange(lexicon.size))


def _ids_in(merged: Lexicon, lexicon: Lexicon) -> Array:
    return np.append([BOUNDARY, UNKNOWN], merged.ids(lexicon.entries))
