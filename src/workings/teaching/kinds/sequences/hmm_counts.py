"""Estimating a hidden Markov model from tagged sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.viterbi_working import END, START
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import Given, product, total
from workings.explain.steps import Formula, Omitted, Step, Table, premise
from workings.explain.values import quote, show, show_with_decimal
from workings.tagger.algorithms.hmm import Hmm
from workings.teaching.kinds.mistaken import differing, solved_as
from workings.teaching.kinds.phrases import in_full, paragraph
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about
from workings.treebank import tagset
from workings.treebank.spelling import plain_spelling

Counts = dict[str, Counter[str]]  # by tag, of what follows it or what it emits

_MOST_TAGS, _MOST_WORDS = 20, 200
_NOUNS = ("bears", "cooks", "ducks", "guards", "people", "spies")
_VERB = "help"  # it takes a noun, a bare verb or both
_EITHER = ("fish", "race", "paint", "dance", "park", "shop")
# n and v are a plain noun and verb, and N and V the word that can be either. Each reads as English.
_STATEMENTS = ("nV", "nvn", "nvN", "nvnV", "Nnvn", "nvNn", "NnV", "nvV")
_COMMANDS = ("vn", "vnV", "vV", "vNn", "vNnV", "vnvV")
_SENTENCES = 4


class Tagged(NamedTuple):
    word: str
    tag: str

    def __str__(self) -> str:
        return f"{self.word}/{self.tag}"


def _tagged(sentence: str, field: str) -> list[Tagged]:
    tokens = []
    for token in sentence.split():
        word, _, tag = token.rpartition("/")
        if not (word and tag) or tag in (START, END):
            cure = f"Write each word with its tag, as in dogs/N bark/V. {START} and {END} are added for you."
            raise UsageError(f"{field}: {quote(token)} is not a tagged word", cure)
        tokens.append(Tagged(plain_spelling(word), tag))
    if not tokens:
        raise UsageError(f"{field}: a sentence has no words", "Give each at least one, as in dogs/N.")
    return tokens


def _written(sentence: list[Tagged]) -> str:
    return " ".join(map(str, sentence))


class HmmCounts(Problem):
    """Estimate a hidden Markov model's transitions and emissions by counting in tagged sentences."""

    asks, uses, worth = ("emissions", "probability"), ("end_state", "reduce_fractions"), 6
    corpus: list[Text] = about('sentences such as "dogs/N bark/V"', min_length=1)
    sentence: Text | None = about("a tagged sentence: find its emissions and its probability, not all emissions", None)
    k: Number = about("added to every count", Fraction(0))

    def statement(self) -> list[Step]:
        has_end = self.conventions.end_state
        ends = f"ends with a transition to {END}" if has_end else "stops at its last word, with no end state"
        method = "Use relative frequencies, with no smoothing."
        if self.k:
            method = (
                f"Add {show(self.k)} to the count of every transition, and to that of every word of the corpus with "
                f"every tag. {f'No transition goes from {START} to {END}.' if has_end else ''}"
            )
        return [
            paragraph(
                "Estimate a bigram hidden Markov model from these sentences, in which each word has its tag.",
                f"Each sentence starts at {START} and {ends}.",
                method.strip(),
            ),
            Table("", (), [[_written(sentence)] for sentence in self._sentences()]),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "emissions":
            word, _, tag = key.rpartition("/")
            return f"the emission probability P({show(word)} | {show(tag)})"
        if name == "transitions":
            before, after = key.split()
            return f"the transition probability P({show(after)} | {show(before)})"
        return f"the joint probability of the words and tags {in_full(self.sentence or '')}"

    def solve(self) -> Solution:
        require_range(0, 1000, k=float(self.k))
        moves, emitted = self._counts()
        move_counts, transitions = self._estimates("Transitions counted", moves, "c({} {})")
        emission_counts, emissions = self._estimates("Emissions counted", emitted, "c({1}/{0})")
        following = list(dict.fromkeys(after for _, after in transitions))
        rows: list[Any] = [[before, *(transitions.get((before, after), "") for after in following)] for before in moves]
        table = Table("P(the column's tag | the row's tag)", ["from", *following], rows)

        asked = {str(token): emissions[token.tag, token.word] for token in self._asked_tokens(emitted)}
        steps: list[Step] = [move_counts, table, emission_counts, *asked.values(), Omitted("", [*emissions.values()])]
        conclusion: dict[str, Any] = {"transitions": {" ".join(pair): p for pair, p in transitions.items()}}
        conclusion["emissions"] = asked
        if not self.sentence:
            return Solution(conclusion, steps, table, answer="Each probability is a count's share of its row.")
        tokens = _tagged(self.sentence, "sentence")
        path = [START, *(token.tag for token in tokens), END]
        factors = [transitions[pair] for pair in pairwise(path) if pair in transitions]
        joint = Formula("P(words, tags)", product([*factors, *(asked[str(token)] for token in tokens)]))
        answer = f"{quote(self.sentence)} has the probability {show_with_decimal(joint.value)}."
        return Solution(conclusion | {"probability": joint}, [*steps, joint], table, answer=answer)

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        if self.conventions.end_state:
            endless = self.conventions.model_copy(update={"end_state": False})
            yield from solved_as(self, solution, f"You left out the transitions to {END}.", conventions=endless)
        if self.k:
            yield from solved_as(self, solution, f"You did not add {show(self.k)} to the counts.", k=Fraction(0))
        emitted = self._counts()[1]
        shares = {
            str(token): Fraction(emitted[token.tag][token.word], sum(row[token.word] for row in emitted.values()))
            for token in self._asked_tokens(emitted)
        }
        remark = "You found P(tag | word). An emission is P(word | tag): divide by the count of the tag."
        yield from differing(solution, Misconception(remark, {"emissions": shares}))

    def _sentences(self) -> list[list[Tagged]]:
        return [_tagged(sentence, "corpus") for sentence in self.corpus]

    def _counts(self) -> tuple[Counts, Counts]:
        """The transitions and the emissions. Each row has all that is possible, if only with the count 0."""
        sentences = self._sentences()
        tokens = [token for sentence in sentences for token in sentence]
        words, tags = sorted({token.word for token in tokens}), sorted({token.tag for token in tokens})
        if len(tags) > _MOST_TAGS or len(words) > _MOST_WORDS:
            raise UsageError(f"corpus: it has over {_MOST_TAGS} tags or {_MOST_WORDS} different words", "Shorten it.")
        text = tagset.Text.of([[token.word for token in sentence] for sentence in sentences])
        gold = np.array([tags.index(token.tag) for token in tokens], np.int32)
        model = Hmm.train(text, gold, tagset.Tagset(["tag"], [(tag,) for tag in tags]), order=2)

        *after_tags, after_start = model.ngrams[0].tolist()
        following = [*tags, END] if self.conventions.end_state else tags
        moves = {START: Counter(dict(zip(tags, after_start, strict=False)))}
        for tag, row in zip(tags, after_tags, strict=True):
            moves[tag] = Counter(dict(zip(following, row, strict=False)))
        emitted = {tag: Counter(dict.fromkeys(words, 0)) for tag in tags}
        for word, number, count in model.emissions.counts:
            emitted[tags[number]][word] = count
        return moves, emitted

    def _estimates(self, caption: str, counts: Counts, name: str) -> tuple[Table, dict[tuple[str, str], Formula]]:
        """The table of the counts, and by row and column each one's probability. `name` is a count's, from both."""
        columns, rows, estimates = list(dict.fromkeys(key for row in counts.values() for key in row)), [], {}
        for tag, row in counts.items():
            if not (row.total() or self.k):
                cause = f"corpus: no tag follows {show(tag)}, so its transitions are 0/0"
                raise UsageError(cause, "Keep the end state, give a k, or add a sentence.")
            cells = {key: premise(name.format(tag, key), count) for key, count in row.items()}
            added = Formula(name.format(tag, "any"), total(cells.values()))
            rows.append([tag, *map(cells.get, columns), added])
            for key, count in cells.items():
                share = (count + self.k) / (added + Given(self.k) * len(row)) if self.k else count / added
                estimates[tag, key] = Formula(f"P({key} | {tag})", share)
        return Table(caption, ["tag", *columns, "in all"], rows, has_lines=False), estimates

    def _asked_tokens(self, emitted: Mapping[str, Counter[str]]) -> list[Tagged]:
        if not self.sentence:
            return [Tagged(word, tag) for tag, row in emitted.items() for word, count in row.items() if count]
        tokens = _tagged(self.sentence, "sentence")
        for word, tag in tokens:
            require_choice("tag of the corpus", tag, emitted)
            require_choice("word of the corpus", word, emitted[tag])
        return tokens

    def varied(self, random: Random) -> dict[str, Any]:
        """The same tagged words, drawn anew into the corpus's sequences of tags; or else with a sentence twice."""
        sentences = self._sentences()
        tokens = [token for sentence in sentences for token in sentence]
        for _ in range(100):
            shapes = [random.choice(sentences) if random.random() < 0.5 else sentence for sentence in sentences]
            corpus = [
                [random.choice([other for other in tokens if other.tag == token.tag]) for token in shape]
                for shape in shapes
            ]
            if {token for sentence in corpus for token in sentence} == set(tokens):
                return {"corpus": list(map(_written, corpus))}
        return {"corpus": list(map(_written, [*sentences[1:], sentences[0], random.choice(sentences)]))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """Every transition is seen, and so is one word with both tags."""
        commands = random.randrange(1, _SENTENCES)  # drawn once, as the search below would favour one number
        while True:
            noun, either = random.choice(_NOUNS), random.choice(_EITHER)
            words = {"n": noun, "v": _VERB, "N": either, "V": either}
            patterns = [*random.sample(_STATEMENTS, _SENTENCES - commands), *random.sample(_COMMANDS, commands)]
            random.shuffle(patterns)
            corpus = [[Tagged(words[slot], slot.upper()) for slot in pattern] for pattern in patterns]
            moves = {pair for pattern in patterns for pair in pairwise([START, *pattern.upper(), END])}
            if len(moves) == 8 and len({token for sentence in corpus for token in sentence}) == 4:
                fields: dict[str, Any] = {"corpus": list(map(_written, corpus)), "sentence": f"{noun}/N {either}/V"}
                if HmmCounts(kind="hmm-counts", **fields).solve().result["probability"].denominator <= 200:
                    return fields
