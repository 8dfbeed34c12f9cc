"""Whether two models split text alike, and how each does it in a few words."""

import numpy as np

from workings.explain.values import printable
from workings.tokenizer.lexicon import Units, settings_of
from workings.tokenizer.model import Tokenizer


def split_alike(units: Units, other: Units) -> bool:
    """Two tokenisers may come from different files. What counts is all that decides a text's tokens."""
    if not (isinstance(units, Tokenizer) and isinstance(other, Tokenizer)):
        return units == other
    first, second = units.description, other.description
    steps = ("spellings", "normalizers", "pre_tokenizers", "added")
    return (
        first.model["type"] == second.model["type"]
        and all(getattr(first, name) == getattr(second, name) for name in steps)
        and np.array_equal(first.merges[:, :3], second.merges[:, :3])
        and np.allclose(first.scores, second.scores)
    )


def way_of_splitting(units: Units) -> str:
    settings = settings_of(units)
    if isinstance(units, Tokenizer):
        return f"a {settings['tokenizer']} tokeniser of {len(units.vocabulary):,} tokens"
    flags = {f"--{name.replace('_', '-')}": value for name, value in settings.items()}
    return " ".join(flag if value is True else f"{flag} {printable(str(value))}" for flag, value in flags.items())
