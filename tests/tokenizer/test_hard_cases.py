import os
import subprocess
import sys

import pytest
import tokenizers
from samples import mixed_text, prose

import workings as wk

SETTINGS = {"bpe": {}, "bpe, gpt2": {"pretokenizer": "gpt2"}}


@pytest.fixture(params=SETTINGS)
def settings(request):
    return SETTINGS[request.param]


@pytest.mark.parametrize("character", ["a", " ", "中"])
def test_h6_one_character_a_million_times(settings, character):
    text = f"x{character * 1_000_000}"
    model = wk.Tokenizer.train([text], vocab_size=300, **settings)
    assert model.decode(model.encode(text)) == text


def test_h7_a_quoted_special_token_is_text(settings):
    model = wk.Tokenizer.train(prose(30), vocab_size=400, special_tokens=["<|endoftext|>"], **settings)
    special, text = model.vocabulary.index(b"<|endoftext|>"), "the<|endoftext|>"
    assert special not in model.encode(text)
    assert model.encode(["", text, text], allow_special=True) == [[], *[[*model.encode("the"), special]] * 2]


def test_h8_ties_in_two_processes(settings, tmp_path):
    for seed in "12":
        script = (
            f"import workings as w; w.Tokenizer.train(['ab cd hg ij'], vocab_size=280, **{settings}).save('{seed}')"
        )
        subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_h9_spaces_and_newlines_survive_save_and_export(settings, tmp_path):
    texts = ["a  \n\n  b \n c"] * 20 + mixed_text(3000)
    model = wk.Tokenizer.train(texts, vocab_size=1500, special_tokens=["<|end|>"], **settings)
    model.save(tmp_path / "t.wk")
    model.export(tmp_path / "t.json")
    texts = [*texts[:1], "a<|end|> b", *mixed_text(3000, seed=1)]
    expected = [found.ids for found in tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")).encode_batch(texts)]
    for copy in (model, wk.load(tmp_path / "t.wk"), wk.load(tmp_path / "t.json")):
        assert copy.encode(texts, allow_special=True) == expected


def test_h10_a_vocabulary_too_large_for_the_corpus(settings, caplog):
    model = wk.Tokenizer.train(["one two three"], vocab_size=5000, **settings)
    assert model.vocab_size < 300 and f"only {model.vocab_size} of the 5000" in caplog.text
    assert model.decode(model.encode("one two three")) == "one two three"


def test_h11_a_long_line_is_used_to_its_end(settings):
    model = wk.Tokenizer.train(["ab " * 23_300 + "zebra " * 20], vocab_size=300, **settings)
    assert len(model.encode("ab zebra")) < len("ab zebra") - 2
