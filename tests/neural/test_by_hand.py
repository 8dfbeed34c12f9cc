import math

import numpy as np
import pytest
import torch

from workings.neural import by_hand, networks
from workings.neural.masked import corrupt
from workings.neural.settings import Settings


def count(shapes, *left_out):
    return sum(math.prod(shape) for name, shape in shapes.items() if name not in left_out)


def test_parameter_counts():
    linear = by_hand.averaging_shapes(15_000, 100, 5, 0, 0)
    assert math.prod(linear["embedding.weight"]) == 1_500_000
    assert (count(linear, "output.bias"), count(linear)) == (1_500_500, 1_500_505)
    assert count(by_hand.averaging_shapes(15_000, 100, 5, 50, 1)) == 1_505_305


@pytest.mark.parametrize(
    ("dim", "layers", "distinct", "expected"),
    [
        (768, 1, None, 7_087_872),
        (8, 1, None, 872),
        (8, 3, None, 2616),
        (8, 3, 1, 872),
        (8, 4, None, 3488),
        (8, 4, 2, 1744),
    ],
)
def test_transformer_layers(dim, layers, distinct, expected):
    options = {"dim": dim, "layers": layers, "distinct_layers": distinct}
    assert (
        count(by_hand.stack_shapes(heads=2, **options)) == count(by_hand.stack_shapes(heads=8, **options)) == expected
    )
    causal = networks.build(networks.blueprint(Settings.of("causal", 0, options), 5))
    assert networks.count_parameters(networks.stack_of(causal)) == expected


def test_attention():
    rows = [[1, 0], [0, 1], [1, 1]]
    expected = [[1, 0, 0], [0.330238, 0.669762, 0], [0.248255, 0.248255, 0.503490]]
    weights, outputs = by_hand.attention(rows, rows, rows, causal=True)
    np.testing.assert_allclose([*weights, [*outputs[-1], 0]], [*expected, [0.751745, 0.751745, 0]], atol=1e-6)
    assert by_hand.attention(rows, rows, rows, causal=False)[0][0] == pytest.approx(
        [0.401112, 0.197776, 0.401112], abs=1e-6
    )
    network = networks.build(networks.blueprint(Settings.of("causal", 0, {"dim": 2, "heads": 1, "layers": 1}), 7))
    network.set_attn_implementation("eager")
    layer = networks.stack_of(network)[0]
    layer.ln_1 = torch.nn.Identity()
    layer.attn.c_attn.weight.data = torch.eye(2).repeat(1, 3)
    network.transformer.wpe.weight.data *= 0
    found = network(inputs_embeds=torch.tensor([rows] * 4).float(), output_attentions=True)
    assert found.logits.shape == (4, 3, 7)
    np.testing.assert_allclose(found.attentions[0][:, 0].detach(), [expected] * 4, atol=1e-6)


def test_rnn_recency():
    assert by_hand.rnn_states([-1, -1, -1, 1], 0.5, 1, 0) == pytest.approx(
        [-0.761594, -0.881130, -0.893811, 0.502836], abs=1e-6
    )


def test_masking():
    row = np.arange(10**6, 10**6 + 202)
    random = np.random.default_rng(0)
    totals = np.zeros(3)
    for _ in range(1000):
        shown, targets = corrupt(row, -1, 100, 0.15, (0.8, 0.1, 0.1), random)
        assert len(targets) == 30 and set(np.flatnonzero(shown != row)) <= set(targets) <= set(range(1, 201))
        totals += np.bincount(np.digitize(shown[targets], [0, 100]), minlength=3)
    assert totals / 1000 == pytest.approx([24, 3, 3], abs=0.2)
