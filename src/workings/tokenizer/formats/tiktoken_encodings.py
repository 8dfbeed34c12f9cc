"""The patterns and special tokens of published tiktoken files, which their makers keep in code."""

from collections.abc import Iterable

from workings.core.model_sources import TIKTOKEN_HASHES
from workings.tokenizer import scanners

_END, _PROMPT = "<|endoftext|>", "<|endofprompt|>"
_FILL_IN = {"<|fim_prefix|>": 100258, "<|fim_middle|>": 100259, "<|fim_suffix|>": 100260}

_LLAMA_3_NAMES = (
    *("begin_of_text", "end_of_text", "reserved_special_token_0", "reserved_special_token_1", "finetune_right_pad_id"),
    *("step_id", "start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag", "image"),
    *(f"reserved_special_token_{number}" for number in range(2, 246)),
)
_WHISPER_LANGUAGES = (
    "en zh de es ru ko fr ja pt tr pl ca nl ar sv it id hi fi vi he uk el ms cs ro da hu ta no th ur hr bg lt la mi ml "
    "cy sk te fa lv bn sr az sl kn et mk br eu is hy ne mn bs kk sq sw gl mr pa si km sn yo so af oc ka be tg sd gu am "
    "yi lo uz fo ht ps tk nn mt sa lb my bo tl mg as tt haw ln ha ba jw su"
)
_WHISPER_NAMES = (
    *("endoftext", "startoftranscript", *_WHISPER_LANGUAGES.split()),
    *("translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"),
    *(f"{step / 50:.2f}" for step in range(1501)),
)


def _numbered(names: Iterable[str], first_id: int) -> dict[str, int]:
    return {f"<|{name}|>": id for id, name in enumerate(names, first_id)}


_LLAMA_3_HASH = "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55"
_WHISPER_HASH = "b34b360dbb493e781e479794586d661700670d65564001f23024971d1f2fa126"
# By the SHA-256 of the file.
PUBLISHED = {
    TIKTOKEN_HASHES["o200k_base"]: ("o200k", {_END: 199999, _PROMPT: 200018}),
    TIKTOKEN_HASHES["cl100k_base"]: ("cl100k", {_END: 100257, **_FILL_IN, _PROMPT: 100276}),
    TIKTOKEN_HASHES["p50k_base"]: ("gpt2", {_END: 50256}),
    TIKTOKEN_HASHES["r50k_base"]: ("gpt2", {_END: 50256}),
    _LLAMA_3_HASH: (scanners.pattern(scanners.LLAMA3, False), _numbered(_LLAMA_3_NAMES, 128000)),
    _WHISPER_HASH: ("gpt2", _numbered(_WHISPER_NAMES, 50257)),
}
