"""Pruning by relative entropy, against brute force over the whole vocabulary and against KenLM."""

import json
import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

import kenlm
import numpy as np
import pytest
from back_off_tables import Ngram, Table, random_lines
from proofs import assert_proves_itself

import workings as wk
from workings.cli import run
from workings.core.files import together
from workings.lm import suffixes

ALGORITHMS = ["kneser-ney", "witten-bell", "absolute-discounting", "katz", "interpolation"]


def tiny(seed: int) -> wk.NgramModel:
    return wk.NgramModel.train(random_lines(seed, words=4), order=2 + seed % 3, algorithm=ALGORITHMS[seed % 5])


@pytest.fixture(scope="module")
def larger() -> wk.NgramModel:
    return wk.NgramModel.train(random_lines(0, lines=3000, words=40), order=4, lowercase=True)


def counted_shares(lines: list[str]) -> dict[Ngram, float]:
    rows = [("<s>", *line.split()) for line in lines]
    counts = Counter(row[start:end] for row in rows for end in range(len(row) + 1) for start in range(end))
    return {ngram: count / sum(map(len, rows)) for ngram, count in counts.items()}


def generated_shares(table: Table) -> dict[Ngram, float]:
    """By solving for the stationary distribution of the chain over all whole histories."""
    length = table.order - 1
    states = [h for h in table.histories() if len(h) == length or h[:1] == ("<s>",)]
    places = {state: place for place, state in enumerate(states)}
    moves = np.zeros((len(states), len(states)))
    for state in states:
        for word in table.words:
            following = ("<s>",) if word == "</s>" else (*state, word)[-length:]
            moves[places[following], places[state]] += table.probability(state, word)
    equations = np.vstack([moves - np.eye(len(states)), np.ones(len(states))])
    solution = np.linalg.lstsq(equations, np.eye(len(states) + 1)[-1])[0]
    shares: dict[Ngram, float] = Counter()
    for state, share in zip(states, solution, strict=True):
        for start in range(len(state)):
            shares[state[start:]] += share
    return shares


def relative_entropies(table: Table, shares: dict[Ngram, float]) -> dict[Ngram, float]:
    """Take each n-gram out, scale the unlisted words so that all sum to one, and compare word by word."""
    found = {}
    for ngram in (ngram for ngram in table.logs if len(ngram) > 1):
        history = ngram[:-1]
        before = {word: table.probability(history, word) for word in table.words}
        listed = {word: p for word, p in before.items() if (*history, word) in table.logs and word != ngram[-1]}
        lower = {word: table.probability(history[1:], word) for word in table.words if word not in listed}
        weight = (1 - sum(listed.values())) / sum(lower.values())
        found[ngram] = shares[history] * sum(before[w] * math.log(before[w] / (weight * q)) for w, q in lower.items())
    return found


def with_parts(ngrams: list[Ngram]) -> set[Ngram]:
    return {g[start:end] for g in ngrams for end in range(len(g) + 1) for start in range(end - 1)}


def longer_ngrams(table: Table) -> set[Ngram]:
    return {ngram for ngram in table.logs if len(ngram) > 1}


def distance(whole: Table, pruned: Table) -> float:
    """The relative entropy per token of the whole model's text."""
    shares = generated_shares(whole)
    states = [h for h in shares if len(h) == whole.order - 1 or h[0] == "<s>"]
    return sum(
        shares[h] * whole.probability(h, w) * math.log(whole.probability(h, w) / pruned.probability(h, w))
        for h in states
        for w in whole.words
    )


