"""The words that speak most for each label, found from the model's answers and not from its weights.

A weight can belong to a run of letters, and a network or a fastText model has none for a word. So the phrases that go
with a label in the data are put to the model one by one, and those that raise the label's odds most are kept.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex
from scipy import sparse
from scipy.special import logit

from workings.classifier.scoring.answers import label_table
from workings.classifier.scoring.trial import Judged, Trial
from workings.core.arrays import Array

_SHOWN, _TRIED = 8, 60
_MOST_CHARACTERS, _CHARACTERS_OF_A_TEXT = 1_500_000, 1500
_LONGEST_WORD, _LONGEST_STRETCH = 30, 10
_MOSTLY, _FEW_TEXTS, _PRIOR_TEXTS = 0.8, 20, 2
_LEAST_LIFT, _PAIR_OVER_WORD = 0.1, 1.3
_BATCH = 500

_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}ー]&&[\p{L}\p{M}]]"
_LETTER = rf"[\w--{_UNSPACED}]"
_UNIT = regex.compile(rf"(?V1)({_UNSPACED}+)|({_LETTER}+(?:['’.-]{_LETTER}+)*)|((?=\p{{Emoji_Presentation}})\X)")
_STRETCH = regex.compile(f"(?V1){_UNSPACED}")
# Thai and Lao write some vowels before their consonant, and others after it as letters of their own.
_CLUSTER = regex.compile(r"\p{Logical_Order_Exception}?\X[ะาๅະາ]*")


def strongest_words(trial: Trial, model: Judged, numbers: Sequence[int]) -> dict[int, list[str]]:
    """For each of these labels of the trial, words of its texts, the strongest first."""
    assert trial.gold.texts is not None
    texts = trial.gold.texts
    size = sum(min(len(text), _CHARACTERS_OF_A_TEXT) for text in texts)
    rows = np.sort(np.random.default_rng(0).permutation(len(texts))[: len(texts) * _MOST_CHARACTERS // max(size, 1)])
    phrases, presence = _phrase_table([texts[row][:_CHARACTERS_OF_A_TEXT] for row in rows], model)

    members = ((trial.answers.truths + trial.answers.chosen)[rows] > 0).astype(np.int64).tocsc()
    together, totals = (members.T @ presence).tocsr(), presence.sum(axis=0)
    sizes = members.sum(axis=0)
    candidates = {
        number: _associated(together[[number]], totals, sizes[number], len(rows), phrases) for number in numbers
    }

    tried = sorted({word for own in candidates.values() for phrase in own for word in (phrase, *phrase.split(" "))})
    columns = {trial.gold.names.find(label): column for column, label in enumerate(model.labels)}
    known = [number for number in numbers if number in columns]
    lifts = _lifts(model, tried, [columns[number] for number in known], trial.threads)
    return {
        number: _chosen(candidates[number], dict(zip(tried, lifts[:, column].tolist(), strict=True)))
        for column, number in enumerate(known)
    }


def _phrases_in(text: str) -> Iterator[str]:
    """Words, pairs of words, and in a script without spaces every short stretch."""
    before = None
    for match in _UNIT.finditer(text):
        unspaced, word, _ = match.groups()
        if unspaced:
            clusters = _CLUSTER.findall(unspaced)
            for start in range(len(clusters)):
                for end in range(start + 1, min(start + _LONGEST_STRETCH, len(clusters)) + 1):
                    yield "".join(clusters[start:end])
        elif len(match[0]) <= _LONGEST_WORD:
            yield match[0]
            if word and before and text[before.end() : match.start()] == " ":
                yield f"{before[0]} {word}"
        before = match if word and len(word) <= _LONGEST_WORD else None


def _phrase_table(texts: Sequence[str], model: Judged) -> tuple[list[str], sparse.csr_array]:
    """The phrases, and a table of the texts that have each."""
    settings = model.card.settings
    is_caseless = settings.get("lowercase") or settings.get("casefold")
    numbers: dict[str, int] = {}
    found = [
        [numbers.setdefault(phrase, len(numbers)) for phrase in _phrases_in(text.lower() if is_caseless else text)]
        for text in texts
    ]
    phrases, presence = list(numbers), label_table(found, len(numbers))
    is_whole = _is_whole(numbers, presence.sum(axis=0))
    return [phrases[place] for place in np.flatnonzero(is_whole)], presence[:, np.flatnonzero(is_whole)]


def _is_whole(numbers: dict[str, int], totals: Array) -> Array:
    """Where no spaces tell, a stretch is only a piece of a word if it mostly goes on in the same way."""
    is_whole = np.ones(len(numbers), bool)
    for phrase, number in numbers.items():
        if not _STRETCH.match(phrase):
            continue
        if totals[number] == 1:
            is_whole[number] = False
            continue
        clusters = _CLUSTER.findall(phrase)
        is_whole[number] &= len(clusters) < _LONGEST_STRETCH  # how the longest go on is not known
        if len(clusters) > 1:
            for piece in ("".join(clusters[1:]), "".join(clusters[:-1])):
                if piece in numbers and totals[number] >= _MOSTLY * totals[numbers[piece]]:
                    is_whole[numbers[piece]] = False
    return is_whole


def _associated(
    together: sparse.csr_array, totals: Array, size: int, texts: int, phrases: list[str]
) -> dict[str, float]:
    """The phrases that go most with a label of `size` texts, each with a weight for being common in it and only in it.

    A pair counts only if it points to the label more surely than either of its words.
    """
    places, counts, share = together.indices, together.data, size / texts
    purity = (counts + _PRIOR_TEXTS * share) / (totals[places] + _PRIOR_TEXTS)  # P(label | phrase), smoothed
    weights = np.log1p(counts) * np.sqrt((purity - share).clip(0)) * (counts > (size >= _FEW_TEXTS))
    purities = dict(zip((phrases[place] for place in places), purity.tolist(), strict=True))
    associated: dict[str, float] = {}
    for cell in np.lexsort((places, -weights)):
        if len(associated) == _TRIED or weights[cell] <= 0:
            break
        words = phrases[places[cell]].split(" ")
        if len(words) == 1 or purity[cell] > _PAIR_OVER_WORD * max(purities.get(word, 0) for word in words):
            associated[phrases[places[cell]]] = float(weights[cell])
    return associated


def _lifts(model: Judged, phrases: list[str], columns: list[int], threads: int | None) -> Array:
    """How far each phrase alone raises each label's log odds, over a text of which the model knows nothing."""
    texts = ["\N{REPLACEMENT CHARACTER}", *phrases]
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    probabilities = np.vstack([model.decide(batch, threads=threads)[1][:, columns] for batch in batches])
    odds = logit(probabilities.astype(float).clip(1e-12, 1 - 1e-12))
    return odds[1:] - odds[0]


