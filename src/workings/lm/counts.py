"""The counts of a trie's n-grams.

Few distinct counts occur, so a node stores a two-byte code, and a small table says what each code means. An estimator
is then a few numbers for each code, and a working can show the real counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, read_only
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.core.spill import blocks, scratch
from workings.core.stored import Stored
from workings.lm.trie import Trie

# A history with this many children has its sums stored; those of a narrower one are added up when needed.
WIDE = 32
_LARGEST_COUNT = 2**62


class Codebook(NamedTuple):
    """By code: the count, the number of distinct words seen before the n-gram, and how many n-grams have the code.

    Nothing comes before `<s>`, so an n-gram that starts with it has its count in both places.
    """

    counts: Array
    continuations: Array
    ngrams: Array


class Pruned(NamedTuple):
    """What each history of one order lost: codes[history] picks the sums over its pruned n-grams, and their number."""

    codes: Array
    counts: Array
    continuations: Array
    ngrams: Array


class Counts:
    """The codebooks describe the corpus, so pruning leaves them whole. Partial counts come from a table with gaps."""

    def __init__(
        self,
        trie: Trie,
        codes: Sequence[Array],
        codebooks: Sequence[Codebook],
        pruned: Sequence[Pruned] = (),
        *,
        is_partial: bool = False,
    ) -> None:
        self.trie = trie
        self.codes = list(map(read_only, codes))
        self.codebooks = codebooks
        self.pruned, self.is_partial = pruned, is_partial

    def of(self, order: int, nodes: Array | slice) -> Array:
        """The count of each node, which is 0 for UNSEEN."""
        counts = self.codebooks[order - 1].counts[self.codes[order - 1][nodes]]
        return counts if isinstance(nodes, slice) else counts * (nodes >= 0)

    def pack(self) -> Stored:
        stored = Stored({"is_partial": self.is_partial, "is_pruned": bool(self.pruned)}).add("trie", self.trie.pack())
        for k, (codes, codebook) in enumerate(zip(self.codes, self.codebooks, strict=True), 1):
            stored.arrays |= {f"codes{k}": codes, f"codebook{k}": np.stack(codebook)}
        for k, (codes, *sums) in enumerate(self.pruned, 1):
            stored.arrays |= {f"pruned_codes{k}": codes, f"pruned_sums{k}": np.stack(sums)}
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Counts":
        trie = Trie.unpack(stored.part("trie"))
        codes, codebooks, pruned = [], [], []
        for k in range(1, trie.order + 1):
            book = Codebook(*stored.numbers(f"codebook{k}", np.int64, [3, None], 0, _LARGEST_COUNT))
            codes.append(stored.indices(f"codes{k}", (np.uint16, np.uint32), [trie.size(k)], below=len(book.counts)))
            codebooks.append(book)
            # Estimators divide by the sum over a history's followers. Only a unigram can have the count 0.
            for amounts in (book.counts, book.continuations) if stored.scans else ():
                stored.require(amounts[codes[0]].any() if k == 1 else amounts.all(), f"codebook{k}", "counts nothing")
            if stored.fact("is_pruned", bool):
                sums = stored.numbers(f"pruned_sums{k}", np.int64, [3, None], 0, _LARGEST_COUNT)
                histories = len(trie.children[k - 1]) - 1
                losses = stored.indices(f"pruned_codes{k}", np.unsignedinteger, [histories], below=sums.shape[1])
                pruned.append(Pruned(losses, *sums))
        return cls(trie, codes, codebooks, pruned, is_partial=stored.fact("is_partial", bool))


def unpack_wide_sums(stored: Stored, trie: Trie, order: int) -> Array:
    """What `Masses.wide` held at this order."""
    wide = stored.numbers(f"wide{order}", np.float64, [trie.size(order) // WIDE + 1, 2], 0, _LARGEST_COUNT)
    children = trie.children[order - 1]
    for block in blocks(len(children) - 1) if stored.scans else ():
        firsts = children[block][children[1:][block] - children[block] >= WIDE]
        stored.require(wide[firsts // WIDE].any(axis=1).all(), f"wide{order}", "lacks a history's sums")
    return wide


class Masses:
    """At one order, two amounts for each code: what an n-gram keeps for itself, and what it frees for lower orders.

    With Fractions for amounts, all results are exact.
    """

    def __init__(self, counts: Counts, order: int, kept: Array, freed: Array, wide: Array | None = None) -> None:
        self.codes = counts.codes[order - 1]
        self.amounts = np.stack([kept, freed], axis=1)
        self._exact = self.amounts.dtype == object
        if wide is None:
            # Two wide histories never start within WIDE nodes of each other, so start // WIDE is an index.
            cells = 2 * (len(self.codes) // WIDE + 1)
            wide = (np.empty(cells, object) if self._exact else scratch(cells, self.amounts.dtype)).reshape(-1, 2)
            wide[:] = 0
            if not self._exact:
                _sum_wide(counts.trie.children[order - 1], self.codes, self.amounts, wide)
        self.wide = wide if self._exact else read_only(wide)

    def gather(self, firsts: Array, ends: Array, nodes: Array) -> Array:
        """Three rows: what each node keeps, and what all the children of its history keep and free."""
        out = np.zeros((3, len(nodes)), self.amounts.dtype)
        if self._exact:  # Fractions are slow, so only the histories asked about are summed, and code by code
            for first, end in {(first, end) for first, end in zip(firsts, ends, strict=True) if end - first >= WIDE}:
                uses = np.bincount(self.codes[first:end], minlength=len(self.amounts))
                self.wide[first // WIDE] = uses.astype(object) @ self.amounts
        (_gather.plain if self._exact else _gather)(firsts, ends, nodes, self.codes, self.amounts, self.wide, out)
        return out


@kernel
def _add_up(codes: Array, first: int, end: int, amounts: Array) -> tuple[float, float]:
    """The counts that the n-grams first:end keep, and those that they free."""
    kept = freed = 0 * amounts[0, 0]
    for node in range(first, end):
        code = codes[unsigned(node)]
        kept = kept + amounts[code, 0]
        freed = freed + amounts[code, 1]
    return kept, freed


@kernel
def _sum_wide(children: Array, codes: Array, amounts: Array, wide: Array) -> None:
    """Add up, once and for all, each history that has WIDE children or more."""
    for history in range(len(children) - 1):
        first = signed(children[history])
        end = signed(children[history + 1])
        if end - first >= WIDE:
            wide[first // WIDE, 0], wide[first // WIDE, 1] = _add_up(codes, first, end, amounts)


@kernel
def _gather(firsts: Array, ends: Array, nodes: Array, codes: Array, amounts: Array, wide: Array, out: Array) -> None:
    """Fill the rows of `out`: what each n-gram keeps, and what all of its history's keep and free."""
    for i in range(len(nodes)):
        ahead = unsigned(min(i + AHEAD // 2, len(nodes) - 1))
        is_wide = ends[ahead] - firsts[ahead] >= WIDE
        prefetch(codes, max(nodes[ahead], 0) if is_wide else firsts[ahead])
        prefetch(codes, 0 if is_wide else ends[ahead] - 1)
        prefetch(wide, 2 * (firsts[ahead] // WIDE) if is_wide else 0)
        if ends[i] - firsts[i] >= WIDE:
            out[1, i] = wide[firsts[i] // WIDE, 0]
            out[2, i] = wide[firsts[i] // WIDE, 1]
        elif ends[i] > firsts[i]:
            out[1, i], out[2, i] = _add_up(codes, firsts[i], ends[i], amounts)
        if len(codes):
            out[0, i] = amounts[codes[nodes[i]], 0] if nodes[i] >= 0 else 0
