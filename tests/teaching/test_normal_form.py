from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.grammar.normal_form import normal_form
from workings.grammar.rules import WORD
from workings.teaching.kinds.trees.typed_grammars import drawn_grammar, read_grammar

LONGEST = 4


def sentences(start, rules, rounds):
    """The probability of each short one, over all its trees up to that depth."""
    found = {rule.parent: Counter() for rule in rules}
    for _ in range(rounds):
        deeper = {parent: Counter() for parent in found}
        for parent, children, probability in rules:
            texts = {(): float(probability or 1)}
            for child in children:
                endings, longer = {(child,): 1} if child.startswith(WORD) else found[child], Counter()
                for text, chance in texts.items():
                    for ending, other in endings.items():
                        if len(text) + len(ending) <= LONGEST:
                            longer[text + ending] += chance * other
                texts = longer
            deeper[parent].update(texts)
        if all(deeper[parent] == pytest.approx(found[parent], rel=1e-10, abs=0) for parent in found):
            break
        found = deeper
    return found[start]


def random_grammar(random):
    """With long rules, words among symbols, and unary rules that often form cycles."""
    items = ["S", "A", "B", "'a'", "'b'"]
    sides = {
        parent: sorted({random.choice(items[3:])} | {" ".join(random.choices(items, k=k)) for k in (1, 1, 2, 3, 4)})
        for parent in "SAB"
    }
    return drawn_grammar(sides, random)


@pytest.mark.parametrize("seed", range(15))
def test_the_language_and_its_probabilities_are_kept(seed):
    text = random_grammar(Random(seed))
    start, rules = read_grammar(text)
    converted = normal_form(start, rules).rules
    for rule in converted:
        assert rule.is_lexical or (len(rule.children) == 2 and not any(c.startswith(WORD) for c in rule.children))
        assert sum(other.probability for other in converted if other.parent == rule.parent) == 1
    assert sentences(start, converted, 5) == pytest.approx(sentences(start, rules, 300), rel=1e-6)

    plain = normal_form(start, [rule._replace(probability=None) for rule in rules]).rules
    assert set(plain) == {rule._replace(probability=None) for rule in converted}
    assert wk.solve({"kind": "cnf", "grammar": text}).check().results


def test_a_conversion_by_hand():
    grammar = "S -> A 'x' B [0.6] | A [0.3] | 'a' [0.1]\nA -> 'a' [0.5] | A 'x' A [0.5]\nB -> 'b' [1]"
    working = wk.solve({"kind": "cnf", "grammar": grammar})
    assert working.result["probabilities"] == {
        "S → ⟨A 'x'⟩ B": Fraction("0.6"),
        "S → ⟨A 'x'⟩ A": Fraction("0.15"),
        "S → 'a'": Fraction("0.25"),
        "A → ⟨A 'x'⟩ A": Fraction("0.5"),
        "A → 'a'": Fraction("0.5"),
        "B → 'b'": 1,
        "⟨'x'⟩ → 'x'": 1,
        "⟨A 'x'⟩ → A ⟨'x'⟩": 1,
    }
    assert (working.result["new_symbols"], working.result["rule_count"]) == (2, 8)
    assert_proves_itself(working)


@pytest.mark.parametrize(
    ("grammar", "answers"),
    [
        ("S -> A | S S S\nA -> S | 'a' | 'b'", ["1", "7", "3", "3"]),
        ("S -> S S | 'a'", ["0", "2"]),
        ("S -> A [1]\nA -> S [1/3] | 'x' [2/3]", ["1", "1", "0", "2"]),
    ],
)
def test_each_blank_has_one_answer(grammar, answers):
    [question] = wk.practice({"kind": "cnf", "grammar": grammar})
    assert [blank.answer for blank in question.blanks] == answers
    assert_proves_itself(question.solution)


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("S -> A | 'x'\nA -> A", "only to a cycle"),
        ("S -> S [1] | 'x' [0.005]", "probability 1"),
        ("S -> 'x' [1] | 'y' [0]", "probability 0"),
        ("S -> " + "'x' " * 400, "over 300"),
    ],
    ids=["barren", "endless", "impossible", "large"],
)
def test_a_grammar_that_cannot_be_converted_is_refused(grammar, message):
    with pytest.raises(wk.WorkingsError, match=message):
        wk.solve({"kind": "cnf", "grammar": grammar})
