"""Splitting a text into words, and the growth of its vocabulary."""

import math
import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import regex

from workings.core.errors import UsageError
from workings.explain.expression import ADD, Operator, exp, length, ln, total
from workings.explain.steps import Formula, Listing, Note, Omitted, Step, Table, premise
from workings.explain.values import show
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import in_full, paragraph
from workings.teaching.kinds.tokenizers.subword_steps import numbered
from workings.teaching.problems.problem import Count, Misconception, Problem, Solution, Text, about
from workings.words.patterns import compile_pattern
from workings.words.power_laws import PowerLaw
from workings.words.splitting import Words

_OPENINGS = ("It's", "She's got", "They don't sell", "We'll take", "Isn't it", "I'd like", "Dr. Lee's seen")
_THINGS = ("a well-known U.S. brand", "a $3.50 e-book", "rock'n'roll LPs", "a mid-1990s hi-fi", "a 4.5-star B&B")
_ENDINGS = (" (really).", ", too!", " at 9:30.", " and/or tea?", "...", ", e.g. this.")
_PATTERNS = (r"\w+(?:-\w+)*|'\w+|[^\w\s]", r"\w+|[^\w\s]", r"\w+|[^\w\s]+", r"\d+\.\d+|\w+|[^\w\s]", r"[A-Za-z]+|\d+")
_CLASSES = {
    r"\w": "a letter, a digit or _",
    r"\d": "a digit",
    r"\s": "white space",
}
_RECURSION = re.compile(r"\(\?(?:R|[-+]?\d|&|P[>&])")
_MOST_SECONDS = 0.5


def _require_quick(pattern: str, text: str) -> None:
    """A pattern that calls itself can fill the memory well within the time allowed."""
    cure = "Give a simple regular expression."
    if _RECURSION.search(re.sub(r"\\.", "_", pattern)):
        raise UsageError("pattern: it calls itself or one of its groups", cure)
    try:
        compile_pattern(pattern).findall(text, timeout=_MOST_SECONDS)
    except UsageError as error:
        raise UsageError(f"pattern: {error.cause}", error.cure) from None
    except (TimeoutError, MemoryError):
        raise UsageError("pattern: it timed out, as there are too many ways to try it", cure) from None


Sizes = list[tuple[Formula, Formula]]  # tokens and types


def _matches(pattern: str, text: str) -> tuple[str, ...]:
    """In the form that a model sees, such as with a straight apostrophe for a curly one."""
    form = Words(pattern=pattern).form
    return tuple(filter(None, (form(match[0]) for match in regex.finditer(pattern, text))))


