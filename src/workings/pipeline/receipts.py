"""Hidden notes of what each output file was made from, by which a second run knows what is finished."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from workings.core.export_folder import RECEIPTS, file_digest, require_ours
from workings.core.files import force, together


def receipt_path(folder: Path, name: str) -> Path:
    return folder / RECEIPTS / f"{name}.json"


def names_with_receipts(folder: Path) -> set[str]:
    receipts = (folder / RECEIPTS).rglob("*.json")
    return {path.relative_to(folder / RECEIPTS).as_posix().removesuffix(".json") for path in receipts}


def require_receipts(receipts: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Refuse to replace any of the outputs that no receipt vouches for."""
    digests = []
    for receipt in receipts:
        with suppress(OSError, ValueError, KeyError):
            digests += json.loads(receipt.read_bytes())["outputs"]
    for output in outputs:
        require_ours(output, digests)


def unless_done(
    receipts: Sequence[Path], key: str, outputs: Sequence[Path], make: Callable[[], Any]
) -> tuple[Any, bool]:
    """What `make` returns, or did return; and whether it could be skipped. `key` stands for all that it depends on.

    Each folder of outputs gets a copy of the receipt. Whether they may be replaced was settled before the job began.
    """
    with suppress(OSError, ValueError, KeyError):
        earlier = json.loads(receipts[0].read_bytes())
        if earlier["key"] == key and earlier["outputs"] == list(map(file_digest, outputs)):
            return earlier["result"], True
    with force(), together() as drafts:
        result = make()
        digests = [file_digest(drafts.content_of(output)) for output in outputs]
        for receipt in receipts:
            with drafts.open(receipt) as file:
                file.write(json.dumps({"key": key, "outputs": digests, "result": result}).encode())
    return result, False
