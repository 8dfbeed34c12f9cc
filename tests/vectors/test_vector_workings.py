from pathlib import Path

import numpy as np
import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.core.errors import FalseWorkingError
from workings.vectors import step_working
from workings.vectors.exhibit import NeighborsExhibit

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"
COFFEE = {"coffee": [35, 0, 11, 0], "tea": [1, 17, 4, 0], "none": [0, 0, 0, 0]}, ["beans", "bubble", "cocoa", "taxi"]


def every_working(model, words):
    yield model.explain(words[0])
    yield model.explain(*words[:2])
    yield model.explain(*words[:4], show="odd-one-out")
    yield model.explain(words[0], show="lookup")
    if len(model) > 3:
        yield model.explain(*words[:3])
    if model.space.cooccurrences is not None:
        yield model.explain(words[0], (model.space.columns or words)[1], show="ppmi")
    if model.space.cooccurrences is not None or "objective" in model.card.settings:
        yield model.explain(words[0], show="contexts")
        yield model.explain(*words[:2], show="contexts", base=2)
    if "objective" in model.card.settings:
        yield model.explain(*words[:2], show="step")
        yield model.explain(*words[:3], show="step", noise=words[:1], rate=1)


@pytest.mark.parametrize("path", sorted(SAVED.glob("vectors-*.wk")), ids=lambda path: path.stem)
def test_a_saved_model_proves_each_working(path):
    model = wk.load(path)
    for working in every_working(model, (model.words * 2)[:4]):
        assert_proves_itself(working, 10)
    assert model.explain("").check().results == 0


@pytest.mark.parametrize("seed", range(24))
def test_any_vectors_prove_each_working(seed):
    random = np.random.default_rng(seed)
    words = ["чай", "茶", *"abcdefghij"][: random.choice([4, 12])]
    shape = 2, len(words), random.choice([1, 2, 3, 20])
    inputs, outputs = random.integers(-3, 4, shape) * random.choice([0.01, 0.1, 1, 30], (2, 1, 1))
    model = wk.Vectors.from_vectors(dict(zip(words, inputs, strict=True)), dict(zip(words, outputs, strict=True)))
    for working in every_working(model, words):
        assert working.check().results


def test_a_foreign_file_proves_its_workings(tmp_path):
    wk.load(SAVED / "vectors-skip-gram.wk").export(tmp_path / "vectors.bin")
    model = wk.Vectors.from_file(tmp_path / "vectors.bin")
    for working in every_working(model, model.words):
        assert_proves_itself(working, 10)


def test_a_word_that_was_never_counted_proves_its_workings():
    for working in every_working(wk.Vectors.from_counts(*COFFEE), ["none", "tea", "coffee"]):
        assert working.check().results


@pytest.mark.parametrize("name", ["skip-gram", "ppmi", "given"])
def test_the_exhibit_proves_itself(name):
    model = wk.load(SAVED / f"vectors-{name}.wk")
    exhibit = NeighborsExhibit(model)
    assert_proves_itself(exhibit.explain(" ".join(model.words[:9])), 10)
    assert exhibit.explain("").check().results == 0


def test_a_clipped_cell_shows_its_pmi_and_no_idle_term():
    text = wk.Vectors.from_counts(*COFFEE).explain("tea", "beans", show="ppmi").render()
    assert "PPMI = max(0, -3.54189) = 0" in text
    assert "^" not in text
    assert "log2(1)" not in text


def test_independent_counts_have_no_ppmi():
    counts = {f"w{n}": [n * m for m in (1, 3, 7, 11, 27)] for n in range(1, 30)}
    assert not wk.Vectors.from_counts(counts, list("abcde")).matrix.toarray().any()


def test_the_check_holds_the_step_to_the_trainer(monkeypatch):
    descend = step_working._descend
    monkeypatch.setattr(step_working, "_descend", lambda *arguments: descend(*arguments[:-1], 0.11))
    model = wk.Vectors.from_vectors({"a": [1, 2], "b": [0, 1]}, {"a": [1, 0], "b": [1, -1]})
    with pytest.raises(FalseWorkingError, match="in training"):
        model.explain("a b", show="step", noise=["a"], rate=0.1).check()
