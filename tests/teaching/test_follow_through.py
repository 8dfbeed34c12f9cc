"""A whole question is marked as a teacher would mark it. The students here work by their own small programs."""

import itertools
import math
import re
from random import Random

import pytest
from samples import CUTS

import workings as wk
from workings.teaching.marking.answers import is_right

TAGS, WORDS = ["N", "V"], ["fish", "swim", "fish"]
CAT = {"kind": "edit-distance", "source": "cat", "target": "cut"}
OPTIONS = [{"text": f"claim {n}", "right": n < 2, "reason": f"reason {n}"} for n in range(5)]


def verdicts(marking):
    return [mark.verdict for mark in marking.marks]


def hmm(random):
    def row(names):
        return {name: random.randint(1, 60) for name in names}

    transition = {"BOS": row(TAGS), **{tag: row([*TAGS, "EOS"]) for tag in TAGS}}
    emission = {tag: row(["fish", "swim"]) for tag in TAGS}
    return {"kind": "viterbi", "scores": "costs", "words": WORDS, "transition": transition, "emission": emission}


def viterbi_by_hand(problem, slips):
    """Each cell in the order of working, and then the tags and the cost."""
    move, emit = problem["transition"], problem["emission"]
    best, cells = {"BOS": (0, [])}, []
    for position, word in enumerate(WORDS):
        before, best = best, {}
        for tag in TAGS:
            cost, path = min((cost + move[last][tag], path) for last, (cost, path) in before.items())
            cells.append(cost + emit[tag][word] + slips.get((position, tag), 0))
            best[tag] = cells[-1], [*path, tag]
    cost, path = min((cost + move[last]["EOS"], path) for last, (cost, path) in best.items())
    return [*cells, "".join(path), cost]


@pytest.mark.parametrize("orientation", ["rows", "columns"])
def test_one_slip_in_a_trellis_costs_one_mark_even_where_it_turns_the_path(orientation):
    turned = 0
    for seed in range(25):
        random = Random(seed)
        problem, position, tag = hmm(random), random.randrange(3), random.choice(TAGS)
        [question] = wk.practice(problem | {"conventions": {"orientation": orientation}})
        marking = question.mark(viterbi_by_hand(problem, {(position, tag): random.choice([-40, 70])}))
        slip = 2 * position + TAGS.index(tag)
        assert [mark.credit for mark in marking.marks] == [number != slip for number in range(8)], seed
        assert marking.first_wrong is marking.marks[slip]
        assert marking.points == pytest.approx(question.points * 7 / 8)
        turned += marking.marks[6].verdict == "follows"
    assert turned > 3


def test_a_path_that_neither_trellis_gives_is_wrong():
    problem = hmm(Random(1))
    [question], right = wk.practice(problem), viterbi_by_hand(problem, {})
    *cells, tags, cost = viterbi_by_hand(problem, {(1, "V"): -90})
    paths = map("".join, itertools.product(TAGS, repeat=3))
    assert {path for path in paths if question.mark([*cells, path, cost]).marks[6].credit} == {tags, right[6]}


def test_a_second_slip_is_wrong_too():
    problem = hmm(Random(2))
    marking = wk.practice(problem)[0].mark(viterbi_by_hand(problem, {(0, "N"): -30, (2, "V"): 1000}))
    assert [number for number, mark in enumerate(marking.marks) if not mark.credit] == [0, 5]


def test_a_table_of_zeros_earns_nothing():
    transition = {"BOS": {"N": 0.6, "V": 0.4}, "N": {"N": 0.3, "V": 0.7}, "V": {"N": 0.8, "V": 0.2}}
    emission = {"N": {"fish": 0.9, "swim": 0.1}, "V": {"fish": 0.3, "swim": 0.7}}
    [question] = wk.practice({"kind": "viterbi", "words": WORDS, "transition": transition, "emission": emission})
    assert question.mark([0] * len(question.blanks)).points == 0


@pytest.mark.parametrize("kind", ["masking", "precision-recall", "naive-bayes", "parse-scores", "noisy-channel"])
@pytest.mark.parametrize("filler", ["0", "1", "0.5", "1000"])
def test_one_number_in_every_blank_is_hardly_followed(kind, filler):
    for question in wk.practice(kind, count=3):
        assert verdicts(question.mark([filler] * len(question.blanks))).count("follows") <= 1


def test_a_slip_that_is_multiplied_by_one_is_still_followed():
    transition = {"BOS": {"N": 0.6, "V": 0.4}, "N": {"N": 1}, "V": {"N": 0.5, "V": 0.5}}
    emission = {"N": {"fish": 1}, "V": {"fish": 0.3, "swim": 0.7}}
    problem = {"kind": "viterbi", "words": ["fish"] * 2, "transition": transition, "emission": emission}
    assert verdicts(wk.practice(problem)[0].mark([0.9, 0.12, 0.9]))[:3] == ["wrong", "right", "follows"]


def test_an_analogy_is_completed_from_the_students_own_cosines():
    [question] = wk.practice("analogy")
    target, *cosines, word = question.blanks
    loser = next(blank for blank in cosines if f"“{word.answer}”" not in blank.label)
    answers = {blank.label: blank.answer for blank in (target, *cosines)}
    marking = question.mark(answers | {loser.label: "1.5", word.label: re.search("“(.*)”", loser.label)[1]})
    assert marking.marks[-1].verdict == "follows"


def test_heaps_factor_follows_from_the_students_exponent():
    [question] = wk.practice({"kind": "heaps", "sizes": [[100, 50], [10_000, 500]]})
    assert verdicts(question.mark([0.5, 5])) == ["right", "right"]
    assert verdicts(question.mark([1, 50 / 100])) == ["wrong", "follows"]


