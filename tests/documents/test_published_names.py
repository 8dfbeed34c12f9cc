"""`ud:` treebanks and tiktoken's names, fetched from a server of our own; and names of languages."""

import gzip
import http.server
import json
import os
import threading
import zipfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import workings as wk
from workings.core import downloads
from workings.core.model_sources import TIKTOKEN_HASHES
from workings.documents import universal_dependencies
from workings.documents.universal_dependencies import RELEASE

README = """# Summary
License: see below
<pre>
=== Machine-readable metadata (DO NOT REMOVE!) ===\r
License: CC BY-SA 4.0\r
Includes text: {has_text}\r
Contributors: Surname, Given; Náme, Other\r
</pre>
"""


def conllu(noun, tag, count):
    sentence = wk.Sentence.of([noun, "bark"], upos=[tag, "VERB"], head=[2, 0], deprel=["nsubj", "root"])
    return sentence.conllu() * count


PARTS = {
    "train-a": conllu("dogs", "NOUN", 4),
    "train-b": conllu("seals", "NOUN", 3),
    "dev": conllu("dogs", "PROPN", 2),
    "test": conllu("dogs", "NOUN", 5),
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    root, requests = tmp_path / "served", []
    root.mkdir()

    class Counting(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            requests.append(self.path)

        def log_error(self, *arguments):
            pass

    def publish(treebank="English-EWT", parts=PARTS, release=RELEASE, has_text="yes"):
        path = root / f"UD_{treebank}/archive/refs/tags/r{release}.zip"
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            top = f"UD_{treebank}-r{release}"
            archive.writestr(f"{top}/README.md", README.format(has_text=has_text))
            archive.writestr(f"{top}/not-to-release/xx_y-ud-train.conllu", "a draft")
            for part, text in parts.items():
                archive.writestr(f"{top}/xx_y-ud-{part}.conllu", text)
        return path

    monkeypatch.chdir(tmp_path)
    for module in (downloads, universal_dependencies):  # not the whole cache, which holds the kernels
        monkeypatch.setattr(module, "downloads_folder", lambda: tmp_path / "downloads")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Counting, directory=root)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        for variable in ("WORKINGS_UD_URL", "WORKINGS_TIKTOKEN_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{running.server_port}")
        yield SimpleNamespace(root=root, requests=requests, publish=publish)
        running.shutdown()


@pytest.mark.parametrize("family", [wk.Tagger, wk.Parser])
def test_training_evaluation_and_the_card_each_get_their_part_from_one_download(family, server, caplog):
    server.publish()
    with caplog.at_level("INFO", "workings"):
        family.train("ud:English-EWT").save("model.wk")
    model = wk.load("model.wk")
    assert model.card.data["sentences"] == 7
    assert model.card.scores["upos"] == 0.5  # dev calls dogs a name
    assert model.evaluate("ud:English-EWT")["upos"] == 1
    assert model.evaluate("ud:English-EWT/dev")["upos"] == 0.5
    assert (model.card.data["license"], model.card.data["credit"]) == ("CC BY-SA 4.0", "Surname, Given; Náme, Other")
    assert f"UD_English-EWT, release {RELEASE}" in model.card.data["treebank"]
    assert "CC BY-SA 4.0" in caplog.text and "Náme" in caplog.text
    assert len(server.requests) == 1


def test_the_line_that_a_languages_name_gets_trains_a_model_that_opens(server, run):
    server.publish()
    with pytest.raises(wk.UsageError) as refusal:
        wk.load("en", kind="parser")
    command = str(refusal.value).partition("workings ")[2]
    assert command == "parser train ud:English-EWT -o en.wk"
    run(*command.split())
    assert json.loads(run("parser", "eval", "en.wk", "ud:English-EWT", "--json").out)["las"] == 1
    with pytest.raises(wk.UsageError, match=r"Did you mean en\.wk"):
        wk.load("en")


@pytest.mark.parametrize("name", ["de", "German", "de-AT", "de_core_news_sm", "de_gsd", "de.wk", "ud:German-GSD"])
def test_a_language_is_known_however_other_tools_name_it(name, server):
    with pytest.raises(wk.UsageError, match="workings tagger train ud:German-GSD -o"):
        wk.load(name, kind="tagger")
    with pytest.raises(wk.UsageError, match="workings speller train YOUR-DATA"):
        wk.load(name, kind="speller")


@pytest.mark.parametrize("name", ["it-support.wk", "no_such_file", "models/en"])
def test_another_missing_model_is_not_taken_for_a_language(name, server):
    with pytest.raises(wk.UsageError, match="Check the name"):
        wk.load(name)


@pytest.mark.parametrize("name", ["ud:english-ewt", "ud:UD_English-EWT", "UD:en", "ud:English/TRAIN"])
def test_a_treebank_is_known_however_it_is_spelled(name, server):
    server.publish()
    assert [sentence.words[0] for sentence in wk.read_treebank(name)] == ["dogs"] * 4 + ["seals"] * 3


def test_a_treebank_with_a_short_name_is_not_taken_for_a_locale(server):
    server.publish("Icelandic-GC")
    assert len(wk.read_treebank("ud:Icelandic-GC")) == 7


def test_a_treebank_serves_as_a_corpus_and_in_build_at_any_release(server):
    server.publish("Xhosa-Y", release="2.9")
    assert list(wk.Corpus("ud:Xhosa-Y@2.9/dev")) == ["dogs bark"] * 2
    wk.build(["dogs bark at seals"] * 40, "built", treebank="ud:Xhosa-Y@2.9", only="lm")
    assert wk.load("built/parser.wk").card.data["license"] == "CC BY-SA 4.0"


def test_a_part_that_is_missing_is_never_replaced_by_another(server):
    server.publish("Thai-PUD", {"test": PARTS["test"]})
    with pytest.raises(wk.UsageError, match=r"(?s)no train part.*ud:Thai-PUD/test"):
        wk.Tagger.train("ud:Thai-PUD")
    server.publish("Tamil-TTB", {"train": PARTS["train-a"], "test": PARTS["test"]})
    assert wk.Tagger.train("ud:Tamil-TTB").card.scores == {}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ud:English-ETW", "Did you mean ud:English-EWT"),
        ("ud:../English-EWT", "not the name of a treebank"),
        ("ud:English-EWT/training", "not the name of a treebank"),
        ("ud:English-ESL", "without its words"),
    ],
)
def test_a_treebank_that_cannot_serve_is_refused_with_the_cause(name, message, server):
    server.publish("English-ESL", has_text="no")
    with pytest.raises(wk.UsageError, match=message):
        wk.read_treebank(name)


