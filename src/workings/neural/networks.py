"""The networks. Each takes ids or embeddings and a mask of the real tokens, as those of transformers do."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from workings.neural.settings import Settings

_CELLS = {"elman": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}
_HEADS = {
    "causal": "AutoModelForCausalLM",
    "masked": "AutoModelForMaskedLM",
    "classifier": "AutoModelForSequenceClassification",
    "entities": "AutoModelForTokenClassification",
}


class Output(NamedTuple):
    logits: Tensor
    state: Tensor


class WordNetwork(nn.Module, ABC):
    """Embeddings, a way to `read` them into one state, and a linear layer."""

    def __init__(self, words: int, dim: int, width: int, labels: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, dim)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, labels)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    @abstractmethod
    def read(self, embedded: Tensor, mask: Tensor) -> Tensor: ...

    def forward(
        self, attention_mask: Tensor, input_ids: Tensor | None = None, inputs_embeds: Tensor | None = None
    ) -> Output:
        embedded = self.embedding(input_ids) if inputs_embeds is None else inputs_embeds
        state = self.read(self.dropout(embedded), attention_mask)
        return Output(self.output(self.dropout(state)), state)


class Averaging(WordNetwork):
    """The deep averaging network of Iyyer et al. (2015)."""

    def __init__(self, words: int, labels: int, dim: int, hidden: int, layers: int, dropout: float = 0) -> None:
        super().__init__(words, dim, hidden if layers else dim, labels, dropout)
        self.layers = nn.ModuleList(nn.Linear(hidden if n else dim, hidden) for n in range(layers))

    def read(self, embedded: Tensor, mask: Tensor) -> Tensor:
        state = (embedded * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        for layer in self.layers:
            state = layer(state).relu()
        return state


class Recurrent(WordNetwork):
    """Its state is the last of each direction."""

    def __init__(
        self,
        words: int,
        labels: int,
        dim: int,
        hidden: int,
        layers: int,
        dropout: float,
        cell: str,
        bidirectional: bool,
    ) -> None:
        super().__init__(words, dim, hidden * (1 + bidirectional), labels, dropout)
        self.cell = _CELLS[cell](
            dim, hidden, layers, batch_first=True, dropout=dropout * (layers > 1), bidirectional=bidirectional
        )

    def read(self, embedded: Tensor, mask: Tensor) -> Tensor:
        packed = nn.utils.rnn.pack_padded_sequence(embedded, mask.sum(dim=1).cpu(), True, enforce_sorted=False)
        _, last = self.cell(packed)
        if isinstance(last, tuple):  # an LSTM gives its memory too
            last, _ = last
        directions = 2 if self.cell.bidirectional else 1
        return torch.cat([*last[-directions:]], dim=1)


def blueprint(settings: Settings, words: int, labels: int = 0) -> dict[str, Any]:
    """Plain data from which `build` makes the network. A Transformer is transformers' own GPT-2 or BERT."""
    s = settings
    if s.algorithm in ("dan", "rnn"):
        recurrence = {"cell": s.cell, "bidirectional": s.bidirectional} if s.cell else {}
        return {
            "kind": s.algorithm,
            "words": words,
            "labels": labels,
            "dim": s.dim,
            "hidden": s.hidden,
            "layers": s.layers,
            "dropout": s.dropout,
            **recurrence,
        }
    config: dict[str, Any] = {"vocab_size": words, "bos_token_id": None, "eos_token_id": None, "pad_token_id": None}
    if s.algorithm == "causal":
        config |= {
            "model_type": "gpt2",
            "n_embd": s.dim,
            "n_layer": s.layers,
            "n_head": s.heads,
            "n_inner": s.hidden,
            "n_positions": s.context,
        }
        config |= {"activation_function": "gelu", "resid_pdrop": s.dropout, "embd_pdrop": s.dropout, "attn_pdrop": 0.0}
    else:
        config |= {
            "model_type": "bert",
            "hidden_size": s.dim,
            "num_hidden_layers": s.layers,
            "num_attention_heads": s.heads,
            "intermediate_size": s.hidden,
        }
        config |= {"max_position_embeddings": s.context, "is_decoder": s.left_to_right, "use_cache": False}
        config |= {"hidden_dropout_prob": s.dropout, "attention_probs_dropout_prob": 0.0}
        if labels:
            # From BERT's usual 0.02, a narrow network can merge two labels and never part them again.
            config |= {"num_labels": labels, "initializer_range": max(0.02, 0.28 / s.dim**0.5)}
    return {"kind": "classifier" if labels else s.algorithm, "config": config, "distinct_layers": s.distinct_layers}


def build(plan: dict[str, Any]) -> Any:
    if "config" not in plan:
        kind = Averaging if plan["kind"] == "dan" else Recurrent
        return kind(**{name: value for name, value in plan.items() if name != "kind"})
    config = quiet_transformers().AutoConfig.for_model(**plan["config"])
    network = head_class(plan["kind"]).from_config(config, trust_remote_code=False)
    if distinct := plan["distinct_layers"]:
        _share(stack_of(network), distinct)
    return network


def stack_of(network: Any) -> Any:
    return next(module for module in network.modules() if isinstance(module, nn.ModuleList))


def output_layer(network: Any) -> nn.Linear:
    """Of a classifier. transformers' classes end in theirs."""
    if isinstance(network, WordNetwork):
        return network.output
    return [layer for layer in network.modules() if isinstance(layer, nn.Linear)][-1]


def head_class(kind: str) -> Any:
    return getattr(quiet_transformers(), _HEADS[kind])


def quiet_transformers() -> Any:
    """It takes seconds to import, which the other networks need not wait for."""
    import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return transformers


def count_positions(network: Any) -> int | None:
    """How many ids a Transformer takes at once, if it has a limit."""
    positions = getattr(network.config, "max_position_embeddings", None)
    if positions is None or positions < 0:
        return None
    # RoBERTa, CamemBERT, MPNet and their kin number their positions from after that of the padding.
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return positions if padding is None else positions - padding - 1


def count_parameters(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


def _share(layers: Any, distinct: int) -> None:
    """The weights and not the modules, each of which has its own place in the cache of keys and values."""
    for number, layer in enumerate(layers):
        for name, parameter in layers[number % distinct].named_parameters():
            owner, _, attribute = name.rpartition(".")
            setattr(layer.get_submodule(owner), attribute, parameter)
