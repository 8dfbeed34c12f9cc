"""Bytes, merges, matches and counts of words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import regex
from pydantic import Field

from workings.core.errors import UsageError, require_range
from workings.explain.expression import ADD, Given, Operator, exp, length, ln, sequence, total
from workings.explain.steps import Formula, Key, Note, Omitted, Section, Step, Table, Tokens, premise
from workings.explain.values import Quoted, quote, show, show_with_decimal
from workings.teaching import typed_words
from workings.teaching.problem import Count, Problem, Solution, Text, about
from workings.tokenizer.bpe_working import BpeExplainer
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.training.history import History
from workings.tokenizer.training_working import merge_steps
from workings.tokenizer.word_working import WordWorking, joined, signs_in, spaced
from workings.tokenizer.wordpiece_working import WordPieceExplainer
from workings.words import normal_forms
from workings.words.power_laws import PowerLaw
from workings.words.splitting import Words

_MOST_WORDS_FOLLOWED = 40
_FAMILIES = ("low lower slow owl wool", "tan ant tant nat stan", "hug pug pun bun hugs", "ring sing singer grin rig")
_SAMPLES = ("café", "niño", "Köln", "año", "αβ", "да", "日本", "señor", "€5", "über")
WordCounts = dict[Annotated[str, Field(min_length=1, max_length=80)], Annotated[int, Field(ge=1, le=10_000)]]


def _counted(random: Random) -> dict[str, int]:
    return {word: random.randint(1, 7) for word in random.choice(_FAMILIES).split()}


def _in_hexadecimal(text: str) -> str:
    return text.encode().hex(" ")


def _bytes_in(text: str) -> int:
    return len(text.encode())


def _matches(pattern: str, text: str) -> tuple[str, ...]:
    """In the form that a model sees, such as with a straight apostrophe for a curly one."""
    form = Words(pattern=pattern).form
    return tuple(filter(None, (form(match[0]) for match in regex.finditer(pattern, text))))


def _between_white_space(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _to_nine_places(number: float) -> float:
    return round(number, 9)


utf8, bytes_in = Operator("UTF-8", _in_hexadecimal), Operator("bytes", _bytes_in)
matches, between_white_space = Operator("matches", _matches), Operator("split", _between_white_space)
rounded, as_a_merge = Operator("rounded", _to_nine_places), Operator("as a merge", "+".join)


def _word_sections(workings: Mapping[str, WordWorking]) -> list[Step]:
    return [
        Section(
            f"{show(Quoted(word))} → {spaced(tokens.value)}", drawn or [Note("It is one token as it stands.")], True
        )
        for word, (tokens, drawn, _) in workings.items()
    ]


def _undrawn(workings: Mapping[str, WordWorking]) -> list[Step]:
    return [step for working in workings.values() for step in working.undrawn]


def _splits(tokens: Mapping[str, Formula]) -> str:
    return "; ".join(f"{quote(word)} is {spaced(split.value)}" for word, split in tokens.items())


def _bytes_of(text: str) -> typed_words.Spelling:
    return tuple(bytes([byte]) for byte in text.encode())


def _numbered(caption: str, tokens: Sequence[str]) -> Tokens:
    return Tokens(caption, tokens, [str(number) for number in range(1, len(tokens) + 1)])


def _key(signs: Mapping[str, str]) -> list[Step]:
    return [Key(signs)] if signs else []


class Utf8(Problem):
    """Encode the text in UTF-8, and count its bytes."""

    asks = ("length",)
    text: Text = about("any characters")
    normalize: Literal["NFC", "NFD", "NFKC", "NFKD"] | None = about("a normal form to apply first", None)

    def solve(self) -> Solution:
        text = normal_forms.normalize(self.normalize, self.text) if self.normalize else self.text
        lengths = [Formula(f"length of character {n}", bytes_in(letter)) for n, letter in enumerate(text, 1)]
        rows = [
            (Quoted(letter), f"U+{ord(letter):04X}", _in_hexadecimal(letter), size)
            for letter, size in zip(text, lengths, strict=True)
        ]
        table = Table("", ("character", "code point", "bytes", "length"), rows, has_lines=False)
        size, encoded = Formula("length", total(lengths), _bytes_in(text)), Formula("bytes", utf8(text))
        sizes = "A code point takes 1 byte up to U+007F, 2 up to U+07FF, 3 up to U+FFFF, and 4 above that."
        steps: list[Step] = [Omitted(sizes, [encoded]), table, size]
        answer = f"In UTF-8, the text takes {size.value} byte{'s' * (size.value > 1)}."
        return Solution({"bytes": encoded, "length": size}, steps, answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"text": " ".join(random.sample(_SAMPLES, 2))}


class Bpe(Problem):
    """Learn merges from the counted words, and apply them. Pairs are counted inside words. An end mark, if there is
    one, is each word's last symbol. Of tied pairs, the first by code points wins. Write a merge as a+b.
    """

    asks, varies = ("merges", "tokens"), ("counts",)
    marker: ClassVar[str] = ""
    counts: WordCounts = about("each word's count; without any, only the size of a vocabulary over bytes is found", {})
    merges: Annotated[int, Field(ge=1, le=10**6)] = about("the most to learn")
    encode: list[Text] = about("words to split with them", [])
    end_mark: Annotated[str, Field(max_length=10)] | None = about(
        "a symbol that ends each word, such as _ or </w>; by default, the one that is typed on the words", None
    )

    def solve(self) -> Solution:
        if not self.counts:
            size = Formula("size", Given(256) + Given(self.merges))
            note = Note("There is a token for each of the 256 bytes, and each merge adds one.")
            return Solution({"size": size}, [note, size], answer=f"The vocabulary has {size.value:,} tokens.")
        require_range(1, 100, merges=self.merges)
        end_mark = typed_words.typed_end_mark(list(self.counts)) if self.end_mark is None else self.end_mark.strip()
        counts = Counter[typed_words.Spelling]()
        for word, count in self.counts.items():
            counts[typed_words.symbols_of(word, end_mark, self.marker)] += count
        history = History(self.merges, few_words=_MOST_WORDS_FOLLOWED)
        learned = typed_words.learn(counts, self.merges, self.marker, history)
        steps, undrawn, pairs, scores = merge_steps(history.merges)
        merges = [Formula(f"{pair.name}, as written", as_a_merge(pair)) for pair in pairs]
        conclusion: dict[str, Any] = {"merges": merges, "scores": scores}
        if not merges:
            none = Formula("merges", sequence(pairs))
            conclusion, undrawn = {"merges": none, "scores": none}, [none]
        answer = f"The merges are {', '.join(show(merge.value) for merge in merges)}" if merges else "Nothing is merged"

        words = {word: self._split(learned, word, end_mark) for word in self.encode}
        if words:
            conclusion["tokens"] = {word: working.tokens for word, working in words.items()}
            answer += f". Then {_splits(conclusion['tokens'])}"
        ending = "No pair is left to merge." if len(merges) < self.merges else ""
        steps += [Omitted(ending, [*undrawn, *merges, *_undrawn(words)])]
        if words:
            steps += [*(WordPieceExplainer if self.marker else BpeExplainer).rule, *_word_sections(words)]
        tokens = [*map(in_a_working, learned.spellings), *(token for w in words.values() for token in w.tokens.value)]
        signs = signs_in(tokens, marker=self.marker, unknown=typed_words.UNKNOWN * bool(self.marker))
        return Solution(
            conclusion, steps + _key(signs | ({end_mark: "the end of a word"} if end_mark else {})), answer=answer + "."
        )

    def given(self) -> dict[str, Any]:
        """`merges` is also the name of what is asked."""
        return {"number_of_merges" if name == "merges" else name: value for name, value in super().given().items()}

    def _split(self, learned: typed_words.Learned, word: str, end_mark: str) -> WordWorking:
        return learned.split_by_bpe(word, typed_words.symbols_of(word, end_mark))

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        first, second, *_ = random.sample(list(counts := _counted(random)), 2)
        return {"counts": counts, "merges": 3, "encode": [first + second[-2:]]}


class Wordpiece(Bpe):
    """Learn merges by the score c(xy) / (c(x) × c(y)). All but a word's first symbol have ##. Of tied pairs, the first
    by code points wins. Write a merge as a+##b.
    """

    asks = ("merges", "scores")
    marker = "##"
    counts: WordCounts = about("each word's count", min_length=1)

    def _split(self, learned: typed_words.Learned, word: str, end_mark: str) -> WordWorking:
        whole = in_a_working(b"".join(typed_words.symbols_of(word, end_mark)))
        return typed_words.split_by_longest_match(map(in_a_working, learned.spellings), self.marker, whole)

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
        rule = Omitted("At each place, the longest token that fits is taken.", [*_undrawn(words), *tokens.values()])
        found = [token for split in tokens.values() for token in split.value]
        key = _key(signs_in(found, marker=self.marker, unknown=typed_words.UNKNOWN))
        return Solution({"tokens": tokens}, [rule, *_word_sections(words), *key], answer=f"{_splits(tokens)}.")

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
        learned = typed_words.learn(Counter(map(_bytes_of, self.pieces)), sum(map(_bytes_in, self.pieces)))
        words = {text: learned.split_by_bpe(text, _bytes_of(text)) for text in self.texts}
        steps: list[Step] = []
        counts, rates = [], []
        for number, text in enumerate(self.texts, 1):
            tokens = words[text].tokens
            size = Formula(f"bytes of text {number}", total(map(Given, map(_bytes_in, text))), _bytes_in(text))
            counts.append(Formula(f"tokens of text {number}", length(tokens)))
            rates.append(Formula(f"bytes per token of text {number}", size / counts[-1]))
            steps += [_numbered(f"Text {number}: {quote(text)}", tokens.value), size, counts[-1], rates[-1]]
        premium = Formula("premium", counts[0] / counts[1])
        merging = [step for word in words.values() for step in (*word.drawn, *word.undrawn)]
        steps = [Omitted("A byte that no merge takes in is a token by itself.", merging), *steps, premium]
        steps += _key(signs_in(token for word in words.values() for token in word.tokens.value))
        answer = f"The first text takes {show_with_decimal(premium.value)} times as many tokens as the second."
        return Solution({"tokens": counts, "bytes_per_token": rates, "premium": premium}, steps, answer=answer)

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
        tokens = Formula("tokens", matches(self.pattern, self.text), Words(pattern=self.pattern).split(self.text))
        plain = Formula("tokens by white space", between_white_space(self.text))
        count, plain_count = Formula("count", length(tokens)), Formula("count by white space", length(plain))
        steps: list[Step] = [
            Omitted("Each match of the pattern is a token, and what no match covers is dropped.", [tokens, plain]),
            _numbered("By the pattern", tokens.value),
            _numbered("By white space", plain.value),
            count,
            plain_count,
        ]
        answer = f"The count of tokens is {count.value} by the pattern, and {plain_count.value} by white space."
        return Solution({"tokens": tokens, "count": count, "count_by_whitespace": plain_count}, steps, answer=answer)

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
        rows, xs, ys = [], [], []
        for number, size in enumerate(self.sizes, 1):
            tokens, types = premise(f"tokens({number})", size[0]), premise(f"types({number})", size[1])
            xs.append(Formula(f"x({number})", ln(tokens)))
            ys.append(Formula(f"y({number})", ln(types)))
            rows.append((tokens, types, xs[-1], ys[-1]))
        n = premise("number of sizes", len(rows))
        mean_x, mean_y = Formula("mean of x", total(xs) / n), Formula("mean of y", total(ys) / n)
        # ADD keeps a term that comes to 0, so that there is one for each size.
        covariation = ADD(*((x - mean_x) * (y - mean_y) for x, y in zip(xs, ys, strict=True)))
        beta = Formula("β", covariation / ADD(*((x - mean_x) ** 2 for x in xs)), law.exponent)
        k = Formula("K", exp(mean_y - beta * mean_x), law.factor)
        results = {"k": Formula("K, rounded", rounded(k)), "beta": Formula("β, rounded", rounded(beta))}
        method = "β is Σ (x − mean) × (y − mean) over Σ (x − mean)², and the line goes through the means."
        table = Table("", ("tokens", "types", "x = ln tokens", "y = ln types"), rows, has_lines=False)
        steps: list[Step] = [table, n, mean_x, mean_y, Omitted(method, list(results.values())), beta, k]
        return Solution(results, steps, answer=f"The fit is types = {show(k.value)} × tokens^{show(beta.value)}.")

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        k, root = random.randint(2, 9), random.choice([10, 20, 30])
        return {"sizes": [[(root * step) ** 2, k * root * step] for step in (1, 2, 4)]}
