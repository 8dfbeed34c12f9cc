"""A record of training's first steps, kept by the trainers themselves when a working asks for one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from workings.core.arrays import Array
from workings.explain.steps import Section, Step, Table
from workings.explain.values import Quoted, show
from workings.tokenizer.spelling import readable
from workings.tokenizer.training.pairs import COUNT, LEFT, RIGHT, PairTable

_PAIRS_SHOWN = 5


@dataclass
class History:
    length: int
    steps: list[Step] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.steps) >= self.length

    def add_merge(
        self,
        chosen: tuple[int, int],
        table: PairTable,
        spellings: Sequence[bytes],
        min_count: int,
        symbol_counts: Array | None = None,
        remark: str = "",
    ) -> None:
        """Before the merge is made. With `symbol_counts`, pairs are scored as WordPiece scores them."""
        pairs = table.pairs[table.pairs[:, COUNT] >= min_count][:, [LEFT, RIGHT, COUNT]]
        divisors = (
            np.ones(len(pairs)) if symbol_counts is None else symbol_counts[pairs[:, :2]].prod(axis=1, dtype=float)
        )
        scores = pairs[:, 2] / divisors
        rows = []
        for left, right, count in pairs[scores >= np.sort(scores)[-_PAIRS_SHOWN:][0]].tolist():
            own = () if symbol_counts is None else (int(symbol_counts[left]), int(symbol_counts[right]))
            figures = (count, *own, Fraction(count, own[0] * own[1])) if own else (count,)
            rows.append(((left, right) != chosen, -figures[-1], spellings[left], spellings[right], figures))
        cells = [
            (Quoted(readable(a)), Quoted(readable(b)), *figures) for _, _, a, b, figures in sorted(rows)[:_PAIRS_SHOWN]
        ]
        columns = ("x", "y", "c(xy)", *(() if symbol_counts is None else ("c(x)", "c(y)", "c(xy) / (c(x) × c(y))")))
        left, right = (show(Quoted(readable(spellings[symbol]))) for symbol in chosen)
        best = Table("", columns, cells, [(0, len(columns) - 1)])
        self.steps.append(Section(f"Merge {len(self.steps) + 1}: {left} + {right}{remark}", [best], not self.steps))
