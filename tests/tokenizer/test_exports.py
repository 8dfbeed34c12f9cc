import json

import numpy as np
import pytest
import sentencepiece
import tiktoken
from samples import mixed_text, prose
from tiktoken.load import load_tiktoken_bpe

import workings as wk

# To SentencePiece a `▁` in the text is a space, and no token can hold a zero byte.
CORPUS = [text.replace("▁", "").replace("\0", "") for text in prose() + mixed_text(2000)]
TEXTS = prose(20, seed=1) + mixed_text(3000, seed=1)


@pytest.mark.parametrize("algorithm", ["sp-bpe", "unigram"])
@pytest.mark.parametrize("split_digits", [False, True])
def test_sentencepiece_gives_the_same_ids(algorithm, split_digits, tmp_path):
    model = wk.Tokenizer.train(
        CORPUS, algorithm=algorithm, vocab_size=2500, split_digits=split_digits, special_tokens=["</s>"]
    )
    model.export(tmp_path / "t.model")
    home, texts = sentencepiece.SentencePieceProcessor(str(tmp_path / "t.model")), [t for t in TEXTS if "▁" not in t]
    assert home.encode(texts) == model.encode(texts) == wk.load(tmp_path / "t.model").encode(texts)
    assert home.decode(model.encode(texts)) == texts


@pytest.mark.parametrize("pretokenizer", ["marks", "gpt2", "cl100k", "o200k"])
def test_tiktoken_gives_the_same_ids(pretokenizer, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    model = wk.Tokenizer.train(CORPUS, vocab_size=1500, pretokenizer=pretokenizer, special_tokens=["<|end|>"])
    model.export(tmp_path / "t.tiktoken")
    settings = json.loads((tmp_path / "t.tiktoken.json").read_text())
    home = tiktoken.Encoding("ours", mergeable_ranks=load_tiktoken_bpe(str(tmp_path / "t.tiktoken")), **settings)
    texts = [*TEXTS, "a<|end|>"]
    expected = [home.encode(text, allowed_special="all") for text in texts]
    assert (
        model.encode(texts, allow_special=True)
        == wk.load(tmp_path / "t.tiktoken").encode(texts, allow_special=True)
        == expected
    )
    (tmp_path / "t.tiktoken.json").unlink()
    with pytest.raises(wk.FormatError, match="does not say how text is split"):
        wk.load(tmp_path / "t.tiktoken")


@pytest.mark.parametrize("algorithm", ["bpe", "unigram", "wordpiece"])
def test_transformers_loads_the_folder(algorithm, tmp_path):
    from transformers import AutoTokenizer

    options = {"special_tokens": ["<|endoftext|>", "<pad>"], "lowercase": True, "normalize": "nfkc"}
    model = wk.Tokenizer.train(CORPUS, algorithm=algorithm, vocab_size=3000, **options)
    model.export(tmp_path / "folder")
    home = AutoTokenizer.from_pretrained(tmp_path / "folder")
    assert home(TEXTS)["input_ids"] == model.encode(TEXTS) == wk.load(tmp_path / "folder").encode(TEXTS)
    assert (home.eos_token, home.pad_token, len(home)) == ("<|endoftext|>", "<pad>", model.vocab_size)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"algorithm": "unigram"}, "t.tiktoken"),
        ({"lowercase": True}, "t.tiktoken"),
        ({}, "t.model"),
        ({"algorithm": "wordpiece"}, "t.model"),
    ],
)
def test_a_format_that_cannot_hold_the_model_is_refused(settings, name, tmp_path):
    with pytest.raises(wk.UsageError, match="holds only"):
        wk.Tokenizer.train(prose(20), **settings).export(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("size", "dtype"), [(256, np.uint8), (400, np.uint16)])
def test_ids_go_to_an_array_with_offsets(size, dtype, tmp_path, monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 1000)
    end = "<|end|>" if size > 256 else None
    model, texts = (
        wk.Tokenizer.train(prose(), vocab_size=size, special_tokens=[end] if end else []),
        ["", *prose(40), ""],
    )
    model.encode_to_file(iter(texts), tmp_path / "ids.npy", end_token=end)
    ids, offsets = np.load(tmp_path / "ids.npy", mmap_mode="r"), np.load(tmp_path / "ids.offsets.npy")
    assert ids.dtype == dtype and offsets[-1] == len(ids)
    assert [part.tolist() for part in np.split(ids, offsets[1:-1])] == [
        row + [size - 1] * bool(end) for row in model.encode(texts)
    ]


def test_an_extended_tokenizer_keeps_its_settings_for_transformers(hub, run, tmp_path):
    from transformers import AutoTokenizer

    hub(repository := "HuggingFaceTB/SmolLM2-135M-Instruct")
    wk.load(f"hf:{repository}").extend(["γάτα γάτα"], new_tokens=2).save("more.wk")
    wk.load("more.wk").export("folder")
    old, new = map(AutoTokenizer.from_pretrained, (repository, "folder"))
    for name in ("bos_token", "eos_token", "pad_token", "unk_token", "chat_template", "model_max_length"):
        assert getattr(new, name) == getattr(old, name)
    (tmp_path / "a.txt").write_text("a b")
    outcome = run("tokenizer", "extend", "folder", "a.txt", "--new-tokens", 1, "-o", "folder/tokenizer.json")
    assert outcome.status == 2 and "is an input" in outcome.err


def test_a_name_that_promises_another_format_gets_it(tmp_path):
    wk.Tokenizer.train(prose(5)).save(tmp_path / "tokenizer.json")
    assert json.loads((tmp_path / "tokenizer.json").read_text("utf-8"))["model"]["type"] == "BPE"


def test_wordpiece_by_default_spells_all_of_its_corpus():
    lines = ["".join(chr(0x4E00 + (7 * n + k) % 1500) for k in range(12)) + "。" for n in range(300)]
    model = wk.Tokenizer.train(lines, algorithm="wordpiece")
    assert model.evaluate(lines).unknown == 0
    assert model.tokenize("一龘丁") == ["一", "[UNK]", "丁"]
