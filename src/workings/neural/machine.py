"""A network on its device, with its reader, as it is run and saved."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from workings.core.arrays import Array
from workings.core.errors import FormatError, UsageError
from workings.core.stored import Stored
from workings.neural import networks, pairs
from workings.neural.reader import Reader

_MOST_SHARED_LAYERS = 1000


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
        ids = np.full(is_real.shape, self._padding(), np.int64)
        ids[is_real] = np.concatenate(rows)
        batch = {"input_ids": self.tensor(ids), "attention_mask": self.tensor(is_real).long()}
        if self.reader.pairing and self.reader.pairing.has_types:
            batch["token_type_ids"] = self.tensor(pairs.token_types(ids, self.reader.end)).long()
        return batch

    def _padding(self) -> int:
        """The network's own id for it, if it has one: BART finds the end of a text by counting end markers."""
        own = self.plan.get("config", {}).get("pad_token_id")
        is_embedded = own is not None and own in range(len(self.network.get_input_embeddings().weight))
        return own if is_embedded else self.reader.end

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def weights(self) -> dict[str, Array]:
        """A shared one comes once."""
        return {name: value.detach().cpu().numpy().copy() for name, value in self.network.named_parameters()}

    def set_weights(self, weights: dict[str, Array]) -> None:
        _check_shapes(self.network, weights)
        for name, value in self.network.named_parameters():
            value.data.copy_(torch.tensor(weights[name], dtype=value.dtype))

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
    def unpack(cls, stored: Stored, kinds: Sequence[str], labels: int | None = None) -> "Machine":
        """A network of one of those kinds, which as a classifier scores so many labels."""
        plan, reader, weights = stored.part("plan"), Reader.unpack(stored.part("reader")), stored.part("weights")
        plan.choice("kind", kinds)
        with torch.random.fork_rng():
            _check_plan(plan, weights, labels)
            machine = cls(plan.facts, reader)
        machine.set_weights({key: weights.finite(key, np.floating, own.shape) for key, own in weights.arrays.items()})
        machine._check_fit(stored, labels)
        if machine.is_transformer and (positions := networks.count_positions(machine.network)):
            # Earlier files give MPNet and CamemBERT two positions that they lack.
            machine.reader = replace(reader, context=min(reader.context, positions))
        return machine

    def _check_fit(self, stored: Stored, labels: int | None) -> None:
        """The reader's ids and context must be the network's, and the network must run."""
        config, reader = self.plan.get("config", {}), self.reader
        ids = len(self.network.get_input_embeddings().weight)
        is_published = bool(config.get("architectures"))  # some come with tokens that they have no embedding for
        stored.require(
            reader.highest_marker < ids and (is_published or reader.highest_unit < ids), "reader", "has too many ids"
        )
        if reader.pairing:
            types = config.get("type_vocab_size")  # DeBERTa has 0, and overlooks them
            fits = self.plan["kind"] == "classifier" and not (reader.pairing.has_types and types == 1)
            stored.require(fits, "reader", "has pairs that the network cannot read")
        if self.is_transformer:
            positions = getattr(self.network.config, "max_position_embeddings", reader.context)
            stored.require(reader.context <= positions, "reader", "has too long a context")
        with self.running() as network:
            logits = network(**self.batch([reader.marked(np.zeros(0, np.int64))])).logits
        stored.require(labels in (None, logits.shape[-1]), "plan", f"is not for {labels} labels")


def _check_plan(plan: Stored, weights: Stored, labels: int | None) -> None:
    """Before the network is built, which wrong sizes could make take all time or memory."""
    most_layers = max(len(weights.arrays), _MOST_SHARED_LAYERS)
    if "config" not in plan.facts:
        weights.array("embedding.weight", np.floating, [plan.fact("words", int), plan.fact("dim", int)])
        output = weights.array("output.weight", np.floating, [plan.fact("labels", int), None])
        plan.number("hidden", int, 1, output.shape[1])
        plan.number("layers", int, 1, most_layers)
        return
    config = plan.part("config")
    for name in config.facts.keys() & {"n_layer", "n_layers", "num_layers", "num_hidden_layers"}:
        config.number(name, int, 0, most_layers)
    if "num_labels" in config.facts:
        config.choice("num_labels", [labels])
    with torch.device("meta"):  # which allocates nothing
        _check_shapes(networks.build(plan.facts), weights.arrays)


def _check_shapes(network: Any, weights: dict[str, Array]) -> None:
    shapes = {name: tuple(value.shape) for name, value in network.named_parameters()}
    if shapes != {name: value.shape for name, value in weights.items()}:
        cause = "its weights do not fit its plan, or this release of transformers"
        raise FormatError("the model", cause, "Install the one that trained it.")
