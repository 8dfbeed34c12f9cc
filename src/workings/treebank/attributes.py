"""What a tagger can see of a word: its spelling, and the tags that it had in training."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat

import numpy as np

from workings.algorithms.features import affix_codes, codes
from workings.core.arrays import Array
from workings.core.stored import Stored
from workings.treebank.spelling import is_in_plain_spelling, plain_spelling
from workings.treebank.tagset import Tag
from workings.words.casing import lower_case
from workings.words.normal_forms import normalize

_DIGIT, _REPEATS = re.compile(r"\d"), re.compile(r"(?<=(.))\1+")
_LEAST_SHARE, _FREQUENT = 0.05, 8
_PREFIXES, _SUFFIXES = 4, 5
UNSEEN = "unseen"
_QUOTES = str.maketrans("‘’“”", "''\"\"")


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        shape = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Nd": "9", "Mn": "", "Mc": ""}.get(category, chr(code))
        return self.setdefault(code, shape)


_SHAPES = _Shapes()


def shape(word: str) -> str:
    """`Xx-9` for `Covid-19`."""
    return "x" if word.isalpha() and word.islower() else _without_repeats(word.translate(_SHAPES))


@lru_cache(maxsize=1 << 12)
def _without_repeats(classes: str) -> str:
    """Few words differ in the classes of their characters, so most are in the cache."""
    return _REPEATS.sub("", classes)


def normal(word: str) -> str:
    """In NFC, and with the plain quotation marks that treebanks and texts mix with curled ones."""
    return word if word.isascii() else normalize("NFC", word).translate(_QUOTES)


def plain(word: str) -> str:
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def plain_words(words: Sequence[str]) -> list[str]:
    """`plain` for many, which is quicker on one text."""
    found = plain("\0".join(words)).split("\0")
    return found if len(found) == len(words) else list(map(plain, words))


@dataclass(frozen=True)
class WordAttributes:
    """`usual` has each form's most common tag; `kinds`, each plain word's tags in the first column.

    Those of format 1 are not `in_plain_spelling`: to them, a word with a ligature is another word.
    """

    usual: Mapping[str, str]
    kinds: Mapping[str, str]
    clusters: Mapping[str, str]
    in_plain_spelling: bool = True

    @classmethod
    def learn(cls, counts: Mapping[tuple[str, Tag], int], clusters: Mapping[str, str]) -> "WordAttributes":
        """From the counts of (form, tag)."""
        usual, by_word = {}, defaultdict[str, Counter[str]](Counter)
        merged = Counter[tuple[str, Tag]]()
        for (form, tag), count in counts.items():
            merged[plain_spelling(form), tag] += count
        for (form, tag), count in sorted(merged.items(), key=lambda item: item[1]):
            usual[form] = " ".join(tag)
            by_word[plain(lower_case(form))][tag[0]] += count
        kinds = {}
        for word, tags in by_word.items():
            total = tags.total()
            likely = [tag for tag, count in tags.most_common(3) if count >= _LEAST_SHARE * total]
            kinds[word] = "/".join(likely) + "?" * (total < _FREQUENT)
        return cls(usual, kinds, clusters)

    @cached_property
    def names(self) -> list[str]:
        """Of the columns of a `table`. Any `cluster` and `region` come last."""
        return list(self.describe([]))

    def word(self, form: str) -> str:
        """The attribute `word` alone, for a parser."""
        return plain(lower_case(plain_spelling(form)) if self.in_plain_spelling else normal(form))

    def describe(self, words: Sequence[str]) -> dict[str, list[str]]:
        spelled = self._spelled(words)
        prefixes = {f"prefix{n}": [word[:n] for word in spelled["word"]] for n in range(1, _PREFIXES + 1)}
        suffixes = {f"suffix{n}": [word[-n:] for word in spelled["word"]] for n in range(1, _SUFFIXES + 1)}
        return spelled | prefixes | suffixes | self._learned(spelled["form"], spelled["word"])

    def table(self, words: Sequence[str]) -> Array:
        """A row of codes for each word."""
        rows, known = self._known
        numbers = np.fromiter(map(rows.get, words, repeat(-1)), np.int64, len(words))
        table, new = known.take(numbers, axis=0), (numbers < 0).nonzero()[0]
        if len(new):
            table[new] = self.fresh_table([words[place] for place in new.tolist()])
        return table

    def fresh_table(self, words: Sequence[str]) -> Array:
        rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        spelled = self._spelled(list(rows))
        learned = self._learned(spelled["form"], spelled["word"])
        affixes = affix_codes(spelled["word"], _PREFIXES, _SUFFIXES)
        others = codes(list(chain(*spelled.values(), *learned.values()))).reshape(len(spelled) + len(learned), -1)
        table = np.concatenate([others[: len(spelled)], affixes, others[len(spelled) :]])
        return table.T.take(np.fromiter(map(rows.__getitem__, words), np.int64, len(words)), axis=0)

    def pack(self) -> Stored:
        stored = Stored({"in_plain_spelling": self.in_plain_spelling})
        for name in ("usual", "kinds", "clusters"):
            stored.add_rows(name, sorted(getattr(self, name).items()))
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "WordAttributes":
        usual, kinds, clusters = (dict(stored.rows(name, tuple[str, str])) for name in ("usual", "kinds", "clusters"))
        return cls(usual, kinds, clusters, is_in_plain_spelling(stored))

    def _spelled(self, words: Sequence[str]) -> dict[str, list[str]]:
        forms = list(map(plain_spelling if self.in_plain_spelling else normal, words))
        plains = plain_words(list(map(lower_case, forms)) if self.in_plain_spelling else forms)
        return {"form": forms, "word": plains, "shape": list(map(shape, forms))}

    def _learned(self, forms: Sequence[str], plains: Sequence[str]) -> dict[str, list[str]]:
        attributes = {"usual": list(map(self.usual.get, forms, repeat(UNSEEN)))}
        attributes["kinds"] = list(map(self.kinds.get, plains, repeat(UNSEEN)))
        attributes["stem"] = ["" if word in self.kinds else self._stem(word) for word in plains]
        if self.clusters:
            attributes["cluster"] = list(map(self.clusters.get, plains, repeat(UNSEEN)))
            attributes["region"] = [cluster.partition(".")[0] for cluster in attributes["cluster"]]
        return attributes

    def _stem(self, word: str) -> str:
        """For a new word: the tags of the longest known one that it starts with, and what is left over."""
        for cut in range(1, min(len(word) - 2, 5)):
            if kinds := self.kinds.get(word[:-cut]):
                return f"{kinds.partition('/')[0].rstrip('?')}+{word[-cut:]}"
        return ""

    @cached_property
    def _known(self) -> tuple[dict[str, int], Array]:
        forms = list(dict.fromkeys(["", *self.usual]))
        return {form: row for row, form in enumerate(forms)}, self.fresh_table(forms)
