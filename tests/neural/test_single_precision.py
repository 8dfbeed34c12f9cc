"""Apple's GPUs have no float64, so no tensor may have it. That can be watched on any device."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import workings as wk

TEXTS = ["the soup was cold", "warm bread", "the bread was cold", "warm soup and bread"] * 5
SMALL = {"dim": 8, "layers": 1, "epochs": 1}


class WithoutFloat64(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        tensors = [leaf for leaf in tree_leaves([args, kwargs, result]) if isinstance(leaf, torch.Tensor)]
        # PyTorch wraps a Python number as a float64 with no dimensions, which stays off the device.
        if any(tensor.dtype == torch.float64 and tensor.ndim for tensor in tensors):
            raise TypeError(f"{operation} uses float64")
        return result


def test_the_watch_notices_float64():
    with WithoutFloat64(), pytest.raises(TypeError, match="uses float64"):
        torch.ones(2).double()


@pytest.mark.parametrize("algorithm", ["transformer", "masked"])
def test_language_models(algorithm, tmp_path):
    with WithoutFloat64():
        wk.LanguageModel.train(TEXTS, algorithm=algorithm, heads=2, context=16, **SMALL).save(tmp_path / "m.wk")
        model = wk.load(tmp_path / "m.wk")
        model.explain("warm soup")
        if algorithm == "masked":
            model.explain("warm [MASK]")
        else:
            model.generate("the", max_tokens=3)


@pytest.mark.parametrize("labels", [["x", "y"], [["x"], ["x", "y"]]], ids=["one label", "several"])
@pytest.mark.parametrize("algorithm", ["dan", "rnn", "transformer"])
def test_classifiers(algorithm, labels, tmp_path):
    vectors = wk.Vectors.from_vectors({"soup": [1.0] * 8, "bread": [0.5, -1.0] * 4, "tea": [0.0, 2.0] * 4})
    with WithoutFloat64():
        wk.Classifier.train(TEXTS, labels * 10, algorithm=algorithm, vectors=vectors, **SMALL).save(tmp_path / "m.wk")
        wk.load(tmp_path / "m.wk").explain("warm soup")
