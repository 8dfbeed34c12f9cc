"""Finding the class for a model file, ours or foreign. The families' classes are imported on demand."""

import pkgutil
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from workings.core.errors import FormatError, UsageError, WorkingsError
from workings.core.families import families
from workings.core.files import PathLike
from workings.core.foreign_models import foreign_format
from workings.core.model import Card, Model
from workings.core.model_sources import holds_network, locate
from workings.core.modelfile import is_model_file, read_model
from workings.core.stored import InconsistentError, Stored

M = TypeVar("M", bound=Model)


def load(source: PathLike, *, kind: str | None = None, verify: bool = True) -> Any:
    """Open a model of any kind: our file, another tool's, or `hf:owner/name` on the Hugging Face Hub.

    Parameters
    ----------
    source
        A file, a folder of transformers', `hf:owner/name`, or one of tiktoken's names, such as `o200k_base`.
        A revision and a subfolder follow the name, as in `hf:owner/name@v2/tokenizer`.
    kind
        A folder or repository gives its tokeniser, or with `lm`, `classifier` or `entities` its network. A file gives
        the model that it holds, whatever this says, but with `index` it must be a file of ours.
        To an editor or a type checker it names the class of the result:
        `tokenizer`, `lm`, `vectors`, `classifier`, `speller`, `tagger`, `entities`, `parser`, `grammar` or `index`.
    verify
        False skips the checksum and the checks of indices, which read the whole file. Use it only on a file that you
        know is sound.

    Examples
    --------
    >>> wk.Vectors.from_vectors({"tea": [1, 0]}).save("vectors.wk")
    >>> wk.load("vectors.wk").words
    ['tea']
    """
    family = families().get(kind or "")
    if kind == "index":
        _require_index_file(source)
    if family and family.network_reader and holds_network(source):
        return pkgutil.resolve_name(family.network_reader)(source)
    if family and family.kind != "tokenizer" and holds_network(source):
        kinds = ["tokenizer", *(other.kind for other in families().values() if other.network_reader)]
        cure = f"A network of transformers' opens as one of these kinds: {', '.join(kinds)}."
        raise UsageError(f"{source} cannot serve as a model of kind {family.kind}", cure)
    path = locate(source, family)
    if is_model_file(path):
        return _unpack(path, replace(read_model(path, verify=verify), scans=verify))
    return pkgutil.resolve_name(foreign_format(path, family).reader)(path)


def load_as(expected: type[M], source: PathLike | Model, name: str = "") -> M:
    """The model itself or the one in the file, which must be of the expected kind."""
    model = source if isinstance(source, Model) else load(source, kind=expected.kind)
    model = model._converted(expected)
    if not isinstance(model, expected) and model.kind == expected.kind:
        raise UsageError(
            f"{name or source} was made by {model.card.settings['algorithm']}, which cannot do this",
            f"It needs a {expected.__name__}.",
        )
    if not isinstance(model, expected):
        cause = f"{name or source} is a model of kind {model.kind}, and one of kind {expected.kind} is needed here"
        group = "corpus" if model.kind == "index" else model.kind
        cure = f"`workings {group} --help` lists what this one can do."
        raise UsageError(cause, _way_to_an_index("CORPUS") if expected.kind == "index" else cure)
    return model


def _require_index_file(source: PathLike) -> None:
    """No other tool's file is an index, so whatever else is given is likely the corpus itself."""
    path = Path(source).expanduser()
    if not path.exists():
        twin = f"Did you mean {source}.wk? " if Path(f"{path}.wk").is_file() else ""
        raise UsageError(f"there is no index at {source}", twin + _way_to_an_index("CORPUS"))
    if path.is_dir() or not is_model_file(path):
        corpus = "CORPUS" if path.suffix == ".wk" else shlex.quote(str(source))
        raise FormatError(path, "this is not an index", _way_to_an_index(corpus))


def _way_to_an_index(corpus: str) -> str:
    return f"Make one with `workings corpus index {corpus} -o index.wk`, and give index.wk."


def _unpack(path: Path, stored: Stored) -> Model:
    with _blaming(path):
        kind = stored.fact("variant" if "variant" in stored.facts else "kind", str)
    classes = {name: home for family in families().values() for name, home in family.classes.items()}
    if kind not in classes:
        raise FormatError(path, f"this release has no models of kind {kind!r}", "Upgrade workings.")
    model_class: type[Model] = pkgutil.resolve_name(classes[kind])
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
