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
    _pair_with_indexes(list(found.values()))
    return dict(sorted(found.items(), key=lambda item: _place(item[1])))


def _exhibit(model: Model) -> Exhibit:
    return pkgutil.resolve_name(families()[model.kind].exhibit)(model)


def _pair_with_indexes(exhibits: list[Exhibit]) -> None:
    """A model's evidence is an index of its own text. The lines of any other would not be those that it counted."""
    indexes = [exhibit.model for exhibit in exhibits if exhibit.model.kind == "index"]
    for exhibit in exhibits:
        if exhibit.model._gives_evidence:
            exhibit.evidence = next(filter(exhibit.learned_from, indexes), None)


def _place(exhibit: Exhibit) -> tuple[bool, int]:
    """The tall cards, which have controls of their own, come last."""
    return exhibit.view != "lead", families()[exhibit.model.kind].place
