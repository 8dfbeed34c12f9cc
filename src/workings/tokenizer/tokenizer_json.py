"""The tokenizer.json of Hugging Face's `tokenizers`. What cannot be reproduced exactly is refused by name."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, exporting
from workings.core.model import Card
from workings.text.chunk import as_bytes
from workings.tokenizer.added import AddedToken
from workings.tokenizer.bpe import Bpe
from workings.tokenizer.model import Tokenizer
from workings.tokenizer.pretokenizer import PATTERNS, Pretokenizer
from workings.tokenizer.spelling import from_alphabet, to_alphabet

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}


def write(tokenizer: Tokenizer, path: PathLike) -> None:
    spellings = list(map(to_alphabet, tokenizer.vocabulary))
    for token in tokenizer.added:
        spellings[token.id] = token.content
    vocab = {spelling: id for id, spelling in enumerate(spellings)}
    if len(vocab) < len(spellings):
        raise UsageError("a special token is spelled like an ordinary one", "Train with another spelling for it.")
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    merges = [[spellings[left], spellings[right]] for left, right, _ in tokenizer.bpe.merges.tolist()]
    document = {
        "version": "1.0",
        "added_tokens": [token._asdict() | flags for token in tokenizer.added],
        "pre_tokenizer": _pre_tokenizer(tokenizer.pretokenizer.name),
        "decoder": _BYTE_LEVEL,
        "model": {"type": "BPE", "vocab": vocab, "merges": merges},
    }
    with exporting(path) as file:
        file.write(json.dumps(document, ensure_ascii=False).encode())


def _pre_tokenizer(name: str) -> dict[str, Any]:
    if name == "gpt2":
        return _BYTE_LEVEL
    split = {"type": "Split", "pattern": {"Regex": PATTERNS[name]}, "behavior": "Isolated", "invert": False}
    return {"type": "Sequence", "pretokenizers": [split, _BYTE_LEVEL | {"use_regex": False}]}


def read(path: Path) -> Tokenizer:
    try:
        document = json.loads(path.read_bytes())
        model = document["model"]
        names = [name for name in PATTERNS if _pre_tokenizer(name) == document["pre_tokenizer"]]
        names += ["gpt2"] * (_BYTE_LEVEL | document["pre_tokenizer"] == _BYTE_LEVEL)
        if not names or document.get("normalizer") or "merges" not in model:
            raise FormatError(path, "only byte-level BPE can be read", "")
        added = [AddedToken(token["id"], token["content"], token["special"]) for token in document["added_tokens"]]
        vocab = model["vocab"]
        tokens = {id: from_alphabet(spelling) or as_bytes(spelling) for spelling, id in vocab.items()}
        tokens |= {token.id: as_bytes(token.content) for token in added}
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"])
        merges = np.array([(vocab[a], vocab[b], vocab[a + b]) for a, b in pairs], np.int32).reshape(-1, 3)
        bpe = Bpe(np.array([vocab[to_alphabet(bytes([byte]))] for byte in range(256)], np.int32), merges)
        card = Card({"algorithm": "bpe", "pretokenizer": names[0]})
        return Tokenizer([tokens[id] for id in range(len(tokens))], Pretokenizer(names[0]), bpe, added, card)
    except FormatError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise FormatError(path, f"this is not a whole tokenizer.json ({error!r})", "Copy it again.") from error
