"""Going on with the BPE training of an existing tokeniser. Old ids and old merges stay; new ones follow them."""

from dataclasses import replace

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.documents.chunk import as_text
from workings.tokenizer.alphabet import MISSING
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.spelling import to_alphabet
from workings.tokenizer.training.bpe import learn_merges
from workings.tokenizer.training.pairs import PairTable
from workings.tokenizer.training.symbols import code_points
from workings.tokenizer.training.vocabulary import take_merges
from workings.words.counting import Tally


def require_bpe(description: Description) -> None:
    if description.model["type"] != "BPE":
        raise UsageError(f"only BPE can be extended, and this is {description.model['type']}", "Train a new tokeniser.")
    if description.word_suffix:
        raise UsageError(f"BPE whose words end in {description.word_suffix} cannot be extended", "Train a new one.")


def extended(description: Description, counted: Tally, size: int, min_count: int) -> Description:
    words, counts, _ = counted
    if not description.is_byte_level:
        description = _with_new_characters(
            description, words, counts, (size - len(description.spellings)) // 2, min_count
        )
    tokens = list(description.vocabulary)
    encoded = Encoder(description).segmenter.encode_words(words)
    # A merge must be spelled as its two halves are, which byte fallback and the unknown token are not.
    joins = np.ones(len(tokens), np.bool_)
    joins[description.fallback_ids[description.fallback_ids >= 0]] = False
    if (unknown := description.model.get("unk_token")) in description.ids:
        joins[description.ids[unknown]] = False
    symbols = Ragged(np.where(joins[encoded.values], encoded.values, MISSING), encoded.offsets)
    steps = learn_merges(PairTable(symbols, counts, len(tokens)), tokens, min_count, only_new=True)
    merges = take_merges(steps, len(tokens), size)
    merges[:, 3] += description.merges[:, 3].max(initial=-1) + 1
    new = map(to_alphabet if description.is_byte_level else as_text, tokens[len(description.spellings) :])
    return replace(
        description, spellings=[*description.spellings, *new], merges=np.concatenate([description.merges, merges])
    )


def _with_new_characters(
    description: Description, words: Ragged, counts: Array, most: int, min_count: int
) -> Description:
    codes = code_points(words)
    uses = np.bincount(codes.values, np.repeat(counts, codes.lengths))
    by_use = np.argsort(-uses, kind="stable")[: (uses >= min_count).sum()]
    new = [chr(code) for code in by_use.tolist() if chr(code) not in description.ids]
    return replace(description, spellings=[*description.spellings, *new[:most]])
