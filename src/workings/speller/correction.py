"""Correcting running text: settling its doubts, and putting the changes back as the text had them."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, tee
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, as_bytes, as_text, map_chunks
from workings.documents.corpus import Corpus
from workings.documents.sources import Source
from workings.speller.code_spans import CodeMask, without_code
from workings.speller.costs import total, weigh, weigh_alone
from workings.speller.doubts import Doubts, Examined, examine
from workings.speller.ranked import choose
from workings.speller.ranking import AsTyped, Ranker
from workings.speller.vocabulary import is_word
from workings.speller.writer import Scope
from workings.words.splitting import Words

# A longer file is taken for several texts, which bounds the memory and the wait.
PASSAGE_DOCUMENTS, PASSAGE_BYTES = 1000, 200_000
_COMMON = 100  # a word with this count is changed only for its context
CLEAR_LEAD = 0.7  # in nats, over the next correction: a reader can see through a slip, but not through a wrong word
_HIGHEST_COST = 1e9  # stands for no candidate, where infinities cannot be subtracted


class Settled(NamedTuple):
    """For each doubt: its costs, the column that they choose, and why a word that seems wrong may yet stay.

    It is undecided if no correction leads clearly, and overruled if a surer change beside it is made.
    """

    costs: dict[str, Array]
    as_typed: AsTyped
    is_in_list: Array
    columns: Array
    is_undecided: Array
    is_overruled: Array


def settle(ranker: Ranker, examined: Examined, scope: Scope, threshold: float) -> Settled:
    weighed = weigh(ranker, examined, scope)
    totals = total(weighed.costs)
    columns = choose(totals, threshold)
    best, second = np.sort(totals[:, 1:], axis=1)[:, :2].clip(max=_HIGHEST_COST).T
    is_undecided = (columns > 0) & (second - best < CLEAR_LEAD)
    is_undecided &= ranker.vocabulary.context is not None  # a mere word list has near ties for most slips
    columns[is_undecided] = 0
    return Settled(*weighed, columns, is_undecided, _overruled(examined.doubts, totals, np.flatnonzero(columns)))


def corrected(
    ranker: Ranker, chunks: Iterable[Chunk], scope: Scope, threshold: float, threads: int | None
) -> Iterator[str]:
    """Each document. Unless the scope is `ALL`, it comes before the next chunk is waited for."""
    ranker.prepare()
    if scope is Scope.ITSELF:
        for texts in map_chunks(partial(_correct_each, ranker, threshold), chunks, threads):
            yield from texts
        return
    passage: Examined | None = None
    for piece, is_full in _cut_at_passages(_examined_in_order(ranker, chunks, threads)):
        answered = len(passage.texts) if passage and scope is Scope.SO_FAR else 0
        passage = passage.followed_by(piece) if passage else piece
        if is_full or scope is Scope.SO_FAR:
            yield from rewritten(ranker, passage, scope, settle(ranker, passage, scope, threshold), answered)
        if is_full:
            passage = None
    if passage and scope is Scope.ALL:
        yield from rewritten(ranker, passage, scope, settle(ranker, passage, scope, threshold))


def corrected_batches(
    ranker: Ranker, corpus: Corpus, threshold: float, threads: int | None
) -> Iterator[tuple[Batch, list[str]]]:
    """Each batch of a corpus, with its texts corrected."""
    for part in corpus.parts:
        first, batches, ahead = tee(corpus._with_parts([part]).batches(), 3)
        scope = _scope_of(part, next(first, None))
        del first  # or it would keep every batch
        texts = corrected(ranker, (batch.texts for batch in ahead), scope, threshold, threads)
        yield from ((batch, list(islice(texts, batch.texts.size))) for batch in batches)


def corrected_alone(ranker: Ranker, forms: list[str], threshold: float, threads: int | None) -> list[str]:
    """The words of a list, which have no context."""
    distinct = [form for form in dict.fromkeys(forms) if len(form) > 1 and is_word(form)]
    with Workers(threads) as workers:
        ranked, letters = ranker.rank_alone(distinct, _reach(threshold), workers)
    columns = choose(total(weigh_alone(ranker, ranked, letters)), threshold)
    rows = np.flatnonzero(columns)
    names = ranker.vocabulary.phrases(ranked.ids[rows, columns[rows]], ranked.seconds[rows, columns[rows]])
    changed = {distinct[row]: name for row, name in zip(rows.tolist(), names, strict=True)}
    return [changed.get(form, form) for form in forms]


def rewritten(ranker: Ranker, examined: Examined, scope: Scope, settled: Settled, first: int = 0) -> list[str]:
    """The documents from `first` on, with their changes."""
    doubts, texts = examined.doubts, examined.texts
    has_straight = np.array([b"'" in text for text in texts], np.bool_)
    mostly_curly = scope.of_others(examined.is_curly) > scope.of_others(has_straight)
    is_curly = examined.is_curly | (mostly_curly & ~has_straight)
    parts: list[list[bytes]] = [[] for _ in texts]
    copied = [0] * len(texts)
    rows = np.flatnonzero((settled.columns > 0) & ~settled.is_overruled & (doubts.documents >= first))
    chosen = rows, settled.columns[rows]
    for row, word in zip(rows, ranker.vocabulary.phrases(doubts.ids[chosen], doubts.seconds[chosen]), strict=True):
        document, start, end = doubts.documents[row], doubts.starts[row], doubts.ends[row]
        typed = as_text(texts[document][start:end])
        word = in_style_of(typed, word, ranker.vocabulary.words, is_curly=is_curly[document])
        parts[document] += [texts[document][copied[document] : start], as_bytes(word)]
        copied[document] = end
    return [as_text(b"".join([*parts[n], texts[n][copied[n] :]])) for n in range(first, len(texts))]


def in_style_of(typed: str, word: str, words: Words, *, is_curly: bool) -> str:
    """A correction with the writer's capital and apostrophe, and their own characters at both its ends."""
    apostrophe = "’" if "’" in typed or (is_curly and "'" not in typed) else "'"
    word = word.replace("’", "'")
    head = max(at for at in range(len(typed) + 1) if _is_whole(typed, at) and word.startswith(words.form(typed[:at])))
    rest = word.removeprefix(words.form(typed[:head]))
    tails = range(max(head, 1), len(typed) + 1)
    tail = min(at for at in tails if _is_whole(typed, at) and rest.endswith(words.form(typed[at:])))
    middle = rest.removesuffix(words.form(typed[tail:])).replace("'", apostrophe)
    word = typed[:head] + middle + typed[tail:]
    return words._capitalized(word) if typed[:1].isupper() else word


