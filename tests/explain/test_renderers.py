import json
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from workings.explain.expression import Given, Symbol, argmax, log2, most, norm, over, sqrt
from workings.explain.steps import Arcs, Formula, Key, Note, Rule, Section, Table, Tokens, Tree
from workings.explain.values import printable
from workings.explain.working import Working

HOSTILE = "<script>x</script> [red]*a*_b_ | `c` [d](e) $f$ \\input{g} %&#~^ \x1b[2J\u202e\ud800 é ओ 中 😀 {}"


def working(text):
    table = Table(text, [text, "n"], [[text, Fraction(3, 7)], [text, float("inf")]], [(0, 1)], [((1, 1), (0, 1))])
    tokens = Tokens(text, [text, "b"], [text, 1], [0.0, 1.0])
    formula = Formula(text, argmax({text: sqrt(Given(1) - 2.5e-9) ** 2 / Fraction(3, 7), "b": -norm([3, 4]) * log2(3)}))
    rule = Rule(text, over("sum", text, most(Symbol(text), 0)), text)
    tree = Tree(text, text, [Tree("[x"), Tree("*", children=[Tree(text)])])
    arcs = Arcs([text, "b", "c"], [text, "", ""], [3, 0, 2], [text, "root", ""])
    return Working(
        text, Fraction(1, 3), [Note(text), Section(text, [table, tokens, formula, rule, Key({text: text}), tree, arcs])]
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", ["html", "markdown", "svg"])
def test_text_never_becomes_markup(format):
    def page(text):
        rendered = working(text).render(format)
        return Page(rendered if format != "markdown" else MarkdownIt().enable("table").render(rendered))

    plain = "harmless" + " filler" * 14  # as wide, so that it is laid out alike
    assert page(HOSTILE).tags == page(plain).tags
    altered = 0 if format == "svg" else 3  # a token shows ␣, and a formula shortens its long label, twice
    assert page(HOSTILE).text.count(printable(HOSTILE)) == page(plain).text.count("harmless") - altered


def test_the_terminal_gets_no_control_characters_and_reads_no_markup():
    text = working(HOSTILE).render()
    assert all(line.isprintable() for line in text.split("\n"))
    assert "[red]" in text and "\\x1b[2J" in text


@pytest.mark.parametrize("format", ["text", "html", "markdown", "latex"])
def test_fractions_stay_exact(format):
    assert "3/7" in working("a").render(format)


def test_json_spells_fractions_and_infinity_as_strings():
    data = json.loads(working("a").render("json"))
    assert data["result"] == "1/3"
    assert data["steps"][1]["steps"][0]["rows"] == [["a", "3/7"], ["a", "inf"]]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex", "lualatex"])
def test_latex_compiles_whatever_the_text(engine, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    working(HOSTILE + " «ł» ‘€’ ѣ ẞ ſ").save(tmp_path / "w.tex")
    result = subprocess.run([engine, "-interaction=nonstopmode", "w.tex"], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-2000:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_no_table_runs_off_the_page(tmp_path):
    numbers = Table("", [f"column {n}" for n in range(20)], [[0.123456] * 20] * 70)
    prose = Table("", (), [["answer", "several words " * 60]])
    Working("", None, [numbers, prose]).save(tmp_path / "w.tex")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "w.tex"], cwd=tmp_path, capture_output=True, check=True)
    assert "Overfull" not in (tmp_path / "w.log").read_text("latin-1")
