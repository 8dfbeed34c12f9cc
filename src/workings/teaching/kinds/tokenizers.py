"""Bytes, merges, matches and counts of words."""

from collections import Counter
from fractions import Fraction
from functools import partial
from random import Random
from typing import Annotated, Any, Literal

import numpy as np
import regex
from pydantic import Field

from workings.core.errors import UsageError, require_range
from workings.explain.steps import Formula, Note, Step, Table, Tokens
from workings.explain.values import Quoted
from workings.teaching.problem import Count, Problem, Solution, Text, about, tables_in
from workings.tokenizer.model import Tokenizer
from workings.words import normal_forms
from workings.words.power_laws import PowerLaw
from workings.words.splitting import Words

_FAMILIES = ("low lower slow owl wool", "tan ant tant nat stan", "hug pug pun bun hugs", "ring sing singer grin rig")
_SAMPLES = ("café", "niño", "Köln", "año", "αβ", "да", "日本", "señor", "€5", "über")
WordCounts = dict[Annotated[str, Field(pattern=r"^[^\s\p{P}]{1,40}$")], Annotated[int, Field(ge=1, le=10_000)]]


def _counted(random: Random) -> dict[str, int]:
    return {word: random.randint(1, 7) for word in random.choice(_FAMILIES).split()}


def _splitting_steps(model: Tokenizer, words: list[str]) -> list[Step]:
    return [step for word in words for step in model.explain(word).steps[1:]]


class Utf8(Problem):
    """Encode the text in UTF-8, and count its bytes."""

    asks = ("length",)
    text: Text = about("any characters")
    normalize: Literal["NFC", "NFD", "NFKC", "NFKD"] | None = about("a normal form to apply first", None)

    def solve(self) -> Solution:
        text = normal_forms.normalize(self.normalize, self.text) if self.normalize else self.text
        rows = [
            (Quoted(letter), f"U+{ord(letter):04X}", letter.encode().hex(" "), len(letter.encode())) for letter in text
        ]
        total = Formula("length", " + ".join(["{}"] * len(rows)), [row[3] for row in rows], len(text.encode()))
        table = Table("", ("character", "code point", "bytes", "length"), rows)
        return Solution({"bytes": text.encode().hex(" "), "length": total.value}, [table, total])

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"text": " ".join(random.sample(_SAMPLES, 2))}


class Bpe(Problem):
    """Learn merges from the counted words, and apply them. Pairs are counted inside words, with no end mark. Of tied
    pairs, the first by code points wins. Write a merge as a+b.
    """

    asks, varies = ("merges", "tokens"), ("counts",)
    counts: WordCounts = about("each word's count; without any, only the size of a vocabulary over bytes is found", {})
    merges: Annotated[int, Field(ge=1, le=10**6)] = about("the most to learn")
    encode: list[Text] = about("words to split with them", [])

    def solve(self) -> Solution:
        if not self.counts:
            size = 256 + self.merges
            return Solution({"size": size}, [Formula("size", "{} + {}", (256, self.merges), size)])
        require_range(1, 100, merges=self.merges)
        corpus = list(Counter(self.counts).elements())
        model = self._trained(corpus)
        steps = list(model.replay(corpus, steps=self.merges).steps)
        winners = [table.rows[0] for table in tables_in(steps)]
        result: dict[str, Any] = {
            "merges": [f"{row[0]}+{row[1]}" for row in winners],
            "scores": [row[-1] for row in winners],
        }
        if self.encode:
            result["tokens"] = {word: model.tokenize(word) for word in self.encode}
        if len(winners) < self.merges:
            steps.append(Note(f"No pair is left after {len(winners)} merges."))
        return Solution(result, steps + _splitting_steps(model, self.encode))

    def given(self) -> dict[str, Any]:
        """`merges` is also the name of what is asked."""
        return {"number_of_merges" if name == "merges" else name: value for name, value in super().given().items()}

    def _trained(self, corpus: list[str]) -> Tokenizer:
        letters = set("".join(self.counts))
        return Tokenizer.train(corpus, algorithm="char-bpe", vocab_size=len(letters) + 1 + self.merges, threads=1)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        first, second, *_ = random.sample(list(counts := _counted(random)), 2)
        return {"counts": counts, "merges": 3, "encode": [first + second[-2:]]}


class Wordpiece(Bpe):
    """Learn merges by the score c(xy) / (c(x) × c(y)). All but a word's first symbol have ##. Of tied pairs, the first
    by code points wins. Write a merge as a+##b.
    """

    asks = ("merges", "scores")
    counts: WordCounts = about("each word's count", min_length=1)

    def _trained(self, corpus: list[str]) -> Tokenizer:
        symbols = {(place > 0, letter) for word in self.counts for place, letter in enumerate(word)}
        train = partial(Tokenizer.train, corpus, algorithm="wordpiece", threads=1)
        unmerged = train(min_count=10**9, vocab_size=2 * len(symbols) + 1)
        return train(min_count=1, vocab_size=unmerged.vocab_size + self.merges)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"counts": _counted(random), "merges": 2}


