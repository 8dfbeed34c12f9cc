"""The steps of Gemma, DeepSeek, BLOOM and Falcon, words with a suffix, and steps that are left to `tokenizers`."""

import sys

import pytest
import tokenizers
from proofs import assert_proves_itself
from samples import mixed_text, prose
from tokenizers import Regex, decoders, normalizers
from tokenizers.pre_tokenizers import (
    ByteLevel,
    CharDelimiterSplit,
    Digits,
    Punctuation,
    Sequence,
    Split,
    UnicodeScripts,
    Whitespace,
)

import workings as wk

HARD = ["", "  a  b ", "a \n\nb  \n c \r\n", "x² 1234567 ½ (a|b)… [c]。。", "вода, мир 12½3", "a\x1cb\x85 \u2028"]
BYTES = ByteLevel(add_prefix_space=False, use_regex=False)
DEEPSEEK_3 = (
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*"""
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def isolated(*patterns):
    return [Split(Regex(pattern), "isolated") for pattern in patterns]


OURS = {
    "gemma": {"normalizer": normalizers.Replace(" ", "▁"), "pre_tokenizer": Split(" ", "merged_with_previous")},
    "previous": {"pre_tokenizer": Split(" ", "merged_with_previous")},
    "next": {"pre_tokenizer": Split(" ", "merged_with_next")},
    "bloom": {"pre_tokenizer": Sequence([*isolated(r" ?[^(\s|[.,!?…。，、।۔،])]+"), BYTES])},
    "deepseek": {
        "pre_tokenizer": Sequence(
            [*isolated("[\r\n]", r"\s?[A-Za-zÀ-Ö]+", r"\s?[!-/:-~！-／]+", r"\s+$", "[一-龥]+"), Digits(True), BYTES]
        )
    },
    "line ends": {"pre_tokenizer": Sequence(isolated(r"\s+$"))},
    "deepseek 3": {"pre_tokenizer": Sequence([*isolated(r"\p{N}{1,3}", "[一-龥぀-ゟ゠-ヿ]+", DEEPSEEK_3), BYTES])},
    "falcon": {
        "pre_tokenizer": Sequence(
            [Punctuation("contiguous"), ByteLevel(add_prefix_space=False), Digits(), *isolated("[0-9][0-9][0-9]")]
        )
    },
}
THEIRS = {
    "nmt": {"normalizer": normalizers.Nmt()},
    "replace": {"normalizer": normalizers.Replace(Regex(r"\b\w\b"), "一")},
    "scripts": {"pre_tokenizer": UnicodeScripts()},
    "delimiter": {"pre_tokenizer": CharDelimiterSplit("a")},
    "boundaries": {"pre_tokenizer": Split(Regex(r"^\w|\b"), "isolated")},
    "thousands": {"pre_tokenizer": Split(Regex(r"(?=(\d{3})+(?!\d))"), "isolated")},
    "optional": {"pre_tokenizer": Split(Regex("a*"), "removed")},
    "contiguous": {"pre_tokenizer": Split("a", "contiguous")},
    "inverted": {"pre_tokenizer": Split(" ", "merged_with_next", invert=True)},
    "ctc": {"decoder": decoders.CTC()},
}


def trained(path, stages, suffix=""):
    """It learns without any cut, so that its tokens would cross one that is missing."""
    home = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="?", end_of_word_suffix=suffix))
    if "ByteLevel" in repr(stages.get("pre_tokenizer")):
        home.pre_tokenizer = BYTES
    options = {"special_tokens": ["?"], "end_of_word_suffix": suffix, "show_progress": False, "limit_alphabet": 600}
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=2000, max_token_length=8, **options)
    home.train_from_iterator([*mixed_text(600), *HARD * 20], trainer)
    for stage, component in stages.items():
        setattr(home, stage, component)
    home.save(str(path))
    return home


def assert_as_home(path, home):
    wk.load(path).save(path.with_suffix(".wk"))
    ours, texts = wk.load(path.with_suffix(".wk")), [*HARD, *mixed_text(1000, seed=1)]
    for text, ids in zip(texts, ours.encode(texts, allow_special=True), strict=True):
        assert ids == home.encode(text).ids, ascii(text)
    for text in HARD:
        assert [token.id for token in ours.locate(text)] == home.encode(text).ids
    text = "It is a cat, 12"
    assert [(token.start, token.end) for token in ours.locate(text)] == home.encode(text).offsets
    assert_proves_itself(ours.explain(HARD[4]), changes=3)
    ours.encode("a lone \ud800 surrogate")
    return ours


@pytest.mark.parametrize("name", OURS)
def test_published_steps_need_no_other_library(name, tmp_path, monkeypatch):
    home = trained(tmp_path / "t.json", OURS[name])
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert_as_home(tmp_path / "t.json", home)


@pytest.mark.parametrize("name", THEIRS)
def test_other_steps_are_left_to_tokenizers(name, tmp_path, monkeypatch):
    home = trained(tmp_path / "t.json", THEIRS[name])
    ours = assert_as_home(tmp_path / "t.json", home)
    ids = ours.encode("a book")
    assert ours.decode(ids) == home.decode(ids, skip_special_tokens=False)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(wk.FormatError, match="pip install tokenizers"):
        wk.load(tmp_path / "t.json")


def test_characters_with_an_end_of_word_suffix(tmp_path):
    home = trained(tmp_path / "t.json", {"pre_tokenizer": Whitespace(), "decoder": decoders.BPEDecoder()}, "</w>")
    ours = assert_as_home(tmp_path / "t.json", home)
    for ids in ours.encode(prose(5)):
        assert ours.decode(ids) == home.decode(ids, skip_special_tokens=False)
    with pytest.raises(wk.UsageError, match="cannot be extended"):
        ours.extend(prose(5), new_tokens=5)
