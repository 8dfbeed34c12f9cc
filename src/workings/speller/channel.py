"""The noisy channel: how likely each slip is at a letter of a misspelled word, given the letters on both sides.

A slip's rate starts from a guess. Pairs of wrong and right words correct it by a factor for ever narrower contexts,
each (slips seen + s) / (slips expected + s), so that a context with little evidence keeps the wider one's rate.
"""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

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
from workings.core.arrays import Array, Ragged
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes
from workings.speller.distance import Alignment
from workings.speller.keyboards import LAYOUTS, neighboring_keys
from workings.tokenizer.training.symbols import code_points

# Symbols: a word's edge, any letter outside the alphabet, and then the alphabet.
EDGE, OTHER, FIRST_LETTER = range(3)
MOST_LETTERS = 126
_VOWELS = "aeiouyæøœıаеиоуыэюяієαεηιουω"
_DELETE, _SWAP, _SUBSTITUTE = range(3)  # columns: these, a substitution for each symbol, an insertion for each
_DOUBT, _MOST_USES = 3.0, 2**48
_POWER = 1.2  # lists of errors are richer in bad ones than real text is

# The first guess: a rate for each kind of slip, and how many times that rate is added where the slip is likelier.
_SUBSTITUTION_RATE, _INSERTION_RATE, _DELETION_RATE, _SWAP_RATE = 4e-4, 6e-4, 0.03, 0.015
_NEIGHBORING_KEY, _VOWEL_FOR_VOWEL, _OTHER_ACCENT = 4, 15, 60
_VOWEL_INSERTED, _LETTER_DOUBLED, _DOUBLE_DELETED = 3, 20, 5
_AT_FIRST_LETTER, _OTHER_TYPED = 0.25, 0.05  # these two multiply it


def codes_of(words: Sequence[str]) -> Ragged:
    return code_points(Ragged.of_bytes(list(map(as_bytes, words))))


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
        places = np.minimum(np.searchsorted(self.alphabet, codes), len(self.alphabet) - 1)
        return np.where(self.alphabet[places] == codes, places + FIRST_LETTER, OTHER).astype(np.int32)

    def rows(self, words: Ragged) -> tuple[Array, Ragged]:
        """The distinct contexts of some words; and for each word, the rows among them of its start and its letters."""
        stream = np.insert(self.symbols(words.values), words.offsets, EDGE).astype(np.int64)
        before = np.where(stream[:-1] == EDGE, EDGE, np.roll(stream, 1)[:-1])
        contexts, rows = np.unique((before * self.size + stream[:-1]) * self.size + stream[1:], return_inverse=True)
        return contexts, Ragged(rows.astype(np.int32), words.offsets + np.arange(words.size + 1))

    def costs(self, contexts: Array) -> Costs:
        """−ln of each rate ^ _POWER."""
        known, everything = len(self.contexts), np.append(self.contexts, contexts)
        rates = self._guess(everything)
        if known:
            size = self.size
            rates *= self._overall_factors(rates[:known] * self.chances[:, None])
            for keys in (everything // size % size, everything % size**2, everything // size, everything):
                groups = np.unique(keys, return_inverse=True)[1]
                shape = groups.max() + 1, known
                members = sparse.csr_array((np.ones(known), (groups[:known], np.arange(known))), shape)
                expected = members @ (rates[:known] * self.chances[:, None])
                rates *= ((members @ self.slips + _DOUBT) / (expected + _DOUBT))[groups]
        rates = rates[known:].clip(1e-12, 0.5)
        costs = (-_POWER * np.log(rates)).astype(np.float32)
        keep = -np.log((1 - rates.sum(axis=1)).clip(0.3)).astype(np.float32)
        substitute, insert = np.split(costs[:, _SUBSTITUTE:], 2, axis=1)
        return Costs(keep, substitute.copy(), costs[:, _DELETE].copy(), insert.copy(), costs[:, _SWAP].copy())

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

    def _guess(self, contexts: Array) -> Array:
        """Vowels, accents, neighbouring keys and double letters go wrong most, and a word's first letter least."""
        before, letter, after = contexts // self.size**2, contexts // self.size % self.size, contexts % self.size
        rates = np.hstack([np.zeros((self.size, _SUBSTITUTE)), self._substitutions(), self._insertions()])[letter]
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

    def _overall_factors(self, expected: Array) -> Array:
        """For each kind of slip, wherever it happens."""
        return (self.slips.sum(axis=0) + _DOUBT) / (expected.sum(axis=0) + _DOUBT)
