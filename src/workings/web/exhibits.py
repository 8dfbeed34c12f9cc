"""The models that were named at the start, each as its family exhibits it."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

from workings.core.families import families
from workings.core.files import PathLike
from workings.core.model import Model
from workings.core.registry import load
from workings.explain.exhibit import Exhibit


def open_exhibits(sources: Iterable[PathLike]) -> dict[str, Exhibit]:
    """By names that show little of their paths. `lm:` before a Hub name opens its network."""
    found: dict[str, Exhibit] = {}
    for source in map(str, sources):
        kind, _, rest = source.partition(":")
        for path in sorted(map(str, Path(source).glob("*.wk"))) or [source]:
            name = source if "hf:" in source else Path(path).name
            if name in found:
                name = f"{Path(path).absolute().parent.name}/{name}"
            if name in found:
                name = f"{name} ({len(found) + 1})"
            found[name] = _exhibit(load(rest, kind=kind) if kind in families() else load(path))
    return dict(sorted(found.items(), key=lambda item: _place(item[1])))


def _exhibit(model: Model) -> Exhibit:
    return pkgutil.resolve_name(families()[model.kind].exhibit)(model)


def _place(exhibit: Exhibit) -> tuple[bool, int]:
    """A map arrives late, and would push down whatever stood below it."""
    return exhibit.has_map, families()[exhibit.model.kind].place
