"""Which worker holds which models. A second copy lets a quick model pass a slow one, but costs its memory again."""

from collections.abc import Sequence
from pathlib import Path

from workings.core import memory

WORKERS = 3
_LARGEST_COPIED_FILE = 20_000_000
_MOST_HELD_THRICE, _MOST_HELD_TWICE = 250_000_000, 1_000_000_000


def in_opening_order(sources: Sequence[str]) -> list[str]:
    """A model's name depends on those before it. With the copied ones first, all workers agree on the names."""
    return sorted(sources, key=_is_held_once)


def shares_of_others(sources: Sequence[str], size: int) -> list[list[str]]:
    """What the second and third workers open, if the first takes `size` bytes with all the models."""
    copied = [source for source in sources if not _is_held_once(source)]
    if size <= _MOST_HELD_THRICE:
        return [list(sources), list(sources)]
    if len(copied) < len(sources) or size <= min(_MOST_HELD_TWICE, memory.cap() // 2):
        return [copied, []]
    return [[], []]


def _is_held_once(source: str) -> bool:
    """A network, or a large foreign file. Our own large files are mapped, so all workers read the same pages."""
    path = Path(source)
    if source.startswith("hf:") or path.suffix == ".wk" or any(path.glob("*.wk")):
        return False
    return not path.is_file() or path.stat().st_size > _LARGEST_COPIED_FILE
