"""tiktoken and SentencePiece store no merges: any two tokens merge if together they spell a third, by its rank."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.structures.wordtable import ABSENT, Spans, WordTable
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.description import Description

_LONGEST_TOKEN = 4096  # the time for one grows with the square of its length


def implied_merges(tokens: dict[bytes, int], ranks: Array) -> Array:
    """Rows (left, right, result, rank) for every way to cut a token in two. `ranks` is by id."""
    words, ids = Ragged.of_bytes(list(tokens)), np.array(list(tokens.values()))
    if words.lengths.max(initial=0) > _LONGEST_TOKEN:
        raise UsageError(f"a token has over {_LONGEST_TOKEN:,} bytes, the limit", "Check that the file is whole.")
    table, bounds = WordTable(words), words.offsets.astype(np.uint32)
    owners = np.repeat(np.arange(words.size), words.lengths)
    cuts = np.arange(len(owners), dtype=np.uint32)
    lefts = table.find(Spans(words.values, bounds[owners], cuts))
    rights = table.find(Spans(words.values, cuts, bounds[owners + 1]))
    found = (lefts != ABSENT) & (rights != ABSENT)
    results = ids[owners[found]]
    return np.stack([ids[lefts[found]], ids[rights[found]], results, ranks[results]], axis=1).astype(np.int32)


def require_implied(description: Description, ids: list[int], format: str) -> None:
    """The two ways to merge agree if ranks rise with ids, and each of these tokens is what its own text becomes."""
    words = Ragged.of_bytes([description.vocabulary[id] for id in ids])
    merges = description.merges[np.argsort(description.merges[:, 3], kind="stable")]
    encoded = Bpe(description, description.spellings).encode_words(words)
    if (np.diff(merges[:, 2]) < 0).any() or encoded.values.tolist() != ids:
        raise UsageError(f"{format} cannot hold these merges: it would give other ids", "Export a tokenizer.json.")
