"""Splitting words with a given vocabulary: by the longest match, or by a unigram model."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.algorithms.viterbi_working import PROBABILITIES, SCORES
from workings.core.errors import UsageError, require_range
from workings.core.exact import ExactDecimal
from workings.documents.chunk import as_bytes
from workings.explain.expression import Given, Symbol, argmax, over
from workings.explain.steps import Formula, Note, Omitted, Rule, Step, Table
from workings.explain.values import Quoted, quote, show, show_with_decimal
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import in_full, listed, paragraph
from workings.teaching.kinds.tokenizers import typed_words
from workings.teaching.kinds.tokenizers.subword_steps import key_to, splits_in_words, undrawn_steps, word_sections
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about
from workings.tokenizer.algorithms.unigram import Unigram
from workings.tokenizer.description import Description
from workings.tokenizer.word_working import joined, signs_in, spaced

_STEMS = ("lock", "load", "pack", "fold", "wind", "bolt", "mask", "seal", "hook", "roll")
_WORDS = ("seats", "stand", "notes", "train", "reads", "slots", "tones", "plant", "stone", "rains", "tests", "onion")
_MOST_TIES = 2000
_LEAST_LOG, _LOG_OF_NO_TOKEN = -1000, -1e6  # a word of the first is still likelier than one character of the second


class LongestMatch(Problem):
    """Split each word by the longest token that matches, from the left, without going back. A dead end makes the whole
    word [UNK].
    """

    asks, worth = ("tokens",), 3
    vocabulary: list[Text] = about("the tokens", min_length=1)
    marker: str = about("what opens a token inside a word; may be empty", "##")
    words: list[Text] = about("those to split", min_length=1)

    def statement(self) -> list[Step]:
        marker = show(self.marker)
        marking = (
            f"A token with {marker} fits only inside a word, and one without only at its start. Write the {marker}."
        )
        return [
            Note(f"A tokeniser has the vocabulary {listed(map(in_full, self.vocabulary))}."),
            paragraph(
                "It splits a word from the left, each time taking the longest token that fits, and never goes back.",
                marking if self.marker else "",
                f"If no token fits at some place, the whole word becomes {typed_words.UNKNOWN}.",
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return f"the tokens of {in_full(key)}"

    def solve(self) -> Solution:
        has_phrases = any(" " in token for token in self.vocabulary)
        parts = {text: [text] if has_phrases else text.split() for text in self.words}
        words = {
            word: typed_words.split_by_longest_match(self.vocabulary, self.marker, word)
            for text in self.words
            for word in parts[text]
        }
        tokens = {
            text: Formula(f"split of {quote(text)}", joined(*(words[word].tokens for word in parts[text])))
            for text in self.words
        }
        rule = "At each place, the longest token that fits is taken."
        found = [token for split in tokens.values() for token in split.value]
        steps = [
            Omitted(rule, [*undrawn_steps(words), *tokens.values()]),
            *word_sections(words),
            *key_to(signs_in(found, marker=self.marker, unknown=typed_words.UNKNOWN)),
        ]
        return Solution({"tokens": tokens}, steps, answer=f"{splits_in_words(tokens)}.")

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        splits = solution.result["tokens"].items()
        bare = {word: [token.removeprefix(self.marker) for token in tokens] for word, tokens in splits}
        remark = f"You left out the {show(self.marker)} of the tokens inside the word."
        yield from differing(solution, Misconception(remark, {"tokens": bare}))

    def varied(self, random: Random) -> dict[str, Any]:
        inner = [token.removeprefix(self.marker) for token in self.vocabulary if token.startswith(self.marker)]
        starts = [token for token in self.vocabulary if not (self.marker and token.startswith(self.marker))]
        words = [random.choice(starts or inner) + "".join(random.choices(inner or starts, k=2)) for _ in self.words]
        return {"words": words}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """In one word, a long first token cuts into the stem."""
        (cut, whole), (greedy, plain) = random.sample(_STEMS, 2), random.sample(["un", "re"], 2)
        endings, place = ["ed", "er", "s", "ing"], random.randint(2, 3)
        inner = {cut, whole, whole[:2], cut[1:place], cut[place:], "e", *endings}
        return {
            "vocabulary": [*sorted([greedy, plain, greedy + cut[0], whole]), *(f"##{part}" for part in sorted(inner))],
            "words": random.sample([greedy + cut + random.choice(endings), plain + whole + random.choice(endings)], 2),
        }


class UnigramTokenizer(Problem):
    """Split the word into the tokens whose probabilities have the highest product, by Viterbi's algorithm."""

    asks, varies, worth = ("tokens", "probability", "log_probability"), ("probabilities", "log_probabilities"), 5
    word: Annotated[str, Field(min_length=1, max_length=40)] = about("the one to split")
    probabilities: dict[Text, Number] = about("each token's", {})
    log_probabilities: dict[Text, Number] = about("in place of those: their logarithms, in any base", {})

    def statement(self) -> list[Step]:
        measure, joint = self._measure, "product" if self.probabilities else "sum"
        return [
            Note(
                f"A unigram tokeniser has the tokens below. The {measure} of a split is the {joint} of those of its "
                f"tokens. Find the most probable split of {in_full(self.word)}. Here best(j) is the highest {measure} "
                "of a split of its first j characters."
            ),
            Table("", ("token", measure), [(Quoted(token), score) for token, score in self._scores.items()]),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return "the tokens of the most probable split" if name == "tokens" else f"the {self._measure} of that split"

    def solve(self) -> Solution:
        scoring, best, choices = PROBABILITIES if self.probabilities else SCORES, dict[int, Formula](), {}
        for end, starts in self._lattice().items():
            ways = {
                Quoted(self.word[start:end]): scoring.join(
                    [*([best[start]] if start else []), Given(self._scores[self.word[start:end]])]
                )
                for start in starts
            }
            best[end] = Formula(f"best({end})", scoring.best(ways.values()))
            choices[end] = ways
        last = {end: Formula(f"last token({end})", argmax(ways)) for end, ways in choices.items()}
        path, end = list[Formula](), len(self.word)
        while end:
            path.insert(0, last[end])
            end -= len(last[end].value)

        rows = [(Quoted(self.word[:end]), cell) for end, cell in best.items()]
        table = Table("The best split of each prefix", ("first j characters", "best(j)"), rows)
        way = scoring.join([Symbol("best(i)"), Symbol(f"the {self._measure} of the token from i to j")])
        steps: list[Step] = [
            Rule("best(j)", over("max", "i", way)),
            table,
            Note("The tokens are found from the end."),
            *path[::-1],
        ]
        whole = best[len(self.word)]
        answer = (
            f"{quote(self.word)} is {spaced(token.value for token in path)}, "
            f"with the {self._measure} {show_with_decimal(whole.value)}."
        )
        winners = {end: [t for t, way in ways.items() if way.value == best[end].value] for end, ways in choices.items()}
        conclusion = {"tokens": path, self._measure.replace(" ", "_"): whole}
        return Solution(conclusion, steps, table, {"tokens": _all_splits(winners)}, answer)

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        greedy = list(typed_words.split_by_longest_match(self._scores, "", self.word).tokens.value)
        if greedy not in solution.others["tokens"] and greedy != [typed_words.UNKNOWN]:
            remark = "You took the longest token at each place. A unigram tokeniser compares whole splits."
            yield Misconception(remark, {"tokens": greedy})
        if self.probabilities:
            sums = {0: Fraction(1)}
            for end, starts in self._lattice().items():
                sums[end] = sum((sums[start] * self._scores[self.word[start:end]] for start in starts), Fraction())
            cells = {f"best({end})": added for end, added in sums.items()}
            remark = "You added the probabilities of the splits. Keep only the highest."
            yield from differing(solution, Misconception(remark, {"probability": sums[len(self.word)]}, cells))

    @property
    def _measure(self) -> str:
        return "probability" if self.probabilities else "log probability"

    @property
    def _scores(self) -> Mapping[str, Fraction]:
        return self.probabilities or self.log_probabilities

    def _logs(self) -> dict[str, float]:
        if bool(self.probabilities) == bool(self.log_probabilities):
            cure = "Give probabilities, such as {a = 0.1, ab = 0.05}."
            raise UsageError("probabilities, log_probabilities: exactly one of them is needed", cure)
        require_range(0, 1, **{f"probabilities.{token}": float(p) for token, p in self.probabilities.items()})
        logs = {token: float(log) for token, log in self.log_probabilities.items()}
        require_range(_LEAST_LOG, 0, **{f"log_probabilities.{token}": log for token, log in logs.items()})
        return logs or {token: math.log(p) for token, p in self.probabilities.items() if p}

    def _lattice(self) -> dict[int, list[int]]:
        """For each place that some split reaches, where its last token can start. The tokeniser's choice is first."""
        logs = self._logs()
        scores = dict.fromkeys(self.word, _LOG_OF_NO_TOKEN) | logs
        description = Description({"type": "Unigram", "unk_id": 0}, list(scores), scores=np.array([*scores.values()]))
        search = Unigram(description, list(scores)).search(as_bytes(self.word))
        places = {len(as_bytes(self.word[:place])): place for place in range(len(self.word) + 1)}
        lattice: dict[int, list[int]] = {}
        for edge in sorted(search.edges, key=lambda edge: (edge.end, edge.start != search.starts[edge.end])):
            start, end = places[edge.start], places[edge.end]
            if self.word[start:end] in logs and (not start or start in lattice):
                lattice.setdefault(end, []).append(start)
        if len(self.word) not in lattice:
            raise UsageError(f"word: the tokens cannot spell {quote(self.word)}", "Add a token for each character.")
        return lattice

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """One split is the best, and it has both short and long tokens."""
        while True:
            word = random.choice(_WORDS)
            pairs = [word[:2], *random.sample([word[1:3], word[2:4], word[3:]], 2)]
            chances: dict[str, Any] = {
                letter: ExactDecimal(random.choice([5, 10, 10, 20]), 100) for letter in sorted(set(word))
            }
            chances |= {pair: ExactDecimal(random.choice([5, 8, 20, 30, 40]), 1000) for pair in pairs}
            start = random.randrange(3)
            chances[word[start : start + 3]] = ExactDecimal(random.randint(1, 6), 1000)
            solution = UnigramTokenizer(kind="unigram-tokenizer", word=word, probabilities=chances).solve()
            if len(solution.others["tokens"]) == 1 and 2 < len(solution.result["tokens"]) < len(word):
                return {"word": word, "probabilities": chances}


def _all_splits(last_tokens: Mapping[int, list[Quoted]]) -> list[list[str]]:
    """Of the whole word, from the tokens that can end a best split of each prefix."""
    splits: dict[int, list[list[str]]] = {0: [[]]}
    for end, tokens in last_tokens.items():
        splits[end] = [[*before, token] for token in tokens for before in splits[end - len(token)]][:_MOST_TIES]
    return splits[max(splits)]
