"""What the reader of a format is asked for, and how it speaks to the user."""

from dataclasses import dataclass, field

from workings.core.progress import log
from workings.documents.bad_records import BadRecords, Fault
from workings.documents.fields import TEXT_NAMES


@dataclass(frozen=True)
class Request:
    source: str
    bad: BadRecords
    text_field: str | None = None
    header: bool | None = None
    whole: bool = True  # whether the other fields of a record are needed too
    said: set[str] = field(default_factory=set)  # shared by the files of a corpus

    def report(self, line: int, fault: Fault) -> None:
        self.bad.report(self.source, line, fault)

    def say(self, guess: str) -> None:
        """Tell what was guessed, once for all the files of which it is true."""
        if guess not in self.said and not self.bad.is_silent:
            self.said.add(guess)
            log.info("%s: %s.", self.source, guess)

    def say_text_field(self, name: str) -> None:
        if self.text_field is None and name.strip().casefold() != TEXT_NAMES[0]:
            self.say(f"taking the field {name!r} as the text (--text-field names another)")
