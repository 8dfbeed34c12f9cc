import sqlite3
import zipfile

import pytest
from samples import ANSWERS

import workings as wk
from workings.teaching import catalog
from workings.teaching.marking import atoms, is_right


@pytest.mark.parametrize("kind", catalog.KINDS)
def test_questions_are_seeded_and_their_keys_are_marked_right(kind):
    fresh, own = wk.practice(kind, count=8), wk.practice(catalog.example(kind), count=8)
    assert all(len({question.working().render() for question in some}) > 1 for some in (fresh, own))
    assert fresh[0].working() == wk.practice(kind)[0].working()
    for blank in (blank for question in fresh + own for blank in question.blanks):
        assert blank.mark(blank.answer) and not blank.mark("12345") and not blank.mark("") and blank.steps, blank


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
    assert "(1) ?" in out and "It is 1." in out and "1 ↖" in out and out.endswith("1 of 2 right.\n")


def test_sheets_in_variants_with_their_keys(run, tmp_path):
    assert run("practice", "viterbi", "bpe", "--variants", 3, "-o", "sheet.md").status == 0
    sheets, keys = ([(tmp_path / f"sheet-{n}{key}.md").read_text("utf-8") for n in (1, 2, 3)] for key in ("", "-key"))
    assert len({sheet.partition("\n")[2] for sheet in sheets}) == 3
    assert all(
        "points" in sheet and "The best path" not in sheet and "The best path" in key
        for sheet, key in zip(sheets, keys, strict=True)
    )


def test_an_anki_deck(tmp_path):
    wk.write_exercises(tmp_path / "deck.apkg", {"kind": "utf8", "text": "<b>é"}, "cky")
    with zipfile.ZipFile(tmp_path / "deck.apkg") as archive:
        notes = (
            sqlite3.connect(archive.extract("collection.anki2", tmp_path)).execute("select flds from notes").fetchall()
        )
    assert len(notes) == 2 and "&lt;b&gt;é" in notes[0][0]


def test_a_long_run_of_spaces_is_marked_at_once():
    assert is_right("1" + " " * 1_000_000 + "2 / 4", [[1, 0.5]])
