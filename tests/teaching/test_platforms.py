import re
from dataclasses import replace
from fractions import Fraction
from random import Random

import lxml.html
import pytest
from platform_readers import (
    CLOZE,
    QTI,
    canvas_assessment,
    canvas_blanks,
    canvas_comments,
    canvas_items,
    canvas_text,
    cloze_boxes,
    moodle_categories,
    visible_text,
)

import workings as wk
from workings.explain.steps import Note, Section
from workings.explain.working import Working
from workings.teaching.asking.questions import Blank, Choice, Mistake, Question
from workings.teaching.catalog import KINDS
from workings.teaching.platforms import canvas, moodle
from workings.teaching.platforms.typed_numbers import typed_forms

CAT_TO_CUT = {"kind": "edit-distance", "source": "cat", "target": "cut", "blanks": [[3, 3], [2, 4]], "points": 6}
AWKWARD_TEXTS = [
    *("##ing", "a*", r"\*", "\\", r"a\#b\}", "}", "x~y", "=1", "%50%", "&", "&amp;", "a&#b", "</w>", "<script>", "]]>"),
    *("{1:SA:=x}", "{#1}", "[box1]", r"\(x\)", "$$x$$", "@@PLUGINFILE@@", "P(n)", "नमस्ते"),
]


def asking(*blanks, text="Find it.", working=(), points=4):
    solution = Working("", None, [Section("Working", [Note("Because."), *working])])
    return Question("Title", points, [Note(text)], list(blanks), solution)


def blank_for(*accepted, shown=""):
    return Blank("it", shown or " ".join(map(str, accepted[0])), list(accepted), [])


def choosing(*verdicts, takes_many):
    options = [Choice(f"claim {n}", is_right, f"reason {n}") for n, is_right in enumerate(verdicts, 1)]
    letters = [letter for letter, is_right in zip("ABCDEFGHIJKL", verdicts, strict=False) if is_right]
    return asking(Blank("Choose", " ".join(letters), [letters], [], choices=options, takes_many=takes_many))


def in_moodle(question):
    [[element]] = moodle_categories(moodle.quiz("Quiz", [[question]])).values()
    return element


def moodle_boxes(question):
    return cloze_boxes(in_moodle(question).findtext("questiontext/text"))


def in_canvas(question):
    [item] = canvas_items(canvas.package("Quiz", [[question]]))
    return item


def typed_answers(blank):
    """What a student types who follows the instructions, box by box."""
    right = blank.accepted[0]
    is_numbers = all(not isinstance(atom, str) or atom in ("∞", "-∞") for atom in right)
    texts = [
        f"{float(f'{atom:.3g}'):.12f}".rstrip("0").rstrip(".") if type(atom) is float else str(atom) for atom in right
    ]
    return texts if is_numbers and len(set(map(tuple, blank.accepted))) == 1 else [" ".join(texts)]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "choice"])
def test_right_answers_get_every_mark_on_both_platforms(kind):
    [question] = wk.practice(kind)
    as_read = sorted(question.blanks, key=lambda blank: (blank.place is None, blank.place or ()))
    typed = [text for blank in as_read for text in typed_answers(blank)]

    assert all(box.takes(text) for box, text in zip(moodle_boxes(question), typed, strict=True))
    item = in_canvas(question)
    names, blanks = re.findall(r"\[(box\d+)\]", canvas_text(item)), canvas_blanks(item)
    assert sorted(names) == sorted(blanks)
    assert all(text.lower() in blanks[name] for name, text in zip(names, typed, strict=True))


def test_boxes_stand_in_the_cells_of_the_grid():
    [question] = wk.practice(CAT_TO_CUT)
    texts = in_moodle(question).findtext("questiontext/text"), canvas_text(in_canvas(question))

    for text, box in zip(texts, (CLOZE, re.compile(r"\[box\d\]")), strict=True):
        rows = lxml.html.fragment_fromstring(text, create_parent=True).findall(".//table")[-1].findall(".//tr")
        cells = {(r, c): cell.text or "" for r, row in enumerate(rows) for c, cell in enumerate(row)}
        assert {place for place, cell in cells.items() if box.fullmatch(cell)} == {(3, 3), (2, 4)}


@pytest.mark.parametrize("value", [1 / 3, -0.0075, 2.5e-9, 123456.789, 0.0, 12, -3])
@pytest.mark.parametrize("factor", [0.9, 0.9949, 0.9951, 1, 1.0049, 1.0051, -1])
def test_moodle_takes_just_the_numbers_that_we_take(value, factor):
    blank, typed = blank_for([value]), f"{value * factor:.15g}"
    [box] = moodle_boxes(asking(blank))
    assert box.takes(typed) == bool(blank.mark(typed))


