import re
import sqlite3
import zipfile

import pytest
from printing import ROUTES, in_the_margins, printed, text_of, words_of  # noqa: F401

import workings as wk

# ruff: noqa: F811 (a fixture is imported, and then named as a parameter)

TAGGER = {
    "kind": "viterbi",
    "transition": {"BOS": {"N": 0.7, "V": 0.3}, "N": {"N": 0.3, "V": 0.7}, "V": {"N": 0.6, "V": 0.4}},
    "emission": {"N": {"cooks": 0.3, "paint": 0.2, "fish": 0.5}, "V": {"cooks": 0.1, "paint": 0.7, "fish": 0.2}},
    "end_state": False,
}
FIVE_WORDS, TWELVE_WORDS = (TAGGER | {"words": (["cooks", "paint", "fish"] * 4)[:length]} for length in (5, 12))
NINE_WORDS = {
    "kind": "cky",
    "grammar": """
        S -> NP VP [1]
        VP -> V NP [0.3] | VP PP [0.7]
        NP -> NP PP [0.1] | 'we' [0.1] | 'fish' [0.3] | 'nets' [0.5]
        PP -> P NP [1]
        V -> 'catch' [1]
        P -> 'with' [1]
    """,
    "sentence": "we catch fish with nets with fish with nets",
}
CHOICE = {
    "kind": "choice",
    "question": "Which grow with the sentence?",
    "options": [
        {"text": "The trellis", "right": True, "reason": "It has a column for each word."},
        {"text": "The tag set", "reason": "Training fixed it."},
    ],
}
PROBLEMS = [FIVE_WORDS, TWELVE_WORDS, NINE_WORDS, CHOICE]


@pytest.mark.parametrize(("suffix", "paper"), ROUTES)
def test_a_printed_sheet_has_places_for_answers_and_its_key_has_them_all(suffix, paper, printed, tmp_path):
    sheet, key = (printed(path, paper) for path in wk.write_exercises(tmp_path / f"s{suffix}", *PROBLEMS))
    assert in_the_margins(sheet + key) == []
    on_sheet, in_key = ("".join(text_of(words).split()) for words in (sheet, key))
    assert "Name" in on_sheet and "Thetagset" in on_sheet and "Trainingfixedit" not in on_sheet
    assert "Trainingfixedit" in in_key and "Whichgrow" in in_key
    assert in_key.index("Answers") < in_key.index("filledin") < in_key.index("Working")
    cells = [blank.answer for question in wk.practice(*PROBLEMS) for blank in question.blanks if blank.place]
    telling = [answer for answer in cells if len(answer) > 5 and " " not in answer]
    assert len(telling) > 20
    assert [answer for answer in telling if answer not in in_key or answer in on_sheet] == []


@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_a_sheet_in_plain_text_has_a_gap_for_each_cell_and_can_be_written_again(suffix, tmp_path):
    for _ in range(2):
        sheet, key = (path.read_text("utf-8") for path in wk.write_exercises(tmp_path / f"s{suffix}", *PROBLEMS[1::2]))
    lines = 1 + sum(blank.place is None for blank in wk.practice(TWELVE_WORDS)[0].blanks)
    assert len(re.findall("_{5,}", sheet.replace("\\", ""))) == 2 * 12 + lines
    assert sheet.count("☐") == 2 and "Training fixed it" in key
    assert suffix == ".md" or max(map(len, (sheet + key).splitlines())) <= 78


@pytest.mark.parametrize(("suffix", "paper"), ROUTES)
def test_every_printed_page_names_its_variant(suffix, paper, printed, tmp_path):
    title = "A long title " * 30 + '"#1" </style> 5%'
    *_, sheet, _ = wk.write_exercises(tmp_path / f"s{suffix}", "bpe", "viterbi", "cky", title=title, variants=2)
    words = printed(sheet, paper)
    pages = [text_of(word for word in words if word.page == page) for page in range(words[-1].page + 1)]
    assert len(pages) > 1 and all("</style> 5%, variant 2" in page for page in pages)
    assert in_the_margins(words) == []


def test_a_sign_is_explained_at_the_question_that_has_it(tmp_path):
    paths = wk.write_exercises(tmp_path / "s.txt", {"kind": "utf8", "text": "a é"}, FIVE_WORDS, CHOICE)
    sheet, key = (" ".join(path.read_text("utf-8").split()) for path in paths)
    assert sheet.count("a space") == 1 and sheet.index("a space") < sheet.index("2. Viterbi")
    assert key.count("an arrow") == 1 and key.index("an arrow") < key.index("Which grow")


def test_a_gap_for_a_vector_is_wider_than_its_answer(tmp_path):
    sheet, _ = wk.write_exercises(tmp_path / "s.txt", "debias")
    longest = max(len(blank.answer) for blank in wk.practice("debias")[0].blanks if blank.place)
    assert min(map(len, re.findall("_{5,}", sheet.read_text("utf-8")))) > longest > 14


def test_a_key_writes_vectors_in_brackets_and_words_without(tmp_path):
    step = {"kind": "perceptron", "rows": [[-2, 1], [1, 1]], "labels": [-1, 1], "ask": ["weights"]}
    _, key = wk.write_exercises(tmp_path / "s.txt", step | {"epochs": 1, "bias": False}, FIVE_WORDS)
    first, second = re.findall("Answers\n(.*)", key.read_text("utf-8"))
    assert first.endswith("  (2, -1)") and re.search("  [NV]( [NV]){4}$", second)


def test_every_kind_fits_the_page(tmp_path):
    for path in wk.write_exercises(tmp_path / "s.pdf", "all"):
        words = words_of(path)
        assert len(words) > 1000 and in_the_margins(words) == []


def test_a_key_has_no_folded_section(tmp_path):
    _, key = wk.write_exercises(tmp_path / "s.html", "bpe")
    assert "Merge 2" in key.read_text("utf-8") and "<details>" not in key.read_text("utf-8")


def test_sheets_in_variants_with_their_keys(run, tmp_path):
    assert run("practice", "viterbi", "bpe", "--variants", 3, "-o", "sheet.md").status == 0
    sheets, keys = ([(tmp_path / f"sheet-{n}{key}.md").read_text("utf-8") for n in (1, 2, 3)] for key in ("", "-key"))
    assert len({sheet.partition("\n")[2] for sheet in sheets}) == 3
    assert all(
        "points" in sheet and "The best path" not in sheet and "The best path" in key
        for sheet, key in zip(sheets, keys, strict=True)
    )


def test_an_anki_deck(tmp_path):
    wk.write_exercises(tmp_path / "deck.apkg", {"kind": "utf8", "text": "<b>é[sound:a]"}, FIVE_WORDS, CHOICE)
    with zipfile.ZipFile(tmp_path / "deck.apkg") as archive:
        notes = (
            sqlite3.connect(archive.extract("collection.anki2", tmp_path)).execute("select flds from notes").fetchall()
        )
    (text, _), (grid, _), (options, reasons) = (fields.split("\x1f") for (fields,) in notes)
    assert "&lt;b&gt;é" in text and "[sound:" not in text
    assert grid.count('class="gap"') == 2 * 5
    assert "The tag set" in options and "Training fixed it" not in options and "Training fixed it" in reasons
