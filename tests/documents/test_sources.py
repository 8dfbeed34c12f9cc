import gzip
import http.server
import io
import json
import logging
import pickle
import tarfile
import threading
import zipfile
from functools import partial
from pathlib import Path

import fsspec
import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import prose

import workings as wk
from workings.core.progress import log
from workings.core.urls import public_url, without_secrets
from workings.documents.sources import Source, find_sources

SIDE_FILES = [
    *("~$book.xlsx", ".~lock.a.csv#", "a.txt~", ".a.txt.swp", "Thumbs.db", ".DS_Store", "__MACOSX/._a.txt"),
    *("_common_metadata", "_metadata", "_SUCCESS", ".part-0.crc", "part-0.crc", "_committed_12", "_delta_log/0.json"),
]
DOCUMENTS = ["_notes.txt", "_metadata.txt", "letters.bin", "me@2x?.txt", "role.model", "success", "train.ps", "~a.txt"]
DOCUMENTS = sorted(name for name in DOCUMENTS if "?" not in name or Path("/").is_absolute())  # Windows bars `?`
MEMBERS = {"a.txt": b"one\n", "b/c.jsonl.gz": gzip.compress(b'{"text": "two"}\n'), "b/d.txt": b"three\n"}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Serves the current folder, which is empty."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    monkeypatch.chdir(tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("pattern", ["", "/", "/*", "/**"])
@pytest.mark.parametrize("place", ["disk", "url", "zip"])
def test_side_files_are_passed_over_and_documents_are_not(place, pattern, tmp_path, caplog):
    files = {f"texts/{name}": b"\0\xff" for name in SIDE_FILES} | {f"texts/{name}": name.encode() for name in DOCUMENTS}
    for name, content in files.items():
        fsspec.filesystem("file", auto_mkdir=True).pipe_file(tmp_path / name, content)
    (tmp_path / "a.zip").write_bytes(zipped(files))
    location = {
        "disk": f"{tmp_path}/texts{pattern}",
        "url": f"{tmp_path.as_uri()}/texts{pattern}",
        "zip": f"zip://texts{pattern}::{tmp_path}/a.zip",
    }[place]
    with caplog.at_level(logging.INFO, "workings"):
        assert list(wk.Corpus(location)) == DOCUMENTS
    assert "side files, such as" in caplog.text


def test_a_hidden_document_is_warned_of_and_can_be_named(tmp_path, caplog):
    for name in (".notes.txt", "a.txt", "_SUCCESS"):
        (tmp_path / name).write_text(name)
    assert list(wk.Corpus(tmp_path)) == ["a.txt"]
    assert "1 hidden file: " in caplog.text and ".notes.txt" in caplog.text
    assert list(wk.Corpus(f"{tmp_path}/.*", tmp_path / "_SUCCESS")) == [".notes.txt", "_SUCCESS"]


def test_our_outputs_are_known_by_their_content(tmp_path):
    vectors = wk.Vectors.from_vectors({"tea": [1, 0], "coffee": [1, 0.1], "rain": [0, 1]})
    for name in ("v.vec", "v.bin", "v.glove", "v.wk", "v.vec.gz"):
        vectors.export(tmp_path / name)
    for name in ("p.png", "p.svg", "p.html"):
        vectors.plot(["tea", "rain"]).save(tmp_path / name)
    wk.Tokenizer.train(prose(20)).export(tmp_path / "t.tiktoken")
    wk.Tokenizer.train(prose(20), algorithm="sp-bpe").export(tmp_path / "t.model")
    texts = [tmp_path / f"text{suffix}" for suffix in (".arpa", ".bin", ".glove", ".model", ".npy", ".vec", ".wk")]
    for path in texts:
        path.write_text("Some words.\n")
    assert [source.location for source in find_sources(tmp_path)] == list(map(str, texts))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.HTML", b"<p>Hello", "web page.*\n.*--input-format text"),
        ("a.html.gz", gzip.compress(b"<p>Hello"), "web page"),
        ("download.csv", b"\xef\xbb\xbf\n<!DOCTYPE html>", "web page"),
        ("a.txt", rb"{\rtf1\ansi Hello}", "RTF"),
        ("a.pdf", b"", "PDF"),
        ("paper", b"%PDF-1.7\n", "PDF"),
        ("a.docx", zipped({}), "Word"),
        ("a.odt", zipped({}), "OpenDocument"),
        ("a.epub", zipped({}), "e-book"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel.*\n.*xlsx"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
        ("a.zip", zipped(MEMBERS), r"ZIP.*\n.*zip://\*\*::.*a\.zip"),
        ("a.tar.gz", gzip.compress(tarred(MEMBERS)), "tar archive"),
        ("backup", tarred(MEMBERS), "tar archive"),
        ("a.txt", gzip.compress(b"Hello"), "compressed"),
        ("scan.png", b"\x89PNG\r\n\x1a\n", "image"),
        ("a.bin", bytes(100), "binary"),
        ("~$book.xlsx", b"\x02me\0\0", "side file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_text_is_named_for_what_it_is(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    [source] = find_sources(tmp_path / name if name.startswith("~") else tmp_path)
    with pytest.raises(wk.FormatError, match=message):
        source.require_readable()


def test_text_is_not_taken_for_anything_else(tmp_path):
    openings = ["PK is a film", "%PDF is a format", "BZh", "GIF89a is old", "ID3 tags", "PAR1", "<b>Bold</b>", "RIFF"]
    contents = [text.encode(encoding) for text in openings for encoding in ("utf-8", "utf-16", "utf-32")]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    (tmp_path / "spam.txt").write_text("<html>Buy now")
    assert [source.require_readable() for source in find_sources(tmp_path)] == [None] * (len(contents) + 1)


@pytest.mark.parametrize(
    ("url", "texts"),
    [
        ("zip://a.txt::t.zip", ["one"]),
        ("zip://b/c.jsonl.gz::t.zip", ["two"]),
        ("zip://b::t.zip", ["two", "three"]),
        ("zip://::t.zip", ["one", "two", "three"]),
        ("zip://**/*.txt::*.zip", ["one", "three"]),
        ("zip://*.txt::http://me:pw@{host}/t.zip?key=1", ["one"]),
        ("zip://b/*::simplecache::http://{host}/t.zip", ["two", "three"]),
        ("tar://*.txt::t.tar", ["one"]),
        ("tar://**::t.tgz", ["one", "two", "three"]),
        ("tar://b/d.txt::http://{host}/t.tar.gz", ["three"]),
        ("zip://a.txt::tar://t.zip::nested.tar", ["one"]),
        ("simplecache::http://{host}/c.jsonl.gz?key=1", ["two"]),
        ("simplecache::zip://b/*.gz::t.zip", ["two"]),
    ],
)
def test_chained_urls(url, texts, host):
    Path("t.zip").write_bytes(zipped(MEMBERS))
    Path("t.tar").write_bytes(tarred(MEMBERS))
    for name in ("t.tgz", "t.tar.gz"):
        Path(name).write_bytes(gzip.compress(tarred(MEMBERS)))
    Path("nested.tar").write_bytes(tarred({"t.zip": zipped(MEMBERS)}))
    Path("c.jsonl.gz").write_bytes(MEMBERS["b/c.jsonl.gz"])
    assert list(wk.Corpus(url.format(host=host))) == texts