def test_a_vector_counts_as_much_as_a_number_and_the_weights_add_up_to_the_points():
    boxes = moodle_boxes(asking(blank_for([1, 2, 3]), blank_for([0.5]), points=12))
    assert [box.weight for box in boxes] == [2, 2, 2, 6]


def test_the_width_of_a_box_does_not_tell_its_answer():
    boxes = moodle_boxes(asking(blank_for([0]), blank_for([-1 / 3000])))
    assert len({max(len(each.answer.split(":")[0]) for each in box.alternatives) for box in boxes}) == 1


def test_a_matrix_has_a_line_of_boxes_for_each_row():
    text = canvas_text(in_canvas(asking(blank_for([1, 2, 3, 4], shown="1 2; 3 4"))))
    assert "<br>[box1] [box2] <br>[box3] [box4]" in text


def test_tied_answers_are_each_right_but_not_their_mixture():
    question = asking(blank_for([0, 1, 1], [2, 0, 2]))
    [box], [texts] = moodle_boxes(question), canvas_blanks(in_canvas(question)).values()
    for typed, is_right in {"0 1 1": True, "2, 0, 2": True, "0 0 2": False}.items():
        assert box.takes(typed) == (typed in texts) == is_right


@pytest.mark.parametrize("text", AWKWARD_TEXTS)
def test_a_users_text_stays_text(text):
    question = asking(blank_for([text]), text=f"Is {text} right?")
    in_cloze, item = in_moodle(question).findtext("questiontext/text"), in_canvas(question)

    [box] = cloze_boxes(in_cloze)
    assert box.takes(text) and not box.takes("ab")
    assert text.lower() in canvas_blanks(item)["box1"]
    for markup in (CLOZE.sub("", in_cloze), canvas_text(item).replace(": [box1]", "")):
        assert f"Is {text} right?" in visible_text(markup)
        assert not re.search(r"\{#|\[box|\\\(|\$\$|@@|<script", markup)


def test_moodle_minds_capitals_only_where_we_do():
    tags, tokens = moodle_boxes(asking(blank_for(["N", "V"]), replace(blank_for(["The", "m"]), form="tokens")))
    assert tags.takes("n v") and tags.takes("NV")
    assert tokens.takes("The m") and not tokens.takes("the m") and not tokens.takes("Them")


def test_a_tree_may_be_typed_with_fewer_spaces_or_in_square_brackets():
    [box] = moodle_boxes(asking(blank_for(["(S", "(N", "we)", "(V", "go))"])))
    assert all(map(box.takes, ["(S (N we)(V go))", "(S(N we)(V go))", "[S [N we] [V go]]"]))
    assert not box.takes("(S (N we) (V go)")


def test_an_infinite_value_has_a_box_of_its_own_and_a_way_to_type_it():
    question = asking(blank_for([-0.5, "-∞"]))
    number, infinity = moodle_boxes(question)
    assert number.takes("-0.5") and infinity.takes("-inf") and not infinity.takes("inf")
    assert "Write inf or -inf" in canvas_text(in_canvas(question))


def test_a_misconception_is_named_and_earns_nothing():
    remark = "You added {a} & <b> ~ #1."
    question = asking(replace(blank_for([0.5, 0.25]), mistakes=[Mistake(remark, [0.5, 0.75])]))
    unchanged, changed = moodle_boxes(question)

    assert unchanged.match("0.5").feedback == ""
    assert not changed.takes("0.751") and visible_text(changed.match("0.751").feedback) == remark
    comment = canvas_comments(in_canvas(question))["general_incorrect_fb"]
    assert f"If you found 0.5 0.75 for it: {remark}" in visible_text(comment)


def test_characters_that_xml_forbids_are_spelled_out():
    question = replace(asking(blank_for(["a\x01"]), text="\x00\ufffe\ud800"), title="\x0b")
    for markup in (in_moodle(question).findtext("questiontext/text"), canvas_text(in_canvas(question))):
        assert r"\x00\ufffe\ud800" in visible_text(markup)


def test_moodles_filters_leave_our_text_alone():
    text = in_moodle(asking(blank_for([1]), text="P(n) :)")).findtext("questiontext/text")
    assert '<span class="nolink">P(n) :)</span>' in text


@pytest.mark.parametrize(
    ("verdicts", "takes_many", "fractions"),
    [
        ((False, True, False), False, ["0", "100", "0"]),
        ((True, True, False, True), True, ["33.33333", "33.33333", "-100", "33.33333"]),
    ],
)
def test_moodle_gives_each_option_its_share_and_its_reason(verdicts, takes_many, fractions):
    element = in_moodle(choosing(*verdicts, takes_many=takes_many))
    assert (element.get("type"), element.findtext("defaultgrade")) == ("multichoice", "4")
    assert element.findtext("single") == ("false" if takes_many else "true")
    assert [answer.get("fraction") for answer in element.iterfind("answer")] == fractions
    assert visible_text(element.findtext("answer[2]/feedback/text")) == "reason 2"


