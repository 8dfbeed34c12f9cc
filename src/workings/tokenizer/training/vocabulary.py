"""From counted words to a finished description, by any algorithm."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError, require_range
from workings.core.progress import log, progress
from workings.documents.chunk import as_bytes, as_text
from workings.tokenizer.added import AddedToken
from workings.tokenizer.description import BYTE_TOKENS, Description
from workings.tokenizer.spelling import all_to_alphabet
from workings.tokenizer.training import bpe, unigram, wordpiece
from workings.tokenizer.training.frequent_pairs import Merge
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import PairTable
from workings.tokenizer.training.parity import Parity
from workings.tokenizer.training.plan import Plan
from workings.tokenizer.training.symbols import byte_symbols, character_symbols, count_at_rank
from workings.words.counting import Tally

_MOST_UNIGRAM_BYTES = 50_000_000


def learn(
    plan: Plan, counted: Tally, parity: Parity | None, threads: int | None, history: History | None
) -> tuple[Description, Plan]:
    """Ids run: the unknown token and byte fallback, if any; the alphabet; what is learned; the special tokens."""
    assert plan.vocab_size
    outline = plan.outline()
    reserved = []
    if not outline.is_byte_level:
        reserved = ["[UNK]"] if plan.algorithm == "wordpiece" else ["<unk>", *BYTE_TOKENS]
    special = [token for token in plan.special_tokens if token not in reserved]
    if plan.algorithm == "char-bpe" and plan.vocab_size <= len(reserved) + len(special):
        log.warning("There is no room for 256 byte tokens, so characters that the corpus lacks will be <unk>.")
        reserved = ["<unk>"]
        outline = replace(outline, model={"type": "BPE", "unk_token": "<unk>"})
    room = plan.vocab_size - len(reserved) - len(special)
    words, counts, _ = counted
    if outline.is_byte_level:
        require_range(256 + len(special), vocab_size=plan.vocab_size)
        symbols = byte_symbols(words)
    else:
        if plan.algorithm == "unigram":
            words, counts = _in_fixed_order(words, counts)
        # With bytes to fall back on, a character that is rarer than the last word to get a token does not earn one.
        rarest = count_at_rank(counts, room) if plan.algorithm in ("sp-bpe", "unigram") else 1
        symbols = character_symbols(words, counts, room, marker=plan.continuation, min_count=rarest)
    tokens = symbols.spellings
    marker = as_bytes(plan.continuation)
    min_count = plan.min_count or wordpiece.fitting_min_count(symbols, counts, marker, max(room - len(tokens), 0))
    merges = np.zeros((0, 4), np.int32)
    scores = np.zeros(0)
    if plan.algorithm == "unigram":
        tokens, scores = unigram.learn_pieces(symbols, counts, room, min_count, threads, history)
        scores = np.concatenate([np.zeros(len(reserved)), scores, np.zeros(len(special))])
    elif plan.algorithm == "wordpiece":
        steps = wordpiece.learn_merges(symbols, counts, marker, min_count, history)
        take_merges(steps, len(tokens), room, history)
    else:
        if parity:
            steps = parity.learn_merges(words, counts, tokens, min_count, history)
        else:
            floor = 0 if history else min_count  # a working shows the rare pairs too
            if outline.is_byte_level and not history:
                floor = max(floor, bpe.assured_count(words, counts, room - len(tokens)))
            table = PairTable(symbols.words, counts, len(tokens), floor)
            steps = bpe.learn_merges(table, tokens, max(min_count, floor), history)
            del table
        del symbols, words, counts
        merges = take_merges(steps, len(tokens), room, history)
        merges[:, :3] += len(reserved)

    spellings = [*reserved, *(all_to_alphabet(tokens) if outline.is_byte_level else map(as_text, tokens)), *special]
    if clashes := set(special) & set(spellings[: len(spellings) - len(special)]):
        raise UsageError(f"the special token {min(clashes)!r} is also an ordinary one", "Spell it like <|this|>.")
    added = dict.fromkeys([*reserved[:1], *plan.special_tokens])
    outline = replace(outline, added=[AddedToken(spellings.index(token), token) for token in added])
    return replace(outline, spellings=spellings, merges=merges, scores=scores), plan.replace(min_count=min_count)


def take_merges(steps: Iterator[Merge], symbols: int, room: int, history: History | None = None) -> Array:
    """Rows (left, right, result, rank), until there are `room` symbols."""
    wanted = min(room - symbols, history.length if history else room)
    halves: list[int] = []
    steps = islice(steps, max(wanted, 0))
    with progress("Merging pairs", wanted) as advance:
        while merges := list(islice(steps, 1 + len(halves) // 64)):
            halves += [half for merge in merges for half in merge[:2]]
            advance(len(merges))
    ranks = np.arange(len(halves) // 2)
    return np.column_stack([np.reshape(halves, (-1, 2)), symbols + ranks, ranks]).astype(np.int32)


def _in_fixed_order(words: Ragged, counts: Array) -> tuple[Ragged, Array]:
    """Sums of floats depend on their order, and the order of counted words on the threads."""
    order = np.array(sorted(range(words.size), key=words.to_bytes().__getitem__), np.int64)
    if words.offsets[-1] > _MOST_UNIGRAM_BYTES:
        by_count = np.random.default_rng(0).permutation(len(order))
        by_count = by_count[np.argsort(-counts[order[by_count]], kind="stable")]
        fitting = np.searchsorted(np.cumsum(words.lengths[order[by_count]]), _MOST_UNIGRAM_BYTES) + 1
        log.warning("Unigram learns from the %d most frequent of %d distinct words.", fitting, len(order))
        order = order[np.sort(by_count[:fitting])]
    return words.take_text(order), counts[order]
