"""A drawn working on a page: its cells, tokens and evidence, and the two reports."""

import pytest
from samples import labelled, prose

import workings as wk
from workings.explain import html
from workings.explain.expression import Given
from workings.explain.steps import Arcs, Excerpt, Formula, Listing, Occurrences, Section, Table, Tokens
from workings.explain.working import Working
from workings.teaching.kinds.trees.cky import Cky

RULES = """S -> NP VP [1.0]
VP -> V NP [0.6] | VP PP [0.4]
NP -> NP PP [0.2] | 'we' [0.2] | 'stars' [0.2] | 'ears' [0.2] | 'hills' [0.1] | 'night' [0.1]
PP -> P NP [1.0]
V -> 'saw' [1.0]
P -> 'with' [0.4] | 'on' [0.3] | 'at' [0.3]"""
IS_UNCOVERED = """element => {
  const box = element.getBoundingClientRect();
  const x = box.left + box.width / 2;
  return [box.top + 4, box.bottom - 4].every((y) => element.contains(document.elementFromPoint(x, y)));
}"""
SMALLEST_LABEL = """Math.min(...[...document.querySelectorAll("svg text")].filter((text) => text.checkVisibility()).map(
  (text) => parseFloat(getComputedStyle(text).fontSize) * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b)))"""


def draw(page, working, state=None):
    page.set_content(html.page("A working", f"{html.fragment(working)}<script>{html.script()}</script>"))
    page.evaluate("state => enliven(document, {state, onChange: (next) => (window.state = next)})", state)


def places(page, selector):
    return [cell.get_attribute("data-at") for cell in page.locator(selector).all()]


def chart(sentence):
    solution = Cky.model_validate({"kind": "cky", "grammar": RULES, "sentence": sentence}).solve()
    return Working("", None, solution.steps, answer=solution.answer)


def test_a_cell_is_chosen_by_pointer_and_keys_and_comes_back_from_its_state(page):
    working = wk.edit_distance("kitten", "sitting").working()
    draw(page, working)
    page.locator('[data-order] [data-at="2,3"]').click()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    for _ in ("as chosen", "as restored"):
        assert places(page, ".current") == ["3,4"] and places(page, ".source") == ["2,3", "2,4", "3,3"]
        assert page.locator(".in-use .worked").inner_text().startswith("D(3, 3)")
        draw(page, working, page.evaluate("window.state"))


@pytest.mark.parametrize("state", [{"cells": 3, "tokens": "x", "toggled": 1}, {"cells": {"1": [99, 99, 1]}}, "x"])
def test_a_state_that_does_not_fit_is_ignored(page, state):
    draw(page, wk.edit_distance("cat", "cut").working(), state)
    assert page.locator(".panel").count() and not page.locator(".current, .ahead").count()


def test_a_table_without_an_order_shows_calculations_too(page):
    first = Formula("first", Given(2) + 3)
    draw(page, Working("", None, [Table("", ["a", "b"], [[first, Formula("second", first * 4)]], has_lines=False)]))
    page.get_by_role("gridcell", name="20").click()
    assert "5 × 4" in page.locator(".worked").inner_text() and places(page, ".source") == ["0,0"]


@pytest.mark.parametrize("height", [500, 800])
def test_each_step_of_a_nine_word_chart_is_in_view_with_its_calculation_and_buttons(page, height):
    page.set_viewport_size({"width": 390, "height": height})
    draw(page, chart("we saw stars with ears on hills at night"))
    following, seen = page.get_by_role("button", name="Next").element_handle(), set()
    for _ in range(29):
        following.evaluate("button => button.click()")
        assert following.evaluate(IS_UNCOVERED)
        assert page.eval_on_selector(".current", IS_UNCOVERED) and page.eval_on_selector(
            ".in-use .worked", IS_UNCOVERED
        )
        seen.update(places(page, ".current"))
    assert len(seen) == 29


def trellis():
    """Each cell comes from the whole column before it."""
    columns = [[Formula(f"d(0, {row})", Given(1.234567e-13) * (row + 2)) for row in range(8)]]
    for time in range(1, 5):
        total = sum(columns[-1][1:], columns[-1][0])
        columns.append([Formula(f"d({time}, {row})", total * (0.0123 + row / 1000)) for row in range(8)])
    rows = [[f"state{row}", *cells] for row, cells in enumerate(zip(*columns, strict=True))]
    return Table("", ["", *"abcde"], rows, order="columns", has_lines=False)


def test_a_long_formula_wraps_between_its_numbers(page):
    total = sum((Given(n * 1.234567e-13) for n in range(2, 12)), Given(1.5e-13))
    draw(page, Working("", None, [Formula("total", total)]))
    assert page.eval_on_selector(".formula", "line => line.scrollWidth <= line.clientWidth")
    pieces = page.eval_on_selector_all("mrow:has(> msup)", "rows => rows.map((row) => row.getClientRects().length)")
    assert pieces == [1] * 12


