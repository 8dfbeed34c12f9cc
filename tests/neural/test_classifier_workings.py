from pathlib import Path

import pytest
from proofs import assert_proves_itself
from samples import labelled

import workings as wk


@pytest.mark.parametrize("name", ["dan", "rnn", "transformer"])
def test_a_networks_decision_proves_itself(name):
    model = wk.load(Path(__file__).parents[1] / "fixtures" / "format1" / f"classifier-{name}.wk")
    for text in ("The cold soup tastes of snow", "qqq", "雨 が 降る", "cold soup " * 200):
        working = model.explain(text)
        assert working.result == model.predict(text)
        assert_proves_itself(working, changes=10)
    assert model.explain("").check().results == 1


def test_of_a_long_text_the_part_with_the_largest_lead_is_shown():
    model = wk.Classifier.train(*labelled(200), algorithm="dan", dim=16, context=10)
    working = model.explain("soup bread " * 4 + "snow storm " * 50)
    assert_proves_itself(working)
    shown = working.render()
    assert "read in 14 parts" in shown and "soup" not in shown.partition("\n\n")[2]