def _scope_of(part: Source | Iterable[str], first: Batch | None) -> Scope:
    """A program may be waiting for each answer of a pipe, so its later lines cannot be waited for."""
    if not isinstance(part, Source) or first is None or first.format != "text":
        return Scope.ITSELF
    return Scope.ALL if part.is_url or part.size is not None else Scope.SO_FAR


def _reach(threshold: float) -> float:
    """How much more than the typed word a candidate can cost, and still help to outweigh it."""
    return float(np.log(1 / max(threshold, 0.01)))


def _is_whole(text: str, at: int) -> bool:
    """Whether a cut here leaves each accent with its letter."""
    return at == len(text) or not unicodedata.combining(text[at])


def _correct_each(ranker: Ranker, threshold: float, chunk: Chunk) -> list[str]:
    examined = examine(ranker, without_code(chunk, None))._replace(texts=chunk.documents())
    return rewritten(ranker, examined, Scope.ITSELF, settle(ranker, examined, Scope.ITSELF, threshold))


def _examined_in_order(ranker: Ranker, chunks: Iterable[Chunk], threads: int | None) -> Iterator[Examined]:
    """The chunks are of one text, so a fence that opens in one goes on in the next."""
    mask = CodeMask()
    chunks, originals = tee(chunks)
    prose = (without_code(chunk, mask) for chunk in chunks)
    for examined, chunk in zip(map_chunks(partial(examine, ranker), prose, threads), originals, strict=True):
        yield examined._replace(texts=chunk.documents())


def _cut_at_passages(runs: Iterable[Examined]) -> Iterator[tuple[Examined, bool]]:
    """Pieces of the runs, each with whether it ends a passage. Where that is depends only on the documents."""
    documents = size = 0
    for run in runs:
        start = 0
        for stop, text in enumerate(run.texts, 1):
            documents, size = documents + 1, size + len(text)
            if documents == PASSAGE_DOCUMENTS or size >= PASSAGE_BYTES:
                yield run.part(start, stop), True
                start, documents, size = stop, 0, 0
        yield run.part(start, len(run.texts)), False


def _overruled(doubts: Doubts, totals: Array, changed: Array) -> Array:
    """Of two changes that overlap or touch, the less sure, if it rests on the other word being as it was typed."""
    is_overruled = np.zeros(len(totals), np.bool_)
    margins = totals[:, 0] - totals[:, 1:].min(axis=1)
    last = None
    for row in changed.tolist():
        if (
            last is not None
            and doubts.documents[last] == doubts.documents[row]
            and doubts.starts[row] <= doubts.ends[last] + 1
        ):
            weaker, surer = (row, last) if margins[row] <= margins[last] else (last, row)
            if doubts.starts[row] < doubts.ends[last] or doubts.counts[weaker, 0] > _COMMON:
                is_overruled[weaker], last = True, surer
                continue
        last = row
    return is_overruled
