"""The calculation that a student is shown for one blank, which must not give another blank away."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from workings.explain.expression import MAX, MIN, Expression, Operation, Reference, Symbol
from workings.explain.layout import equation
from workings.explain.notation import Notation, plain
from workings.explain.steps import Formula
from workings.explain.values import show
from workings.teaching.marking.follow_through import OPERATIONS, Turn
from workings.teaching.marking.schemes import Formulas, is_choice

_MOST_LINES, _MOST_STEPS_BEFORE = 12, 3
_LONGEST_LISTING = 120  # a longer line that is no arithmetic lists, say, every tree, and explains nothing


class Calculations:
    """`origins` has each blank's formulas, and `answers` its answer. The `shown` formulas are printed in the grid."""

    def __init__(
        self,
        formulas: Formulas,
        origins: Sequence[Sequence[Formula]],
        askers: Mapping[int, int],
        shown: Collection[int],
        answers: Sequence[str],
    ) -> None:
        self._formulas, self._origins, self._askers, self._shown = formulas, origins, askers, shown
        self._phrases = {number: text for number, text in enumerate(answers) if _is_phrase(text)}
        self._extremes = {
            tuple(operand.value for operand in formula.expression.operands): formula
            for own in origins
            for formula in own
            if isinstance(formula.expression, Operation) and formula.expression.operator in (MIN, MAX)
        }

    def explained(self, turn: Turn, earlier: Collection[int]) -> Turn:
        """With its calculation and hints. The `earlier` blanks are asked before it."""
        own = _calculated([self._with_best_score(self._explaining(each)) for each in self._origins[turn.blank]])
        whole = [*self._steps_before(own), *own]
        sources = (id(source) for formula in whole for source in self._formulas.sources(formula.expression))
        read = {
            source: self._askers[source] for source in sources if self._askers.get(source) not in (None, turn.blank)
        }
        calculation = self._lines(whole)
        quoted = {
            number: phrase
            for number, phrase in self._phrases.items()
            if phrase != self._phrases.get(turn.blank) and any(phrase in line for line in calculation)
        }
        later = [source for source, asker in read.items() if asker not in earlier]
        later_phrases = [phrase for number, phrase in quoted.items() if number not in earlier]
        return replace(
            turn,
            reads=sorted({*read.values(), *quoted}),
            calculation=calculation,
            veiled=_without(quoted.values(), self._lines(own, read)),
            hints=[[hint] for hint in _without(later_phrases, self._hints(own, later))],
        )

    def _explaining(self, formula: Formula) -> Formula:
        """The formula itself, unless it only spells another's value in a new way, as `p+u` does the pair `p u`."""
        expression = formula.expression
        if isinstance(expression, Operation) and isinstance(formula.value, str) and len(expression.operands) == 1:
            source = self._formulas.origin(expression.operands[0])
            if source and isinstance(source.expression, Operation) and id(source) not in self._askers:
                return source
        return formula

    def _with_best_score(self, formula: Formula) -> Formula:
        """Where another blank asks for the best score of a choice, the choice refers to that blank for it."""
        choice = formula.expression
        if not isinstance(choice, Operation) or not is_choice(choice):
            return formula
        options = [option for option in choice.operands if isinstance(option, Operation)]
        best = self._extremes.get(tuple(option.operands[1].value for option in options))
        if best is None:
            return formula
        for place, option in enumerate(options):
            label, score = option.operands
            is_asked = any(id(source) in self._askers for source in self._formulas.sources(score))
            if score.value == best.value and not is_asked:
                options[place] = replace(option, operands=(label, Reference(best.name, best.value)))
        return replace(formula, expression=replace(choice, operands=tuple(options)))

    def _steps_before(self, formulas: Sequence[Formula]) -> list[Formula]:
        """The nearest steps that no blank asks for: `PPMI = max(0, 0.26)` says nothing without its PMI."""
        steps: dict[int, Formula] = {}
        formulas = [formula for formula in formulas if not is_choice(formula.expression)]
        while formulas:
            sources = (source for formula in formulas for source in self._formulas.sources(formula.expression))
            nearest = {
                id(source): source
                for source in sources
                if _is_arithmetic(source) and all(id(source) not in each for each in (self._askers, self._shown, steps))
            }
            if len(steps) + len(nearest) > _MOST_STEPS_BEFORE:
                break
            steps, formulas = nearest | steps, list(nearest.values())
        return list(steps.values())

    def _lines(self, formulas: Sequence[Formula], veiled: Collection[int] = ()) -> list[str]:
        """Their equations, with names for the values of the `veiled` formulas."""
        lines = []
        for formula in formulas:
            line = equation(formula)
            if (
                formula.expression
                and (written := self._with_names(formula.expression, veiled)) is not formula.expression
            ):
                line = f"{show(formula.name)} = {plain(written)} = {Notation().value(formula.value)}"
            if _is_arithmetic(formula) or len(line) <= _LONGEST_LISTING:
                lines.append(line)
        return lines

    def _hints(self, formulas: Sequence[Formula], veiled: Collection[int]) -> list[str]:
        """The first of the equations without its value: in names, and then in numbers."""
        if not self._lines(formulas[:1]) or (expression := formulas[0].expression) is None:
            return []
        every_source = set(map(id, self._formulas.sources(expression)))
        forms = (self._with_names(expression, names) for names in (every_source, veiled))
        return list(dict.fromkeys(f"{show(formulas[0].name)} = {plain(form)}" for form in forms))

    def _with_names(self, expression: Expression, veiled: Collection[int]) -> Expression:
        if isinstance(expression, Reference) and id(self._formulas.origin(expression)) in veiled:
            return Symbol(expression.name)
        if isinstance(expression, Operation):
            operands = tuple(self._with_names(each, veiled) for each in expression.operands)
            if any(new is not old for new, old in zip(operands, expression.operands, strict=True)):
                return Operation(expression.operator, operands, None)
        return expression


def _calculated(formulas: Sequence[Formula]) -> list[Formula]:
    distinct = {id(formula): formula for formula in formulas}.values()
    return [formula for formula in distinct if isinstance(formula.expression, Operation)][:_MOST_LINES]


def _is_arithmetic(formula: Formula) -> bool:
    return isinstance(formula.expression, Operation) and formula.expression.operator.name in OPERATIONS


def _is_phrase(answer: str) -> bool:
    """A single word, such as a class, is in the question anyway."""
    return " " in answer and any(map(str.isalpha, answer))


def _without(phrases: Collection[str], lines: Sequence[str]) -> list[str]:
    return [line for line in lines if not any(phrase in line for phrase in phrases)]
