from pathlib import Path

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.explain.steps import Arcs, Formula, Section, Table, expressions_in, flattened
from workings.parser.settings import ALGORITHMS

SETTINGS = [*({"algorithm": name} for name in ALGORITHMS), {"beam": 1}, {"algorithm": "arc-hybrid", "beam": 1}]
RELEASED = sorted((Path(__file__).parents[1] / "fixtures/format1").glob("parser-*.wk"))
TEXT = "The cat liked the dog in the park."


@pytest.fixture(scope="module", params=SETTINGS, ids=str)
def parser(request, small_treebank):
    return wk.Parser.train(wk.read_treebank(small_treebank[0])[:60], epochs=2, **request.param)


def sections_in(steps):
    for step in steps:
        if isinstance(step, Section):
            yield step
            yield from sections_in(step.steps)


def test_a_parse_proves_itself(parser):
    assert_proves_itself(parser.explain(TEXT), changes=10)


@pytest.mark.parametrize("text", ["", "cat", "zzz qqq", "Кот видел 狗 ☃ .", "It rains. We sing.", "the dog " * 8])
def test_odd_texts_check(parser, text):
    working = parser.explain(text)
    assert bool(working.check().results) == bool(text) and working.answer and working.render()


@pytest.mark.parametrize("path", RELEASED[1:3], ids=lambda path: path.stem)
def test_a_very_long_sentence_checks(path):
    working = wk.load(path).explain(wk.Sentence.of(["the", "cat", "liked"] * 35))
    assert working.check().results > 3 * 105 and len(working.render().splitlines()) < 900


def test_the_runner_up_is_another_tree(parser):
    working = parser.explain(TEXT)
    [section] = [section for section in sections_in(working.steps) if section.title == "The runner-up"]
    [other] = [step for step in section.steps if isinstance(step, Arcs)]
    assert list(other.heads) != working.result[0].heads and "runner-up" in working.answer


def test_a_close_call_shows_what_its_features_see(parser):
    working = parser.explain(wk.Sentence.of(["zzz", "the", "the", "liked", "in", "qqq"]))
    tables = [step for step in flattened(working.steps) if isinstance(step, Table) and "sees" in step.columns]
    assert any(set(row[1].split()) & {"the", "DET", "liked", "VERB", "in", "ADP"} for t in tables for row in t.rows)


def test_lowered_arcs_are_derived(parser, small_treebank):
    crossing = [sentence for sentence in wk.read_treebank(small_treebank[1]) if not wk.is_projective(sentence.heads)]
    working = parser.explain(crossing[0])
    assert working.check() and not wk.is_projective(working.result.heads)
    assert ("then moved" in working.render()) == (parser.card.settings["algorithm"] != "chu-liu-edmonds")


def test_the_totals_are_the_sums_of_the_moves_taken():
    working = wk.load(RELEASED[1]).explain(TEXT)
    [table] = [step for step in flattened(working.steps) if isinstance(step, Table) and "stack" in step.columns]
    values = table.values()
    assert len(values) == 2 * 9 - 1 and "SH: shift" in working.render()
    assert sum(values[r][c] for r, c in table.marked) == pytest.approx(values[-1][table.columns.index("total")])


def test_many_roots_and_one_label():
    sentences = [wk.Sentence.of(["a", "b", "c"], upos="XYZ", head=[0, 0, 2])] * 5
    working = wk.Parser.train(sentences, algorithm="eisner", single_root=False).explain(sentences[0])
    assert_proves_itself(working, changes=10)
    assert [
        item.value
        for item in expressions_in(working.steps)
        if isinstance(item, Formula) and item.name == "trees searched"
    ] == [12]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_released_models_prove_themselves(path):
    assert_proves_itself(wk.load(path).explain(TEXT), changes=5)


def test_the_key_names_what_margins_are_divided_by():
    working = wk.load(RELEASED[1]).explain(TEXT)
    text = " ".join(working.render().split())
    formulas = [item for item in expressions_in(working.steps) if isinstance(item, Formula)]
    [of_moves], [of_labels] = (
        {formula.expression.operands[1].value for formula in formulas if formula.name.startswith(name)}
        for name in ("margin over", "label margin")
    )
    assert f"a lead divided by {of_moves}," in text and f"a label's lead divided by those {of_labels}" in text


@pytest.mark.parametrize("text", [TEXT, "Astronomers saw stars with ears", "the dog " * 8])
def test_rows_of_the_last_beam_are_told_apart(text):
    steps = flattened(wk.load(RELEASED[1]).explain(text).steps)
    [table] = [step for step in steps if isinstance(step, Table) and step.caption == "The last beam"]
    differences = [row[-1] for row in table.rows if not row[-1].startswith("the same tree as #")]
    assert len(set(differences)) == len(differences) > 1
