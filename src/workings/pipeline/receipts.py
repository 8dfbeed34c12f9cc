"""Hidden notes of what each output file was made from, by which a second run knows what is finished."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import xxhash

from workings.core.files import replacing

FOLDER = ".workings"


def digest(file: IO[bytes]) -> str:
    hashed = xxhash.xxh3_128()
    while block := file.read(1 << 22):
        hashed.update(block)
    return hashed.hexdigest()


def receipt_path(folder: Path, name: str) -> Path:
    return folder / FOLDER / f"{name}.json"


def names_with_receipts(folder: Path) -> set[str]:
    receipts = (folder / FOLDER).rglob("*.json")
    return {path.relative_to(folder / FOLDER).as_posix().removesuffix(".json") for path in receipts}


def unless_done(receipt: Path, key: str, outputs: Sequence[Path], make: Callable[[], Any]) -> tuple[Any, bool]:
    """What `make` returns, or did return; and whether it could be skipped. `key` stands for all that it depends on."""
    with suppress(OSError, ValueError, KeyError):
        earlier = json.loads(receipt.read_bytes())
        if earlier["key"] == key and earlier["outputs"] == _digests(outputs):
            return earlier["result"], True
    result = make()
    with replacing(receipt) as file:
        file.write(json.dumps({"key": key, "outputs": _digests(outputs), "result": result}).encode())
    return result, False


def _digests(paths: Sequence[Path]) -> list[str]:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(digest(file))
    return digests
