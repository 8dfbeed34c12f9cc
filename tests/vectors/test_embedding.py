"""A vector for each text."""

import json
from collections import Counter

import fasttext
import numpy as np
import openpyxl
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from proofs import assert_proves_itself
from samples import prose

import workings as wk

CORPUS, TEXTS = prose(200), prose(20, seed=1)


@pytest.fixture(scope="module")
def vectors():
    return wk.Vectors.train(CORPUS, dim=12, epochs=2, min_count=2)


@pytest.fixture(scope="module")
def subwords():
    return wk.Vectors.train(CORPUS, dim=12, epochs=2, min_count=2, char_ngrams=(3, 5))


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("name", ["vectors", "subwords"])
def test_a_word_weighs_its_smooth_inverse_frequency(name, request):
    model, splitter = request.getfixturevalue(name), wk.Words(lowercase=True)
    counts = Counter(word for line in CORPUS for word in splitter.split(line))
    counts = Counter({word: count for word, count in counts.items() if count >= 2})
    for text, found in zip(TEXTS, model.embed(TEXTS), strict=True):
        words = [word for word in splitter.split(text) if word in model]
        weights = [0.001 / (0.001 + counts[word] / counts.total()) for word in words]
        expected = np.average([unit(model[word]) for word in words], axis=0, weights=weights)
        np.testing.assert_allclose(found, expected, atol=1e-6)
        np.testing.assert_array_equal(found, model.embed(text))


def test_equal_weights_give_gensims_mean_vector(vectors, tmp_path):
    vectors.export(tmp_path / "v.vec")
    theirs, ours = KeyedVectors.load_word2vec_format(tmp_path / "v.vec"), wk.load(tmp_path / "v.vec")
    for text in TEXTS:
        expected = theirs.get_mean_vector(wk.Words(lowercase=True).split(text))
        np.testing.assert_allclose(vectors.embed(text, weighting="equal"), expected, atol=1e-6)
        np.testing.assert_allclose(ours.embed(text), expected, atol=1e-6)


def test_equal_weights_give_fasttexts_sentence_vector(subwords, tmp_path):
    subwords.export(tmp_path / "v.bin")
    text = " ".join([*subwords.words[:9], subwords.words[20] + "ish"])
    expected = fasttext.load_model(str(tmp_path / "v.bin")).get_sentence_vector(text)
    np.testing.assert_allclose(wk.load(tmp_path / "v.bin").embed(text, weighting="equal"), expected, atol=1e-6)


def test_an_export_in_lower_case_still_knows_words_with_capitals(subwords, tmp_path):
    subwords.export(tmp_path / "v.bin")
    text = TEXTS[0].upper()
    found = wk.load(tmp_path / "v.bin").embed(text, weighting="equal")
    np.testing.assert_allclose(found, subwords.embed(text, weighting="equal"), atol=1e-6)


def test_counts_are_numbers_in_a_workbook(vectors, run, tmp_path):
    vectors.save(tmp_path / "v.wk")
    pd.DataFrame({"text": ["the qqq qqq"]}).to_excel(tmp_path / "in.xlsx", index=False)
    run("vectors", "embed", tmp_path / "v.wk", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]][2:] == [1, 2]


def test_another_tools_words_are_taken_whole_where_it_has_them():
    given = wk.Vectors.from_vectors({"don't": [1, 0, 0], "U.S.": [0, 1, 0], "tea": [0, 0, 1], "nothing": [0, 0, 0]})
    assert given.embed("DON’T (Tea), U.S. tea nothing rum").tolist() == [0.25, 0.25, 0.5]


def test_stop_words_stems_and_subword_tokens_are_as_in_training():
    splitter = wk.Words(lowercase=True, stop_words=["the"], stem="english")
    stems = wk.Vectors.train(["the cats drink", "the dogs drink"], tokenizer=splitter, dim=4)
    np.testing.assert_allclose(stems.embed("The cat"), unit(stems["cats"]), atol=1e-6)
    tokenizer = wk.Tokenizer.train(CORPUS, vocab_size=300)
    pieces = wk.Vectors.train(CORPUS, tokenizer=tokenizer, dim=4, epochs=1, min_count=1)
    expected = np.mean([unit(pieces[token.text]) for token in tokenizer.locate(CORPUS[0])], axis=0)
    np.testing.assert_allclose(pieces.embed(CORPUS[0], weighting="equal"), expected, atol=1e-6)


def test_a_text_without_known_words_is_zero(vectors):
    assert not vectors.embed(["", "  ", "qqq zzz", "\ud800"]).any()
    assert vectors.embed([]).shape == (0, 12)
    assert "“qqq”" in vectors.explain("qqq", show="embed").render()


@pytest.mark.parametrize("weighting", ["equal", "inverse-frequency"])
@pytest.mark.parametrize("name", ["vectors", "subwords"])
def test_the_working_gives_each_words_share(name, weighting, request):
    model, text = request.getfixturevalue(name), " ".join(TEXTS[:4]) + " qqq"
    working = model.explain(text, show="embed", weighting=weighting)
    np.testing.assert_allclose(working.result, model.embed(text, weighting=weighting), atol=1e-6)
    assert_proves_itself(working)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(wk.UsageError, match="without their words' counts"):
        wk.Vectors.from_vectors({"tea": [1]}).embed("tea", weighting="inverse-frequency")
    wide = wk.Vectors.train([" ".join(f"w{number}" for number in range(5000))], algorithm="ppmi")
    with pytest.raises(wk.UsageError, match="--algorithm svd"):
        wide.embed("w1")


def test_the_command_writes_numbers_records_a_matrix_and_shards(vectors, run, tmp_path):
    model, texts = tmp_path / "v.wk", [*TEXTS[:3], "", "qqq"]
    vectors.save(model)
    expected = vectors.embed(texts)
    printed = run("vectors", "embed", model, stdin="\n".join(texts) + "\n")
    np.testing.assert_allclose(np.loadtxt(printed.out.splitlines()), expected, atol=1e-7)
    assert "zeros to 1 text" in printed.err

    table = tmp_path / "texts.jsonl"
    table.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(texts)))
    for name in ("v.npy", "v.npy", "v.parquet", "v.csv", "out/"):
        run("vectors", "embed", model, table, "-o", f"{tmp_path}/{name}")
    np.testing.assert_array_equal(np.load(tmp_path / "v.npy"), expected)
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "texts.npy"), expected)
    records = pd.read_parquet(tmp_path / "v.parquet")
    assert records["id"].tolist() == list(range(5)) and records["unknown"].tolist()[-2:] == [0, 1]
    np.testing.assert_allclose(np.stack(records["vector"]), expected, atol=1e-7)
    np.testing.assert_allclose(list(map(json.loads, pd.read_csv(tmp_path / "v.csv")["vector"])), expected, atol=1e-7)
