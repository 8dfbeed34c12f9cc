"""What a page is told of an error."""

import ast
import re
from pathlib import Path

import pytest

import workings as wk
from workings.web.wording import cure_for_page, for_page

FOR_A_TERMINAL = re.compile(r"--[a-z]|`workings |pip install|\bwk\.\w|in Python")


@pytest.mark.parametrize(
    ("cure", "on_a_page"),
    [
        ("Give fewer rules or words, or use `workings grammar explain`.", "Give fewer rules or words."),
        ("Did you mean rules? `workings solve --example cky` prints one to edit.", "Did you mean rules?"),
        ("Use predict(…, confidence=True).", ""),
        ("For raw text, use `predict`.", ""),
        ("Leave `blanks` out.", None),
        ("Add “--help” to the words, or '--version'.", None),
        ("    sentence = --fish. Swim\n               ^^\nPut it in quotes.", None),
    ],
)
def test_a_cure_keeps_what_can_be_followed_on_a_page(cure, on_a_page):
    assert cure_for_page(cure) == (cure if on_a_page is None else on_a_page)


def test_a_cause_names_an_option_in_words_and_leaves_the_users_text():
    error = wk.UsageError("“--max-words” is past --max-words", "Raise --max-words.")
    assert for_page(error) == "“--max-words” is past max words."


def test_no_cure_in_the_package_sends_a_page_to_the_terminal():
    cures = [
        cure.value
        for path in Path(wk.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("Error") and len(node.args) > 1
        if isinstance(cure := node.args[-1], ast.Constant) and FOR_A_TERMINAL.search(str(cure.value))
    ]
    assert len(cures) > 50
    assert [cure for cure in map(cure_for_page, cures) if FOR_A_TERMINAL.search(cure)] == []


def test_a_real_problems_slip_keeps_its_line_and_loses_its_command():
    with pytest.raises(wk.WorkingsError) as caught:
        wk.solve('kind = "utf8"\ntext = "a"\ncolour = 1\n')
    assert FOR_A_TERMINAL.search(str(caught.value))
    assert for_page(caught.value).startswith("Line 3: colour") and not FOR_A_TERMINAL.search(for_page(caught.value))
