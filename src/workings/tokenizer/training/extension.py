"""Going on with the BPE training of an existing tokeniser. Old ids and old merges stay; new ones follow them."""

from dataclasses import replace

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError, require_range
from workings.core.model import Card
from workings.core.options import Settings
from workings.core.progress import log
from workings.documents.chunk import as_text
from workings.documents.corpus import Corpus
from workings.tokenizer import scanners
from workings.tokenizer.alphabet import MISSING
from workings.tokenizer.description import Description, byte_level, regex_split
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.settings import MAX_SYMBOLS
from workings.tokenizer.spelling import to_alphabet
from workings.tokenizer.splitters import STYLES
from workings.tokenizer.training.bpe import learn_merges
from workings.tokenizer.training.pairs import PairTable
from workings.tokenizer.training.sources import Counter
from workings.tokenizer.training.symbols import code_points
from workings.tokenizer.training.vocabulary import take_merges
from workings.words.counting import Tally


def extend(description: Description, card: Card, corpus: Corpus, asked: Settings) -> tuple[Description, Card]:
    _require_bpe(description)
    old_size = len(description.spellings)
    size = _wanted_size(old_size, asked)
    if asked.pretokenizer:
        description = _with_pattern(description, asked.pretokenizer)
    counter = Counter(Encoder(description).cut, asked.seed, asked.threads)
    description = _extended(description, counter.count(corpus), size, asked.min_count)
    if len(description.spellings) < size:
        log.warning("The corpus yields only %d new tokens.", len(description.spellings) - old_size)
    settings = {"algorithm": card.settings["algorithm"], "extended_from": old_size, "vocab_size": size}
    return description, Card(settings | {"min_count": asked.min_count}, counter.facts())


def _wanted_size(old_size: int, asked: Settings) -> int:
    if (asked.new_tokens is None) == (asked.vocab_size is None):
        raise UsageError("it is not clear how many tokens to add", "Give either --new-tokens or --vocab-size.")
    require_range(1, MAX_SYMBOLS - old_size, new_tokens=asked.new_tokens)
    require_range(old_size + 1, MAX_SYMBOLS, vocab_size=asked.vocab_size)
    return asked.vocab_size or old_size + asked.new_tokens


def _with_pattern(description: Description, pretokenizer: str) -> Description:
    if not description.is_byte_level:
        raise UsageError("only a byte-level tokeniser can change its pattern", "Leave --pretokenizer out.")
    split = regex_split(scanners.pattern(STYLES[pretokenizer], False))
    return replace(description, pre_tokenizers=[split, byte_level(use_regex=False)])


def _require_bpe(description: Description) -> None:
    if description.model["type"] != "BPE":
        raise UsageError(f"only BPE can be extended, and this is {description.model['type']}", "Train a new tokeniser.")
    if description.word_suffix:
        raise UsageError(f"BPE whose words end in {description.word_suffix} cannot be extended", "Train a new one.")


def _extended(description: Description, counted: Tally, size: int, min_count: int) -> Description:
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
