import math
import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from proofs import assert_proves_itself
from samples import trees

import workings as wk
from workings.core.errors import FalseWorkingError
from workings.explain.steps import Table, flattened
from workings.grammar.explanation import explain_parse
from workings.grammar.pcfg import Pcfg

FISHING = """
S -> NP VP [1]
VP -> V NP [.6] | VP PP [.4]
NP -> NP PP [.2] | 'we' [.3] | 'fish' [.3] | 'nets' [.2]
PP -> P NP [1]
V -> 'catch' [1]
P -> 'with' [1]
"""
AMBIGUOUS = "we catch fish with nets"
TWO = [
    "(S (NP (PRP we)) (VP (V help) (NP (PRP them))))",
    "(S (NP (PRP we)) (VP (V walk) (NP (D the) (A old) (N dog))))",
]
SAVED = Path(__file__).parents[1] / "fixtures" / "format1"


def lines(working):
    return [line.strip() for line in working.render().splitlines()]


def prose(working):
    return " ".join(working.render().split())


@pytest.fixture(params=["exact", "floats"])
def arithmetic(request, monkeypatch):
    if request.param == "floats":
        monkeypatch.setattr("workings.grammar.pcfg._MOST_EXACT_RULES", 0)


def test_every_entry_has_its_line_with_the_losers():
    working = wk.Grammar.from_text(FISHING).explain(AMBIGUOUS, top=2)
    assert working.answer == "The best of 2 trees has probability 0.00432."
    assert {
        "best(VP, 1, 5) = max(0.4 × 0.18 × 0.2, 0.6 × 1 × 0.012) = 0.0144",
        "best(S, 0, 3) = 1 × 0.3 × 0.18 = 0.054",  # which is in no parse
        "inside(VP, 1, 5) = 0.4 × 0.18 × 0.2 + 0.6 × 1 × 0.012 = 0.0216",
        "trees(VP, 1, 5) = 1 × 1 + 1 × 1 = 2",
        "cost, in binary rules × splits = 5 × 20 = 100",
    } < set(lines(working))
    assert_proves_itself(working, changes=None)


def test_a_cell_of_the_chart_leads_to_those_of_all_its_ways():
    steps = flattened(wk.Grammar.from_text(FISHING).explain(AMBIGUOUS).steps)
    [chart] = (step for step in steps if isinstance(step, Table) and step.order)
    assert set(chart.sources()[1, 5]) == {(1, 3), (3, 5), (1, 2), (2, 5)}


def test_another_tree_does_not_follow_from_the_steps():
    grammar = wk.Grammar.from_text(FISHING)
    parse = grammar.parse(AMBIGUOUS, top=2)
    _, _, steps, conclusion = explain_parse(grammar.search, replace(parse, tree=parse.others[0].tree), set()).explained
    with pytest.raises(FalseWorkingError, match="in tree"):
        wk.Working("", parse, steps, conclusion=conclusion).check()


@pytest.mark.parametrize("seed", range(12))
def test_random_grammars_with_long_rules_and_cycles(seed, arithmetic):
    rng, symbols, rules = random.Random(seed), ["S", "A", "B"], []
    for symbol in symbols:
        sides = {" ".join(rng.choices([*symbols, "'x'", "'y'"], k=rng.randint(1, 4))) for _ in range(4)} | {"'x'"}
        weights = {side: rng.randint(1, 3) for side in sorted(sides)}
        for side, weight in weights.items():
            rules.append(f"{symbol} -> {side}" + f" [{weight}/{sum(weights.values())}]" * (seed % 3 > 0))
    grammar = wk.Grammar.from_text(rules)
    for text in [*grammar.sample(2, seed=seed, max_words=6), "y y x"]:
        assert_proves_itself(grammar.explain(text, top=3), changes=8)


@pytest.mark.parametrize(
    "text",
    ["catch we today", "日本語", "we", "we catch fish\ncatch we", "we catch fish" + " with nets" * 12, "we " * 101],
)
def test_odd_sentences(text, arithmetic):
    assert_proves_itself(wk.Grammar.from_text(FISHING).explain(text), changes=10)


def test_an_empty_text():
    assert wk.Grammar.from_text(FISHING).explain("").check() == (0, 0)


def test_a_large_chart_prints_the_best_tree_only():
    working = wk.Grammar.from_text("S -> S S [0.5] | 'a' [0.5]").explain("a " * 25)
    assert sum(line.startswith("best(S, ") for line in lines(working)) == 49
    assert f"parses = {math.comb(48, 24) // 25:,}" in lines(working)
    assert working.answer.endswith("Another ties with it.")
    assert_proves_itself(working, changes=5)


