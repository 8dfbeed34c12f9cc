import pytest

import workings as wk
from workings.explain.steps import Note, Table

STEP = {"kind": "logistic-step", "weights": [1, -2], "x": [3, 1], "y": 1, "rate": "0.1"}
HMM = """kind = "viterbi"
scores = "costs"
words = "fish swim"
transition.BOS = {N = 2, V = 5}
transition.N = {N = 3, V = 1, EOS = 4}
transition.V = {N = 2, V = 6, EOS = 1}
emission.N = {fish = 3, swim = 6}
emission.V = {fish = 4, swim = 2}
"""


def statement_of(problem):
    return wk.practice(problem)[0].statement


def test_numbers_are_put_into_the_teachers_sentences():
    question = "A filter has the weights {weights}\nand the rate {rate}.\n\nA mail has {x.1} links, and the label {y}."
    expected = [
        Note("A filter has the weights (1, -2) and the rate 0.1."),
        Note("A mail has 3 links, and the label 1."),
    ]
    assert statement_of(STEP | {"question": question}) == expected
    assert "A mail has 3 links" in wk.solve(STEP | {"question": question}).render()


def test_a_table_stands_where_it_is_put_and_the_others_follow():
    question = 'question = """Tag “{words}”. N to V costs {transition.N.V}.\n{emission}\nGood luck."""'
    opening, table, closing = statement_of(HMM + question)
    assert (opening, closing) == (Note("Tag “fish swim”. N to V costs 1."), Note("Good luck."))
    assert "fish" in table.columns and [row[1:] for row in map(list, table.values())] == [[3, 6], [4, 2]]
    _, *tables = statement_of(HMM + 'question = "Tag {words} with these tables."')
    assert [type(table) for table in tables] == [Table, Table] and tables[0] != tables[1]


def test_the_usual_wording_can_follow_an_introduction():
    assert statement_of(STEP | {"question": "Week 3.\n{statement}"}) == [Note("Week 3."), *statement_of(STEP)]


def test_each_variant_states_the_numbers_that_its_key_is_for():
    problem = {"kind": "edit-distance", "source": "brain", "target": "grown", "question": "{source} {target}"}
    questions = wk.practice(problem | {"ask": ["distance"]}, vary=True, count=6)
    pairs = [question.statement[0].text.split() for question in questions]
    assert len(set(map(tuple, pairs))) == 6
    assert [question.blanks[0].answer for question in questions] == [
        f"{wk.edit_distance(*pair).distance:g}" for pair in pairs
    ]


def test_a_wording_that_hides_a_varied_number_is_refused():
    problem = STEP | {"question": "The weights are {weights}, and x is (3, 1)."}
    assert wk.practice(problem)
    with pytest.raises(wk.UsageError, match=r"(?s)does not show.*Put \{"):
        wk.practice(problem, vary=True, count=5)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("Tag {wrods}.", r"(?s)line 9: .*\{wrods\}.* \^{7}\nDid you mean \{words\}"),
        ("Go {transition.N.X}", "(?s)no part “X”.*N, V, EOS"),
        ("Go {words.3}", "no part “3”"),
        ("Go {words.__class__}", "no part “__class__”"),
        ("See {statement} here", "line of its own"),
    ],
)
def test_an_unknown_placeholder_is_named(question, message):
    for use in (wk.practice, wk.solve):
        with pytest.raises(wk.UsageError, match=message):
            use(HMM + f'question = "{question}"')


def test_text_stays_text():
    problem = {"kind": "utf8", "text": "<b>{text}", "question": "<i>Of {N, V} and {{text}}: {text} {0} {"}
    [question] = wk.practice(problem)
    assert question.statement == [Note("<i>Of {N, V} and {text}: <b>{text} {0} {")]
    assert "<i>Of" not in question.working().render("html")


def test_blanks_take_the_teachers_labels():
    problem = {"kind": "longest-match", "vocabulary": ["a", "##b"], "words": ["ab", "abb"]}
    for labels, expected in [
        ({"tokens": "Pieces"}, ["Pieces: ab", "Pieces: abb"]),
        ({"tokens": "Split {key} with {marker}", "tokens.ab": "Warm up"}, ["Warm up", "Split abb with ##"]),
    ]:
        assert [blank.label for blank in wk.practice(problem | {"blank_labels": labels})[0].blanks] == expected
    with pytest.raises(wk.UsageError, match=r"(?s)blank_labels: .*Did you mean tokens"):
        wk.practice(problem | {"blank_labels": {"token": "Pieces"}})