@pytest.mark.parametrize("has_counts", [True, False])
@pytest.mark.parametrize("seed", range(7))
def test_each_relative_entropy_and_each_threshold_agree_with_brute_force(
    seed: int, has_counts: bool, tmp_path: Path
) -> None:
    table = Table.of(tiny(seed), tmp_path)
    model = tiny(seed) if has_counts else table.model(tmp_path)
    expected = relative_entropies(
        table, counted_shares(random_lines(seed, words=4)) if has_counts else generated_shares(table)
    )
    for ngram, entropy in expected.items():
        found = model.explain_pruning(" ".join(ngram), threshold=0).result["relative_entropy"]
        assert found == pytest.approx(entropy, rel=2e-3, abs=2e-7)
    rises = sorted(math.expm1(entropy) for entropy in expected.values())
    between = [(low + high) / 2 for low, high in pairwise(rises) if high > 1.05 * low > 1e-5]
    assert between
    for threshold in [0, *between[::4]]:
        worthy = [ngram for ngram, entropy in expected.items() if not threshold or math.expm1(entropy) >= threshold]
        assert longer_ngrams(Table.of(model.prune(threshold=threshold), tmp_path)) == with_parts(worthy)


@pytest.mark.parametrize("seed", range(6))
def test_a_number_of_ngrams_keeps_those_of_some_threshold(seed: int, tmp_path: Path) -> None:
    model = Table.of(tiny(seed), tmp_path).model(tmp_path)
    for threshold in (1e-4, 1e-3, 1e-2):
        by_threshold = model.prune(threshold=threshold)
        by_number = model.prune(ngrams=sum(by_threshold.sizes()["ngrams"]))
        assert Table.of(by_number, tmp_path) == Table.of(by_threshold, tmp_path)


def test_with_counts_a_number_of_ngrams_doubts_those_seen_once(tmp_path: Path) -> None:
    lines = random_lines(1, lines=25)
    model = wk.NgramModel.train(lines, order=3)
    entropies = relative_entropies(Table.of(model, tmp_path), counted_shares(lines))
    rows = [("<s>", *line.split(), "</s>") for line in lines]
    counts = Counter(row[start : start + n] for row in rows for n in (2, 3) for start in range(len(row) - n + 1))
    worth = {g: entropy * ({2: 0.5, 3: 0.05}[len(g)] if counts[g] == 1 else 1) for g, entropy in entropies.items()}
    expected = with_parts([ngram for ngram in worth if worth[ngram] > 1e-3])
    assert expected != with_parts([ngram for ngram in worth if entropies[ngram] > 1e-3])
    pruned = model.prune(ngrams=len(expected) + model.sizes()["ngrams"][0])
    assert longer_ngrams(Table.of(pruned, tmp_path)) == expected


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_each_number_gives_a_model_that_sums_to_one_and_that_kenlm_scores_alike(
    seed: int, refit: bool, tmp_path: Path
) -> None:
    model = tiny(seed)
    if seed % 2:
        model = Table.of(model, tmp_path).with_gaps(seed).model(tmp_path)
    whole, sizes = Table.of(model, tmp_path), model.sizes()["ngrams"]
    for count in [*range(sizes[0], sum(sizes), 7), sum(sizes)]:
        pruned = model.prune(ngrams=count, refit=refit)
        table = Table.of(pruned, tmp_path)
        assert len(table.logs) == sum(pruned.sizes()["ngrams"]) == count
        assert table.has_every_prefix_and_suffix()
        assert table.largest_error_of_a_sum() < 1e-5
        if not refit:
            assert all(table.logs[g] == pytest.approx(whole.logs[g], abs=1e-6) for g in table.logs if g in whole.logs)
        peer = kenlm.Model(str(tmp_path / "table.arpa"))
        for line in random_lines(50, lines=5):
            assert pruned.score(line).log10_probability == pytest.approx(peer.score(line), abs=1e-4)


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 7, 10])
def test_refitting_brings_it_nearer_to_the_whole_model(seed: int, tmp_path: Path) -> None:
    model = tiny(seed)
    whole = Table.of(model, tmp_path)
    count = model.sizes()["ngrams"][0] + len(longer_ngrams(whole)) // 4
    plain, fitted = (Table.of(model.prune(ngrams=count, refit=refit), tmp_path) for refit in (False, True))
    nearest = distance(whole, fitted)
    assert nearest < distance(whole, plain)
    for ngram in sorted(longer_ngrams(fitted))[::2]:
        for step in (-0.02, 0.02):
            moved = Table(fitted.logs | {ngram: min(fitted.logs[ngram] + step, 0)}, fitted.backoffs).model(tmp_path)
            assert distance(whole, Table.of(moved.prune(threshold=0), tmp_path)) > nearest - 1e-4