def test_canvas_knows_the_right_options_and_their_reasons():
    item = in_canvas(choosing(True, False, True, takes_many=True))
    assert item.findtext(".//q:fieldentry", namespaces=QTI) == "multiple_answers_question"
    assert [each.text for each in item.iterfind(".//q:and/q:varequal", QTI)] == ["1", "3"]
    assert [each.text for each in item.iterfind(".//q:and/q:not/q:varequal", QTI)] == ["2"]
    assert canvas_comments(item)["2_fb"] == "<p>reason 2</p>"


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (3 / 7, "0.429 .429 0,429 0.4286 0.428571 0.43 0.430 0.427 3/7", "0.4 0.42 0.426 0.431 -0.429"),
        (-0.5, "-0.5 -.5 -0.50 -0.500 -1/2", "0.5 -0.51"),
        (0.0075, "0.0075 0.00750 7.5e-3 3/400", "0.007 0.008"),
        (0.03125, "0.0312 0.0313 0.03125 1/32", "0.031"),
        (0.9999, "1 1.00 0.9999", "1.01"),
        (123456.0, "123456 123000", "120000"),
        (1234, "1234 1,234 1234.0", "1230"),
        (-0.0, "0 0.0 0.00", "0.001"),
    ],
)
def test_canvas_lists_the_ways_to_type_a_number(value, right, wrong):
    forms = set(typed_forms(value))
    assert set(right.split()) <= forms
    assert not set(wrong.split()) & forms


def test_every_listed_form_is_within_half_a_percent():
    random = Random(0)
    for _ in range(300):
        value = random.uniform(-1, 1) * 10 ** random.randint(-9, 7)
        forms = [Fraction(form.replace(",", ".")) for form in typed_forms(value)]
        assert all(abs(form / Fraction(value) - 1) <= 0.005 for form in forms)
        assert Fraction(f"{value:.3g}") in forms


def test_a_long_working_is_whole_in_moodle_and_cut_to_what_canvas_can_save():
    question = asking(blank_for([1]), working=[Note(f"Step {number}.") for number in range(900)])
    assert "Step 899." in in_moodle(question).findtext("generalfeedback/text")
    comment = canvas_comments(in_canvas(question))["general_fb"]
    assert 4_000 < len(comment) <= 5_120
    assert comment.endswith(".</p><p>The rest is longer than Canvas allows a comment to be.</p>")


def test_a_question_that_canvas_would_drop_is_refused():
    with pytest.raises(wk.UsageError, match="Canvas has room for 16,000"):
        in_canvas(asking(blank_for([1]), text="word " * 4000))


def test_one_moodle_file_has_a_category_of_variants_for_each_question(tmp_path):
    [path] = wk.write_exercises(tmp_path / "quiz.xml", CAT_TO_CUT, "viterbi", variants=3, title="Week 3/4")
    first, second = moodle_categories(path.read_bytes()).items()
    assert first[0] == "top/ Week 3//4 / 1. Edit distance (6 points)"
    assert len({element.findtext("questiontext/text") for element in second[1]}) == 3


def test_one_canvas_quiz_has_a_group_of_variants_for_each_question(tmp_path):
    [path] = wk.write_exercises(tmp_path / "quiz.zip", CAT_TO_CUT, "viterbi", variants=3)
    first, second = canvas_assessment(path.read_bytes()).findall("q:section/q:section", QTI)
    assert [each.text for each in first.iterfind(".//q:selection//*", QTI) if not len(each)] == ["1", "6"]
    assert len(set(map(canvas_text, second.findall("q:item", QTI)))) == 3


def test_two_canvas_quizzes_share_no_identifier_so_neither_overwrites_the_other():
    one, other = (in_canvas(asking(blank_for([value]))).get("ident") for value in (1, 2))
    assert one != other


@pytest.mark.parametrize("name", ["quiz.xml", "quiz.zip"])
def test_the_command_replaces_its_own_file_with_the_same_bytes_and_no_other_file(name, run, tmp_path):
    path = tmp_path / name
    command = ("practice", "edit-distance", "--seed", "1", "--variants", "2", "-o", path)
    assert run(*command).status == 0
    first = path.read_bytes()
    assert run(*command).status == 0
    assert path.read_bytes() == first

    path.write_text("<quiz>my own</quiz>")
    assert run(*command).status == 2
    assert path.read_text() == "<quiz>my own</quiz>"
