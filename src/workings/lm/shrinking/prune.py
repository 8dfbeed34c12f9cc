"""From a model and a target to the pruned model."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any, Generic, Protocol, Self, TypeVar

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import settings_from
from workings.core.progress import log
from workings.core.stored import Stored
from workings.explain.working import Working
from workings.lm.algorithms.base import Estimator
from workings.lm.shrinking import explanation
from workings.lm.shrinking.file_size import is_arpa, largest_within, size_when_saved
from workings.lm.shrinking.ranking import Ranking, Source
from workings.lm.shrinking.settings import PruningOptions, target_of
from workings.tokenizer.lexicon import Lexicon


class _Ngrams(Protocol):
    """What is needed of an `NgramModel`."""

    lexicon: Lexicon
    estimator: Estimator
    card: Card

    def __init__(self, lexicon: Lexicon, estimator: Estimator, card: Card) -> None: ...
    def pack(self) -> Stored: ...
    def save(self, path: PathLike) -> None: ...
    def export(self, path: PathLike) -> None: ...


Ngrams = TypeVar("Ngrams", bound=_Ngrams)


class Pruning(Generic[Ngrams]):
    """One model and one target, for the length of a `with` block."""

    def __init__(self, model: Ngrams, options: Mapping[str, Any]) -> None:
        self._model, self._asked = model, settings_from(PruningOptions, options)
        self._target = target_of(vars(self._asked))
        self._before = model.estimator.sizes()
        least, ngrams = self._before[0], self._asked.ngrams
        if ngrams is not None and ngrams < least:
            cause = f"the model has {least:,} unigrams, which all stay, so it cannot shrink to {ngrams:,} n-grams"
            raise UsageError(cause, f"Give --ngrams {least} or more, or train with a smaller --vocab-size.")
        self._workers = Workers(self._asked.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._workers.__exit__(*error)

    def pruned(self) -> Ngrams:
        if self._asked.size is not None and self._fits_already():
            log.warning("The model fits into that size as it is, so nothing is pruned.")
            return type(self._model)(self._model.lexicon, self._model.estimator, deepcopy(self._model.card))
        return self._model_of(self._kept())

    def explain(self, ngram: str) -> Working:
        found = explanation.find(self._source.trie, self._model.lexicon, ngram)
        return explanation.explain(self._source, self._ranking, self._kept(), found, self._asked.threshold)

    @cached_property
    def _source(self) -> Source:
        return Source(self._model.estimator, self._workers, refit=self._asked.refit)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._source, doubts_once_seen=self._asked.threshold is None)

    def _kept(self) -> list[Array]:
        ranking = self._ranking
        if self._asked.threshold is not None:
            return ranking.from_threshold(self._asked.threshold)
        if self._asked.ngrams is not None:
            return ranking.best(min(max(self._asked.ngrams, ranking.least), ranking.most))
        if self._fits_already():
            return ranking.best(ranking.most)
        return ranking.best(largest_within(self._asked.size, self._size_with, ranking.least, ranking.most))

    def _size_with(self, ngrams: int, asked: int) -> int:
        model = self._model_of(self._ranking.best(ngrams))
        model.card.settings["pruned_to_size"] = asked
        return size_when_saved(model.export if is_arpa(self._asked.saved_as) else model.save, self._asked.saved_as)

    def _fits_already(self) -> bool:
        """Our own file holds counts in fewer bytes than tables, so pruning a little would only make it larger."""
        if is_arpa(self._asked.saved_as):
            return False
        if sum(array.nbytes for array in self._model.pack().arrays.values()) > self._asked.size:
            return False
        return bool(size_when_saved(self._model.save, self._asked.saved_as) <= self._asked.size)

    def _model_of(self, kept: list[Array]) -> Ngrams:
        lexicon, card, tables = self._model.lexicon, self._model.card, self._source.only(kept)
        settings = {
            "algorithm": "arpa",
            "order": tables.order,
            **lexicon.settings(),
            "pruned_by": "relative-entropy",
            **{f"pruned_to_{name}": value for name, value in self._target.items()},
            "refit": self._asked.refit,
            "pruned_from": card.settings.get("pruned_from", card.settings["algorithm"]),
            "ngrams_before": list(self._before),
        }
        return type(self._model)(lexicon, tables, Card(settings, deepcopy(card.data)))
