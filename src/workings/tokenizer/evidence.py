"""The lines of an index that bear out a tokeniser's working."""

import pkgutil
from typing import Any

from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder


def token_evidence(source: Model | PathLike, card: Card, description: Description, encoder: Encoder) -> Any:
    """An index is built on tokenisers, so what reads one for them is found by its name."""
    return pkgutil.resolve_name("workings.index.token_evidence:TokenEvidence")(source, card, description, encoder)
