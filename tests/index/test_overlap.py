"""Overlap, against a search of every stretch of words, and on a test set that is hidden in a corpus."""

import csv
import json
import random

import pytest
from proofs import assert_proves_itself
from samples import prose

import workings as wk
from workings.index import bare_words, full_text

QUESTIONS = ["Who was the first woman to fly solo?", "How many moons does the planet Mars have?", "Why?"]
PAGE = "Café notes 😀. WHO was the first\nwoman to fly “solo”, they asked, and nobody in the room knew it at all."


def by_search(indexed, words, long, whole):
    """The share that is covered, and the longest match."""
    stretches = {tuple(known[i:j]) for known in indexed for j in range(len(known) + 1) for i in range(j)}
    covered, longest = set(), 0
    for end in range(len(words) + 1):
        for start in range(end):
            if tuple(part := words[start:end]) in stretches:
                longest, sides = max(longest, len(part)), (part == words) + (part in indexed)
                if len(part) >= long or (sides and len(part) >= whole) or sides == 2:
                    covered.update(range(start, end))
    return len(covered) / max(len(words), 1), longest


def disguised(words, rng):
    return "".join(rng.choice([word, word.upper()]) + rng.choice([" ", " ", ", ", "\n", " — "]) for word in words)


def records_of(index, texts, **options):
    blocks = []
    index.filter(texts, blocks.append, **options)
    return [json.loads(line) for line in b"".join(blocks).splitlines()]


@pytest.mark.parametrize("seed", range(30))
def test_shares_and_longest_matches_are_those_of_a_search(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(bare_words, "_SHARD_WORDS", 20)
        monkeypatch.setattr(full_text, "_TOKENS_AT_ONCE", 15)
    rng = random.Random(seed)
    indexed = [rng.choices(["ab", "né", "cd"], k=rng.choice([1, 2, 3, 4, 5, 25])) for _ in range(10)]
    asked = [rng.choices(["ab", "né", "cd"] * 4 + ["zz"], k=rng.choice([0, 1, 2, 3, 4, 30])) for _ in range(25)]
    long, whole = rng.randint(2, 7), rng.randint(1, 5)
    index = wk.Index.train([disguised(words, rng) for words in indexed])
    texts = [disguised(words, rng) for words in asked]
    for words, text, record in zip(asked, texts, records_of(index, texts, long=long, whole=whole), strict=True):
        assert (record["overlap"], record["longest_match"]) == by_search(indexed, words, long, whole)
        assert index.overlap(text, long=long, whole=whole).overlap == record["overlap"]
        for match in record["matches"]:
            copied = [
                word for word in wk.Words(lowercase=True).split(text[match["start"] : match["end"]]) if word.isalpha()
            ]
            assert len(copied) == match["words"]
            assert " ".join(copied) in " ".join(indexed[match["line"] - 1])


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "subwords", "stems"])
def test_a_question_is_found_in_a_page_whichever_is_indexed(tokenizer):
    made = {
        "subwords": lambda: wk.Tokenizer.train(prose(50), vocab_size=300),
        "stems": lambda: wk.Words(stem="english"),
    }
    units = made[tokenizer]() if tokenizer in made else tokenizer
    [match] = wk.Index.train(QUESTIONS, tokenizer=units).overlap(PAGE).matches
    assert (PAGE[match.start : match.end], match.words, match.line) == ("WHO was the first\nwoman to fly “solo", 8, 1)

    pages = wk.Index.train(["Why not ask?", PAGE], tokenizer=units)
    assert [pages.overlap(question).overlap for question in QUESTIONS] == [1, 0, 0]
    assert pages.overlap(QUESTIONS[0]).longest_match.line == 2


def test_a_document_of_one_word_is_a_copy_only_of_the_same_document():
    index = wk.Index.train(QUESTIONS)
    assert [index.overlap(text).overlap for text in ("why", "Why not?", "Mars", "", "?!")] == [1, 0, 0, 0, 0]