def test_a_probability_too_small_for_a_float_is_worked_in_logarithms(monkeypatch):
    monkeypatch.setattr("workings.grammar.pcfg._MOST_EXACT_RULES", 0)
    working = wk.Grammar.from_text("S -> A S [0.5] | 'b' [0.5]\nA -> 'a' [2e-10] | 'b' [1]").explain("a " * 40 + "b")
    assert working.answer == "The only tree has probability 10^-400.301."
    assert_proves_itself(working, changes=10)


@pytest.mark.parametrize(
    ("rules", "probabilities"),
    [("[0.25] | 'y' [0.75]", "0.25"), ("[1/4] | 'y' [3/4]", "1/4 (0.25)"), ("[1e-30] | 'y' [1]", "1e-30")],
)
def test_numbers_keep_their_form_through_a_file(rules, probabilities, tmp_path):
    grammar = wk.Grammar.from_text(f"S -> 'x' {rules}")
    grammar.save(tmp_path / "grammar.wk")
    opened = wk.load(tmp_path / "grammar.wk")
    assert (
        opened.explain("x").answer == grammar.explain("x").answer == f"The only tree has probability {probabilities}."
    )
    assert opened.rules == grammar.rules


@pytest.mark.parametrize("name", ["written", "plain", "annotated", "latent"])
def test_grammars_that_an_earlier_release_saved(name):
    grammar = wk.load(SAVED / f"grammar-{name}.wk")
    assert_proves_itself(grammar.explain(grammar.sample(max_words=8)[0].split(), top=2), changes=10)


def test_a_unary_cycle_is_summed_and_named():
    working = wk.Grammar.from_text("S -> A [1]\nA -> S [1/3] | 'x' [2/3]").explain("x")
    assert "inside(A, 0, 1) = 2/3 + 1/3 × 1 = 1" in lines(working) and "cycle S → A → S" in prose(working)
    assert_proves_itself(working, changes=None)


@pytest.mark.parametrize(
    ("rules", "tree"),
    [
        ("S -> A [1]\nA -> S [1] | B [0.005]\nB -> 'x' [1]", "(S (A (B x)))"),
        ("S -> S [1] | B [0.007]\nB -> C [0.3] | 'y' [0.7]\nC -> 'x' [0.1] | 'y' [0.9]", "(S (B (C x)))"),
        ("S -> A [0.5] | 'x' [0.5]\nA -> B [1]\nB -> A [1]", "(S x)"),
        ("S -> A [1]\nA -> S [1]", "None"),
    ],
)
def test_a_unary_cycle_of_probability_one_gets_an_answer(rules, tree, arithmetic):
    grammar = wk.Grammar.from_text(rules)
    assert str(grammar.parse("x", top=3).tree) == tree
    assert grammar.explain("x", top=3).check().results


def test_a_unary_cycle_of_more_than_one_is_refused():
    with pytest.raises(wk.FormatError, match="S → S is given more than once"):
        wk.Grammar.from_text("S -> S [1] | S [0.004] | 'x' [0.004]")


def test_counts_stay_visible_and_made_symbols_have_a_key():
    working = wk.Grammar.train(TWO, parents=1, horizontal=1).explain(["we", "walk", "the", "old", "dog"])
    assert "P(NP^S → PRP) = 2 / 2 = 1" in lines(working)
    assert "NP^S: NP under S" in prose(working) and "@NP^VP<A>: part of a long NP" in prose(working)
    assert working.result[0].probability == Fraction(2, 3) / 4
    assert_proves_itself(working)


def test_an_entry_that_the_kernel_got_wrong_fails_the_check(monkeypatch):
    sums = Pcfg.sums

    def spoiled(self, words, kind):
        chart = sums(self, words, kind)
        chart._best[chart.root] += 1
        return chart

    monkeypatch.setattr(Pcfg, "sums", spoiled)
    with pytest.raises(FalseWorkingError, match=r"inside\(S, 0, 5\)"):
        wk.Grammar.from_text(FISHING).explain(AMBIGUOUS).check()


@pytest.mark.parametrize("options", [{"algorithm": "plain"}, {"cycles": 2}, {"parents": 1, "binarize": "right"}])
def test_treebank_grammars(options):
    grammar = wk.Grammar.train(trees(100), **options)
    words = grammar.sample(seed=1, max_words=9)[0].split()
    for sentence in (words, ["Zorbs", *words[1:]], words[::-1], ["日本語"], words * (1 + 110 // len(words))):
        assert_proves_itself(grammar.explain(sentence, top=2), changes=6)
    assert_proves_itself(grammar.explain("The cat slept. The dog slept."), changes=6)
    assert grammar.explain([".", ".", "."]).result[0].pieced
    assert_proves_itself(grammar.explain([".", ".", "."]))
