import runpy
from pathlib import Path

import pytest
from samples import prose

FOLDER = Path(__file__).parent.parent / "examples"


@pytest.fixture
def example(tmp_path, capsys):
    """Runs one on files with the given lines, and returns the words of each line that it prints."""

    def example(name, *corpora):
        paths = [tmp_path / f"{number}.txt" for number in range(len(corpora))]
        for path, lines in zip(paths, corpora, strict=True):
            path.write_text("\n".join(lines), "utf-8")
        runpy.run_path(str(FOLDER / f"{name}.py"))["main"](*paths)
        return [line.split() for line in capsys.readouterr().out.splitlines() if line]

    return example


def test_training_entropy(example):
    rows = example("training_entropy", prose(60), prose(10, seed=1))
    assert all(float(unsmoothed) <= float(smoothed) for unsmoothed, smoothed in zip(rows[2], rows[5], strict=True))
    assert rows[8][-1] == "inf"


def test_pick_in_domain(example):
    rows = example("pick_in_domain", [text for text in prose(150, seed=1) if "soup" in text], prose(600))
    assert float(rows[2][1]) < float(rows[0][1])
