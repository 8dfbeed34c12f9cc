"""The noisy channel: how likely each slip is at a letter of a misspelled word, given the letters on both sides.

A slip's rate starts from a guess. Pairs of wrong and right words correct it by a factor for ever narrower contexts,
each (slips seen + s) / (slips expected + s), so that a context with little evidence keeps the wider one's rate.
"""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.algorithms.edit_distance import (
    DELETE,
    DIAGONAL,
    INSERT,
    Costs,
    Matrix,
    Source,
    Target,
    best_alignment,
    restricted_distance,
)
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.stored import Stored
from workings.speller.distance import Alignment
from workings.speller.keyboards import LAYOUTS, neighboring_keys

# Symbols: a word's edge, any letter outside the alphabet, and then the alphabet.
EDGE, OTHER, FIRST_LETTER = range(3)
MOST_LETTERS = 126
_VOWELS = "aeiouyæøœıаеиоуыэюяієαεηιουω"
_DELETE, _SWAP, _SUBSTITUTE = range(3)  # columns: these, a substitution for each symbol, an insertion for each
_DOUBT, _MOST_USES = 3.0, 2**48
_CONTEXTS_AT_ONCE = 256  # whose rates fit the processor's cache
_POWER = 1.2  # lists of errors are richer in bad ones than real text is

# The first guess: a rate for each kind of slip, and how many times that rate is added where the slip is likelier.
_SUBSTITUTION_RATE, _INSERTION_RATE, _DELETION_RATE, _SWAP_RATE = 4e-4, 6e-4, 0.03, 0.015
_NEIGHBORING_KEY, _VOWEL_FOR_VOWEL, _OTHER_ACCENT = 4, 15, 60
_VOWEL_INSERTED, _LETTER_DOUBLED, _DOUBLE_DELETED = 3, 20, 5
_AT_FIRST_LETTER, _OTHER_TYPED = 0.25, 0.05  # these two multiply it


def codes_of(words: Sequence[str]) -> Ragged:
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<i4")
    return Ragged(codes, offsets_of(np.fromiter(map(len, words), np.int64, len(words))))


class _Factors(NamedTuple):
    """What the pairs show at one width of context: a row for each of the `groups`, and a row of ones for all others."""

    groups: Array
    table: Array

    def of(self, groups: Array) -> Array:
        places = np.searchsorted(self.groups, groups)
        return self.table[np.where(self.groups.take(places, mode="clip") == groups, places, -1)]


