"""Smoothing and decoding."""

import math
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.steps import Formula, Section, Step, Table
from workings.lm.model import NgramModel
from workings.teaching.problem import Count, Number, Problem, Solution, Text, about, tenths


class Ngram(Problem):
    """Estimate an n-gram model. Each sentence starts after <s> and ends in </s>, which is predicted and is in the
    vocabulary. Perplexity counts it too.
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
        model, result, steps = self._model(), dict[str, Any](), list[Step]()
        if self.word or self.history is not None:
            history = self.history or ""
            words = [self.word] if self.word else sorted(model.lexicon.names())
            if not self.word and model.estimator.markers.end:
                words.append("</s>")
            found = {word: model.probability(word, history, exact=True) for word in words}
            result |= {"probability": found[self.word]} if self.word else {"distribution": found}
            steps += [
                Section(f"{word}: {chance}", model._explain_word(word, history), True) for word, chance in found.items()
            ]
        for text in self.sentences:
            working = model.explain(text, exact=True)
            result.setdefault("sentences", {})[text] = math.prod(model.exact_probabilities(text))
            result.setdefault("perplexities", {})[text] = working.result.perplexity
            steps.append(Section(working.title, working.steps, True))
        if self.corpus:
            scores = model.evaluate(iter(self.corpus), threads=1)
            result["training_entropy"] = entropy = self.conventions.in_base(scores.entropy, 2)
            name = f"entropy of the corpus, to base {self.conventions.log_base or 2}"
            steps.append(Formula(name, "{} / {}", (entropy * scores.tokens, scores.tokens), entropy))
        return Solution(result, steps)

    def _model(self) -> Any:
        if bool(self.corpus) == bool(self.counts):
            raise UsageError("corpus, counts: exactly one of them is needed", "Give sentences, or a table of n-grams.")
        options: dict[str, Any] = {
            name: getattr(self, name) for name in ("algorithm", "k", "discount", "weights", "factor")
        }
        options["redistribute"] = self.conventions.discounted_mass if self.algorithm.startswith("absolute") else None
        if self.counts:
            return NgramModel.from_counts(
                dict[Any, Any](self.counts), followers=dict[Any, Any](self.followers), **options
            )
        order = self.order or (len(self.weights) if self.weights else 2)
        return NgramModel.train(
            iter(self.corpus), order=order, closed=True, tokenizer="whitespace", threads=1, **options
        )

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
        model = NgramModel.from_probabilities(
            {f"{history} {word}": p for history, row in self.after.items() for word, p in row.items()}
        )
        options: dict[str, Any] = {
            name: value for name, value in self.given().items() if name not in ("after", "length")
        }
        options |= {"exceed_top_p": self.conventions.nucleus == "more-than", "exact": True}
        found = model.sequences(max_tokens=self.length, **options)
        histories = dict.fromkeys(" ".join(text.split()[:n]) for text, _ in found[:20] for n in range(self.length))
        steps: list[Step] = [] if self.beam else [self._choices(model, history, options) for history in histories]
        result = {
            "count": len(found),
            "likeliest": found[0].text,
            "its_chance": found[0].probability,
            "sequences": dict(found),
        }
        ties = [text for text, chance in found if chance == found[0].probability]
        steps.append(found.table("A sequence's chance is the product of its tokens'"))
        return Solution(result, steps, others={"likeliest": ties})

    @staticmethod
    def _choices(model: NgramModel, history: str, options: dict[str, Any]) -> Table:
        offered = dict(model.next(history, None, exact=True))
        kept = {text.split()[-1]: chance for text, chance in model.sequences(history, max_tokens=1, **options) if text}
        rows = [(token, chance, kept.get(token)) for token, chance in offered.items()]
        return Table(f"After {history or '<s>'}", ("token", "probability", "chance, if kept"), rows)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        words = ["a", "the", "dog"]
        return {
            "after": {history: tenths(random, words) for history in ("<s>", *words)},
            **random.choice([{"top_k": 2}, {"top_p": "0.7"}, {"top_p": "0.8"}]),
        }
