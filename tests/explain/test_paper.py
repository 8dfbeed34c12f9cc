import subprocess
import sys
import unicodedata

import pytest
from printing import ROUTES, in_the_margins, printed, text_of, words_of  # noqa: F401

import workings as wk
from workings.explain import terminal
from workings.explain.expression import Given, most
from workings.explain.steps import Arcs, Formula, Listing, Note, Section, Table, Tokens, Tree
from workings.explain.working import Working

# ruff: noqa: F811 (a fixture is imported, and then named as a parameter)

CELLS = [[f"0.{1000 * r + c + 101001}" for c in range(14)] for r in range(1, 4)]
WIDE = Table("Trellis", ["tag", *(f"word{c}" for c in range(14))], [[f"row{r}", *row] for r, row in enumerate(CELLS)])


@pytest.mark.parametrize(("suffix", "paper"), ROUTES)
def test_nothing_is_cut_off_shrunk_or_folded_shut(suffix, paper, printed, tmp_path):
    terms = range(701, 731)
    names = [f"leaf{n}" for n in range(40)]
    steps = [
        Section("Closed", [Section("Closed too", [WIDE])]),
        Formula("sum", sum(map(Given, terms[1:]), Given(terms[0]))),
        Formula("best", most(*(Given(801 + n) * 0.123456 * 0.654321 for n in range(8)))),
        Table("Prose", (), [["why", "several words " * 60 + "lastword"], ["long", "x" * 300]]),
        Table("Tall", ["n", "square"], [[n, f"square{n}"] for n in range(120)]),
        Tokens("Tokens", [f"token{n}" for n in range(40)], range(40)),
        Tree("S", children=list(map(Tree, names))),
        Arcs([f"arc{n}" for n in range(40)], ["X"] * 40, range(40), ["dep"] * 40),
        Listing("Code", ["call(" + "argument, " * 9 + "lastargument)"]),
    ]
    Working("Title", None, steps).save(tmp_path / f"w{suffix}")
    words = printed(tmp_path / f"w{suffix}", paper)
    cells = [cell for row in CELLS for cell in row]
    expected = [*cells, *map(str, terms), "808", "lastword", "square119", "token39", *names, "arc39", "lastargument"]
    assert [text for text in expected if text not in text_of(words)] == []
    assert "x" * 300 in "".join(word.text for word in words).replace("\u200b", "").replace("long", "")
    assert in_the_margins(words) == []
    assert min(word.height for word in words if word.text in cells + names) > 6.5


@pytest.mark.parametrize(("suffix", "paper"), ROUTES)
def test_no_caption_parts_from_its_table(suffix, paper, printed, tmp_path):
    steps, heights = [], [3, 40, 7, 12, 2, 31, 20, 5, 26, 9] * 4
    for n, height in enumerate(heights):
        steps += [Note("Filler.")] * (n % 7)
        steps.append(Table(f"caption{n}", ["head"], [[f"cell{n}x{row}"] for row in range(height)]))
    Working("Title", None, steps).save(tmp_path / f"w{suffix}")
    first_page = {word.text: word.page for word in reversed(printed(tmp_path / f"w{suffix}", paper))}
    for n, height in enumerate(heights):
        assert first_page[f"caption{n}"] == first_page[f"cell{n}x0"]
        assert height > 20 or first_page[f"caption{n}"] == first_page[f"cell{n}x{height - 1}"]


def test_text_and_markdown_split_a_wide_table_and_repeat_its_row_names():
    working = Working("Title", None, [WIDE])
    for drawn in terminal.render(working, 78), working.render("markdown"):
        assert all(cell in drawn for row in CELLS for cell in row)
        assert max(map(len, drawn.splitlines())) <= 100
        assert drawn.count("row2") == drawn.count("Trellis (part") > 1


@pytest.mark.parametrize("word", ["кошка", "γάτα", "قطة", "बिल्ली", "小猫", "แมว"])
def test_a_pdf_has_any_script_in_every_kind_of_step(word, tmp_path):
    steps = [Table("", ["a"], [[word]]), Tokens("", [word], [1]), Tree(word)]
    steps += [Arcs([word], ["X"], [0], ["root"]), Listing("", [word]), Formula("word", None, word)]
    Working("Title", None, steps).save(tmp_path / "w.pdf")
    text = unicodedata.normalize("NFKC", text_of(words_of(tmp_path / "w.pdf")))
    assert all(text.count(letter) >= 6 * word.count(letter) for letter in word)


@pytest.mark.parametrize(("suffix", "paper"), ROUTES[:2])
def test_a_condition_in_arabic_stays_after_the_bar(suffix, paper, printed, tmp_path):
    Working("Title", None, [Formula("P(كتب | قط)", None, 0.5)]).save(tmp_path / f"w{suffix}")
    words = printed(tmp_path / f"w{suffix}", paper)
    event, condition = (
        next(word for word in words if letter in unicodedata.normalize("NFKC", word.text)) for letter in "كق"
    )
    assert event.left < condition.left


def test_devanagari_is_set_in_a_font_that_joins_it(tmp_path):
    Working("Title", None, [Note("बिल्ली")]).save(tmp_path / "w.pdf")
    assert b"NotoSerifDevanagari" in (tmp_path / "w.pdf").read_bytes()


def test_characters_that_no_font_has_are_named_and_nothing_is_written(tmp_path):
    with pytest.raises(wk.UsageError, match=r"no font .* has . \(U\+0378 unnamed\), . \(U\+0530 unnamed\)\W+Install"):
        Working("Title", None, [Note("é \u0378 ж"), Tree("\u0530")]).save(tmp_path / "w.pdf")
    assert not list(tmp_path.iterdir())


def test_text_never_becomes_typst(tmp_path):
    text = '#panic("a")\\"$x$*b*_c_//<d>@e]})'
    steps = [Note(text), Section(text, [Table(text, [text], [[text]]), Formula(text, None, text), Tree(text)])]
    Working(text, None, steps).save(tmp_path / "w.pdf")
    assert "".join(word.text for word in words_of(tmp_path / "w.pdf")).replace("\u200b", "").count(text) == 10


def test_a_pdf_is_the_same_each_time_and_replaces_only_our_own(run, tmp_path):
    assert run("speller", "distance", "form", "from", "-o", "w.pdf").status == 0
    first = (tmp_path / "w.pdf").read_bytes()
    subprocess.run([sys.executable, "-m", "workings", "speller", "distance", "form", "from", "-o", "w.pdf"], check=True)
    assert (tmp_path / "w.pdf").read_bytes() == first
    (tmp_path / "thesis.pdf").write_bytes(b"%PDF-1.7\nmine")
    assert run("speller", "distance", "form", "from", "-o", "thesis.pdf").status == 2
