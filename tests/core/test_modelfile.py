import numpy as np
import pytest
from safetensors.numpy import save_file

import workings as wk
from workings.core import modelfile


@pytest.fixture
def path(tmp_path):
    wk.NgramModel.train(["a b c", "a b b"], tokenizer="whitespace").save(tmp_path / "lm.wk")
    return tmp_path / "lm.wk"


def test_a_file_cut_anywhere_is_refused(path):
    content = path.read_bytes()
    for length in range(0, len(content), 7):
        path.write_bytes(content[:length])
        with pytest.raises(wk.FormatError, match=r"cut off|not a model"):
            wk.load(path, verify=False)


def test_any_flipped_bit_is_refused(path):
    content = path.read_bytes()
    for place in range(0, len(content), 3):
        path.write_bytes(content[:place] + bytes([content[place] ^ 1 << place % 8]) + content[place + 1 :])
        with pytest.raises(wk.FormatError):
            wk.load(path)


def test_another_tools_safetensors_file_is_refused(tmp_path):
    save_file({"weight": np.ones(3)}, tmp_path / "other.wk")
    with pytest.raises(wk.FormatError, match="not a model that workings can read"):
        wk.load(tmp_path / "other.wk")


def test_a_later_format_asks_for_an_upgrade(path, monkeypatch):
    monkeypatch.setattr(modelfile, "FORMAT_VERSION", 0)
    with pytest.raises(wk.FormatError, match="Upgrade"):
        wk.load(path)


def test_a_mapped_model_scores_the_same(path, monkeypatch):
    expected = wk.load(path).score("a b z")
    monkeypatch.setattr(modelfile, "_SMALLEST_MAPPED", 0)
    assert wk.load(path).score("a b z") == expected
