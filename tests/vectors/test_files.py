import gzip
import json
import xml.dom.minidom

import numpy as np
import pytest
from gensim.models import KeyedVectors

import workings as wk

WORDS, MATRIX = ["the", "Café", "7", "中文", "a\xa0b"], np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)


@pytest.fixture
def load(tmp_path):
    def load(content, name="v.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return wk.load(tmp_path / name)

    return load


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.bz2", "v.w2v", "glove.txt"])
def test_gensims_files_load_exactly(name, tmp_path):
    """Includes the file without a header."""
    peer = KeyedVectors(4)
    peer.add_vectors(WORDS, MATRIX)
    peer.save_word2vec_format(
        str(tmp_path / name), binary=".bin" in name or "w2v" in name, write_header="glove" not in name
    )
    model = wk.load(tmp_path / name)
    for again in ("again.glove", "again.bin.xz", "again.wk"):
        model.export(tmp_path / again)
        model = wk.load(tmp_path / again)
        assert model.words == WORDS
        np.testing.assert_array_equal(model.matrix, MATRIX)
    assert model.odd_one_out(WORDS)[0].word == peer.doesnt_match(WORDS)


def test_text_as_other_tools_write_it(load):
    for text in ("\ufeff2 2 \r\n. . . 1 -2e0 \r\n\r\n1 0.5 3 \r\n", ". . .\t1\t-2\n1\t.5\t3"):
        model = load(text)
        assert (model.words, model.matrix.tolist()) == ([". . .", "1"], [[1, -2], [0.5, 3]])
    assert load("2 2\ra 1 2\rb 3 4\r").words == ["a", "b"]
    assert load("3 1.5\n4 2").words == ["3", "4"]


def test_a_word_cut_in_mid_character(load, caplog):
    rows = zip([b"one", "two中".encode()[:-1], b"three", b"one"], MATRIX, strict=False)
    model = load(b"4 4\n" + b"".join(word + b" " + row.tobytes() for word, row in rows), "v.bin")
    np.testing.assert_array_equal(model[["one", "three"]], MATRIX[[0, 2]])
    assert r"entry 2, “two\xe4\xb8”" in caplog.text and "repeat a word, such as “one”" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\na 1 2\nb 3 4\n", "counts 3 vectors, and it has 2"),
        ("a 1 2\nb 3\n", "line 2"),
        ("a 1 2\nb 3 4 5\n", "line 2"),
        ("2 2\na 1 2\nb nan 4\n", "line 3"),
        (b"2 4\na " + MATRIX[0].tobytes() + b"b " + MATRIX[1].tobytes()[:-1], "middle of a vector"),
        ("", "not a model"),
        ((793712314).to_bytes(4, "little"), "fastText"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message, load):
    with pytest.raises(wk.FormatError, match=message):
        load(content)


@pytest.mark.parametrize("header", ["", "5 4\n"])
@pytest.mark.parametrize("style", ["{:.6f}", "{:.2f}", "{:.5g}", "{:.9g}", "{:.4e}", "{!s}"])
@pytest.mark.parametrize("last", [0.123456789, -1.23456789e-5])
def test_a_file_cut_anywhere_in_its_last_line_is_refused(header, style, last, load):
    matrix = MATRIX.copy()
    matrix[0, 0], matrix[-1, -1] = 2.5e-7, last
    lines = [" ".join([f"w{n}", *map(style.format, row)]) for n, row in enumerate(matrix)]
    whole = header + "\n".join(lines)
    for lost in range(1, len(lines[-1])):
        with pytest.raises(wk.FormatError):
            load(whole[:-lost])
    assert len(load(whole + "\n")) == len(load(whole + " ")) == 5


@pytest.mark.parametrize("rows", ["a 0.50 -1.25\nb 10.00 0.75", "a 0.012345 0.5\nb -1.2345 0.00075001", "a 1 0\nb 0 1"])
def test_a_last_number_as_long_as_the_others_needs_no_line_break(rows, load):
    assert load(f"2 2\n{rows}")["b"][1] == np.float32(rows.split()[-1])


def test_outliers(tmp_path):
    model = wk.Vectors.from_vectors({"a": (1, 0), "b": (1, 0.2), "c": (1, 0.6), "far": (0, 1), "near": (1, 0.25)})
    (tmp_path / "o.csv").write_text("Category;Members;Outliers\nx;A b c lost;far near far_far lost\n")
    result = model.evaluate(tmp_path / "o.csv")
    assert (result.score, result.coverage, result.details["outlier_position"]) == pytest.approx((2 / 3, 3 / 4, 2 / 3))


def test_a_rotated_space_is_found_without_the_test_pairs(run, tmp_path):
    rng = np.random.default_rng(0)
    matrix, rotation = rng.normal(size=(200, 8)), np.linalg.qr(rng.normal(size=(8, 8)))[0]
    for name, vectors in {"e": matrix, "f": matrix @ rotation + rng.normal(size=matrix.shape) / 30}.items():
        wk.Vectors.from_vectors({f"{name}{n}": row for n, row in enumerate(vectors)}).save(f"{name}.wk")
    for name, numbers in {"train.tsv": range(60), "test.tsv": range(50, 210)}.items():
        (tmp_path / name).write_text("".join(f"e{n}\tf{n}\n" for n in numbers))
    outcome = run(
        "vectors",
        "retrofit",
        "e.wk",
        "train.tsv",
        "--target",
        "f.wk",
        "--test",
        "test.tsv",
        "--induce",
        200,
        "-o",
        "o.wk",
        "--json",
    )
    scores = json.loads(outcome.out)["scores"]
    assert (scores["dictionary_pairs"], scores["test_coverage"]) == (
        50,
        150 / 160,
    ) and "Left out 10 pairs" in outcome.err
    assert scores["test_before"]["precision_at_5"] < 0.2 and scores["test_after"]["precision_at_1"] == 1


def test_debiasing_says_what_still_clusters(run, tmp_path):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(300, 6)) / 10 + np.outer(rng.choice([-1, 1], 300), [1, 1, 0, 0, 0, 0])
    wk.Vectors.from_vectors(
        {"she": [1, 0, 1, 0, 0, 0], "he": [-1, 0, 1, 0, 0, 0]} | {f"w{n}": row for n, row in enumerate(matrix)}
    ).save("m.wk")
    (tmp_path / "pairs.json.gz").write_bytes(gzip.compress(b'[["She", "He"], ["gal", "guy"]]'))
    outcome = run("vectors", "debias", "m.wk", "--pairs", "pairs.json.gz", "-o", "d.wk", "--json")
    scores = json.loads(outcome.out)["scores"]
    assert scores["direct_bias_after"] < 1e-6 < 0.6 < scores["direct_bias_before"]
    assert scores["cluster_accuracy_after"] == 1 and "no cure" in outcome.err


