"""The working of BPE on a word: how it is split after each merge. The check makes each merge again in plain Python."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workings.core.arrays import Array
from workings.explain.expression import Operator
from workings.explain.steps import Cell, Formula, Note, Step, Table, Tree, premise
from workings.explain.values import Quoted, first_few, quote, show
from workings.tokenizer.algorithms.bpe import Bpe, MadeMerge
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.word_working import LONGEST_DRAWN, Namer, Split, WordWorking, pair_text

Merges = tuple[tuple[str, str, str, int], ...]  # left, right, result, rank
_MOST_RIVALS = 4


def _offers(split: Split, merges: Merges) -> list[tuple[int, int, str]]:
    """The rank, place and result of each merge that is possible, the one to make first."""
    rules = {(left, right): (rank, result) for left, right, result, rank in merges}
    return sorted((rules[pair][0], at, rules[pair][1]) for at, pair in enumerate(pairwise(split)) if pair in rules)


def _next_pair(split: Split, merges: Merges) -> str:
    _, at, _ = _offers(split, merges)[0]
    return pair_text(*split[at : at + 2])


def _next_rank(split: Split, merges: Merges) -> int:
    return _offers(split, merges)[0][0]


def _rivals(split: Split, merges: Merges) -> str:
    rivals = [f"{pair_text(*split[at : at + 2])} ({rank:,})" for rank, at, _ in _offers(split, merges)[1:]]
    return ", ".join(first_few(rivals, _MOST_RIVALS))


def _merge_once(split: Split, merges: Merges) -> Split:
    _, at, result = _offers(split, merges)[0]
    return *split[:at], result, *split[at + 2 :]


def _merge_all(split: Split, merges: Merges) -> Split:
    """`_merge_once` until no merge is possible, with a heap for the sake of long words."""
    rules = {(left, right): (rank, result) for left, right, result, rank in merges}
    symbols = dict(enumerate(split))
    after, before = {at: at + 1 for at in symbols}, {at: at - 1 for at in symbols}
    heap = [(rank, at, split[at : at + 2]) for rank, at, _ in _offers(split, merges)]
    while heap:
        _, at, pair = heapq.heappop(heap)
        if (symbols.get(at), symbols.get(after[at])) == pair:
            symbols[at] = rules[pair[0], pair[1]][1]
            del symbols[after[at]]
            after[at] = after[after[at]]
            before[after[at]] = at
            for left in (before[at], at):
                if left >= 0 and (pair := (symbols[left], symbols.get(after[left], ""))) in rules:
                    heapq.heappush(heap, (rules[pair][0], left, pair))
    return tuple(symbols.values())


def _whole_word(word: str, token: str) -> Split:
    return (token,) if token == word else ()


next_pair, next_rank = Operator("pair of lowest rank", _next_pair), Operator("lowest rank", _next_rank)
rivals, merge_once = Operator("other pairs", _rivals), Operator("merge once", _merge_once)
merge_all, whole_word = Operator("merge to the end", _merge_all), Operator("whole word", _whole_word)


class BpeExplainer:
    rule: Sequence[Step] = (
        Note(
            "In each word, BPE makes the merge of lowest rank, leftmost first, until none is possible. "
            "A merge's rank is its place in the order of learning, from 0: merge 1 has rank 0."
        ),
    )

    def __init__(self, bpe: Bpe, merges: Array, name: Namer, *, takes_whole_words: bool = False) -> None:
        self._bpe, self._name, self._takes_whole_words = bpe, name, takes_whole_words
        self._merges = {(left, right): (result, rank) for left, right, result, rank in merges.tolist()}

    def explain(self, word: bytes, tokens: Split, *, in_detail: bool) -> WordWorking:
        symbols = [symbol.id for symbol in self._bpe.symbols(word)]
        return self.explain_symbols(in_a_working(word), symbols, tokens, in_detail=in_detail)

    def explain_symbols(self, word: str, symbols: list[int], tokens: Split, *, in_detail: bool) -> WordWorking:
        made, of_word = self._bpe.merges_made(symbols), f"of {quote(word)}"
        if self._takes_whole_words and len(tokens) == 1 and len(symbols) - len(made) > 1:
            whole = Formula(f"tokens {of_word}", whole_word(word, tokens[0]), tokens)
            note = Note("This tokeniser takes a word that is in its vocabulary whole, without merges.")
            return WordWorking(whole, [note], [whole])

        merges = premise(f"merges {of_word}", self._merges_met(symbols, made))
        split = premise(f"symbols {of_word}", tuple(map(self._name, symbols)))
        rows: list[list[Cell]] = [["(at first)", None, split, ""]]
        is_drawn = in_detail and len(symbols) <= LONGEST_DRAWN
        current = dict(enumerate(split.value))
        for number, (rank, id, left, right) in enumerate(made if is_drawn else [], 1):
            which = f"merge {number} {of_word}"
            pair = Formula(which, next_pair(split, merges), pair_text(current[left], current.pop(right)))
            current[left] = self._name(id)
            its_rank = Formula(f"rank of {which}", next_rank(split, merges), rank)
            its_rivals = Formula(f"rivals of {which}", rivals(split, merges))
            split = Formula(f"split after {which}", merge_once(split, merges), tuple(current.values()))
            rows.append([pair, its_rank, split, its_rivals])
        final = Formula(f"tokens {of_word}", merge_all(split, merges), tokens)

        if len(rows) > 1:
            columns = ("merge", "rank", "the word as split", "also possible (rank)")
            width = 4 if any(its_rivals.value for *_, its_rivals in rows[1:]) else 3  # type: ignore[union-attr]
            table = Table("", columns[:width], [row[:width] for row in rows], [(len(made), 2)], has_lines=False)
            return WordWorking(final, [table], [merges, final])
        remark = "The word is too long to draw each merge." if made else "No merge applies."
        return WordWorking(final, [Note(remark)] if len(tokens) > 1 or made else [], [merges, split, final])

    def trees(self, word: bytes) -> list[Tree]:
        """Each token of a word, as the tree of the merges that built it."""
        symbols = [symbol.id for symbol in self._bpe.symbols(word)]
        trees = {at: Tree(show(Quoted(self._name(id)))) for at, id in enumerate(symbols)}
        for rank, id, left, right in self._bpe.merges_made(symbols):
            trees[left] = Tree(show(Quoted(self._name(id))), f"rank {rank:,}", (trees[left], trees.pop(right)))
        return list(trees.values())

    def _merges_met(self, symbols: list[int], made: list[MadeMerge]) -> Merges:
        """From the tokeniser's list, the merge of each pair that ever stood in the word. No other could apply."""
        rules = ((*pair, *self._merges[pair]) for pair in dict.fromkeys(_pairs(symbols, made)) if pair in self._merges)
        return tuple((self._name(left), self._name(right), self._name(id), rank) for left, right, id, rank in rules)


def _pairs(symbols: list[int], made: list[MadeMerge]) -> Iterator[tuple[int, int]]:
    """The pairs of a word at first, and those that each merge brings about."""
    yield from pairwise(symbols)
    ids, after, before = list(symbols), list(range(1, len(symbols) + 1)), list(range(-1, len(symbols)))
    for _, id, left, right in made:
        ids[left], after[left], before[after[right]] = id, after[right], left
        if before[left] >= 0:
            yield ids[before[left]], id
        if after[left] < len(ids):
            yield id, ids[after[left]]
