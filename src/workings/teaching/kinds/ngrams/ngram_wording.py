"""Each estimator in the words of an exam, with every setting that the model was given or has estimated."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from workings.explain.expression import Symbol, most
from workings.explain.steps import Note, Rule, Step, Table
from workings.explain.values import show
from workings.lm.algorithms.absolute import AbsoluteDiscounting
from workings.lm.algorithms.add_k import AddK
from workings.lm.algorithms.back_off import BackOff
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.interpolation import Interpolation
from workings.lm.algorithms.katz import Katz, good_turing_ratios
from workings.lm.algorithms.kneser_ney import KneserNey
from workings.lm.algorithms.stupid import StupidBackoff
from workings.lm.algorithms.witten_bell import WittenBell
from workings.teaching.kinds.phrases import listed, paragraph

_COUNT, _HISTORY, _LOWER, _D, _T = map(Symbol, ("c(h w)", "c(h)", "P(w | h′)", "D", "T(h)"))
_NAME = "P(w | h)"
_COUNTS = "Here c(h w) counts the word w after the history h, and c(h) counts all tokens after h."
_FOLLOWERS = "T(h) is the number of different words seen after h."
_SHORTER = "h′ is h without its first word."
_FLOOR = "The unigrams, whose history is empty, follow the same rule, with 1/V in place of P(w | h′)."


def name_of_order(order: int) -> str:
    return {1: "unigram", 2: "bigram", 3: "trigram"}.get(order, f"{order}-gram")


def estimator_in_words(estimator: Counted, *, has_unseen_history: bool) -> list[Step]:
    """`has_unseen_history` says whether the question comes upon one, or upon one that is too short."""
    steps = _definition(estimator)
    remarks = [_about_padding(estimator), _about_unseen_histories(estimator) if has_unseen_history else ""]
    return [*steps, paragraph(*remarks)] if any(remarks) else steps


def _definition(estimator: Counted) -> list[Step]:
    match estimator:
        case KneserNey():
            return _kneser_ney(estimator)
        case Katz():
            return _katz(estimator)
        case AbsoluteDiscounting():
            return _absolute_discounting(estimator)
        case WittenBell():
            rule = Rule(_NAME, (_COUNT + _T * _LOWER) / (_HISTORY + _T))
            return [Note("Use Witten–Bell smoothing."), rule, paragraph(_COUNTS, _FOLLOWERS, _SHORTER, _FLOOR)]
        case Interpolation():
            return _interpolation(estimator)
        case AddK():
            k = estimator.smoothing.k
            return [Note("Use add-one (Laplace) smoothing." if k == 1 else f"Use add-k smoothing with k = {show(k)}.")]
        case StupidBackoff():
            return [
                Note(
                    "Use stupid backoff. The score S(w | h) of a word w that was seen after the history h is its "
                    f"relative frequency there. Otherwise it is {show(estimator.smoothing.factor)} times its score "
                    "after h without its first word. With no history left, it is w's share of all tokens."
                )
            ]
    return [Note("Use maximum-likelihood estimates, with no smoothing.")]


def _interpolation(estimator: Interpolation) -> list[Step]:
    parts = ["the uniform distribution, 1/V", *map(name_of_order, range(1, estimator.order + 1))]
    weights = [(part, estimator.weight(order, opens_line=False)) for order, part in enumerate(parts)]
    return [
        Note("Use linear interpolation: a weighted mean of the maximum-likelihood estimates, with these weights."),
        Table("", ("estimate", "weight"), [(part, weight) for part, weight in weights if weight]),
    ]


def _absolute_discounting(estimator: AbsoluteDiscounting) -> list[Step]:
    discounts = [estimator.discount(codebook) for codebook in estimator.counts.codebooks[: estimator.order]]
    opening = f"Use absolute discounting with {_by_order('D', discounts)}."
    if isinstance(estimator, BackOff):
        seen = Rule(_NAME, (_COUNT - _D) / _HISTORY, "if w was seen after h")
        return [Note(opening), seen, paragraph(_COUNTS, *_backing_off(estimator))]
    lower = 1 / Symbol("V") if estimator.spreads_evenly else _LOWER
    rule = Rule(_NAME, most(_COUNT - _D, 0) / _HISTORY + _D * _T / _HISTORY * lower)
    below = [] if estimator.spreads_evenly else [_SHORTER, _FLOOR]
    return [Note(opening), rule, paragraph(_COUNTS, _FOLLOWERS, *below)]


def _katz(estimator: Katz) -> list[Step]:
    rows = [
        (name_of_order(order), count, ratio)
        for order, codebook in enumerate(estimator.counts.codebooks[: estimator.order], 1)
        for count, ratio in enumerate(good_turing_ratios(codebook), 1)
    ]
    return [
        Note("Use Katz backoff."),
        Rule(_NAME, Symbol("d") * _COUNT / _HISTORY, "if w was seen after h"),
        Table("The discount ratios d, which are 1 for larger counts", ("n-gram", "count", "d"), rows),
        paragraph(_COUNTS, *_backing_off(estimator), "Where the ratios would free nothing, add 1 to c(h)."),
    ]


def _backing_off(estimator: Counted) -> Iterator[str]:
    sharing = "The words that were not seen after h share what is left"
    if estimator.spreads_evenly:
        yield f"{sharing} equally."
    else:
        yield f"{sharing} in proportion to P(w | h′), where {_SHORTER}"
        yield "The unigrams follow the same rule, and words that were never seen share what is left equally."
    yield "A history after which every word was seen, as the empty one may be, is not discounted."


def _kneser_ney(estimator: KneserNey) -> list[Step]:
    adjusted, added = Symbol("a(h w)"), Symbol("a(h)")
    orders = range(1, estimator.order + 1)
    meaning = (
        f"For a {name_of_order(estimator.order)}, a(h w) is the count of the word w after the history h. For a shorter "
        "n-gram it is the number of different tokens seen before it, or its count if there are none"
        f"{', as when it opens with <s>' if estimator.order > 2 else ''}. a(h) is the sum of a(h w) over all w."
    )
    if discount := estimator.smoothing.discount:
        return [
            Note(f"Use interpolated Kneser–Ney smoothing with D = {show(discount)}."),
            Rule(_NAME, most(adjusted - _D, 0) / added + _D * _T / added * _LOWER),
            paragraph(meaning, _FOLLOWERS, _SHORTER, _FLOOR),
        ]
    rows: list[Any] = [(name_of_order(order), *estimator.discounts(order)) for order in orders]
    freed = "γ(h) is the sum of D over the words seen after h, divided by a(h)."
    return [
        Note("Use modified Kneser–Ney smoothing."),
        Rule(_NAME, most(adjusted - _D, 0) / added + Symbol("γ(h)") * _LOWER),
        Table("The discount D, by a(h w)", ("n-gram", "1", "2", "3 or more"), rows),
        paragraph(meaning, freed, _SHORTER, _FLOOR),
    ]


def _by_order(name: str, values: Sequence[Fraction]) -> str:
    if len(set(values)) == 1:
        return f"{name} = {show(values[0])}"
    return listed(f"{name} = {show(value)} for {name_of_order(order)}s" for order, value in enumerate(values, 1))


def _about_padding(estimator: Counted) -> str:
    if estimator.order < 3 or not estimator.markers.start:
        return ""
    if isinstance(estimator, Interpolation | StupidBackoff):
        return "Fill a history that reaches back to <s> up with more <s>. That leaves its counts as they are."
    return "A history reaches back no further than the one <s>."


def _about_unseen_histories(estimator: Counted) -> str:
    if isinstance(estimator, Interpolation):
        return "Leave out an estimate whose history is missing or was never seen, and scale the other weights up to 1."
    if estimator.minds_unseen_histories:
        return ""
    return "If a history was never seen, drop its first words until it is one that was."
