"""The working of a network's decision: integrated gradients, attention, and what moves a recurrent state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.explain.steps import Note, Section, Step, Table
from workings.explain.values import Quoted
from workings.neural.machine import Machine

_POINTS, _POINTS_PER_BATCH, _LONGEST_MAPPED = 48, 8, 24


def integrated_gradients(machine: Machine, ids: Array, pair: Sequence[int]) -> tuple[Array, float]:
    """For the lead of one label over another, or the score of one alone: each token's part, and the rest."""
    points, weights = np.polynomial.legendre.leggauss(_POINTS)
    quadrature = np.stack([(points + 1) / 2, weights / 2], axis=1).astype(np.float32)
    with machine.running(gradients=True):
        full = _embedded(machine, ids)
        change, slopes = full.clone(), torch.zeros_like(full)
        change[[0, -1]] = 0
        if machine.reader.pairing:  # the markers between its texts stay too
            change[machine.tensor(ids == machine.reader.end)] = 0

        def leads(embedded: torch.Tensor) -> torch.Tensor:
            logits = _logits(machine, ids, embedded)
            return logits[:, pair[0]] - (logits[:, pair[1]] if len(pair) > 1 else 0)

        for part in np.array_split(quadrature, _POINTS // _POINTS_PER_BATCH):
            along, weight = machine.tensor(part).T
            embedded = (full - (1 - along[:, None, None]) * change).requires_grad_()
            with torch.backends.cudnn.flags(enabled=False):  # its RNNs have no gradients outside training
                slopes += torch.autograd.grad(leads(embedded) @ weight, embedded)[0].sum(dim=0)
        [baseline] = leads((full - change)[None]).tolist()
    return (slopes * change).sum(dim=1)[1:-1].cpu().numpy().astype(float), baseline


def state_moves(machine: Machine, ids: Array) -> Array:
    """For each token, the change in the final state when its embedding is zero."""
    with machine.running() as network:
        kept = 1 - torch.eye(len(ids), device=machine.device)
        kept[0, 0] = 1
        embedded = _embedded(machine, ids) * kept[..., None]
        states = network(inputs_embeds=embedded, attention_mask=torch.ones_like(kept).long()).state
        return (states - states[0])[1:-1].cpu().numpy().astype(float)


def attention_maps(machine: Machine, ids: Array) -> Array:
    """By layer, head, the token that attends, and the token attended to."""
    with machine.running() as network:
        usual = network.config._attn_implementation
        network.set_attn_implementation("eager")  # the fused kinds never form the maps
        try:
            output = network.base_model(**machine.batch([ids]), output_attentions=True)
            maps = output.encoder_attentions if _has_decoder(machine) else output.attentions
            return torch.cat(maps).cpu().numpy()
        finally:
            network.set_attn_implementation(usual)


def attention_steps(machine: Machine, ids: Array, names: Sequence[str], wanted: str | None) -> list[Step]:
    """By default, the first head of the last layer."""
    if len(ids) > _LONGEST_MAPPED:
        return [Note(f"Attention maps are drawn for up to {_LONGEST_MAPPED} tokens.")]
    maps, tokens = attention_maps(machine, ids), list(map(Quoted, names))
    places = [(layer + 1, head + 1) for layer, head in np.ndindex(maps.shape[:2])]
    wanted = wanted or f"{len(maps)}.1"
    chosen = [(layer, head) for layer, head in places if wanted in ("all", str(layer), f"{layer}.{head}")]
    if not chosen:
        raise UsageError(
            f"there is no attention map {wanted!r}",
            f"Give all, a layer up to {len(maps)}, or LAYER.HEAD with a head up to {maps.shape[1]}.",
        )

    steps: list[Step] = []
    for layer, head in chosen:
        weights = maps[layer - 1, head - 1].astype(float).round(2).tolist()
        rows: list[Any] = [[token, *row] for token, row in zip(tokens, weights, strict=True)]
        table = Table("", ["from \\ to", *tokens], rows, shaded=True)
        steps.append(Section(f"Attention in layer {layer}, head {head}", [table], len(chosen) == 1))
    if len(chosen) < len(places):
        steps.append(Note(f"--attention shows others of the {len(places)} maps."))
    return steps


def _logits(machine: Machine, ids: Array, embedded: torch.Tensor) -> torch.Tensor:
    """The scores of a text for each row of `embedded`, which takes the place of its embeddings."""
    network, batch = machine.network, machine.batch([ids] * len(embedded))
    if not _has_decoder(machine):
        del batch["input_ids"]
        return network(inputs_embeds=embedded, **batch).logits

    # BART takes only ids, so its embeddings are replaced as it looks them up. Its decoder reads them a place later.
    def for_encoder(_table: Any, _ids: Any, _own: torch.Tensor) -> torch.Tensor:
        return embedded

    def for_decoder(_table: Any, _ids: Any, own: torch.Tensor) -> torch.Tensor:
        return torch.cat([own[:, :1], embedded[:, :-1]], dim=1)

    with (
        network.base_model.encoder.embed_tokens.register_forward_hook(for_encoder),
        network.base_model.decoder.embed_tokens.register_forward_hook(for_decoder),
    ):
        return network(**batch, use_cache=False).logits


def _has_decoder(machine: Machine) -> bool:
    return machine.is_transformer and machine.network.config.is_encoder_decoder


def _embedded(machine: Machine, ids: Array) -> torch.Tensor:
    return machine.network.get_input_embeddings()(machine.tensor(ids)).detach()
