"""Files that are written beside their targets, and then take their places all together or not at all."""

import io
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

from workings.core.errors import UsageError

_LONGEST_STEM = 55  # at four bytes a character, a draft's name stays within 255
_SENT_AT_ONCE = 16 << 20


@dataclass(frozen=True)
class _Draft:
    target: Path
    path: Path
    backup: Path  # where the earlier file waits until all the drafts are in place


class Drafts:
    """If the `with` block ends well, all take their places. If not, nothing is left of them or of their new folders."""

    def __init__(self) -> None:
        self._drafts: dict[Path, _Draft] = {}
        self._new_folders: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                self._put_in_place()
        finally:
            self._clear_away()

    @contextmanager
    def open(self, target: Path) -> Iterator[IO[bytes]]:
        target = target.resolve()
        if target in self._drafts:
            raise UsageError(f"two outputs would go to the same file, {target}", "Give each its own.")
        draft = _Draft(target, _hidden(target, secrets.token_hex(4)), _hidden(target, secrets.token_hex(4)))
        self._drafts[target] = draft
        self._new_folders += [folder for folder in reversed(target.parents) if not folder.exists()]
        try:
            with _blaming(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                raw = _DraftFile(draft)
            with io.BufferedWriter(raw) as file:
                if target.exists():
                    shutil.copymode(target, draft.path)
                yield file
                with _blaming(target):
                    file.flush()
                    os.fsync(file.fileno())
        except BaseException:
            with suppress(OSError):
                draft.path.unlink()
            del self._drafts[target]
            raise

    def content_of(self, target: Path) -> Path:
        """Where the bytes that were written for a target lie for now."""
        draft = self._drafts.get(target.resolve())
        return draft.path if draft else target

    def _put_in_place(self) -> None:
        """The newest goes first, so that not even `kill -9` leaves a new file without the receipt that follows it."""
        drafts = list(reversed(self._drafts.values()))
        try:
            for draft in drafts:
                with _blaming(draft.target):
                    if draft is not drafts[-1] and draft.target.is_file():
                        draft.target.replace(draft.backup)
                    draft.path.replace(draft.target)
        except BaseException:
            if drafts[-1].path.exists():  # once the last is in place, the job is done
                for draft in drafts:
                    _take_back(draft)
            raise
        finally:
            if drafts and not drafts[-1].path.exists():
                for draft in drafts:
                    draft.backup.unlink(missing_ok=True)

    def _clear_away(self) -> None:
        for draft in self._drafts.values():
            draft.path.unlink(missing_ok=True)
        for folder in reversed(self._new_folders):
            with suppress(OSError):  # it holds a file
                folder.rmdir()


def remove_drafts(targets: Collection[Path]) -> None:
    """Those that were open for these files when their process was killed."""
    wanted = {_hidden(target, "") for target in targets}
    for folder in {target.parent for target in targets}:
        for draft in folder.glob(".*.part"):
            if draft.with_name(re.sub(r"[0-9a-f]{8}(?=\.part$)", "", draft.name)) in wanted:
                draft.unlink(missing_ok=True)


class _DraftFile(io.FileIO):
    """The system's error for a full disk names no file, and a job may have several open."""

    def __init__(self, draft: _Draft) -> None:
        super().__init__(draft.path, "xb")
        self._target = draft.target
        self._written = self._sent = 0

    def write(self, data: Any, /) -> int:
        with _blaming(self._target):
            size = super().write(data)
        self._written += size
        if self._written - self._sent >= _SENT_AT_ONCE:
            self._send_to_disk()
        return size

    def _send_to_disk(self) -> None:
        """Have the disk work beside the job, or the closing `fsync` would wait for the whole file.

        On this advice Linux starts to write the pages out. It keeps them, as they are not yet clean.
        """
        if hasattr(os, "posix_fadvise"):
            with suppress(OSError):
                os.posix_fadvise(self.fileno(), self._sent, self._written - self._sent, os.POSIX_FADV_DONTNEED)
        self._sent = self._written


@contextmanager
def _blaming(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None


def _take_back(draft: _Draft) -> None:
    if draft.backup.exists():
        draft.backup.replace(draft.target)
    elif not draft.path.exists():
        draft.target.unlink()


def _hidden(target: Path, token: str) -> Path:
    return target.with_name(f".{target.name[:_LONGEST_STEM]}.{token}.part")
