"""Lines of a corpus, in each format."""

import json

import pytest
from lxml import html
from printing import ROUTES, in_the_margins, printed, text_of  # noqa: F401
from rich.cells import cell_len
from samples import trees

import workings as wk
from workings.explain import terminal
from workings.explain.steps import Excerpt, Occurrences, Omitted, Table, premise
from workings.explain.working import Working

# ruff: noqa: F811 (a fixture is imported, and then named as a parameter)

HOSTILE = "<script>x</script> [bold]$a_b$ \\input{x} #panic() \x1b[31m"
LINES = [
    Excerpt("a long way to the left, " * 4 + "just ", "here", " and on to the right" * 4, "first.txt:1", "pos"),
    Excerpt("one ", "here", " two\nthree", "second.txt:22", marked=[(0, 3)]),
]


def working_of(*lines, count=7):
    table = Table("", ["count"], [[premise("count(here)", 7)]])
    return Working("Title", {}, [table, Occurrences("Lines", count, lines, "count(here)", is_exact=True)])


def test_matches_stand_in_one_column_whatever_the_width_of_the_characters():
    drawn = terminal.render(working_of(*LINES, Excerpt("猫が" * 40, "here", "です" * 40, "猫.txt:3")), 80)
    rows = [row for row in drawn.splitlines() if "[here]" in row]
    assert len(rows) == 3 and len({cell_len(row.partition("[here]")[0]) for row in rows}) == 1
    assert "Lines: 7 (3 shown)" in drawn and "‹one› [here] two ¶ three" in drawn


def test_right_to_left_matches_stand_in_one_column_from_either_end():
    lines = [Excerpt("ذهب " * n, "الولد", " إلى" * (40 - 3 * n), f"a.txt:{n}") for n in (1, 5, 12)]
    rows = [row.split("\u200f")[1] for row in terminal.render(working_of(*lines), 80).splitlines() if "الولد" in row]
    assert len(rows) == 3 and len({tuple(map(cell_len, row.split("[الولد]"))) for row in rows}) == 1


def test_a_narrow_terminal_wraps_the_lines_and_loses_nothing():
    drawn = terminal.render(working_of(*LINES), 36)
    assert max(map(cell_len, drawn.splitlines())) <= 36
    assert " ".join(drawn.split()).count("on to the right") == 4


def test_text_stays_text():
    working = working_of(Excerpt(HOSTILE, HOSTILE, HOSTILE, HOSTILE, HOSTILE, [(2, 9)]))
    page = html.fromstring(working.render("html"))
    assert not page.xpath("//script") and page.xpath("//li")[0].text_content().count("<script>x</script>") == 5
    assert "\x1b" not in working.render() and "[bold]" in working.render()
    assert "<script" not in working.render("markdown").replace("\\<", "")
    assert "\\input" not in working.render("latex")
    assert json.loads(working.render("json"))["steps"][1]["lines"][0]["match"] == HOSTILE


def test_a_count_links_to_its_lines_and_each_line_has_its_direction():
    page = html.fromstring(working_of(LINES[1], Excerpt("ذهب ", "الولد", " إلى", "a.txt:1")).render("html"))
    [link] = page.xpath("//td/a/@href")
    assert page.get_element_by_id(link[1:]).xpath(".//p/@dir") == ["ltr", "rtl"]


@pytest.mark.parametrize(("suffix", "paper"), ROUTES)
def test_lines_are_printed_within_the_margins(suffix, paper, printed, tmp_path):
    working_of(*LINES, Excerpt(HOSTILE, "x", "", "third.txt:3")).save(tmp_path / f"w{suffix}")
    words = printed(tmp_path / f"w{suffix}", paper)
    assert all(text in text_of(words) for text in ("second.txt:22", "three", "#panic()"))
    assert in_the_margins(words) == []


def test_the_check_holds_a_count_to_its_lines_even_where_they_are_not_drawn():
    working_of(*LINES).check()
    table, lines = working_of(*LINES, count=8).steps
    for steps in ([table, lines], [table, Omitted("", [lines])]):
        with pytest.raises(wk.FalseWorkingError, match=r"count\(here\) to be 8, but it is 7"):
            Working("", {}, steps).check()


def test_a_model_without_evidence_says_so():
    with pytest.raises(wk.UsageError, match="Leave --evidence out"):
        wk.Grammar.train(trees()).explain("the cat", evidence="index.wk")
