"""One family's share of a build: checking, forecasting, training, judging, and what is then said of the model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from workings.core.model import Model
from workings.documents.corpus import Corpus
from workings.documents.training import CachedCorpus
from workings.explain.working import Working
from workings.words.splitting import Words
from workings.words.statistics import Statistics

M = TypeVar("M", bound=Model)

BYTES_PER_WORD = 5.3  # in English, for forecasts


class Cost(NamedTuple):
    """From rates measured on English. Other text and machines differ by a factor of two or so."""

    core_seconds: float
    bytes: float


@dataclass(frozen=True)
class Materials:
    """What the parts train on."""

    training: CachedCorpus
    held_out: CachedCorpus
    annotated: Mapping[str, Any]  # what `Part.read` gave, by the source's name; and an index's `origins`
    options: Mapping[str, Any]  # those of `build`, such as `order`; None asks for a default that fits the corpus
    seed: int
    threads: int
    model: Callable[[str], Any]  # gives the model of another kind, which is trained at most once

    @property
    def words(self) -> Words:
        """For the parts that put words in lower case."""
        return Words(lowercase=True, language=self.options["language"])


@dataclass(frozen=True)
class Showcase:
    """What the sections of the report draw on."""

    models: Mapping[str, Model]
    held_out: CachedCorpus
    statistics: Statistics
    quotable_lines: list[str]  # none, if the report may not quote the corpus
    example: str  # the text of the workings
    threads: int
    evidence: Model | None = None  # the index of the training text, if there is one and the report may quote it

    def explain(self, model: Any, text: str) -> Working:
        """The working of a model that learned from the corpus, with any evidence."""
        return model.explain(text, evidence=self.evidence if model._gives_evidence else None)


class Part(ABC, Generic[M]):
    """`build` calls these methods in the order in which they stand."""

    def check(self, options: Mapping[str, Any]) -> None:
        """Refuse a bad option before any work is done."""
        return

    def read(self, source: Any, corpus: Corpus, options: Mapping[str, Any]) -> Any:
        """Read the annotated data, if the family declares a source. The corpus tells the encoding."""
        return source

    @abstractmethod
    def cost(self, materials: Materials) -> Cost: ...

    @abstractmethod
    def train(self, materials: Materials) -> M | None:
        """None means that the data has nothing for this family."""

    def judge(self, model: M, materials: Materials) -> None:
        """Add scores on the held-out text, where there is any, to the model's card."""
        return

    @abstractmethod
    def section(self, model: M, showcase: Showcase) -> str:
        """Its section of the report, as `sections.render` gives it."""

    def gist(self, model: M) -> str:
        """A few words for the table that the command prints."""
        return model.card.settings["algorithm"]

    def suggestion(self, model: M, example: str, word: str) -> tuple[str, str]:
        """A command to try on the model, and its argument: the report's example text, or a word of the corpus."""
        return "explain", example

    def telling_word(self, model: M) -> str | None:
        """A word of the corpus that would make a good suggestion, if this model can tell."""
        return None
