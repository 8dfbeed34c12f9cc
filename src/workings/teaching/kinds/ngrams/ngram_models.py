"""The n-gram model that a problem gives, by a corpus or by a table of counts."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.core.kernel import uncompiled
from workings.explain.values import quote
from workings.lm.model import NgramModel
from workings.teaching.problems.problem import Count, Number, Problem, Text, about

_MARKER = re.compile(r"</?s>|<unk>", re.IGNORECASE)
_MOST_FOLLOWERS, _MOST_WORDS = 100_000, 2_000_000
_MOST_WORDS_UNCOMPILED, _MOST_WORDS_PARTLY_COMPILED = 8000, 100_000


def with_markers(text: str) -> str:
    """They are markers in any case, and even with no space beside them."""
    return " ".join(_MARKER.sub(lambda marker: f" {marker[0].lower()} ", text).split())


def sentences_in(text: str, field: str) -> list[str]:
    """Without `<s>` and `</s>`, which the model supplies."""
    sentences = [part.strip() for part in re.split(r"</?s>", with_markers(text)) if part.strip()]
    if not sentences:
        raise UsageError(f"{field}: {quote(text)} has no words", "Give each sentence at least one word.")
    return sentences


def predictions(model: NgramModel, text: str) -> Iterator[tuple[list[str], str]]:
    """Each word that is predicted, after the words of its sentence that come before it."""
    for sentence in sentences_in(text, "sentences"):
        words = ["<s>", *sentence.split(), *["</s>"] * model.estimator.markers.end]
        yield from ((words[:place], words[place]) for place in range(1, len(words)))


def by_ngram(table: dict[str, int]) -> dict[Any, Any]:
    numbers: dict[str, int] = {}
    for ngram, number in table.items():
        if numbers.setdefault(with_markers(ngram), number) != number:
            raise UsageError(f"{quote(ngram)} is listed twice, with different numbers", "Keep one of them.")
    return numbers


def form_of(numbers: Any) -> type[Fraction]:
    return ExactDecimal if any(isinstance(number, ExactDecimal) for number in numbers) else Fraction


def _tabulated(counts: dict[Any, Any], followers: dict[Any, Any], **options: Any) -> NgramModel:
    """A few lines can ask for a large vocabulary. Then the kernels that lay out its words are compiled."""
    if sum(followers.values()) <= _MOST_WORDS_UNCOMPILED:
        return NgramModel.from_counts(counts, followers=followers, **options)
    with uncompiled(False):
        model = NgramModel.from_counts(counts, followers=followers, **options)
        model.lexicon.find("word")  # the first search makes the table of words
    return model


class GivenNgrams(Problem):
    """The fields of an n-gram problem, and the model that they describe."""

    corpus: list[Text] = about("sentences, with spaces between the words", [])
    counts: dict[str, Annotated[int, Field(ge=0, le=10**15)]] = about(
        'in place of a corpus: n-grams; "" is the number of tokens', {}
    )
    followers: dict[str, Count] = about("with counts: how many different words follow a history", {})
    vocabulary_size: Count | None = about("with counts: V, if the table has only some of the words", None)
    order: Annotated[int, Field(ge=1, le=6)] | None = about("for a corpus; 2 by default", None)
    algorithm: str = about(
        "mle, add-k, interpolation, absolute-discounting, katz, stupid-backoff, witten-bell, kneser-ney", "mle"
    )
    k: Number | None = about("for add-k", None)
    discount: Number | None = about("for absolute-discounting and kneser-ney", None)
    weights: list[Number] | None = about("for interpolation, the unigrams' first", None)
    factor: Number | None = about("for stupid-backoff", None)
    history: str | None = about("find the distribution after these words", None)
    word: Text | None = about("or only this word's probability", None)
    sentences: list[Text] = about("find the probability and perplexity of each", [])

    def is_large(self) -> bool:
        words = max(self.vocabulary_size or 0, sum(self.followers.values()))
        return words > _MOST_WORDS_PARTLY_COMPILED or super().is_large()

    def listed_words(self) -> set[str]:
        return {word for ngram in self.counts for word in with_markers(ngram).split()}

    def asked_history(self) -> str:
        """What comes before the end of a sentence is no history."""
        *earlier, last = re.split(r"</?s>", with_markers(self.history or ""))
        return " ".join(["<s>"] * bool(earlier) + last.split())

    def training_sentences(self) -> list[str]:
        return [sentence for text in self.corpus for sentence in sentences_in(text, "corpus")]

    def estimated(self) -> Any:
        if bool(self.corpus) == bool(self.counts):
            raise UsageError("corpus, counts: exactly one of them is needed", "Give sentences, or a table of n-grams.")
        options: dict[str, Any] = {
            name: getattr(self, name) for name in ("algorithm", "k", "discount", "weights", "factor")
        }
        options["redistribute"] = self.conventions.discounted_mass if self.algorithm.startswith("absolute") else None
        if self.counts:
            return self._model_of_counts(options)
        if self.vocabulary_size:
            raise UsageError("vocabulary_size: a corpus has its own", "Leave it out, or give counts.")
        order, sentences = self.order or (len(self.weights) if self.weights else 2), self.training_sentences()
        words = list(dict.fromkeys(word for sentence in sentences for word in sentence.split()))
        if "<unk>" in words:  # a fixed vocabulary never has it, so it is counted as unknown
            options["vocabulary"] = words
        return NgramModel.train(iter(sentences), order=order, closed=True, tokenizer="whitespace", threads=1, **options)

    def _model_of_counts(self, options: dict[str, Any]) -> NgramModel:
        counts, followers = (by_ngram(table) for table in (self.counts, self.followers))
        if max(self.vocabulary_size or 0, followers.get("", 0)) > _MOST_WORDS:
            field = "vocabulary_size" if self.vocabulary_size else "followers"
            raise UsageError(f"{field}: V is over {_MOST_WORDS:,}, too many words to work exactly", "Give fewer.")
        if sum(number for history, number in followers.items() if history) > _MOST_FOLLOWERS:
            cause = f"followers: those of the histories add up to over {_MOST_FOLLOWERS:,}, too many to work exactly"
            raise UsageError(cause, "Give smaller numbers.")
        if not (size := self.vocabulary_size):
            return _tabulated(counts, followers, **options)
        if followers.get("", size) != size:
            raise UsageError("vocabulary_size, followers: they give different sizes", "Keep one of them.")
        listed = self.listed_words()
        if "<unk>" not in listed:  # a word that is asked about is one of the V, even if the table leaves it out
            asked = with_markers(" ".join([self.word or "", *self.sentences])).split()
            counts |= {word: 0 for word in asked if word not in listed and not _MARKER.fullmatch(word)}
        least = _tabulated(counts, {h: n for h, n in followers.items() if h}).estimator.size
        if size < least:
            raise UsageError(f"vocabulary_size: this problem needs {least:,} words or more", "Raise it.")
        return _tabulated(counts, followers | {"": size}, **options)
