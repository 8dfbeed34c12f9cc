import sqlite3
import zipfile

import workings as wk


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