def test_a_character_of_chinese_is_half_a_word():
    text = "".join(map(chr, range(0x4E00, 0x4E64)))
    index = wk.Index.train([text])
    assert index.overlap(f"abc {text[10:35]}").overlap == 0
    assert index.overlap(f"abc {text[10:36]}").overlap == 13 / 14
    assert wk.Index.train([text[:16]]).overlap(text).overlap == 0.16


def test_a_source_has_the_line_of_the_file_on_which_the_match_starts(tmp_path):
    lines = [" ".join(f"w{line}x{word}" for word in range(15)) + "." for line in range(6)]
    for name, part in (("a.txt", lines[:3]), ("b.txt", lines[3:])):
        (tmp_path / name).write_text("\n\n".join(part))
    index = wk.Index.train([tmp_path / "a.txt", tmp_path / "b.txt"], unit="file")
    found = [index.overlap(line).longest_match for line in lines]
    assert [(match.file[-5:], match.line) for match in found] == [(f"{n}.txt", at) for n in "ab" for at in (1, 3, 5)]


@pytest.mark.parametrize("text", [PAGE, "", "nothing known", "a b c d e f g h x", " x ".join(["a b c d e f"] * 60)])
def test_the_working_proves_the_share(text):
    index = wk.Index.train([*QUESTIONS, "a b c d e f", "c d e f g h"])
    working = index.explain_overlap(text)
    assert working.result["overlap"] == index.overlap(text).overlap
    assert_proves_itself(working, changes=10)


@pytest.fixture
def leak(run, tmp_path):
    questions = [json.dumps({"id": f"q{number}", "text": text}) for number, text in enumerate(QUESTIONS)]
    (tmp_path / "test.jsonl").write_text("\n".join(questions), "utf-8")
    (tmp_path / "crawl").mkdir()
    for name, texts in (("a", [PAGE, "It rained."]), ("b", ["It snowed."])):
        lines = [json.dumps({"url": name, "text": text}) + "\n" for text in texts]
        (tmp_path / f"crawl/{name}.jsonl").write_text("".join(lines), "utf-8")
    assert run("corpus", "index", "test.jsonl", "-o", "test.wk").status == 0


@pytest.mark.usefixtures("leak")
def test_the_command_takes_a_test_set_out_of_a_corpus(run, tmp_path):
    assert (
        run("corpus", "overlap", "test.wk", "crawl", "--max", 0, "-o", "clean.jsonl", "--rejected", "no.csv").status
        == 0
    )
    kept = [json.loads(line) for line in (tmp_path / "clean.jsonl").read_text("utf-8").splitlines()]
    assert [(record["url"], record["text"]) for record in kept] == [("a", "It rained."), ("b", "It snowed.")]
    with (tmp_path / "no.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["longest_source"] == "test.jsonl:1 (q0)"
    assert json.loads(row["matches"]) == [
        {"start": 14, "end": 50, "words": 8, "file": "test.jsonl", "line": 1, "id": "q0"}
    ]


@pytest.mark.usefixtures("leak")
@pytest.mark.parametrize("bounds", [("--max-percentile", 60), ("--by", "longest-match", "--max", 7)])
@pytest.mark.parametrize("output", ["clean/", "clean.parquet", "clean.xlsx"])
def test_any_bounds_go_with_any_output(run, bounds, output):
    outcome = run("corpus", "overlap", "test.wk", "crawl", *bounds, "-o", output, "--json")
    assert outcome.status == 0, outcome.err
    assert (json.loads(outcome.out)["kept"], json.loads(outcome.out)["rejected"]) == (2, 1)


@pytest.mark.usefixtures("leak")
def test_the_command_explains_and_refuses(run):
    outcome = run("corpus", "overlap", "test.wk", "--explain", PAGE)
    assert "test.jsonl:1 (q0)" in outcome.out
    assert "1 document of under 5 words" in outcome.err
    outcome = run("corpus", "overlap", "test.wk", "crawl", "--max", 13)
    assert outcome.status == 2
    assert "--by longest-match" in outcome.err
