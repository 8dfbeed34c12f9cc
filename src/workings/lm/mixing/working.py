"""The steps of a mixture's working: what each part gives to a listed n-gram, and its share of the sum."""

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Given, Symbol, log10, over, product, total
from workings.explain.steps import Formula, Key, Rule, Step, Table, premise
from workings.lm.algorithms.base import Cell
from workings.lm.algorithms.mixture import KEPT_BY_UNKNOWN, Member, Mixture
from workings.tokenizer.lexicon import UNKNOWN


def mixture_definition() -> list[Step]:
    mixed = over("sum", "part", Symbol("weight") * Symbol("probability"))
    otherwise = "if a part has the n-gram, and otherwise 10 ^ back-off times that after a shorter history"
    signs = {
        "listed": "the log10 of that sum, as the model holds it",
        "back-off": "the log10 of the weight that makes the history's probabilities add up to 1",
        "portion": "half of a part's <unk> stays with <unk>, and the words that only other parts have share the rest",
    }
    return [Rule("P(word | history)", mixed, otherwise), Key(signs)]


def shares(mixture: Mixture, cell: Cell, name: str) -> tuple[Formula, list[Step]]:
    """The log10 probability of a listed n-gram, and the steps that give it. The parts themselves are asked."""
    ngram = mixture.trie.spell(cell.order, np.array([cell.node]))[:, 0]
    members = mixture.members
    factors = [_factors(member, weight, ngram, name) for member, weight in zip(members, mixture.weights, strict=True)]
    terms = [
        Formula(f"product({member.name}, {name})", product(own.values()))
        for member, own in zip(members, factors, strict=True)
    ]
    mixed = Formula(f"sum({name})", total(terms))
    columns = ["weight", "probability"]
    if any("portion" in own for own in factors):
        columns.append("portion")
    rows: list[list[str | Formula | None]] = [
        [_label(member, ngram), *map(own.get, columns), term, Formula(f"share({member.name}, {name})", term / mixed)]
        for member, own, term in zip(members, factors, terms, strict=True)
    ]
    table = Table(f"Each part's share of {name}", ["part", *columns, "product", "share"], rows, has_lines=False)
    listed = mixture.logs[cell.order - 1][cell.node]
    factor = mixture.scales[cell.order - 1].of(cell.history)
    scale = [premise(f"scale to a sum of 1({name})", factor)] if factor != 1 else []
    return Formula(f"listed({name})", log10(product([mixed, *scale])), listed), [table, mixed, *scale]


def _factors(member: Member, weight: float, ngram: Array, name: str) -> dict[str, Formula]:
    factors: dict[str, Formula] = {
        "weight": premise(f"weight({member.name})", weight),
        "probability": premise(f"probability({member.name}, {name})", member.probability(ngram)),
    }
    if _lacks_last_word(member, ngram):
        portion = Given(1 - KEPT_BY_UNKNOWN) / member.lacking
        factors["portion"] = Formula(f"portion({member.name}, a word that it lacks)", portion)
    elif ngram[-1] == UNKNOWN and member.lacking:
        factors["portion"] = premise(f"portion({member.name}, <unk>)", KEPT_BY_UNKNOWN)
    return factors


def _lacks_last_word(member: Member, ngram: Array) -> bool:
    return bool(member.own_ids[ngram[-1]] == UNKNOWN != ngram[-1])


def _label(member: Member, ngram: Array) -> str:
    return f"{member.name}, as <unk>" if _lacks_last_word(member, ngram) else member.name
