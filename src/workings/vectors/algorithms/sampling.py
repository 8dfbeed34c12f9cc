"""The random choices of word2vec: which tokens stay, how wide a window is, and which words serve as noise."""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import scramble, unsigned
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY
from workings.vectors.algorithms.objective import INPUT, TARGET

CENTRE, START, END = range(3)  # the columns of an array of windows
NOISE_POWER = 0.75
_ONE = 1 << 31  # chances are whole multiples of 1 / _ONE
_CHANCE, _WORD = range(2)  # the first columns of an alias table
_STEP = 0x2545F4914F6CDD1D


def noise_distribution(counts: Array) -> Array:
    weights = counts**NOISE_POWER
    return weights / weights.sum()


def keep_probabilities(counts: Array, threshold: float) -> Array:
    """√(t / f) for a word of frequency f above the threshold t (Mikolov et al., 2013). A threshold of 0 keeps all."""
    return np.minimum(np.sqrt(threshold * counts.sum() / counts.clip(1)), 1) if threshold else np.ones(len(counts))


def keep_chances(counts: Array, threshold: float) -> Array:
    """By id. Boundaries always stay, and unknown words never."""
    return as_chances(np.append(np.arange(FIRST_ENTRY) == BOUNDARY, keep_probabilities(counts, threshold)))


def as_chances(probabilities: Array) -> Array:
    return np.rint(probabilities * _ONE).astype(np.uint32)


def alias_table(words: Array, weights: Array) -> Array:
    """Walker's table for drawing by weight in constant time. A row is (chance, word, the word drawn otherwise)."""
    shares = weights * (len(weights) / weights.sum())
    others = np.arange(len(words))
    _pair_off(shares, others, np.flatnonzero(shares < 1), np.flatnonzero(shares >= 1))
    return np.stack([as_chances(shares.clip(0, 1)), words, words[others]], axis=1).astype(np.uint32)


@kernel
def _pair_off(shares: Array, others: Array, poor: Array, rich: Array) -> None:
    """Top each poor row up from a rich one. A rich row that becomes poor is topped up by the next."""
    giver = 0
    for row in poor:
        if giver < len(rich):
            others[row] = rich[giver]
            shares[rich[giver]] -= 1 - shares[row]
            while shares[rich[giver]] < 1 and giver + 1 < len(rich):
                others[rich[giver]] = rich[giver + 1]
                shares[rich[giver + 1]] -= 1 - shares[rich[giver]]
                giver += 1


@kernel
def random_bits(seed: int, counter: int) -> int:
    """63 bits that depend only on the arguments, so that no thread has a state to share."""
    return scramble(scramble(seed + counter) ^ _STEP)


@kernel
def below(limit: int, bits: int) -> int:
    """A uniform number under the limit, from the upper bits."""
    return (bits >> 32) * limit >> 31


@kernel
def draw(table: Array, bits: int) -> int:
    """A word from an alias table. The upper bits pick a row, and the lower ones one of its two words."""
    row = unsigned(below(len(table), bits))
    takes_alias = bits & (_ONE - 1) >= table[row, _CHANCE]
    return table[row, _WORD + takes_alias]


@kernel
def subsample(stream: Array, start: int, stop: int, chances: Array, seed: int, kept: Array) -> int:
    """Copy each id of stream[start:stop] with its chance. The same position always meets the same fate."""
    count = 0
    for position in range(start, stop):
        word = stream[unsigned(position)]
        kept[unsigned(count)] = word
        count += random_bits(seed, position) & (_ONE - 1) < chances[np.uint32(word)]
    return count


@kernel
def draw_windows(kept: Array, first: int, stop: int, window: int, seed: int, windows: Array) -> int:
    """Rows (centre, start, end) for the places first:stop. Each has a width from 1 to `window`, drawn evenly.

    A centre that is alone on its line gets no row.
    """
    count = 0
    sequence_start = 0
    sequence_end = -1
    for centre in range(stop):
        if kept[centre] == BOUNDARY:
            sequence_start = centre + 1
        elif centre >= first:
            while sequence_end < centre or (sequence_end < len(kept) and kept[sequence_end] != BOUNDARY):
                sequence_end += 1
            width = 1 + below(window, random_bits(seed, centre))
            row = windows[unsigned(count)]
            row[CENTRE] = centre
            row[START] = max(centre - width, sequence_start)
            row[END] = min(centre + width + 1, sequence_end)
            count += row[END] - row[START] > 1
    return count


@kernel
def window_pairs(kept: Array, windows: Array, pairs: Array) -> int:
    """Pair each word of a window, as the input, with the window's centre. Returns how many pairs that makes."""
    count = 0
    for row in range(len(windows)):
        centre = windows[row, CENTRE]
        for at in range(windows[row, START], windows[row, END]):
            pairs[unsigned(count), INPUT] = kept[unsigned(at)]
            pairs[unsigned(count), TARGET] = kept[unsigned(centre)]
            count += at != centre  # the centre's pair with itself is written over, which spares a branch
    return count