@pytest.mark.parametrize("size", [1, 3, 60])
def test_a_map_keeps_its_labels_as_text(size, run, tmp_path):
    words = [f"<b>$\\x{n}$" for n in range(size)]
    wk.Vectors.from_vectors(dict(zip(words, np.random.default_rng(0).normal(size=(size, 5)), strict=True))).save("m.wk")
    assert [run("vectors", "plot", "m.wk", "-o", f"map.{kind}").status for kind in ("svg", "png", "html")] == [0, 0, 0]
    labels = {node.firstChild.data for node in xml.dom.minidom.parse("map.svg").getElementsByTagName("text")}
    assert labels <= set(words) and len(labels) > size / 2
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG") and "<b>" not in (
        tmp_path / "map.html"
    ).read_text("utf-8")


@pytest.mark.parametrize("words", [["route 66", "the", "web 2.0", "1 2 3"], ["the", "apollo 11"], ["route 66"]])
def test_a_word_can_end_in_a_number_under_a_header(words, tmp_path):
    peer = KeyedVectors(4)
    peer.add_vectors(words, MATRIX[: len(words)])
    peer.save_word2vec_format(str(tmp_path / "v.txt"))
    model = wk.load(tmp_path / "v.txt")
    assert model.words == words
    np.testing.assert_array_equal(model[words], peer.vectors)


@pytest.mark.parametrize("rows", ["a 1 2 3\nb 4 5 6", "a 0.5 0.1 0.2\nb 0.3 0.1 0.2", "a 1 2\nb 0.12345 0.5 0.25"])
def test_a_number_too_many_is_not_taken_into_the_word(rows, load):
    with pytest.raises(wk.FormatError, match="more numbers than the 2 that the header gives"):
        load(f"2 2\n{rows}\n")
