import ast
import re
from collections import Counter
from pathlib import Path
from statistics import mean

import pytest

import workings as wk
from workings.teaching import deck
from workings.teaching.catalog import TOPICS
from workings.teaching.problems.reading import read_problem

QUESTIONS = {name: read_problem(f"ideas/{name}") for name in deck.names()}
ONE_ANSWER = [question for question in QUESTIONS.values() if not question.all_that_apply]


def titles(*topics, **options):
    return [question.title for question in wk.practice(*topics, **options)]


def lengths(question, right):
    return [len(option.text) for option in question.options if option.right == right]


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_experiment_holds_and_prints_what_the_key_says(name, capsys):
    question = QUESTIONS[name]
    program = ast.parse(question.experiment)
    assert any(isinstance(node, ast.Assert) for node in ast.walk(program))
    assert set(re.findall(r"\bwk\.(\w+)", question.experiment)) <= set(wk.__all__)
    assert "from workings" not in question.experiment
    exec(compile(program, name, "exec"), {})
    assert capsys.readouterr().out == question.prints


def test_every_family_has_questions_with_names_and_titles_of_their_own():
    assert set(deck.families()) == set(TOPICS) - {"ideas"}
    assert min(map(len, deck.families().values())) >= 8
    assert len({question.title for question in QUESTIONS.values()}) == len(deck.names())
    assert not set(deck.names()) & set(deck.families())


def test_the_manual_lists_the_deck():
    page = (Path(__file__).parents[2] / "docs" / "ideas.md").read_text("utf-8")
    assert f"A deck of {len(QUESTIONS)} " in page
    for family, names in deck.families().items():
        assert f"| `{family}` | {', '.join(f'`{name}`' for name in names)} |" in page


def test_choosing_by_length_does_no_better_than_chance():
    longest = mean(min(lengths(question, True)) > max(lengths(question, False)) for question in ONE_ANSWER)
    shortest = mean(max(lengths(question, True)) < min(lengths(question, False)) for question in ONE_ANSWER)
    assert longest < 0.3 and shortest < 0.3


def test_all_that_apply_is_also_asked_where_one_option_is_right():
    counts = {len(lengths(question, True)) for question in QUESTIONS.values() if question.all_that_apply}
    assert counts >= {1, 2, 3}


def test_the_right_option_comes_at_each_letter():
    answers = Counter(wk.practice("ideas/cky-cost", seed=seed)[0].blanks[0].answer for seed in range(60))
    assert set(answers) == set("ABCD") and max(answers.values()) < 25


def test_no_question_is_repeated_until_the_deck_is_used_up():
    size = len(QUESTIONS)
    asked = titles("choice", count=size + 3)
    assert len(set(asked[:size])) == size and len(set(asked[size:])) == 3


@pytest.mark.parametrize("seed", range(5))
def test_topics_that_overlap_share_no_question(seed):
    asked = titles("ideas/trees", "ideas", "ideas/cky-cost", "choice", count=4, seed=seed)
    assert len(set(asked)) == 4 and asked[2] == "The cost of CKY"


def test_a_topic_asks_its_own_questions():
    family_of = {QUESTIONS[name].title: family for family, names in deck.families().items() for name in names}
    assert sorted(family_of[title] for title in titles("ideas")) == sorted(deck.families())
    assert sorted(titles("ideas/trees")) == sorted(title for title in family_of if family_of[title] == "trees")
    assert len(titles("choice")) == 1


def test_variants_have_the_same_questions_with_options_in_another_order():
    first, second = (wk.practice("ideas", variant=variant) for variant in (0, 1))
    for one, other in zip(first, second, strict=True):
        assert one.blanks[0].choices != other.blanks[0].choices
        assert set(one.blanks[0].choices) == set(other.blanks[0].choices)
    assert titles("ideas", seed=1) != titles("ideas", seed=2)


def test_a_misspelt_name_is_refused_with_the_right_one():
    for call in (wk.practice, wk.solve):
        with pytest.raises(wk.UsageError, match="cky-cost"):
            call("ideas/cky-costs")


def test_a_question_is_solved_by_name_and_copied_to_edit(run, tmp_path):
    solved = run("solve", "ideas/two-runs").out
    assert "orthogonal_procrustes(a, b)" in solved
    (tmp_path / "ideas").mkdir()
    assert run("solve", "--example", "ideas/two-runs", "-o", "ideas/mine.toml").status == 0
    assert run("solve", "ideas/mine.toml").out == solved
