import json
from collections import Counter
from itertools import pairwise

import pytest
from samples import prose

import workings as wk

GREEK = str.maketrans("abcdefghilmnoprstuw", "αβψδεφγηιλμνοπρστθω")


@pytest.fixture
def folders(tmp_path):
    texts = {
        "train/en": prose(60),
        "train/el": prose(6, seed=1),
        "dev/en": prose(5, seed=2),
        "dev/el": prose(5, seed=2),
    }
    for name, lines in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text("\n".join(lines).translate(GREEK if "el" in name else {}), "utf-8")
    return tmp_path / "train", tmp_path / "dev"


def test_compression_and_premium():
    model = wk.Tokenizer.train(["ó"], vocab_size=257)
    costs = wk.fairness(model, {"first": ["o\u00f3\u0913"], "second": ["ooo"]}, reference="second").languages
    assert costs["first"][:3] == (5, 5 / 3, 6 / 5)
    assert costs["second"][:3] == (3, 1, 1)


def test_the_figures_of_o200k_base(shared, run):
    model, folder = shared / "reference/o200k_base.tiktoken.gz", shared / "data/parallel/test"
    result = json.loads(run("tokenizer", "fairness", model, "--parallel", folder, "--json", "-o", "chart.html").out)
    assert (result["languages"]["en"]["tokens"], round(result["gini"], 4)) == (25_374, 0.1207)
    assert [round(result["languages"][language]["premium"], 3) for language in ("yo", "el", "th")] == [
        3.089,
        2.133,
        1.850,
    ]


def test_text_that_is_not_parallel_is_refused(folders):
    with pytest.raises(wk.FormatError, match="not parallel"):
        wk.fairness(wk.Tokenizer.train(["a"]), folders[0])


@pytest.mark.parametrize(("pooled", "window"), [(0, 0), (7, 0), (0, 4)])
def test_parity_equals_its_slow_twin(folders, pooled, window):
    train, dev = folders
    (train / "xx.txt").write_text("\n".join(prose(9, seed=3)), "utf-8")
    (dev / "xx.txt").write_text("a\n" * 5)
    cut = wk.Tokenizer.train(["a"], vocab_size=256)._encoder(False).cut

    def words(path):
        found = Counter(word for chunk in wk.Corpus(path).chunks() for word in cut(chunk).spans.to_bytes())
        return [([bytes([byte]) for byte in word], count) for word, count in found.items()]

    training, judged = ({name: words(folder / f"{name}.txt") for name in ("el", "en", "xx")} for folder in folders)
    learned, choosers = [], []
    for step in range(40):
        allowed = [name for name in judged if not window or choosers[-window:].count(name) <= 2 * window / 3]
        choosers.append(max(allowed, key=lambda name: sum(len(word) * count for word, count in judged[name])))
        pairs = Counter()
        for name in training if step < pooled else choosers[-1:]:
            for word, count in training[name]:
                for pair in pairwise(word):
                    pairs[pair] += count
        best = min(pairs, key=lambda pair: (-pairs[pair], pair))
        learned.append(b"".join(best))
        for word, _ in (entry for part in (*training.values(), *judged.values()) for entry in part):
            for i in range(len(word)):
                if tuple(word[i : i + 2]) == best:
                    word[i : i + 2] = [learned[-1]]
    options = {"parallel": dev, "pooled_merges": pooled, "parity_window": window}
    assert wk.Tokenizer.train(train, algorithm="parity-bpe", vocab_size=296, **options).vocabulary[256:] == learned


def test_a_weight_equals_repeating_the_file(folders):
    train, _ = folders
    weighted = wk.Tokenizer.train(train, vocab_size=400, weights={"el": 3})
    assert (
        weighted.vocabulary
        == wk.Tokenizer.train([train / "en.txt", *[train / "el.txt"] * 3], vocab_size=400).vocabulary
    )
    assert weighted.vocabulary != wk.Tokenizer.train(train, vocab_size=400).vocabulary


@pytest.mark.slow
def test_parity_has_at_most_a_third_of_the_gini(shared):
    folder = shared / "data/parallel"
    classical = wk.Tokenizer.train(folder / "train", vocab_size=16_000)
    parity = wk.Tokenizer.train(folder / "train", vocab_size=16_000, algorithm="parity-bpe", parallel=folder / "dev")
    languages = [path.name.partition(".")[0] for path in (folder / "train").iterdir()]
    before, after = wk.fairness([classical, parity], folder / "test", languages=languages).ginis.values()
    assert after <= before / 3
