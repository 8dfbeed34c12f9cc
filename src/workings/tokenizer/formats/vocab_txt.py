"""BERT's vocab.txt: a WordPiece token on each line, whose number is its id."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from workings.tokenizer.added import AddedToken
from workings.tokenizer.description import Component, Description

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")


def parse(content: bytes, path: Path) -> Description:
    """Case follows a tokenizer_config.json beside the file. Without one, a vocabulary with no capitals is uncased."""
    spellings = [line.rstrip() for line in content.decode("utf-8-sig").rstrip().split("\n")]
    if "[UNK]" not in spellings:
        raise ValueError("it has no line [UNK]")
    config_path = path.with_name("tokenizer_config.json")
    config = json.loads(config_path.read_bytes()) if config_path.exists() else {}
    has_capitals = any(re.match(r"(##)?[A-Z]", spelling) for spelling in spellings)
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        "strip_accents": config.get("strip_accents"),
        "lowercase": config.get("do_lower_case", not has_capitals),
    }
    return word_piece(spellings, "##", [normalizer])


def word_piece(spellings: Sequence[str], marker: str, normalizers: list[Component]) -> Description:
    ids = {spelling: id for id, spelling in enumerate(spellings)}
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": marker,
        "max_input_chars_per_word": 100,
    }
    ends = {role: [name, ids.get(name)] for role, name in (("cls", "[CLS]"), ("sep", "[SEP]"))}
    return Description(
        model,
        list(spellings),
        normalizers,
        pre_tokenizers=[{"type": "BertPreTokenizer"}],
        post_processors=[{"type": "BertProcessing", **ends}] if "[CLS]" in ids and "[SEP]" in ids else [],
        decoders=[{"type": "WordPiece", "prefix": marker, "cleanup": True}] if marker else [],
        added=[AddedToken(ids[name], name) for name in _SPECIAL if name in ids],
    )
