"""The working of a text's several labels. Each has a score, a probability and a threshold of its own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from workings.classifier.threshold_working import Hurdle, roughly
from workings.classifier.word_parts import in_a_title, listed
from workings.explain.expression import Operator, Symbol, sequence, sigmoid
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Omitted, Rule, Section, Step, Table, premise
from workings.explain.values import quote
from workings.explain.working import Working

_MOST_NAMED, _MOST_WORKED, _MOST_TABLED, _MISSES_TABLED = 5, 5, 20, 5


class LabelReasons(NamedTuple):
    """The steps to one label's probability, which is the last of them.

    `in_brief(label, probability)` gives the same for any other label, in steps that are checked but not drawn.
    `strongest` cites what adds most to the score. The `notes` and `signs` hold for every label.
    """

    steps: list[Step]
    strongest: str | None
    in_brief: Callable[[str, float], list[Step]]
    notes: Sequence[Step] = ()
    signs: Mapping[str, str] = {}


def sigmoid_steps(label: str, score: Formula, slope: float, intercept: float, probability: float) -> list[Step]:
    """From a score, which must stand in another step, to the `probability` that the model found."""
    name = f"P({label} | text)"
    if (slope, intercept) == (1, 0):
        return [Formula(name, sigmoid(score), probability, SINGLE)]
    line = premise(f"slope({label})", slope), premise(f"intercept({label})", intercept)
    return [
        Rule("P(label | text)", sigmoid(Symbol("slope") * Symbol("score") + Symbol("intercept"))),
        Omitted("", line),
        Formula(name, sigmoid(line[0] * score + line[1]), probability, SINGLE),
    ]


def _likeliest_first(*candidates: tuple[str, float, bool]) -> tuple[str, ...]:
    return tuple(label for label, _, is_given in sorted(candidates, key=lambda own: -own[1]) if is_given)


_those_given = Operator("those that reach their thresholds", _likeliest_first)


def working(
    text: str, prediction: Any, thresholds: Mapping[str, float], reasons_for: Callable[[Any], LabelReasons], asked: Any
) -> Working:
    """It has a section for the label that is `asked` about, or else for those given and for the nearest miss."""
    labels = {str(label): label for label in prediction.probabilities}
    chances = {name: prediction.probabilities[label] for name, label in labels.items()}
    given = [str(label) for label in prediction.labels]
    misses = sorted(
        (name for name in labels if name not in given),
        key=lambda name: -chances[name] / (thresholds[name] or 1),
    )
    asked = None if asked is None else str(asked)
    worked = [*given[:_MOST_WORKED], *misses[:1]] if asked is None else [asked]
    reasons = {name: reasons_for(labels[name]) for name in worked}
    shared = reasons[worked[0]]
    steps_of = {
        name: reasons[name].steps if name in reasons else shared.in_brief(name, chances[name]) for name in labels
    }
    hurdles = {name: Hurdle.of(name, _last(steps_of[name]), thresholds[name]) for name in labels}
    chosen = Formula(
        "labels", _those_given(*(sequence([name, own.probability, own.is_reached]) for name, own in hurdles.items()))
    )

    tabled = [*given[:_MOST_TABLED], *misses[:_MISSES_TABLED]]
    tabled += [asked] if asked is not None and asked not in tabled else []
    steps = [*_table(hurdles, tabled), *shared.notes]
    for name in reasons:
        role = "given" if name in given else "not given" if name == asked else "the nearest miss"
        is_prominent = name == worked[0] or name in given
        steps.append(Section(f"{quote(name)}: {role}", [*steps_of[name], hurdles[name].is_reached], is_prominent))
    unworked = [step for name in labels if name not in reasons for step in steps_of[name]]
    hint = "--label shows the working of any other label." if unworked else ""
    steps.append(Omitted(hint, [*unworked, chosen]))
    nearness = {"nearest miss": "the label not given that has the largest share of what it needs"}
    steps.append(Key({**shared.signs, **_signs(shared.steps), **(nearness if misses and asked is None else {})}))

    if asked is None:
        answer = _answer(given, hurdles, reasons) + _nearest(misses, hurdles)
    else:
        answer = _about(asked, hurdles[asked], reasons[asked].strongest)
    conclusion = {"labels": chosen, "probabilities": {name: own.probability for name, own in hurdles.items()}}
    title = f"{in_a_title(text)} is {_named(list(map(quote, given)))}" if given else f"{in_a_title(text)} has no label"
    return Working(title, prediction, steps, answer=answer, conclusion=conclusion)


def _last(steps: Sequence[Step]) -> Formula:
    assert isinstance(steps[-1], Formula)
    return steps[-1]


def _table(hurdles: Mapping[str, Hurdle], tabled: Sequence[str]) -> list[Step]:
    rows: list[list[Cell]] = [[name, hurdles[name].probability.as_operand(), *hurdles[name][1:]] for name in tabled]
    marked = [(row, 0) for row, name in enumerate(tabled) if hurdles[name].is_reached.value]
    others = [hurdle for name, hurdle in hurdles.items() if name not in tabled]
    more_given = sum(hurdle.is_reached.value for hurdle in others)
    note = f"The table leaves out {len(others):,} of the {len(hurdles):,} labels"
    note += f", {more_given:,} of them given." if more_given else ", none of them given."
    caption = "A label is given if its probability reaches its threshold. The probabilities need not add up to 1."
    return [
        Table(caption, ["label", "probability", "threshold", "given"], rows, marked, has_lines=False),
        Omitted(note if others else "", [formula for hurdle in others for formula in hurdle[1:]]),
    ]


def _signs(steps: Sequence[Step]) -> dict[str, str]:
    signs = {"σ(x)": "the sigmoid, 1 / (1 + exp(−x))"}
    if any(isinstance(step, Rule) and step.name == "P(label | text)" for step in steps):
        signs["slope and intercept"] = "fitted on held-out texts, so that a probability says how often a label is right"
    return signs


def _named(items: Sequence[str]) -> str:
    rest = len(items) - _MOST_NAMED
    return listed([*items[:_MOST_NAMED], f"{rest:,} more"] if rest > 0 else items)


def _answer(given: Sequence[str], hurdles: Mapping[str, Hurdle], reasons: Mapping[str, LabelReasons]) -> str:
    if not given:
        return "No label reaches its threshold."
    chances = {name: roughly(hurdles[name].probability.value) for name in given}
    if len(given) == 1:
        answer = f"The label is {quote(given[0])}, with probability {chances[given[0]]}."
    else:
        answer = f"The labels are {_named([f'{quote(name)} ({chance})' for name, chance in chances.items()])}."
    cited = [(quote(name), reasons[name].strongest) for name in given[:3] if reasons[name].strongest is not None]
    if not cited:
        return answer
    if len(given) == 1:
        return f"{answer} {cited[0][1]} adds most to its score."
    others = "".join(f"; for {name}, {words}" for name, words in cited[1:])
    return f"{answer} For {cited[0][0]}, {cited[0][1]} adds most{others}."


def _nearest(misses: Sequence[str], hurdles: Mapping[str, Hurdle]) -> str:
    if not misses:
        return ""
    chance, threshold = hurdles[misses[0]].figures()
    return f" The nearest miss is {quote(misses[0])}, which has {chance} and needs {threshold}."


def _about(asked: str, hurdle: Hurdle, strongest: str | None) -> str:
    chance, threshold = hurdle.figures()
    verdict = "is given" if hurdle.is_reached.value else "is not given"
    answer = f"{quote(asked)} {verdict}, as it has probability {chance} and needs {threshold}."
    return answer if strongest is None else f"{answer} {strongest} adds most to its score."
