"""The lines of an ARPA file, read and written: held against a dictionary of its entries, and Python's own numbers."""

import random
from collections import Counter

import numpy as np
import pytest

import workings as wk
from workings.core.arrays import Ragged
from workings.core.jobs import Workers
from workings.core.kernel import uncompiled
from workings.lm.formats.arpa_entries import parse
from workings.lm.formats.arpa_histories import HistoryTable, spelling_hashes
from workings.lm.formats.arpa_lines import lines
from workings.lm.trie import UNSEEN, Trie
from workings.structures.wordtable import Spans

# Words that end at each side of the sixteen bytes that are hashed or copied at once, and differ only at their ends.
WORDS = ["x" * length + end for length in (0, 7, 8, 14, 15, 16, 31, 32, 200) for end in ("a", "b", "a\0")]
WORDS += ["достопримечательность", "中文", "-1.5", "\\end", *(f"w{number}" for number in range(30))]
LINE_ORDERS = {
    "by spelling": sorted,
    "by last word": lambda grams: sorted(grams, key=lambda gram: gram[::-1]),
    "shuffled": lambda grams: random.Random(0).sample(sorted(grams), len(grams)),
}


@pytest.fixture(autouse=True)
def small_jobs(monkeypatch):
    monkeypatch.setattr("workings.documents.lines.CHUNK_BYTES", 5000)
    monkeypatch.setattr("workings.lm.formats.arpa_sorting._ROWS_PER_RUN", 300)
    monkeypatch.setattr("workings.lm.formats.arpa_sorting._ROWS_PER_PART", 100)
    monkeypatch.setattr("workings.lm.parents._NODES_PER_JOB", 200)
    monkeypatch.setattr("workings.lm.parents._MOST_ANCESTORS", 500)


def random_model(seed, kept=1.0):
    """By order, each n-gram's numbers. They are sixty-fourths, which float32 and seven decimals hold exactly."""
    rng = random.Random(seed)
    texts = [("<s>", *rng.choices(WORDS, k=rng.randint(1, 9)), "</s>") for _ in range(400)]
    levels = [[(word,) for word in ("<unk>", "<s>", "</s>", *WORDS)]]
    for order in (2, 3, 4):
        grams = sorted({text[at : at + order] for text in texts for at in range(len(text) - order + 1)})
        levels.append([gram for gram in grams if rng.random() < kept])

    def numbers(gram):
        has_backoff = len(gram) < 4 and gram[-1] != "</s>" and rng.random() < 0.7
        return -99 if gram == ("<s>",) else -rng.randrange(1000) / 64, has_backoff * rng.randrange(-99, 20) / 64

    return [{gram: numbers(gram) for gram in level} for level in levels]


def write(path, levels, arrange=list, extra=()):
    """With any white space, and a back-off weight of zero left out. `extra` has more n-grams of the highest order."""
    rng = random.Random(1)
    sections = [[(gram, level[gram]) for gram in arrange(level)] for level in levels]
    sections[-1] += [(gram, (-1, 0)) for gram in extra]
    text = "\\data\\\n" + "".join(f"ngram {k}={len(rows)}\n" for k, rows in enumerate(sections, 1))
    for k, rows in enumerate(sections, 1):
        text += f"\n\\{k}-grams:\n"
        for gram, (log, backoff) in rows:
            fields = ["", str(log), *gram, *[str(backoff)] * bool(backoff)]
            text += "".join(field + rng.choice([" ", " ", "\t", " \t", " " * 70]) for field in fields)
            text += rng.choice(["\n", "\n", "\n\n"])
    path.write_bytes(f"{text}\\end\\\n".encode())
    return path


def exported_entries(model, path):
    model.export(path, threads=2)
    rows = [line.split("\t") for line in path.read_bytes().decode().split("\n") if "\t" in line]
    entries = {tuple(gram.split(" ")): (float(log), sum(map(float, backoff))) for log, gram, *backoff in rows}
    assert len(entries) == len(rows)
    return entries


@pytest.mark.parametrize("kept", [1.0, 0.6, 0.02])
@pytest.mark.parametrize("line_order", LINE_ORDERS)
def test_every_entry_is_read_and_written_again(line_order, kept, tmp_path):
    levels = random_model(0, kept)
    path = write(tmp_path / "m.arpa", levels, LINE_ORDERS[line_order])
    for threads in (1, 2):
        wk.NgramModel.from_arpa(path, threads=threads).save(tmp_path / f"{threads}.wk")
    assert (tmp_path / "1.wk").read_bytes() == (tmp_path / "2.wk").read_bytes()
    expected = {gram: numbers for level in levels for gram, numbers in level.items()}
    assert exported_entries(wk.load(tmp_path / "1.wk"), tmp_path / "again.arpa") == expected


def test_ngrams_that_no_line_can_hold_are_left_out(tmp_path):
    levels = random_model(1)
    opening = next(gram for gram in levels[2] if gram[0] == "<s>" and gram[-1] != "</s>")
    closing = next(gram for gram in levels[2] if gram[-1] == "</s>")
    extra = [(*closing, "a"), (*closing[:2], "<s>", "a"), ("</s>", *opening[1:], "a"), (*opening, "<s>")]
    model = wk.load(write(tmp_path / "m.arpa", levels, extra=extra))
    expected = {gram: numbers for level in levels for gram, numbers in level.items()}
    assert exported_entries(model, tmp_path / "again.arpa") == expected


