"""BPE as two files: vocab.json has each token's id, and merges.txt a merge on each line.

Neither says how text is split or marked. That goes by the class which transformers' files beside them name.
"""

import re
from pathlib import Path
from typing import Any

from workings.core.errors import FormatError, UsageError
from workings.tokenizer import scanners
from workings.tokenizer.description import Component, Description, byte_level, regex_split, spellings_by_id
from workings.tokenizer.formats.tokenizer_json import merge_rows
from workings.tokenizer.formats.transformers_settings import CONVERT, Settings

_PAIRS = {"vocab.json": "merges.txt", "encoder.json": "vocab.bpe"}
# By the name of a tokeniser's class or of a network's type, the tokeniser that it has.
_FAMILIES = {
    **dict.fromkeys(("gpt2", "gpt_neo", "gptj", "opt", "codegen"), "gpt2"),
    **dict.fromkeys(("roberta", "bart", "longformer", "led"), "roberta"),
    **dict.fromkeys(("qwen2", "qwen2_moe", "qwen3", "qwen3_moe"), "qwen2"),
    "clip": "clip",
    "whisper": "whisper",
}
_LONGEST_CHECKED = 100  # the time for a token grows with the square of its length
_END = "<|endoftext|>"
_MARKERS: dict[str, dict[str, Any]] = {
    "roberta": {
        "cls_token": "<s>",
        "sep_token": "</s>",
        "unk_token": "<unk>",
        "pad_token": "<pad>",
        "mask_token": "<mask>",
    },
    "clip": {"bos_token": "<|startoftext|>", "eos_token": _END, "unk_token": _END},
}
_GPT2_MARKERS = {"bos_token": _END, "eos_token": _END}
_CLIP_PATTERN = r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
_QWEN_PATTERN = scanners.pattern(scanners.LLAMA3, single_digits=True)
# GPT-2's pattern cuts between a full stop or a bracket, and a letter or the end of a line (Ċ).
_ACROSS_GPT2_CUT = re.compile(r"[.(] [A-Za-zĊ]")


def is_vocabulary(document: object) -> bool:
    return isinstance(document, dict) and bool(document) and all(type(id) is int for id in document.values())


def vocabulary_beside(path: Path) -> Path:
    """For a file of merges, its vocabulary. Any other path stays as it is."""
    for vocabulary, merges in _PAIRS.items():
        if merges in path.name:
            beside = path.with_name(path.name.replace(merges, vocabulary))
            if not beside.is_file():
                raise FormatError(path, "merges do not give the tokens' ids", f"Put {beside.name} beside this file.")
            return beside
    return path


def parse(ids: dict[str, int], path: Path) -> Description:
    settings, pairs = Settings.in_folder(path.parent), _merges_beside(path)
    family = _family(settings, ids, pairs)
    usual = _MARKERS.get(family, _GPT2_MARKERS)
    added = settings.added_tokens(ids, usual)
    _require_whole(pairs, ids.keys() - {token.content for token in added})
    outside = [token.id for token in added if token.content not in ids]
    model: Component = {"type": "BPE", "hidden": outside + ([ids[""]] if "" in ids else [])}
    if family == "clip":
        model |= {"end_of_word_suffix": "</w>", "unk_token": settings.marker("unk_token", usual)}
    all_ids = ids | {token.content: token.id for token in added}
    normalizers, pre_tokenizers = _splitting(family, bool(settings.options.get("add_prefix_space")))
    return Description(
        model,
        spellings_by_id({id: spelling for spelling, id in all_ids.items()}),
        normalizers,
        pre_tokenizers,
        post_processors=_template(family, settings, usual, all_ids),
        decoders=[byte_level(use_regex=True)],
        added=added,
        merges=merge_rows(pairs, ids),
    )


