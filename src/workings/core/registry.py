"""Finding the class for a model file, ours or foreign. Classes are named here and imported on demand."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from workings.core.errors import FormatError, UsageError, WorkingsError
from workings.core.files import PathLike
from workings.core.foreign_models import foreign_format
from workings.core.model import Card, Model
from workings.core.model_sources import locate
from workings.core.modelfile import is_model_file, read_model
from workings.core.stored import InconsistentError, Stored

M = TypeVar("M", bound=Model)

_KINDS = {
    "tokenizer": "workings.tokenizer.model:Tokenizer",
    "lm": "workings.lm.model:NgramModel",
    "vectors": "workings.vectors.model:Vectors",
    "classifier": "workings.classifier.model:Classifier",
    "speller": "workings.speller.model:Speller",
    "tagger": "workings.tagger.model:Tagger",
    "parser": "workings.parser.model:Parser",
    "grammar": "workings.grammar.model:Grammar",
    "neural-classifier": "workings.neural.classifier:NeuralClassifier",
    "causal-lm": "workings.neural.causal:CausalModel",
    "masked-lm": "workings.neural.masked:MaskedModel",
}
_NETWORK_READERS = {
    "lm": "workings.neural.causal:from_hub",
    "classifier": "workings.neural.classifier:NeuralClassifier.from_hub",
}
_FOREIGN_READERS = {
    **dict.fromkeys((".json", ".model", ".tiktoken", "vocab.txt"), "workings.tokenizer.formats.foreign:read"),
    ".arpa": "workings.lm.model:NgramModel.from_arpa",
    **dict.fromkeys((".cfg", ".pcfg"), "workings.grammar.model:Grammar.from_file"),
    ".ftz": "workings.classifier.model:Classifier.from_fasttext",
    **dict.fromkeys((".vec", ".bin", ".txt", ".glove"), "workings.vectors.model:Vectors.from_file"),
}


def load(source: PathLike, *, kind: str | None = None, verify: bool = True) -> Any:
    """Open a model of any kind: our file, another tool's, or `hf:owner/name` on the Hugging Face Hub.

    Parameters
    ----------
    source
        A file, a folder of transformers', or `hf:owner/name`.
    kind
        A folder or repository gives its tokeniser, or with `lm` or `classifier` its network. A file gives the model
        that it holds, whatever this says. To an editor or a type checker it names the class of the result: `tokenizer`,
        `lm`, `vectors`, `classifier`, `speller`, `tagger`, `parser` or `grammar`.
    verify
        False skips the checksum and the checks of indices, which read the whole file. Use it only on a file that you
        know is sound.

    Examples
    --------
    >>> wk.Vectors.from_vectors({"tea": [1, 0]}).save("vectors.wk")
    >>> wk.load("vectors.wk").words
    ['tea']
    """
    if kind in _NETWORK_READERS and (str(source).startswith("hf:") or Path(source, "config.json").is_file()):
        return pkgutil.resolve_name(_NETWORK_READERS[kind])(source)
    path = locate(source)
    if is_model_file(path):
        return _unpack(path, replace(read_model(path, verify=verify), scans=verify))
    if reader := _FOREIGN_READERS.get(foreign_format(path)):
        return pkgutil.resolve_name(reader)(path)
    cure = f"Give a whole file that workings saved, or another tool's that ends in {', '.join(_FOREIGN_READERS)}."
    raise FormatError(path, "this is not a model that workings can read", cure)


def load_as(expected: type[M], source: PathLike | M, name: str = "") -> M:
    """The model itself or the one in the file, which must be of the expected kind."""
    model = source if isinstance(source, Model) else load(source, kind=expected.kind)
    if not isinstance(model, expected) and model.kind == expected.kind:
        raise UsageError(
            f"{name or source} was made by {model.card.settings['algorithm']}, which cannot do this",
            f"It needs a {expected.__name__}.",
        )
    if not isinstance(model, expected):
        cause = f"{name or source} is a model of kind {model.kind}, and one of kind {expected.kind} is needed here"
        raise UsageError(cause, f"`workings {model.kind} --help` lists what this one can do.")
    return model


def _unpack(path: Path, stored: Stored) -> Model:
    with _blaming(path):
        kind = stored.fact("variant" if "variant" in stored.facts else "kind", str)
    if kind not in _KINDS:
        raise FormatError(path, f"this release has no models of kind {kind!r}", "Upgrade workings.")
    model_class: type[Model] = pkgutil.resolve_name(_KINDS[kind])
    with _blaming(path):
        card = stored.part("card")
        model = model_class.unpack(
            stored, Card(card.fact("settings", dict), card.fact("data", dict), card.fact("scores", dict))
        )
    model.format_version = stored.format_version or model.format_version
    return model


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Unpacking has no input but the file, so whatever a constructor or a library refuses is the file's fault."""
    try:
        yield
    except (ImportError, OSError):
        raise
    except Exception as error:
        if isinstance(error, WorkingsError):
            fault = error.cause
        elif isinstance(error, InconsistentError):
            fault = str(error)
        else:
            fault = f"{type(error).__name__}: {error}".splitlines()[0]
        cause = f"the parts of this model file do not agree ({fault})"
        raise FormatError(path, cause, "Get the file again from its source, or train the model again.") from error
