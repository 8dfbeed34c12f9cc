"""From the probabilities of a text's tokens to its score, for any language model."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, length, log10, product, total
from workings.explain.steps import Formula, Step, Table, Tokens
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.lm.evaluation import Score

_LONGEST_IN_FULL, _SURPRISES_SHOWN, _WORDS_BEFORE = 60, 10, 5
_DARKEST_LOG = -7


def places_to_explain(logs: Array) -> list[int]:
    """All of a short text, and the most surprising of a long one."""
    if len(logs) <= _LONGEST_IN_FULL:
        return list(range(len(logs)))
    return np.argsort(logs, kind="stable")[:_SURPRISES_SHOWN].tolist()


def empty_working(title: str, score: Score) -> Working:
    conclusion = {
        "log10_probability": Formula("log10 probability", log10(1), score.log10_probability),
        "tokens": Formula("tokens", Given(0), score.tokens),
        "unknown": Formula("unknown tokens", Given(0), score.unknown),
    }
    answer = "The text is empty, so there is nothing to predict."
    return Working(title, score, list(conclusion.values()), answer=answer, conclusion=conclusion)


class Summary:
    """`chances` has the formulas of the tokens that are explained, by place. Other tokens' `logs` are premises."""

    def __init__(
        self, names: Sequence[str], logs: Array, score: Score, unknown: Sequence[str], chances: Mapping[int, Formula]
    ) -> None:
        self._names, self._logs, self._score, self._chances = names, logs, score, chances
        self._labels = [
            Formula(f"log10 P(token {n + 1})", log10(chances[n]) if n in chances else None, log)
            for n, log in enumerate(logs.tolist())
        ]
        self._tokens = Formula("tokens", length(Given(names, "the text")), score.tokens)
        unknowns = length(Given(unknown, "the unknown words")) if unknown else Given(0)
        self._unknown = Formula("unknown tokens", unknowns, score.unknown)
        self._surprises: list[Step] = []
        terms = self._with_table_of_surprises() if len(names) > _LONGEST_IN_FULL else self._labels
        self.log = Formula("log10 probability", total(terms), score.log10_probability)
        self._probability = self._product()
        self._perplexity = Formula("perplexity", self._inverse_mean(), score.perplexity)

    def working(
        self, title: str, measures: Sequence[Step], details: Sequence[Step], noun: str = "perplexity"
    ) -> Working:
        """`measures` follow the perplexity, and `details` come last."""
        shades = (self._logs / _DARKEST_LOG).clip(0, 1).tolist()
        tokens = Tokens("Each token over its log10 probability", self._names, self._labels, shades, decimals=2)
        formulas = [self._probability, self.log, self._tokens, self._unknown, self._perplexity]
        totals: list[Step] = [*filter(None, formulas), *measures]
        opening = [*self._surprises, *totals, tokens] if self._surprises else [tokens, *totals]
        conclusion = {
            "log10_probability": self.log,
            "perplexity": self._perplexity,
            "tokens": self._tokens,
            "unknown": self._unknown,
        }
        return Working(title, self._score, [*opening, *details], answer=self._answer(noun), conclusion=conclusion)

    def _answer(self, noun: str) -> str:
        if self._score.zero_ngram:
            return f"The probability is zero because that of {quote(self._score.zero_ngram, 200)} is."
        worst = quote(self._names[int(self._logs.argmin())])
        surprise = f", and the most surprising token is {worst}" if self._logs.min() < self._logs.max() else ""
        return f"The {noun} is {show(self._score.perplexity)}{surprise}."

    def _with_table_of_surprises(self) -> list[Formula]:
        worst = places_to_explain(self._logs)
        others = [label for n, label in enumerate(self._labels) if n not in worst]
        rest = Formula(f"the other {len(others):,}", total(others))
        rows = [
            (Quoted(self._names[n]), " ".join(self._names[max(n - _WORDS_BEFORE, 0) : n]), self._labels[n].as_operand())
            for n in worst
        ]
        columns = ("token", "after", "log10 probability")
        self._surprises = [
            Table("The most surprising tokens", columns, [*rows, (rest.name, "", rest)], has_lines=False)
        ]
        return [*(self._labels[n] for n in worst), rest]

    def _product(self) -> Formula | None:
        """In exact arithmetic; or if it is 0 or 1, which the tokens that are explained then settle."""
        chances = list(self._chances.values())
        is_exact = len(chances) == len(self._names) and all(isinstance(p.value, int | Fraction) for p in chances)
        return Formula("probability", product(chances)) if chances and (is_exact or self._is_certain) else None

    @property
    def _is_certain(self) -> bool:
        return self._score.log10_probability in (0, -math.inf)

    def _inverse_mean(self) -> Expression:
        if self._probability and self._is_certain:
            return self._probability ** -(1 / self._tokens)
        return 10 ** (-self.log / self._tokens)
