"""BERT's vocab.txt: a WordPiece token on each line, whose number is its id."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workings.core.errors import UsageError
from workings.tokenizer.description import Component, Description, spellings_by_id
from workings.tokenizer.formats.transformers_settings import Settings

_BERT = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
_MPNET = {
    "cls_token": "<s>",
    "sep_token": "</s>",
    "pad_token": "<pad>",
    "unk_token": "[UNK]",
    "mask_token": {"content": "<mask>", "lstrip": True},
}
# Their files have the same name, but their words come from other tools, or are not cut by WordPiece.
_OTHER_FAMILIES = ("bertjapanese", "bertweet", "cpmant", "esm", "phobert", "roformer")


def parse(content: bytes, path: Path) -> Description:
    """Case and markers follow transformers' files beside it. Without them, a vocabulary with no capitals is uncased."""
    spellings = [line.rstrip() for line in content.decode("utf-8-sig").rstrip().split("\n")]
    settings = Settings.in_folder(path.parent)
    if settings.family in _OTHER_FAMILIES:
        cause = f"this is the vocabulary of a {settings.family} tokeniser, which does not split text as BERT does"
        raise UsageError(cause, "Use this tokeniser in its own library.")
    config = settings.options
    has_capitals = any(re.match(r"(##)?[A-Z]", spelling) for spelling in spellings)
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        "strip_accents": config.get("strip_accents"),
        "lowercase": config.get("do_lower_case", not has_capitals),
    }
    return replace(word_piece(spellings, "##", settings), normalizers=[normalizer])


def word_piece(spellings: Sequence[str], marker: str, settings: Settings | None = None) -> Description:
    settings = settings or Settings("bert", {}, {})
    usual = _MPNET if settings.family == "mpnet" else _BERT
    unknown, first, last = (settings.marker(f"{role}_token", usual) for role in ("unk", "cls", "sep"))
    ids = {spelling: id for id, spelling in enumerate(spellings)}
    if unknown not in ids:
        raise ValueError(f"it has no line {unknown}")
    added = settings.added_tokens(ids, usual)
    model: Component = {
        "type": "WordPiece",
        "unk_token": unknown,
        "continuing_subword_prefix": marker,
        "max_input_chars_per_word": 100,
    }
    if outside := [token.id for token in added if token.content not in ids]:
        model["hidden"] = outside
    ids |= {token.content: token.id for token in added}
    template = {"type": "BertProcessing", "cls": [first, ids.get(first)], "sep": [last, ids.get(last)]}
    return Description(
        model,
        spellings_by_id(dict(enumerate(spellings)) | {token.id: token.content for token in added}),
        pre_tokenizers=[{"type": "BertPreTokenizer"}],
        post_processors=[template] if first and last and first in ids and last in ids else [],
        decoders=[{"type": "WordPiece", "prefix": marker, "cleanup": True}] if marker else [],
        added=added,
    )
