"""Reading TOML, with errors that quote the line at fault."""

import tomllib
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, Self

from workings.core.errors import FormatError
from workings.core.files import PathLike
from workings.core.options import UNBOUNDED
from workings.documents.small_tables import each_file
from workings.documents.toml.places import line_number, marked
from workings.documents.toml.slips import Slip, decimal_comma_in_a_list, slip_in


@dataclass(frozen=True)
class TomlText:
    source: str
    text: str

    @classmethod
    def read(cls, path: PathLike, longest: float = UNBOUNDED) -> Self:
        """Reading stops once the text is past `longest` characters, so that the caller can refuse it."""
        files = each_file(path, "utf-8")
        source, lines = next(files)
        kept, length = [], 0
        for line in lines:
            kept.append(line)
            length += len(line) + 1
            if length > longest + 1:
                break
        return cls(source, "\n".join(kept))

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", self.text.removeprefix("\ufeff").replace("\r\n", "\n") + "\n")

    def parse(self) -> dict[str, Any]:
        """A decimal comes as it was written, so that it can be read as an exact fraction."""
        try:
            values = tomllib.loads(self.text, parse_float=Decimal)
        except tomllib.TOMLDecodeError as error:
            raise self.error(slip_in(self.text, str(error))) from None
        except RecursionError:
            raise FormatError(self.source, "its brackets are nested too deeply", "Use fewer levels.") from None
        except (ValueError, InvalidOperation):
            raise FormatError(self.source, "a number has too many digits", "Give a shorter one.") from None
        if slip := decimal_comma_in_a_list(self.text):
            raise self.error(slip)
        return values

    def error(self, slip: Slip) -> FormatError:
        cure = f"{marked(self.text, slip.span)}\n{slip.cure}"
        return FormatError(self.source, slip.cause, cure, line_number(self.text, slip.span.start))
