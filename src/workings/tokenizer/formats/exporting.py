"""Writing a tokeniser for another library."""

from pathlib import Path

from workings.core.files import PathLike
from workings.core.model import export_format
from workings.tokenizer.description import Description
from workings.tokenizer.formats import sentencepiece_model, tiktoken_file, tokenizer_json

_FORMATS = {".json": "json", ".tiktoken": "tiktoken", ".model": "sentencepiece", "": "transformers"}
_WRITERS = {
    "json": tokenizer_json.write,
    "tiktoken": tiktoken_file.write,
    "sentencepiece": sentencepiece_model.write,
    "transformers": tokenizer_json.write_folder,
}


def export(description: Description, path: PathLike, format: str | None) -> None:
    format = format or ("transformers" if Path(path).is_dir() else None)
    _WRITERS[export_format(path, format, _FORMATS)](description, path)
