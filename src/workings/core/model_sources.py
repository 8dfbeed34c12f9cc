"""From a model's name, which may be a folder, `hf:owner/name` or one of tiktoken's, to a file on this machine."""

import hashlib
import os
from pathlib import Path

from workings.core.downloads import fetched
from workings.core.errors import UsageError
from workings.core.families import Family
from workings.core.files import PathLike
from workings.core.hub_names import HubName
from workings.core.languages import treebank_of

# What to look for in a folder or a Hub repository, best first.
_TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.txt"),
    *("merges.txt", "tokenizer.model.v3", "tokenizer.model.v7"),
)
# What the readers look for beside a file. A repository need not have them.
_VOCABULARY_SETTINGS = ("tokenizer_config.json", "config.json", "special_tokens_map.json", "added_tokens.json")
_COMPANIONS = {"vocab.txt": _VOCABULARY_SETTINGS, "merges.txt": ("vocab.json", *_VOCABULARY_SETTINGS)}

_TIKTOKEN_HOME = "https://openaipublic.blob.core.windows.net/encodings"
# The SHA-256 that tiktoken expects of each file.
TIKTOKEN_HASHES = {
    "o200k_base": "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    "cl100k_base": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
    "p50k_base": "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
    "r50k_base": "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
}


def holds_network(source: PathLike) -> bool:
    """Whether it is a repository, or a folder of transformers'."""
    return str(source).startswith("hf:") or Path(source, "config.json").is_file()


def is_published(source: PathLike) -> bool:
    """Whether it is a name that means the same on every machine, and not a path. A file of that name comes first."""
    return str(source).startswith("hf:") or (source in TIKTOKEN_HASHES and not Path(source).exists())


def locate(source: PathLike, family: Family | None = None) -> Path:
    """A folder or a repository stands for its tokeniser's file. `family` is the one that is wanted, if any."""
    if isinstance(source, str) and source.startswith("hf:"):
        return _download(source)
    if isinstance(source, str) and is_published(source):
        return _tiktoken_file(source)
    path = Path(source).expanduser()
    if path.is_dir():
        if found := [path / name for name in _TOKENIZER_FILES if (path / name).is_file()]:
            return found[0]
        models = ", ".join(map(str, sorted(path.glob("*.wk"))))
        raise UsageError(f"{path} is a folder, not a model", f"Name one model file{models and ': '}{models}.")
    if not path.exists():
        raise UsageError(f"there is no model at {source}", _way_to_a_model(str(source), family))
    return path


def _way_to_a_model(name: str, family: Family | None) -> str:
    """Users of other tools expect a language's name to open a ready model."""
    stem = name.removesuffix(".wk")
    if Path(f"{stem}.wk").is_file():
        return f"Did you mean {stem}.wk?"
    if not (treebank := treebank_of(stem.removeprefix("ud:"))):
        return "Check the name. Models on the Hub are hf:owner/name."
    output = f"{stem.removeprefix('ud:').replace(' ', '_')}.wk"
    if family and not (family.build and family.build.source == "treebank"):
        return f"No trained models come with workings. Train one: workings {family.kind} train YOUR-DATA -o {output}"
    kind = family.kind if family else "parser"
    return f"Train one from a public treebank: workings {kind} train ud:{treebank} -o {output}"


def _tiktoken_file(name: str) -> Path:
    file_name = f"{name}.tiktoken"
    url = f"{os.environ.get('WORKINGS_TIKTOKEN_URL', _TIKTOKEN_HOME).rstrip('/')}/{file_name}"

    def is_sound(file: Path) -> bool:
        return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == TIKTOKEN_HASHES[name]

    def keep(download: Path, folder: Path) -> None:
        if not is_sound(download):
            raise UsageError(f"{url} does not have the hash that tiktoken expects", "Try again, or check your proxy.")
        download.rename(folder / file_name)

    file = fetched(f"tiktoken/{name}", url, keep) / file_name
    if not is_sound(file):
        raise UsageError(f"{file} has changed since it was fetched", f"Delete the folder {file.parent}, and try again.")
    return file


def _download(source: str) -> Path:
    repository = _Repository(HubName.of(source))
    for name in _TOKENIZER_FILES:
        if path := repository.file(name):
            for companion in (*_COMPANIONS.get(name, ["tokenizer_config.json"]), "chat_template.jinja"):
                repository.file(companion)
            return path
    failure = repository.failure
    reason = str(failure).strip().splitlines()[0].rstrip(".") if failure else "no tokeniser's file is there"
    cure = "Check the name (hf:owner/name@revision/subfolder) and the network; log in for a gated model."
    raise UsageError(f"no tokeniser could be fetched from {source} ({reason})", cure) from failure


class _Repository:
    """Once the Hub has failed to answer, only the cache is asked, so that no wait is repeated."""

    def __init__(self, name: HubName) -> None:
        self._name = name
        self.failure: Exception | None = None

    def file(self, name: str) -> Path | None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        repository, revision, subfolder = self._name
        is_offline = self.failure is not None
        try:
            return Path(
                hf_hub_download(repository, name, subfolder=subfolder, revision=revision, local_files_only=is_offline)
            )
        except Exception as error:  # the client's errors share no base: its HTTP library's pass through
            is_absent = isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError)
            mirrors_answer = getattr(error.__cause__, "response", None)
            if not is_absent and getattr(mirrors_answer, "status_code", None) != 404:
                self.failure = self.failure or error
            return None
