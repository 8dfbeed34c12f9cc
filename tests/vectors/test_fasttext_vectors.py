"""fastText's .bin of word vectors, read and written, against fastText and gensim."""

import gzip
import struct
import tracemalloc

import fasttext
import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from proofs import assert_proves_itself
from samples import prose

import workings as wk
from workings.documents import fasttext_file

ODD_WORDS = "Çağrı İstanbul'da 日本語 naïve 🙂🙂 ﬁne e\u0301te\u0301 Cat"
UNSEEN = ["cheeses", "CAT", "çağrılar", "日本", "été", "🙂", "x", "", "two words", "<cat>", "q" * 300]
BROKEN = b"caf\xe9"


def corpus():
    return [*prose(200), *[ODD_WORDS] * 5]


def trained(folder, **options):
    (folder / "train.txt").write_bytes("\n".join(corpus()).encode() + b"\n%b __label__a\n" % BROKEN)
    # With few threads, this build leaves part of its matrix unset.
    options = {"dim": 10, "bucket": 3000, "epoch": 2, "minCount": 1, "thread": 11, "verbose": 0} | options
    fasttext.train_unsupervised(str(folder / "train.txt"), **options).save_model(str(folder / "model.bin"))
    return folder / "model.bin"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("fasttext"))


def assert_answers_as_fasttext(model, path, unseen=UNSEEN):
    peer = fasttext.load_model(str(path))
    assert model.words == peer.get_words(on_unicode_error="backslashreplace")
    words = [word for word in model.words if "\\x" not in word] + unseen
    assert np.allclose(model[words], [peer.get_word_vector(word) for word in words], atol=1e-6)
    for word in ["cat", *unseen[:1]]:
        scores, nearest = zip(*peer.get_nearest_neighbors(word, 5, on_unicode_error="backslashreplace"), strict=True)
        assert [near.score for near in model.neighbors(word, 5)] == pytest.approx(scores, abs=1e-5)
        assert [model.similarity(word, near) for near in nearest] == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"model": "cbow", "loss": "hs", "minn": 1, "maxn": 3}, {"minn": 0, "maxn": 2}])
def test_vectors_and_neighbours_are_fasttexts(options, tmp_path):
    path = trained(tmp_path, **options)
    model = wk.load(path)
    assert "</s>" in model.words
    assert_answers_as_fasttext(model, path)
    model.save(tmp_path / "model.wk")
    assert_answers_as_fasttext(wk.load(tmp_path / "model.wk"), path)
    model.export(tmp_path / "again.bin")
    assert_answers_as_fasttext(model, tmp_path / "again.bin")
    for word in ("</s>", "çağrılar", "x"):
        assert_proves_itself(model.explain(word, show="lookup"), changes=2)


def test_a_model_without_subwords_has_only_its_words(tmp_path):
    path = trained(tmp_path, minn=0, maxn=0)
    assert_answers_as_fasttext(wk.load(path), path, unseen=[])
    assert "cheeses" not in wk.load(path)


def test_a_word_that_is_not_utf8_keeps_its_vector(saved):
    model, expected = wk.load(saved), fasttext.load_model(str(saved)).get_word_vector(BROKEN)
    for spelling in ("caf\\xe9", BROKEN.decode("utf-8", "surrogateescape")):
        assert np.allclose(model[spelling], expected, atol=1e-6)


def test_version_11_and_compressed_files(saved, tmp_path):
    content = saved.read_bytes()
    (tmp_path / "old.bin").write_bytes(content[:4] + struct.pack("<i", 11) + content[8:])
    assert_answers_as_fasttext(wk.load(tmp_path / "old.bin"), tmp_path / "old.bin")
    (tmp_path / "cc.bin.gz").write_bytes(gzip.compress(content))
    assert_answers_as_fasttext(wk.load(tmp_path / "cc.bin.gz"), saved)
    (tmp_path / "cut.bin.gz").write_bytes(gzip.compress(content)[:-100])
    with pytest.raises(wk.FormatError, match="cut off"):
        wk.load(tmp_path / "cut.bin.gz")


