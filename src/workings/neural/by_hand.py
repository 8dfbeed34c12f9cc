"""A network's parts on a textbook's numbers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

from workings.core.errors import UsageError
from workings.neural import networks
from workings.neural.settings import Settings

Matrix = Sequence[Sequence[float]]


def attention(
    queries: Matrix, keys: Matrix, values: Matrix, *, causal: bool
) -> tuple[list[list[float]], list[list[float]]]:
    """The weights and the outputs. The weights are what attention makes of one-hot values."""
    try:
        q, k, v = (torch.tensor(matrix, dtype=torch.float64) for matrix in (queries, keys, values))
        weights = scaled_dot_product_attention(q, k, torch.eye(len(k), dtype=k.dtype), is_causal=causal)
        return weights.tolist(), (weights @ v).tolist()
    except (RuntimeError, ValueError):
        raise UsageError(
            "the matrices do not fit together", "Give queries as wide as the keys, and a value for each key."
        ) from None


def rnn_states(inputs: Sequence[float], recurrent: float, weight: float, bias: float) -> list[float]:
    """Of an Elman network with one unit."""
    cell = networks.Recurrent(1, 1, 1, 1, 1, 0, "elman", False).cell.double()
    for parameter, value in zip(cell.parameters(), (weight, recurrent, bias, 0), strict=True):
        parameter.data.fill_(value)
    return cell(torch.tensor(inputs, dtype=torch.float64)[:, None])[0].flatten().tolist()


def averaging_shapes(words: int, dim: int, labels: int, hidden: int, layers: int) -> dict[str, tuple[int, ...]]:
    with torch.device("meta"):
        return _shapes(networks.Averaging(words, labels, dim, hidden, layers))


def stack_shapes(**options: Any) -> dict[str, tuple[int, ...]]:
    """Of a Transformer's layers alone."""
    with torch.device("meta"):
        return _shapes(networks.stack_of(networks.build(networks.blueprint(Settings.of("masked", 0, options), 1))))


def _shapes(module: torch.nn.Module) -> dict[str, tuple[int, ...]]:
    return {name: tuple(value.shape) for name, value in module.named_parameters()}
