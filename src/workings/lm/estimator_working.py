"""Each estimator's formula, in symbols and over the counts of one n-gram."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from workings.explain.expression import Expression, Given, Symbol, product, total
from workings.explain.steps import Formula, Key, Note, Rule, Step, premise
from workings.lm.algorithms.absolute import AbsoluteDiscounting
from workings.lm.algorithms.add_k import AddK
from workings.lm.algorithms.back_off import BackOff
from workings.lm.algorithms.base import Cell, Estimator
from workings.lm.algorithms.interpolation import Interpolation
from workings.lm.algorithms.katz import Katz, good_turing_ratios
from workings.lm.algorithms.kneser_ney import KneserNey
from workings.lm.algorithms.listed import Arpa
from workings.lm.algorithms.mixture import Mixture
from workings.lm.algorithms.mle import MaximumLikelihood
from workings.lm.algorithms.stupid import StupidBackoff
from workings.lm.algorithms.witten_bell import WittenBell
from workings.lm.mixing.working import mixture_definition, shares


class Row:
    """One n-gram's `figures`, by column. Asking for the order below is what brings that order into the working."""

    def __init__(self, ngram: list[str], lower: Callable[[], Expression]) -> None:
        self.ngram, self.history, self.lower = " ".join(ngram), " ".join(ngram[:-1]) or "no history", lower
        self.order = len(ngram)
        self.figures: dict[str, Any] = {}
        self.steps: list[Step] = []  # that lead up to the figures

    def figure(self, column: str, value: Any) -> Formula:
        self.figures[column] = formula = premise(f"{column}({self.ngram})", value)
        return formula

    def of_history(self, column: str, expression: Expression, value: Any) -> Formula:
        self.figures[column] = formula = Formula(f"{column}({self.history})", expression, value)
        return formula

    def mark_unseen(self, column: str = "count") -> None:
        self.figures[column] = "unseen"


def expression_of(estimator: Estimator, cell: Cell, row: Row) -> Expression | None:
    """None where the probability is simply listed."""
    match estimator:
        case KneserNey():
            return _kneser_ney(estimator, cell, row)
        case BackOff():
            return _back_off(estimator, cell, row)
        case AbsoluteDiscounting():
            return _absolute_discounting(estimator, cell, row)
        case WittenBell():
            return _witten_bell(estimator, cell, row)
        case Interpolation():
            return _interpolation(estimator, cell, row)
        case AddK():
            return _add_k(estimator, cell, row)
        case StupidBackoff():
            return _stupid_backoff(estimator, cell, row)
        case MaximumLikelihood():
            return _relative_frequency(estimator, cell, row)
        case Mixture() if cell.kept:
            row.figures["listed"], row.steps = shares(estimator, cell, row.ngram)
            return 10 ** row.figures["listed"]
        case Arpa():
            return _arpa(estimator, cell, row)
    return None


def after_unseen_history(estimator: Estimator, skipped_orders: int, row: Row) -> Expression:
    """For the two estimators that do not simply leave it to the order below."""
    row.mark_unseen("history count")
    if isinstance(estimator, StupidBackoff):
        return _factor(estimator, row) ** skipped_orders * row.lower()
    return 1 / row.figure("V", estimator.size)


def weighted_sum(estimator: Interpolation, cells: list[Cell], rows: list[Row]) -> Expression | None:
    """Interpolation as a textbook writes it. None where pruning or weights of zero leave only the nested form."""
    weights = [
        estimator.weight(cell.order, opens_line=estimator.opens_line(cell.order, cell.history)) for cell in cells
    ]
    uniform = estimator.weight(0, opens_line=False)
    if estimator.counts.pruned or not any(weights):
        return None
    used: list[Expression] = [Given(_setting(estimator, uniform))] if uniform else []
    terms = [weight / estimator.size for weight in used]
    for cell, row, weight in zip(cells, rows, weights, strict=True):
        if weight:
            used.append(row.figure("λ", _setting(estimator, weight)))
            terms.append(used[-1] * row.figure("count", estimator.count(cell)) / _history_count(cell, row))
    return total(terms[::-1]) / (1 if uniform + sum(weights) == 1 else total(used[::-1]))


