"""What `build` makes, and where each part is saved."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workings.classifier.model import Classifier
from workings.core.model import Model
from workings.grammar.model import Grammar
from workings.lm.model import NgramModel
from workings.parser.model import Parser
from workings.speller.model import Speller
from workings.tagger.model import Tagger
from workings.tokenizer.model import Tokenizer
from workings.vectors.model import Vectors

FROM_TEXT = ("tokenizer", "lm", "vectors", "speller")
MODELS = (*FROM_TEXT, "tagger", "parser", "grammar", "classifier")
REPORT = "report.html"


@dataclass
class Build:
    """The models that `build` has made.

    Attributes
    ----------
    folder
        Where they are saved.
    tokenizer, lm, vectors, speller, tagger, parser, grammar, classifier
        Each is None if it was not made.
    example
        The text of the report's workings.
    """

    folder: Path
    tokenizer: Tokenizer | None = None
    lm: NgramModel | None = None
    vectors: Vectors | None = None
    speller: Speller | None = None
    tagger: Tagger | None = None
    parser: Parser | None = None
    grammar: Grammar | None = None
    classifier: Classifier | None = None
    example: str = ""  # the text of the report's workings

    @property
    def models(self) -> dict[str, Model]:
        """Those that were made, by name."""
        return {name: model for name in MODELS if (model := getattr(self, name)) is not None}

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
