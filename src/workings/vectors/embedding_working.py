"""The working of a text's vector: each word's weight and share."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.expression import Expression, Given, Symbol, lift, norm, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Note, Omitted, Rule, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.tokenizer.spelling import readable
from workings.vectors.embedding import SMOOTHING, Bags, Embedder
from workings.vectors.vector_formulas import vector_formula

_SHOWN_WORDS = 25
_SHOWN_UNKNOWN = 10


class _Word(NamedTuple):
    """A distinct word of the text that has a vector."""

    text: Quoted
    times: Formula
    in_corpus: Formula | None
    weight: Formula
    vector: Array


def explain_embedding(embedder: Embedder, text: str) -> Working:
    chunk = Chunk.of([as_bytes(text)])
    vector = embedder.embed(chunk).vectors[0]
    tokens = None if embedder.tokens is None else premise("tokens with a vector", embedder.tokens)
    words, unknown = _words_of(embedder.bags(chunk), tokens)
    title = f"The vector of {quote(text)}"
    if not words:
        answer = "No word of the text has a vector, so its vector is zero."
        return Working(title, None, _left_out(unknown), answer=answer)

    weights = Formula("total weight", total(word.times * word.weight for word in words))
    shares = [Formula(f"share({show(word.text)})", word.times * word.weight / weights) for word in words]
    result = vector_formula("v", total(map(_term, words, shares)), vector, SINGLE)
    steps: list[Step] = [*_rules(tokens), *_tables(words, shares), weights, *_left_out(unknown), result]
    answer = f"The largest share of its vector, {float(shares[0].value):.0%}, comes from {quote(words[0].text)}."
    return Working(title, result.value, steps, answer=answer, conclusion=result)


def _words_of(bags: Bags, tokens: Formula | None) -> tuple[list[_Word], list[str]]:
    """The words that have a vector, the largest share first, and those that have none."""
    forms = list(map(readable, bags.words.to_bytes()))
    numbers = {forms[number]: number for number in bags.texts.values.tolist()}
    words, unknown = [], []
    for form, times in Counter(forms[number] for number in bags.texts.values.tolist()).items():
        number, name = numbers[form], show(Quoted(form))
        if not bags.weights[number]:
            unknown.append(form)
            continue
        count, weight = None, premise(f"weight({name})", 1)
        if tokens is not None:
            count = premise(f"count({name})", bags.counts[number])
            smoothed = lift(SMOOTHING) / (SMOOTHING + count / tokens)
            weight = Formula(f"weight({name})", smoothed, bags.weights[number])
        words.append(_Word(Quoted(form), premise(f"times({name})", times), count, weight, bags.vectors[number]))
    return sorted(words, key=lambda word: -word.times.value * word.weight.value), unknown


def _term(word: _Word, share: Formula) -> Expression:
    vector = Given(word.vector.astype(np.float64), f"v({show(word.text)})")
    return share * (vector / norm(vector))


def _rules(tokens: Formula | None) -> list[Step]:
    share = Rule("share", Symbol("times") * Symbol("weight") / Symbol("total weight"))
    mean = Note("The text's vector is the sum of its words' unit vectors, each times its share.")
    if tokens is None:
        return [mean, share]
    weight = lift(SMOOTHING) / (SMOOTHING + Symbol("count") / Symbol(tokens.name))
    return [mean, Rule("weight", weight), share, tokens]


def _tables(words: list[_Word], shares: list[Formula]) -> list[Step]:
    has_counts = words[0].in_corpus is not None
    columns = ["word", "times", *(["count"] if has_counts else []), "weight", "share"]
    rows: list[list[Cell]] = [
        [word.text, word.times, *([word.in_corpus] if has_counts else []), word.weight, share]
        for word, share in zip(words, shares, strict=True)
    ]
    shown = Table("Each word's share, the largest first", columns, rows[:_SHOWN_WORDS], has_lines=False)
    if len(rows) <= _SHOWN_WORDS:
        return [shown]
    others = Table("", columns, rows[_SHOWN_WORDS:], has_lines=False)
    return [shown, Omitted(f"Words with smaller shares: {len(others.rows):,}.", [others])]


def _left_out(unknown: list[str]) -> list[Step]:
    listed = ", ".join(map(quote, unknown[:_SHOWN_UNKNOWN]))
    more = f", and {len(unknown) - _SHOWN_UNKNOWN:,} more" if len(unknown) > _SHOWN_UNKNOWN else ""
    return [Note(f"Left out, as they have no vector: {listed}{more}.")] if unknown else []