@dataclass(frozen=True)
class Channel:
    """`slips[c]` counts what went wrong at the context `contexts[c]`, which occurred `chances[c]` times."""

    alphabet: Array
    commonness: Array
    keyboard: str
    contexts: Array
    chances: Array
    slips: Array

    @classmethod
    def guessed(cls, words: Ragged, counts: Array, keyboard: str) -> "Channel":
        uses = np.bincount(words.values, np.repeat(counts, words.lengths))
        letters = min(MOST_LETTERS, np.count_nonzero(uses > uses.sum() * 1e-6))
        alphabet = np.sort(np.argsort(-uses, kind="stable")[:letters])
        size = FIRST_LETTER + len(alphabet)
        commonness = np.minimum(300 * uses[alphabet] / uses.sum(), 1)
        slips = np.zeros((0, _SUBSTITUTE + 2 * size), np.float32)
        return cls(alphabet, commonness, keyboard, contexts=np.zeros(0, np.int64), chances=np.zeros(0), slips=slips)

    @property
    def size(self) -> int:
        return FIRST_LETTER + len(self.alphabet)

    @cached_property
    def vowels(self) -> Array:
        return np.array([bool(base) and base in _VOWELS for base in self._bases])

    def symbols(self, codes: Array) -> Array:
        return self._symbol_of_code.take(codes, mode="clip")

    def rows(self, words: Ragged) -> tuple[Array, Ragged]:
        """The distinct contexts of some words; and for each word, the rows among them of its start and its letters."""
        stream = np.insert(self.symbols(words.values), words.offsets, EDGE).astype(np.int64)
        before = np.where(stream[:-1] == EDGE, EDGE, np.roll(stream, 1)[:-1])
        contexts = (before * self.size + stream[:-1]) * self.size + stream[1:]
        is_there = np.zeros(self.size**3, np.bool_)
        is_there[contexts] = True
        distinct, row_of = np.flatnonzero(is_there), np.empty(len(is_there), np.int32)
        row_of[distinct] = np.arange(len(distinct))
        return distinct, Ragged(row_of[contexts], words.offsets + np.arange(words.size + 1))

    def costs(self, contexts: Array) -> Costs:
        """−ln of each rate ^ _POWER."""
        keep, delete, swap = np.empty((3, len(contexts)), np.float32)
        substitute, insert = np.empty((2, len(contexts), self.size), np.float32)
        for first in range(0, len(contexts), _CONTEXTS_AT_ONCE):
            part = slice(first, first + _CONTEXTS_AT_ONCE)
            rates = self._rates(contexts[part]).clip(1e-12, 0.5)
            costs = -_POWER * np.log(rates)
            keep[part] = -np.log((1 - rates.sum(axis=1)).clip(0.3))
            substitute[part], insert[part] = np.split(costs[:, _SUBSTITUTE:], 2, axis=1)
            delete[part], swap[part] = costs[:, _DELETE], costs[:, _SWAP]
        return Costs(keep, substitute, delete, insert, swap)

    def align(self, meant: str, typed: str) -> Alignment:
        source, target = codes_of([meant]), codes_of([typed]).values
        contexts, rows = self.rows(source)
        sides = Source(source.values, rows.values), Target(target, self.symbols(target))
        return Alignment.of((meant, typed), *sides, self.costs(contexts), "restricted", None)

    def taught(self, pairs: Sequence[tuple[str, str]]) -> "Channel":
        """With the slips of (wrong, right) pairs, as this channel aligns them."""
        wrong, right = (codes_of(words) for words in zip(*pairs, strict=True))
        contexts, rows = self.rows(right)
        symbols = wrong._replace(values=self.symbols(wrong.values))
        costs, slips = self.costs(contexts), np.zeros((len(contexts), self.slips.shape[1]), np.float32)
        matrix = Matrix.empty(right.lengths.max(), wrong.lengths.max())
        for n, (typed, meant) in enumerate(pairs):
            row, symbol = rows.row(n), symbols.row(n)
            source, target = Source(right.row(n), row), Target(wrong.row(n), symbol)
            restricted_distance(source, target, costs, np.inf, matrix)
            for operation, i, j, _, _ in best_alignment(meant, typed, matrix.backpointers):
                if operation == INSERT:
                    slips[row[i], _SUBSTITUTE + self.size + symbol[j]] += 1
                elif operation != DIAGONAL:
                    slips[row[i + 1], _DELETE if operation == DELETE else _SWAP] += 1
                elif meant[i] != typed[j]:
                    slips[row[i + 1], _SUBSTITUTE + symbol[j]] += 1
        return replace(self, contexts=contexts, chances=np.bincount(rows.values).astype(float), slips=slips)

    def pack(self) -> Stored:
        names = ("alphabet", "commonness", "contexts", "chances", "slips")
        return Stored({"keyboard": self.keyboard}, {name: getattr(self, name) for name in names})

    @classmethod
    def unpack(cls, stored: Stored) -> "Channel":
        alphabet = stored.numbers("alphabet", np.integer, [None], 0, sys.maxunicode)
        stored.require(0 < len(alphabet) <= MOST_LETTERS and (alphabet[:-1] < alphabet[1:]).all(), "alphabet")
        size = FIRST_LETTER + len(alphabet)
        contexts = stored.indices("contexts", np.int64, [None], below=size**3)
        return cls(
            alphabet,
            stored.numbers("commonness", np.float64, [len(alphabet)], 0, 1),
            stored.choice("keyboard", LAYOUTS),
            contexts,
            stored.numbers("chances", np.float64, [len(contexts)], 0, _MOST_USES),
            stored.numbers("slips", np.float32, [len(contexts), _SUBSTITUTE + 2 * size], 0, _MOST_USES),
        )

    @cached_property
    def _bases(self) -> list[str]:
        """Each symbol's letter without its accents."""
        return ["", "", *(unicodedata.normalize("NFD", chr(code))[0] for code in self.alphabet.tolist())]

    @cached_property
    def _symbol_of_code(self) -> Array:
        """Its last cell stands for all higher codes."""
        symbols = np.full(int(self.alphabet.max(initial=0)) + 2, OTHER, np.int32)
        symbols[self.alphabet] = FIRST_LETTER + np.arange(len(self.alphabet))
        return symbols

    def _rates(self, contexts: Array) -> Array:
        rates = self._guess(contexts)
        if len(self.contexts):
            overall, narrower = self._factors
            rates *= overall
            for factors, groups in zip(narrower, self._groups(contexts), strict=True):
                rates *= factors.of(groups)
        return rates

    def _groups(self, contexts: Array) -> list[Array]:
        """Ever narrower: the letter, with the one after, with the one before, and with both."""
        return [contexts // self.size % self.size, contexts % self.size**2, contexts // self.size, contexts]

    @cached_property
    def _factors(self) -> tuple[Array, list[_Factors]]:
        """For each kind of slip wherever it happens, and then by each of the `_groups`."""
        rates, chances = self._guess(self.contexts), self.chances[:, None]
        overall = (self.slips.sum(axis=0) + _DOUBT) / ((rates * chances).sum(axis=0) + _DOUBT)
        rates *= overall
        narrower = []
        for groups in self._groups(self.contexts):
            distinct, members = np.unique(groups, return_inverse=True)
            seen, expected = np.zeros((2, len(distinct) + 1, rates.shape[1]))
            _add_by_group(self.slips.astype(float), members, seen)
            _add_by_group(rates * chances, members, expected)
            narrower.append(_Factors(distinct, (seen + _DOUBT) / (expected + _DOUBT)))
            rates *= narrower[-1].table[members]
        return overall, narrower

    @cached_property
    def _guess_by_letter(self) -> Array:
        return np.hstack([np.zeros((self.size, _SUBSTITUTE)), self._substitutions(), self._insertions()])

    def _guess(self, contexts: Array) -> Array:
        """Vowels, accents, neighbouring keys and double letters go wrong most, and a word's first letter least."""
        before, letter, after = contexts // self.size**2, contexts // self.size % self.size, contexts % self.size
        rates = self._guess_by_letter[letter]
        is_letter = letter != EDGE
        doubling = np.where(letter == before, _DOUBLE_DELETED, 0)
        rates[:, _DELETE] = np.where(is_letter, _DELETION_RATE * (1 + doubling + self.vowels[letter]), 0)
        rates[:, _SWAP] = np.where(is_letter & (after != EDGE), _SWAP_RATE, 0)
        rates[before == EDGE] *= _AT_FIRST_LETTER
        rates += 1e-12
        return rates

    def _substitutions(self) -> Array:
        """The guessed rate at which a row's symbol is replaced by a column's."""
        letters = ["", "", *map(chr, self.alphabet.tolist())]
        bases, near = np.array(self._bases), neighboring_keys(self.keyboard)
        likeness = 1.0 + _VOWEL_FOR_VOWEL * np.outer(self.vowels, self.vowels)
        likeness[np.array([[(a, b) in near for b in letters] for a in letters])] += _NEIGHBORING_KEY
        likeness[(bases[:, None] == bases) & (bases != "")] += _OTHER_ACCENT
        rates = _SUBSTITUTION_RATE * likeness * self._typing_weights()
        np.fill_diagonal(rates, 0)
        rates[EDGE] = 0
        return rates

    def _insertions(self) -> Array:
        """The guessed rate at which a column's symbol is inserted at a row's."""
        likeness = 1 + _VOWEL_INSERTED * self.vowels + _LETTER_DOUBLED * np.identity(self.size)
        return _INSERTION_RATE * likeness * self._typing_weights()

    def _typing_weights(self) -> Array:
        """A letter that is hardly used is hardly typed by mistake, and a word's edge never is."""
        return np.append([0, _OTHER_TYPED], self.commonness)


@kernel
def _add_by_group(rows: Array, groups: Array, sums: Array) -> None:
    """Add each row to that of its group."""
    for number in range(len(rows)):
        row, own = rows[number], sums[groups[number]]
        for column in range(len(row)):
            own[column] += row[column]