def test_parquet_in_an_archive(tmp_path):
    parquet.write_table(pa.table({"text": ["one"]}), table := io.BytesIO())
    (tmp_path / "t.zip").write_bytes(zipped({"a.parquet": table.getvalue()}))
    assert list(wk.Corpus(f"zip://*::{tmp_path}/t.zip")) == ["one"]


def test_an_archive_of_many_files_is_opened_once_and_a_new_one_again(tmp_path):
    for count in (3000, 2):
        files = {f"{number:04}.txt": b"%d" % number for number in reversed(range(count))}
        (tmp_path / "t.tgz").write_bytes(gzip.compress(tarred(files)))
        assert list(wk.Corpus(f"tar://*::{tmp_path}/t.tgz")) == list(map(str, range(count)))


@pytest.mark.parametrize(
    ("scheme", "content"), [("zip", zipped(MEMBERS)[:-30]), ("tar", tarred(MEMBERS)[:1100])], ids=["zip", "tar"]
)
def test_a_cut_archive_is_refused(scheme, content, tmp_path):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(wk.FormatError, match="cannot be read to its end"):
        wk.Corpus(f"{scheme}://*::{tmp_path}/t")


def test_a_chain_knows_its_file_on_disk_and_can_travel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.zip").write_bytes(zipped(MEMBERS))
    [source] = find_sources("zip://a.txt::t.zip")
    assert (source.name, source.file_on_disk) == ("t.zip/a.txt", "t.zip")
    assert Path(Source(f"zip://a.txt::{tmp_path.as_uri()}/t.zip").file_on_disk) == tmp_path / "t.zip"
    sent = pickle.dumps(source.absolute())
    monkeypatch.chdir(tmp_path.parent)
    with pickle.loads(sent).open() as (stream, _):
        assert stream.read() == b"one\n"


