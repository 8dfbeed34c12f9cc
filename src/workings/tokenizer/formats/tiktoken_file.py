"""A `.tiktoken` file: a token in Base64 and its rank on each line.

It holds neither the pattern nor the special tokens. They are known for OpenAI's and Meta's files, and for any other
they are `pat_str` and `special_tokens` in a JSON file beside it, whose name is the same with `.json` added.
"""

import base64
import hashlib
import json
from pathlib import Path

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import TIKTOKEN, TIKTOKEN_SETTINGS
from workings.tokenizer import scanners
from workings.tokenizer.added import AddedToken
from workings.tokenizer.description import Description, byte_level, regex_split, spellings_by_id
from workings.tokenizer.formats.implied_merges import implied_merges, require_implied
from workings.tokenizer.formats.tiktoken_encodings import PUBLISHED
from workings.tokenizer.spelling import to_alphabet
from workings.tokenizer.splitters import SCANNED, STYLES


def parse(content: bytes, path: Path) -> Description:
    lines = [line.split() for line in content.removeprefix(b"\xef\xbb\xbf").splitlines() if line.strip()]
    tokens = {_decoded(token): int(rank) for token, rank in lines}
    if len(set(tokens.values())) < len(lines):  # as when the file is cut inside its last rank
        raise ValueError("a token or a rank is listed twice")
    fingerprint = hashlib.sha256(b"".join(b"%b %b\n" % tuple(line) for line in lines)).hexdigest()
    if _companion(path).exists():
        settings = json.loads(_companion(path).read_bytes())
        pattern, special = settings["pat_str"], settings.get("special_tokens", {})
    elif fingerprint in PUBLISHED:
        pattern, special = PUBLISHED[fingerprint]
    else:
        cure = f'Write {{"pat_str": PATTERN}} in {_companion(path)}. PATTERN can also be one of {", ".join(STYLES)}.'
        raise FormatError(path, "a .tiktoken file does not say how text is split before it applies", cure)
    pattern = scanners.pattern(STYLES[pattern], False) if pattern in STYLES else pattern
    # tiktoken drops the text between the matches of a pattern. Those that have scanners leave none.
    split = regex_split(pattern) | ({} if pattern in SCANNED else {"behavior": "Removed", "invert": True})
    by_id = {id: to_alphabet(token) for token, id in tokens.items()} | {id: name for name, id in special.items()}
    spellings = spellings_by_id(by_id)
    empty = {"hidden": [tokens.pop(b"")]} if b"" in tokens else {}
    return Description(
        {"type": "BPE", "ignore_merges": True, **empty},
        spellings,
        pre_tokenizers=[split, byte_level(use_regex=False)],
        decoders=[byte_level(use_regex=True)],
        added=[AddedToken(id, name) for name, id in special.items()],
        merges=implied_merges(tokens, np.arange(len(spellings))),
    )


def _decoded(token: bytes) -> bytes:
    """Whisper writes its empty token as a lone `=`, which is not strict Base64."""
    return b"" if token == b"=" else base64.b64decode(token, validate=True)


def write(description: Description, path: PathLike) -> None:
    special = {token.content: token.id for token in description.added}
    ordinary = [id for spelling, id in description.ids.items() if spelling not in special]
    is_plain = all(token.special and not any(token[3:6]) for token in description.added)
    has_bytes = all(to_alphabet(bytes([byte])) in description.ids for byte in range(256))
    templates = [step for step in description.post_processors if step["type"] != "ByteLevel"]
    match description.pre_tokenizers:
        case [{"type": "ByteLevel", "add_prefix_space": False} as only] if only.get("use_regex", True):
            pattern = scanners.pattern(scanners.GPT2, False)
        case [{"pattern": {"Regex": pattern}}, {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}]:
            pass
        case _:
            pattern = ""
    if pattern not in SCANNED or description.normalizers or templates or not (is_plain and has_bytes):
        cause = ".tiktoken holds only byte-level BPE with a known pattern, and no normaliser or template"
        raise UsageError(cause, "Export a tokenizer.json.")
    require_implied(description, ordinary, ".tiktoken")
    with exporting(path, TIKTOKEN) as file, exporting(_companion(Path(path)), TIKTOKEN_SETTINGS) as companion:
        file.write(b"".join(b"%b %d\n" % (base64.b64encode(description.vocabulary[id]), id) for id in ordinary))
        companion.write(json.dumps({"pat_str": pattern, "special_tokens": special}, indent=1).encode())


def _companion(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")
