from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from workings.teaching.catalog import KINDS

HMM = """kind = "viterbi"
words = "fish swim"
transition.BOS = {N = 0.6, V = 0.4}
transition.N = {V = 0.5, EOS = 0.5}
transition.V = {N = 0.5, EOS = 0.5}
emission.N = {fish = 0.9, swim = 0.1}
emission.V = {fish = 0.2, swim = 0.8}
"""
PASTE = """(input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    input.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def address(serving):
    with serving() as found:
        yield found


@pytest.fixture
def hmm(address, page):
    page.goto(f"{address}#page=solve&problem={quote(HMM)}")
    expect(answer(page)).to_contain_text("N V")
    return page


def answer(page):
    return page.locator(".verdict .brief")


def cell(page, label):
    return page.get_by_label(label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_every_kind_opens_on_a_form_and_an_answer(address, page):
    page.goto(f"{address}#page=solve")
    for kind in KINDS:
        page.get_by_label("Kind of problem").select_option(kind)
        page.wait_for_url(f"**kind+%3D+%22{kind}%22**")
        expect(answer(page)).to_be_in_viewport()
        expect(page.locator(".editor .field").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, kind


def test_a_slip_is_marked_in_its_place_and_the_answer_stays(hmm, assert_accessible):
    cell(hmm, "Emissions: N, swim").fill("lots")
    expect(hmm.locator("[aria-invalid]")).to_have_value("lots")
    cell(hmm, "Emissions: N, swim").fill("0,6")
    expect(hmm.get_by_role("alert")).to_contain_text("this row add up to 1.5")
    expect(hmm.locator("[aria-invalid]")).to_have_count(3)
    expect(answer(hmm)).to_contain_text("out of date")
    assert_accessible(hmm)


def test_a_paste_fills_and_grows_a_grid(hmm):
    cell(hmm, "Emissions: N, fish").evaluate(PASTE, "\tswim\tfish\tfly\r\nN\t0,8\t0,1\t0,1\r\nV\t0,1\t0,9\t\r\n")
    expect(answer(hmm)).to_contain_text("V N")
    expect(cell(hmm, "Emissions: N, fly")).to_have_value("0,1")
    cell(hmm, "Emissions: V, fly").evaluate(PASTE, "0\t1/3")
    expect(cell(hmm, "Emissions: V, 4")).to_have_value("1/3")


def test_a_table_without_tabs_is_split_into_cells(hmm):
    tables = {
        "swim fish\nN 0.8 0.2\nV 0.1 0.9": "0.2",
        "swim  fish \n\nN 0,7  0,3\nV 0,1 0,9\n": "0,3",
        "| | swim | fish |\n|---|--:|--:|\n| N | 0.6 | 0.4 |\n| V | 0.1 | 0.9 |": "0.4",
        ";swim;fish\nN;0,75;0,25\nV;0,1;0,9": "0,25",
        'tag,swim,fish\nN,0.9,"0,1"\nV,0.1,0.9': "0,1",
        "swim, fish\nN, 0.85, 0.15\nV, 0.1, 0.9": "0.15",
    }
    for table, expected in tables.items():
        cell(hmm, "Emissions: N, fish").evaluate(PASTE, table)
        expect(cell(hmm, "Emissions: N, fish")).to_have_value(expected)
        expect(cell(hmm, "Emissions: name of column 1")).to_have_value("swim")
        expect(answer(hmm)).to_contain_text("V N")
        press(hmm, "Undo")
    cell(hmm, "Emissions: N, fish").evaluate(PASTE, "0,5\n0,25")
    expect(cell(hmm, "Emissions: V, fish")).to_have_value("0,25")
    cell(hmm, "Emissions: name of row 1").evaluate(PASTE, "proper noun\nmain verb")
    expect(cell(hmm, "Emissions: name of row 2")).to_have_value("main verb")


def test_a_grid_says_when_it_scrolls(hmm):
    cue = hmm.locator(".editor").get_by_text("Scroll sideways")
    expect(cue).to_have_count(0)
    cell(hmm, "Emissions: N, fish").evaluate(PASTE, "a b c d e f g\nN 0 0 0 0 0 0 1")
    expect(cue).to_be_visible()
    press(hmm, "Undo")
    expect(cue).to_have_count(0)


def test_pasted_headings_name_the_classes_of_a_matrix(address, page):
    page.goto(f"{address}#page=solve&kind=precision-recall")
    page.locator('[data-place="0,0"]').first.evaluate(PASTE, "\tcat\tbig dog\ncat\t3\t1\nbig dog\t0\t4")
    expect(cell(page, "Classes")).to_have_value('cat "big dog"')
    expect(cell(page, "Confusion matrix: cat, big dog")).to_have_value("1")
    expect(page.locator(".solution")).to_contain_text("big dog")


def test_arrows_move_and_names_keep_in_step(hmm):
    cell(hmm, "Emissions: V, fish").press("ArrowUp")
    hmm.keyboard.press("ArrowLeft")
    hmm.keyboard.type("Noun")
    hmm.keyboard.press("Tab")
    expect(answer(hmm)).to_contain_text("Noun V")
    cell(hmm, "Words").fill("fish fly")
    press(hmm, "Add column “fly” to Emissions")
    expect(cell(hmm, "Emissions: Noun, fly")).to_be_focused()


def test_nothing_typed_is_lost(hmm):
    cell(hmm, "Emissions: N, swim").fill("1/")
    press(hmm, "Another example")
    expect(cell(hmm, "Words")).not_to_have_value("fish swim")
    cell(hmm, "Words").fill("typed since")
    press(hmm, "Undo")
    press(hmm, "Redo")
    expect(cell(hmm, "Words")).to_have_value("typed since")
    press(hmm, "Undo")
    hmm.get_by_label("Kind of problem").select_option("cky")
    expect(cell(hmm, "Grammar")).to_be_visible()
    hmm.go_back()  # Playwright may return early, when the page writes its problem into the address
    expect(cell(hmm, "Emissions: N, swim")).to_have_value("1/")
    hmm.reload()
    expect(cell(hmm, "Emissions: N, swim")).to_have_value("1/")
    press(hmm, "TOML")
    for text in ('kind = "vit', ""):
        hmm.get_by_label("Problem, in TOML").fill(text)
        press(hmm, "Form")
        expect(hmm.get_by_text("cannot be shown as a form")).to_be_visible()
        hmm.reload()
        press(hmm, "TOML")
        expect(hmm.get_by_label("Problem, in TOML")).to_have_value(text)


def test_the_download_is_the_form(hmm):
    cell(hmm, "Emissions: N, swim").fill("0,10")
    press(hmm, "TOML")
    with hmm.expect_download() as download:
        press(hmm, "Download")
    assert "emission.N = {fish = 0.9, swim = 0.10}" in download.value.path().read_text()
