"""From a model's name, which may be a folder or `hf:owner/name`, to a file on this machine."""

from contextlib import suppress
from pathlib import Path

from workings.core.errors import UsageError
from workings.core.files import PathLike

# What to look for in a folder or a Hub repository, best first.
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.txt")


def holds_network(source: PathLike) -> bool:
    """Whether it is a repository, or a folder of transformers'."""
    return str(source).startswith("hf:") or Path(source, "config.json").is_file()


def locate(source: PathLike) -> Path:
    """A folder or a repository stands for its tokeniser's file."""
    if isinstance(source, str) and source.startswith("hf:"):
        return _download(source)
    path = Path(source).expanduser()
    if path.is_dir():
        if found := [path / name for name in _TOKENIZER_FILES if (path / name).is_file()]:
            return found[0]
        models = ", ".join(map(str, sorted(path.glob("*.wk"))))
        raise UsageError(f"{path} is a folder, not a model", f"Name one model file{models and ': '}{models}.")
    if not path.exists():
        raise UsageError(f"there is no model at {source}", "Check the name. Models on the Hub are hf:owner/name.")
    return path


def _download(source: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    repository = source.removeprefix("hf:")
    failure: Exception | None = None
    for name in _TOKENIZER_FILES:
        try:
            path = Path(hf_hub_download(repository, name))
            for companion in ("tokenizer_config.json", "chat_template.jinja"):
                with suppress(Exception):  # a repository need not have them
                    hf_hub_download(repository, companion)
            return path
        except Exception as error:  # the client's errors share no base: its HTTP library's pass through
            failure = failure or error
            is_absent = isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError)
            mirrors_answer = getattr(error.__cause__, "response", None)
            if not is_absent and getattr(mirrors_answer, "status_code", None) != 404:
                break
    cause = f"no tokeniser could be fetched from {source} ({str(failure).strip().splitlines()[0].rstrip('.')})"
    raise UsageError(cause, "Check the name (hf:owner/name) and the network; log in for a gated model.") from failure
