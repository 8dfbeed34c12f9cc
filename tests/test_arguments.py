"""A wrong argument is reported in the name of what was called, whatever its options are passed on to."""

import inspect
import re

import pytest
from samples import prose

import workings as wk

MODELS = [name for name in wk.__all__ if hasattr(getattr(wk, name), "unpack") and hasattr(getattr(wk, name), "save")]


@pytest.mark.parametrize("name", MODELS)
def test_a_misspelled_option_of_train(name):
    with pytest.raises(TypeError, match=rf"^{name}\.train\(\) got an unexpected keyword argument 'sead'"):
        getattr(wk, name).train(prose(3), sead=1)


@pytest.mark.parametrize("name", ["build", "corpus_statistics", "count_table", "read_labelled"])
def test_the_nearest_option_is_suggested(name):
    message = f"{name}() got an unexpected keyword argument 'encodng'.\nDid you mean 'encoding'?"
    with pytest.raises(TypeError, match=f"^{re.escape(message)}$"):
        getattr(wk, name)(prose(3), encodng="utf-8")


def test_options_that_are_passed_on_and_methods_that_are_inherited(tmp_path):
    lm = wk.NgramModel.train(prose(3))
    with pytest.raises(TypeError, match=r"^NgramModel\.generate\(\) .* 'topk'"):
        lm.generate(topk=3)
    with pytest.raises(TypeError, match=r"^run_shards\(\) .* 'mx'"):
        (tmp_path / "a.txt").write_text("a")
        wk.run_shards("filter", lm, tmp_path / "a.txt", tmp_path / "out", mx=3)
    with pytest.raises(TypeError, match=r"^NgramModel\.save\(\) missing 1"):
        lm.save()
    assert "order" in inspect.signature(wk.NgramModel.train).parameters


def test_another_type_error_is_left_as_it_is():
    def texts():
        yield "a"
        (lambda: None)(1)

    with pytest.raises(TypeError, match="<lambda>"):
        wk.NgramModel.train(texts())