def _merges_beside(path: Path) -> list[str]:
    names = [path.name.replace(vocabulary, merges) for vocabulary, merges in _PAIRS.items() if vocabulary in path.name]
    beside = path.with_name(names[0] if names else "merges.txt")
    if not beside.is_file():
        raise UsageError("a vocabulary alone does not say how words are cut", f"Put {beside.name} beside this file.")
    lines = (line.strip() for line in beside.read_text("utf-8-sig").split("\n"))
    return [line for line in lines if line and not line.startswith("#version")]


def _require_whole(pairs: list[str], tokens: set[str]) -> None:
    """Merges that are cut off leave tokens that two others spell and no merge makes. A few may be put in by hand."""
    unmade = tokens - {pair.replace(" ", "") for pair in pairs}
    short = (token for token in unmade if len(token) <= _LONGEST_CHECKED)
    lost = sum(any(token[:cut] in tokens and token[cut:] in tokens for cut in range(1, len(token))) for token in short)
    if lost > len(tokens) / 100:
        cause = f"no merge makes {lost:,} of these tokens"
        raise UsageError(cause, "Check that the file of merges is whole, and belongs to this vocabulary.")


def _family(settings: Settings, ids: dict[str, int], pairs: list[str]) -> str:
    """Without a name, it is as `tokenizers` reads two such files, unless the tokens show that it cannot be."""
    if settings.family:
        if settings.family not in _FAMILIES:
            raise UsageError(f"these files do not say how the tokeniser of {settings.family} splits text", CONVERT)
        return _FAMILIES[settings.family]
    if "<|startoftext|>" in ids and "Ġ</w>" in ids:
        return "clip"
    if "Ġ" not in ids or any(pair.endswith("</w>") or _ACROSS_GPT2_CUT.match(pair) for pair in pairs):
        cause = "these merges were not learned with GPT-2's splitting, and no file says which they need"
        raise UsageError(cause, "Put the model's tokenizer_config.json beside them, or use its tokenizer.json.")
    return "gpt2"


def _splitting(family: str, adds_space: bool) -> tuple[list[Component], list[Component]]:
    """The normalisers and the pre-tokenizers."""
    if family == "clip":
        spaces = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
        words = regex_split(_CLIP_PATTERN) | {"behavior": "Removed", "invert": True}
        return [{"type": "NFC"}, spaces, {"type": "Lowercase"}], [words, byte_level(use_regex=True)]
    prefix = {"add_prefix_space": adds_space}
    if family == "qwen2":
        return [{"type": "NFC"}], [regex_split(_QWEN_PATTERN), byte_level(use_regex=False) | prefix]
    return [], [byte_level(use_regex=True) | prefix]


def _template(family: str, settings: Settings, usual: dict[str, Any], ids: dict[str, int]) -> list[Component]:
    first, last = (settings.marker(role, usual) for role in ("bos_token", "eos_token"))
    if family == "roberta":
        first, last = (settings.marker(role, usual) for role in ("cls_token", "sep_token"))
    if family in ("roberta", "clip"):
        options = {"trim_offsets": family == "roberta", "add_prefix_space": False}
        return [{"type": "RobertaProcessing", "cls": [first, ids[first]], "sep": [last, ids[last]], **options}]
    before = [first] if settings.options.get("add_bos_token") else []
    after = [last] if settings.options.get("add_eos_token") else []
    if family == "whisper":
        if any(map(settings.options.get, ("language", "task", "predict_timestamps"))):
            raise UsageError("this Whisper tokeniser's template is set for a language or a task", CONVERT)
        before, after = ["<|startoftranscript|>", "<|notimestamps|>"], [last]
    if not before + after:
        return []
    opening, closing = ([{"SpecialToken": {"id": name, "type_id": 0}} for name in names] for names in (before, after))
    text, second_text = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    template = {"single": [*opening, text, *closing], "pair": [*opening, text, second_text, *closing]}
    special = {name: {"id": name, "ids": [ids[name]], "tokens": [name]} for name in before + after}
    return [{"type": "TemplateProcessing", **template, "special_tokens": special}]