def test_a_merge_is_explained_without_the_count_that_is_asked_next(run, tmp_path):
    (tmp_path / "own.toml").write_text('kind = "bpe"\ncounts = {aab = 400, aac = 371}\nmerges = 2')
    [question] = wk.practice(tmp_path / "own.toml")
    assert question.blanks[1].answer == "771"
    assert "400" in question.mark(["a+b"]).calculation[0] and "771" not in str(question.mark(["a+b"]).calculation)
    assert "771" in question.mark(["a+b", "400"]).calculation[0]
    out = run("practice", "own.toml", stdin="?\n?\na+b\n").out
    assert "argmax" in out and "771" not in out


def test_a_sequence_is_asked_before_its_probability_and_keeps_the_runner_up_back():
    [question] = wk.practice("decoding", seed=3)
    first, *later = (question.blanks[turn.blank] for turn in question.scheme.turns)
    shown = " ".join(question.mark({first.label: "hail"}).calculation)
    assert first.answer in shown and "probability" in later[0].label
    assert not any(blank.answer in shown for blank in later)


def test_a_cells_calculation_has_the_step_that_no_blank_asks_for():
    assert "log" in wk.practice("ppmi")[0].mark(["77"]).calculation[-3]


def test_feedback_shows_nothing_that_is_still_to_be_answered():
    problem = hmm(Random(3))
    [question], right = wk.practice(problem), viterbi_by_hand(problem, {})
    marking = question.mark([right[0], None, 999])
    assert verdicts(marking)[:4] == ["right", "unanswered", "wrong", "unanswered"]
    assert marking.calculation[-1] == f"It is {right[2]}." and question.blanks[1].label in marking.calculation[0]
    shown = marking.working().render().replace("(", " ").replace(",", " ").replace(")", " ").split()
    assert not {str(answer) for answer in (right[1], *right[3:])} & set(shown)


def test_a_confusion_is_named_from_the_students_own_values():
    problem = hmm(Random(4))
    move, emit = problem["transition"], problem["emission"]
    candidates = [500 + move["N"]["N"], 700 + move["V"]["N"]]
    for combine, named in ((sum, "adding"), (max, "largest")):
        marking = wk.practice(problem)[0].mark([500, 700, combine(candidates) + emit["N"]["swim"]])
        assert named in marking.marks[2].remarks[0] and not marking.marks[0].remarks


def test_a_forgotten_end_state_is_named():
    problem = hmm(Random(5))
    *cells, tags, _ = viterbi_by_hand(problem, {})
    last = wk.practice(problem)[0].mark([*cells, tags, min(cells[-2:])]).marks[-1]
    assert last.verdict == "wrong" and "EOS" in last.remarks[0]


def test_another_base_is_named_and_a_loss_follows_from_wrong_probabilities():
    problem = {"kind": "softmax", "scores": [1, 2], "right": 2, "ask": ["probabilities", "cross_entropy"]}
    [question], gold = wk.practice(problem), math.e / (1 + math.e)
    in_bits = question.mark([[1 - gold, gold], -math.log2(gold)]).marks[1]
    assert in_bits.verdict == "wrong" and in_bits.remarks
    assert verdicts(question.mark(["1/3, 2/3", "0.405"])) == ["wrong", "follows"]


def test_answers_go_by_order_label_or_place():
    [question] = wk.practice(CAT)
    blank = question.blanks[1]
    given = ([None, blank.answer], {blank.label: blank.answer}, {blank.place: int(blank.answer)})
    assert all(verdicts(question.mark(answers))[:3] == ["unanswered", "right", "unanswered"] for answers in given)
    with pytest.raises(wk.UsageError, match="no blank called 'D'"):
        question.mark({"D": 1})
    with pytest.raises(wk.UsageError, match="99 answers"):
        question.mark([1] * 99)


@pytest.mark.parametrize(("answer", "right", "form", "verdict"), CUTS)
def test_a_tokenisers_answer_must_be_cut_at_the_same_places(answer, right, form, verdict):
    assert is_right(answer, [right], form) == verdict


@pytest.mark.parametrize(
    ("answer", "credit"),
    [
        ("A B", 1),
        ("ba", 1),
        ("(a) and (b).", 1),
        ("A", 1 / 2),
        ("claim 1", 1 / 2),
        ("ABC", 2 / 3),
        ("ABCDE", 0),
        ("Z", 0),
    ],
)
def test_all_that_apply_earns_part_of_the_mark(answer, credit):
    [question] = wk.practice({"kind": "choice", "question": "Which?", "options": OPTIONS})
    [mark] = question.mark([answer]).marks
    assert mark.credit == pytest.approx(credit) and mark.remarks[4] == "E is wrong. reason 4"
    assert question.blanks[0].mark(answer) == (credit == 1)


def test_where_one_option_is_wanted_two_earn_nothing():
    [question] = wk.practice({"kind": "choice", "question": "Which?", "options": OPTIONS[1:]})
    assert [question.mark([answer]).marks[0].credit for answer in ("a", "a b", "b")] == [1, 0, 0]


def test_the_terminal_hints_follows_and_gives_up(run, tmp_path):
    (tmp_path / "own.toml").write_text('kind = "edit-distance"\nsource = "cat"\ntarget = "cut"')
    out = run("practice", "own.toml", stdin="?\n1\n2\n\n!\n").out
    asking, _, solution = out.partition("Working")
    assert "D(1, 1) = min(D(0, 0)" in asking and "No. It is 0." in asking and "That follows" in asking
    assert "D(3, 3) =" not in asking and "D(3, 3) =" in solution and " 1 of " in solution.splitlines()[-1]
