"""Files whose names are not the user's choice. Their digests are noted, so that only our own are ever replaced."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import xxhash

from workings.core.errors import UsageError
from workings.core.files import PathLike, check_output, is_at_risk, refusal, refuse_misleading_name, together

RECEIPTS = ".workings"


def digest(file: IO[bytes]) -> str:
    hashed = xxhash.xxh3_128()
    while block := file.read(1 << 22):
        hashed.update(block)
    return hashed.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return digest(file)


def require_ours(target: Path, digests: Collection[str]) -> None:
    """Refuse to replace a file whose bytes are not some that we wrote."""
    check_output(target)
    if is_at_risk(target) and file_digest(target) not in digests:
        raise refusal(f"{target} was not written by workings, or was changed since, and would be lost")


@contextmanager
def exporting_folder(folder: PathLike) -> Iterator[Path]:
    """An empty folder to fill. If the block ends well, its files appear together in `folder`, beside what is there."""
    target = Path(folder).expanduser()
    if target.is_file():
        raise UsageError(f"{target} is a file", "Name a folder.")
    if not target.is_dir():
        refuse_misleading_name(target, "a folder")
    receipt = target / RECEIPTS / "exported"
    check_output(receipt)
    earlier: dict[str, str] = {}
    with suppress(OSError, ValueError):
        earlier = json.loads(receipt.read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)
        files = [path for path in sorted(Path(scratch).iterdir()) if path.is_file()]
        digests = {path.name: file_digest(path) for path in files}
        for name, new in digests.items():
            require_ours(target / name, (new, earlier.get(name, new)))
        with together() as drafts:
            for path in files:
                with path.open("rb") as source, drafts.open(target / path.name) as file:
                    shutil.copyfileobj(source, file)
            with drafts.open(receipt) as file:
                file.write(json.dumps(earlier | digests).encode())