def test_a_number_in_the_answer_is_not_broken_at_any_width(page):
    draw(page, Working("", None, [], answer="The probability is 2.01357e-15."))
    for width in range(200, 340, 10):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.eval_on_selector(".answer .numeral", "number => number.getClientRects().length") == 1


def test_sources_come_into_view_with_their_cell(page):
    page.set_viewport_size({"width": 390, "height": 600})
    draw(page, Working("", None, [Listing("", ["a line"] * 40), trellis()]))
    page.eval_on_selector('[data-at="0,4"]', "cell => cell.click()")
    sources = page.locator(".source").all()
    assert len(sources) == 8 and all(source.evaluate(IS_UNCOVERED) for source in sources)
    assert not page.locator(":is(.source, .current)[data-cut]").count()


def test_a_number_that_is_partly_hidden_gives_way_to_dots(page):
    draw(page, Working("", None, [trellis()]))
    cell = page.locator('[data-at="0,1"]')
    cell.evaluate("cell => (cell.closest('.scroller').scrollLeft = cell.offsetWidth / 2)")
    page.wait_for_selector('[data-at="0,1"][data-cut="left"]')
    assert cell.evaluate("cell => getComputedStyle(cell, '::after').content") == '"…"'
    cell.evaluate("cell => cell.click()")
    assert cell.get_attribute("data-cut") is None


def test_a_chart_has_one_rule_to_a_line_and_marks_the_winner(page, assert_accessible):
    draw(page, chart("we saw stars with ears"))
    cell = page.locator('[data-order] [data-at="1,5"]')
    # Attached to the verb: 0.4 × (0.6 × 0.2) × (0.4 × 0.2). To the noun: 0.6 × 0.2 × 0.2 × (0.4 × 0.2).
    assert cell.locator("mark").all_inner_texts() == ["VP → VP PP at 3: 0.00384"]
    assert cell.locator("s").all_inner_texts() == ["VP → V NP at 2: 0.00192"]
    assert not page.locator('[data-order] [data-at="2,5"] mark').count()
    cell.click()
    assert page.locator(".in-use .worked").inner_text().startswith("best(VP, 1, 5)")
    assert page.evaluate(SMALLEST_LABEL) >= 11
    assert_accessible(page)


def test_a_token_opens_its_section_and_a_count_its_lines(page):
    count = Formula("count", Given(1) + 1)
    lines = Occurrences("Lines", 2, [Excerpt("a ", "b", " c", "a.txt:1")], backs="count")
    steps = [
        Tokens("", ["مرحبا", "يا", "عالم"], ["1", "2", "3"]),
        Section("First", [], True, tokens=[0]),
        Section("Third", [Table("", ["n"], [[count]])], tokens=[2]),
        Section("Evidence", [lines]),
    ]
    draw(page, Working("", None, steps))
    first, third = page.locator(".tokens [role=button]").all()
    assert first.bounding_box()["x"] > third.bounding_box()["x"]
    first.press("ArrowLeft")
    assert page.locator("summary:visible").all_inner_texts() == ["Third", "Evidence"]
    page.get_by_role("link", name="2").click()
    assert page.locator(".occurrences").is_visible() and "#" not in page.url
    page.wait_for_function("window.state.toggled")
    draw(page, Working("", None, steps), page.evaluate("window.state"))
    assert third.get_attribute("aria-pressed") == "true" and page.locator(".occurrences").is_visible()


def test_a_wide_tree_keeps_its_size_scrolls_by_keyboard_and_runs_as_its_script_does(page):
    words = ["مرحبا", *["عالم"] * 11]
    draw(page, Working("", None, [Arcs(words, ["X"] * 12, range(12), ["dep"] * 12)]))
    first = page.locator("svg text", has_text="مرحبا")
    assert 300 < first.bounding_box()["x"] < 390 and page.evaluate(SMALLEST_LABEL) >= 10.99
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowLeft")
    page.wait_for_function("document.querySelector('.is-wide').scrollLeft < 0")


def test_the_report_fits_a_phone_and_can_be_used(page, assert_accessible, tmp_path):
    page.goto(wk.build(prose(), tmp_path, epochs=1).report.as_uri())
    page.locator(".working td[aria-selected]:visible").first.press("Enter")
    assert page.locator(".in-use .worked").inner_text()
    assert page.evaluate(SMALLEST_LABEL) >= 10.99
    assert_accessible(page)


def test_the_classifiers_report_fits_a_phone(page, assert_accessible, tmp_path):
    model = wk.Classifier.train(*labelled(300), algorithm="naive-bayes", threads=1)
    model.evaluate(*labelled(200, seed=1)).save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate(SMALLEST_LABEL) >= 10.99
    assert_accessible(page)
