"""The key to a chart's signs, and to the symbols that a grammar makes for itself."""

from collections.abc import Iterable

from workings.explain.steps import Key
from workings.grammar.rules import WORD, shown
from workings.grammar.transforms import TOP, Origins


def key(symbols: Iterable[str], origins: Origins, *, is_latent: bool) -> Key:
    """Each kind of made symbol is explained by the first of those in the working."""
    signs = {"i–j or (A, i, j)": "the words after the i-th, up to the j-th", "at k": "split after the k-th word"}
    examples: dict[str, str] = {}
    for symbol in (symbol for symbol in symbols if symbol in origins):
        for sign, meaning in _meanings(symbol, origins).items():
            if examples.setdefault(sign, symbol) == symbol:
                name = shown(symbol)
                signs[name] = f"{signs[name]}, and {meaning}" if name in signs else meaning
    if is_latent:
        signs["posterior"] = "the share of the sentence's probability in trees that have this rule here"
        signs["A°"] = "an A that is under a unary rule, and so cannot have one itself"
    return Key(signs)


def _meanings(symbol: str, origins: Origins) -> dict[str, str]:
    labels = origins[symbol]
    if symbol == TOP:
        return {TOP: "a start symbol, put above every tree"}
    if not labels and symbol.startswith("⟨"):
        return {"⟨": "the first children of a longer rule"}
    if not labels and symbol.startswith((WORD, "'")):
        return {"'": "a word that stands beside other children in a rule"}
    name, has_memory, _ = symbol.partition("<") if not labels else (symbol, "", "")
    head, *ancestors = name.split("^")
    meanings = {}
    if not labels:
        meanings["@"] = f"part of a long {head[1:]}, which was split into binary rules"
    if has_memory:
        meanings["<"] = "in <…> the children that it remembers"
    if len(labels) > 1:
        meanings["+"] = f"the unary chain {' over '.join(labels)} as one symbol"
    if ancestors:
        meanings["^"] = f"{head.removeprefix('@')} under {' under '.join(ancestors)}"
    return meanings
