"""Networks in the layout of transformers, from the Hub or a folder, and back to a folder. No code of theirs is run."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch

from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.registry import load_as
from workings.neural import networks
from workings.neural.machine import Machine
from workings.neural.reader import Reader
from workings.tokenizer.model import Tokenizer

_LONGEST_CONTEXT = 2048
_KINDS = {
    "causal": ("LMHeadModel", "ForCausalLM"),
    "masked": ("ForMaskedLM",),
    "classifier": ("ForSequenceClassification",),
}


def open_network(source: PathLike, kinds: tuple[str, ...], device: str | None = None, **changes: Any) -> Machine:
    """As the first of those kinds that it is; with `changes` to its config, as the first whatever it is."""
    library, name = networks.quiet_transformers(), str(source).removeprefix("hf:")
    try:
        config = library.AutoConfig.from_pretrained(name, trust_remote_code=False)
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
        network = networks.head_class(fitting[0]).from_pretrained(name, **options, **changes)
        marks = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except UsageError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"{source} cannot be opened ({str(error).strip().splitlines()[0].rstrip('.')})"
        raise UsageError(
            cause, "It needs a config, safetensors weights and no code of its own. Check the network too."
        ) from error
    start, end = (
        next((id for id in ids if id is not None), None)
        for ids in (
            (marks.cls_token_id, marks.bos_token_id, marks.eos_token_id),
            (marks.sep_token_id, marks.eos_token_id),
        )
    )
    if start is None or end is None or ("classifier" in fitting and marks.cls_token_id is None):
        raise UsageError(
            f"{source} lacks the markers that this job needs", "For a classifier, give an encoder such as BERT."
        )
    context = min(
        getattr(config, "max_position_embeddings", _LONGEST_CONTEXT) - 2 * ("roberta" in config.model_type),
        _LONGEST_CONTEXT,
    )
    described = json.loads(network.config.to_json_string(use_diff=False))
    plan = {
        "kind": fitting[0],
        "config": {key: value for key, value in described.items() if not key.startswith("_")},
        "distinct_layers": 0,
    }
    return Machine(plan, Reader(load_as(Tokenizer, source), context, start, end, marks.mask_token_id), network, device)


def export(machine: Machine, folder: PathLike, labels: list[str]) -> None:
    """Shared layers are written out in full."""
    from tokenizers.processors import TemplateProcessing

    library, reader, target = networks.quiet_transformers(), machine.reader, Path(folder).expanduser()
    if "config" not in machine.plan or not isinstance(reader.units, Tokenizer):
        raise UsageError(
            "transformers has no class for this model", "Only bert classifiers and language models are exported."
        )
    if target.is_file():
        raise UsageError(f"{target} is a file", "Name a folder, or a .wk file.")
    network = networks.build(machine.plan | {"distinct_layers": 0})
    network.load_state_dict(machine.network.state_dict())
    if labels:
        network.config.id2label, network.config.label2id = (
            dict(enumerate(labels)),
            {label: n for n, label in enumerate(labels)},
        )
    with tempfile.TemporaryDirectory() as draft:
        reader.units.export(draft, "transformers")
        marks = library.PreTrainedTokenizerFast.from_pretrained(draft, model_max_length=reader.context)
        marks.add_tokens(
            ["[CLS]", "[SEP]", "[MASK]"] if reader.start >= reader.units.vocab_size else [], special_tokens=True
        )
        start, end = marks.convert_ids_to_tokens([reader.start, reader.end])
        roles = (
            {"bos_token": start, "eos_token": end}
            if machine.plan["kind"] == "causal"
            else {"cls_token": start, "sep_token": end}
        )
        roles |= {"pad_token": marks.pad_token or end} | (
            {} if reader.mask is None else {"mask_token": marks.convert_ids_to_tokens(reader.mask)}
        )
        marks.add_special_tokens(roles)
        template = [start, "$A", *[end] * (machine.plan["kind"] != "causal")]
        marks.backend_tokenizer.post_processor = TemplateProcessing(
            template, special_tokens=[*{start: reader.start, end: reader.end}.items()]
        )
        marks.save_pretrained(draft)
        network.save_pretrained(draft)
        shutil.copytree(draft, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
