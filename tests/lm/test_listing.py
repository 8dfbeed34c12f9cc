"""Estimators as back-off tables, and the weights that make tables sum to one."""

from pathlib import Path

import numpy as np
import pytest
from back_off_tables import Table, random_lines

import workings as wk
from workings.core.jobs import Workers
from workings.lm.listing import listed
from workings.lm.normalizing import normalized

ALGORITHMS = ["kneser-ney", "witten-bell", "absolute-discounting", "katz", "interpolation"]


def renormalized(model: wk.NgramModel) -> wk.NgramModel:
    tables = listed(model.estimator, Workers(1))
    estimator = normalized(tables.trie, tables.markers, tables.logs, Workers(1))
    return wk.NgramModel(model.lexicon, estimator, model.card)


@pytest.mark.parametrize("prune", [0, 1])
@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_tables_score_as_their_estimator_does_with_either_weights(algorithm: str, order: int, prune: int) -> None:
    model = wk.NgramModel.train(random_lines(order), algorithm=algorithm, order=order, prune=prune)
    tables = wk.NgramModel(model.lexicon, listed(model.estimator, Workers(1)), model.card)
    for line in random_lines(99, lines=10, words=6):
        expected = model.score(line).perplexity
        assert tables.score(line).perplexity == pytest.approx(expected, rel=1e-5)
        # Interpolation leaves so little for unlisted words that the rounding of the listed ones shows in it.
        tolerance = 5e-3 if algorithm == "interpolation" else 1e-4
        assert renormalized(model).score(line).perplexity == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("seed", range(10))
def test_a_file_with_gaps_is_completed_and_sums_to_one(seed: int, tmp_path: Path) -> None:
    given = Table.of(wk.NgramModel.train(random_lines(seed), order=3 + seed % 3), tmp_path).with_gaps(seed)
    assert not given.has_every_prefix_and_suffix()
    found = Table.of(renormalized(given.model(tmp_path)), tmp_path)
    assert found.has_every_prefix_and_suffix()
    assert found.largest_error_of_a_sum() < 5e-6
    assert {ngram: found.logs[ngram] for ngram in given.logs} == pytest.approx(given.logs, abs=1e-6)


def test_a_history_that_lists_only_an_impossible_word(tmp_path: Path) -> None:
    logs = {("<s>",): -99.0, ("a",): np.log10(0.5), ("</s>",): np.log10(0.5), ("a", "a"): -np.inf}
    assert renormalized(Table(logs, {}).model(tmp_path)).probability("</s>", "a") == pytest.approx(1)


@pytest.mark.parametrize("unknown", [-3, -7, -9, -99])
@pytest.mark.parametrize("followers", [(0.5, 0.25, 0.25), (0.5, 0.3, 0.3), (0.2, 0.2, 0.2)])
def test_followers_that_leave_next_to_nothing(unknown: int, followers: tuple[float, ...], tmp_path: Path) -> None:
    logs = {("<s>",): -99.0, ("<unk>",): float(unknown)}
    for word, probability in zip(["a", "b", "</s>"], followers, strict=True):
        logs |= {(word,): np.log10(1 / 3), ("a", word): np.log10(probability), ("a", "a", word): np.log10(0.3)}
    found = Table.of(renormalized(Table(logs, {}).model(tmp_path)), tmp_path)
    assert found.largest_error_of_a_sum() < 5e-6
    assert max(found.backoffs.values()) < 13