@pytest.mark.parametrize("has_history", [True, False])
def test_a_distant_repeat_is_refused(has_history, tmp_path):
    levels = random_model(2, kept=0.6)
    gram = next(g for g in levels[3] if all(word[0] == "w" for word in g) and (g[:3] in levels[2]) == has_history)
    with pytest.raises(wk.FormatError, match=f"'{' '.join(gram)}' is listed twice"):
        wk.load(write(tmp_path / "m.arpa", levels, LINE_ORDERS["shuffled"], extra=[gram]))


@pytest.mark.parametrize("place", range(4))
def test_a_word_that_is_no_unigram_is_refused_with_its_line(place, tmp_path):
    levels = random_model(3)
    gram = list(next(iter(levels[3])))
    gram[place] = "stranger"
    path = write(tmp_path / "m.arpa", levels, extra=[gram])
    line = path.read_bytes().partition(b"stranger")[0].count(b"\n") + 1
    with pytest.raises(wk.FormatError, match=f"line {line}: 'stranger' is not a unigram"):
        wk.load(path)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ("ngram 1=1\nngram 2=999999999999999999\n\\1-grams:\n-1 a\n\\2-grams:\n-1 a a", "and the file has 1"),
        ("ngram 1=0\nngram 2=1\n\\1-grams:\n\\2-grams:\n-1 a a", "'a' is not a unigram"),
        ("ngram 1=1\nngram 2=1\n\\1-grams:\n-1 a\n\\2-grams:\n-1 <s> a", "'<s>' is not a unigram"),
        ("ngram 1=1\nngram 2=1\n\\1-grams:\n-1 a\n\\2-grams:\n-1 a", "line 7: .* is not an entry"),
        ("ngram 1=1\nngram 2=1\n\\1-grams:\n-1 a\n\\2-grams:\n-1 a a 0 0", "line 7: .* is not an entry"),
        ("ngram 1=1\nngram 2=1\n\\1-grams:\n-1 a\n\\2-grams:\n-1 a a a", "line 7: .* is not an entry"),
    ],
)
def test_a_bad_section_is_refused(sections, message, tmp_path):
    (tmp_path / "m.arpa").write_text(f"\\data\\\n{sections}\n\\end\\\n")
    with pytest.raises(wk.FormatError, match=message):
        wk.load(tmp_path / "m.arpa")


def test_uncompiled_kernels_give_the_same_files(tmp_path):
    for name in ("compiled", "uncompiled"):
        with uncompiled(name == "uncompiled"):
            model = wk.NgramModel.train([" ".join(WORDS[3:]), "w1 w2 w3 w1 w2"], tokenizer="whitespace", threads=1)
            model.export(tmp_path / f"{name}.arpa")
            wk.load(tmp_path / f"{name}.arpa").save(tmp_path / f"{name}.wk")
    for suffix in (".arpa", ".wk"):
        assert (tmp_path / f"compiled{suffix}").read_bytes() == (tmp_path / f"uncompiled{suffix}").read_bytes()


def test_histories_that_share_a_hash_are_left_to_the_trie():
    trie = Trie([np.arange(4, dtype=np.int32)], [np.array([0, 4], np.uint32)])
    hashes = spelling_hashes(Spans.of_texts(["<s>", "twin", "single", "twin"]))
    with Workers(1) as workers:
        table = HistoryTable(trie, hashes, workers)
    entries, _ = parse(b"-1 <s> a\n-1 twin a\n-1 single a\n-1 absent a\n", 2)
    assert table.find(entries).tolist() == [0, UNSEEN, 2, UNSEEN]


def test_numbers_are_written_to_seven_places():
    rng = np.random.default_rng(0)
    edges = [0, -0.0, 4e-8, -4e-8, -6e-8, -9.99999996, 10, -99.99999996, -100.5, -998.1234567, -1.0000001, -0.9999999]
    values = np.concatenate([edges, rng.choice([-1, 1], 5000) * 10 ** rng.uniform(-8, 2.99, 5000)])

    def written(value):
        return f"{value:z.7f}".removesuffix(".0000000")

    text = lines(Ragged.of_bytes([b"a b "] * len(values)), -abs(values), values).tobytes().decode()
    assert text.splitlines() == [f"{written(-abs(value))}\ta b\t{written(value)}" for value in values]
    assert lines(Ragged.of_bytes([b"a ", b"b "]), np.array([np.nan, -np.inf]), np.zeros(0)).tobytes() == b"-99\tb\n"


@pytest.mark.parametrize("has_room", [True, False])
def test_a_trained_model_has_the_ngrams_of_its_text(has_room, monkeypatch, tmp_path):
    monkeypatch.setattr("workings.core.memory.has_room", lambda size: has_room)
    monkeypatch.setattr("workings.lm.windows._IDS_PER_JOB", 20_000)
    rng, words = random.Random(0), [word for word in WORDS if "\0" not in word]
    texts = [rng.choices(words, range(len(words)), k=rng.randint(1, 12)) for _ in range(3000)] + [["a"] * 9000]
    marked = [("<s>", *text, "</s>") for text in texts]
    counts = Counter(text[at : at + k] for text in marked for k in range(1, 5) for at in range(len(text) - k + 1))
    model = wk.NgramModel.train(list(map(" ".join, texts)), order=4, tokenizer="whitespace", threads=2)
    assert exported_entries(model, tmp_path / "m.arpa").keys() == {*counts, ("<unk>",)}
    for order in (2, 3, 4):
        expected = Counter(count for gram, count in counts.items() if len(gram) == order)
        assert Counter(model.estimator.counts.of(order, slice(None)).tolist()) == expected
