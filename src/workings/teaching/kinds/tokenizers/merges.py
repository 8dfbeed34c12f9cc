"""Learning a vocabulary by merging pairs: BPE and WordPiece."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import Field

from workings.core.errors import UsageError, require_range
from workings.core.sizes import counted
from workings.explain.expression import MAX, Given, Operator, sequence
from workings.explain.steps import Formula, Note, Omitted, Place, Step, Table
from workings.explain.values import Quoted, show
from workings.teaching.kinds.mistaken import differing, solved_as
from workings.teaching.kinds.phrases import in_full, paragraph
from workings.teaching.kinds.tokenizers import typed_words
from workings.teaching.kinds.tokenizers.subword_steps import key_to, splits_in_words, undrawn_steps, word_sections
from workings.teaching.problems.problem import Misconception, Problem, Solution, Text, about
from workings.tokenizer.bpe_working import BpeExplainer
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.training.history import Candidate, History
from workings.tokenizer.training_working import merge_steps
from workings.tokenizer.word_working import WordWorking, signs_in
from workings.tokenizer.wordpiece_working import WordPieceExplainer

WordCounts = dict[Annotated[str, Field(min_length=1, max_length=80)], Annotated[int, Field(ge=1, le=10_000)]]

_MOST_WORDS_FOLLOWED, _MOST_MERGES, _BYTES = 40, 100, 256
_FAMILIES = (
    "low slow owl owls wool sow lows slot lot tow",
    "tan ant ants pan pant nap span pants tap snap",
    "hug pug pun bun hugs bug buns sun snug hub",
    "ring sing grin rig sin rings grins sign gin rigs",
    "eat tea seat east sea teas ate set test seas",
    "car cart art rat cat tar arc scar star cats",
    "ten net nest sent tent tens nets send end dent",
)
_ABOUT_TIES = "Of pairs that tie, take the first in Unicode order, by the left symbol and then the right."

as_a_merge = Operator("as a merge", "+".join)


def _score(candidate: Candidate) -> Fraction:
    score = Fraction(candidate.uses.total)
    for half in candidate.uses_of_halves:
        score /= half.total
    return score


def _has_tie(history: History) -> bool:
    scores = (list(map(_score, merge.candidates)) for merge in history.merges)
    return any(best in others for best, *others in scores)


class Bpe(Problem):
    """Learn merges from the counted words, and apply them. Pairs are counted inside words. An end mark, if there is
    one, is each word's last symbol. Of tied pairs, the first by code points wins. Write a merge as a+b.
    """

    asks: ClassVar[tuple[str, ...]] = ("merges", "tokens", "size", "number_of_merges")
    varies, worth = ("counts",), 6
    marker: ClassVar[str] = ""
    measure: ClassVar[str] = "count"
    counts: WordCounts = about("each word's count; without any, only the size of a vocabulary over bytes is found", {})
    merges: Annotated[int, Field(ge=1, le=10**6)] | None = about("the most to learn", None)
    vocab_size: Annotated[int, Field(ge=1, le=10**7)] | None = about(
        "in place of merges: the size to stop at, with the first symbols counted", None
    )
    encode: list[Text] = about("words to split with them", [])
    end_mark: Annotated[str, Field(max_length=10)] | None = about(
        "a symbol that ends each word, such as _ or </w>; by default, the one that is typed on the words", None
    )

    def statement(self) -> list[Step]:
        if not self.counts:
            extent = f"learns {counted(self.merges, 'merge')}" if self.merges else f"has {show(self.vocab_size)} tokens"
            return [Note(f"A byte-level BPE tokeniser {extent}. It has no special tokens.")]
        _, history = self._learned()
        runs_out = len(history.merges) < history.length
        goal = f"Make {counted(self.merges or 0, 'merge')}."
        if self.vocab_size:
            goal = f"Stop when the vocabulary has {self.vocab_size:,} tokens, the symbols that you start with included."
        end_mark = f"Each word ends in the symbol {show(self._end_mark)}." if self._end_mark else ""
        rows = [(" ".join(map(in_a_working, symbols)), count) for symbols, count in self._spellings().items()]
        return [
            paragraph(self._introduction(), end_mark),
            Table("", ("word", "count"), rows),
            paragraph(
                self._rule(),
                _ABOUT_TIES if _has_tie(history) else "",
                goal,
                "Stop sooner if no pair is left." if runs_out else "",
                self._about_encoding() if self.encode else "",
            ),
        ]

    def _introduction(self) -> str:
        return "Train byte-pair encoding (BPE) on these words, which start split into their characters."

    def _rule(self) -> str:
        return (
            "Each step merges the most frequent pair of neighbouring symbols inside words, where a word counts as "
            "often as the table says. Write a merge as a+b."
        )

    def _about_encoding(self) -> str:
        end = ", with its end mark," if self._end_mark else ""
        return f"To split a new word, start from its characters{end} and apply the merges in the order learned."

    def label(self, name: str, key: Any = "") -> str:
        return {
            "merges": "the merges, in order",
            "scores": f"the {self.measure} of each merged pair, in order",
            "tokens": f"the tokens of {in_full(key)}",
            "size": "the size of its vocabulary",
            "number_of_merges": "the number of merges",
        }[name]

    def varied(self, random: Random) -> dict[str, Any]:
        if self.counts:
            return super().varied(random)
        merges = self.merges or max((self.vocab_size or 0) - _BYTES, 1)
        merges = random.randint(merges // 2 + 1, 2 * merges + 10)
        return {"merges": merges} if self.merges else {"vocab_size": _BYTES + merges}

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"the {'pair' if column == 1 else self.measure} of merge {row + 1}"

    def solve(self) -> Solution:
        if (self.merges is None) == (self.vocab_size is None):
            raise UsageError("merges, vocab_size: exactly one of them is needed", "Add a line such as merges = 3.")
        if not self.counts:
            return self._over_bytes()
        learned, history = self._learned()
        steps, undrawn, pairs, _ = merge_steps(history.merges)
        merges = [Formula(f"{pair.name}, as written", as_a_merge(pair)) for pair in pairs]
        scores = list(map(self._winning_score, pairs))
        conclusion: dict[str, Any] = {"merges": merges, "scores": scores}
        if not merges:
            none = Formula("merges", sequence(pairs))
            conclusion, undrawn = {"merges": none, "scores": none}, [none]
        answer = f"The merges are {', '.join(show(merge.value) for merge in merges)}" if merges else "Nothing is merged"

        words = {word: self._split(learned, word) for word in self.encode}
        if words:
            conclusion["tokens"] = {word: working.tokens for word, working in words.items()}
            answer += f". Then {splits_in_words(conclusion['tokens'])}"
        ending = "No pair is left to merge." if len(merges) < history.length else ""
        steps = [*self._room(), *steps, Omitted(ending, [*undrawn, *merges, *scores, *undrawn_steps(words)])]
        if words:
            steps += [*(WordPieceExplainer if self.marker else BpeExplainer).rule, *word_sections(words)]
        tokens = [*map(in_a_working, learned.spellings), *(token for w in words.values() for token in w.tokens.value)]
        signs = signs_in(tokens, marker=self.marker, unknown=typed_words.UNKNOWN * bool(self.marker))
        steps += key_to(signs | ({self._end_mark: "the end of a word"} if self._end_mark else {}))
        return Solution(conclusion, steps, self._table(merges, scores), answer=answer + ".")

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        remark = "You counted each word once. It counts as often as the table says."
        yield from solved_as(self, solution, remark, counts=dict.fromkeys(self.counts, 1))
        if self.counts and self.vocab_size:
            remark = "You made as many merges as the vocabulary has tokens. The first symbols are in it too."
            yield from solved_as(self, solution, remark, merges=self.vocab_size, vocab_size=None)
        if not self.counts:
            result = {"size": self.merges, "number_of_merges": self.vocab_size}
            yield from differing(solution, Misconception(f"You left out the {_BYTES} tokens for the bytes.", result))

    def _table(self, merges: list[Formula], scores: list[Formula]) -> Table | None:
        """None where its rows would tell how many merges there is room for."""
        rows = [(str(number), *cells) for number, cells in enumerate(zip(merges, scores, strict=True), 1)]
        return Table("The merges", ("merge", "pair", self.measure), rows) if self.merges and rows else None

    def _winning_score(self, pair: Formula) -> Formula:
        return Formula(f"{self.measure} of {pair.name}", MAX(*pair.references()))

    def _over_bytes(self) -> Solution:
        note = Note(f"There is a token for each of the {_BYTES} bytes, and each merge adds one.")
        if self.merges:
            size = Formula("size", Given(_BYTES) + Given(self.merges))
            return Solution({"size": size}, [note, size], answer=f"The vocabulary has {size.value:,} tokens.")
        require_range(_BYTES, 10**7, vocab_size=self.vocab_size)
        merges = Formula("number of merges", Given(self.vocab_size) - Given(_BYTES))
        return Solution(
            {"number_of_merges": merges}, [note, merges], answer=f"It has {counted(merges.value, 'merge')}."
        )

    @property
    def _end_mark(self) -> str:
        return typed_words.typed_end_mark(list(self.counts)) if self.end_mark is None else self.end_mark.strip()

    def _spellings(self) -> Counter[typed_words.Spelling]:
        counts = Counter[typed_words.Spelling]()
        for word, count in self.counts.items():
            counts[typed_words.symbols_of(word, self._end_mark, self.marker)] += count
        return counts

    def _alphabet(self) -> list[Quoted]:
        return sorted({Quoted(in_a_working(symbol)) for word in self._spellings() for symbol in word})

    def _room(self) -> list[Step]:
        if not self.vocab_size:
            return []
        alphabet = self._alphabet()
        return [
            Note(
                f"The vocabulary starts with {counted(len(alphabet), 'symbol')}: {' '.join(map(show, alphabet))}. "
                f"That leaves room for {counted(self.vocab_size - len(alphabet), 'merge')}."
            )
        ]

    def _learned(self) -> tuple[typed_words.Learned, History]:
        symbols = len(self._alphabet())
        require_range(1, _MOST_MERGES, merges=self.merges)
        if self.vocab_size and not symbols < self.vocab_size <= symbols + _MOST_MERGES:
            cure = f"Give a size from {symbols + 1} to {symbols + _MOST_MERGES}."
            raise UsageError(f"vocab_size: the words start with {symbols} symbols, and each merge adds one", cure)
        merges = self.vocab_size - symbols if self.vocab_size else self.merges or 0
        history = History(merges, few_words=_MOST_WORDS_FOLLOWED)
        return typed_words.learn(self._spellings(), merges, self.marker, history), history

    def _split(self, learned: typed_words.Learned, word: str) -> WordWorking:
        return learned.split_by_bpe(word, typed_words.symbols_of(word, self._end_mark))

    def _suits_an_exam(self) -> bool:
        """No merge is decided by a tie or has a long score, and each new word comes out in several tokens."""
        learned, history = self._learned()
        if _has_tie(history) or any(_score(merge.candidates[0]).denominator > 30 for merge in history.merges):
            return False
        splits = {word: self._split(learned, word).tokens.value for word in self.encode}
        return all(1 < len(tokens) < len(word) for word, tokens in splits.items())

    @classmethod
    def _drawn(cls, random: Random, merges: int, families: int) -> dict[str, Any]:
        while True:
            new, *words = random.sample(" ".join(random.sample(_FAMILIES, families)).split(), 6)
            fields = {"counts": {word: random.randint(1, 7) for word in words}, "merges": merges, "encode": [new]}
            if cls.model_validate({"kind": "", **fields})._suits_an_exam():
                return fields

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return Bpe._drawn(random, merges=3, families=1)


class Wordpiece(Bpe):
    """Learn merges by the score c(xy) / (c(x) × c(y)). All but a word's first symbol have ##. Of tied pairs, the first
    by code points wins. Write a merge as a+##b.
    """

    asks = ("merges", "scores", "tokens")
    marker, measure = "##", "score"
    counts: WordCounts = about("each word's count", min_length=1)

    def _introduction(self) -> str:
        return "Train WordPiece on these words, which start split into characters. ## marks a symbol inside a word."

    def _rule(self) -> str:
        return (
            "Each step merges the neighbours x and y with the highest score c(x y) / (c(x) × c(y)). Here c counts "
            "occurrences in the words as they are then split, and a word counts as often as the table says. "
            "Write a merge as a+##b; it makes the token ab."
        )

    def _about_encoding(self) -> str:
        return (
            "To split a new word, take the longest token that fits, from the left. The tokens are the symbols in "
            f"the table and those that the merges made. If none fits, the whole word is {typed_words.UNKNOWN}."
        )

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        yield from super().misconceptions(solution)
        history = History(1, few_words=_MOST_WORDS_FOLLOWED)
        typed_words.learn(self._spellings(), 1, history=history)
        for merge in history.merges[:1]:
            winner = merge.candidates[0]
            cells = {"merge 1, as written": f"{in_a_working(winner.left)}+{in_a_working(winner.right)}"}
            remark = "You took the most frequent pair, as BPE does. WordPiece divides by the counts of its halves."
            yield from differing(solution, Misconception(remark, cells=cells | {"score of merge 1": winner.uses.total}))

    def _split(self, learned: typed_words.Learned, word: str) -> WordWorking:
        whole = in_a_working(b"".join(typed_words.symbols_of(word, self._end_mark)))
        return typed_words.split_by_longest_match(map(in_a_working, learned.spellings), self.marker, whole)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return Wordpiece._drawn(random, merges=2, families=2)
