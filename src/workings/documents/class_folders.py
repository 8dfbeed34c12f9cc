"""Labels that are the names of the folders in which the texts lie."""

import os
from collections.abc import Sequence
from pathlib import Path

from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.documents.corpus import FORMATS, Corpus
from workings.documents.fields import listed
from workings.documents.sources import Source

_SPLITS = frozenset(
    ("train", "training", "test", "testing", "dev", "development", "val", "valid", "validation", "eval", "evaluation")
) | {"holdout", "heldout"}


def class_folders(corpus: Corpus, wanted_level: str | None) -> list[str]:
    """For plain files in several folders, the label of each; for any other corpus, nothing.

    Levels of folders count from 1, below the folder that all files share. A file above the labels' level has no label.
    """
    sources = [part for part in corpus.parts if isinstance(part, Source) and part.is_file]
    if len(sources) < len(corpus.parts) or any(FORMATS.get(source.suffix, "text") != "text" for source in sources):
        return []
    folders = [Path(os.path.abspath(source.location)).parent for source in sources]  # noqa: PTH100 (links stay)
    root = Path(os.path.commonpath(folders))
    paths = [folder.relative_to(root).parts for folder in folders]
    if not any(paths) or _holds_its_own_labels(corpus):
        return []
    levels = [sorted({path[depth] for path in paths if depth < len(path)}) for depth in range(max(map(len, paths)))]
    if wanted_level is None:
        depth = _depth_of_labels(paths, levels, root)
    elif wanted_level.isdecimal() and 1 <= int(wanted_level) <= len(levels):
        depth = int(wanted_level) - 1
    else:
        cause = f"{root} has plain files in folders, and so no field called {wanted_level!r}"
        raise UsageError(cause, f"For folders, --label-field is their level: a number up to {len(levels)}.")
    log.info("%s: taking the folders %s as the labels.", root, listed(levels[depth]))
    return [path[depth] if depth < len(path) else "" for path in paths]


def _holds_its_own_labels(corpus: Corpus) -> bool:
    """As fastText's lines and a table saved as .txt do."""
    first = corpus._with_parts(corpus.parts[:1])
    first.limit = None
    batch = next(first.batches(again=True), None)
    return batch is not None and (batch.format != "text" or b"__label__" in batch.texts.text[:1000])


def _depth_of_labels(paths: Sequence[tuple[str, ...]], levels: list[list[str]], root: Path) -> int:
    """The top level that is not a split, such as train and test, unless a lower one cuts across it."""
    candidates = [depth for depth, names in enumerate(levels) if len(names) > 1 and not _are_splits(names)]
    splits = [names for names in levels if len(names) > 1 and _are_splits(names)]
    if not candidates and splits:
        cause = f"its folders are {listed(splits[0])}, which are parts of a data set and not labels"
        raise FormatError(root, cause, "Give a folder that has one for each class. If these are, give --label-field 1.")
    if not candidates:
        return 0
    top = candidates[0]
    for lower in candidates[1:]:
        pairs = {(path[top], path[lower]) for path in paths if lower < len(path)}
        if 2 * len(pairs) >= 3 * len(levels[lower]):  # the same names come again under several folders
            cause = f"the labels could be {listed(levels[top])} or {listed(levels[lower])}"
            raise FormatError(root, cause, f"Name their level of folders: --label-field {top + 1} or {lower + 1}.")
    if splits:
        log.warning("%s: %s are read together. To keep a test set apart, name one of them.", root, listed(splits[0]))
    return top


def _are_splits(names: Sequence[str]) -> bool:
    """Also as in 20news-bydate-train and test_set."""

    def is_split(name: str) -> bool:
        return not _SPLITS.isdisjoint(name.casefold().replace("-", " ").replace("_", " ").split())

    return all(map(is_split, names)) or {"train", "test"} <= set(map(str.casefold, names))
