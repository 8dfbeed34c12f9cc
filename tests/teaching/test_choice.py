import pytest
from proofs import assert_proves_itself

import workings as wk


def problem(*texts, right=("red",), **fields):
    options = [{"text": text, "right": text in right, "reason": f"because of {len(text)}"} for text in texts]
    return {"kind": "choice", "question": "Which is in the set {colours}?", "options": options, **fields}


def orders(given):
    questions = wk.practice(given, count=12, vary=True)
    return {tuple(choice.text for choice in question.blanks[0].choices) for question in questions}


def test_solving_gives_the_letters_and_every_reason():
    working = wk.solve(problem("dog", "red", "green", right=("red", "green")))
    assert working.result == {"answer": ["B", "C"]}
    assert "because of 5" in working.render() and "{colours}" in working.render()
    assert_proves_itself(working)


def test_the_answer_follows_its_option_through_every_shuffle():
    questions = wk.practice(problem("red", "dog", "cat", "hen"), count=12)
    assert [choice.text for choice in questions[0].blanks[0].choices] == ["red", "dog", "cat", "hen"]
    for question in questions:
        [blank] = question.blanks
        for letter, choice in zip("ABCD", blank.choices, strict=True):
            assert blank.mark(letter) == choice.is_right == (choice.text == "red")
    assert len({question.blanks[0].answer for question in questions}) > 2


def test_the_question_does_not_tell_how_many_apply():
    [one] = wk.practice(problem("red", "green", "dog", all_that_apply=True))
    [two] = wk.practice(problem("red", "green", "dog", right=("red", "green")))
    assert one.blanks[0].takes_many and one.points == two.points
    assert one.working().render() == two.working().render()
    assert "because" not in one.working().render()
    assert not wk.practice(problem("red", "dog"))[0].blanks[0].takes_many


def test_none_of_the_above_stays_last():
    found = orders(problem("red", "dog", "cat", "None of the above"))
    assert len(found) > 1 and {order[-1] for order in found} == {"None of the above"}


@pytest.mark.parametrize("text", ["Both A and B", "A or B", "(a) and (b)", "As in option B", "A, but not B"])
def test_options_that_are_named_by_letter_keep_their_order(text):
    assert orders(problem("red", "dog", text)) == {("red", "dog", text)}


def test_shuffling_can_be_turned_off():
    assert orders(problem("red", "dog", "cat", shuffle=False)) == {("red", "dog", "cat")}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (problem("dog", "cat"), "no option is right"),
        (problem("red", "green", right=("red", "green"), all_that_apply=False), "2 options are right"),
        (problem("red", "dog", " dog"), "options 2 and 3 have the same text"),
        (problem("red"), "options"),
        (problem("red", "dog", question=" "), "question"),
        (problem() | {"options": [{"text": "red", "right": True}, {"text": "dog"}]}, "reason"),
    ],
)
def test_a_faulty_question_is_refused(given, message):
    with pytest.raises(wk.FormatError, match=message):
        wk.solve(given)


def test_an_experiment_is_shown_as_text_and_never_run(tmp_path):
    code = f"if 1 < 2:\n    open({str(tmp_path / 'ran')!r}, 'w')\n# </pre><b>"
    [question] = wk.practice(problem("red", "dog", experiment=code, listing="S -> A\n  | B"))
    page = question.solution.render("html")
    assert "if 1 &lt; 2:\n    open(" in page and "</pre><b>" not in page
    assert "S -> A\n  | B" in question.working().render() and "open(" not in question.working().render()
    assert not (tmp_path / "ran").exists()
