"""Networks in the layout of transformers, from the Hub or a folder, and back to a folder. No code of theirs is run."""

import json
from collections.abc import Callable
from typing import Any

import torch

from workings.core.errors import UsageError
from workings.core.export_folder import exporting_folder
from workings.core.files import PathLike
from workings.core.hub_names import HubName
from workings.neural import hub_tokenizer, networks
from workings.neural.machine import Machine
from workings.neural.pairs import Pairing
from workings.neural.reader import Reader
from workings.tokenizer.model import Tokenizer

_LONGEST_CONTEXT = 2048
_KINDS = {
    "causal": ("LMHeadModel", "ForCausalLM"),
    "masked": ("ForMaskedLM",),
    "classifier": ("ForSequenceClassification",),
    "entities": ("ForTokenClassification",),
}


def open_network(source: PathLike, kinds: tuple[str, ...], device: str | None = None, **changes: Any) -> Machine:
    """As the first of those kinds that it is; with `changes` to its config, as the first whatever it is."""
    library, name, place = networks.quiet_transformers(), str(source), {}
    if name.startswith("hf:"):
        name, revision, subfolder = HubName.of(name)
        place = {"revision": revision, "subfolder": subfolder}
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False, **place)
        fitting = [
            kind for kind in kinds if changes or any(own.endswith(_KINDS[kind]) for own in config.architectures or ())
        ]
        if not fitting:
            raise UsageError(
                f"{source} is a {' or '.join(config.architectures or ['network'])}",
                f"Give a {' or '.join(kinds)} model.",
            )
        options = {
            "use_safetensors": True,
            "trust_remote_code": False,
            "dtype": torch.float32,
            "ignore_mismatched_sizes": bool(changes),
        }
        network = networks.head_class(fitting[0]).from_pretrained(name, **place, **options, **changes)
        tokenizer = hub_tokenizer.open_theirs(name, **place)
    except UsageError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"{source} cannot be opened ({str(error).strip().splitlines()[0].rstrip('.')})"
        raise UsageError(
            cause, "It needs a config, safetensors weights and no code of its own. Check the network too."
        ) from error
    context = min(networks.count_positions(network) or _LONGEST_CONTEXT, _LONGEST_CONTEXT)
    described = json.loads(network.config.to_json_string(use_diff=False))
    plan = {
        "kind": fitting[0],
        "config": {key: value for key, value in described.items() if not key.startswith("_")},
        "distinct_layers": 0,
    }
    start, end = _markers(tokenizer, source, is_classifier="classifier" in fitting)
    if fitting[0] != "causal" and not changes:  # fine-tuning teaches a network our markers
        hub_tokenizer.require_markers(tokenizer, start, end, source)
    pairing = Pairing.of(config, tokenizer) if fitting[0] == "classifier" and not changes else None
    reader = Reader(hub_tokenizer.reproduce(tokenizer, source), context, start, end, tokenizer.mask_token_id, pairing)
    return Machine(plan, reader, network, device)


def _markers(tokenizer: Any, source: PathLike, *, is_classifier: bool) -> tuple[int, int]:
    """The ids that open and close a text."""
    start = _first_given(tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
    end = _first_given(tokenizer.sep_token_id, tokenizer.eos_token_id)
    if start is None or end is None or (is_classifier and tokenizer.cls_token_id is None):
        cure = "For a classifier, give an encoder such as BERT."
        raise UsageError(f"{source} lacks the markers that this job needs", cure)
    return start, end


def export(machine: Machine, folder: PathLike, adjust: Callable[[Any], None]) -> None:
    """Shared layers are written out in full. `adjust` may change the copy of the network that is written."""
    reader = machine.reader
    if not machine.is_transformer or not isinstance(reader.units, Tokenizer):
        raise UsageError(
            "transformers has no class for this model", "Only bert classifiers and language models are exported."
        )
    network = networks.build(machine.plan | {"distinct_layers": 0})
    network.load_state_dict(machine.network.state_dict())
    adjust(network)
    with exporting_folder(folder) as draft:
        reader.units.export(draft, "transformers")
        _declare_markers(str(draft), reader, is_causal=machine.plan["kind"] == "causal")
        network.save_pretrained(draft)


def _declare_markers(folder: str, reader: Reader, *, is_causal: bool) -> None:
    """Rewrite the tokeniser in the folder, so that it marks a text as the reader does."""
    from tokenizers.processors import TemplateProcessing

    library = networks.quiet_transformers()
    tokenizer = library.PreTrainedTokenizerFast.from_pretrained(folder, model_max_length=reader.context)
    assert isinstance(reader.units, Tokenizer)
    if reader.start >= reader.units.vocab_size:
        tokenizer.add_tokens(["[CLS]", "[SEP]", "[MASK]"], special_tokens=True)
    start, end = tokenizer.convert_ids_to_tokens([reader.start, reader.end])
    roles = {"bos_token": start, "eos_token": end} if is_causal else {"cls_token": start, "sep_token": end}
    roles["pad_token"] = tokenizer.pad_token or end
    if reader.mask is not None:
        roles["mask_token"] = tokenizer.convert_ids_to_tokens(reader.mask)
    tokenizer.add_special_tokens(roles)
    template = [start, "$A"] if is_causal else [start, "$A", end]
    pair = None
    if reader.pairing:
        second = 1 if reader.pairing.has_types else 0  # the token type of the second text
        pair = [start, "$A", *[end] * reader.pairing.markers, f"$B:{second}", f"{end}:{second}"]
        tokenizer.model_input_names = ["input_ids", "attention_mask"]
        if reader.pairing.has_types:
            tokenizer.model_input_names.insert(1, "token_type_ids")
        tokenizer.init_kwargs["model_input_names"] = tokenizer.model_input_names
    ids = {start: reader.start, end: reader.end}
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(template, pair, special_tokens=list(ids.items()))
    tokenizer.save_pretrained(folder)


def _first_given(*ids: int | None) -> int | None:
    return next((id for id in ids if id is not None), None)
