"""Estimating and smoothing n-gram models."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Given, product, total
from workings.explain.steps import Formula, Note, Omitted, Section, Step, Table
from workings.explain.values import quote, show, show_with_decimal
from workings.lm.estimator_working import definition
from workings.lm.explanation import unseen_history, with_premises_once
from workings.lm.model import NgramModel
from workings.teaching.problem import Count, Number, Problem, Solution, Text, about
from workings.teaching.unreduced import as_shown

_MARKER = re.compile(r"</?s>|<unk>", re.IGNORECASE)
_MADE_UP = re.compile(r"<other\d+>")
_MOST_WORDS_LISTED = 2000


def with_markers(text: str) -> str:
    """They are markers in any case, and even with no space beside them."""
    return " ".join(_MARKER.sub(lambda marker: f" {marker[0].lower()} ", text).split())


def _sentences_in(text: str, field: str) -> list[str]:
    """Without `<s>` and `</s>`, which the model supplies."""
    sentences = [part.strip() for part in re.split(r"</?s>", with_markers(text)) if part.strip()]
    if not sentences:
        raise UsageError(f"{field}: {quote(text)} has no words", "Give each sentence at least one word.")
    return sentences


def _by_ngram(table: dict[str, int]) -> dict[Any, Any]:
    numbers: dict[str, int] = {}
    for ngram, number in table.items():
        if numbers.setdefault(with_markers(ngram), number) != number:
            raise UsageError(f"{quote(ngram)} is listed twice, with different numbers", "Keep one of them.")
    return numbers


def form_of(numbers: Any) -> type[Fraction]:
    return ExactDecimal if any(isinstance(number, ExactDecimal) for number in numbers) else Fraction


class Ngram(Problem):
    """Estimate an n-gram model. Each sentence of the corpus starts after <s> and ends in </s>, which is predicted and
    is in the vocabulary. Perplexity counts it too. If <UNK> is counted, it stands for every unknown word.
    """

    asks, varies = ("probability", "distribution", "sentences"), ("corpus",)
    uses = ("discounted_mass", "log_base", "reduce_fractions")
    corpus: list[Text] = about("sentences, with spaces between the words", [])
    counts: dict[str, Annotated[int, Field(ge=0)]] = about(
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

    def statement(self) -> list[Step]:
        """A table of counts has only the markers that it lists."""
        if not self.counts:
            return super().statement()
        listed = self._listed_words()
        task = ["Estimate an n-gram model from the counts."]
        if "<s>" in listed:
            task.append("A sentence starts after <s>.")
        if "</s>" in listed:
            task.append(
                "A sentence ends in </s>, which is predicted and is in the vocabulary. Perplexity counts it too."
            )
        else:
            task.append("They have no </s>, so the end of a sentence is not predicted, and perplexity leaves it out.")
        if "<unk>" in listed:
            task.append("<UNK> stands for every unknown word.")
        return [Note(" ".join(task)), *super().statement()[1:]]

    def solve(self) -> Solution:
        model, result, answers = self._model(), dict[str, Any](), []
        steps, assumed = definition(model.estimator), self._assumed_vocabulary(model)
        if assumed and self.algorithm != "add-k":  # where V decides the answer, it is said there
            steps.append(Note(assumed))
        if self.word or self.history is not None:
            chances, sections, answer = self._after_history(model)
            result |= {"probability": next(iter(chances.values()))} if self.word else {"distribution": chances}
            steps += sections
            answers.append(answer)
        for text in self.sentences:
            probability, perplexity, section = self._sentence(model, text)
            result.setdefault("sentences", {})[text] = probability
            result.setdefault("perplexities", {})[text] = perplexity
            steps.append(section)
            value = show_with_decimal(as_shown(probability, [section], self.conventions).value)
            caveat = self._caveat_of_sentence(model, text) if probability.value else ""
            answers.append(f"{caveat}{quote(text)} has probability {value} and perplexity {show(perplexity.value)}.")
        if self.corpus:
            is_asked = not answers or "training_entropy" in self.ask
            result["training_entropy"], section = self._entropy(model, in_full=is_asked)
            steps.append(section)
            answers.append(f"The entropy of the corpus is {show(result['training_entropy'].value)}.")
        if not answers:
            raise UsageError("nothing is asked of these counts", "Give a word, a history or sentences.")
        answer = f"{answers[0]} {assumed}" if assumed and self.algorithm == "add-k" else answers[0]
        return Solution(result, with_premises_once(steps), answer=answer)

    def _after_history(self, model: NgramModel) -> tuple[dict[str, Formula], list[Step], str]:
        """Each word's probability, the steps to them, and the answer."""
        history, chances, values = self._history(), {}, {}
        sections, alike = list[Step](), list[Step]()
        for word in self._words(model):
            chances[word], body = model._explain_word(word, history)
            values[word] = as_shown(chances[word], body, self.conventions).value
            is_drawn = self.word or word == "<other1>" or not _MADE_UP.fullmatch(word)
            (sections if is_drawn else alike).append(Section(f"{word}: {show(values[word])}", body, True))
        if alike:
            sections.append(Omitted(f"The other {len(alike):,} made-up words are not shown.", alike))
        word = max(values, key=values.__getitem__)
        after, measure = (
            f" after {quote(history)}" * bool(history),
            "probability" if model.estimator.is_normalized else "score",
        )
        subject = f"{quote(word)}{after}" if self.word else f"The likeliest word{after}, {quote(word)},"
        answer = f"{subject} has {measure} {show_with_decimal(values[word])}."
        return chances, sections, self._caveat(model, history.split()) + answer

    def _caveat(self, model: NgramModel, history: list[str]) -> str:
        """What an answer must open with, if the history was never seen."""
        if not (unseen := unseen_history(model.estimator, model.lexicon, history)):
            return ""
        if self.algorithm != "mle":
            return f"The history {quote(unseen)} was never seen. "
        return (
            f"The history {quote(unseen)} was never seen, so the maximum-likelihood estimate is 0/0, which is "
            "undefined. What follows backs off to a shorter history. "
        )

    def _caveat_of_sentence(self, model: NgramModel, text: str) -> str:
        """Smoothing is made for unseen histories, and only an estimate without it is undefined there."""
        caveats = (self._caveat(model, history) for history, _ in self._predictions(model, text))
        return next(filter(None, caveats), "") if self.algorithm == "mle" else ""

    @staticmethod
    def _predictions(model: NgramModel, text: str) -> Iterator[tuple[list[str], str]]:
        """Each word that is predicted, after the words of its sentence that come before it."""
        for sentence in _sentences_in(text, "sentences"):
            words = ["<s>", *sentence.split(), *["</s>"] * model.estimator.markers.end]
            yield from ((words[:place], words[place]) for place in range(1, len(words)))

    def _listed_words(self) -> set[str]:
        return {word for ngram in self.counts for word in with_markers(ngram).split()}

    def _assumed_vocabulary(self, model: NgramModel) -> str:
        """Where V comes from, if it is not given and the algorithm can need it."""
        is_given = self.corpus or self.vocabulary_size or "" in _by_ngram(self.followers)
        if is_given or self.algorithm in ("mle", "stupid-backoff"):
            return ""
        size, listed = model.estimator.size, len(self._listed_words() - {"<s>"})
        made_up = f", and {size - listed:,} made up for those that it leaves out" * (size > listed)
        return (
            f"V is taken to be {size:,}: the {listed:,} words of the table{made_up}. "
            "Give vocabulary_size if it is another."
        )

    def _history(self) -> str:
        """What comes before the end of a sentence is no history."""
        *earlier, last = re.split(r"</?s>", with_markers(self.history or ""))
        return " ".join(["<s>"] * bool(earlier) + last.split())

    def _words(self, model: NgramModel) -> list[str]:
        if not self.word:
            if (self.vocabulary_size or 0) > _MOST_WORDS_LISTED:
                raise UsageError("vocabulary_size: there are too many words to list the distribution", "Give a word.")
            markers = model.estimator.markers
            return [*sorted(model.lexicon.names()), *["<unk>"] * markers.unknown, *["</s>"] * markers.end]
        word = with_markers(self.word)
        if word == "<s>" or len(word.split()) != 1:
            raise UsageError(
                f"word: {quote(word)} is not predicted", "Give one word, or </s>. <s> goes in the history."
            )
        return [word]

    def _sentence(self, model: NgramModel, text: str) -> tuple[Formula, Formula, Section]:
        """Its probability and its perplexity."""
        lines = "\n".join(_sentences_in(text, "sentences"))
        working, stated = model.explain(lines, exact=True), definition(model.estimator)
        steps = [step for step in working.steps if step not in stated]
        if not self.conventions.reduce_fractions:  # a token's heading ends in its probability, reduced
            steps = [replace(s, title=s.title.rpartition(": ")[0]) if isinstance(s, Section) else s for s in steps]
        products = [step for step in steps if isinstance(step, Formula) and step.name == "probability"]
        if not products:  # the working of a long text leaves it out
            products = [Formula("probability", self._product(model, text))]
            steps.append(products[0])
        return products[0], working.conclusion["perplexity"], Section(f"Probability of {quote(text)}", steps, True)

    def _entropy(self, model: NgramModel, *, in_full: bool) -> tuple[Formula, Section]:
        sentences, logarithm = self._corpus(), self.conventions.logarithm(2)
        chances = [Formula(f"P({quote(text)})", self._product(model, text)) for text in sentences]
        scores = [model.score(text) for text in sentences]
        tokens = Formula("tokens of the corpus", total(score.tokens for score in scores))
        bits = -sum(score.log10_probability for score in scores) / math.log10(2) / tokens.value
        log = Formula(f"{logarithm.name} P(corpus)", total(map(logarithm, chances)))
        entropy = Formula("entropy of the corpus", -log / tokens, self.conventions.in_base(bits, 2))
        table = Table("", ("sentence", "probability"), list(zip(sentences, chances, strict=True)))
        parts: list[Step] = [table, log, tokens]
        summary = f"It is minus the {logarithm.name} of the corpus's probability, over its number of tokens."
        return entropy, Section("Entropy of the corpus", [*(parts if in_full else [Omitted(summary, parts)]), entropy])

    def _product(self, model: NgramModel, text: str) -> Expression:
        if not self.conventions.reduce_fractions:
            explained = (model._explain_word(word, " ".join(before)) for before, word in self._predictions(model, text))
            return product(Given(as_shown(chance, steps, self.conventions).value) for chance, steps in explained)
        form = form_of([self.k, self.discount, self.factor, *(self.weights or ())])
        lines = "\n".join(_sentences_in(text, "sentences"))
        return product(Given(form(chance)) for chance in model.exact_probabilities(lines))

    def _corpus(self) -> list[str]:
        return [sentence for text in self.corpus for sentence in _sentences_in(text, "corpus")]

    def _model(self) -> Any:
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
        order, sentences = self.order or (len(self.weights) if self.weights else 2), self._corpus()
        words = list(dict.fromkeys(word for sentence in sentences for word in sentence.split()))
        if "<unk>" in words:  # a fixed vocabulary never has it, so it is counted as unknown
            options["vocabulary"] = words
        return NgramModel.train(iter(sentences), order=order, closed=True, tokenizer="whitespace", threads=1, **options)

    def _model_of_counts(self, options: dict[str, Any]) -> NgramModel:
        counts, followers = (_by_ngram(table) for table in (self.counts, self.followers))
        if not (size := self.vocabulary_size):
            return NgramModel.from_counts(counts, followers=followers, **options)
        if followers.get("", size) != size:
            raise UsageError("vocabulary_size, followers: they give different sizes", "Keep one of them.")
        listed = self._listed_words()
        if "<unk>" not in listed:  # a word that is asked about is one of the V, even if the table leaves it out
            asked = with_markers(" ".join([self.word or "", *self.sentences])).split()
            counts |= {word: 0 for word in asked if word not in listed and not _MARKER.fullmatch(word)}
        least = NgramModel.from_counts(counts, followers={h: n for h, n in followers.items() if h}).estimator.size
        if size < least:
            raise UsageError(f"vocabulary_size: this problem needs {least:,} words or more", "Raise it.")
        return NgramModel.from_counts(counts, followers=followers | {"": size}, **options)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        corpus = [" ".join(random.choices("abc", k=random.randint(2, 3))) for _ in range(4)]
        smoothing: Any = random.choice(
            [
                {"algorithm": "mle"},
                {"algorithm": "add-k", "k": 1},
                {"algorithm": "absolute-discounting", "discount": "1/2"},
                {"algorithm": "interpolation", "weights": ["1/4", "3/4"]},
            ]
        )
        words = " ".join(corpus).split()
        return {
            "corpus": corpus,
            "order": 2,
            **smoothing,
            "history": random.choice(words),
            "word": random.choice(words),
            "sentences": corpus[:1],
        }
