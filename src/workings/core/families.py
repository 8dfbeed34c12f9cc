"""What a family of models declares about itself, and finding those declarations.

Each folder of the package that has a `family.py` is a family. That file is read by every command, `--help` too, so it
holds only data. It names its classes and functions as `module:name`, and each is imported when it is first needed.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TypeAlias

from workings.core.output_kinds import FileKind

Reference: TypeAlias = str  # `module:name`, for `pkgutil.resolve_name`


class ForeignFormat(NamedTuple):
    """Another tool's model file, which `load` opens. Its opening bytes decide first, then its name, then its suffix."""

    reader: Reference  # from a path to a model
    suffixes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # found anywhere in the file's name
    recognizes: Callable[[bytes, Path], bool] | None = None  # from the opening bytes and the path


class StreamingCommand(NamedTuple):
    """A command that answers each document in turn: to a stream, to a file, or to a file for each input."""

    function: Reference  # takes the model, the corpus and the output, then `threads` and the command's options
    suffix: str | None = None  # of a shard's output. With None, it is the input's: the records come back.
    output_kind: FileKind | None = None  # of the file that it may replace. With None, any records.
    is_binary: bool = False  # its files have no JSON form
    companion: Reference | None = None  # from an output's path to that of a second file, which is written beside it
    model_options: tuple[str, ...] = ()  # options whose value is another model of the same kind


class InBuild(NamedTuple):
    """A family's share in `workings build`."""

    part: Reference  # a subclass of `building.part.Part`
    source: str | None = None  # the option of `build` that gives its annotated data. With None, it needs only text.


class Caption(NamedTuple):
    """The head of a model's card in the explorer, in words for a newcomer."""

    title: str
    about: str = ""  # a sentence on what the card shows


@dataclass(frozen=True, kw_only=True)
class Family:
    """All that the rest of the package knows of a kind of model."""

    kind: str  # as in its model files; also the name of its commands
    place: int  # families are listed in this order
    summary: str  # its line in `workings --help`
    model: Reference
    commands: Reference | None  # a Cyclopts `App`. With None, they are among those of another group.
    variants: Mapping[str, Reference] = field(default_factory=dict)  # its other classes, by their `variant`
    algorithm_tables: tuple[Reference, ...] = ()  # each lists names that `train` takes as its `algorithm`
    public_names: Mapping[str, str] = field(default_factory=dict)  # the module of each `workings.NAME`
    foreign_formats: tuple[ForeignFormat, ...] = ()
    network_reader: Reference | None = None  # opens a folder of transformers', or a repository on the Hub
    streaming: Mapping[str, StreamingCommand] = field(default_factory=dict)
    build: InBuild | None = None
    exhibit: Reference = "workings.explain.exhibit:Exhibit"  # what the explorer shows
    caption: Caption | None = None  # without one, its card has the `summary`

    @property
    def classes(self) -> dict[str, Reference]:
        """By the name that a model file gives: its variant, or else its kind."""
        return {self.kind: self.model, **self.variants}

    def algorithms(self) -> list[str]:
        return [name for table in self.algorithm_tables for name in pkgutil.resolve_name(table)]


@cache
def families() -> Mapping[str, Family]:
    """All families, by kind."""
    files = [file for folder in import_module("workings").__path__ for file in Path(folder).glob("*/family.py")]
    declared = [import_module(f"workings.{file.parent.name}.family").FAMILY for file in files]
    return {family.kind: family for family in sorted(declared, key=lambda family: (family.place, family.kind))}


def streaming_commands() -> dict[str, dict[str, StreamingCommand]]:
    """By the command's name, and then by the kind of model."""
    commands: dict[str, dict[str, StreamingCommand]] = {}
    for family in families().values():
        for name, command in family.streaming.items():
            commands.setdefault(name, {})[family.kind] = command
    return commands


def kinds_built_from_text() -> tuple[str, ...]:
    """Those that `build` trains unless it is told otherwise."""
    return tuple(kind for kind, family in families().items() if family.build and family.build.source is None)
