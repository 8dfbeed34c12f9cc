"""The tokenizer.json of Hugging Face's `tokenizers`, and the folder that transformers' `AutoTokenizer` loads."""

import json
import re
from itertools import repeat
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.export_folder import exporting_folder
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import TOKENIZER_JSON
from workings.core.progress import log
from workings.tokenizer.added import AddedToken
from workings.tokenizer.components import EMPTY_MATCHES, cuts_at_empty_matches, refuse
from workings.tokenizer.description import Component, Description, spellings_by_id

# The key of each stage, the key of its parts when it is a Sequence, and the description's name for it.
_STAGES = (
    ("normalizer", "normalizers", "normalizers"),
    ("pre_tokenizer", "pretokenizers", "pre_tokenizers"),
    ("post_processor", "processors", "post_processors"),
    ("decoder", "decoders", "decoders"),
)
_ROLES = {
    "eos_token": r"eos|/s|end_?of_?text|end|im_end",
    "bos_token": r"bos|s|(begin|start)_?of_?text",
    **{f"{role}_token": role for role in ("unk", "pad", "cls", "sep", "mask")},
}
_CARRIED = ("chat_template", "model_max_length", "model_input_names", "padding_side", "truncation_side")


def parse(document: dict[str, Any]) -> Description:
    model = dict(document["model"])
    vocab, pairs = model.pop("vocab"), model.pop("merges", None)
    if "type" not in model:  # early files do not name it
        model["type"] = _implied_type(vocab, pairs)
    if model["type"] not in ("BPE", "WordPiece", "Unigram"):
        refuse("model", model["type"])
    for option in ("dropout", "continuing_subword_prefix"):
        if model["type"] == "BPE" and model.get(option):
            refuse("BPE option", option)
    if document.get("truncation") or document.get("padding"):
        log.warning("The file asks for texts to be cut or padded to a length. Here they are always encoded whole.")

    arrays: dict[str, Any] = {}
    if isinstance(vocab, list):
        by_id = dict(enumerate(entry[0] for entry in vocab))
    else:
        by_id = {id: spelling for spelling, id in vocab.items()}
    ids = {spelling: id for id, spelling in by_id.items()}
    if model["type"] == "Unigram":
        if model.get("unk_id") is None:
            refuse("model", "Unigram without an unknown token")
        arrays["scores"] = np.array([score for _, score in vocab], float)
    elif pairs:
        arrays["merges"] = merge_rows(pairs, ids)

    added, next_id, outside = [], len(by_id), [ids[""]] if "" in ids else []  # Whisper has an empty token
    for entry in document.get("added_tokens") or []:
        if entry["content"] not in ids:  # `tokenizers` numbers these itself, whatever the file says
            ids[entry["content"]], by_id[next_id] = next_id, entry["content"]
            outside.append(next_id)
            next_id += 1
        added.append(AddedToken(**{name: entry[name] for name in AddedToken._fields[1:]}, id=ids[entry["content"]]))
    stages: Any = {name: _flattened(document.get(key), parts) for key, parts, name in _STAGES}
    for split in filter(cuts_at_empty_matches, stages["pre_tokenizers"]):
        split[EMPTY_MATCHES] = True
    return Description(model | {"hidden": outside}, spellings_by_id(by_id), added=added, **stages, **arrays)


def merge_rows(pairs: list[Any], ids: dict[str, int]) -> Array:
    """Each pair is a list of two tokens, or one text with a space between them."""
    lefts, rights = _halves(pairs)
    columns = [map(ids.__getitem__, tokens) for tokens in (lefts, rights, map(add, lefts, rights))]
    return np.stack([np.fromiter(column, np.int32, len(pairs)) for column in (*columns, range(len(pairs)))], axis=1)


