"""Good–Turing estimates (Good, 1953), from the numbers of words that were seen once, twice and so on."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Annotated, Any

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Given, Symbol, length, total
from workings.explain.steps import Formula, Note, Rule, Step, Table, premise
from workings.explain.values import Quoted, show_with_decimal
from workings.lm.algorithms.katz import adjusted_count
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import paragraph
from workings.teaching.problems.problem import Count, Misconception, Problem, Solution, Text, about

_TOPICS = (
    "carp cod eel perch pike plaice ray salmon shark sole trout tuna",
    "crow dove finch gull hawk heron jay lark owl robin swan wren",
    "ash beech birch cedar elm fir larch maple oak pine willow yew",
    "apple cherry date fig grape lemon lime mango melon peach pear plum",
)


class GoodTuring(Problem):
    """Find the Good–Turing counts r* = (r + 1) × N(r + 1) / N(r), where N(r) words were seen r times, and the
    probability that is left for unseen words.
    """

    asks, uses, worth = ("unseen_mass", "unseen_probability"), ("reduce_fractions",), 5
    counts: dict[Text, Count] = about("each word's count", {})
    frequencies: dict[Count, Annotated[int, Field(ge=0, le=10**15)]] = about(
        "in place of counts: for each r, the number of words seen r times, as in {1 = 120, 2 = 40}", {}
    )
    tokens: Count | None = about("with frequencies: the size of the sample, if they are only its lowest", None)
    unseen: Count | None = about("how many words of the vocabulary were never seen", None)

    def statement(self) -> list[Step]:
        if self.counts:
            opening = "The table lists every word of a sample, with its count."
            table = Table("", ("word", "count"), [(Quoted(word), count) for word, count in self.counts.items()])
        else:
            size = f"a sample of {counted(self.tokens, 'token')}" if self.tokens else "a sample"
            opening = f"The table counts the {'rarest ' if self.tokens else ''}words of {size} by how often they occur."
            table = Table("", ("r", "N(r)"), sorted(self.frequencies.items()))
        unseen = f"The vocabulary has {counted(self.unseen, 'more word')}, never seen in it." if self.unseen else ""
        return [
            paragraph(opening, unseen),
            table,
            Note(
                "N(r) is the number of different words that occur exactly r times. Find the Good–Turing estimates: "
                "the adjusted count r* of such a word, and its probability P(r), which is r* over the number of "
                "tokens. Do not smooth the N(r), and do not renormalise."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "unseen_mass": "the probability that the next token is an unseen word",
            "unseen_probability": "the probability of one unseen word, if all are equally likely",
            "adjusted_counts": f"r* for r = {key}",
            "probabilities": f"P(r) for r = {key}",
        }[name]

    def solve(self) -> Solution:
        sizes = self._sizes()
        tokens = self._tokens(sizes)
        adjusted = {
            r: Formula(
                f"r* for r = {r}",
                Given(r + 1) * sizes[r + 1] / size,
                adjusted_count(r, size.value, sizes[r + 1].value),
            )
            for r, size in sizes.items()
            if r + 1 in sizes
        }
        chances = {r: Formula(f"P({r})", count / tokens) for r, count in adjusted.items()}
        rows = [(str(r), sizes[r], adjusted[r], chances[r]) for r in adjusted]
        table = Table("The estimates", ("r", "N(r)", "r*", "P(r)"), rows)
        others = [size for r, size in sizes.items() if r not in adjusted]
        remark = Note("Where no word occurs r + 1 times, r* would be 0, so the table has no row for that r.")
        unseen = {"unseen_mass": Formula("P(any unseen word)", sizes[1] / tokens)}
        if self.unseen:
            unseen["unseen_probability"] = Formula("P(one unseen word)", unseen["unseen_mass"] / Given(self.unseen))
        rule = Rule("r*", (Symbol("r") + 1) * Symbol("N(r + 1)") / Symbol("N(r)"), "and the unseen words share N(1)")
        return Solution(
            unseen | {"adjusted_counts": _by_text(adjusted), "probabilities": _by_text(chances)},
            [rule, *([table] if rows else []), *others, remark, tokens, *unseen.values()],
            table if rows else None,
            answer=f"Unseen words get the probability {show_with_decimal(unseen['unseen_mass'].value)} in all.",
        )

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        sizes = self._frequencies()
        tokens, types = self._tokens(self._sizes()).value, sum(sizes.values())
        followed = [r for r in sizes if r + 1 in sizes]
        right = {r: adjusted_count(r, sizes[r], sizes[r + 1]) for r in followed}
        mistakes = {
            "You divided by the number of different words. Divide by the number of tokens.": (right, types),
            "You multiplied by r. The factor is r + 1.": ({r: right[r] * r / (r + 1) for r in followed}, tokens),
            "You took N(r) / N(r + 1), which is upside down.": ({r: (r + 1) ** 2 / right[r] for r in followed}, tokens),
        }
        for remark, (adjusted, divisor) in mistakes.items():
            chances = {r: count / divisor for r, count in adjusted.items()}
            cells = {f"r* for r = {r}": adjusted[r] for r in followed} | {f"P({r})": chances[r] for r in followed}
            result = {"adjusted_counts": _by_text(adjusted), "probabilities": _by_text(chances)}
            yield from differing(
                solution, Misconception(remark, result | {"unseen_mass": Fraction(sizes[1], divisor)}, cells)
            )

    def _frequencies(self) -> dict[int, int]:
        if bool(self.counts) == bool(self.frequencies):
            raise UsageError("counts, frequencies: exactly one of them is needed", "Give counts, such as {cod = 2}.")
        sizes = +Counter(self.frequencies or self.counts.values())
        if 1 not in sizes:
            raise UsageError("no word occurs once, so nothing is left for unseen ones", "Add one that does.")
        return dict(sorted(sizes.items()))

    def _sizes(self) -> dict[int, Formula]:
        """Each N(r) that is not 0."""
        if not self.counts:
            return {r: premise(f"N({r})", size) for r, size in self._frequencies().items()}
        return {
            r: Formula(f"N({r})", length(Given(tuple(word for word in self.counts if self.counts[word] == r))), size)
            for r, size in self._frequencies().items()
        }

    def _tokens(self, sizes: dict[int, Formula]) -> Formula:
        listed = Formula("tokens", total(Given(r) * size for r, size in sizes.items()))
        if self.tokens is None:
            return listed
        if self.tokens < listed.value or (self.counts and self.tokens != listed.value):
            raise UsageError(f"tokens: the table has {listed.value:,} of them", "Correct it, or leave it out.")
        return premise("tokens", self.tokens)

    def varied(self, random: Random) -> dict[str, Any]:
        """The same values of r, for other numbers of words."""
        if self.counts:
            values = sorted(set(self.counts.values()))
            counts = [*values, *random.choices(list(self.counts.values()), k=len(self.counts) - len(values))]
            varied: dict[str, Any] = {"counts": dict(zip(self.counts, random.sample(counts, len(counts)), strict=True))}
            return varied | ({"tokens": sum(counts)} if self.tokens else {})
        sizes = {r: random.randint((size + 1) // 2, 2 * size) for r, size in self.frequencies.items()}
        added = sum(r * (size - self.frequencies[r]) for r, size in sizes.items())
        return {"frequencies": sizes} | ({"tokens": self.tokens + max(added, 0)} if self.tokens else {})

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """One frequent word brings the sample to a round size."""
        sizes = random.choice([(4, 3, 2), (5, 2, 1), (5, 2, 2), (5, 3, 2), (5, 4, 1), (5, 4, 2), (6, 2, 1), (6, 4, 1)])
        rare = [r for r, size in enumerate(sizes, 1) for _ in range(size)]
        tokens = random.choice([size for size in (20, 25, 30) if size - sum(rare) > 4])
        words = random.sample(random.choice(_TOPICS).split(), len(rare) + 1)
        counts = dict(sorted(zip(words, [*rare, tokens - sum(rare)], strict=True)))
        return {"counts": counts, "unseen": random.choice([2, 5, 10])}


def _by_text(values: dict[int, Any]) -> dict[str, Any]:
    return {str(r): value for r, value in values.items()}
