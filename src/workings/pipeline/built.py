"""What `build` makes, and where each part is saved."""

import pkgutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings.building.part import Part
from workings.core.families import families
from workings.core.model import Model

if TYPE_CHECKING:
    from workings.classifier.model import Classifier
    from workings.entities.model import EntityRecognizer
    from workings.grammar.model import Grammar
    from workings.index.model import Index
    from workings.lm.model import NgramModel
    from workings.parser.model import Parser
    from workings.speller.model import Speller
    from workings.tagger.model import Tagger
    from workings.tokenizer.model import Tokenizer
    from workings.vectors.model import Vectors

REPORT = "report.html"


def part_of(kind: str) -> Part[Any]:
    if kind == "index":  # which no family declares, as it is made only on request
        return pkgutil.resolve_name("workings.pipeline.indexing:IndexPart")()
    declared = families()[kind].build
    assert declared is not None
    return pkgutil.resolve_name(declared.part)()


@dataclass
class Build:
    """The models that `build` has made.

    Attributes
    ----------
    folder
        Where they are saved.
    models
        Those that were made, by kind. Each kind is an attribute too, such as `lm` or `parser`, which is None if that
        model was not made.
    example
        The text of the report's workings.
    """

    folder: Path
    models: dict[str, Model] = field(default_factory=dict)
    example: str = ""

    # Editors and type checkers run no code, so they need the kinds spelled out.
    if TYPE_CHECKING:
        tokenizer: Tokenizer | None = None
        lm: NgramModel | None = None
        vectors: Vectors | None = None
        classifier: Classifier | None = None
        speller: Speller | None = None
        tagger: Tagger | None = None
        entities: EntityRecognizer | None = None
        parser: Parser | None = None
        grammar: Grammar | None = None
        index: Index | None = None

    def __getattr__(self, kind: str) -> Any:
        if kind not in families():
            raise AttributeError(f"a Build has no attribute {kind!r}")
        return self.models.get(kind)

    @property
    def report(self) -> Path:
        """The path of report.html."""
        return self.folder / REPORT

    def path(self, name: str) -> Path:
        """Give the path of a model's file.

        Parameters
        ----------
        name
            A key of `models`.
        """
        return self.folder / f"{name}.wk"

    def summary(self) -> dict[str, Any]:
        """Give the path of the `report`, and each model's `path` and `info`, as plain data."""
        models = {name: {"path": str(self.path(name)), **model.info()} for name, model in self.models.items()}
        return {"report": str(self.report), **models}