def _halves(pairs: list[Any]) -> tuple[list[str], list[str]]:
    if set(map(type, pairs)) == {str} and set(map(str.count, pairs, repeat(" "))) == {1}:
        tokens = " ".join(pairs).split(" ")  # one call, where a list for each pair would take most of the loading
        return tokens[::2], tokens[1::2]
    halves = [pair.split(" ") if isinstance(pair, str) else pair for pair in pairs]
    return [left for left, _ in halves], [right for _, right in halves]


def _implied_type(vocab: object, pairs: object) -> str:
    if isinstance(vocab, list):
        return "Unigram"
    return "WordPiece" if pairs is None else "BPE"


def _as_one(steps: list[Component], key: str) -> Component | None:
    if len(steps) > 1:
        return {"type": "Sequence", key: steps}
    return steps[0] if steps else None


def _flattened(component: Component | None, key: str) -> list[Component]:
    if component and component["type"] == "Sequence":
        return [step for part in component[key] for step in _flattened(part, key)]
    return [component] if component else []


def write(description: Description, path: PathLike) -> None:
    with exporting(path, TOKENIZER_JSON) as file:
        file.write(_serialized(description))


def _serialized(description: Description) -> bytes:
    if any(component["type"] == "SentencePiece" for component in description.normalizers):
        cause = "tokenizer.json cannot hold SentencePiece's own normaliser exactly"
        raise UsageError(cause, "Export a .model, or start from the tokenizer.json of the same model.")
    spellings = description.spellings
    model = {k: v for k, v in description.model.items() if k != "hidden"}
    if model["type"] == "Unigram":
        model["vocab"] = list(zip(spellings, description.scores.tolist(), strict=False))
    else:
        hidden = set(description.model.get("hidden", ()) if model["type"] == "WordPiece" else ())
        model["vocab"] = {spelling: id for spelling, id in description.ids.items() if id not in hidden}
    if model["type"] == "BPE":
        merges = description.merges[np.argsort(description.merges[:, 3], kind="stable")]
        model["merges"] = [(spellings[left], spellings[right]) for left, right in merges[:, :2].tolist()]
    document: dict[str, Any] = {"version": "1.0", "added_tokens": [token._asdict() for token in description.added]}
    for key, parts, name in _STAGES:
        steps = [{k: v for k, v in step.items() if k != EMPTY_MATCHES} for step in getattr(description, name)]
        document[key] = _as_one(steps, parts)
    return _as_json(document | {"model": model})


def config_in(folder: Path) -> dict[str, Any]:
    """What transformers keeps beside a tokeniser, less what could change its ids."""
    config: dict[str, Any] = {}
    for name in ("special_tokens_map.json", "tokenizer_config.json"):
        config |= json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
    if (folder / "chat_template.jinja").exists():
        config["chat_template"] = (folder / "chat_template.jinja").read_text("utf-8")
    config |= {role: config[role]["content"] for role in _ROLES if isinstance(config.get(role), dict)}
    return {key: value for key, value in config.items() if key in (*_ROLES, *_CARRIED) and value is not None}


def write_folder(description: Description, folder: PathLike) -> None:
    """Settings come from the tokeniser's source, or else stay as the folder has them. A special token that has no role
    gets the one that its spelling shows, such as `eos_token` for `<|endoftext|>`."""
    special = [token.content for token in description.added if token.special]
    known = config_in(Path(folder).expanduser()) | description.transformers_config
    config = {key: value for key, value in known.items() if key not in _ROLES or value in description.ids}
    for role, names in _ROLES.items():
        if found := [token for token in special if re.fullmatch(names, token.strip("<|>[]"), re.IGNORECASE)]:
            config.setdefault(role, found[0])
    config |= {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
    with exporting_folder(folder) as scratch:
        (scratch / "tokenizer.json").write_bytes(_serialized(description))
        (scratch / "tokenizer_config.json").write_bytes(_as_json(config))


def _as_json(document: dict[str, Any]) -> bytes:
    return json.dumps(document, ensure_ascii=False).encode(errors="backslashreplace")
