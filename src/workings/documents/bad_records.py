"""What happens to a record that cannot be read."""

from dataclasses import dataclass
from typing import NamedTuple

from workings.core.errors import FormatError
from workings.core.progress import log

_MOST_LOGGED = 10


class Fault(NamedTuple):
    cause: str
    cure: str


@dataclass
class BadRecords:
    """A bad record stops the job; or with `skip` it is counted and logged, and its reader leaves an empty text."""

    skip: bool
    is_silent: bool = False
    count: int = 0

    def report(self, source: str, line: int, fault: Fault) -> None:
        if not self.skip:
            cure = f"{fault.cure} To go on without such records, use --on-error skip."
            raise FormatError(source, fault.cause, cure, line)
        if self.is_silent:
            return
        self.count += 1
        if self.count <= _MOST_LOGGED:
            log.warning("Skipped %s, line %d: %s.", source, line, fault.cause)
