"""What the commands that answer each document share: writing lines of answers, and filtering."""

import json
from collections.abc import Iterable
from typing import Any

from workings.core.files import PathLike, exporting
from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.documents.filtering import Bounds, filter_corpus
from workings.explain.values import jsonable


def sift(
    model: Any,
    corpus: Corpus,
    output: Target,
    *,
    settled: Bounds | None = None,
    rejected: PathLike | None = None,
    threads: int | None = None,
    **options: Any,
) -> Any:
    """For any model that has `filter` and `_measure`. The bounds of a shard are `settled` for all files together."""
    if settled is None:
        return dict(model.filter(corpus, output, rejected=rejected, threads=threads, **options))
    return dict(filter_corpus(corpus, model._measure(**options), settled, output, rejected, threads))


def json_lines(values: Iterable[Any]) -> str:
    return "".join(json.dumps(jsonable(value), ensure_ascii=False) + "\n" for value in values)


def write_blocks(blocks: Iterable[str], output: Target) -> None:
    encoded = (block.encode("utf-8", "backslashreplace") for block in blocks)
    if callable(output):
        for block in encoded:
            output(block)
    else:
        with exporting(output) as file:
            file.writelines(encoded)
