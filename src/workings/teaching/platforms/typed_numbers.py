"""The texts that stand for a number, for a platform that can only compare texts."""

from collections.abc import Iterator
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from math import isclose

from workings.teaching.marking.answers import TOLERANCE

ASKED_DIGITS = 3  # the fewest to which every number can be rounded within the tolerance
_MOST_DIGITS = 6
_LARGEST_DENOMINATOR = 10**6
_SCIENTIFIC_BELOW = 0.01


def typed_forms(value: float) -> list[str]:
    """All are within the tolerance, and the first is the one that is asked for.

    They are: the value rounded to up to six digits, in each notation; every decimal of three digits that is near
    enough, as rounding on the way may lead to any of them; and the fraction in lowest terms.
    """
    if isinstance(value, int) or value == 0:
        whole = int(value)
        return list(dict.fromkeys([str(whole), f"{whole:,}", *(f"{whole}.{'0' * zeros}" for zeros in (1, 2, 3))]))
    exact = Decimal(f"{value:.12g}")  # without the float's own error, which would decide ties
    forms = [text for rounded in _roundings(exact) for text in _notations(rounded)]
    forms += [f"{near:f}" for near in _neighbours(exact)]
    fraction = Fraction(value).limit_denominator(_LARGEST_DENOMINATOR)
    if isclose(fraction, value, rel_tol=1e-14):
        forms.append(str(fraction))
    return list(dict.fromkeys(forms))


def _is_near(candidate: Decimal, exact: Decimal) -> bool:
    return abs(candidate - exact) <= Decimal(str(TOLERANCE)) * abs(exact)


def _roundings(exact: Decimal) -> Iterator[Decimal]:
    for digits in (*range(ASKED_DIGITS, _MOST_DIGITS + 1), *range(1, ASKED_DIGITS)):
        for rule in (ROUND_HALF_UP, ROUND_HALF_DOWN):
            rounded = Context(prec=digits, rounding=rule).plus(exact)
            if _is_near(rounded, exact):
                yield rounded.normalize()
                if digits <= ASKED_DIGITS + 1:
                    yield _padded(rounded, digits)


def _padded(number: Decimal, digits: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(number.adjusted() - digits + 1))


def _neighbours(exact: Decimal) -> Iterator[Decimal]:
    context = Context(prec=ASKED_DIGITS)
    for step in (context.next_minus, context.next_plus):
        candidate = step(exact)
        while _is_near(candidate, exact):
            yield candidate
            yield candidate.normalize()
            candidate = step(candidate)


def _notations(number: Decimal) -> Iterator[str]:
    plain = f"{number:f}"
    yield plain
    yield plain.replace(".", ",")
    if abs(number) < 1:
        yield plain.replace("0.", ".", 1)
    if abs(number) < _SCIENTIFIC_BELOW:
        yield f"{number:e}"
