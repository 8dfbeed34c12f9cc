"""The problems about networks need no PyTorch. Here their answers are held to the real networks, and to autograd."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest
import torch
from torch.nn import functional

import workings as wk
from workings.neural import networks
from workings.neural.masked import corrupt
from workings.neural.settings import Settings


def result(kind, **fields):
    working = wk.solve({"kind": kind, **fields})
    working.check()
    return working.result


def tensor(values, **options):
    return torch.tensor(values, dtype=torch.float64, **options)


def assert_close(found, expected):
    np.testing.assert_allclose(np.array(found, float), expected.detach(), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(("hidden", "layers"), [(None, 1), (7, 1), (7, 3)])
def test_an_averaging_network_has_these_parameters_and_shapes(hidden, layers):
    sizes = {"network": "averaging", "words": 50, "dim": 6, "classes": 5, "hidden": hidden, "layers": layers}
    network, ids = networks.Averaging(50, 5, 6, hidden or 0, layers if hidden else 0), torch.ones(3, 4, dtype=int)
    assert result("parameters", **sizes, batch=3, length=4) == {
        "parameters": networks.count_parameters(network),
        "input_shape": list(ids.shape),
        "embedded_shape": list(network.embedding(ids).shape),
        "output_shape": list(network(ids, ids).logits.shape),
    }
    weights = sum(value.numel() for name, value in network.named_parameters() if "bias" not in name)
    assert result("parameters", **sizes, bias=False) == {"parameters": weights}


@pytest.mark.parametrize("algorithm", ["masked", "causal"])
@pytest.mark.parametrize(
    "sizes",
    [
        {"dim": 8, "heads": 2, "layers": 1},
        {"dim": 12, "heads": 4, "layers": 3, "hidden": 10},
        {"dim": 8, "heads": 1, "layers": 5, "distinct_layers": 2},
    ],
)
def test_a_transformer_has_these_parameters_and_shapes(algorithm, sizes):
    network = networks.build(networks.blueprint(Settings.of(algorithm, 0, sizes), 9))
    network.set_attn_implementation("eager")
    ids = torch.ones(3, 7, dtype=int)
    found = network(ids, output_attentions=True, output_hidden_states=True)
    assert result("parameters", network="transformer", **sizes, batch=3, length=7) == {
        "parameters": networks.count_parameters(networks.stack_of(network)),
        "input_shape": list(ids.shape),
        "embedded_shape": list(found.hidden_states[0].shape),
        "attention_shape": list(found.attentions[0].shape),
        "output_shape": list(found.hidden_states[-1].shape),
    }


@pytest.mark.parametrize("seed", range(30))
def test_attention_is_pytorchs(seed):
    rng = np.random.default_rng(seed)
    queries, keys, width, value_width = rng.integers(1, 5, 4)
    shapes = (queries, width), (keys, width), (keys, value_width)
    q, k, v = ((rng.integers(-3, 4, shape) * 10 ** (seed % 3)).tolist() for shape in shapes)
    causal = bool(seed % 2)
    found = result("attention", queries=q, keys=k, values=v, causal=causal)
    for name, values in (("weights", torch.eye(keys).double()), ("outputs", tensor(v))):
        assert_close(
            found[name], functional.scaled_dot_product_attention(tensor(q), tensor(k), values, is_causal=causal)
        )


def test_attention_is_that_of_the_causal_model():
    rows = [[1, 0], [0, 1], [1, 1]]
    network = networks.build(networks.blueprint(Settings.of("causal", 0, {"dim": 2, "heads": 1, "layers": 1}), 7))
    network.set_attn_implementation("eager")
    layer = networks.stack_of(network)[0]
    layer.ln_1 = torch.nn.Identity()
    layer.attn.c_attn.weight.data = torch.eye(2).repeat(1, 3)
    network.transformer.wpe.weight.data *= 0
    found = network.eval()(inputs_embeds=torch.tensor([rows]).float(), output_attentions=True)
    expected = result("attention", queries=rows, causal=True)["weights"]
    np.testing.assert_allclose(found.attentions[0][0, 0].detach(), expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_the_states_are_those_of_the_elman_network(seed):
    weight, recurrent, bias, *inputs = (np.random.default_rng(seed).integers(-8, 9, 8) / 4).tolist()
    cell = networks.Recurrent(1, 1, 1, 1, 1, 0, "elman", False).cell.double()
    for parameter, value in zip(cell.parameters(), (weight, recurrent, bias, 0), strict=True):
        parameter.data.fill_(value)
    states, _ = cell(tensor(inputs)[:, None])
    assert_close(
        result("rnn", inputs=inputs, recurrent=recurrent, weight=weight, bias=bias)["states"], states.flatten()
    )


def test_masking_expects_what_training_does():
    row = np.arange(10**6, 10**6 + 202)
    random = np.random.default_rng(0)
    totals = np.zeros(3)
    for _ in range(1000):
        shown, targets = corrupt(row, -1, 100, 0.15, (0.8, 0.1, 0.1), random)
        assert len(targets) == 30 and set(np.flatnonzero(shown != row)) <= set(targets) <= set(range(1, 201))
        totals += np.bincount(np.digitize(shown[targets], [0, 100]), minlength=3)
    found = result("masking", tokens=200, rate=0.15)
    assert totals / 1000 == pytest.approx([found["masked"], found["replaced"], found["kept"]], abs=0.2)


BINARY = {
    "({} + {})": torch.add,
    "({} - {})": torch.sub,
    "({} * {})": torch.mul,
    "({} / exp({}))": lambda a, b: a / b.exp(),
    "(sigmoid({}) ^ {})": lambda a, b: a.sigmoid() ** b,
    "max({}, {})": torch.maximum,
    "min({}, {})": torch.minimum,
}
UNARY = {
    "(-{})": torch.neg,
    "({} ^ 3)": lambda a: a**3,
    "(0.5 * {})": lambda a: a / 2,
    "tanh({})": torch.tanh,
    "relu({})": torch.relu,
    "ln({} ^ 2 + 1)": lambda a: (a**2 + 1).log(),
    "sqrt(exp({}))": lambda a: a.exp().sqrt(),
}


def random_expression(random, variables, depth):
    """Its text, and its value in PyTorch."""
    if not depth:
        return random.choice(list(variables.items()))
    form, function = random.choice([*BINARY.items(), *UNARY.items()])
    texts, values = zip(
        *(random_expression(random, variables, depth - 1) for _ in range(form.count("{}"))), strict=True
    )
    return form.format(*texts), function(*values)


@pytest.mark.parametrize("seed", range(100))
def test_the_gradients_of_an_expression_are_autograds(seed):
    random = Random(seed)
    values = {name: random.choice([-1, -0.5, 0, 0.5, 1]) for name in "abc"}  # few, so that kinks and ties are common
    variables = {name: tensor(value, requires_grad=True) for name, value in values.items()}
    text, output = random_expression(random, variables, 3)
    output.backward()
    used = [name for name, variable in variables.items() if variable.grad is not None]
    found = result("backprop", expression=text, values={name: values[name] for name in used})
    assert_close(found["value"], output)
    assert_close(list(found["gradients"].values()), torch.stack([variables[name].grad for name in used]))


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "tanh"])
@pytest.mark.parametrize("has_biases", [True, False])
@pytest.mark.parametrize(
    ("loss", "widths", "target", "function"),
    [
        ("squared", [2, 3, 2], [1, -0.5], lambda y, t: functional.mse_loss(y, t, reduction="sum") / 2),
        ("squared", [1, 1], [2], lambda y, t: functional.mse_loss(y, t, reduction="sum") / 2),
        ("cross-entropy", [3, 2, 2, 1], [1], functional.binary_cross_entropy_with_logits),
        ("cross-entropy", [2, 2, 1], [0], functional.binary_cross_entropy_with_logits),
        ("cross-entropy", [2, 2, 3], [0, 0.25, 0.75], functional.cross_entropy),
    ],
)
def test_a_networks_step_is_pytorchs(activation, has_biases, loss, widths, target, function):
    rng = np.random.default_rng(len(widths))
    layers = [torch.nn.Linear(*pair, bias=has_biases).double() for pair in pairwise(widths)]
    network = torch.nn.ModuleList(layers)
    for parameter in network.parameters():
        parameter.data = tensor(rng.integers(-4, 5, parameter.shape) / 4)
    inputs = (rng.integers(-4, 5, widths[0]) / 2).tolist()
    fields = {"weights": [layer.weight.tolist() for layer in layers], "activation": activation, "loss": loss}
    fields["biases"] = [layer.bias.tolist() for layer in layers if has_biases]
    found = result("backprop", inputs=inputs, target=target, rate=0.1, **fields)

    state = layers[0](tensor(inputs))
    for layer in layers[1:]:
        state = layer(getattr(torch, activation)(state))
    value = function(state, tensor(target))
    value.backward()
    torch.optim.SGD(network.parameters(), 0.1).step()
    assert_close(found["value"], value)
    assert len(found["gradients"]) == networks.count_parameters(network)
    for number, layer in enumerate(layers, 1):
        for letter, parameter in zip("Wb", layer.parameters(), strict=False):
            for index in np.ndindex(parameter.shape):
                name = f"{letter}{number}{[place + 1 for place in index]}"
                assert_close(found["gradients"][name], parameter.grad[index])
                assert_close(found["updated"][name], parameter[index])
