"""Answering a corpus file by file, here or on a cluster, in a way that can be stopped and taken up again."""

import os
import pkgutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
import xxhash

from workings.core.arguments import checks_arguments
from workings.core.cluster import Cluster, Scheduler, connected
from workings.core.drafts import remove_drafts
from workings.core.errors import UsageError, require_choice
from workings.core.export_folder import RECEIPTS, digest
from workings.core.families import StreamingCommand, streaming_commands
from workings.core.files import PathLike, check_output, exporting, format_suffix, refuse_inputs, without_suffixes
from workings.core.model import Model
from workings.core.model_sources import is_published
from workings.core.progress import log, progress, unshown
from workings.core.registry import load
from workings.documents.corpus import FORMATS, Corpus, Data, Reading
from workings.documents.filtering import Bounds, measured_batches
from workings.documents.sources import Source
from workings.explain.results import Figures
from workings.pipeline import receipts

_ADDED_UP = ("documents", "tokens", "kept", "rejected")


class _Shard(NamedTuple):
    corpus: Corpus
    name: str  # of its output, within the folder


class _SharedModel:
    """A worker opens a model from its name, and is sent one that has no name."""

    def __init__(self, source: PathLike | Model, kind: str | None) -> None:
        is_path = not isinstance(source, Model) and not is_published(source)
        self._source, self._kind = Path(source).expanduser().absolute() if is_path else source, kind  # type: ignore[arg-type]
        self.model: Any = source if isinstance(source, Model) else load(source, kind=kind)
        self.fingerprint = self.model.fingerprint()

    def __repr__(self) -> str:
        return self.fingerprint

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source, self._kind, self.fingerprint

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.__init__(*state[:2])  # type: ignore[misc]
        if self.fingerprint != state[2]:
            raise UsageError(f"a worker finds another model at {self._source}", "Put it where all machines share it.")


@dataclass(frozen=True)
class _Job:
    command: StreamingCommand
    model: _SharedModel
    folders: list[Path]  # a filter's second is for the rejected documents
    threads: int | None
    options: dict[str, Any]

    def answer(self, shard: _Shard) -> tuple[Any, bool]:
        outputs = _outputs(self.command, self.folders, shard.name)
        options = self._given | ({"rejected": outputs[1]} if len(self.folders) > 1 else {})
        function = pkgutil.resolve_name(self.command.function)
        make = partial(function, self.model.model, shard.corpus, outputs[0], threads=self.threads, **options)
        return receipts.unless_done(_receipts(self.folders, shard.name), self._key(shard), outputs, make)

    def check(self, bounds: Bounds) -> None:
        self.model.model._measure(**self._given).check(bounds)

    def measure(self, shard: _Shard) -> tuple[Any, bool]:
        """A filter's values. They are kept beside the receipts, and serve any bounds."""
        path = self.folders[0] / RECEIPTS / f"{shard.name}.values"

        def make() -> None:
            measure = self.model.model._measure(**self._given)
            with exporting(path) as file:
                for _, values in measured_batches(shard.corpus, measure, self.threads):
                    file.write(values[measure.field].astype("<f8").tobytes())

        _, was_done = receipts.unless_done([path.with_suffix(".receipt")], self._key(shard), [path], make)
        return np.fromfile(path, "<f8"), was_done

    @property
    def _given(self) -> dict[str, Any]:
        return {name: v.model if isinstance(v, _SharedModel) else v for name, v in self.options.items()}

    def _key(self, shard: _Shard) -> str:
        [source] = shard.corpus.parts
        assert isinstance(source, Source)
        with source.open() as (_, raw):
            text = digest(raw)
        reading = [getattr(shard.corpus, name) for name in Reading.__annotations__]
        settings = self.command.function, sorted(self.options.items()), len(self.folders), reading
        return xxhash.xxh3_128_hexdigest(ascii((version("workings"), self.model, settings, text)).encode())