def definition(estimator: Estimator) -> list[Step]:
    """The formula in the names of the tables' columns, and what they mean."""
    count, history, lower, d, t = map(Symbol, ("count", "history count", "lower", "D", "T"))
    a, all_a, gamma, k, v = map(Symbol, ("a", "Σ a", "γ", "k", "V"))
    name = "P(word | history)"
    below = f"1 / V, for a vocabulary of V = {estimator.size:,} words"
    if not estimator.spreads_evenly:
        below = f"the probability after a history one word shorter, and under the unigrams {below}"
    signs = {"lower": below}
    followers = {"T": "the number of distinct words seen after the history"}
    match estimator:
        case KneserNey():
            signs["a"] = (
                "the count at the top order or after <s>, and otherwise the number of distinct words seen before"
            )
            signs["Σ a"] = "its sum over the history's followers"
            if estimator.smoothing.discount:
                rule = Rule(name, (a - d) / all_a + d * t / all_a * lower)
                signs |= {"D": "the discount"} | followers
            else:
                rule = Rule(name, (a - d) / all_a + gamma * lower)
                signs["D"] = "the order's discount for an a of 1, 2, or 3 and more"
                signs["γ"] = "each discount times the number of followers that pay it, over Σ a"
        case BackOff():
            kept = Symbol("d") * count if isinstance(estimator, Katz) else count - d
            unseen = "what is freed is shared equally" if estimator.spreads_evenly else "it is α × lower"
            rule = Rule(name, kept / history, f"if the n-gram was seen, and otherwise {unseen}")
            signs |= followers
            if isinstance(estimator, Katz):
                signs["d"] = "Good–Turing's ratio for a small count"
                signs["freed"] = "what those ratios take from the history's followers, or else 1 added to its count"
            else:
                signs["D"] = "the discount"
            if not estimator.spreads_evenly:
                signs["α"] = "the share that the discounts free, over what the order below leaves for unseen words"
                signs["taken"] = "what the order below gives to the words seen after the history"
        case AbsoluteDiscounting():
            rule = Rule(name, (count - d) / history + d * t / history * lower)
            signs |= {"D": "the discount"} | followers
        case WittenBell():
            rule = Rule(name, (count + t * lower) / (history + t))
            signs |= followers
        case Interpolation() if estimator.counts.pruned:
            rule = Rule(name, Symbol("λ") * count / history + (1 - Symbol("λ")) * lower)
            signs["λ"] = "the order's weight over the sum of the weights up to it"
        case Interpolation():
            return [
                Rule(name, Symbol("λ") * count / history, "added up over the orders"),
                Note(
                    "An order whose history was never seen is left out, and the other weights are scaled to make 1. "
                    "A history that opens with <s> has the weights of the higher orders too."
                ),
            ]
        case AddK():
            return [Rule(name, (count + k) / (history + k * v), "for a vocabulary of V words")]
        case StupidBackoff():
            otherwise = "if the n-gram was seen, and otherwise a factor times the score after a shorter history"
            return [Rule("S(word | history)", count / history, otherwise), Note("The scores do not add up to 1.")]
        case MaximumLikelihood():
            return [Rule(name, count / history, "for the longest history that the corpus has")]
        case Mixture():
            return mixture_definition()
        case Arpa():
            otherwise = "if the file has the n-gram, and otherwise 10 ^ back-off times that after a shorter history"
            return [Rule(name, 10 ** Symbol("listed"), otherwise)]
        case _:
            return [Note("The longest history that the table has decides. What it does not list has probability zero.")]
    if estimator.counts.pruned:
        signs["pruned"] = "what the history's pruned followers leave to the order below"
    return [rule, Key(signs)]


def _relative_frequency(estimator: Any, cell: Cell, row: Row, weight: Any = 1) -> Expression:
    count: Expression = row.figure("count", estimator.count(cell))
    history = _history_count(cell, row)
    if (pruned := estimator.pruned_mass(cell)) and row.lower().value:
        count = count + row.figure("pruned", pruned) * row.lower()
    return product([weight, count]) / history


def _add_k(estimator: AddK, cell: Cell, row: Row) -> Expression:
    count, history = (
        row.figure("count", estimator.count(cell)),
        row.figure("history count", estimator.history_count(cell)),
    )
    if not estimator.smoothing.k and not estimator.pruned_mass(cell):
        return count / history
    k, size = row.figure("k", _setting(estimator, estimator.smoothing.k)), row.figure("V", estimator.size)
    top = count + k
    if pruned := estimator.pruned_mass(cell):
        top = top + row.figure("pruned", pruned) / size
    return top / (history + (size if k.value == 1 else k * size))


def _witten_bell(estimator: WittenBell, cell: Cell, row: Row) -> Expression:
    count = row.figure("count", estimator.count(cell))
    history = row.figure("history count", int(estimator.follower_counts(cell).sum()))
    freed: Expression = row.figure("T", int(np.count_nonzero(estimator.follower_counts(cell))))
    if pruned := estimator.pruned_mass(cell):
        freed = freed + row.figure("pruned", pruned)
    return (count + freed * row.lower()) / (history + freed)


def _interpolation(estimator: Interpolation, cell: Cell, row: Row) -> Expression:
    share = estimator.share(cell.order, opens_line=estimator.opens_line(cell.order, cell.history))
    if share == 1:
        return _relative_frequency(estimator, cell, row)
    if not share:
        return row.lower()
    weight = row.figure("λ", share)
    return _relative_frequency(estimator, cell, row, weight) + (1 - weight) * row.lower()


def _stupid_backoff(estimator: StupidBackoff, cell: Cell, row: Row) -> Expression:
    if cell.kept or cell.order == 1:
        return row.figure("count", estimator.count(cell)) / _history_count(cell, row)
    row.mark_unseen()
    orders = 1 + estimator.order - cell.order if estimator.opens_line(cell.order, cell.history) else 1
    return _factor(estimator, row) ** orders * row.lower()


