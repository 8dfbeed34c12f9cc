import pytest
from samples import ANSWERS

import workings as wk
from workings.teaching.marking.answers import atoms, is_right


@pytest.mark.parametrize(("answer", "right", "verdict"), ANSWERS)
def test_marking(answer, right, verdict):
    assert is_right(answer, [atoms(right)]) == verdict


@pytest.mark.parametrize(
    ("problem", "right", "wrong"),
    [
        (
            {"kind": "transitions", "heads": [2, 0, 2], "ask": ["sequence"]},
            ["SH SH LA SH RA", "sh, sh, sh, ra, la"],
            "SH SH RA SH RA",
        ),
        (
            {"kind": "edit-distance", "source": "ab", "target": "ba", "ask": ["alignment"]},
            ["S S", "D K I", "IKD"],
            "K K",
        ),
        ({"kind": "best-tree", "scores": [[1, 1], [0, 1], [1, 0]], "ask": ["heads"]}, ["0 1", "[2, 0]"], "0 0"),
    ],
)
def test_any_valid_answer_is_right(problem, right, wrong):
    [blank] = wk.practice(problem)[0].blanks
    assert all(map(blank.mark, right)) and not blank.mark(wrong)


def test_chosen_cells_are_blanked_and_a_wrong_answer_is_shown_its_step(run, tmp_path):
    (tmp_path / "own.toml").write_text(
        'kind = "edit-distance"\nsource = "cat"\ntarget = "cut"\nblanks = [[3, 3]]\nask = ["distance"]'
    )
    out = run("practice", "own.toml", stdin="5\n1\n").out
    assert "It is 1." in out and "D(2, 2) = min(" in out and out.endswith("1 of 2 right.\n")


def test_a_long_run_of_spaces_is_marked_at_once():
    assert is_right("1" + " " * 1_000_000 + "2 / 4", [[1, 0.5]])
