"""A reranker reads a query and a passage as a pair of texts. Given as one text, they get a score that means little."""

from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array

BOUNDARY = b"\n\n"  # as between a record's fields
# sentence-transformers writes one of these into the config of a cross-encoder.
_DECLARATIONS = ("sbert_ce_default_activation_function", "sentence_transformers")


class Pairing(NamedTuple):
    """So many end markers stand between the two texts. With `has_types`, the second one has token type 1."""

    markers: int
    has_types: bool

    @classmethod
    def of(cls, config: Any, theirs: Any) -> "Pairing | None":
        """From transformers' config and tokeniser, if they are those of a reranker."""
        if config.num_labels != 1 or not any(hasattr(config, name) for name in _DECLARATIONS):
            return None
        markers = theirs.num_special_tokens_to_add(pair=True) - theirs.num_special_tokens_to_add()
        return cls(markers, any(theirs("a", "a").get("token_type_ids", ())))

    def parts(self, query: Array, passage: Array, end: int, room: int) -> list[Array] | None:
        """The query with each part of the passage, in up to `room` ids. None if the query leaves too little room."""
        opening = np.concatenate([query, np.full(self.markers, end)])
        left = room - len(opening)
        if left < min(len(passage), (room + 1) // 2):
            return None
        count = -(-len(passage) // left)
        return [np.concatenate([opening, part]) for part in np.array_split(passage, count)]


def token_types(ids: Array, end: int) -> Array:
    """In each row, whether a place comes after the first end marker."""
    is_end = ids == end
    return is_end.cumsum(axis=1) > is_end
