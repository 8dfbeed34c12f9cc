"""Conversion of a grammar to Chomsky normal form."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random
from typing import Any

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Expression, Given, Operator, Reference, Symbol, length, over, product, total
from workings.explain.steps import Formula, Note, Omitted, Place, Section, Step, Table
from workings.explain.steps import Rule as Recurrence
from workings.grammar.normal_form import NormalForm, Sides, is_unary, normal_form
from workings.grammar.rules import Rule
from workings.teaching.kinds.trees.sample_sentences import draw_scene
from workings.teaching.kinds.trees.typed_grammars import (
    drawn_grammar,
    grammar_in_words,
    read_grammar,
    with_new_probabilities,
)
from workings.teaching.problems.problem import Misconception, Problem, Solution, about

_MOST_SYMBOLS, _MOST_UNARY_RULES, _MOST_RULES_MADE = 300, 20, 300
_ARROW = " → "
_RECURRENCE = Recurrence(
    "P′(A → β)",
    Symbol("P(A → β)") + over("sum", "A → B", Symbol("P(A → B)") * Symbol("P′(B → β)")),
    "where P is the probability before this step, and P′ that after it",
)


def _text(rule: Rule) -> str:
    return str(rule._replace(probability=None))


def _handed_up(rules: Sequence[str], unary: Sequence[str]) -> tuple[str, ...]:
    """The same rules as the conversion finds, by handing them up each unary rule until none is new."""
    found = list(rules)
    for rule in found:
        parent, _, children = rule.partition(_ARROW)
        above = (top for top, _, bottom in (link.partition(_ARROW) for link in unary) if bottom == parent)
        found += [handed for top in above if (handed := top + _ARROW + children) not in found]
    return tuple(sorted(found))


def _of_symbol(symbol: str, rules: Sequence[str]) -> tuple[str, ...]:
    return tuple(rule for rule in rules if rule.startswith(symbol + _ARROW))


_handed, _rules_of = Operator("handed up", _handed_up), Operator("rules of", _of_symbol)


class Cnf(Problem):
    """Convert the grammar to Chomsky normal form, keeping its language and each sentence's probability."""

    asks, worth = ("new_symbols", "rule_count", "rules_of"), 6
    grammar: str = about("rules in NLTK's notation, with or without probabilities")

    @cached_property
    def _given(self) -> tuple[str, list[Rule]]:
        return read_grammar(self.grammar)

    @cached_property
    def _form(self) -> NormalForm:
        start, rules = self._given
        if sum(len(rule.children) for rule in rules) > _MOST_SYMBOLS or sum(map(is_unary, rules)) > _MOST_UNARY_RULES:
            cause = f"grammar: its rules have over {_MOST_SYMBOLS} symbols, or over {_MOST_UNARY_RULES} are unary"
            raise UsageError(cause, "Give a smaller one.")
        if zero := [rule for rule in rules if rule.probability == 0]:
            raise UsageError(f"grammar: {_text(zero[0])} has probability 0", "Leave it out.")
        form = normal_form(start, rules)
        if len(form.rules) > _MOST_RULES_MADE:
            raise UsageError(f"grammar: its normal form has over {_MOST_RULES_MADE} rules", "Give a smaller one.")
        parents = {rule.parent for rule in form.rules}
        if barren := [rule.parent for rule in rules if rule.parent not in parents]:
            raise UsageError(f"grammar: {barren[0]} leads only to a cycle of unary rules", "Give it another rule.")
        return form

    @property
    def _is_weighted(self) -> bool:
        return self._form.cut[0].probability is not None

    @property
    def _unary(self) -> list[Rule]:
        return list(filter(is_unary, self._form.cut))

    def solve(self) -> Solution:
        form = self._form
        kept = [_text(rule) for rule in form.cut if not is_unary(rule)]
        rules = Formula("rules", _handed(kept, list(map(_text, self._unary))), sorted(map(_text, form.rules)))
        symbols = Formula("new symbols", length(Given(form.new_symbols)))
        count = Formula("rules in all", length(rules), len(form.rules))
        rules_of = {
            rule.parent: Formula(f"rules of {rule.parent}", length(_rules_of(rule.parent, rules)))
            for rule in self._unary
        }
        conclusion: dict[str, Any] = {"rules": rules, "new_symbols": symbols, "rule_count": count}
        cutting: list[Step] = [_listed(form.cut)]
        removing: list[Step] = [Omitted("", [rules, symbols, count])]
        table = None
        if self._is_weighted:
            probabilities = self._probabilities()
            conclusion["probabilities"] = {
                _text(rule): probabilities[rule.parent, rule.children] for rule in form.rules
            }
            changed = {sides: found for sides, found in probabilities.items() if any(found.references())}
            removing.append(Omitted("", [found for sides, found in probabilities.items() if sides not in changed]))
            if changed:
                rows = [(_text(Rule(*sides, None)), found) for sides, found in changed.items()]
                table = Table("The rules that take the place of the unary ones", ("rule", "probability"), rows)
                removing += [_RECURRENCE, table]
        elif rules_of:
            conclusion["rules_of"] = rules_of
            removing += [Table("", ("symbol", "its rules"), list(rules_of.items()), has_lines=False)]
        steps: list[Step] = [
            Section("After steps 1 and 2", cutting, True),
            Section("After step 3", [*removing, _listed(form.rules)], True),
        ]
        answer = f"The normal form has {counted(count.value, 'rule')} and {counted(symbols.value, 'new symbol')}."
        return Solution(conclusion, steps, table, answer=answer)

    def _probabilities(self) -> dict[Sides, Formula]:
        """They refer to each other by name, because unary rules can form a cycle."""
        before = {(rule.parent, rule.children): rule.probability for rule in self._form.cut}
        after = {
            (rule.parent, rule.children): Reference(f"P′({_text(rule)})", rule.probability) for rule in self._form.rules
        }
        formulas = {}
        for (parent, children), found in after.items():
            terms: list[Expression] = [Given(before[parent, children])] if (parent, children) in before else []
            for link in self._unary:
                if link.parent == parent and (below := after.get((link.children[0], children))):
                    terms.append(product([Given(link.probability), below]))
            formulas[parent, children] = Formula(found.name, total(terms), found.value)
        return formulas

    def statement(self) -> list[Step]:
        steps = [
            "Step 1. In a rule with several items on its right, replace each word w by a new symbol ⟨w⟩, with the one "
            "rule ⟨w⟩ → w.",
            "Step 2. While a rule has over two symbols on its right, replace its first two by a new symbol. So "
            "A → B C D E becomes A → ⟨B C D⟩ E, with ⟨B C D⟩ → ⟨B C⟩ D and ⟨B C⟩ → B C. All rules share one new symbol "
            "for the same word or sequence.",
            "Step 3. Wherever unary rules lead from A to B, in one step or several, give A a copy of each rule of B "
            "that is not unary. Then remove the unary rules. "
            "Equal rules count as one. Keep all symbols, even those that are no longer used.",
        ]
        if self._is_weighted:
            steps.append("A new symbol's rule has probability 1, and every sentence must keep its probability.")
        task = "Convert it to Chomsky normal form, in which the right of every rule is two symbols or one word."
        return [*grammar_in_words(*self._given), Note(task), *map(Note, steps)]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "new_symbols": "the number of new symbols",
            "rule_count": "the number of rules in the end, those for words included",
            "rules_of": f"the number of rules for {key} in the end",
            "probabilities": f"the probability of {key} in the end",
            "rules": "the rules in the end, in alphabetical order",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, _ = place
        return self.label("probabilities", table.values()[row][0])

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        if not self._unary:
            return
        count = solution.result["rule_count"] + len(self._unary)
        yield Misconception("The unary rules are still counted, but they are removed.", {"rule_count": count})
        if self._is_weighted:
            copied = {(rule.parent, rule.children): rule.probability for rule in self._form.cut}
            for _ in self._unary:  # once for each link of the longest chain
                for link in self._unary:
                    below = {children: own for (parent, children), own in copied.items() if (parent,) == link.children}
                    copied = {(link.parent, children): own for children, own in below.items()} | copied
            cells = {f"P′({_text(Rule(*sides, None))})": own for sides, own in copied.items()}
            remark = "A copied rule keeps its probability, but it must be multiplied by those of the unary rules."
            yield Misconception(remark, cells=cells)

    def varied(self, random: Random) -> dict[str, Any]:
        """A grammar without probabilities has no numbers, so another takes its place."""
        if self._is_weighted:
            return {"grammar": with_new_probabilities(*self._given, random)}
        return {"grammar": re.sub(r" \[[\d.]+\]", "", self.draw(random)["grammar"])}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """With a word in a long rule, and a chain of two unary rules."""
        scene = draw_scene(random)
        phrase = f"'{scene.preposition}' NP"
        sides = {
            "S": [random.choice(["NP VP", "NP 'will' VP", "NP VP 'today'"]), "VP"],
            "VP": [random.choice([f"V NP {phrase}", f"V {phrase}", "V NP NP"]), "V"],
            "NP": [random.choice(["'the' N", f"'the' '{scene.adjective}' N", f"N {phrase}"]), "'they'"],
            "V": [f"'{scene.verb}'", "'see'"],
            "N": [f"'{scene.subject}'", f"'{scene.object}'"],
        }
        return {"grammar": drawn_grammar(sides, random)}


def _listed(rules: Sequence[Rule]) -> Table:
    return Table("", (), [[str(rule)] for rule in rules])