def _chosen(weights: dict[str, float], lifts: dict[str, float]) -> list[str]:
    """A phrase ranks by its lift times its weight. None repeats another, and a pair must lift more than its words."""

    def is_telling(phrase: str) -> bool:
        words = phrase.split(" ")
        beats_its_words = len(words) == 1 or lifts[phrase] > max(lifts[word] for word in words)
        return lifts[phrase] > _LEAST_LIFT and beats_its_words

    def strength(phrase: str) -> float:
        is_one_character = _STRETCH.match(phrase) and _CLUSTER.fullmatch(phrase)  # seldom a word by itself
        return lifts[phrase] * weights[phrase] * (0.5 if is_one_character else 1)

    chosen: list[str] = []
    for phrase in sorted(filter(is_telling, weights), key=strength, reverse=True):
        if len(chosen) < _SHOWN and not any(_overlap(phrase, other) for other in chosen):
            chosen.append(phrase)
    return chosen


def _overlap(phrase: str, other: str) -> bool:
    if _STRETCH.match(phrase):
        clusters = _CLUSTER.findall(phrase)
        pairs = map("".join, pairwise(clusters))
        return phrase in other or other in phrase or any(pair in other for pair in pairs)
    words, others = set(phrase.lower().split(" ")), set(other.lower().split(" "))
    return words <= others or others <= words
