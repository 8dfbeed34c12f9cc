"""Which cells are asked, which questions a topic gives, and how variants differ."""

import pytest

import workings as wk
from workings.teaching import catalog
from workings.teaching.asking.grids import HIDDEN

WORDS = {"kind": "edit-distance", "source": "cat", "target": "cut"}
WITHOUT_AN_END = {
    "kind": "viterbi",
    "scores": "costs",
    "words": "a b a",
    "transition": {"BOS": {"N": 10, "V": 20}, "N": {"N": 11, "V": 13}, "V": {"N": 12, "V": 15}},
    "emission": {"N": {"a": 1, "b": 9}, "V": {"a": 2, "b": 3}},
}


def cells_of(question):
    return {blank.place: blank.answer for blank in question.blanks if blank.place}


def test_the_whole_matrix_is_asked_row_by_row_but_not_its_boundary():
    [question] = wk.practice(WORDS)
    assert list(cells_of(question)) == [(row, column) for row in (1, 2, 3) for column in (2, 3, 4)]
    assert list(cells_of(question).values()) == list("012112221")
    assert [list(row[1:]) for row in question.grid.rows[:2]] == [[0, 1, 2, 3], [1, None, None, None]]


@pytest.mark.parametrize("orientation", ["rows", "columns"])
def test_a_trellis_is_asked_word_by_word(orientation):
    [question] = wk.practice(WITHOUT_AN_END | {"orientation": orientation})
    assert list(cells_of(question).values()) == ["11", "22", "31", "27", "40", "44"]


@pytest.mark.parametrize("blanks", [1, 3, [[1, 1]]])
def test_no_shown_cell_is_the_result(blanks):
    for seed in range(5):
        [question] = wk.practice(WITHOUT_AN_END | {"blanks": blanks}, seed=seed)
        assert [row[-1] for row in question.grid.rows] == [HIDDEN, HIDDEN]
        assert len(cells_of(question)) == (1 if blanks == [[1, 1]] else blanks)


def test_ask_alone_asks_no_cells():
    [alone], [both] = (wk.practice(WORDS | {"ask": ["distance"]} | more) for more in ({}, {"blanks": "all"}))
    assert alone.grid is None and [blank.answer for blank in alone.blanks] == ["1"]
    assert len(both.blanks) == 10


def test_a_large_table_is_asked_in_part():
    large = WORDS | {"source": "abc" * 6, "target": "cab" * 6}
    assert len(cells_of(wk.practice(large)[0])) == 12
    with pytest.raises(wk.UsageError, match="324 cells are too many"):
        wk.practice(large | {"blanks": "all"})


def test_all_is_one_of_each_kind():
    assert len({question.title for question in wk.practice("all")}) == len(catalog.KINDS)


def test_a_variant_is_the_same_alone_as_in_its_run_and_unlike_the_others(tmp_path):
    wk.write_exercises(tmp_path / "sheet.txt", "edit-distance", variants=12, seed=4)
    alone = [wk.practice("edit-distance", seed=4, variant=variant)[0] for variant in (0, 5, 11)]
    sheets = [(tmp_path / f"sheet-{number}.txt").read_text("utf-8") for number in range(1, 13)]
    assert len({sheet.partition("\n")[2] for sheet in sheets}) == 12
    for question, sheet in zip(alone, (sheets[0], sheets[5], sheets[11]), strict=True):
        assert "".join(question.statement[0].text.split()) in "".join(sheet.split())


def test_a_problem_with_few_forms_repeats_them_evenly_and_says_so(run, tmp_path):
    (tmp_path / "own.toml").write_text('kind = "transitions"\nheads = [2, 0]')
    looks = [repr(question.statement) for question in wk.practice("own.toml", count=6)]
    assert sorted(map(looks.count, set(looks))) == [3, 3]
    assert "too few different forms" in run("practice", "own.toml", "--count", 6, "--json").err


def test_the_help_lists_every_option(run):
    listed = run("practice", "--help").out
    assert all(f"--{name} " in listed for name in ("count", "seed", "vary", "course", "variants", "title"))
