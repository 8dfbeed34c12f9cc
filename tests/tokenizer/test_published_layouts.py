"""Tokenisers as their makers publish them: bare vocabularies, misleading names, and revisions on the Hub."""

import base64
import hashlib
import json
import shutil

import huggingface_hub
import pytest
import sentencepiece
import tiktoken
import tokenizers
import transformers
from proofs import assert_proves_itself
from samples import mixed_text, prose

import workings as wk
from workings.core.hub_names import HubName
from workings.tokenizer.formats.tiktoken_encodings import PUBLISHED

MARKED = ["<s>a  <mask>b</s> ", "[CLS]x [MASK] [UNK]", "a <|endoftext|> b<|en|>", "a Covid19 <new> b"]
TEXTS = [*mixed_text(500), *prose(5), *MARKED]
WORDS = ["<s>", "</s>", "[UNK]", "[CLS]", "[SEP]", "<unk>", "a", "b", "##b"]


def assert_as_transformers(folder):
    ours, expected = wk.load(folder), transformers.AutoTokenizer.from_pretrained(folder)(TEXTS)["input_ids"]
    assert ours.encode(TEXTS, allow_special=True) == expected
    ours.export(folder / "exported.json")
    exported = tokenizers.Tokenizer.from_file(str(folder / "exported.json"))
    assert [found.ids for found in exported.encode_batch(TEXTS)] == expected
    return ours


@pytest.mark.parametrize(
    ("repository", "names"),
    [
        ("sentence-transformers/all-mpnet-base-v2", "vocab.txt tokenizer_config.json special_tokens_map.json"),
        ("openai-community/gpt2", "vocab.json merges.txt"),
        ("FacebookAI/roberta-base", "vocab.json merges.txt"),
        ("openai/whisper-tiny", "vocab.json merges.txt tokenizer_config.json"),
    ],
)
def test_a_repository_without_its_tokenizer_json(repository, names, hub, tmp_path):
    for name in (*names.split(), "config.json"):
        shutil.copy(hub(repository, name), tmp_path / name)
    assert_as_transformers(tmp_path)


@pytest.mark.parametrize(
    "files",
    [
        {"tokenizer_config.json": {"cls_token": "<s>", "sep_token": "</s>", "unk_token": "<unk>"}},
        {"special_tokens_map.json": {"cls_token": {"content": "<s>"}, "additional_special_tokens": ["<new>"]}},
        {"added_tokens.json": {"covid19": len(WORDS) + 2}},
    ],
)
def test_vocab_txt_follows_the_files_beside_it(files, tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join([*WORDS, "[PAD]", "[MASK]"]))
    for name, content in {"config.json": {"model_type": "bert"}, **files}.items():
        (tmp_path / name).write_text(json.dumps(content))
    assert_as_transformers(tmp_path)


def test_a_vocab_txt_that_is_not_berts_is_refused(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "BertJapaneseTokenizer"}')
    with pytest.raises(wk.FormatError, match="does not split text as BERT does"):
        wk.load(tmp_path)


def write_pair(folder, pre_tokenizer=None, suffix=""):
    home = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix=suffix))
    home.pre_tokenizer = pre_tokenizer or tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=900,
        special_tokens=["<|startoftext|>", "<|endoftext|>"],
        initial_alphabet=tokenizers.pre_tokenizers.ByteLevel.alphabet(),
        end_of_word_suffix=suffix,
        show_progress=False,
    )
    home.train_from_iterator([*prose(), *mixed_text(500), *["f(x)"] * 500], trainer)
    home.model.save(str(folder))
    return home


