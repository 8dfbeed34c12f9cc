"""Text that has been cut up."""

from typing import NamedTuple

from workings.core.arrays import Array
from workings.structures.wordtable import Spans


class Pieces(NamedTuple):
    """A chunk cut up: document i has the spans from offsets[i] to offsets[i + 1]."""

    spans: Spans
    offsets: Array
