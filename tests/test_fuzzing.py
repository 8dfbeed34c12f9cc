"""Whatever a file holds, our parsers give a result or our own error, in bounded time and memory."""

import base64
import gzip
import random
import re
import struct
import time
import tracemalloc

import fasttext
import pytest
from samples import labelled, prose, trees

import workings as wk

ROUNDS, MOST_SECONDS, MOST_BYTES = 300, 10, 300e6
GRAMMAR = """%start S
S -> NP VP [1.0]   # a comment
VP -> V NP [0.6] | VP PP [0.3] | \\
   V [0.1]
NP -> NP PP [0.2] | 'the' N [0.5] | "cat" [0.3]
PP -> 'in' NP [1]
N -> 'cat' [1/2] | 'rain' [1/2]
V -> 'barks' [1]
"""
NUMBERS = [b"0", b"-1", b"nan", b"-inf", b"1e999", b"1e-99999999", b"1/0", b"4294967296", b"2147483647", b"9" * 5000]
SIGNS = [b"\0", b"\xff", b"\r", b"\n", b"\t", b" ", b"(", b")", b"[", b"'", b"\\", b"|", b"->", b"<s>", b"_xD800_"]
TEXT = "the cat barks in the rain"
USES = {
    "model.arpa": lambda path: wk.load(path).explain(TEXT),
    "text.vec": lambda path: wk.load(path).neighbors("cat"),
    "binary.bin": lambda path: wk.load(path).neighbors("cat"),
    "trees.ptb": lambda path: list(map(str, wk.read_trees(path))),
    "rules.pcfg": lambda path: wk.load(path).explain(TEXT, tokenizer="whitespace"),
    "ranks.tiktoken": lambda path: wk.load(path).encode(TEXT),
    "fasttext.bin": lambda path: wk.load(path).predict(TEXT),
    "fasttext.ftz": lambda path: wk.load(path).predict(TEXT),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    wk.NgramModel.train(prose(2), order=3).export(folder / "model.arpa")
    vectors = wk.Vectors.train(prose(30, rare_words=0), dim=3, epochs=1)
    for name in ("text.vec", "binary.bin"):
        vectors.export(folder / name)
    (folder / "trees.ptb").write_text("\n".join(trees(5)))
    (folder / "rules.pcfg").write_text(GRAMMAR)
    wk.Tokenizer.train(prose(20), vocab_size=280).export(folder / "ranks.tiktoken")
    lines = (f"__label__{label} {text}\n" for text, label in zip(*labelled(300), strict=True))
    (folder / "train.txt").write_text("".join(lines), "utf-8")
    settings = {"dim": 2, "bucket": 50, "thread": 11, "minn": 2, "maxn": 3, "wordNgrams": 2, "loss": "hs", "verbose": 0}
    fasttext.train_supervised(str(folder / "train.txt"), **settings).save_model(str(folder / "fasttext.bin"))
    pruned = fasttext.train_supervised(str(folder / "train.txt"), **settings | {"bucket": 500})
    pruned.quantize(cutoff=300, qnorm=True)
    pruned.save_model(str(folder / "fasttext.ftz"))
    return folder


def mutated(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(min(len(content), rng.choice([100, len(content)])) + 1)
        end = start + rng.choice([0, 1, 4, 50])
        numbers = list(re.finditer(rb"-?[\d.]+", content))
        match rng.randrange(6):
            case 0 if numbers:
                (start, end), new = rng.choice(numbers).span(), rng.choice(NUMBERS)
            case 1:
                new = rng.choice(SIGNS) * rng.choice([1, 1, 2, 3000])
            case 2:
                new = content[start:end] * rng.choice([0, 2, 100])
            case 3:
                start -= start % 4
                end, new = start + 4, struct.pack("<i", rng.choice([0, -1, 1, 2**31 - 1, -(2**31), 10**6]))
            case 4 if rng.random() < 0.3:
                end, new = len(content), b""
            case _:
                new = rng.randbytes(end - start)
        content = content[:start] + new + content[end:]
    return content


def outcome(use, path):
    """The error's message, if there is one."""
    tracemalloc.start()
    start = time.process_time()
    try:
        use(path)
        return None
    except wk.WorkingsError as error:
        return str(error)
    finally:
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert seconds < MOST_SECONDS and peak < MOST_BYTES


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", USES)
def test_mutated_files(folder, name):
    path, rng, messages = folder / name, random.Random(name), []
    USES[name](path)
    whole = path.read_bytes()
    try:
        for _ in range(ROUNDS):
            path.write_bytes(mutated(whole, rng))
            messages.append(outcome(USES[name], path))
    finally:
        path.write_bytes(whole)
    assert None in messages and any(messages)


EXTREMES = [
    ("model.arpa", ".gz", lambda: gzip.compress(b"\\data\\\nngram 1=1\n\\1-grams:\n" + b"a" * 10**8, 1), "16 MiB"),
    ("model.arpa", "", lambda: b"\\data\\\nngram 1=99999999999999\n\\1-grams:\n-1 a\n\\end\\\n", "header counts"),
    ("binary.bin", "", lambda: b"5 99999999\na \0\0\0\0", "dimensions"),
    ("binary.bin", "", lambda: b"999999999999 1\na \0\0\0\0", "header counts"),
    ("text.vec", "", lambda: b"a " + b"1" * 500_000 + b"x\n", "word vectors"),
    ("trees.ptb", "", lambda: b"(A " * 10**5, "150 deep"),
    ("rules.pcfg", "", lambda: b"S -> " + b"[" * 200_000, "no partner"),
    ("rules.pcfg", "", lambda: b"S -> " + b"'a' \\\n" * 100_000 + b"'a'", "1,000 symbols"),
    ("rules.pcfg", "", lambda: b"S -> 'a' [1e-999999999]", "no probability"),
    ("ranks.tiktoken", "", lambda: base64.b64encode(b"a" * 10**6) + b" 0\n", "4,096 bytes"),
    ("ranks.tiktoken", "", lambda: b"YQ== 2000000000\n", "id"),
]


@pytest.mark.parametrize(("name", "suffix", "content", "message"), EXTREMES, ids=[case[-1] for case in EXTREMES])
def test_limits_are_named_at_once(folder, tmp_path, name, suffix, content, message):
    USES[name](folder / name)
    (tmp_path / "ranks.tiktoken.json").write_text('{"pat_str": "gpt2"}')
    (tmp_path / (name + suffix)).write_bytes(content())
    assert message in outcome(USES[name], tmp_path / (name + suffix))
