"""Estimating and smoothing n-gram models."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import Any

from workings.core.errors import UsageError
from workings.explain.expression import Expression, Given, Operation, Reference, product, total
from workings.explain.steps import Formula, Note, Omitted, Section, Step, Table, expressions_in, rewritten
from workings.explain.values import quote, show, show_with_decimal
from workings.lm.algorithms.smoothing import canonical
from workings.lm.estimator_working import definition
from workings.lm.explanation import unseen_history, with_premises_once
from workings.lm.model import NgramModel
from workings.teaching.kinds import phrases
from workings.teaching.kinds.mistaken import differing, solved_as
from workings.teaching.kinds.ngrams.ngram_draws import drawn_problem
from workings.teaching.kinds.ngrams.ngram_models import (
    GivenNgrams,
    by_ngram,
    form_of,
    predictions,
    sentences_in,
    with_markers,
)
from workings.teaching.kinds.ngrams.ngram_statement import statement_of
from workings.teaching.kinds.ngrams.ngram_variants import varied_corpus, varied_counts
from workings.teaching.kinds.phrases import in_full
from workings.teaching.problems.problem import Misconception, Solution
from workings.teaching.problems.unreduced import as_shown

_MADE_UP = re.compile(r"<other\d+>")
_MOST_WORDS_LISTED = 500


class Ngram(GivenNgrams):
    """Estimate an n-gram model. Each sentence of the corpus starts after <s> and ends in </s>, which is predicted and
    is in the vocabulary. Perplexity counts it too. If <UNK> is counted, it stands for every unknown word.
    """

    asks, worth = ("probability", "distribution", "sentences"), 5
    uses = ("discounted_mass", "log_base", "reduce_fractions")

    def statement(self) -> list[Step]:
        return statement_of(self)

    def label(self, name: str, key: Any = "") -> str:
        is_score = canonical(self.algorithm) == "stupid-backoff"
        if name == "training_entropy":
            base = self.conventions.log_base or 2
            return f"the corpus's entropy per predicted token, with logarithms to the base {base}"
        if name == "perplexities":
            return f"the perplexity of {in_full(key)}, per predicted token"
        if name == "sentences":
            return f"the {'product of the scores' if is_score else 'probability'} of the sentence {in_full(key)}"
        event = " | ".join(filter(None, [key or with_markers(self.word or ""), self.asked_history()]))
        return f"{'S' if is_score else 'P'}({show(event)})"

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        return super().asked(results) or ["training_entropy"]

    def solve(self) -> Solution:
        model, result, answers = self.estimated(), dict[str, Any](), []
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
        return Solution(result, with_premises_once(steps), _factors(result, steps), answer=answer)

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        model = self.estimated()
        smoothing = model.estimator.smoothing
        settings = dict.fromkeys(["k", "discount", "weights", "factor"]) | {"order": model.order}
        if smoothing.algorithm != "mle":
            remark = "You used the plain relative frequency, with no smoothing."
            yield from solved_as(self, solution, remark, algorithm="mle", **settings)
        if smoothing.weights:
            remark = "You gave the weights to the wrong orders."
            yield from solved_as(self, solution, remark, weights=list(smoothing.weights[::-1]), order=model.order)
        if smoothing.algorithm == "kneser-ney" and self.discount:
            remark = "You used plain counts for the lower order. Kneser–Ney counts the different tokens before a word."
            yield from solved_as(self, solution, remark, algorithm="absolute-discounting")
        if smoothing.algorithm == "add-k":
            size = model.estimator.size
            yield from _with_vocabulary(solution, 0, "You added to the count, but not to the denominator.")
            yield from _with_vocabulary(solution, size - 1, f"Your V is one too small: it is {size:,}.")
            yield from _with_vocabulary(solution, size + 1, f"Your V is one too large: it is {size:,}, without <s>.")
        if self.sentences and model.estimator.markers.end:
            endless = {text: math.prod(model.exact_probabilities(self._lines(text))[:-1]) for text in self.sentences}
            yield from differing(solution, Misconception("You left out the last token, </s>.", {"sentences": endless}))

    def _after_history(self, model: NgramModel) -> tuple[dict[str, Formula], list[Step], str]:
        """Each word's probability, the steps to them, and the answer."""
        history, chances, values = self.asked_history(), {}, {}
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
            f" after {quote(history)}" if history else "",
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
        caveats = (self._caveat(model, history) for history, _ in predictions(model, text))
        return next(filter(None, caveats), "") if self.algorithm == "mle" else ""

    def _assumed_vocabulary(self, model: NgramModel) -> str:
        """Where V comes from, if it is not given and the algorithm can need it."""
        is_given = self.corpus or self.vocabulary_size or "" in by_ngram(self.followers)
        if is_given or self.algorithm in ("mle", "stupid-backoff"):
            return ""
        size, listed = model.estimator.size, len(self.listed_words() - {"<s>"})
        made_up = f", and {size - listed:,} made up for those that it leaves out" if size > listed else ""
        return (
            f"V is taken to be {size:,}: the {listed:,} words of the table{made_up}. "
            "Give vocabulary_size if it is another."
        )

    def _words(self, model: NgramModel) -> list[str]:
        if not self.word:
            if model.estimator.size > _MOST_WORDS_LISTED:
                cause = (
                    f"a distribution is listed for up to {_MOST_WORDS_LISTED} words, and V is {model.estimator.size:,}"
                )
                raise UsageError(cause, "Give a word, or lower vocabulary_size or followers.")
            markers = model.estimator.markers
            return [*sorted(model.lexicon.names()), *["<unk>"] * markers.unknown, *["</s>"] * markers.end]
        word = with_markers(self.word)
        if word == "<s>" or len(word.split()) != 1:
            raise UsageError(
                f"word: {quote(word)} is not predicted", "Give one word, or </s>. <s> goes in the history."
            )
        return [word]

    @staticmethod
    def _lines(text: str) -> str:
        return "\n".join(sentences_in(text, "sentences"))

    def _sentence(self, model: NgramModel, text: str) -> tuple[Formula, Formula, Section]:
        """Its probability and its perplexity."""
        lines = self._lines(text)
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
        sentences, logarithm = self.training_sentences(), self.conventions.logarithm(2)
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
            explained = (model._explain_word(word, " ".join(before)) for before, word in predictions(model, text))
            return product(Given(as_shown(chance, steps, self.conventions).value) for chance, steps in explained)
        form = form_of([self.k, self.discount, self.factor, *(self.weights or ())])
        lines = self._lines(text)
        return product(Given(form(chance)) for chance in model.exact_probabilities(lines))

    def varied(self, random: Random) -> dict[str, Any]:
        if self.counts:
            grams = {ngram: tuple(with_markers(ngram).split()) for ngram in self.counts}
            counts = varied_counts({grams[ngram]: count for ngram, count in self.counts.items()}, random)
            return {"counts": {ngram: counts[gram] for ngram, gram in grams.items()}}
        model = self.estimated()
        asked = [pair for text in self.sentences for pair in predictions(model, text)]
        if self.word:
            asked.append((self.asked_history().split(), with_markers(self.word)))
        grams_asked = [(*history, word)[-model.order :] for history, word in asked]
        return {"corpus": varied_corpus(self.training_sentences(), grams_asked, random)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return drawn_problem(random)


def _factors(result: dict[str, Any], steps: list[Step]) -> Table | None:
    """The probabilities of the sentences' tokens, each once, except any that is a result itself."""
    formulas = {item.as_operand(): item for item in expressions_in(steps) if isinstance(item, Formula)}
    results = [result.get("probability"), *result.get("distribution", {}).values()]
    names = {formula.name for formula in results if formula}
    uses = dict.fromkeys(use for sentence in result.get("sentences", {}).values() for use in sentence.references())
    rows = [(use.name, formulas[use]) for use in uses if use.name not in names]
    if not rows:
        return None
    texts = phrases.listed(map(in_full, result["sentences"]))
    return Table(f"The factors of {texts}, token by token", ("factor", "value"), rows)


def _with_vocabulary(solution: Solution, size: int, remark: str) -> Iterator[Misconception]:
    """Add-k's answers, worked out again with another V."""
    formulas = {item.as_operand(): item for item in expressions_in(solution.steps) if isinstance(item, Formula)}

    def value(part: Expression) -> Any:
        if isinstance(part, Operation):
            return part.operator.apply(*map(value, part.operands))
        formula = formulas.get(Reference(part.name, part.value)) if isinstance(part, Formula | Reference) else None
        if formula and formula.name.startswith("V("):
            return size
        return value(formula.expression) if formula and formula.expression else part.value

    names = [name for name in ("probability", "distribution", "sentences") if name in solution.conclusion]
    try:
        result: dict[str, Any] = {name: rewritten(solution.conclusion[name], value) for name in names}
        cells = {cell.name: value(cell) for cell in solution.table.formulas().values()} if solution.table else {}
    except ZeroDivisionError:
        return
    yield from differing(solution, Misconception(remark, result, cells))
