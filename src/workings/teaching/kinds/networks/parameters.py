"""The number of a network's parameters, and the shapes of what passes through it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Expression, Given, sequence, total
from workings.explain.steps import Formula, Note, Place, Step, Table
from workings.explain.values import show
from workings.teaching.problems.problem import Misconception, Problem, Solution, about

Size = Annotated[int, Field(ge=1, le=1 << 16)]
_USUAL_WIDENING = 4  # of a Transformer's feed-forward layer
_TENSORS = {
    "input_shape": "the input, which is token ids",
    "embedded_shape": "the embedded input",
    "attention_shape": "one layer's attention weights",
    "output_shape": "the output",
}


@dataclass(frozen=True)
class _Counted:
    """What goes into a count. The mistaken counts each leave one thing out."""

    biases: bool = True
    norms: bool = True
    output_projection: bool = True
    sharing: bool = True


def _linear(inputs: int, outputs: int, has_bias: bool) -> Expression:
    weights = Given(inputs) * Given(outputs)
    return weights + Given(outputs) if has_bias else weights


class Parameters(Problem):
    """Count the parameters of an averaging network or of a Transformer's layers. Given the `length` of a text, find the
    shapes of the input, the attention maps and the output too.
    """

    asks, worth = ("parameters", "attention_shape", "output_shape"), 5
    network: Literal["averaging", "transformer"] = about("of a Transformer, only the layers count")
    dim: Size = about("of an embedding")
    words: Annotated[int, Field(ge=1, le=10**8)] | None = about("in an averaging network's vocabulary", None)
    classes: Size | None = about("of an averaging network; without any, it has no output layer", None)
    hidden: Size | None = about("the width of a hidden or feed-forward layer", None)
    layers: Annotated[int, Field(ge=1, le=100)] = about("of that width", 1)
    distinct_layers: Size | None = about("a Transformer's layers share this many sets of weights", None)
    bias: bool = about("whether an averaging network has biases", True)
    heads: Size = about("of a Transformer's attention", 1)
    length: Size | None = about("the tokens in each text, for the shapes", None)
    batch: Size = about("the texts in a batch, for the shapes", 1)

    @property
    def _is_transformer(self) -> bool:
        return self.network == "transformer"

    @property
    def _feed_forward_width(self) -> int:
        return self.hidden or _USUAL_WIDENING * self.dim

    @property
    def _sets_of_weights(self) -> int:
        return min(self.distinct_layers or self.layers, self.layers)

    def solve(self) -> Solution:
        if self._is_transformer and self.dim % self.heads:
            raise UsageError(f"heads: {self.heads} cannot share a width of {self.dim}", "Give a divisor of `dim`.")
        if not self._is_transformer and not self.words:
            raise UsageError("words: an averaging network needs a vocabulary", "Give its size, as in words = 1000.")
        parts, parameters = self._count(_Counted())
        caption = "The parameters of one layer" if self._is_transformer else "The parameters of each part"
        table = Table(caption, ("part", "parameters"), [(part.name, part) for part in parts])
        shapes, shape_table = self._shapes()
        return Solution(
            {"parameters": parameters, **shapes},
            [table, parameters, shape_table],
            table if len(parts) > 1 else None,
            answer=f"The network has {counted(parameters.value, 'parameter')}.",
        )

    def _count(self, what: _Counted) -> tuple[list[Formula], Formula]:
        if not self._is_transformer:
            parts = list(self._averaging_parts(self.bias and what.biases))
            return parts, Formula("parameters", total(parts))
        parts = list(self._layer_parts(what))
        copies = self._sets_of_weights if what.sharing else self.layers
        return parts, Formula("parameters", copies * total(parts))

    def _averaging_parts(self, has_bias: bool) -> Iterator[Formula]:
        yield Formula("embeddings", Given(self.words) * Given(self.dim))
        if self.hidden:
            name = "first hidden layer" if self.layers > 1 else "hidden layer"
            yield Formula(name, _linear(self.dim, self.hidden, has_bias))
            if self.layers > 1:
                yield Formula(
                    "all later hidden layers", (self.layers - 1) * _linear(self.hidden, self.hidden, has_bias)
                )
        if self.classes:
            yield Formula("output layer", _linear(self.hidden or self.dim, self.classes, has_bias))

    def _layer_parts(self, what: _Counted) -> Iterator[Formula]:
        dim, width = self.dim, self._feed_forward_width
        projections = 4 if what.output_projection else 3
        yield Formula("self-attention", projections * _linear(dim, dim, what.biases))
        yield Formula("feed-forward block", _linear(dim, width, what.biases) + _linear(width, dim, what.biases))
        yield Formula("both layer norms", Given(2) * 2 * Given(dim) if what.norms else Given(0))

    def _axes(self) -> dict[str, list[tuple[str, int | None]]]:
        """Of each tensor, what its axes run over, and their sizes."""
        texts, tokens, features = ("texts", self.batch), ("tokens", self.length), ("features", self.dim)
        axes = {"input_shape": [texts, tokens], "embedded_shape": [texts, tokens, features]}
        if self._is_transformer:
            maps = [texts, ("heads", self.heads), ("queries", self.length), ("keys", self.length)]
            return axes | {"attention_shape": maps, "output_shape": [texts, tokens, features]}
        last = ("classes", self.classes) if self.classes else ("features", self.hidden or self.dim)
        return axes | {"output_shape": [texts, last]}

    def _shapes(self) -> tuple[dict[str, Formula], Table]:
        """Without a length, there are only the axes."""
        shapes, rows = dict[str, Formula](), list[list[Any]]()
        for name, axes in self._axes().items():
            rows.append([_TENSORS[name], " × ".join(axis for axis, _ in axes)])
            if self.length:
                shapes[name] = Formula(name.replace("_", " "), sequence(size for _, size in axes))
                rows[-1].append(shapes[name])
        columns = ("tensor", "axes", "shape") if self.length else ("tensor", "axes")
        return shapes, Table("Shapes", columns, rows, has_lines=False)

    def statement(self) -> list[Step]:
        steps: list[Step] = [Note(self._transformer_in_words() if self._is_transformer else self._averaging_in_words())]
        if self.length:
            order = "the batch first, any heads second," if self._is_transformer else "the batch first"
            batch = f"It reads a batch of {counted(self.batch, 'text')}, each of {counted(self.length, 'token')}."
            form = f"Write a shape as the sizes of its axes, separated by commas, with {order} and any features last."
            steps.append(Note(f"{batch} {form}"))
        return steps

    def _transformer_in_words(self) -> str:
        sentences = [
            f"A Transformer of width {show(self.dim)} has {counted(self.layers, 'layer')}.",
            f"Each layer has self-attention with {counted(self.heads, 'head')}, a feed-forward block with one hidden "
            f"layer of {counted(self._feed_forward_width, 'unit')}, and two layer norms.",
            f"The query, key, value and output projections each map {show(self.dim)} features to {show(self.dim)}"
            + (", which the heads divide among them." if self.heads > 1 else "."),
            "A layer norm has a gain and a bias for every feature.",
            "Every linear map has a bias.",
        ]
        if self._sets_of_weights < self.layers:
            sets = counted(self._sets_of_weights, "set")
            sentences.append(f"The layers share their parameters: between them they have {sets}, used in turn.")
        sentences.append("Count the parameters of the layers alone, without the embeddings.")
        return " ".join(sentences)

    def _averaging_in_words(self) -> str:
        sentences = [
            f"A network has an embedding of {counted(self.dim, 'dimension')} for each of "
            f"{counted(self.words or 0, 'word')}, and averages the embeddings of a text's tokens."
        ]
        if self.hidden:
            layers = counted(self.layers, "fully connected hidden layer")
            sentences.append(f"The average passes through {layers} of {counted(self.hidden, 'unit')}.")
        if self.classes:
            sentences.append(f"A linear output layer then gives {counted(self.classes, 'score')}, one for each class.")
        if self.hidden or self.classes:
            sentences.append("Every linear layer has a bias." if self.bias else "No layer has a bias.")
        return " ".join([*sentences, "Count its parameters."])

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """Two shapes of either network."""
        names = super().asked(results)
        if self.length and not self.ask and not self._is_transformer:
            names.insert(1, "embedded_shape")
        return names

    def label(self, name: str, key: Any = "") -> str:
        if name == "embedded_shape" and not self._is_transformer:
            return "The shape of the embedded input, before it is averaged"
        if name == "output_shape" and self._is_transformer:
            return "The shape of the last layer's output"
        return f"The shape of {_TENSORS[name]}" if name in _TENSORS else "The number of parameters in all"

    def cell_label(self, table: Table, place: Place) -> str:
        row, _ = place
        return f"Parameters: {table.values()[row][0]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        mistakes = {
            "The biases are left out.": _Counted(biases=False),
            "The layer norms are left out: each has a gain and a bias for every feature.": _Counted(norms=False),
            "Attention's output projection is left out.": _Counted(output_projection=False),
            "Shared parameters are counted again in each layer that uses them.": _Counted(sharing=False),
        }
        for remark, what in mistakes.items():
            parts, parameters = self._count(what)
            if parameters.value != solution.result["parameters"]:
                cells = {part.name: part.value for part in parts}
                yield Misconception(remark, {"parameters": parameters.value}, cells)

    def varied(self, random: Random) -> dict[str, Any]:
        """The numbers of layers and heads stay, as they are the network's design."""
        sizes = {name: getattr(self, name) for name in ("words", "classes", "hidden", "length")}
        varied = {name: _near(size, random) for name, size in sizes.items() if size}
        return varied | {"dim": self.heads * _near(max(self.dim // self.heads, 1), random)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        sizes = {"hidden": random.choice([16, 30, 40, 50]), "length": random.choice([7, 9, 11, 15])}
        sizes["batch"] = random.choice([3, 32, 64])
        if random.random() < 0.5:
            labelling = {"words": random.choice([500, 1000, 2000, 5000]), "classes": random.choice([4, 5, 6])}
            return {"network": "averaging", "dim": random.choice([10, 20, 100]), **labelling, **sizes}
        stack = {"dim": random.choice([8, 12, 20]), "heads": random.choice([2, 4]), "layers": random.randint(2, 6)}
        return {"network": "transformer", **stack, **sizes}


def _near(size: int, random: Random) -> int:
    """From half of it to twice, and about as round."""
    step = 10 ** max(len(str(size)) - 2, 0)
    return step * random.randint(max(size // step // 2, 2), 2 * size // step + 1)