@pytest.mark.parametrize("name", ["small.wk", "small.arpa", "small.v2.arpa.gz", "small.ARPA.xz"])
def test_a_size_is_that_of_the_file(larger: wk.NgramModel, name: str, tmp_path: Path) -> None:
    larger.save(tmp_path / name)
    size = (tmp_path / name).stat().st_size // 2
    with together():
        larger.prune(size=size, saved_as=name).save(tmp_path / name)
    assert 0.99 * size <= (tmp_path / name).stat().st_size <= size


@pytest.mark.parametrize("suffix", [".wk", ".arpa", "arpa.gz"])
def test_a_refused_size_names_the_least_that_is_taken(larger: wk.NgramModel, suffix: str) -> None:
    with pytest.raises(wk.UsageError, match="unigrams alone") as refusal:
        larger.prune(size=100, saved_as=suffix)
    least = int(refusal.value.cure.split()[2])
    assert larger.prune(size=least, saved_as=suffix).sizes()["ngrams"][0] == 43
    with pytest.raises(wk.UsageError, match="unigrams alone"):
        larger.prune(size=least - 1, saved_as=suffix)


def test_a_model_that_fits_loses_nothing(larger: wk.NgramModel) -> None:
    assert larger.prune(size="1GB").fingerprint() == larger.fingerprint()
    for target in ({"size": "1GB", "saved_as": ".arpa"}, {"ngrams": 10**12, "refit": True}):
        pruned = larger.prune(**target)
        assert pruned.sizes() == larger.sizes()
        assert pruned.score("w1 w2 w3 x").perplexity == pytest.approx(larger.score("w1 w2 w3 x").perplexity, rel=1e-5)


