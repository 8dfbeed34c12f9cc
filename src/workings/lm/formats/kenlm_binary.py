"""KenLM's binary files are recognised, so that the error can say what to give instead."""

from pathlib import Path
from typing import NoReturn

from workings.core.errors import FormatError


def refuse(path: Path) -> NoReturn:
    cure = "Give the ARPA file that it was built from. `workings lm export` turns that into a file as quick to open."
    raise FormatError(path, "this is KenLM's binary format, which workings does not read yet", cure)
