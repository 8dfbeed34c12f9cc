"""Learning a Unigram model (Kudo, 2018): start from all frequent substrings, and alternate EM with pruning.

Finding the substrings also finds every place of each, so the lattice of the whole corpus is built once, as a list of
edges that only shrinks. No pass needs a trie.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.core.progress import progress
from workings.structures.pairmap import number_pairs
from workings.tokenizer.training.history import History, PieceAtCut, Pruning
from workings.tokenizer.training.symbols import Symbols

MAX_PIECE_CHARACTERS = 16
_SEEDS = 1_000_000
_KEPT_EACH_ROUND, _STEPS_EACH_ROUND = 0.75, 2
_NEAR_CUT = 3  # pieces on each side of the cut that a working shows
_LONGEST_STRETCH = 60  # so that products of weights stay within the range of a float
_SLICES = 8  # sums are taken over fixed slices, so that the threads change nothing
_SCORE_STEP = 2**-8  # sums of such scores are exact in single precision, so all libraries break ties alike
_WEIGHT, _EXPECTED = range(2)  # a piece's two cells, side by side so that one fetch brings both


class _Lattice(NamedTuple):
    """Stretch s covers the places from stretches[s] on. Place p has the edges from first_edges[p] on."""

    stretches: Array
    weights: Array
    first_edges: Array
    lengths: Array
    pieces: Array


class _Pieces(NamedTuple):
    """By piece: a place at which it occurs, its length, and its count. The characters come first."""

    places: Array
    lengths: Array
    counts: Array


def learn_pieces(
    symbols: Symbols, counts: Array, size: int, min_count: int, threads: int | None, history: History | None = None
) -> tuple[list[bytes], Array]:
    """Up to `size` pieces, the most probable first, and their log probabilities."""
    text, stretches, weights = _stretches(symbols.words, counts)
    characters = len(symbols.spellings)
    with Workers(threads) as workers, progress("Pruning pieces") as advance:
        lattice, pieces = _seed(text, stretches, weights, characters, min_count, size)
        # Dividing each piece's probability by a fixed amount for each of its characters cancels out in every path.
        scale = np.append(0, np.cumsum(np.log(pieces.counts[:characters] / pieces.counts[:characters].sum())[text] / 2))

        def spell(piece: int) -> bytes:
            place = pieces.places[piece]
            return b"".join(
                [symbols.spellings[symbol] for symbol in text[place : place + pieces.lengths[piece]].tolist()]
            )

        while True:
            for _ in range(_STEPS_EACH_ROUND):
                pieces = _em_step(lattice, pieces, scale, workers)
            if len(pieces.counts) <= size:
                break
            losses = np.empty(len(pieces.counts))
            _losses(lattice, pieces, _log_probabilities(pieces.counts), np.empty(MAX_PIECE_CHARACTERS + 1), losses)
            used = int((pieces.counts >= 0.5).sum())
            by_loss = np.argsort(-losses, kind="stable")
            kept, dropped = np.split(by_loss, [max(size, int(_KEPT_EACH_ROUND * used))])
            if history and not history.is_full:
                describe = partial(_at_cut, lattice, pieces, losses, spell)
                nearest = list(map(describe, kept[-_NEAR_CUT:])), list(map(describe, dropped[:_NEAR_CUT]))
                history.steps.append(Pruning(len(losses), used, _KEPT_EACH_ROUND, size, len(kept), *nearest))
            lattice, pieces = _only(lattice, pieces, np.sort(kept))
            advance(1)
    scores = np.round(_log_probabilities(np.maximum(pieces.counts, 0.5)) / _SCORE_STEP) * _SCORE_STEP
    ranked = sorted(zip((-scores).tolist(), map(spell, range(len(scores))), strict=True))
    return [spelling for _, spelling in ranked], -np.array([cost for cost, _ in ranked])


def _em_step(lattice: _Lattice, pieces: _Pieces, scale: Array, workers: Workers) -> _Pieces:
    """Probabilities from the counts, and from those the counts that are expected."""
    ends = pieces.places + pieces.lengths
    ratios = np.exp(_log_probabilities(pieces.counts) - scale[ends] + scale[pieces.places])
    return pieces._replace(counts=_expected_counts(lattice, ratios, workers))


def _at_cut(lattice: _Lattice, pieces: _Pieces, losses: Array, spell: Callable[[int], bytes], piece: int) -> PieceAtCut:
    """A piece with the best other way to spell it, of which `_losses` keeps no record. The working checks the loss."""
    logs, start, size = _log_probabilities(pieces.counts), pieces.places[piece], int(pieces.lengths[piece])
    paths: dict[int, list[int]] = {0: []}
    for at in range(size):
        for edge in range(lattice.first_edges[start + at], lattice.first_edges[start + at + 1]):
            end, path = at + int(lattice.lengths[edge]), [*paths[at], lattice.pieces[edge]]
            if end <= size and path != [piece] and (end not in paths or logs[path].sum() > logs[paths[end]].sum()):
                paths[end] = path
    instead = [(spell(other), logs[other]) for other in paths.get(size, [])]
    return PieceAtCut(spell(piece), pieces.counts[piece], logs[piece], instead, losses[piece])


def _log_probabilities(counts: Array) -> Array:
    """Half a count is taken off each, as variational Bayes would, which starves pieces that are hardly used."""
    shrunk = np.maximum(counts - 0.5, counts * counts / (2 + 4 * counts)) + 1e-3
    return np.log(shrunk / shrunk.sum())


def _stretches(words: Ragged, counts: Array) -> tuple[Array, Array, Array]:
    """The words, cut at missing characters and where they are long: their symbols, offsets and weights."""
    known = words.values >= 0
    places = np.arange(len(words.values))
    opens = (places - np.repeat(words.offsets[:-1], words.lengths)) % _LONGEST_STRETCH == 0
    opens[1:] |= ~known[:-1]
    starts = np.flatnonzero(opens[known])
    return (
        words.values[known],
        np.append(starts, known.sum()),
        np.repeat(counts, words.lengths)[known][starts].astype(float),
    )


def _seed(
    text: Array, stretches: Array, weights: Array, characters: int, min_count: int, size: int
) -> tuple[_Lattice, _Pieces]:
    """Substrings grow a character at a time, and only while they are frequent. In a small corpus, once is enough."""
    sizes = np.diff(stretches)
    places = np.arange(len(text), dtype=np.int32)
    weight_at = np.repeat(weights, sizes)
    room_at = np.repeat(stretches[1:], sizes) - places
    floor = max(min_count, 1 if len(text) < 4 * size else 2)
    first_places = np.zeros(characters, np.int32)
    first_places[text] = places
    found = [_Pieces(first_places, np.ones(characters, np.int32), np.bincount(text, weight_at, characters))]
    levels = [(places, text)]
    ids = text
    total = characters
    for length in range(2, MAX_PIECE_CHARACTERS + 1):
        grows = (room_at[places] >= length) & (found[-1].counts[ids] >= floor)
        places = places[grows]
        parents = ids[grows]
        ids, firsts = number_pairs(parents, text[places + length - 1], len(found[-1].counts) * characters)
        uses = np.bincount(ids, weight_at[places], len(firsts))
        if length > 2:  # a substring that always goes on in the same way is of no use by itself
            found[-1].counts[parents[firsts][uses == found[-1].counts[parents[firsts]]]] = 0
        found.append(_Pieces(places[firsts], np.full(len(firsts), length, np.int32), uses))
        levels.append((places, ids + total))
        total += len(firsts)

    pieces = _Pieces(*map(np.concatenate, zip(*found, strict=True)))
    pieces = pieces._replace(counts=pieces.counts * pieces.lengths * ((pieces.counts >= floor) | (pieces.lengths == 1)))
    longer = characters + np.flatnonzero(pieces.counts[characters:])
    seeds = longer[np.argsort(-pieces.counts[longer], kind="stable")[: max(_SEEDS, 4 * size)]]
    depths = np.zeros(len(text), np.int64)
    for places, _ in levels:
        depths[places] += 1
    first_edges = offsets_of(depths)
    lattice = _Lattice(
        stretches, weights, first_edges, np.empty(first_edges[-1], np.uint8), np.empty(first_edges[-1], np.int32)
    )
    for depth, (places, ids) in enumerate(levels):
        edges = first_edges[places] + depth
        lattice.lengths[edges] = depth + 1
        lattice.pieces[edges] = ids
    return _only(lattice, pieces, np.concatenate([np.arange(characters), seeds]))


def _only(lattice: _Lattice, pieces: _Pieces, kept: Array) -> tuple[_Lattice, _Pieces]:
    renumbered = np.full(len(pieces.counts), -1, np.int32)
    renumbered[kept] = np.arange(len(kept))
    _drop_edges(lattice, renumbered)
    return lattice, _Pieces(*(column[kept] for column in pieces))


def _expected_counts(lattice: _Lattice, ratios: Array, workers: Workers) -> Array:
    def count(bounds: tuple[int, int]) -> Array:
        cells = np.stack([ratios, np.zeros(len(ratios))], axis=1)
        forward, backward = np.empty((2, _LONGEST_STRETCH + 1))
        _forward_backward(lattice, *bounds, cells, forward, backward)
        return cells[:, _EXPECTED]

    slices = pairwise(np.linspace(0, len(lattice.weights), _SLICES + 1).astype(int).tolist())
    return sum(workers.map(count, slices), np.zeros(len(ratios)))


@kernel
def _drop_edges(lattice: _Lattice, renumbered: Array) -> None:
    """Give each edge its piece's new number, and close up over those whose number is negative."""
    read = written = 0
    for place in range(len(lattice.first_edges) - 1):
        for edge in range(read, lattice.first_edges[place + 1]):
            prefetch(renumbered, lattice.pieces[unsigned(min(edge + 64, len(lattice.pieces) - 1))])
            piece = renumbered[unsigned(lattice.pieces[unsigned(edge)])]
            lattice.lengths[unsigned(written)] = lattice.lengths[unsigned(edge)]
            lattice.pieces[unsigned(written)] = piece
            written += piece >= 0
        read = lattice.first_edges[place + 1]
        lattice.first_edges[place + 1] = written


