"""The options of drawing exercises, and of writing them to files."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from workings.core.files import PathLike
from workings.core.options import Flag, Option

COURSE = Option(
    "Conventions: a TOML file, or in Python a mapping. By default, course.toml beside a problem's file.",
    flag=Flag(is_input=True),
)


class DrawingOptions(TypedDict, total=False):
    count: Annotated[
        int | None, Option("How many questions. By default, one for each kind or problem.", range=(1, 1000))
    ]
    seed: Annotated[
        int, Option("The same seed gives the same questions. Asking in a terminal draws a new one.", default=0)
    ]
    vary: Annotated[
        bool,
        Option("Ask only variants of your own problems. Otherwise each is first asked as it stands.", default=False),
    ]
    course: Annotated[PathLike | Mapping[str, Any] | None, COURSE]


class PracticeOptions(DrawingOptions, total=False):
    variant: Annotated[int, Option("Each variant of a seed has the same kinds, with other numbers.", default=0)]


class SheetOptions(DrawingOptions, total=False):
    variants: Annotated[
        int, Option("How many sheets, with the same kinds and points, and other numbers.", default=1, range=(1, 500))
    ]
    title: Annotated[str, Option("The heading of each sheet.", default="Exercises")]
