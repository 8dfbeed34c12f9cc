import json
import os
import subprocess
import sys

import pytest
import tokenizers
from samples import mixed_text, prose

import workings as wk

ALGORITHMS = {
    "bpe": {},
    "bpe, gpt2": {"pretokenizer": "gpt2"},
    "bpe, digits": {"pretokenizer": "o200k", "split_digits": True},
    "wordpiece, no marker": {"algorithm": "wordpiece", "marker": ""},
    **{name: {"algorithm": name} for name in ("char-bpe", "sp-bpe", "wordpiece", "unigram", "parity-bpe")},
}
LOSSLESS = [name for name in ALGORITHMS if not name.startswith("wordpiece")]  # WordPiece has an unknown token


@pytest.fixture(params=ALGORITHMS)
def settings(request):
    return ALGORITHMS[request.param]


@pytest.fixture
def train(settings, tmp_path):
    def train(texts, **options):
        if settings.get("algorithm") != "parity-bpe":
            return wk.Tokenizer.train(texts, **settings, **options)
        (tmp_path / "xx.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
        return wk.Tokenizer.train(tmp_path / "xx.jsonl", parallel={"xx": ["some text"]}, **settings, **options)

    return train


@pytest.mark.parametrize("character", ["a", " ", "中"])
def test_one_character_a_million_times(train, settings, character):
    text = f"x{character * 1_000_000}"
    model = train([text], vocab_size=300)
    spacing = {ord(" "): None} if settings == ALGORITHMS["wordpiece"] else {}  # which its marker does not keep
    assert model.decode(model.encode(text)).translate(spacing) == text.translate(spacing)


@pytest.mark.parametrize("settings", LOSSLESS, indirect=True)
def test_every_string_survives_a_round_trip(train):
    model = train(prose() + mixed_text(1000), vocab_size=2000, special_tokens=["<|end|>"])
    texts = [*mixed_text(3000, seed=2), "\ud800", "a\udfff b", "<0x41> <unk>", " <|end|> a<|end|><|end|>b", "▁"]
    assert model.decode(model.encode(texts)) == texts
    assert model.decode(model.encode(texts, allow_special=True)) == texts


def test_offsets_and_ids_agree(train):
    model = train(prose(50) + mixed_text(500), vocab_size=1500)
    for text in mixed_text(150, seed=3):
        tokens = model.locate(text)
        assert [token.id for token in tokens] == model.encode(text)
        for token in tokens:
            assert (
                token.id == model.unknown_id
                or "\\x" in token.text
                or token.text.strip(" #") in text[token.start : token.end]
            )


def test_a_quoted_special_token_is_text(train):
    model = train(prose(30), vocab_size=400, special_tokens=["<|endoftext|>"])
    special, text = model.vocabulary.index(b"<|endoftext|>"), "the<|endoftext|>"
    assert special not in model.encode(text)
    assert model.encode(["", text, text], allow_special=True) == [[], *[[*model.encode("the"), special]] * 2]


def test_ties_in_two_processes(settings, tmp_path):
    (tmp_path / "xx.txt").write_text("ab cd hg ij\n" * 2)
    options = settings | {"vocab_size": 270} | ({"parallel": "xx.txt"} if "parity-bpe" in settings.values() else {})
    for seed in "12":
        script = f"import workings; workings.Tokenizer.train('xx.txt', **{options}).save('{seed}')"
        subprocess.run(
            [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_spaces_and_newlines_survive_save_and_export(train, tmp_path):
    texts = ["a  \n\n  b \n c"] * 20 + mixed_text(3000)
    model = train(texts, vocab_size=2500, special_tokens=["<|end|>"])
    model.save(tmp_path / "t.wk")
    model.export(tmp_path / "t.json")
    texts = [*texts[:1], "a<|end|> b", *mixed_text(3000, seed=1)]
    expected = [found.ids for found in tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")).encode_batch(texts)]
    for copy in (model, wk.load(tmp_path / "t.wk"), wk.load(tmp_path / "t.json")):
        assert copy.encode(texts, allow_special=True) == expected


def test_a_vocabulary_too_large_for_the_corpus(train, caplog):
    model = train(["one two three"], vocab_size=5000)
    assert model.vocab_size < 330 and f"only {model.vocab_size} of the 5000" in caplog.text
    assert model.decode(model.encode("one two three")) == "one two three"


def test_a_long_line_is_used_to_its_end(train):
    model = train(["ab " * 23_300 + "zebra " * 20], vocab_size=300)
    assert len(model.encode("ab zebra")) < len("ab zebra") - 2
