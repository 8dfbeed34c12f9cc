import fasttext
import pytest
from proofs import assert_proves_itself
from samples import labelled, mixed_text

import workings as wk


def trained(folder, **options):
    texts, labels = labelled(3000)
    lines = (f"__label__{label}{len(text) % 2} {text}\n" for text, label in zip(texts, labels, strict=True))
    (folder / "train.txt").write_text("".join(lines), "utf-8")
    # With few threads, this build leaves part of its matrix unset.
    peer = fasttext.train_supervised(str(folder / "train.txt"), dim=20, thread=11, bucket=5000, verbose=0, **options)
    peer.save_model(str(folder / "model.bin"))
    return peer


@pytest.mark.parametrize("loss", ["softmax", "hs", "ns", "ova"])
@pytest.mark.parametrize("features", [{}, {"wordNgrams": 3, "minn": 1, "maxn": 4}], ids=["words", "n-grams"])
def test_predictions_are_fasttexts(tmp_path, loss, features):
    peer = trained(tmp_path, loss=loss, **features)
    model = wk.load(tmp_path / "model.bin")
    texts = [*labelled(50, seed=1)[0], *(f"café {text}".replace("\n", " ") for text in mixed_text(200))]
    model.save(tmp_path / "model.wk")
    # fastText's sigmoid is a table, and rounding can put a score at the edge of a step on either side of it.
    largest_step, at_an_edge = 1 / 128 if loss in ("ns", "ova") else 0, 0
    for ours, labels, probabilities in zip(
        wk.load(tmp_path / "model.wk").predict(texts), *peer.predict(texts, k=-1), strict=True
    ):
        expected = {label.removeprefix("__label__"): p for label, p in zip(labels, probabilities, strict=True)}
        difference = max(abs(ours.probabilities[label] - p) for label, p in expected.items())
        assert difference <= 1e-4 + largest_step
        if difference > 1e-4:
            at_an_edge += 1
        else:
            assert expected[ours.label] == max(probabilities)
    assert at_an_edge <= 2
    for text in (texts[0], "qqq", texts[-1], " ".join(texts[:50])):
        working = model.explain(text)
        assert working.result == model.predict(text)
        assert_proves_itself(working, changes=5)


def test_a_cut_file_is_refused(tmp_path):
    trained(tmp_path)
    content = (tmp_path / "model.bin").read_bytes()
    for length in (10, 100, 2000, len(content) - 1):
        (tmp_path / "cut.bin").write_bytes(content[:length])
        with pytest.raises(wk.FormatError, match="cut off"):
            wk.load(tmp_path / "cut.bin")
