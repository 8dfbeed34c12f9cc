"""What holds for every algorithm of every family. The families' declarations say which there are."""

import gzip
import json
import pickle
import pkgutil
import textwrap

import numpy as np
import pytest
from contract_cases import CASES
from proofs import assert_proves_itself
from safetensors import safe_open
from samples import prose

import workings as wk
from workings.core.families import families
from workings.web.exhibits import open_exhibits


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param].with_settings_made()


@pytest.fixture(scope="module")
def model(case):
    return case.train(case.usage.corpus())


@pytest.fixture
def saved(tmp_path):
    def saved(model):
        model.save(tmp_path / "model.wk")
        return (tmp_path / "model.wk").read_bytes()

    return saved


def test_the_model_is_of_a_declared_class_and_names_its_algorithm(case, model):
    assert model.kind == case.kind
    assert type(model) is pkgutil.resolve_name(families()[case.kind].classes[model.variant or model.kind])
    if "algorithm" in case.settings:
        assert model.card.settings["algorithm"] == case.settings["algorithm"]


def test_the_explorer_shows_a_working(case, model, saved, tmp_path):
    saved(model)
    [exhibit] = open_exhibits([tmp_path]).values()
    assert exhibit.explain(case.usage.inputs[0]).steps


def test_a_loaded_model_answers_and_saves_the_same(case, model, saved, tmp_path):
    content, usage = saved(model), case.usage
    loaded = wk.load(tmp_path / "model.wk")
    assert type(loaded) is type(model)
    assert usage.predict(loaded, usage.inputs) == usage.predict(model, usage.inputs)
    assert loaded.info() == model.info()
    assert saved(loaded) == content


def test_safetensors_opens_the_file(model, saved, tmp_path):
    saved(model)
    arrays = model.pack().arrays
    with safe_open(tmp_path / "model.wk", "numpy") as file:
        assert json.loads(file.metadata()["workings"])["model"]["kind"] == model.kind
        assert set(file.keys()) == set(arrays)
        for name, array in arrays.items():
            np.testing.assert_array_equal(file.get_tensor(name), array)


def test_the_same_text_gives_the_same_bytes_however_it_comes(case, model, saved, tmp_path):
    """That includes a generator, which can be read only once."""
    if case.usage.corpus is not prose:
        assert saved(case.train(iter(case.usage.corpus()))) == saved(model)
        return
    lines = prose()
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("\n".join(json.dumps({"text": t}) for t in lines).encode()))
    (tmp_path / "windows.txt").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    (tmp_path / "wrapped.txt").write_text("\n\n".join(textwrap.fill(line, 72) for line in lines), "utf-8")
    expected = saved(case.sourceless(model))
    for data in (
        iter(lines),
        (f"{line}\n" for line in lines),
        *(tmp_path / n for n in ("a.jsonl.gz", "windows.txt", "wrapped.txt")),
    ):
        assert saved(case.sourceless(case.train(data))) == expected, data


def test_threads_chunks_and_memory_change_nothing(case, model, saved, monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 5000)
    monkeypatch.setattr("workings.documents.chunk._WORTH_A_THREAD", 0)
    monkeypatch.setattr("workings.core.memory._half_of_what_is_free", lambda: 1)
    monkeypatch.setattr("workings.core.spill._NOT_WORTH_A_FILE", 1000)
    monkeypatch.setattr("workings.words.counting._FEWEST_WORDS_IN_A_RUN", 20)
    monkeypatch.setattr("workings.lm.windows._IDS_PER_JOB", 1000)
    monkeypatch.setattr("workings.lm.counting._SMALLEST_BLOCK", 3000)
    for threads in (1, 5) if case.only_counts else (2,):
        assert saved(case.train(case.usage.corpus(), threads=threads)) == saved(model)


def test_alone_or_in_a_batch(case, model):
    usage = case.usage
    assert usage.predict(model, iter(usage.inputs)) == [usage.predict(model, text) for text in usage.inputs]


def test_empty_input_gets_an_empty_answer_in_its_place(case, model):
    usage, text = case.usage, case.usage.inputs[0]
    before, answer, after = usage.predict(model, ["", text, ""])
    assert usage.is_empty(before) and usage.is_empty(after)
    assert answer == usage.predict(model, text)
    assert usage.predict(model, []) == []
    assert model.explain("").render()


@pytest.mark.parametrize("data", [[], ["", " \n\t"]])
def test_an_empty_corpus_is_refused(case, data):
    with pytest.raises(wk.FormatError, match="holds no text"):
        case.train(data if case.usage.corpus is prose else [])


def test_the_working_proves_the_prediction(case, model):
    for text in case.usage.inputs:
        working = model.explain(text)
        assert working.result == case.usage.explained(case.usage.predict_exactly(model, text))
        if text.strip():
            assert_proves_itself(working, changes=10)
        working.check()


def test_a_damaged_file_is_refused(model, saved, tmp_path):
    content, random = saved(model), np.random.default_rng(0)
    header = 8 + int.from_bytes(content[:8], "little")
    for place in [*random.integers(header, size=20), *random.integers(len(content), size=10), 0, len(content) - 1]:
        flipped = bytearray(content)
        flipped[place] ^= 1 << random.integers(8)
        for damaged in (flipped, content[:place], content[:place] + content[place + 1 :], content + b"\0"):
            (tmp_path / "damaged.wk").write_bytes(damaged)
            with pytest.raises(wk.FormatError, match=r"damaged|cut off|not a model"):
                wk.load(tmp_path / "damaged.wk")


def test_it_can_be_sent_to_another_process(case, model):
    usage = case.usage
    assert usage.predict(pickle.loads(pickle.dumps(model)), usage.inputs) == usage.predict(model, usage.inputs)
