"""What overlap may replace, and the records and scripts that it reads."""

import json
import unicodedata
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

import workings as wk
from workings.core.errors import FormatError, UsageError

QUESTION = "Who was the first woman to fly solo?"


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.txt").write_text(QUESTION)
    return wk.Index.train("test.txt")


@pytest.mark.parametrize("name", ["test.txt", "own.csv", "own.jsonl", "own"])
def test_other_data_is_replaced_only_by_force(index, name):
    own = {"test.txt": QUESTION, "own.csv": "text,label\nSome overlap,a\n"}.get(name, '{"text": "Mine"}\n' * 2)
    Path(name).write_text(own)
    for output, rejected in ((name, None), ("new.jsonl", name)):
        with pytest.raises(UsageError, match="would be lost"):
            index.filter(["It rained."], output, rejected=rejected, max=0)
    assert Path(name).read_text() == own
    with wk.force():
        assert index.filter(["It rained."], name, max=0).kept == 1


@pytest.mark.parametrize("suffix", ["txt", "jsonl.gz", "json", "csv", "xlsx", "parquet"])
def test_a_run_replaces_its_own_output(index, suffix):
    for texts in ([QUESTION], ["It rained."], [QUESTION, "It rained."], ["It rained."]):
        done = index.filter(texts, f"kept.{suffix}", rejected=f"out.{suffix}", max=0)
        assert done.rejected == texts.count(QUESTION)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_case_is_folded_in_any_language(form):
    index = wk.Index.train(["Kaç İl IRMAK kıyısında STRASSE ΟΔΌΣ yer alır?"])
    text = unicodedata.normalize(form, "kaç il ırmak KIYISINDA straße οδός yer alır")
    assert index.overlap(text).overlap == 1


@pytest.mark.parametrize("count", [1, 3])
def test_a_chat_is_one_document(index, count):
    parts = [{"type": "image"}, {"type": "text", "text": "Amelia"}]
    turns = [{"role": "user", "content": content} for content in (QUESTION, None, parts)]
    chat = json.dumps({"id": 1, "messages": turns})
    Path("chat.jsonl").write_text(f"{chat}\n" * count)
    Path("chat.json").write_text(f"[{','.join([chat] * count)}]")
    for name in ("chat.jsonl", "chat.json"):
        assert list(wk.Corpus(name, text_field="messages.content")) == [f"{QUESTION}\n\nAmelia"] * count
        assert index.filter(name, "kept.jsonl", max=0, text_field="messages.content").rejected == count
        with pytest.raises(FormatError, match=r"--text-field messages\.content"):
            list(wk.Corpus(name, text_field="messages"))


def test_a_renamed_field_is_mentioned_once(index, caplog):
    Path("in.jsonl").write_text("".join(json.dumps({"text": text, "matches": 1}) + "\n" for text in (QUESTION, "No")))
    index.filter("in.jsonl", "kept.jsonl", rejected="out.jsonl", max=0)
    assert caplog.text.count("has a field matches") == 1


def test_a_chat_in_parquet_is_one_document(index):
    turns = [{"role": "user", "content": content} for content in (QUESTION, None, "Amelia")]
    parquet.write_table(pa.table({"messages": [turns, [], None]}), "chat.parquet")
    assert index.filter("chat.parquet", "kept.parquet", max=0, text_field="messages.content").rejected == 1
    assert next(iter(wk.Corpus("chat.parquet", text_field="messages.content"))) == f"{QUESTION}\n\nAmelia"
    with pytest.raises(FormatError, match=r"--text-field messages\.content"):
        list(wk.Corpus("chat.parquet", text_field="messages"))


def test_the_other_filters_replace_only_their_own_records(index):
    model = wk.LanguageModel.train([QUESTION, "It rained."])
    Path("own.csv").write_text("text,label\nMine,a\n")
    with pytest.raises(UsageError, match="would be lost"):
        model.filter([QUESTION], "own.csv")
    for by in ("perplexity", "bits-per-byte", "perplexity"):
        assert model.filter([QUESTION], "kept.csv", by=by).kept == 1
