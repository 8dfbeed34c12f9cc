"""Setting a part of a corpus aside, to judge models on text that they have not seen."""

import numpy as np
import xxhash

from workings.core.arrays import Array, offsets_of
from workings.documents.training import Shelf, TrainingText

SHARE, MOST_BYTES = 0.05, 2_000_000
MANY_FILES = 40


def hold_out(text: TrainingText, seed: int) -> tuple[Shelf, Shelf]:
    """The part to train on and the part held out, which is empty if nothing can be spared.

    Whole documents are held out, or whole files where there are many. A document's lot is a hash of its text, so all
    copies of it fall on one side.
    """
    whole, hashes = Shelf(), []
    for chunk in text:
        whole.append(chunk)
        lots = np.fromiter((xxhash.xxh3_64_intdigest(document, seed) for document in chunk.documents()), np.uint64)
        hashes.append(np.stack([lots, chunk.lengths.astype(np.uint64)]))
    lots, sizes = np.hstack(hashes)
    per_file = [count for count in text.documents_by_part.values() if count]
    if len(per_file) >= MANY_FILES:
        lots = np.repeat(np.add.reduceat(lots, offsets_of(per_file)[:-1]), per_file)
    held = _lowest_lots(lots, sizes, min(SHARE * whole.bytes, MOST_BYTES), whole.bytes / 4)
    return Shelf(whole.select(~held)), Shelf(whole.select(held))


def _lowest_lots(lots: Array, sizes: Array, wanted_bytes: float, largest: float) -> Array:
    _, group = np.unique(lots, return_inverse=True)
    group_sizes = np.bincount(group, sizes.astype(float))
    group_sizes[group_sizes > largest] = 0
    return ((group_sizes > 0) & (np.cumsum(group_sizes) - group_sizes < wanted_bytes))[group]