def test_a_file_that_gensim_saved(tmp_path):
    peer = FastText([line.split() for line in corpus()], vector_size=10, bucket=3000, min_count=1, workers=1)
    save_facebook_model(peer, str(tmp_path / "gensim.bin"))
    words = [*peer.wv.index_to_key, "cheeses", "çağrılar"]
    assert np.allclose(wk.load(tmp_path / "gensim.bin")[words], peer.wv[words], atol=1e-6)


def test_a_large_file_is_mapped_and_checked_as_it_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(fasttext_file, "_SMALLEST_MAPPED", 1)
    path = trained(tmp_path, bucket=300_000)
    assert_answers_as_fasttext(wk.load(path), path)
    tracemalloc.start()
    wk.load(path).neighbors("cheeses")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 10
    own_row = wk.load(path).space.own[0].tobytes()
    (tmp_path / "nan.bin").write_bytes(path.read_bytes().replace(own_row, b"\xff" * len(own_row)))
    with pytest.raises(wk.FormatError, match=r"nan\.bin.*not finite"):
        wk.load(tmp_path / "nan.bin").neighbors("cheeses")
    damaged = wk.load(tmp_path / "nan.bin")
    assert damaged[damaged.words[1]].tolist() == wk.load(path).matrix[1].tolist()
    with pytest.raises(wk.FormatError, match=r"nan\.bin.*not finite"):
        damaged[damaged.words[0]]


def test_a_cut_or_damaged_file_is_refused_or_works(saved, tmp_path):
    content, path = saved.read_bytes(), tmp_path / "damaged.bin"
    for length in [*range(4, 130, 3), *range(130, len(content), 4001), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(wk.FormatError, match="cut off"):
            wk.load(path)
    refused = set()
    for at in range(4, 92, 4):
        for value in (-1, 0, 7, 2**31 - 1):
            path.write_bytes(content[:at] + struct.pack("<i", value) + content[at + 4 :])
            try:
                assert wk.load(path).neighbors("cat")
            except wk.FormatError:
                refused.add(at)
    assert {4, 8, 36, 40, 48, 64, 68} <= refused  # the version, dim, model, buckets, longest n-gram and two sizes


@pytest.mark.parametrize("options", [{}, {"algorithm": "cbow", "objective": "hierarchical-softmax", "buckets": 99}])
def test_fasttext_and_gensim_give_our_vectors(options, tmp_path):
    model = wk.Vectors.train(corpus(), char_ngrams=(3, 6), dim=10, epochs=2, tokenizer="whitespace", **options)
    model.export(tmp_path / "ours.bin")
    assert_answers_as_fasttext(model, tmp_path / "ours.bin")
    words = model.words + [word for word in UNSEEN if word]
    assert np.allclose(load_facebook_vectors(str(tmp_path / "ours.bin"))[words], model[words], atol=1e-6)


def test_the_format_can_be_chosen(saved, tmp_path, caplog):
    plain = wk.Vectors.train(prose(200), dim=10, epochs=2)
    plain.export(tmp_path / "plain.bin")
    assert (tmp_path / "plain.bin").read_bytes().startswith(b"%d 10\n" % len(plain))
    plain.export(tmp_path / "plain.bin", format="fasttext")
    assert_answers_as_fasttext(plain, tmp_path / "plain.bin", unseen=[])
    assert np.allclose(load_facebook_vectors(str(tmp_path / "plain.bin"))[plain.words], plain.matrix)
    wk.load(saved).export(tmp_path / "words.bin", format="binary")
    assert "vocabulary only" in caplog.text
    assert np.array_equal(wk.load(tmp_path / "words.bin").matrix, wk.load(saved).matrix)


def test_vectors_and_classifiers_are_told_apart(saved, tmp_path):
    with pytest.raises(wk.FormatError, match="word vectors, not a classifier"):
        wk.Classifier.from_fasttext(saved)
    content = saved.read_bytes()
    (tmp_path / "other.bin").write_bytes(content[:36] + struct.pack("<i", 3) + content[40:])
    with pytest.raises(wk.FormatError, match="a classifier, not word vectors"):
        wk.Vectors.from_file(tmp_path / "other.bin")
