"""Why one n-gram goes or stays."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.explain.expression import Given, ln, most
from workings.explain.steps import Formula, Key, Step, premise
from workings.explain.values import quote
from workings.explain.working import Working
from workings.lm.shrinking.ranking import Ranking, Source
from workings.lm.shrinking.relative_entropy import Removal
from workings.lm.suffixes import Branches
from workings.lm.trie import UNSEEN, Trie
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon

_KEY = Key(
    {
        "h": "its history",
        "p": "its probability",
        "q": "its word's probability after the shorter history",
        "F": "the probability of all the words that are not listed after h",
        "R": "theirs after the shorter history",
        "α, α′": "the back-off weight of h, with it and without it",
    }
)


class Ngram(NamedTuple):
    text: str
    order: int
    node: int


def find(trie: Trie, lexicon: Lexicon, text: str) -> Ngram:
    tokens = text.split()
    if len(tokens) < 2:
        cure = "Give two or more tokens, with spaces between them."
        raise UsageError(f"{quote(text)} is too short to be pruned, as all unigrams stay", cure)
    ids = [UNKNOWN if token == "<unk>" else lexicon.find(token) for token in tokens]
    for place, marker in ((0, "<s>"), (-1, "</s>")):
        if tokens[place] == marker:
            ids[place] = BOUNDARY
    is_known = all(id != UNKNOWN or token == "<unk>" for id, token in zip(ids, tokens, strict=True))
    node = trie.find(np.array(ids)[:, None])[0] if is_known and len(ids) <= trie.order else UNSEEN
    if node == UNSEEN:
        cure = f"Give one that it lists, of at most {trie.order} tokens, as `workings lm split` spells them."
        raise UsageError(f"the model has no n-gram {quote(text)}", cure)
    return Ngram(" ".join(tokens), len(ids), int(node))


def explain(source: Source, ranking: Ranking, kept: list[Array], ngram: Ngram, threshold: float | None) -> Working:
    k, node = ngram.order - 1, ngram.node
    steps, entropy = _relative_entropy(source, ngram)
    own = entropy
    if (trust := float(ranking.trust(ngram.order, slice(node, node + 1))[0])) != 1:
        own = Formula("reduced, as it was seen only once", trust * entropy)
        steps.append(own)
    rank = ranking.worth[k][node]
    is_needed = rank > np.float32(own.value)
    longer = [premise("the worth of a longer n-gram that needs it", float(rank))] if is_needed else []
    worth = Formula("worth", most(own, *longer), rank)
    cut_off = _cut_off(ranking, kept, threshold)
    margin = Formula("margin", worth - cut_off)
    steps += [*longer, worth, cut_off, margin, _KEY]
    stays = bool(kept[k][node])
    conclusion = {"relative_entropy": entropy, "margin": margin}
    result = {"ngram": ngram.text, "stays": stays} | {name: formula.value for name, formula in conclusion.items()}
    answer = f"{quote(ngram.text, 200)} {_verdict(stays, np.float32(own.value), cut_off.value, margin.value)}."
    return Working("Pruning by relative entropy", result, steps, answer=answer, conclusion=conclusion)


def _relative_entropy(source: Source, ngram: Ngram) -> tuple[list[Step], Formula]:
    history = int(source.trie.parents(ngram.order, np.array([ngram.node]))[0])
    first, end = source.trie.children[ngram.order - 1][history : history + 2].tolist()
    part = Branches(slice(history, history + 1), slice(first, end), np.array([0, end - first]))
    place = ngram.node - first
    removal = Removal.of(source.tables, source.suffixes, ngram.order, part)
    p, q, left, room = (premise(name, column[place]) for name, column in zip("pqFR", removal, strict=True))
    share = source.history_probabilities(ngram.order - 1, part.histories)[0]
    counted = None
    if source.counts is not None:
        counted = (
            premise("c(h)", source.counts.of(ngram.order - 1, part.histories)[0]),
            premise("tokens", source.tokens),
        )
    history_share = Formula("P(h)", counted and counted[0] / counted[1], share)
    weight = Formula("α", left / room)
    new_weight = Formula("α′", (left + p) / (room + q))
    given_history = p * ln(p / (new_weight * q)) + left * ln(weight / new_weight)
    value = source.relative_entropies(ngram.order, part)[place]
    entropy = Formula("relative entropy", history_share * given_history, value)
    return [p, q, left, room, weight, new_weight, *(counted or ()), history_share, entropy], entropy


def _cut_off(ranking: Ranking, kept: list[Array], threshold: float | None) -> Formula:
    if threshold is not None:
        return Formula("cut-off", ln(1 + Given(threshold, "the threshold")), np.log1p(threshold))
    ranked = list(zip(ranking.worth, kept, strict=True))[1:]
    if any(marks.any() for _, marks in ranked):
        least = min(worth.min(where=marks, initial=np.inf) for worth, marks in ranked)
        return premise("cut-off, the least worth that stays", float(least))
    return premise("cut-off, the most worth that goes", float(max(worth.max(initial=0) for worth, _ in ranked)))


def _verdict(stays: bool, own: np.float32, cut_off: float, margin: float) -> str:
    if not stays:
        return (
            "goes: it is worth less than the cut-off" if margin < 0 else "goes: it is at the cut-off, with no room left"
        )
    if float(own) < cut_off:
        return "stays, because a longer n-gram that stays needs it as its prefix or suffix"
    return "stays: its worth reaches the cut-off"
