"""Smoothing and decoding."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.algorithms.beam_working import beam_steps
from workings.algorithms.decoding import Decoder
from workings.algorithms.decoding_working import offer, procedure
from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Given, argmax, length, product, total
from workings.explain.steps import Formula, Key, Note, Section, Step, Table
from workings.explain.values import quote, show, show_with_decimal
from workings.lm.estimator_working import definition
from workings.lm.explanation import with_premises_once
from workings.lm.model import NgramModel
from workings.teaching.problem import Count, Number, Problem, Solution, Text, about, tenths

_MARKER = re.compile(r"</?s>|<unk>", re.IGNORECASE)
Reachable = list[tuple[tuple[int, ...], Any]]  # the ids of each sequence, and its chance


def _with_markers(text: str) -> str:
    """They are markers in any case, and even with no space beside them."""
    return " ".join(_MARKER.sub(lambda marker: f" {marker[0].lower()} ", text).split())


def _sentences_in(text: str, field: str) -> list[str]:
    """Without `<s>` and `</s>`, which the model supplies."""
    sentences = [part.strip() for part in re.split(r"</?s>", _with_markers(text)) if part.strip()]
    if not sentences:
        raise UsageError(f"{field}: {quote(text)} has no words", "Give each sentence at least one word.")
    return sentences


def _by_ngram(table: dict[str, int]) -> dict[Any, Any]:
    numbers: dict[str, int] = {}
    for ngram, number in table.items():
        if numbers.setdefault(_with_markers(ngram), number) != number:
            raise UsageError(f"{quote(ngram)} is listed twice, with different numbers", "Keep one of them.")
    return numbers


def _form_of(numbers: Any) -> type[Fraction]:
    return ExactDecimal if any(isinstance(number, ExactDecimal) for number in numbers) else Fraction


class Ngram(Problem):
    """Estimate an n-gram model. Each sentence starts after <s> and ends in </s>, which is predicted and is in the
    vocabulary. Perplexity counts it too. If <UNK> is counted, it stands for every unknown word.
    """

    asks, varies = ("probability", "distribution", "sentences"), ("corpus",)
    uses = ("discounted_mass", "log_base", "reduce_fractions")
    corpus: list[Text] = about("sentences, with spaces between the words", [])
    counts: dict[str, Annotated[int, Field(ge=0)]] = about(
        'in place of a corpus: n-grams; "" is the number of tokens', {}
    )
    followers: dict[str, Count] = about("with counts: how many different words follow a history", {})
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

    def solve(self) -> Solution:
        model, result, answers = self._model(), dict[str, Any](), []
        steps = definition(model.estimator)
        if self.word or self.history is not None:
            history = self._history()
            found = {word: model._explain_word(word, history) for word in self._words(model)}
            chances = {word: chance for word, (chance, _) in found.items()}
            steps += [Section(f"{word}: {show(chance.value)}", body, True) for word, (chance, body) in found.items()]
            word = max(chances, key=lambda word: chances[word].value)
            result |= {"probability": chances[word]} if self.word else {"distribution": chances}
            after, value = f" after {quote(history)}" * bool(history), show_with_decimal(chances[word].value)
            subject = f"{quote(word)}{after}" if self.word else f"The likeliest word{after}, {quote(word)},"
            answers.append(f"{subject} has {'probability' if model.estimator.is_normalized else 'score'} {value}.")
        for text in self.sentences:
            probability, perplexity, section = self._sentence(model, text)
            result.setdefault("sentences", {})[text] = probability
            result.setdefault("perplexities", {})[text] = perplexity
            steps.append(section)
            value = show_with_decimal(probability.value)
            answers.append(f"{quote(text)} has probability {value} and perplexity {show(perplexity.value)}.")
        if self.corpus:
            result["training_entropy"], section = self._entropy(model)
            steps.append(section)
            answers.append(f"The entropy of the corpus is {show(result['training_entropy'].value)}.")
        if not answers:
            raise UsageError("nothing is asked of these counts", "Give a word, a history or sentences.")
        return Solution(result, with_premises_once(steps), answer=answers[0])

    def _history(self) -> str:
        """What comes before the end of a sentence is no history."""
        *earlier, last = re.split(r"</?s>", _with_markers(self.history or ""))
        return " ".join(["<s>"] * bool(earlier) + last.split())

    def _words(self, model: NgramModel) -> list[str]:
        if not self.word:
            markers = model.estimator.markers
            return [*sorted(model.lexicon.names()), *["<unk>"] * markers.unknown, *["</s>"] * markers.end]
        word = _with_markers(self.word)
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
        products = [step for step in steps if isinstance(step, Formula) and step.name == "probability"]
        if not products:  # the working of a long text leaves it out
            products = [Formula("probability", self._product(model, lines))]
            steps.append(products[0])
        return products[0], working.conclusion["perplexity"], Section(f"Probability of {quote(text)}", steps, True)

    def _entropy(self, model: NgramModel) -> tuple[Formula, Section]:
        sentences, logarithm = self._corpus(), self.conventions.logarithm(2)
        chances = [Formula(f"P({quote(text)})", self._product(model, text)) for text in sentences]
        scores = [model.score(text) for text in sentences]
        tokens = Formula("tokens of the corpus", total(score.tokens for score in scores))
        bits = -sum(score.log10_probability for score in scores) / math.log10(2) / tokens.value
        expression = -total(map(logarithm, chances)) / tokens
        entropy = Formula("entropy of the corpus", expression, self.conventions.in_base(bits, 2))
        table = Table("", ("sentence", "probability"), list(zip(sentences, chances, strict=True)))
        return entropy, Section("Entropy of the corpus", [table, tokens, entropy])

    def _product(self, model: NgramModel, text: str) -> Expression:
        form = _form_of([self.k, self.discount, self.factor, *(self.weights or ())])
        return product(Given(form(chance)) for chance in model.exact_probabilities(text))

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
            counts, followers = (_by_ngram(table) for table in (self.counts, self.followers))
            return NgramModel.from_counts(counts, followers=followers, **options)
        order, sentences = self.order or (len(self.weights) if self.weights else 2), self._corpus()
        words = list(dict.fromkeys(word for sentence in sentences for word in sentence.split()))
        if "<unk>" in words:  # a fixed vocabulary never has it, so it is counted as unknown
            options["vocabulary"] = words
        return NgramModel.train(iter(sentences), order=order, closed=True, tokenizer="whitespace", threads=1, **options)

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


class Decoding(Problem):
    """Generate exactly so many tokens. What is kept at each step is scaled to add up to 1. Find every sequence that can
    come out, and its chance.
    """

    asks, varies, uses = ("count", "likeliest", "its_chance"), ("after",), ("nucleus",)
    after: dict[Text, dict[Text, Number]] = about(
        "the next token's probabilities after each, and after <s>", min_length=1
    )
    length: Annotated[int, Field(ge=1, le=20)] = about("tokens", 2)
    strategy: Literal["sample", "greedy", "beam"] | None = about("by default, sampling", None)
    top_k: Count | None = about("keep so many tokens", None)
    top_p: Number | None = about("keep the nucleus of this mass", None)
    temperature: Number | None = about("divides the log probabilities", None)
    beam: Count | None = about("its width", None)

    def solve(self) -> Solution:
        table = {f"{history} {word}": p for history, row in self.after.items() for word, p in row.items()}
        model = NgramModel.from_probabilities({_with_markers(bigram): p for bigram, p in table.items()})
        options: dict[str, Any] = {
            name: value for name, value in self.given().items() if name not in ("after", "length")
        }
        options |= {"exceed_top_p": self.conventions.nucleus == "more-than", "max_tokens": self.length}
        decoder = Decoder(model._next_tokens(exact=True), **options)
        found = decoder.reachable("")
        if not found[0][0]:
            raise UsageError("after: nothing can come first", "Give the probabilities after <s>.")
        explained = self._searched if decoder.width else self._sampled
        steps, chances = explained(decoder, found, _form_of(table.values()))
        sequences = {decoder.model.text("", ids): chance for (ids, _), chance in zip(found, chances, strict=True)}
        likeliest = Formula("likeliest", argmax(sequences), next(iter(sequences)))
        count = Formula("count", length(Given(list(sequences), "the sequences")), len(found))
        best = sequences[likeliest.value]
        return Solution(
            {"count": count, "likeliest": likeliest, "its_chance": best, "sequences": sequences},
            [*steps, count, likeliest, *[Key({"␣": "a space"})] * any(" " in text for text in sequences)],
            others={"likeliest": [text for text, chance in sequences.items() if chance.value == best.value]},
            answer=f"The likeliest sequence is {quote(likeliest.value)}, with {show_with_decimal(best.value)}.",
        )

    @staticmethod
    def _searched(decoder: Decoder, found: Reachable, form: type[Fraction]) -> tuple[list[Step], list[Formula]]:
        taken: list[Any] = []
        decoder.generate("", Random(0), taken)
        steps, scores = beam_steps(decoder.model, taken, decoder.width, form)
        opened = [replace(step, prominent=True) if isinstance(step, Section) else step for step in steps]
        return opened, [scores[ids] for ids, _ in found]

    @staticmethod
    def _sampled(decoder: Decoder, found: Reachable, form: type[Fraction]) -> tuple[list[Step], list[Formula]]:
        """Only the last token matters, so each has one table however often it comes."""
        model, offers, chances = decoder.model, dict[Any, dict[int, Formula]](), []
        steps: list[Step] = [Note(procedure(decoder))]
        for ids, chance in found:
            state, last, factors = model.start(""), "<s>", []
            for id in ids:
                if state not in offers:
                    offered = model.distribution(state)
                    kept = decoder.truncated(offered) or offered
                    body, offers[state] = offer(decoder, f"after {show(last)}", offered, kept, form=form)
                    steps.append(Section(f"After {show(last)}", body, True))
                factors.append(offers[state][id])
                state, last = model.advance(state, id), model.name(id)
            chances.append(Formula(f"P({show(' '.join(map(model.name, ids)))})", product(factors), chance))
        rows = [(model.text("", ids), chance) for (ids, _), chance in zip(found, chances, strict=True)]
        steps.append(Table("A sequence's chance is the product of its tokens'", ("text", "chance"), rows, [(0, 1)]))
        return steps, chances

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        words = ["a", "the", "dog"]
        return {
            "after": {history: tenths(random, words) for history in ("<s>", *words)},
            **random.choice([{"top_k": 2}, {"top_p": "0.7"}, {"top_p": "0.8"}]),
        }