def test_shards_of_an_archive_are_named_by_its_files(host, run):
    Path("t.zip").write_bytes(zipped(MEMBERS))
    wk.Tokenizer.train(["one two three"]).save("t.wk")
    outcome = run("tokenizer", "encode", "t.wk", f"zip://**::http://me:secret@{host}/t.zip?key=secret", "-o", "out/")
    assert outcome.status == 0 and all(Path("out", name).exists() for name in ("a.npy", "b/c.npy", "b/d.npy"))
    written = [(path, path.read_bytes()) for path in Path("out").rglob("*") if path.is_file()]
    assert "secret" not in str((outcome, written))


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("https://me:secret@host:8080/a.txt?key=secret#secret", "https://host:8080/a.txt"),
        ("https://secret@host/a@b.txt", "https://host/a@b.txt"),
        ("https://host?mail=a@secret&key=secret", "https://host"),
        ("ftp://me@work:p@secret@host/a.txt", "ftp://host/a.txt"),
        ("s3://key:se/cr?e t@bucket/a.txt", "s3://bucket/a.txt"),
        ("http://[::1]:80/a@b?secret", "http://[::1]:80/a@b"),
        ("http://host/my file.txt?key=secret", "http://host/my file.txt"),
        ("http:/me:secret@host/a.txt?key=secret", "http:/host/a.txt"),
        ("zip://a@b?.txt::HTTP://me:secret@host/t.zip?secret", "zip://a@b?.txt::HTTP://host/t.zip"),
        ("hf://datasets/me/texts@main/a.txt", "hf://datasets/me/texts@main/a.txt"),
        ("C:/me@work/why?.txt", "C:/me@work/why?.txt"),
    ],
)
def test_secrets_are_hidden_wherever_a_url_stands(url, public, caplog):
    assert public_url(url) == public
    assert str(wk.FormatError(url, "it is bad", "")) == f"{public}: it is bad."
    assert str(wk.UsageError(f"there is no '{url}'", f"Try {url}.")) == f"there is no '{public}'.\nTry {public}."
    log.warning("%s, line 3", url)
    assert caplog.messages == [f"{public}, line 3"]


@pytest.mark.parametrize("piece", ["a", "ab://", "ab://c:", "?a", "ab://c ", "."])
def test_a_long_message_takes_no_long_search(piece):
    assert without_secrets(f"http://a?b=secret {piece * 20_000}").startswith(f"http://a {piece}")


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("vectors eval v.wk {}/pairs.txt{} --json", 0),
        ("vectors eval v.wk {}/words.txt{}", 2),
        ("vectors eval v.wk zip://missing.txt::{}/t.zip{}", 2),
        ("vectors eval v.wk simplecache::{}/missing.txt{}", 2),
        ("vectors retrofit v.wk {}/pairs.txt{} -o new.wk --json", 0),
        ("info {}/v.wk{}", 2),
        ("corpus stats zip://*::{}/words.txt{}", 2),
    ],
)
def test_no_command_shows_a_secret(command, status, host, run):
    wk.Vectors.from_vectors({"tea": [1, 0], "coffee": [1, 0.1], "rain": [0, 1]}).save("v.wk")
    Path("pairs.txt").write_text("tea coffee 9\ntea rain 1\ncoffee rain 2\n")
    Path("words.txt").write_text("tea\n")
    Path("t.zip").write_bytes(zipped(MEMBERS))
    outcome = run(*command.format(f"http://me:secret@{host}", "?key=secret").split())
    assert outcome.status == status and "secret" not in outcome.out + outcome.err
    assert not any(b"secret" in path.read_bytes() for path in Path().iterdir())
    if "eval" in command and not status:
        assert json.loads(outcome.out)["file"] == f"http://{host}/pairs.txt"


def test_a_mistyped_command_shows_no_secret(run):
    outcome = run("lm", "train", "a.txt", "--order", "http://me:secret@127.0.0.1/a?key=secret", "-o", "m.wk")
    assert "http://127.0.0.1/a" in outcome.err and "secret" not in outcome.err


def test_an_archive_is_not_replaced_by_what_is_made_from_it(run):
    Path("t.zip").write_bytes(zipped(MEMBERS))
    assert "is an input" in run("lm", "train", "zip://a.txt::t.zip", "-o", "t.zip").err
    assert Path("t.zip").read_bytes()[:2] == b"PK"


def test_markup_is_refused_at_once_unless_it_is_wanted(tmp_path):
    (tmp_path / "a.html").write_text("<p>Hello")
    with pytest.raises(wk.FormatError, match="web page"):
        wk.Corpus(tmp_path)
    assert list(wk.Corpus(tmp_path, input_format="text")) == ["<p>Hello"]
