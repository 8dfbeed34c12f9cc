"""The working of a decision: the answer in a sentence, and the reasons that the kind of model gives."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workings.classifier import fasttext_working, linear_working, naive_bayes_working
from workings.classifier import multi_label_working as several
from workings.classifier.deciding import threshold_row
from workings.classifier.evidence import Evidence, Reasons
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.heads import Head, Linear
from workings.classifier.multi_label_working import LabelReasons, sigmoid_steps
from workings.classifier.softmax_working import Outcome, Verdict
from workings.classifier.threshold_working import Decision, roughly
from workings.classifier.word_parts import Caption, in_a_title
from workings.core.exact import as_written
from workings.documents.labels import Label
from workings.explain.steps import Key, Note, Omitted, Step, premise
from workings.explain.values import quote, show
from workings.explain.working import Working

_VALUES = {
    "counts": "how often the text has the feature",
    "presence": "1 if the text has the feature",
    "tfidf": "(1 + ln count) × idf / the length of the text's vector of these",
    "mean": "the feature's share of all in the text",
}
_LOG_ODDS = {
    "weight": "ln(P(feature | label) / P(feature | not the label))",
    "bias": "ln(P(label) / P(not the label))",
}
_WITHOUT_PROBABILITIES = ("perceptron", "svm")
_UNCALIBRATED = Note(
    "This model is not calibrated, so its probabilities rank the labels, but do not say how often it is right."
)


def working_of(
    text: str, prediction: Any, reasons: Reasons, thresholds: Mapping[Label, float] | None = None
) -> Working:
    """For a model that gives one label, or under `thresholds` maybe none."""
    steps, outcome, strongest = reasons
    label = None if prediction.label is None else str(prediction.label)
    closing, answer = outcome.steps, _answer(outcome, strongest)
    if thresholds:
        named = _by_name(thresholds, list(prediction.probabilities), math.nan)
        decision = Decision(outcome.probabilities, named, label, outcome.label.value)
        if label == outcome.label.value:
            answer = _answer(outcome, strongest, decision.passed())
        else:
            answer = decision.overruled()
            answer += f" {strongest} does most for {quote(label)}." if strongest and label is not None else ""
        closing = [replace(step, name="likeliest") if step is outcome.label else step for step in closing]
        before_key = len(closing) - isinstance(closing[-1], Key)
        closing[before_key:before_key] = decision.steps()
        outcome = outcome._replace(label=decision.label)
    title = f"{in_a_title(text)} is {'left open' if label is None else quote(label)}"
    return Working(title, prediction, [*steps, *closing], answer=answer, conclusion=outcome.conclusion())


def _by_name(thresholds: Mapping[Label, float], labels: Sequence[Label], otherwise: float) -> dict[str, float]:
    """As the model's rule reads them."""
    row = threshold_row(thresholds, labels, otherwise).tolist()
    return {str(label): threshold for label, threshold in zip(labels, row, strict=True) if not math.isnan(threshold)}


def _answer(outcome: Outcome, strongest: str | None, threshold: str = "") -> str:
    (label, chance), *rivals = ((name, formula.value) for name, formula in outcome.probabilities.items())
    answer = f"The label is {quote(label)}, with probability {roughly(chance)}"
    if not rivals:
        return f"{answer}.{threshold}"
    if rivals[0][1] == chance:
        decider = "" if threshold else ", and the order of the labels decides"
        return f"{answer}. It ties with {quote(rivals[0][0])}{decider}.{threshold}"
    answer += f", ahead of {quote(rivals[0][0])} with {roughly(rivals[0][1])}.{threshold}"
    return answer if strongest is None else f"{answer} {strongest} adds most to its lead."


def multi_label_working(
    text: str,
    prediction: Any,
    thresholds: Mapping[Label, float],
    reasons_for: Callable[[Label], LabelReasons],
    asked: Label | None = None,
) -> Working:
    """`asked` is a label whose working is wanted, whether it is given or not."""
    if not prediction.probabilities:
        return without_label(prediction)
    named = _by_name(thresholds, list(prediction.probabilities), 0.5)
    return several.working(text, prediction, named, reasons_for, asked)