def test_a_cut_download_is_not_kept(server):
    archive = server.publish()
    archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(wk.UsageError, match="cut short"):
        wk.read_treebank("ud:English-EWT")
    assert not list(Path("downloads/ud").iterdir())
    server.publish()
    assert len(wk.read_treebank("ud:English-EWT")) == 7


def test_the_hashes_are_those_that_tiktoken_expects(monkeypatch):
    from tiktoken_ext import openai_public

    asked = {}
    monkeypatch.setattr(
        openai_public, "load_tiktoken_bpe", lambda url, expected_hash: asked.update({Path(url).stem: expected_hash})
    )
    for name in TIKTOKEN_HASHES:
        getattr(openai_public, name)()
    assert asked == TIKTOKEN_HASHES


def test_an_encoding_opens_by_name_only_with_the_right_hash(server):
    if not (shared := os.environ.get("WORKINGS_SHARED")):
        pytest.skip("WORKINGS_SHARED is not set")
    ranks = gzip.decompress(Path(shared, "reference/o200k_base.tiktoken.gz").read_bytes())
    served = server.root / "o200k_base.tiktoken"
    served.write_bytes(ranks[:-20])
    with pytest.raises(wk.UsageError, match="hash that tiktoken expects"):
        wk.load("o200k_base")
    served.write_bytes(ranks)
    assert list(wk.load("o200k_base").encode("hello world")) == [24912, 2375]

    Path("downloads/tiktoken/o200k_base/o200k_base.tiktoken").write_bytes(ranks[:-20])
    with pytest.raises(wk.UsageError, match="has changed since"):
        wk.load("o200k_base")
    assert len(server.requests) == 2


def test_a_network_is_not_given_out_as_a_tagger():
    with pytest.raises(wk.UsageError, match="cannot serve as a model of kind tagger"):
        wk.load("hf:dslim/bert-base-NER", kind="tagger")