@kernel
def _forward_backward(lattice: _Lattice, first: int, stop: int, cells: Array, forward: Array, backward: Array) -> None:
    """The E step for some stretches: add each edge's share of all paths to its piece's expected count."""
    for stretch in range(first, stop):
        start = lattice.stretches[stretch]
        size = lattice.stretches[stretch + 1] - start
        _forward(lattice, start, size, cells, forward)
        is_in_range = 1e-290 < forward[size] < 1e290
        backward[size] = lattice.weights[stretch] / forward[size] if is_in_range else 0
        _backward(lattice, start, size, cells, forward, backward)


@kernel
def _forward(lattice: _Lattice, start: int, size: int, cells: Array, forward: Array) -> None:
    """forward[end] = Σ forward[at] × weight, over the edges from at to end."""
    for at in range(size + 1):
        forward[at] = at == 0
    for at in range(size):
        for edge in range(lattice.first_edges[unsigned(start + at)], lattice.first_edges[unsigned(start + at + 1)]):
            prefetch(cells, 2 * lattice.pieces[unsigned(min(edge + 48, len(lattice.pieces) - 1))])
            piece = unsigned(lattice.pieces[unsigned(edge)])
            end = unsigned(at + lattice.lengths[unsigned(edge)])
            forward[end] += forward[at] * cells[piece, _WEIGHT]


