"""How doubtful each row's label is, by two rounds of cross-validation.

The first round finds the labels that are all but certainly wrong. The judges of the second learn without those rows,
which would teach them the very mistakes that they are to find.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from workings.classifier.algorithms.base import Examples, frozen
from workings.classifier.review.judges import Judges, fit_blend
from workings.classifier.review.plausibility import Overlap, Standing
from workings.classifier.training import stratified_folds
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import Advance, progress

NONE = -1  # in place of a label's number
_FOLDS, _FOLDS_IF_LARGE, _LARGE = (5, 10), (3, 5), 5e8  # in each round; the matrix's cells × labels
_ROWS_FOR_BLEND, _SCORES_AT_ONCE = 2000, 500_000
_SUSPECT_ODDS, _FEWEST_KEPT = 20, 3
_JUST_UNDER_HALF = 0.499  # the most plausible that a disputed label can be


class Verdicts(NamedTuple):
    """For each row, the likeliest change to its labels: one to `add`, one to `remove`, or both.

    `log_odds` are those of the change against the labels as they are. `is_lone` marks a row with a label that its
    judges never saw, about which they have no opinion.
    """

    log_odds: Array
    add: Array
    remove: Array
    is_lone: Array


class Ranking(NamedTuple):
    """`doubts` are the log odds that each row's labels are wrong, which are above 0 where the judges would change them.

    `terms` is like the matrix of features, and has what each cell adds to the log odds of its row's change.
    """

    doubts: Array
    verdicts: Verdicts
    terms: Any


class _Judged(NamedTuple):
    rows: Array
    verdicts: Verdicts
    terms: Any
    standing: Standing | None  # only for one label to a row


def rank(matrix: Any, truths: Array, identities: Array, seed: int, threads: int | None) -> Ranking:
    """Judge each row by models that saw neither it nor a copy of it.

    Parameters
    ----------
    matrix
        The features of each row.
    truths
        Each row's label number, or a yes or no for each label.
    identities
        A hash of each row, which is the same for copies.
    """
    # A feature of one row alone is unknown to that row's judges, and most features are such.
    is_shared = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1
    is_shared[0] = True  # there is always a column
    columns = np.flatnonzero(is_shared)
    shared = sparse.csr_array(matrix[:, columns])
    classes = truths.shape[1] if truths.ndim == 2 else int(truths.max()) + 1
    examples = Examples(shared, frozen(shared), truths, np.arange(len(truths)), classes, len(columns))
    first, second = _FOLDS if shared.nnz * classes < _LARGE else _FOLDS_IF_LARGE

    with Workers(threads) as workers, progress("Cross-validating", first + second) as advance:
        court = _Court(examples, seed, workers, advance)
        folds = _folds(truths, identities, first)
        blend = court.blend(folds)
        suspects = _suspects(examples, court.judge(folds, blend, left_out=np.zeros(0, int)).verdicts)
        # In the opposite order of the hashes, the rows fall into other folds.
        doubts, verdicts, terms = court.judge(_folds(truths, ~identities, second), blend, left_out=suspects)
    return Ranking(doubts, verdicts, sparse.csr_array((terms.data, columns[terms.indices], terms.indptr), matrix.shape))


def _folds(truths: Array, identities: Array, count: int) -> list[Array]:
    fold_of = stratified_folds(truths, identities, count)
    return [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]


def _suspects(examples: Examples, verdicts: Verdicts) -> Array:
    """The rows to learn without. A label that would lose most of its rows is just a hard one, and keeps them."""
    rivals = 2 if examples.is_multi_label else examples.classes
    is_suspect = verdicts.log_odds > np.log(_SUSPECT_ODDS * rivals)
    members = examples.members()
    sizes, lost = members.sum(axis=1), members @ is_suspect
    is_hard = sizes - lost < np.maximum(sizes / 2, _FEWEST_KEPT)
    return np.flatnonzero(is_suspect & (is_hard @ members == 0))


@dataclass(frozen=True)
class _Court:
    """Trains the judges of each fold. It holds scores for only a few rows at a time, as labels can be thousands."""

    examples: Examples
    seed: int
    workers: Workers
    advance: Advance

    def blend(self, folds: list[Array]) -> Array:
        """From the first folds, until they have enough rows."""
        wanted = min(_ROWS_FOR_BLEND, self._rows_at_once)
        folds = folds[: -(-wanted // len(folds[0]))]

        def sample(fold: Array) -> tuple[Array, Array, Array]:
            judges, rows = self._judges_without(fold), fold[:: -(-len(fold) // wanted)]
            knows = np.tile(judges.knows, (len(rows), 1))
            return judges.opinions(self.examples.matrix[rows]), knows, self.examples.labels[rows]

        return fit_blend(*map(np.concatenate, zip(*self.workers.run(sample, folds), strict=True)))

    def judge(self, folds: list[Array], blend: Array, left_out: Array) -> Ranking:
        blocks, overlap = list[_Judged](), self._new_overlap()
        for own_blocks, own_overlap in self.workers.map(partial(self._judge_fold, blend, left_out), folds):
            blocks += own_blocks
            overlap.sums += own_overlap.sums
            self.advance(1)
        order = np.argsort(np.concatenate([block.rows for block in blocks]))

        def joined(parts: Sequence[Any]) -> Any:
            return (sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts))[order]

        verdicts = Verdicts(*map(joined, zip(*(block.verdicts for block in blocks), strict=True)))
        doubts = verdicts.log_odds
        if standings := [block.standing for block in blocks if block.standing]:
            standing = Standing(*map(joined, zip(*standings, strict=True)))
            logs = np.minimum(overlap.log_plausibilities(standing, self.examples.labels), np.log(_JUST_UNDER_HALF))
            doubts = np.where(verdicts.log_odds > 0, np.log1p(-np.exp(logs)) - logs, doubts)
        return Ranking(doubts, verdicts, joined([block.terms for block in blocks]))

    @property
    def _rows_at_once(self) -> int:
        return _SCORES_AT_ONCE // self.examples.classes

    def _new_overlap(self) -> Overlap:
        return Overlap(0 if self.examples.is_multi_label else self.examples.classes)

    def _judges_without(self, rows: Array) -> Judges:
        others = np.setdiff1d(self.examples.rows, rows)  # none, if all texts are the same
        return Judges.learn(self.examples._replace(rows=others, are_texts=len(others) > 0), self.seed)

    def _judge_fold(self, blend: Array, left_out: Array, fold: Array) -> tuple[list[_Judged], Overlap]:
        judges, labels = self._judges_without(np.concatenate([fold, left_out])), self.examples.labels
        needs_a_label = self.examples.is_multi_label and bool(labels.any(axis=1).all())
        blocks, overlap = [], self._new_overlap()
        for rows in np.array_split(fold, -(-len(fold) // self._rows_at_once)):
            terms = self.examples.matrix[rows]
            evidence = judges.opinions(terms) @ blend, judges.knows, labels[rows]
            if self.examples.is_multi_label:
                verdicts, standing = _of_several_labels(*evidence, needs_a_label=needs_a_label), None
            else:
                verdicts, standing = _of_one_label(*evidence), overlap.add(*evidence)
            add, remove = (np.repeat(label, np.diff(terms.indptr)) for label in (verdicts.add, verdicts.remove))
            terms.data *= judges.weights(terms.indices, add, blend) - judges.weights(terms.indices, remove, blend)
            blocks.append(_Judged(rows, verdicts, terms, standing))
        return blocks, overlap


def _of_one_label(scores: Array, knows: Array, truths: Array) -> Verdicts:
    """The change is from the given label to the best of the others."""
    is_given = np.arange(len(knows)) == truths[:, None]
    rival, best = _highest(scores, knows & ~is_given)
    is_lone = ~knows[truths]
    log_odds = np.where(is_lone, 0, best - scores[is_given])
    return Verdicts(log_odds, rival, np.where(is_lone, NONE, truths), is_lone)


def _of_several_labels(scores: Array, knows: Array, truths: Array, *, needs_a_label: bool) -> Verdicts:
    """The likeliest label to add and the likeliest to remove: the likelier of them, and the other if it is likely too.

    Where every row `needs_a_label`, a row's only one is replaced and not just removed.
    """
    add, for_adding = _highest(scores, knows & ~truths)
    remove, for_removing = _highest(-scores, knows & truths)
    log_odds = np.maximum(for_adding, for_removing)
    adds, removes = for_adding >= np.minimum(log_odds, 0), for_removing >= np.minimum(log_odds, 0)
    if needs_a_label:
        adds |= removes & (truths.sum(axis=1) == 1)
    is_lone = truths[:, ~knows].sum(axis=1) > 0
    return Verdicts(log_odds, np.where(adds, add, NONE), np.where(removes, remove, NONE), is_lone)


def _highest(scores: Array, is_open: Array) -> tuple[Array, Array]:
    """In each row, the open label with the highest score, and that score; or NONE and −∞."""
    scores = np.where(is_open, scores, -np.inf)
    return np.where(is_open.any(axis=1), scores.argmax(axis=1), NONE), scores.max(axis=1)
