"""What identifies a corpus's documents, however they are spread over files, chunks and machines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, scramble, unsigned
from workings.documents.chunk import Chunk

_BASE, _MODULUS = 0x2545F4914F6CDD1D, 1 << 64


@dataclass(frozen=True)
class Fingerprint:
    """The digest reads the documents' hashes as the digits of one number, so those of two stretches can be added."""

    documents: int = 0
    bytes: int = 0
    digest: int = 0

    @classmethod
    def of(cls, chunk: Chunk) -> "Fingerprint":
        digest = _digest(np.frombuffer(chunk.text, np.uint8), chunk.offsets)
        return cls(chunk.size, len(chunk.text) - chunk.size, digest)

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> "Fingerprint":
        return cls(facts["documents"], facts["bytes"], int(facts["fingerprint"], 16))

    def __add__(self, following: "Fingerprint") -> "Fingerprint":
        digest = (self.digest * pow(_BASE, following.documents, _MODULUS) + following.digest) % _MODULUS
        return Fingerprint(self.documents + following.documents, self.bytes + following.bytes, digest)

    def facts(self) -> dict[str, Any]:
        """For a model's card."""
        return {"documents": self.documents, "bytes": self.bytes, "fingerprint": f"{self.digest:016x}"}


@kernel
def _digest(text: Array, offsets: Array) -> int:
    """The documents' hashes, read as the digits of one number in base _BASE."""
    digest = unsigned(0)  # the compiler may assume that signed numbers never wrap around
    for document in range(len(offsets) - 1):
        start = offsets[document]
        end = offsets[document + 1]
        even = end - start  # two chains, so that their multiplications overlap
        odd = _BASE
        for at in range(start, end - 15, 16):
            even = scramble(even ^ eight_bytes(text, at))
            odd = scramble(odd ^ eight_bytes(text, at + 8))
        for at in range(end - (end - start) % 16, end):
            even = scramble(even ^ text[unsigned(at)])
        digest = digest * unsigned(_BASE) + unsigned(scramble(unsigned(scramble(even)) + unsigned(odd)))
    return digest