@pytest.mark.parametrize("has_counts", [True, False])
def test_threads_and_the_size_of_jobs_change_nothing(
    larger: wk.NgramModel, has_counts: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    model = larger if has_counts else larger.prune(threshold=0)
    alone = model.prune(ngrams=2000, refit=True, threads=1)
    monkeypatch.setattr(suffixes, "_NGRAMS_PER_JOB", 500)
    assert model.prune(ngrams=2000, refit=True, threads=2).fingerprint() == alone.fingerprint()


@pytest.mark.parametrize("name", ["small.wk", "small.arpa"])
def test_it_keeps_its_splitter_and_its_working(larger: wk.NgramModel, name: str, tmp_path: Path) -> None:
    larger.prune(ngrams=1000).save(tmp_path / name)
    pruned = wk.load(tmp_path / name)
    assert pruned.split("W1 W2, w3") == ["w1", "w2", ",", "w3"]
    assert_proves_itself(pruned.explain("W1 W2, w3"), changes=10)


def test_a_mixture_is_pruned_as_its_export_is(tmp_path: Path) -> None:
    mixture = wk.NgramModel.mix([tiny(1), wk.NgramModel.train(random_lines(9, words=6))], weights=[0.3, 0.7])
    exported = Table.of(mixture, tmp_path).model(tmp_path)
    mixture.prune(ngrams=40).save(tmp_path / "small.wk")
    found = Table.of(wk.load(tmp_path / "small.wk"), tmp_path)
    assert found.logs == pytest.approx(Table.of(exported.prune(ngrams=40), tmp_path).logs, abs=1e-6)
    assert found.largest_error_of_a_sum() < 1e-5


@pytest.mark.parametrize("options", [{"prune": 1}, {"closed": True}, {"order": 1}, {"order": 9}, {"vocab_size": 3}])
@pytest.mark.parametrize("refit", [False, True])
def test_models_of_other_settings(options: dict[str, int], refit: bool, tmp_path: Path) -> None:
    model = wk.NgramModel.train(random_lines(3, words=3), **options)
    for source in (model, model.prune(threshold=0)):
        source.prune(ngrams=12, refit=refit).save(tmp_path / "small.wk")
        assert Table.of(wk.load(tmp_path / "small.wk"), tmp_path).largest_error_of_a_sum() < 1e-5


@pytest.mark.parametrize(
    "target", [{"ngrams": 7}, {"ngrams": 30}, {"threshold": 2e-3}, {"size": 900, "saved_as": ".arpa"}]
)
def test_the_working_of_a_decision_holds_and_says_what_happens(target: dict[str, float], tmp_path: Path) -> None:
    model = tiny(10)
    kept = Table.of(model.prune(**target), tmp_path).logs
    for place, ngram in enumerate(sorted(longer_ngrams(Table.of(model, tmp_path)))):
        working = model.explain_pruning(" ".join(ngram), **target)
        assert working.result["stays"] == (ngram in kept) == ("” stays" in working.answer)
        assert working.result["margin"] >= 0 if ngram in kept else working.result["margin"] <= 0
        working.check()
        if place % 15 == 0:
            assert_proves_itself(working, changes=10)


def test_the_command_reports_each_order(larger: wk.NgramModel, tmp_path: Path, capsys: pytest.CaptureFixture) -> None:
    larger.save(tmp_path / "lm.wk")
    command = ["lm", "prune", str(tmp_path / "lm.wk"), "-o", str(tmp_path / "small.arpa")]
    assert run([*command, "--size", "20kB", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert 19_800 <= printed["bytes"] == (tmp_path / "small.arpa").stat().st_size <= 20_000
    assert printed["ngrams_before"] == larger.sizes()["ngrams"]
    assert printed["ngrams"] == wk.load(tmp_path / "small.arpa").sizes()["ngrams"]
    assert printed["settings"].items() >= {"pruned_to_size": 20_000, "pruned_from": "kneser-ney"}.items()
    assert run([*command, "--ngrams", "777"]) == 0
    assert "777" in capsys.readouterr().out
    assert run([*command[:3], "-o", str(tmp_path / "small.lm"), "--size", "20kB", "-q"]) == 0
    assert (tmp_path / "small.lm").read_bytes().endswith(b"\\end\\\n")
    assert 19_800 <= (tmp_path / "small.lm").stat().st_size <= 20_000
    assert run([*command[:3], "--threshold", "1", "--explain", "w1 w2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["result"]["stays"] is False


@pytest.mark.parametrize(
    ("algorithm", "arguments", "message"),
    [
        ("katz", "-o small.wk", "needs one target"),
        ("katz", "-o small.wk --ngrams 9 --threshold 0", "--ngrams and --threshold"),
        ("katz", "-o small.wk --ngrams 5", "Give --ngrams 6 or more"),
        ("katz", "-o small.wk --size large", "not a size"),
        ("katz", "-o small.wk --threshold nan", "threshold"),
        ("katz", "-o lm.wk --ngrams 9", "lm.wk"),
        ("katz", "--ngrams 9", "needs a file"),
        ("katz", "--ngrams 9 --explain tea", "too short"),
        ("mle", "-o small.wk --ngrams 9", "only a back-off model"),
        ("stupid-backoff", "-o small.wk --ngrams 9", "only a back-off model"),
    ],
)
def test_refusals(
    algorithm: str,
    arguments: str,
    message: str,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
    capsys: pytest.CaptureFixture,
) -> None:
    monkeypatch.chdir(tmp_path)
    wk.NgramModel.train(["we drink tea"], algorithm=algorithm).save("lm.wk")
    assert run(["lm", "prune", "lm.wk", *arguments.split()]) == 2
    assert message in " ".join(capsys.readouterr().err.split())
    assert [path.name for path in tmp_path.iterdir()] == ["lm.wk"]


@pytest.mark.parametrize("ngram", ["tea we", "we rum", "we <s>", "</s> we", "<s> we drink tea </s>"])
def test_an_ngram_that_is_not_listed_has_no_decision(ngram: str) -> None:
    with pytest.raises(wk.UsageError, match="has no n-gram"):
        wk.NgramModel.train(["we drink tea"], order=3).explain_pruning(ngram, ngrams=8)
