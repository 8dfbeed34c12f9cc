"""Parity-aware BPE: the language that needs most tokens for the same parallel text picks each merge."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from workings.core.arrays import Array, Ragged
from workings.tokenizer.training.frequent_pairs import FrequentPairs, Merge
from workings.tokenizer.training.history import History, Turn
from workings.tokenizer.training.pairs import PairTable
from workings.words.counting import Tally

_ALL = "all languages"
_WINDOW_SHARE = 2  # times a language's equal share of the window


@dataclass(frozen=True)
class Parity:
    """The first `pooled_merges` are classical. With a `window`, no language picks over twice its share of that many."""

    training: Mapping[str, Tally]
    parallel: Mapping[str, Tally]
    pooled_merges: int = 0
    window: int = 0

    def learn_merges(
        self, words: Ragged, counts: Array, spellings: list[bytes], min_count: int, history: History | None
    ) -> Iterator[Merge]:
        """`words` and `counts` are those of all languages together."""

        def table_of(counted: Tally) -> PairTable:
            return PairTable(counted.words, counted.counts, len(spellings))

        tables = {language: table_of(counted) for language, counted in self.training.items()}
        tables |= {_ALL: PairTable(words, counts, len(spellings))} if self.pooled_merges else {}
        queues = {language: FrequentPairs(table, spellings, min_count) for language, table in tables.items()}
        judges = {language: table_of(counted) for language, counted in self.parallel.items()}
        tokens = {language: int(counted.words.lengths @ counted.counts) for language, counted in self.parallel.items()}
        recent: deque[str] = deque(maxlen=self.window)
        made = 0
        while queues:
            if made == self.pooled_merges and _ALL in queues:
                del queues[_ALL], tables[_ALL]
                continue
            most = _WINDOW_SHARE * self.window / len(tokens)
            turns = {name: (name == _ALL, recent.count(name) <= most, tokens.get(name)) for name in queues}
            chooser = max(turns, key=turns.__getitem__)
            if not (merge := queues[chooser].best()):
                del queues[chooser], tables[chooser]
                continue
            if history:
                rivals = {
                    name: tokens[name] for name in queues if name != _ALL and turns[name][:2] == turns[chooser][:2]
                }
                turn = Turn(chooser, rivals)
                history.add_merge((merge.left, merge.right), tables[chooser], spellings, min_count, turn=turn)
            for table in tables.values():
                table.merge(merge.left, merge.right)
            for language, table in judges.items():
                tokens[language] -= table.merge(merge.left, merge.right)
            spellings.append(spellings[merge.left] + spellings[merge.right])
            if history:
                history.add_outcome(tables[chooser], spellings)
            recent.append(chooser)
            made += 1
            yield merge
