"""What `lm prune` prints."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from workings.core.sizes import format_size
from workings.explain.steps import Table
from workings.explain.working import Working


def report(before: Sequence[int], after: Sequence[int], saved: Path) -> Working:
    by_order = [(str(k), *counts) for k, counts in enumerate(zip_longest(before, after, fillvalue=0), 1)]
    rows = [
        (order, old, new, f"{new / old:.1%}" if old else "")
        for order, old, new in [*by_order, ("all", sum(before), sum(after))]
    ]
    table = Table("N-grams", ("order", "before", "after", "kept"), rows)
    size = saved.expanduser().stat().st_size
    facts = {"saved": str(saved), "bytes": size, "ngrams_before": before}
    return Working("", facts, [table], answer=f"Saved {saved} ({format_size(size)}).")