@checks_arguments
def run_shards(
    command: str,
    model: PathLike | Model,
    data: Data,
    output: PathLike,
    *,
    kind: str | None = None,
    scheduler: Scheduler | None = None,
    threads: int | None = None,
    rejected: PathLike | None = None,
    **options: Any,
) -> Figures:
    """Run a command on each file of a corpus, into a file of its own, and give the totals.

    A file that an earlier run finished is skipped, unless its input, the model or the settings have changed.

    Parameters
    ----------
    command
        `encode`, `embed`, `score`, `filter`, `predict` or `correct`.
    model
        A model of a kind that has this command, or its file.
    data
        Files, folders, globs or URLs, or a `Corpus` of them.
    output
        The folder for the results.
    kind
        As for `load`.
    scheduler
        The address of a Dask scheduler, to share the files out on its cluster.
    threads
        All cores by default.
    rejected
        For `filter`: a folder for the other documents.
    **options
        Those of the command, such as `max_percentile` or `json`, and those of `Corpus`.
    """
    commands = streaming_commands()
    require_choice("command", command, commands)
    corpus = Corpus.of(data, **{name: options.pop(name) for name in Reading.__annotations__ if name in options})
    shared = _SharedModel(model, kind)
    if (found := shared.model.kind) not in commands[command] or kind not in (None, found):
        wanted = kind or " or ".join(commands[command])
        raise UsageError(f"this is a model of kind {found}", f"Give one of kind {wanted}.")
    declared = commands[command][found]
    other_models = {name: options[name] for name in declared.model_options if options.get(name) is not None}
    models = [source for source in (model, *other_models.values()) if isinstance(source, str | os.PathLike)]
    options |= {name: _SharedModel(source, found) for name, source in other_models.items()}
    folders = [_as_folder(target) for target in (output, rejected) if target is not None]
    if len(set(folders)) < len(folders):
        raise UsageError("the kept and the rejected documents would go to the same folder", "Give each its own.")
    if options.pop("json", False) and declared.suffix and not declared.is_binary:
        declared = declared._replace(suffix=".jsonl")
        options["json"] = True
    shards = _plan(declared, shared.model._as_trained(corpus), folders)
    outputs = [path for shard in shards for path in _outputs(declared, folders, shard.name)]
    refuse_inputs(outputs, [*models, *(file for shard in shards for file in shard.corpus.files)])
    for shard in shards:
        receipts.require_receipts(_receipts(folders, shard.name), _outputs(declared, folders, shard.name))
    bounds = Bounds.taken_from(options) if command == "filter" else Bounds()
    options = {name: value for name, value in options.items() if value is not None}

    with connected(scheduler) as cluster:
        job = _Job(declared, shared, folders, 1 if cluster else threads, options)
        if command == "filter":
            job.check(bounds)
        if bounds.needs_all_values:
            bounds = bounds.given(
                np.concatenate([values for values, _ in _each("Scoring", job.measure, shards, cluster)])
            )
        if command == "filter":
            job = replace(job, options=options | {"settled": bounds})
        results, skipped = zip(*_each("Writing", job.answer, shards, cluster), strict=True)

    remove_drafts(outputs)
    others = receipts.names_with_receipts(folders[0]) - {shard.name for shard in shards}
    if others := {name for name in others if (folders[0] / name).exists()}:
        log.warning("%s also holds %d files from other runs, such as %s.", output, len(others), min(others))
    totals = {name: sum(result[name] for result in results) for name in _ADDED_UP if name in (results[0] or ())}
    limits = {"min": bounds.min, "max": bounds.max} if command == "filter" else {}
    return Figures({"folder": str(output), "files": len(shards), "skipped": sum(skipped), **totals, **limits})


def _each(task: str, function: Callable[[_Shard], Any], shards: Sequence[_Shard], cluster: Cluster | None) -> list[Any]:
    if cluster:
        return cluster.map(task, function, shards)
    results = []
    with progress(task, len(shards)) as advance, unshown():
        for shard in shards:
            results.append(function(shard))
            advance(1)
    return results


def _as_folder(target: PathLike) -> Path:
    if Path(target).is_file() or (format_suffix(target) in FORMATS and not Path(target).is_dir()):
        raise UsageError(
            f"{target} names a file, and each input gets a file of its own", "Name a folder, such as out/."
        )
    check_output(Path(target, RECEIPTS, "receipt"))
    return Path(target).expanduser().resolve()


def _plan(command: StreamingCommand, corpus: Corpus, folders: list[Path]) -> list[_Shard]:
    """An output lies under the folder as its input does under the folder that all inputs share."""
    inputs, inside = [], set()
    for shard in corpus._shards():
        paths = {path for file in shard.files if not set((path := Path(file).resolve()).parents).isdisjoint(folders)}
        inside |= paths
        if not paths:
            inputs.append(shard)
    parts = [PurePath(os.path.normpath(shard.name.replace("://", "/"))).parts for shard in inputs]
    levels = zip(*(path[:-1] for path in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    names = [_output_name(path[shared:], command.suffix, corpus.input_format) for path in parts]
    written = Counter(str(path).lower() for name in names for path in _outputs(command, [Path()], name))
    for output, count in written.items():
        if count > 1:
            raise UsageError(f"{count} of the files would be written as {output}", "Rename all but one.")
    # An earlier run's outputs are found among the inputs if their folder lies in the input's.
    ours = receipts.names_with_receipts(folders[0])
    earlier = {path for name in (*ours, *(names if ours else ())) for path in _outputs(command, folders, name)}
    if at_risk := inside - earlier if inputs else inside:
        raise UsageError(
            f"{min(at_risk)} lies in the folder for the output, and could be lost", "Choose another folder."
        )
    return list(map(_Shard, inputs, names))


def _outputs(command: StreamingCommand, folders: list[Path], name: str) -> list[Path]:
    paths = [folder / name for folder in folders]
    if command.companion:
        paths.append(pkgutil.resolve_name(command.companion)(paths[0]))
    return paths


def _receipts(folders: list[Path], name: str) -> list[Path]:
    return [receipts.receipt_path(folder, name) for folder in folders]


def _output_name(parts: Sequence[str], suffix: str | None, input_format: str | None) -> str:
    name = "/".join(part.strip("/\\:") for part in parts if part.strip("/\\:."))
    known = FORMATS.get(format_suffix(name))
    if suffix is None and "conllu" not in (known, input_format) and input_format in (None, known):
        return name
    return without_suffixes(name, format_too=bool(known)) + (suffix or ".jsonl")
