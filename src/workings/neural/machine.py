"""A network on its device, with its reader, as it is run and saved."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from workings.core.arrays import Array
from workings.core.errors import FormatError, UsageError
from workings.core.stored import Stored
from workings.neural import networks
from workings.neural.reader import Reader


def choose_device(name: str | None) -> torch.device:
    usual = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.empty(0, device=name or usual).device
    except (RuntimeError, AssertionError):
        raise UsageError(f"there is no device {name!r} here", f"Leave --device out, which gives {usual}.") from None


class Machine:
    def __init__(self, plan: dict[str, Any], reader: Reader, network: Any = None, device: str | None = None) -> None:
        self.plan, self.reader, self.device = plan, reader, choose_device(device)
        self.network = (networks.build(plan) if network is None else network).to(self.device).eval()
        self._lock = threading.RLock()

    @property
    def is_transformer(self) -> bool:
        return "config" in self.plan

    def move_to(self, device: str | None) -> None:
        self.device = choose_device(device)
        self.network.to(self.device)

    @contextmanager
    def running(self, *, gradients: bool = False) -> Iterator[Any]:
        """For one caller at a time, as PyTorch uses all cores by itself. Answers are in full precision."""
        with self._lock, torch.set_grad_enabled(gradients):
            yield self.network

    def mixed_precision(self) -> AbstractContextManager[Any]:
        """For training a Transformer, where the device has bfloat16 in hardware."""
        on_cpu = self.device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        on_gpu = self.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.is_transformer and (on_cpu or on_gpu))

    def batch(self, rows: Sequence[Array]) -> dict[str, Tensor]:
        """Padded on the right."""
        lengths = np.array([len(row) for row in rows])
        is_real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(is_real.shape, self.reader.end, np.int64)
        ids[is_real] = np.concatenate(rows)
        return {"input_ids": self.tensor(ids), "attention_mask": self.tensor(is_real).long()}

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def weights(self) -> dict[str, Array]:
        """A shared one comes once."""
        return {name: value.detach().cpu().numpy().copy() for name, value in self.network.named_parameters()}

    def set_weights(self, weights: dict[str, Array]) -> None:
        own = dict(self.network.named_parameters())
        shapes = {name: tuple(value.shape) for name, value in own.items()}
        if shapes != {name: value.shape for name, value in weights.items()}:
            cause = "its weights do not fit this release of transformers"
            raise FormatError("the model", cause, "Install the one that trained it.")
        for name, value in own.items():
            value.data.copy_(torch.tensor(weights[name]))

    def sizes(self) -> dict[str, Any]:
        return {"parameters": networks.count_parameters(self.network)}

    def layers(self) -> dict[str, str]:
        layers = {}
        for name, value in self.network.named_parameters():
            shape = " × ".join(map(str, value.shape))
            layers[name] = f"{shape} = {value.numel():,}" if value.ndim > 1 else shape
        return layers

    def pack(self) -> Stored:
        return Stored({"plan": self.plan}).add("reader", self.reader.pack()).add("weights", Stored({}, self.weights()))

    @classmethod
    def unpack(cls, stored: Stored) -> "Machine":
        with torch.random.fork_rng():
            machine = cls(stored.facts["plan"], Reader.unpack(stored.part("reader")))
        machine.set_weights(stored.part("weights").arrays)
        return machine
