"""What every neural model has."""

from typing import Any, Self

from workings.core.files import PathLike, format_suffix
from workings.core.model import Model
from workings.explain.colours import BLUE, ORANGE
from workings.explain.plots import Plot
from workings.neural import hub
from workings.neural.machine import Machine


class Neural(Model):
    machine: Machine

    def to(self, device: str | None) -> Self:
        """Such as `cpu` or `cuda:1`. A model starts on a GPU if there is one."""
        self.machine.move_to(device)
        return self

    def loss_curve(self) -> Plot:
        scores = self.card.scores

        def draw(axes: Any) -> None:
            for name, colour in (("loss", BLUE), ("held_out_loss", ORANGE)):
                if scores.get(name):
                    axes.plot(scores["steps"], scores[name], ".-", color=colour, label=name.replace("_", " "))
            axes.set(xlabel="step", ylabel="nats")
            axes.legend()

        return Plot("Loss", draw, 5.5, 3.5)

    def export(self, path: PathLike, format: str | None = None, **_: Any) -> None:
        """Write a folder that transformers loads, or our own file (.wk)."""
        if format == "workings" or (not format and format_suffix(path) == ".wk"):
            self._write(path)
        else:
            hub.export(self.machine, path, self._prepare_export)

    def _prepare_export(self, network: Any) -> None:
        """Tell a copy of the network what transformers must know about its last layer."""
        if names := list(map(str, self._output_names())):
            numbers = {name: number for number, name in enumerate(names)}
            network.config.update({"id2label": dict(enumerate(names)), "label2id": numbers})

    def _output_names(self) -> list[str]:
        """What its last layer scores, if not tokens."""
        return getattr(self, "labels", [])

    def sizes(self) -> dict[str, Any]:
        return self.machine.sizes()

    def info(self) -> dict[str, Any]:
        return super().info() | {"layers": self.machine.layers()}