def _between_white_space(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _to_nine_places(number: float) -> float:
    return round(number, 9)


matches, between_white_space = Operator("matches", _matches), Operator("split", _between_white_space)
rounded = Operator("rounded", _to_nine_places)


class WordSplit(Problem):
    """Split the text by the pattern, and count the tokens. Count them also when only white space splits it."""

    asks, worth = ("tokens", "count"), 2
    text: Text = about("a sentence")
    pattern: Text = about("a regular expression whose matches are the tokens", r"\w+(?:-\w+)*|'\w+|[^\w\s]")

    def statement(self) -> list[Step]:
        signs = [f"{sign} is {meaning}" for sign, meaning in _CLASSES.items() if sign in self.pattern]
        return [
            Note(f"Tokenise {in_full(self.text)} with this regular expression."),
            Listing("", [self.pattern]),
            paragraph(
                "Matches are found from left to right, and at each place the first alternative that fits is taken.",
                "Each match is a token, and what no match covers is dropped.",
                f"Here {'; '.join(signs)}." if signs else "",
            ),
        ]

    def usual_asks(self) -> Sequence[str]:
        """Tokens that hold white space cannot be written with spaces between them."""
        tokens = _matches(self.pattern, self.text)
        can_be_listed = tokens and all(token.split() == [token] for token in tokens)
        return self.asks if can_be_listed else ("count", "count_by_whitespace")

    def label(self, name: str, key: Any = "") -> str:
        return {
            "tokens": "the tokens, with spaces between them",
            "count": "the number of tokens",
            "count_by_whitespace": "the number of tokens if only white space splits the text",
        }[name]

    def solve(self) -> Solution:
        _require_quick(self.pattern, self.text)
        tokens = Formula("tokens", matches(self.pattern, self.text), Words(pattern=self.pattern).split(self.text))
        plain = Formula("tokens by white space", between_white_space(self.text))
        count, plain_count = Formula("count", length(tokens)), Formula("count by white space", length(plain))
        steps: list[Step] = [
            Omitted("Each match of the pattern is a token, and what no match covers is dropped.", [tokens, plain]),
            numbered("By the pattern", tokens.value),
            numbered("By white space", plain.value),
            count,
            plain_count,
        ]
        answer = f"The count of tokens is {count.value} by the pattern, and {plain_count.value} by white space."
        return Solution({"tokens": tokens, "count": count, "count_by_whitespace": plain_count}, steps, answer=answer)

    def varied(self, random: Random) -> dict[str, Any]:
        """As many words, some of them replaced by others that are hard to split."""
        others = " ".join([*_OPENINGS, *_THINGS]).split()
        words = [random.choice(others) if random.random() < 0.3 else word for word in self.text.split()]
        return {"text": " ".join(words)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        opening, thing, ending = map(random.choice, (_OPENINGS, _THINGS, _ENDINGS))
        return {"text": f"{opening} {thing}{ending}", "pattern": random.choice(_PATTERNS)}


class Heaps(Problem):
    """Fit Heaps's law, types = K × tokens^β, by least squares on the logarithms."""

    asks, worth = ("beta", "k"), 3
    sizes: list[tuple[Count, Count]] = about("pairs of tokens and types", min_length=2)

    def statement(self) -> list[Step]:
        method = "to both measurements" if len(self.sizes) == 2 else "by least squares of ln V on ln N"
        return [
            Note(f"Heaps's law says that N tokens of text have V = K × N^β different words. Fit it {method}."),
            Table("", ("tokens, N", "different words, V"), self.sizes),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return "the factor K" if name == "k" else "the exponent β"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        k, beta = solution.result["k"], solution.result["beta"]
        if k > 0:
            yield Misconception("That is ln K, where the line of the logarithms starts.", {"k": math.log(k)})
            yield Misconception("That is log10 K, where the line of the logarithms starts.", {"k": math.log10(k)})
        if beta:
            remark = "You divided the change in log N by that in log V. The slope is the other way up."
            yield from differing(solution, Misconception(remark, {"beta": 1 / beta}))

    def solve(self) -> Solution:
        law = PowerLaw._fit(*np.transpose(self.sizes)) if len({tokens for tokens, _ in self.sizes}) > 1 else None
        if law is None:
            raise UsageError("sizes: all have the same number of tokens", "Give at least two different ones.")
        sizes = [
            (premise(f"tokens({number})", tokens), premise(f"types({number})", types))
            for number, (tokens, types) in enumerate(self.sizes, 1)
        ]
        steps, beta, k = (_through_two_points if len(sizes) == 2 else _by_least_squares)(sizes, law)
        results = {"k": Formula("K, rounded", rounded(k)), "beta": Formula("β, rounded", rounded(beta))}
        steps += [beta, k, Omitted("", list(results.values()))]
        return Solution(results, steps, answer=f"The fit is types = {show(k.value)} × tokens^{show(beta.value)}.")

    def varied(self, random: Random) -> dict[str, Any]:
        """The same numbers of tokens, with a vocabulary that is smaller and grows more slowly."""
        factor, slowing = random.uniform(0.6, 1), random.uniform(0.9, 1)
        return {"sizes": [[tokens, math.ceil(factor * types**slowing)] for tokens, types in self.sizes]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The sizes are perfect powers, so that K is whole and β a simple fraction. A small β has a larger K."""
        top, bottom = random.choice([(1, 2), (2, 3), (2, 5), (3, 4), (3, 5)])
        base, k = 100 if bottom == 2 else 10, random.randint(2, 9) * (5 if 2 * top <= bottom else 1)
        roots = (base, base * random.randint(2, 4))
        return {"sizes": [[root**bottom, k * root**top] for root in roots]}


def _through_two_points(sizes: Sizes, law: PowerLaw) -> tuple[list[Step], Formula, Formula]:
    """The steps that lead up to β and K, and those two."""
    (tokens, types), (later_tokens, later_types) = sizes
    beta = Formula("β", ln(later_types / types) / ln(later_tokens / tokens), law.exponent)
    k = Formula("K", types / tokens**beta, law.factor)
    method = "Divide one measurement's equation by the other's, and K drops out: V₂ / V₁ = (N₂ / N₁)^β."
    return [Table("", ("tokens, N", "types, V"), sizes, has_lines=False), Note(method)], beta, k


def _by_least_squares(sizes: Sizes, law: PowerLaw) -> tuple[list[Step], Formula, Formula]:
    xs = [Formula(f"x({number})", ln(tokens)) for number, (tokens, _) in enumerate(sizes, 1)]
    ys = [Formula(f"y({number})", ln(types)) for number, (_, types) in enumerate(sizes, 1)]
    n = premise("number of sizes", len(sizes))
    mean_x, mean_y = Formula("mean of x", total(xs) / n), Formula("mean of y", total(ys) / n)
    # ADD keeps a term that comes to 0, so that there is one for each size.
    covariation = ADD(*((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True)))
    beta = Formula("β", covariation / ADD(*((x - mean_x) ** 2 for x in xs)), law.exponent)
    k = Formula("K", exp(mean_y - beta * mean_x), law.factor)
    method = "β is Σ (x − mean) × (y − mean) over Σ (x − mean)², and the line goes through the means."
    rows = [(*size, x, y) for size, x, y in zip(sizes, xs, ys, strict=True)]
    table = Table("", ("tokens", "types", "x = ln tokens", "y = ln types"), rows, has_lines=False)
    return [table, n, mean_x, mean_y, Note(method)], beta, k
