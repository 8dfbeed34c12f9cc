"""The working of a decision: the answer in a sentence, and the reasons that the kind of model gives."""

from collections.abc import Mapping
from typing import Any

from workings.classifier import fasttext_working, linear_working, naive_bayes_working
from workings.classifier.evidence import Evidence, Reasons
from workings.classifier.formats.fasttext import FastTextHead
from workings.classifier.heads import Head, Linear
from workings.classifier.softmax_working import Verdict
from workings.core.exact import as_written
from workings.explain.steps import Key, Note, Omitted, premise
from workings.explain.values import quote, show
from workings.explain.working import Working

_VALUES = {
    "counts": "how often the text has the feature",
    "presence": "1 if the text has the feature",
    "tfidf": "(1 + ln count) × idf / the length of the text's vector of these",
    "mean": "the feature's share of all in the text",
}


def working_of(text: str, prediction: Any, reasons: Reasons) -> Working:
    steps, outcome, strongest = reasons
    (label, chance), *rivals = ((name, formula.value) for name, formula in outcome.probabilities.items())
    answer = f"The label is {quote(label)}, with probability {_roughly(chance)}"
    if rivals and rivals[0][1] == chance:
        answer += f". It ties with {quote(rivals[0][0])}, and the order of the labels decides."
    elif rivals:
        answer += f", ahead of {quote(rivals[0][0])} with {_roughly(rivals[0][1])}."
        answer += f" {quote(strongest)} adds most to its lead." if strongest is not None else ""
    else:
        answer += "."
    title = f"{quote(text)} is {quote(label)}"
    return Working(title, prediction, [*steps, *outcome.steps], answer=answer, conclusion=outcome.conclusion())


def _roughly(probability: float) -> str:
    return "over 0.999" if probability > 0.9995 else f"{probability:.3g}"


def without_label(prediction: Any) -> Working:
    label = premise("label", None)
    answer = "The text is empty, so there is nothing to classify."
    return Working("No label", prediction, [Omitted("", [label])], answer=answer, conclusion={"label": label})


def reasons_of(
    head: Head, evidence: Evidence, verdict: Verdict, settings: Mapping[str, Any], features: int | None
) -> Reasons:
    """`settings` are those on the model's card, and `features` is how many it has."""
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
    scorers = linear_working.scorers_of(labels, head.weights[evidence.row.indices], head.bias, scores)
    reasons = linear_working.softmax_reasons(evidence, scorers, verdict, head.temperature)
    if head.temperature == 1 and settings["algorithm"] in ("perceptron", "svm"):
        note = (
            "This model is not calibrated, so its probabilities rank the labels, but do not say how often it is right."
        )
        reasons.outcome.steps.append(Note(note))
    weighting = _VALUES.get(show(settings.get("weighting"))) if evidence.words else None
    return _with_key(reasons, ({"value": weighting} if weighting else {}) | _signs_in(evidence))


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
