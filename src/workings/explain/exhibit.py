"""What the explorer shows of a model."""

from typing import Any, ClassVar

from workings.explain.working import Working


class Exhibit:
    """The model's own working for the text. A family that shows something else declares a subclass.

    `evidence` is an index whose lines go under the numbers, if the model can give any.
    """

    has_map: ClassVar[bool] = False
    evidence: Any = None

    def __init__(self, model: Any) -> None:
        self.model = model

    def explain(self, text: str) -> Working:
        return self.model.explain(text, **self.evidence_option())

    def evidence_option(self) -> dict[str, Any]:
        """For the model's `explain`."""
        return {"evidence": self.evidence} if self.evidence is not None and self.model._gives_evidence else {}

    def map(self, text: str) -> str:
        """A picture, as SVG. The page asks for it after the working, if the exhibit `has_map`."""
        return ""

    def first_text(self) -> str:
        """It is explained when the server starts, so that no visitor waits for kernels."""
        return "The first text loads the kernels, zzyzx."
