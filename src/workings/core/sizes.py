"""Sizes and counts as people write them."""

import re

from workings.core.errors import UsageError

_PREFIXES = " kmgt"


def parse_size(size: int | str) -> int:
    """`500MB`, `1.5 GiB`, `20k` or a plain number of bytes."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if match:
        number, prefix, binary = match.groups()
        if count := int(float(number) * (1024 if binary else 1000) ** _PREFIXES.index(prefix or " ")):
            return count
    raise UsageError(f"{size!r} is not a size", "Write it like 500kB, 20MB or 1.5GB.")


def format_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:,.1f} TB"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