@kernel
def _backward(lattice: _Lattice, start: int, size: int, cells: Array, forward: Array, backward: Array) -> None:
    """backward[at] = Σ weight × backward[end]. An edge is expected forward[at] × weight × backward[end] times."""
    for at in range(size - 1, -1, -1):
        before = forward[unsigned(at)] if backward[size] else 0.0
        total = 0.0
        for edge in range(lattice.first_edges[unsigned(start + at)], lattice.first_edges[unsigned(start + at + 1)]):
            piece = unsigned(lattice.pieces[unsigned(edge)])
            end = unsigned(at + lattice.lengths[unsigned(edge)])
            onward = cells[piece, _WEIGHT] * backward[end]
            cells[piece, _EXPECTED] += before * onward
            total += onward
        backward[unsigned(at)] = total


@kernel
def _losses(lattice: _Lattice, pieces: _Pieces, logs: Array, best: Array, losses: Array) -> None:
    """How far the corpus's log likelihood would fall if each piece's uses went to the best other way to spell it."""
    for piece in range(len(losses)):
        start = pieces.places[piece]
        size = pieces.lengths[piece]
        best[0] = 0
        for at in range(1, size + 1):
            best[at] = -np.inf
        for at in range(size):
            for edge in range(lattice.first_edges[start + at], lattice.first_edges[start + at + 1]):
                end = at + lattice.lengths[edge]
                if end <= size and lattice.pieces[edge] != piece:
                    best[end] = max(best[end], best[at] + logs[lattice.pieces[edge]])
        losses[piece] = np.inf if size == 1 else pieces.counts[piece] * (logs[piece] - best[size])
