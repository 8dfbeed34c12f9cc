"""The mistakes that a model made with most confidence."""

from itertools import chain, zip_longest
from typing import Any

import numpy as np

from workings.classifier.scoring.answers import cells, labels_in
from workings.classifier.scoring.trial import Gold, Trial

_SHOWN, _CHARACTERS = 10, 200


def confident_mistakes(trial: Trial, most: int = _SHOWN) -> list[dict[str, Any]]:
    """With several labels, the surest of those given wrongly take turns with the surest of those missed."""
    gold, answers = trial.gold, trial.answers
    errors = _by_probability(answers.added, answers.probabilities, most, highest_first=True)
    if gold.is_multi_label:
        missed = _by_probability(answers.missed, answers.probabilities, most, highest_first=False)
        errors = list(filter(None, chain.from_iterable(zip_longest(errors, missed))))
    mistakes: dict[int, dict[str, Any]] = {}
    for row, label, probability in errors:
        predicted, truths = (
            [gold.names.labels[number] for number in labels_in(table, row)] for table in (answers.chosen, gold.truths)
        )
        facts: dict[str, Any]
        if gold.is_multi_label:
            facts = {"label": gold.names.labels[label], "probability": probability}
            facts |= {"predicted": predicted, "gold": truths}
        else:
            facts = {"probability": probability, "predicted": predicted[0], "gold": truths[0]}
        text = gold.texts[row][:_CHARACTERS] if gold.texts else row
        mistakes.setdefault(row, _place(gold, row) | facts | {"text": text})
    return list(mistakes.values())[:most]


def _by_probability(errors: Any, probabilities: Any, most: int, *, highest_first: bool) -> list[tuple[int, int, float]]:
    """The row, the label and the probability of the first error of each row."""
    rows, labels = errors.nonzero()
    found = cells(probabilities, rows, labels)
    order = np.argsort(-found if highest_first else found, kind="stable")
    firsts = order[np.sort(np.unique(rows[order], return_index=True)[1])[:most]]
    return list(zip(rows[firsts].tolist(), labels[firsts].tolist(), found[firsts].tolist(), strict=True))


def _place(gold: Gold, row: int) -> dict[str, Any]:
    file, number = (None, row) if gold.origins is None else gold.origins[row]
    return {"row": number} if file is None else {"file": file, "row": number}
