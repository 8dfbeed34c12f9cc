"""What `classifier train` and `lm train` share for neural models."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from workings.cli import options as opt
from workings.cli.console import print_trained
from workings.cli.flags import GROUPS
from workings.core.errors import UsageError
from workings.core.files import PathLike, check_output, together

Attention = Annotated[str | None, Parameter(help="For a Transformer, the maps to show: all, LAYER or LAYER.HEAD.")]
Curve = Annotated[Path | None, Parameter(help="Plot the loss as .svg, .png or .html.", group=GROUPS["Neural networks"])]


def checkpoint_for(output: Path, given: PathLike | None) -> PathLike:
    from workings.core.modelfile import model_file_kind

    checkpoint = given or output.with_name(f".{output.name}.checkpoint")
    check_output(checkpoint, kind=model_file_kind("checkpoint"))
    return checkpoint


def check_curve(curve: Path | None, is_neural: bool) -> None:
    from workings.explain.plots import plot_kind

    if curve and not is_neural:
        raise UsageError("--curve is for neural networks", "Name one with --algorithm.")
    if curve:
        check_output(curve, kind=plot_kind(curve))


def save_with_curve(model: Any, output: Path, curve: Path | None, general: opt.General) -> None:
    with together():
        model.save(output)
        if curve:
            model.loss_curve().save(curve)
    print_trained(model, output, general)


def attention_for(model: Any, attention: str | None) -> dict[str, str]:
    if attention and not model.variant:
        raise UsageError("this model has no attention", "Leave --attention out.")
    return {"attention": attention} if attention else {}
