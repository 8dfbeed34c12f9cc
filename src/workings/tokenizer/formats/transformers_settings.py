"""What transformers keeps beside a bare vocabulary: the tokeniser's class, its markers and its added tokens."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workings.core.errors import FormatError
from workings.tokenizer.added import AddedToken

# In the order in which transformers numbers those that a vocabulary lacks.
_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
CONVERT = "Make a tokenizer.json with transformers: AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)."


@dataclass(frozen=True)
class Settings:
    """`family` is in lower case, as `mpnet` is for MPNetTokenizerFast, or empty if no file names one."""

    family: str
    options: dict[str, Any]
    listed: dict[int, dict[str, Any]]  # the added tokens, by id

    @classmethod
    def in_folder(cls, folder: Path) -> "Settings":
        options, network = _json_in(folder / "tokenizer_config.json"), _json_in(folder / "config.json")
        listed = {int(id): token for id, token in options.get("added_tokens_decoder", {}).items()}
        if "added_tokens_decoder" not in options:  # it replaced these two files
            options |= _json_in(folder / "special_tokens_map.json")
            listed = {id: {"content": text} for text, id in _json_in(folder / "added_tokens.json").items()}
        name = options.get("tokenizer_class") or network.get("tokenizer_class") or network.get("model_type") or ""
        return cls(name.removesuffix("Fast").removesuffix("Tokenizer").lower(), options, listed)

    def marker(self, role: str, usual: dict[str, Any]) -> str:
        """The spelling of the token that has a role, or "" if none has it."""
        return _as_token(self.options.get(role, usual.get(role)) or "")["content"]

    def added_tokens(self, ids: dict[str, int], usual: dict[str, Any]) -> list[AddedToken]:
        """Of the `usual` markers, by role, only those that have ids count. One that a file names gets a new id."""
        ids = ids | {token["content"]: id for id, token in self.listed.items()}
        markers = [_as_token(token) for role, token in usual.items() if role not in self.options]
        markers = [token for token in markers if token["content"] in ids]
        others = self.options.get("additional_special_tokens") or self.options.get("extra_special_tokens") or []
        named = [*map(self.options.get, _ROLES), *(others.values() if isinstance(others, dict) else others)]
        markers += [_as_token(token) for token in named if token]
        tokens = {token["content"]: {"normalized": False} | token | {"special": True} for token in markers}
        for token in self.listed.values():
            unmarked = {"special": False, "normalized": not token.get("special")}
            tokens[token["content"]] = tokens.get(token["content"], unmarked) | token
        next_id = max(ids.values()) + 1
        ids |= {text: id for id, text in enumerate((text for text in tokens if text not in ids), next_id)}
        return sorted(
            AddedToken(ids[text], text, **{flag: bool(token.get(flag)) for flag in AddedToken._fields[2:]})
            for text, token in tokens.items()
        )


def _as_token(token: str | dict[str, Any]) -> dict[str, Any]:
    return {"content": token} if isinstance(token, str) else token


def _json_in(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise FormatError(path, f"this is not a JSON object ({error})", "Get the file again, or mend it.") from None