def without_label(prediction: Any) -> Working:
    nothing = premise("labels", ()) if "labels" in prediction else premise("label", None)
    answer = "The text is empty, so there is nothing to classify."
    return Working("No label", prediction, [Omitted("", [nothing])], answer=answer, conclusion={nothing.name: nothing})


def label_reasons(
    head: Head,
    evidence: Evidence,
    labels: Sequence[Label],
    label: Label,
    probability: float,
    settings: Mapping[str, Any],
    features: int | None,
) -> LabelReasons:
    """For one label of a linear model that gives several. `settings` and `features` are as for `reasons_of`."""
    assert isinstance(head, Linear) and head.sigmoids is not None
    names, [scores] = list(map(str, labels)), head.scores(evidence.row)
    scorers = linear_working.scorers_of(names, head.weights_of(evidence.row.indices), head.bias, scores)
    lines = dict(
        zip(names, zip(head.sigmoids.slopes.tolist(), head.sigmoids.intercepts.tolist(), strict=True), strict=True)
    )

    def in_brief(other: str, chance: float) -> list[Step]:
        score = linear_working.summed_score(other, evidence.row.data.astype(float), scorers[other])
        return [score, *sigmoid_steps(other, score, *lines[other], chance)]

    name = str(label)
    found = linear_working.terms(evidence, {name: scorers[name]}, [name], Caption(f"in the score of {quote(name)}"))
    steps = [*found.steps, *sigmoid_steps(name, found.scores[name], *lines[name], probability)]
    notes, signs = evidence.skipped(), _signs_of_terms(evidence, settings)
    if settings["algorithm"] == "naive-bayes":
        signs |= _LOG_ODDS
    elif lines[name] == (1, 0) and settings["algorithm"] in _WITHOUT_PROBABILITIES:
        notes.append(_UNCALIBRATED)
    return LabelReasons(steps, found.strongest, in_brief, notes, signs)


def reasons_of(
    head: Head, evidence: Evidence, verdict: Verdict, settings: Mapping[str, Any], features: int | None
) -> Reasons:
    """`settings` are those on the model's card, and `features` is how many it has."""
    verdict = verdict.in_words()
    labels = list(verdict.probabilities)
    if isinstance(head, FastTextHead):
        signs = {
            "value": _VALUES["mean"],
            "weight": "the dot product of the feature's vector and an output vector",
            "</s>": "the end of the text",
        }
        return _with_key(fasttext_working.reasons(head, evidence, verdict), signs)
    assert isinstance(head, Linear) and features is not None
    if "counts" in head.kept:
        alpha = as_written(str(settings["alpha"]).removesuffix(".0"), "alpha", 0)
        model = naive_bayes_working.Counted(head, labels, alpha, features, bool(settings.get("balance")))
        return _with_key(naive_bayes_working.reasons(model, evidence, verdict), _signs_in(evidence))
    [scores] = head.scores(evidence.row)
    scorers = linear_working.scorers_of(labels, head.weights_of(evidence.row.indices), head.bias, scores)
    reasons = linear_working.softmax_reasons(evidence, scorers, verdict, head.temperature)
    if head.temperature == 1 and settings["algorithm"] in _WITHOUT_PROBABILITIES:
        reasons.outcome.steps.append(_UNCALIBRATED)
    return _with_key(reasons, _signs_of_terms(evidence, settings))


def _signs_of_terms(evidence: Evidence, settings: Mapping[str, Any]) -> dict[str, str]:
    weighting = _VALUES.get(show(settings.get("weighting"))) if evidence.words else None
    return ({"value": weighting} if weighting else {}) | _signs_in(evidence)


def _signs_in(evidence: Evidence) -> dict[str, str]:
    signs = {}
    if any(len(name) > 2 and name[0] + name[-1] == "[]" for name in evidence.names):
        signs["[ ]"] = "a run of characters, which are weighted apart from the words"
    if any("<s>" in name or "</s>" in name for name in evidence.names):
        signs["<s> and </s>"] = "the start and the end of the text"
    return signs


def _with_key(reasons: Reasons, signs: Mapping[str, str]) -> Reasons:
    """One key, at the end."""
    steps = reasons.outcome.steps
    if isinstance(own := steps[-1], Key):
        steps[-1] = Key({**signs, **own.signs})
    elif signs:
        steps.append(Key(signs))
    return reasons
