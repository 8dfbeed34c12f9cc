import json
import math
import random
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

import nltk
import pytest

import workings as wk

FISHING = """
S -> NP VP [1]
VP -> V NP [.6] | VP PP [.4]   # attachment
NP -> NP PP [.2] | 'we' [.3] | "fish" [.3]
   | 'nets' [.2]
PP → P NP [1]
V->'catch' [1]
P -> 'with' [1/1]
"""


def test_cky_and_inside():
    grammar, text = wk.Grammar.from_text(FISHING), "we catch fish with nets"
    found = grammar.parse(text)
    assert str(found.tree) == "(S (NP we) (VP (VP (V catch) (NP fish)) (PP (P with) (NP nets))))"
    assert (grammar.count(text), grammar.inside(text), found.probability) == (
        2,
        Fraction("0.00648"),
        Fraction("0.00432"),
    )
    text += " with nets"
    assert grammar._sums(text)["parses"] == 5
    assert (grammar.inside(text), grammar.parse(text).probability) == (Fraction("0.000864"), Fraction("0.0003456"))
    found = grammar.parse("catch we today")
    assert (found.tree, found.spans, found.uncovered) == (None, [(0, 2, ["VP"])], ["today"])


def test_terminals_among_symbols():
    grammar = wk.Grammar.from_text("S -> S 'and' S [0.2] | A [0.8]\nA -> 'x' [0.5] | 'y' [0.5]")
    found = grammar.parse("x and y")
    assert (str(found.tree), found.probability) == ("(S (S (A x)) and (S (A y)))", Fraction("0.032"))


def test_unary_cycles():
    grammar = wk.Grammar.from_text("S -> A [1]\nA -> S [1/3] | 'x' [2/3]")
    assert (grammar.inside("x"), grammar.count("x")) == (1, math.inf)
    assert [chance for _, chance, _ in grammar.parse("x", top=3).others] == [Fraction(2, 9), Fraction(2, 27)]
    assert str(wk.Grammar.from_text("S -> S | A\nA -> S | 'x'").parse("x").tree) == "(S (A x))"


def test_parses_are_counted_without_being_listed():
    grammar = wk.Grammar.from_text("S -> S S | 'a'")
    assert grammar.count("a " * 41) == math.comb(80, 40) // 41
    assert len({str(tree) for tree, *_ in grammar.parse("a " * 30, top=51).others}) == 50
    assert grammar.parse("a " * 5000).tree is None


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_cky_against_every_tree(seed, exact, monkeypatch):
    monkeypatch.setattr("workings.grammar.pcfg._MOST_EXACT_RULES", 100 * exact)
    rng, symbols, rules = random.Random(seed), ["S", "A", "B"], {}
    for place, symbol in enumerate(symbols):
        sides = {tuple(rng.choices([*symbols, "'x'", "'y'"], k=rng.randint(2, 3))) for _ in range(3)}
        sides |= {(rng.choice(["'x'", "'y'"]),), *((lower,) for lower in symbols[place + 1 :] if rng.random() < 0.5)}
        weights = {side: rng.randint(1, 4) for side in sorted(sides)}
        rules[symbol] = {side: Fraction(weight, sum(weights.values())) for side, weight in weights.items()}

    @cache
    def every_tree(symbol, words):
        if symbol not in rules:
            return [(words[0], 1)] * (words == (symbol[1],))
        found = []
        for side, chance in rules[symbol].items():
            for cuts in combinations(range(1, len(words)), len(side) - 1):
                spans = zip(side, pairwise([0, *cuts, len(words)]), strict=True)
                for parts in product(*(every_tree(child, words[a:b]) for child, (a, b) in spans)):
                    found.append(
                        (f"({symbol} {' '.join(t for t, _ in parts)})", chance * math.prod(p for _, p in parts))
                    )
        return found

    grammar = wk.Grammar.from_text(f"{s} -> {' '.join(side)} [{p}]" for s in rules for side, p in rules[s].items())
    for text in [*grammar.sample(3, seed=seed, max_words=5), "x y y x"]:
        expected, found = dict(every_tree("S", tuple(text.split()))), grammar.parse(text, top=5000)
        ranked = [(found.tree, found.probability, 0), *found.others] if found.tree else []
        assert {str(tree): chance for tree, chance, _ in ranked} == pytest.approx(expected)
        assert [chance for _, chance, _ in ranked] == pytest.approx(sorted(expected.values(), reverse=True))
        assert (grammar.count(text), grammar.inside(text)) == pytest.approx((len(expected), sum(expected.values())))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> A [1]\nA -> 'x' [0.5] | 'y' [0.4]", "line 2: the probabilities of A add up to 0.9: A → 'x'"),
        ("S -> NP? 'x'", "line 1: NP., in S → NP. 'x', is never defined"),
        ("S -> 'x' [1] | 'y'", "S → 'y' has no probability"),
        ("S -> 'x' |", "empty alternative"),
        ("S -> 'x", "has no partner"),
        ("S 'x'", "not a rule"),
        ("S -> 'x' [two]", "no probability"),
        ("%start T\nS -> 'x'", "start symbol T has no rule"),
    ],
)
def test_a_faulty_grammar_names_its_rule(text, message):
    with pytest.raises(wk.FormatError, match=message):
        wk.Grammar.from_text(text)


def test_samples_follow_the_probabilities():
    texts = wk.Grammar.from_text(FISHING).sample(4000, max_words=1000)
    assert texts.count("we catch fish") / 4000 == pytest.approx(0.3 * 0.6 * 0.3, abs=0.01)


def test_commands(run, tmp_path):
    (tmp_path / "fish.txt").write_text(FISHING, "utf-8-sig")
    outcome = run("grammar", "predict", "fish.txt", stdin="we catch fish\n\ncatch we\n")
    assert outcome.out == "(S (NP we) (VP (V catch) (NP fish)))\n\n()\n" and "Built: VP: catch we" in outcome.err
    found = json.loads(run("grammar", "predict", "fish.txt", "--json", "--sums", stdin="we catch fish with nets").out)
    assert found["sentences"][0]["inside"] == "81/12500"
    assert (
        "VP → VP PP at 3: 0.0144"
        in run("grammar", "explain", "fish.txt", "we catch fish with nets", "--format", "html").out
    )
    run("grammar", "export", "fish.txt", "-o", "out.pcfg")
    assert len(nltk.PCFG.fromstring((tmp_path / "out.pcfg").read_text()).productions()) == 10


def test_a_terminal_of_several_words():
    assert str(wk.Grammar.from_text("S -> 'New York' 'sleeps'").parse("New York sleeps").tree) == "(S New York sleeps)"
