"""The options of neural models, which `classifier train` and `lm train` share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from workings.cli import options as opt
from workings.cli.console import print_trained
from workings.core.errors import UsageError
from workings.core.files import check_output, together

Attention = Annotated[str | None, Parameter(help="For a Transformer, the maps to show: all, LAYER or LAYER.HEAD.")]


@Parameter(name="*", group=Group("Neural networks", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class Network:
    layers: int | None = None
    distinct_layers: Annotated[int | None, Parameter(help="The layers share this many sets of weights.")] = None
    heads: int | None = None
    hidden: Annotated[int | None, Parameter(help="The width of a hidden layer or a recurrent state.")] = None
    context: Annotated[int | None, Parameter(help="The most tokens that it sees at once.")] = None
    dropout: float | None = None
    batch_size: int | None = None
    patience: Annotated[int | None, Parameter(help="Stop after so many checks without a better held-out loss.")] = None
    device: Annotated[str | None, Parameter(help="cpu, cuda or mps. A GPU by default, if there is one.")] = None
    checkpoint: Annotated[
        Path | None, Parameter(help="Where a run is kept, to resume. Beside the output by default.")
    ] = None
    curve: Annotated[Path | None, Parameter(help="Plot the loss as .svg, .png or .html.")] = None

    def options(self, output: Path, is_neural: bool) -> dict[str, Any]:
        from workings.core.modelfile import model_file_kind
        from workings.explain.plots import plot_kind

        given = {name: value for name, value in asdict(self).items() if value is not None}
        if given and not is_neural:
            raise UsageError(
                f"--{next(iter(given)).replace('_', '-')} is for neural networks", "Name one with --algorithm."
            )
        if not is_neural:
            return {}
        if curve := given.pop("curve", None):
            check_output(curve, kind=plot_kind(curve))
        given.setdefault("checkpoint", output.with_name(f".{output.name}.checkpoint"))
        check_output(given["checkpoint"], kind=model_file_kind("checkpoint"))
        return given

    def save(self, model: Any, output: Path, general: opt.General) -> None:
        with together():
            model.save(output)
            if self.curve:
                model.loss_curve().save(self.curve)
        print_trained(model, output, general)


@Parameter(name="*", group=Group("Neural networks", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class ClassifierNetwork(Network):
    base: Annotated[str | None, Parameter(help="For bert: hf:owner/name, a folder, or a masked model of ours.")] = None
    vectors: Annotated[str | None, Parameter(help="Word vectors for the embeddings to start from.")] = None
    freeze: Annotated[bool | None, Parameter(help="Do not train the embeddings.")] = None
    cell: Annotated[str | None, Parameter(help="For rnn: lstm, gru or elman.")] = None
    bidirectional: Annotated[bool | None, Parameter(negative="--one-way", help="For rnn: read both ways.")] = None
    word_dropout: Annotated[float | None, Parameter(help="The share of words hidden in training.")] = None
    dev: Annotated[str | None, Parameter(help="Labelled texts for early stopping. By default, a part is held out.")] = (
        None
    )


@Parameter(name="*", group=Group("Neural networks", sort_key=6))
@dataclass(frozen=True, kw_only=True)
class LanguageNetwork(Network):
    dim: int | None = None
    epochs: opt.Epochs = None
    rate: Annotated[float | None, Parameter(help="The highest learning rate.")] = None
    mask_rate: Annotated[float | None, Parameter(help="For masked: the share of tokens to predict, 0.15.")] = None
    mask_split: Annotated[str | None, Parameter(help="Of those, how many are masked, replaced and kept: 80,10,10.")] = (
        None
    )
    left_to_right: Annotated[bool | None, Parameter(help="For masked: attend only to earlier tokens.")] = None

    def options(self, output: Path, is_neural: bool) -> dict[str, Any]:
        split = (
            {"mask_split": opt.whole_numbers(self.mask_split.replace("/", ","), "--mask-split")}
            if self.mask_split
            else {}
        )
        return super().options(output, is_neural) | split


CLASSIFIER_NETWORK, LANGUAGE_NETWORK = ClassifierNetwork(), LanguageNetwork()


def attention_for(model: Any, attention: str | None) -> dict[str, str]:
    if attention and not model.variant:
        raise UsageError("this model has no attention", "Leave --attention out.")
    return {"attention": attention} if attention else {}