class LongestMatch(Problem):
    """Split each word by the longest token that matches, from the left, without going back. A dead end makes the whole
    word [UNK].
    """

    asks = ("tokens",)
    vocabulary: list[Text] = about("the tokens", min_length=1)
    marker: str = about("what opens a token inside a word; may be empty", "##")
    words: list[Text] = about("those to split", min_length=1)

    def solve(self) -> Solution:
        model = Tokenizer.from_vocabulary(self.vocabulary, marker=self.marker)
        tokens = {word: model.tokenize(word) for word in self.words}
        return Solution({"tokens": tokens}, _splitting_steps(model, self.words))

    def varied(self, random: Random) -> dict[str, Any]:
        inner = [token.removeprefix(self.marker) for token in self.vocabulary if token.startswith(self.marker)]
        starts = [token for token in self.vocabulary if not (self.marker and token.startswith(self.marker))]
        words = [random.choice(starts or inner) + "".join(random.choices(inner or starts, k=2)) for _ in self.words]
        return {"words": words}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        stems = random.sample(["lock", "load", "read", "play", "pack"], 2)
        endings = ["ed", "er", "s", "e", "ing"]
        vocabulary = [
            "un",
            "re",
            *stems,
            f"un{stems[0][0]}",
            *(f"##{part}" for part in [*stems, stems[0][1:3], stems[0][3], *endings]),
        ]
        return {
            "vocabulary": vocabulary,
            "words": [start + stem + random.choice(endings) for start, stem in zip(("un", "re"), stems, strict=True)],
        }


class Compression(Problem):
    """A tokeniser over bytes has one token more for each listed piece. Find each text's tokens, its bytes per token,
    and the premium: the first text's tokens over the second's.
    """

    asks = ("bytes_per_token", "premium")
    pieces: list[Text] = about("each becomes one token, through merges of its bytes", min_length=1)
    texts: tuple[Text, Text] = about("the same thing, said in two ways")

    def solve(self) -> Solution:
        merges = sum(len(piece.encode()) - 1 for piece in self.pieces)
        model = Tokenizer.train(self.pieces, min_count=1, vocab_size=256 + merges, threads=1)
        tokens = [model.tokenize(text) for text in self.texts]
        sizes = [(len(text.encode()), len(row)) for text, row in zip(self.texts, tokens, strict=True)]
        rates = [
            Formula(f"bytes per token of {text}", "{} / {}", size, Fraction(*size))
            for text, size in zip(self.texts, sizes, strict=True)
        ]
        premium = Formula("premium", "{} / {}", (sizes[0][1], sizes[1][1]), Fraction(sizes[0][1], sizes[1][1]))
        result = {
            "tokens": list(map(len, tokens)),
            "bytes_per_token": [rate.value for rate in rates],
            "premium": premium.value,
        }
        return Solution(result, [*(Tokens("", row, [""] * len(row)) for row in tokens), *rates, premium])

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        pairs = [
            ("año", "year"),
            ("café", "coffee"),
            ("über", "over"),
            ("señor", "sir"),
            ("да", "yes"),
            ("niño", "boy"),
        ]
        texts = random.choice(pairs)
        return {"pieces": [texts[1][: random.randint(2, 3)]], "texts": list(texts)}


class WordSplit(Problem):
    """Split the text by the pattern, and count the tokens. Count them also when only white space splits it."""

    asks = ("count", "count_by_whitespace")
    text: Text = about("a sentence")
    pattern: Text = about("a regular expression whose matches are the tokens", r"\w+(?:-\w+)*|'\w+|[^\w\s]")

    def solve(self) -> Solution:
        try:
            regex.findall(self.pattern, self.text, timeout=1)  # one that backtracks without end is refused here
        except (regex.error, TimeoutError) as error:
            raise UsageError(f"pattern: {error}", "Give a simple regular expression.") from None
        tokens, plain = Words(pattern=self.pattern).split(self.text), self.text.split()
        steps = [
            Tokens(name, row, range(1, len(row) + 1))
            for name, row in (("By the pattern", tokens), ("By white space", plain))
        ]
        return Solution({"tokens": tokens, "count": len(tokens), "count_by_whitespace": len(plain)}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        parts = [
            "it's",
            "a well-known",
            "U.S.",
            "$3.50",
            "rock'n'roll",
            "(really)",
            "mid-1990s,",
            "don't",
            "e-mail/post",
        ]
        return {"text": " ".join(random.sample(parts, 3)) + "."}


class Heaps(Problem):
    """Fit Heaps's law, types = K × tokens^β, by least squares on the logarithms."""

    asks = ("k", "beta")
    sizes: list[tuple[Count, Count]] = about("pairs of tokens and types", min_length=2)

    def solve(self) -> Solution:
        law = PowerLaw._fit(*np.transpose(self.sizes)) if len({tokens for tokens, _ in self.sizes}) > 1 else None
        if law is None:
            raise UsageError("sizes: all have the same number of tokens", "Give at least two different ones.")
        logs = np.log(self.sizes)
        x, y = logs.mean(axis=0)
        moments = (logs - (x, y)).prod(axis=1).sum(), np.square(logs[:, 0] - x).sum()
        k, beta = round(law.factor, 9), round(law.exponent, 9)
        rows = [(*size, *log) for size, log in zip(self.sizes, logs, strict=True)]
        steps: list[Step] = [
            Table("", ("tokens", "types", "x = ln tokens", "y = ln types"), rows),
            Note("β is Σ (x − mean) × (y − mean) over Σ (x − mean)², and the line goes through the means."),
            Formula("β", "{} / {}", moments, beta),
            Formula("K", "exp({} − {} × {})", (y, beta, x), k),
        ]
        return Solution({"k": k, "beta": beta}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        k, root = random.randint(2, 9), random.choice([10, 20, 30])
        return {"sizes": [[(root * step) ** 2, k * root * step] for step in (1, 2, 4)]}
