"""The working of a vector that is a mean over character n-grams, and what other workings say of such vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.algorithms.fasttext_hashing import END
from workings.explain.expression import total
from workings.explain.steps import Cell, Formula, Note, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.tokenizer.spelling import readable
from workings.vectors.space import Space

_MOST_SHOWN = 60


class _Term(NamedTuple):
    ngram: str
    bucket: int
    other_word: str | None  # the most frequent that has it too


def mean_of_ngrams(space: Space, row: int) -> Working:
    assert space.subwords is not None
    word = space.name(row)
    is_seen = row < space.lexicon.size
    ngrams = space.subwords.ngrams(space.entry(row))
    found = space.vectors([row])[0]
    title = f"The vector of {quote(word)}"
    if not ngrams and not is_seen:
        answer = f"{quote(word)} is not in the vocabulary and has no n-grams, so its vector is zero."
        return Working(title, None, answer=answer)

    vectors = space.subwords.vectors_of(np.array([bucket for _, bucket in ngrams], np.int32))
    shown = _terms(space, row, ngrams[:_MOST_SHOWN])
    addends: list[Formula] = []
    cells: list[list[Cell]] = []
    if is_seen:
        addends.append(premise(f"own({show(Quoted(word))})", space.own[row]))
        cells.append(["its own row", None, None, addends[-1]])
    for number, (term, vector) in enumerate(zip(shown, vectors, strict=False), 1):
        addends.append(premise(f"z{number}", vector))
        other_word = None if term.other_word is None else Quoted(term.other_word)
        cells.append([Quoted(term.ngram), str(term.bucket), other_word, addends[-1]])
    if len(rest := vectors[_MOST_SHOWN:]):
        addends.append(premise(f"the sum of the other {len(rest):,}", rest.sum(axis=0)))
        cells.append([f"the other {len(rest):,}", None, None, addends[-1]])
    rows_in_mean = len(ngrams) + 1 if is_seen else len(ngrams)
    mean = Formula(f"v({show(Quoted(word))})", total(addends) / rows_in_mean, found)
    buckets = space.subwords.hashing.buckets
    steps: list[Step] = [
        Note(f"The word is put between < and >. Each n-gram's hash picks one of {buckets:,} buckets, with its vector."),
        Table("", ("n-gram", "bucket", "also in", "vector"), cells),
        mean,
    ]
    if not is_seen and any(term.other_word is None for term in shown):
        untrained = "An n-gram that is in no word of the vocabulary was not trained."
        steps.append(Note(f"{untrained} Its bucket holds what it started with, or what other n-grams left there."))
    return Working(title, found.tolist(), steps, answer=_origin(space, row, len(ngrams)), conclusion=mean)


def notes_on_unseen_words(space: Space, rows: Sequence[int]) -> list[Step]:
    if space.subwords is None:
        return []
    unseen = [row for row in dict.fromkeys(rows) if row >= space.lexicon.size]
    origins = (_origin(space, row, len(space.subwords.ngrams(space.entry(row)))) for row in unseen)
    return [Note(f"{origin} The working of its lookup has them all.") for origin in origins]


def _origin(space: Space, row: int, ngrams: int) -> str:
    word = quote(space.name(row))
    counted = f"{ngrams:,} {'n-gram' if ngrams == 1 else 'n-grams'}"
    if row < space.lexicon.size:
        return f"The vector of {word} is the mean of its own row and its {counted}."
    if space.is_unlearned(row):
        return f"Training saw neither {word} nor any of its {counted}, so their mean says nothing about it."
    return f"{word} is not in the vocabulary, so its vector is the mean of its {counted}."


def _terms(space: Space, row: int, ngrams: Sequence[tuple[bytes, int]]) -> list[_Term]:
    entries = space.lexicon.entries.to_bytes()
    left_out = (END, space.entry(row))
    others = b"\0".join([b"<%b>" % entry for entry in entries if entry not in left_out]) + b"\0"

    def word_with(ngram: bytes) -> str | None:
        at = others.find(ngram)
        return None if at < 0 else readable(others[others.rfind(b"\0", 0, at) + 1 : others.find(b"\0", at)][1:-1])

    return [_Term(readable(ngram), bucket, word_with(ngram)) for ngram, bucket in ngrams]