def _absolute_discounting(estimator: AbsoluteDiscounting, cell: Cell, row: Row) -> Expression:
    count = _count_if_seen(row, "count", estimator.count(cell))
    history, discount = _history_count(cell, row), _discount(estimator, cell, row)
    freed = _freed(estimator, cell, row, discount, estimator.follower_counts(cell))
    return total([(count - discount) / history if count else 0, freed / history * row.lower()])


def _kneser_ney(estimator: KneserNey, cell: Cell, row: Row) -> Expression:
    by_code = estimator.adjusted(cell.order, estimator.counts.codebooks[cell.order - 1])
    own = int(by_code[estimator.counts.codes[cell.order - 1][cell.node]]) if cell.node >= 0 else 0
    a, all_a = _count_if_seen(row, "a", own), row.figure("Σ a", round(cell.total))
    followers = by_code[estimator.follower_codes(cell)]
    discounts = [_setting(estimator, discount) for discount in estimator.discounts(cell.order)]
    discount = row.figure("D", discounts[min(own, 3) - 1]) if own or estimator.smoothing.discount else None
    if discount and estimator.smoothing.discount:
        share = _freed(estimator, cell, row, discount, followers) / all_a
    else:
        payers = np.bincount(np.minimum(followers, 3), minlength=4)[1:].tolist()
        paid = [Given(amount) * Given(number) for amount, number in zip(discounts, payers, strict=True)]
        share = row.of_history("γ", total([*paid, estimator.pruned_mass(cell)]) / all_a, cell.freed / cell.total)
    return total([(a - discount) / all_a if a else 0, share * row.lower()])


def _back_off(estimator: BackOff, cell: Cell, row: Row) -> Expression:
    own, followers = estimator.count(cell), estimator.follower_counts(cell)
    count = _count_if_seen(row, "count", own if cell.kept else 0)
    plain_count = estimator.history_count(cell)
    is_raised = round(cell.total) > plain_count  # so that something is left for unseen words
    history = row.figure("history count", plain_count) + int(is_raised)
    if count:
        if np.count_nonzero(followers) == estimator.size:
            return count / history
        if isinstance(estimator, AbsoluteDiscounting):
            return (count - _discount(estimator, cell, row)) / history
        ratios = good_turing_ratios(estimator.counts.codebooks[cell.order - 1])
        return (
            product([row.figure("d", estimator.number(ratios[own - 1])) if own <= len(ratios) else 1, count]) / history
        )
    if isinstance(estimator, AbsoluteDiscounting):
        freed = _freed(estimator, cell, row, _discount(estimator, cell, row), followers)
    else:
        _, terms = estimator.history_terms(cell.order, np.array([cell.history]))
        [mass] = terms.freed
        freed = row.figure("freed", mass + 1 if is_raised else mass)
    if cell.order == 1 or estimator.spreads_evenly:
        seen = row.figure("T", int(np.count_nonzero(followers)))
        return freed / history / (row.figure("V", estimator.size) - seen)
    taken = row.figure("taken", 1 - estimator.unclaimed(cell))
    return row.of_history("α", freed / history / (1 - taken), cell.freed / cell.total) * row.lower()


def _arpa(estimator: Arpa, cell: Cell, row: Row) -> Expression:
    listed = float(estimator.logs[cell.order - 1][cell.node]) if cell.node >= 0 else np.nan
    if not np.isnan(listed):
        return 10 ** row.figure("listed", listed) if -np.inf < listed < 0 else Given(int(listed == 0))
    row.figures["listed"] = "no"
    if not cell.freed:
        return Given(0)
    back_off = float(estimator.backoffs[cell.order - 2][cell.history])
    return 10 ** row.figure("back-off", back_off) * row.lower() if back_off else row.lower()


def _freed(estimator: Any, cell: Cell, row: Row, discount: Formula, followers: Any) -> Expression:
    freed = discount * row.figure("T", int(np.count_nonzero(followers)))
    return freed + row.figure("pruned", pruned) if (pruned := estimator.pruned_mass(cell)) else freed


def _count_if_seen(row: Row, column: str, count: int) -> Any:
    """None if it is zero, since its term then goes."""
    if count:
        return row.figure(column, count)
    row.mark_unseen(column)
    return None


def _history_count(cell: Cell, row: Row) -> Formula:
    return row.figure("history count", round(cell.total))


def _discount(estimator: AbsoluteDiscounting, cell: Cell, row: Row) -> Formula:
    return row.figure("D", _setting(estimator, estimator.discount(estimator.counts.codebooks[cell.order - 1])))


def _factor(estimator: StupidBackoff, row: Row) -> Formula:
    return row.figure("factor", _setting(estimator, estimator.smoothing.factor))


def _setting(estimator: Estimator, value: Fraction | None) -> Any:
    """In exact arithmetic it keeps the form that it was given in."""
    return (value or 0) if estimator.exact else float(value or 0)
