import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from samples import labelled, prose

import workings as wk

FOLDER = Path(__file__).parent.parent / "examples"


@pytest.fixture
def example(tmp_path, capsys):
    """Runs one on files with the given lines, and returns the words of each line that it prints."""

    def example(name, *corpora, **options):
        paths = [tmp_path / f"{number}.txt" for number in range(len(corpora))]
        for path, lines in zip(paths, corpora, strict=True):
            path.write_text("\n".join(lines), "utf-8")
        runpy.run_path(str(FOLDER / f"{name}.py"))["main"](*paths, **options)
        return [line.split() for line in capsys.readouterr().out.splitlines() if line]

    return example


def test_training_entropy(example):
    rows = example("training_entropy", prose(60), prose(10, seed=1))
    assert all(float(unsmoothed) <= float(smoothed) for unsmoothed, smoothed in zip(rows[2], rows[5], strict=True))
    assert rows[8][-1] == "inf"


def test_pick_in_domain(example):
    rows = example("pick_in_domain", [text for text in prose(150, seed=1) if "soup" in text], prose(600))
    assert float(rows[2][1]) < float(rows[0][1])


def fasttext_lines(count, seed=0):
    return [f"__label__{label} {text}" for text, label in zip(*labelled(count, seed), strict=True)]


def test_dot_products_and_pmi(example):
    _, short, _, long = example("dot_products_and_pmi", prose(600))
    assert float(long[1]) > max(float(short[1]), 0.8)


def test_two_runs(example):
    products, vectors, rotated = (float(row[0]) for row in example("two_runs", prose(600, rare_words=0)))
    assert min(products, rotated) > 0.9 > 0.6 > vectors


def test_typos(example):
    _, words, _, characters, repaired = example("typos", fasttext_lines(300), fasttext_lines(300, seed=1))
    assert float(words[-1]) < min(float(characters[-1]), float(repaired[-1]))


def test_embeddings_by_task(example):
    assert float(example("embeddings_by_task", fasttext_lines(300))[-1][-1]) < 2


def test_perceptron_boundary(example, tmp_path):
    rows = example("perceptron_boundary", plot=tmp_path / "plot.png")
    for _, descent, perceptron, *_ in (rows[:5], rows[5:]):
        assert descent[1:4] == perceptron[1:4]
    assert rows[2][-1] == "0" != rows[7][-1] and (tmp_path / "plot.png").exists()


def test_them_help_we(example):
    assert [float(row[-1]) for row in example("them_help_we")[1:]] == pytest.approx(
        [1 / 32, 1 / 18, 1 / 18, 0], rel=0.01
    )


def test_cheerful_ending(example):
    rows = example("cheerful_ending", fasttext_lines(150), options={"dim": 8, "epochs": 1})
    assert [row[0] for row in rows[1:]] == ["naive-bayes", "dan", "rnn", "transformer"]
    assert rows[1][2] == rows[1][3] and rows[2][2] == rows[2][3]  # neither sees the order


def test_frozen_embeddings(example, tmp_path):
    wk.Vectors.train(prose(), dim=16).save(tmp_path / "vectors.wk")
    rows = example("frozen_embeddings", fasttext_lines(300), fasttext_lines(100, 1), vectors=tmp_path / "vectors.wk")
    assert float(rows[3][-1]) > float(rows[1][-1]) and float(rows[3][-2]) == 0 < float(rows[4][-2])


def test_shared_layers(example):
    rows = example("shared_layers", prose(40), prose(5, seed=1), options={"dim": 8, "epochs": 1})
    one, shared, separate = (int(row[2].replace(",", "")) for row in rows[1:])
    assert one == shared == separate - 3 * 872


def test_masking(example):
    rows = example("masking", prose(40), prose(3, seed=1), options={"dim": 8, "epochs": 1})
    assert len({row[-1] for row in rows[1:]}) > 2


def test_the_tour_draws_every_family(tmp_path):
    notebook = nbformat.read(FOLDER / "tour.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, *cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    assert len(cells) == 9 and all("text/html" in cell.outputs[-1]["data"] for cell in cells)
