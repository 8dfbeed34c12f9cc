"""`ud:English-EWT`: a treebank of Universal Dependencies, fetched from its own repository at a pinned release."""

import json
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from workings.core.downloads import NotPublishedError, downloads_folder, fetched
from workings.core.errors import UsageError
from workings.core.languages import treebank_of
from workings.core.progress import log

RELEASE = "2.17"
PARTS = ("train", "dev", "test")
_HOME = "https://github.com/UniversalDependencies"
_NAME = re.compile(
    rf"ud:(?:UD_)?(?P<treebank>[a-z][\w -]*)(?:@r?(?P<release>\d+\.\d+))?(?:/(?P<part>{'|'.join(PARTS)}))?",
    re.IGNORECASE | re.ASCII,
)
_CREDIT_FILE = "credit.json"
_LIST = "universaldependencies.org lists the treebanks."


@dataclass(frozen=True)
class UdName:
    """`ud:TREEBANK@RELEASE/PART`, of which the last two may be left out."""

    treebank: str
    release: str
    part: str | None

    @classmethod
    def of(cls, name: object) -> "UdName | None":
        """None for anything that does not open with `ud:`."""
        if not (isinstance(name, str) and name.lower().startswith("ud:")):
            return None
        if not (match := _NAME.fullmatch(name)):
            cure = "Write it as ud:English-EWT, with /train, /dev or /test after it for one part."
            raise UsageError(f"{name[:200]!r} is not the name of a treebank", cure)
        treebank = treebank_of(match["treebank"]) or match["treebank"].replace(" ", "_")
        return cls(treebank, match["release"] or RELEASE, match["part"] and match["part"].lower())

    def __str__(self) -> str:
        return f"ud:{self.treebank}@{self.release}" + (f"/{self.part}" if self.part else "")

    def files(self) -> list[Path]:
        """Those of its part, by default the training part. A large one comes in several."""
        part = self.part or "train"
        if not (files := self._files_of(part)):
            others = [f"ud:{self.treebank}/{other}" for other in PARTS if self._files_of(other)]
            raise UsageError(f"{self.treebank} has no {part} part", f"Name one that it has: {' or '.join(others)}.")
        return files

    def has(self, part: str) -> bool:
        return bool(self._files_of(part))

    def _files_of(self, part: str) -> list[Path]:
        return sorted(self._folder().glob(f"*-ud-{part}*.conllu"))

    def _folder(self) -> Path:
        home = os.environ.get("WORKINGS_UD_URL", _HOME).rstrip("/")
        url = f"{home}/UD_{self.treebank}/archive/refs/tags/r{self.release}.zip"
        try:
            return fetched(f"ud/{self.treebank.lower()}-{self.release}", url, self._unpack)
        except NotPublishedError:
            likely = treebank_of(self.treebank.partition("-")[0])
            cure = f"Did you mean ud:{likely}? {_LIST}" if likely and likely != self.treebank else _LIST
            cause = f"release {self.release} of Universal Dependencies has no treebank {self.treebank}"
            raise UsageError(cause, cure) from None

    def _unpack(self, download: Path, folder: Path) -> None:
        """Only the released files are kept. They lie directly in the archive's one folder."""
        try:
            with zipfile.ZipFile(download) as archive:
                for member in map(PurePosixPath, archive.namelist()):
                    if len(member.parts) == 2 and re.fullmatch(r"[\w-]+\.conllu|(README|LICENSE)[.\w]*", member.name):
                        with archive.open(str(member)) as packed, (folder / member.name).open("wb") as file:
                            shutil.copyfileobj(packed, file)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise UsageError(f"the download of {self.treebank} is cut short or damaged", "Try again.") from None
        if not any(folder.glob("*-ud-*.conllu")):
            raise UsageError(f"{self.treebank} has no data in release {self.release}", _LIST)
        metadata = _metadata(folder)
        if metadata.get("Includes text", "").lower() == "no":
            cure = "Its README says how to add them. Then give the files themselves, or choose another treebank."
            raise UsageError(f"{self.treebank} is published without its words", cure)
        credit = {
            "treebank": f"UD_{self.treebank}, release {self.release} of Universal Dependencies",
            "license": metadata.get("License", "not stated"),
            "credit": metadata.get("Contributors", "not stated"),
        }
        (folder / _CREDIT_FILE).write_text(json.dumps(credit), "utf-8")


def _metadata(folder: Path) -> dict[str, str]:
    """The `Key: value` lines of the block that ends every treebank's README."""
    readme = "".join(file.read_text("utf-8", "replace") for file in sorted(folder.glob("README*")))
    block = re.split("machine-readable metadata", readme, flags=re.IGNORECASE)[-1]
    return dict(re.findall(r"^([A-Z][\w ]*):[ \t]*(\S.*?)\s*$", block, re.MULTILINE))


def with_part(data: Any, part: str) -> Any:
    """Give a treebank's names, with that part for each `ud:` name that says none. Other data stays as it is.

    Parameters
    ----------
    data
        A name or a list of them, or anything else that stands for a treebank.
    part
        `train`, `dev` or `test`.
    """
    if type(data) in (list, tuple):
        return [with_part(item, part) if isinstance(item, str) else item for item in data]
    name = UdName.of(data)
    return str(replace(name, part=name.part or part)) if name else data


def dev_for(data: Any, dev: Any) -> Any:
    """Give the data that judges a training run, or None: `dev`, or else the dev parts that come with `data`.

    Parameters
    ----------
    data
        What is trained on. Its dev parts serve only if it is all `ud:` names with no part.
    dev
        What the user gave.
    """
    if dev is not None:
        return with_part(dev, "dev")
    names = [UdName.of(item) for item in (data if type(data) in (list, tuple) else [data])]
    if not all(name and not name.part for name in names):
        return None
    return [str(replace(name, part="dev")) for name in names if name and name.has("dev")] or None


def credit_for(files: Iterable[str]) -> dict[str, str]:
    """Give the `treebank`, `license` and `credit` of those files that were fetched, for a model's card.

    Parameters
    ----------
    files
        The paths that sentences were read from.
    """
    fetched_ones = downloads_folder() / "ud"
    folders = sorted({Path(file).parent for file in set(files) if Path(file).parent.parent == fetched_ones})
    credits = [json.loads((folder / _CREDIT_FILE).read_text("utf-8")) for folder in folders]
    return {key: " | ".join(credit[key] for credit in credits) for key in (credits[0] if credits else ())}


def announce(files: Iterable[str]) -> None:
    """Show the licence and credit of those files that were fetched.

    Parameters
    ----------
    files
        As for `credit_for`.
    """
    if credit := credit_for(files):
        log.info("%(treebank)s. Licence: %(license)s. By %(credit)s.", credit)
