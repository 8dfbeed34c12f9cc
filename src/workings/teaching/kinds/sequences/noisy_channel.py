"""Correcting a word by Bayes's rule, from a given channel model and language model."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from workings.core.errors import UsageError, require_range
from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Given, Symbol, argmax, total
from workings.explain.steps import Formula, Note, Rule, Step, Table
from workings.explain.values import Quoted, quote, show, show_with_decimal
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import in_full, paragraph
from workings.teaching.problems.problem import Count, Misconception, Number, Problem, Solution, Text, about

_SLIPS = {  # the commonest candidate is first
    "thew": ("the", "them", "threw", "thaw"),
    "wich": ("with", "which", "wish", "witch"),
    "frm": ("from", "form", "firm", "farm"),
    "hte": ("the", "hate", "ate", "hoe"),
    "peice": ("price", "piece", "peace", "pence"),
    "stor": ("story", "stop", "store", "star"),
    "realy": ("really", "ready", "realm", "relay"),
    "cource": ("course", "source", "coerce"),
    "plase": ("place", "please", "phase", "plate"),
}


class NoisyChannel(Problem):
    """Correct the typed word: the best candidate w has the highest P(typed | w) × P(w)."""

    asks, varies = ("correction",), ("channel", "prior", "counts")
    typed: Text = about("the misspelled word")
    channel: dict[Text, Number] = about("for each candidate w, P(typed | w)", min_length=2, max_length=30)
    prior: dict[Text, Number] = about("for each candidate w, P(w)", {})
    counts: dict[Text, Count] = about("in place of a prior: each candidate's count in a corpus", {})
    corpus_size: Count | None = about("with counts: the number of its tokens", None)

    def statement(self) -> list[Step]:
        typed, known = show(self.typed), self.prior or self.counts
        rows = [(Quoted(word), chance, known[word]) for word, chance in self.channel.items()]
        source = f"P(w) is the share that w has of a corpus of {show(self.corpus_size)} tokens." if self.counts else ""
        return [
            paragraph(
                f"Someone typed {in_full(self.typed)}, and meant one of the words below.",
                f"Correct it by the noisy channel model, in which P({typed} | w) is the probability of typing that "
                "when w is meant.",
                source,
            ),
            Table("", ("w", f"P({typed} | w)", "count of w" if self.counts else "P(w)"), rows),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "correction": "the most probable correction",
            "scores": f"P({show(self.typed)} | {show(key)}) × P({show(key)})",
            "posteriors": f"P({show(key)} | {show(self.typed)})",
        }[name]

    def solve(self) -> Solution:
        self._check()
        typed = show(self.typed)
        scores = {
            word: Formula(self.label("scores", word), Given(chance) * self._prior_of(word))
            for word, chance in self.channel.items()
        }
        evidence = Formula(f"P({typed})", total(scores.values()))
        if not evidence.value:
            raise UsageError("channel, prior: every candidate has a probability of 0", "Give one of them a chance.")
        posteriors = {word: Formula(self.label("posteriors", word), score / evidence) for word, score in scores.items()}
        correction = Formula("correction", argmax(scores))
        best = [word for word, score in scores.items() if score.value == scores[correction.value].value]
        rows = [(Quoted(word), scores[word], posteriors[word]) for word in scores]
        table = Table("The candidates", ("w", f"P({typed} | w) × P(w)", f"P(w | {typed})"), rows)
        rule = Rule(f"P(w | {typed})", Symbol(f"P({typed} | w)") * Symbol("P(w)") / Symbol(f"P({typed})"))
        posterior = show_with_decimal(posteriors[correction.value].value)
        return Solution(
            {"correction": correction, "scores": scores, "posteriors": posteriors},
            [rule, Note(f"P({typed}) is the sum of the numerator over the candidates."), table, evidence, correction],
            table,
            {"correction": best},
            f"The best correction is {quote(correction.value)}, with the probability {posterior}.",
        )

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        halves: dict[str, Mapping[str, Any]] = {
            "You went by the channel alone. Multiply it by P(w).": self.channel,
            "You went by P(w) alone. Multiply it by the channel's probability.": self.prior or self.counts,
        }
        for remark, weights in halves.items():
            if (choice := max(weights, key=weights.__getitem__)) not in solution.others["correction"]:
                yield Misconception(remark, {"correction": choice})
        scores = solution.result["scores"]
        cells = {self.label("posteriors", word): score for word, score in scores.items()}
        remark = "You did not divide by the sum over the candidates, so your probabilities do not add up to 1."
        yield from differing(solution, Misconception(remark, {"posteriors": scores}, cells))

    def _prior_of(self, word: str) -> Expression:
        return Given(self.prior[word]) if self.prior else Given(self.counts[word]) / Given(self.corpus_size)

    def _check(self) -> None:
        if bool(self.prior) == bool(self.counts) or bool(self.counts) != bool(self.corpus_size):
            cure = "Give a prior, or else counts and a corpus_size."
            raise UsageError("prior, counts, corpus_size: P(w) must be given in exactly one way", cure)
        name, known = ("prior", self.prior) if self.prior else ("counts", self.counts)
        if strays := sorted(self.channel.keys() ^ known.keys()):
            raise UsageError(f"channel, {name}: only one has {quote(strays[0])}", "List the same candidates in both.")
        for field, table in (("channel", self.channel), ("prior", self.prior)):
            require_range(0, 1, **{f"{field}.{word}": float(chance) for word, chance in table.items()})
        if sum(self.counts.values()) > (self.corpus_size or 0):
            raise UsageError("counts: they add up to more than the corpus_size", "Correct one of them.")

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The posteriors are short decimals, commoner words have higher priors, and the two models disagree."""
        typed = random.choice(list(_SLIPS))
        words = sorted(random.sample(_SLIPS[typed], 3), key=_SLIPS[typed].index)
        while True:
            slips, shares = random.sample(range(1, 10), 3), sorted(random.sample(range(1, 10), 3), reverse=True)
            scores = [slip * share for slip, share in zip(slips, shares, strict=True)]
            leaders = {numbers.index(max(numbers)) for numbers in (slips, shares)}
            if sum(scores) in (25, 40, 50, 80, 100) and len(set(scores)) == 3 and len(leaders) == 2:
                return {
                    "typed": typed,
                    "channel": {word: ExactDecimal(slip, 100) for word, slip in zip(words, slips, strict=True)},
                    "prior": {word: ExactDecimal(share, 1000) for word, share in zip(words, shares, strict=True)},
                }
