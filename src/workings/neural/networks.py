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
        super().__init__(words, dim, 2 * hidden if bidirectional else hidden, labels, dropout)
        between_layers = dropout if layers > 1 else 0.0
        self.cell = _CELLS[cell](
            dim, hidden, layers, batch_first=True, dropout=between_layers, bidirectional=bidirectional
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
    if settings.algorithm in ("dan", "rnn"):
        sizes = {"dim": settings.dim, "hidden": settings.hidden, "layers": settings.layers, "dropout": settings.dropout}
        recurrence = {"cell": settings.cell, "bidirectional": settings.bidirectional} if settings.cell else {}
        return {"kind": settings.algorithm, "words": words, "labels": labels, **sizes, **recurrence}
    config: dict[str, Any] = {"vocab_size": words, "bos_token_id": None, "eos_token_id": None, "pad_token_id": None}
    config |= _gpt2_config(settings) if settings.algorithm == "causal" else _bert_config(settings, labels)
    kind = "classifier" if labels else settings.algorithm
    return {"kind": kind, "config": config, "distinct_layers": settings.distinct_layers}


def _gpt2_config(settings: Settings) -> dict[str, Any]:
    return {
        "model_type": "gpt2",
        "n_embd": settings.dim,
        "n_layer": settings.layers,
        "n_head": settings.heads,
        "n_inner": settings.hidden,
        "n_positions": settings.context,
        "activation_function": "gelu",
        "resid_pdrop": settings.dropout,
        "embd_pdrop": settings.dropout,
        "attn_pdrop": 0.0,
    }


def _bert_config(settings: Settings, labels: int) -> dict[str, Any]:
    config = {
        "model_type": "bert",
        "hidden_size": settings.dim,
        "num_hidden_layers": settings.layers,
        "num_attention_heads": settings.heads,
        "intermediate_size": settings.hidden,
        "max_position_embeddings": settings.context,
        "is_decoder": settings.left_to_right,
        "use_cache": False,
        "hidden_dropout_prob": settings.dropout,
        "attention_probs_dropout_prob": 0.0,
    }
    if labels:
        # From BERT's usual 0.02, a narrow network can merge two labels and never part them again.
        config |= {"num_labels": labels, "initializer_range": max(0.02, 0.28 / settings.dim**0.5)}
    return config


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