@pytest.mark.parametrize(
    "config",
    [
        {"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True},
        {"tokenizer_class": "GPT2Tokenizer", "add_bos_token": True, "bos_token": "</s>"},
        {"tokenizer_class": "Qwen2Tokenizer"},
        {"tokenizer_class": "CLIPTokenizer"},
    ],
)
def test_vocab_json_follows_its_class(config, tmp_path):
    write_pair(tmp_path, suffix="</w>" * (config["tokenizer_class"] == "CLIPTokenizer"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    ours = assert_as_transformers(tmp_path)
    assert_proves_itself(ours.explain("The cats, 中文"), changes=10)
    assert ours.decode(ours.encode("the cat")).lstrip() == "the cat"


def test_either_file_of_a_bare_pair_opens_it_also_as_windows_saves_it(tmp_path):
    expected = [found.ids for found in write_pair(tmp_path).encode_batch(prose(5))]
    merges = tmp_path / "merges.txt"
    merges.write_bytes(b"\xef\xbb\xbf" + merges.read_bytes().replace(b"\n", b"\r\n"))
    for path in (tmp_path, merges, tmp_path / "vocab.json"):
        assert wk.load(path).encode(prose(5)) == expected
    for lines in (300, 0):
        merges.write_bytes(b"".join(merges.read_bytes().splitlines(keepends=True)[:lines]))
        with pytest.raises(wk.FormatError, match="no merge makes"):
            wk.load(tmp_path)
    merges.unlink()
    with pytest.raises(wk.FormatError, match=r"Put merges\.txt beside"):
        wk.load(tmp_path / "vocab.json")


def test_a_pair_whose_splitting_is_unknown_is_refused(tmp_path):
    write_pair(tmp_path, tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False))
    (tmp_path / "merges.txt").write_text("( x\n")
    with pytest.raises(wk.FormatError, match="not learned with GPT-2's splitting"):
        wk.load(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "xlm"}')
    with pytest.raises(wk.FormatError, match="the tokeniser of xlm splits"):
        wk.load(tmp_path)


def test_a_tiktoken_file_named_model_with_an_empty_token(tmp_path, monkeypatch):
    ranks = {token: rank for rank, token in enumerate([*(bytes([byte]) for byte in range(256)), b"th", b"the", b""])}
    content = b"".join(b"%b %d\n" % (base64.b64encode(token) or b"=", rank) for token, rank in ranks.items())
    (tmp_path / "tokenizer.model").write_bytes(content)
    with pytest.raises(wk.FormatError, match="pat_str"):
        wk.load(tmp_path)
    pattern, special = r"\S+|\s", {"<|endoftext|>": len(ranks)}
    monkeypatch.setitem(PUBLISHED, hashlib.sha256(content).hexdigest(), (pattern, special))
    ours, home = (
        wk.load(tmp_path),
        tiktoken.Encoding("t", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special),
    )
    assert ours.encode(TEXTS, allow_special=True) == [home.encode(text, allowed_special="all") for text in TEXTS]
    assert ours.decode([257, 258, 259]) == home.decode([257, 258, 259])


def test_a_sentencepiece_model_with_a_version_after_its_suffix(tmp_path):
    path = tmp_path / "tokenizer.model.v3"
    with path.open("wb") as file:
        options = {"vocab_size": 100, "hard_vocab_limit": False, "model_type": "bpe", "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(prose()), model_writer=file, **options)
    expected = sentencepiece.SentencePieceProcessor(str(path)).encode(TEXTS)
    assert wk.load(path).encode(TEXTS) == wk.load(tmp_path).encode(TEXTS) == expected


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("hf:gpt2@main", ("gpt2", "main", "")),
        ("hf:a/b/", ("a/b", None, "")),
        ("hf:a/b/c/d", ("a/b", None, "c/d")),
        ("hf:a/b@v1.0/c", ("a/b", "v1.0", "c")),
        ("hf:a/b/c@topic/x", ("a/b", "topic/x", "c")),
        ("hf:a/b@topic%2Fx", ("a/b", "topic/x", "")),
        ("hf:a/b@refs/pr/7", ("a/b", "refs/pr/7", "")),
    ],
)
def test_the_parts_of_a_name_on_the_hub(source, parts):
    assert HubName.of(source) == parts


@pytest.mark.parametrize("source", ["hf:", "hf:a/b@", "hf:a/b@c@d", "hf:a/b/../c"])
def test_a_malformed_name_is_refused(source):
    with pytest.raises(wk.UsageError, match="not a name on the Hub"):
        wk.load(source)


def test_offline_the_cache_serves_revisions_and_subfolders_without_tokenizer_json(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "models--owner--name"
    (repository / "refs").mkdir(parents=True)
    places = [("main", "a" * 40, ""), ("v2", "b" * 40, ""), ("v2", "b" * 40, "text")]
    for id, (revision, commit, subfolder) in enumerate(places):
        (repository / "refs" / revision).write_text(commit)
        folder = repository / "snapshots" / commit / subfolder
        folder.mkdir(parents=True)
        (folder / "vocab.txt").write_text("\n".join([*"xy"[:id], "tea", "[UNK]"]))
    for id, name in enumerate(["hf:owner/name", "hf:owner/name@v2", "hf:owner/name@v2/text"]):
        assert wk.load(name).encode("tea") == [id]
    with pytest.raises(wk.UsageError, match="no tokeniser could be fetched"):
        wk.load("hf:owner/name@v3")
