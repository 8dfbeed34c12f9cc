"""Bytes of a text, and how many of them a token holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any, Literal

from workings.core.errors import UsageError
from workings.explain.expression import Given, Operator, length, total
from workings.explain.steps import Formula, Note, Omitted, Step, Table, Tokens
from workings.explain.values import Quoted, quote, show_with_decimal
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import in_full
from workings.teaching.kinds.tokenizers import typed_words
from workings.teaching.kinds.tokenizers.subword_steps import key_to, numbered
from workings.teaching.problems.problem import Misconception, Problem, Solution, Text, about
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.word_working import pair_text, signs_in
from workings.words import normal_forms

_SAMPLES = (
    "café",
    "niño",
    "Köln",
    "año",
    "αβ",
    "да",
    "нет",
    "日本",
    "señor",
    "€5",
    "über",
    "Łódź",
    "5‰",
    "naïve",
    "a→b",
)
_UTF8_FORMS = (
    ("U+0000 to U+007F", "0xxxxxxx"),
    ("U+0080 to U+07FF", "110xxxxx 10xxxxxx"),
    ("U+0800 to U+FFFF", "1110xxxx 10xxxxxx 10xxxxxx"),
    ("U+10000 to U+10FFFF", "11110xxx 10xxxxxx 10xxxxxx 10xxxxxx"),
)
_TRANSLATIONS = (
    "año year, señor mister, niño child, über over, schön pretty, müde tired, cœur heart, forêt forest, école school, "
    "вода water, книга book, хлеб bread, νερό water, ψωμί bread, żółty yellow, smörgås sandwich, mañana tomorrow"
)
_MOST_BYTES_MERGED = 1000


def _in_hexadecimal(text: str) -> str:
    return text.encode().hex(" ")


def _bytes_in(text: str) -> int:
    return len(text.encode())


def _in_bits(text: str) -> str:
    return " ".join(f"{byte:08b}" for byte in text.encode())


def _hexadecimal_spellings(text: str) -> list[str]:
    """Run together, or with the prefixes that programs print."""
    digits = _in_hexadecimal(text).split()
    return [gap.join(prefix + pair for pair in digits) for prefix in ("", "0x", "\\x") for gap in ("", " ")]


utf8, bytes_in = Operator("UTF-8", _in_hexadecimal), Operator("bytes", _bytes_in)


def _bytes_of(text: str) -> typed_words.Spelling:
    return tuple(bytes([byte]) for byte in text.encode())


def _code_point(letter: str) -> str:
    return f"U+{ord(letter):04X}"


class Utf8(Problem):
    """Encode the text in UTF-8, and count its bytes."""

    asks, worth = ("length", "widest"), 2
    text: Text = about("any characters")
    normalize: Literal["NFC", "NFD", "NFKC", "NFKD"] | None = about("a normal form to apply first", None)

    def statement(self) -> list[Step]:
        normalized = f"brought to the normal form {self.normalize}, and then " if self.normalize else ""
        letters = list(map(Quoted, self._normalized))
        return [
            Note(f"The text {in_full(self.text)} is {normalized}encoded in UTF-8."),
            Tokens("Its characters, each over its code point", letters, list(map(_code_point, letters))),
            Table("UTF-8 writes a code point's bits in the places marked x", ("code points", "bytes"), _UTF8_FORMS),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "length": "the number of bytes",
            "bytes": "the bytes, each as two hexadecimal digits",
            "widest": f"the bytes of {in_full(self._widest)}, in hexadecimal",
        }[name]

    def usual_asks(self) -> Sequence[str]:
        """The byte of an ASCII character is its code point, which is shown."""
        return ("length",) if self._widest.isascii() else self.asks

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        text = self._normalized
        lengths = {
            "You counted characters. One above U+007F takes several bytes.": len(text),
            "You left out the spaces, which take a byte each.": _bytes_in(text.replace(" ", "")),
            "You gave 2 bytes to each character above U+007F. Some take more.": sum(
                min(_bytes_in(letter), 2) for letter in text
            ),
        }
        for remark, size in lengths.items():
            yield from differing(solution, Misconception(remark, {"length": size}))

    @property
    def _normalized(self) -> str:
        return normal_forms.normalize(self.normalize, self.text) if self.normalize else self.text

    @property
    def _widest(self) -> str:
        """The first of the characters that take the most bytes."""
        return max(self._normalized, key=_bytes_in)

    def solve(self) -> Solution:
        text, widest = self._normalized, self._widest
        lengths = [Formula(f"length of character {n}", bytes_in(letter)) for n, letter in enumerate(text, 1)]
        rows = [
            (Quoted(letter), _code_point(letter), _in_hexadecimal(letter), size)
            for letter, size in zip(text, lengths, strict=True)
        ]
        table = Table("", ("character", "code point", "bytes", "length"), rows, has_lines=False)
        size, encoded = Formula("length", total(lengths), _bytes_in(text)), Formula("bytes", utf8(text))
        sizes = "A code point takes 1 byte up to U+007F, 2 up to U+07FF, 3 up to U+FFFF, and 4 above that."
        its_bytes = Formula(f"bytes of {_code_point(widest)}", utf8(widest))
        steps: list[Step] = [Omitted(sizes, [encoded, its_bytes]), table, size]
        if not widest.isascii():
            steps.append(
                Note(
                    f"{_code_point(widest)} is {ord(widest):b} in binary. These bits fill the free places of its bytes "
                    f"from the right: {_in_bits(widest)}, which is {its_bytes.value} in hexadecimal."
                )
            )
        answer = f"In UTF-8, the text takes {size.value} {'bytes' if size.value > 1 else 'byte'}."
        others = {"bytes": _hexadecimal_spellings(text), "widest": _hexadecimal_spellings(widest)}
        return Solution({"bytes": encoded, "length": size, "widest": its_bytes}, steps, others=others, answer=answer)

    def varied(self, random: Random) -> dict[str, Any]:
        """As many characters, drawn from the text's own and from one more word's."""
        letters = self.text.replace(" ", "") + random.choice(_SAMPLES)
        return {"text": "".join(" " if letter == " " else random.choice(letters) for letter in self.text)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"text": " ".join(random.sample(_SAMPLES, 2))}


class Compression(Problem):
    """A tokeniser over bytes has one token more for each listed piece. Find each text's tokens, its bytes per token,
    and the premium: the first text's tokens over the second's.
    """

    asks = ("bytes_per_token", "premium")
    pieces: list[Text] = about("each becomes one token, through merges of its bytes", min_length=1)
    texts: tuple[Text, Text] = about("the same thing, said in two ways")

    def statement(self) -> list[Step]:
        learned = self._learned()
        names = [Quoted(in_a_working(spelling)) for spelling in learned.spellings]
        merges = [
            (str(rank + 1), pair_text(names[left], names[right]), names[result])
            for left, right, result, rank in learned.merges.tolist()
        ]
        letters = dict.fromkeys(letter for text in self.texts for letter in text if not letter.isascii())
        wide = [(Quoted(letter), " ".join(map(in_a_working, _bytes_of(letter)))) for letter in letters]
        first, second = map(in_full, self.texts)
        merging = "applies the merges below, in order" if merges else "merges none of them"
        steps: list[Step] = [
            Note(
                f"The texts {first} and {second} say the same thing. A byte-level BPE tokeniser starts from the UTF-8 "
                f"bytes of a whole text, with any spaces, and {merging}."
            )
        ]
        if merges:
            steps.append(Table("", ("merge", "pair", "token"), merges))
        if wide:
            steps.append(Table("The characters that take more than one byte", ("character", "bytes"), wide))
        return steps

    def label(self, name: str, key: Any = "") -> str:
        first, second = map(in_full, self.texts)
        if name == "premium":
            return f"the number of tokens of {first}, divided by that of {second}"
        measure = "number of tokens" if name == "tokens" else "bytes per token"
        return f"the {measure} of {first}, and then of {second}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        first, second = counts = solution.result["tokens"]
        rates = [Fraction(len(text), count) for text, count in zip(self.texts, counts, strict=True)]
        mistakes: dict[str, Any] = {
            "You counted characters. Count bytes.": {"bytes_per_token": rates},
            "You divided the wrong way round.": {"premium": Fraction(second, first)},
        }
        for remark, result in mistakes.items():
            yield from differing(solution, Misconception(remark, result))

    def _learned(self) -> typed_words.Learned:
        size = sum(map(_bytes_in, self.pieces))
        if size > _MOST_BYTES_MERGED:
            raise UsageError(f"pieces: they have over {_MOST_BYTES_MERGED} bytes, too many to merge", "List fewer.")
        return typed_words.learn(Counter(map(_bytes_of, self.pieces)), size)

    def solve(self) -> Solution:
        learned = self._learned()
        words = {text: learned.split_by_bpe(text, _bytes_of(text)) for text in self.texts}
        steps: list[Step] = []
        counts, rates = [], []
        for number, text in enumerate(self.texts, 1):
            tokens = words[text].tokens
            size = Formula(f"bytes of text {number}", total(map(Given, map(_bytes_in, text))), _bytes_in(text))
            counts.append(Formula(f"tokens of text {number}", length(tokens)))
            rates.append(Formula(f"bytes per token of text {number}", size / counts[-1]))
            steps += [numbered(f"Text {number}: {quote(text)}", tokens.value), size, counts[-1], rates[-1]]
        premium = Formula("premium", counts[0] / counts[1])
        merging = [step for word in words.values() for step in (*word.drawn, *word.undrawn)]
        steps = [Omitted("A byte that no merge takes in is a token by itself.", merging), *steps, premium]
        steps += key_to(signs_in(token for word in words.values() for token in word.tokens.value))
        answer = f"The first text takes {show_with_decimal(premium.value)} times as many tokens as the second."
        return Solution({"tokens": counts, "bytes_per_token": rates, "premium": premium}, steps, answer=answer)

    def varied(self, random: Random) -> dict[str, Any]:
        """Other pieces of the same texts."""
        return {"pieces": [_piece_of(random.choice(self.texts), len(piece), random) for piece in self.pieces]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """No two answers are alike, and none is 1."""
        while True:
            foreign, english = random.choice(_TRANSLATIONS.split(", ")).split()
            pieces = [_piece_of(english, random.randint(3, 4), random), _piece_of(foreign, 2, random)]
            result = Compression(kind="compression", pieces=pieces, texts=(foreign, english)).solve().result
            if len({1, result["premium"], *result["bytes_per_token"]}) == 4:
                return {"pieces": pieces, "texts": [foreign, english]}


def _piece_of(text: str, size: int, random: Random) -> str:
    start = random.randint(0, max(len(text) - size, 0))
    return text[start : start + size]
