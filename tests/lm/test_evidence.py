"""The lines under a language model's counts, held to a plain recount of the text."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from samples import prose

import workings as wk
from workings.explain.steps import Note, Occurrences, Omitted, flattened
from workings.index import resplitting

FIXTURES = Path(__file__).parents[1] / "fixtures"
ESTIMATORS = ["kneser-ney", "absolute", "katz", "witten-bell", "interpolation", "add-k", "stupid", "mle"]


def random_lines(seed=0, count=150):
    rng = random.Random(seed)
    words = ["a", "A", "b", "c", "d", "é", "猫", *(f"rare{n}" for n in range(30))]
    weights = [40, 10, 30, 20, 10, 5, 5, *[0.3] * 30]
    return [" ".join(rng.choices(words, weights, k=rng.randint(1, 7))) for _ in range(count)]


LINES = random_lines()
TEXT = f"{LINES[3]}\na b c zebra a A d\n猫"


@pytest.fixture(scope="module")
def index():
    return wk.Index.train(LINES)


def evidence_in(steps):
    for step in flattened(steps):
        if isinstance(step, Omitted):
            yield from evidence_in(step.steps)
        elif isinstance(step, Occurrences):
            yield step


def notes_of(working):
    return " ".join(step.text for step in flattened(working.steps) if isinstance(step, Note))


def recount(caption, sentences):
    """What a caption describes, counted in lists of words."""
    kind, name = re.fullmatch(
        r"(Occurrences of(?: the history)?|Distinct words \w+|Distinct pairs of words around) “(.+)”(?:, .*)?", caption
    ).groups()
    ngram = name.split(" ")
    padded = [[None, "<s>", *words, "</s>", None] for words in sentences]
    around = [
        (row[i - 1], row[i + len(ngram)]) for row in padded for i in range(len(row)) if row[i : i + len(ngram)] == ngram
    ]
    if kind.startswith("Occurrences"):
        return len(around)
    sides = {"before": slice(1), "after": slice(1, 2), "around": slice(2)}[kind.split()[-1]]
    return len({pair[sides] for pair in around})


def assert_recounts(working, sentences):
    working.check()
    found = list(evidence_in(working.steps))
    assert len(found) > 5
    assert [(step.caption, step.count) for step in found] == [
        (step.caption, recount(step.caption, sentences)) for step in found
    ]
    return found


@pytest.mark.parametrize("prune", [0, 2])
@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("algorithm", ESTIMATORS)
def test_every_estimators_counts_are_those_of_the_index(index, algorithm, order, prune):
    weights = {"weights": [1 / order] * order} if algorithm == "interpolation" else {}
    lm = wk.NgramModel.train(LINES, algorithm=algorithm, order=order, prune=prune, **weights)
    working = lm.explain(TEXT, evidence=index)
    found = assert_recounts(working, [line.split() for line in LINES])
    assert prune or all(step.is_exact for step in found)
    assert working.result == lm.explain(TEXT).result
    for step in found:
        assert len(step.lines) <= 3 and bool(step.lines) == bool(step.count)
        assert all(line.text == LINES[int(line.where.removeprefix("text ")) - 1] for line in step.lines)


def test_a_count_that_the_index_does_not_have_fails_the_check():
    lm, other = wk.NgramModel.train(LINES, order=3), wk.Index.train(LINES + LINES[3:4])
    other.card.data["fingerprint"] = lm.card.data["fingerprint"]
    with pytest.raises(wk.FalseWorkingError, match="the index takes"):
        lm.explain(TEXT, evidence=other).check()


def test_a_continuation_count_has_a_line_for_each_word_before():
    corpus = ["in San Francisco", "to San Francisco", "to San Francisco now", "San Francisco"]
    working = wk.NgramModel.train(corpus, order=3).explain("San Francisco", evidence=wk.Index.train(corpus))
    [step] = [step for step in evidence_in(working.steps) if step.backs == "a(San Francisco)"]
    assert [(line.label, line.match, line.where) for line in step.lines] == [
        ("2 after to", "San Francisco", "text 2"),
        ("1 after in", "San Francisco", "text 1"),
        ("1 after <s>", "San Francisco", "text 4"),
    ]
    assert [[line.text[start:end] for start, end in line.marked] for line in step.lines] == [["to"], ["in"], []]


def test_rare_words_are_found_as_unk_and_capitals_in_lower_case(index):
    lm = wk.NgramModel.train(LINES, order=3, lowercase=True, min_count=4)
    sentences = [[word if word in lm else "<unk>" for word in line.lower().split()] for line in LINES]
    found = assert_recounts(lm.explain(TEXT, evidence=index, exact=True), sentences)
    unknown = next(step for step in found if step.caption == "Distinct words before “<unk>”")
    assert unknown.is_exact and all(line.match.startswith("rare") for line in unknown.lines)


def test_an_index_in_lower_case_serves_a_model_that_keeps_case():
    working = wk.NgramModel.train(LINES, order=3).explain(TEXT, evidence=wk.Index.train(LINES, lowercase=True))
    assert all(step.is_exact for step in assert_recounts(working, [line.split() for line in LINES]))


@pytest.mark.parametrize("is_split_alike", [True, False])
def test_a_model_of_subwords(index, is_split_alike):
    tokenizer = wk.Tokenizer.train(LINES, vocab_size=262)
    evidence = wk.Index.train(LINES, tokenizer=tokenizer) if is_split_alike else index
    working = wk.NgramModel.train(LINES, order=3, tokenizer=tokenizer).explain(TEXT, evidence=evidence)
    sentences = [[tokenizer.token(id).replace(" ", "␣") for id in tokenizer.encode(line)] for line in LINES]
    assert all(step.is_exact for step in assert_recounts(working, sentences))


def test_a_large_index_that_is_split_otherwise_is_refused_with_a_command_that_works(run, tmp_path, monkeypatch):
    monkeypatch.setattr(resplitting, "_MOST_BYTES", 10)
    (tmp_path / "CORPUS").write_text("\n".join(prose(30)), "utf-8")
    run("lm", "train", "CORPUS", "-o", "lm.wk", "--tokenizer", "whitespace", "--lowercase")
    run("corpus", "index", "CORPUS", "-o", "index.wk")
    refused = run("lm", "explain", "lm.wk", "the", "--evidence", "index.wk")
    assert refused.status == 2
    assert run(*re.search(r"workings (corpus index .*)", refused.err)[1].split()).status == 0
    assert "the model's own text" in run("lm", "explain", "lm.wk", "the", "--evidence", "index.wk").out


def test_an_index_of_other_text_is_named_and_not_checked(tmp_path):
    other = random_lines(seed=1, count=99)
    wk.Index.train(other).save(tmp_path / "other.wk")
    lm = wk.NgramModel.train(LINES, order=3)
    working = lm.explain(TEXT, evidence=tmp_path / "other.wk")
    assert re.search("other.wk is of other text.* 99 documents.* 150 documents", notes_of(working))
    sentences = [[word if word in lm else "<unk>" for word in line.split()] for line in other]
    assert not any(step.is_exact for step in assert_recounts(working, sentences))


def test_a_model_that_was_trained_on_has_the_text_of_both(index):
    lm = wk.NgramModel.train(LINES[60:], start=wk.NgramModel.train(LINES[:60], order=3))
    found = assert_recounts(lm.explain(TEXT, evidence=index), [line.split() for line in LINES])
    assert all(step.is_exact for step in found)


@pytest.mark.parametrize("kind", ["arpa", "mixture", "pruned"])
def test_a_model_without_counts_shows_the_ngram_that_matched(index, kind, tmp_path):
    lm = wk.NgramModel.train(LINES, order=3)
    lm.export(tmp_path / "lm.arpa")
    listed = {
        "arpa": lambda: wk.load(tmp_path / "lm.arpa"),
        "mixture": lambda: wk.NgramModel.mix([lm, lm.reestimate(order=2)], weights=[0.5, 0.5]),
        "pruned": lambda: lm.prune(ngrams=80),
    }[kind]()
    working = listed.explain(TEXT, evidence=index)
    found = assert_recounts(working, [line.split() for line in LINES])
    assert len(found) == working.result.tokens
    assert [step.caption for step in found if not step.count] == ["Occurrences of “<unk>”, the n-gram that matched"]
    assert ("does not record" in notes_of(working)) == (kind != "pruned")


@pytest.mark.parametrize("name", ["trie", "probing"])
def test_a_kenlm_binary_shows_the_ngram_that_matched(name):
    lm = wk.load(FIXTURES / f"kenlm/{name}.binary")
    lines = [line for line in lm.generate(samples=60) if line]
    working = lm.explain(max(lines, key=len), evidence=wk.Index.train(lines, tokenizer="whitespace"))
    assert all(step.count for step in assert_recounts(working, [line.split() for line in lines]))


def test_a_network_shows_what_it_copied_but_has_no_counts(index):
    lm = wk.LanguageModel.train(
        LINES, algorithm="transformer", vocab_size=260, dim=4, hidden=4, layers=1, epochs=1, context=8
    )
    working = lm.explain_generation("a", max_tokens=8, evidence=index)
    assert working.check() and "Copied stretches" in working.render()
    with pytest.raises(wk.UsageError, match="Leave --evidence out"):
        lm.explain("a b", evidence=index)


def longest_shared(words, sentences):
    stretches = (words[i:j] for i in range(len(words)) for j in range(i + 1, len(words) + 1))
    texts = [f" {' '.join(sentence)} " for sentence in sentences]
    return max((len(s) for s in stretches if any(f" {' '.join(s)} " in text for text in texts)), default=0)


@pytest.mark.parametrize("prefix", ["", "a b"])
def test_generated_text_shows_its_longest_copied_stretch(index, prefix):
    lm = wk.NgramModel.train(LINES, order=3)
    texts = lm.generate(prefix, samples=20)
    working = lm.explain_copying(texts, index, prefix=prefix)
    working.check()
    split = wk.Words().split  # it parts Chinese characters, which are generated without a space
    sentences, given = [line.split() for line in LINES], len(prefix.split())
    assert [row["longest"] for row in working.result] == [longest_shared(split(t)[given:], sentences) for t in texts]
    for section, text in zip(working.steps, texts, strict=True):
        for step in evidence_in([section]):
            assert all(" ".join(split(line.match)) in " ".join(split(text)) for line in step.lines)
            assert step.count == recount(f"Occurrences of “{' '.join(split(step.lines[0].match))}”", sentences)
    with pytest.raises(wk.FalseWorkingError):
        replace(working, result=[row | {"longest": 99} for row in working.result]).check()


def test_the_commands(run, tmp_path):
    (tmp_path / "a.txt").write_text("We drink tea.\n\nThey drink tea too.\n", "utf-8")
    run("lm", "train", "a.txt", "-o", "lm.wk", "--algorithm", "mle", "--order", 2)
    run("corpus", "index", "a.txt", "-o", "index.wk")
    shown = run("lm", "explain", "lm.wk", "We drink tea", "--evidence", "index.wk").out
    assert re.search(r"“drink tea”: 2\n +a.txt:1 +We \[drink tea\]\.\n +a.txt:3 +They \[drink tea\] too\.", shown)
    copied = run("lm", "generate", "lm.wk", "They", "--samples", 2, "--evidence", "index.wk", "--json").out
    assert len(json.loads(copied)["result"]) == 2
    explained = run("lm", "generate", "lm.wk", "They", "--explain", "--evidence", "index.wk").out
    assert "Copied stretches" in explained and "Step 1" in explained
    assert run("lm", "explain", "lm.wk", "tea", "--evidence", "index.wk", "-o", "index.wk", "--force").status == 2
    assert "kind index is needed" in run("lm", "explain", "lm.wk", "tea", "--evidence", "lm.wk").err
