import pytest
from playwright.sync_api import sync_playwright
from printing import tool

from workings.explain.steps import Excerpt, Note, Occurrences, Section, Table
from workings.explain.working import Working

FIRST, SECOND = "الولد", "ساخنة"
LEFT_EDGES = """(word) => {
    const edges = [], texts = document.createTreeWalker(document.querySelector(".working"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const start = texts.currentNode.data.indexOf(word), range = document.createRange();
        if (start < 0) continue;
        range.setStart(texts.currentNode, start);
        range.setEnd(texts.currentNode, start + word.length);
        edges.push(range.getBoundingClientRect().left);
    }
    return edges;
}"""


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium")).new_page()


@pytest.mark.parametrize(
    ("sentence", "runs_left_to_right"),
    [("Near are “{}”, “{}”.", True), ("“{} 2.” “{}” are near.", True), ("“{}”، “{}” كلمتان", False)],
)
def test_quotations_keep_the_order_of_their_sentence(tab, sentence, runs_left_to_right):
    text = sentence.format(FIRST, SECOND)
    steps = [Note(text)]
    if runs_left_to_right:  # only a paragraph can be in a teacher's own language
        steps += [Section(text, []), Table(text, ["a"], [[1]]), Occurrences(text, 1, [Excerpt("a", "b", "c", "d")])]
    tab.set_content(Working(text if runs_left_to_right else "", None, steps, answer=text).render("html"))
    edges = list(zip(tab.evaluate(LEFT_EDGES, FIRST), tab.evaluate(LEFT_EDGES, SECOND), strict=True))
    assert len(edges) > len(steps)
    assert {first < second for first, second in edges} == {runs_left_to_right}
