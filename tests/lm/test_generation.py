import itertools
import json
from collections import Counter

import pytest
from samples import prose

import workings as wk

LINES = ["a b c", "a b b", "b c", "a c", "c c a d"]


@pytest.mark.parametrize("algorithm", ["kneser-ney", "katz", "add-k", "stupid-backoff"])
@pytest.mark.parametrize(
    "decoding",
    [
        {},
        {"allow_unknown": True},
        {"temperature": 0.6},
        {"temperature": 2, "top_k": 3},
        {"top_p": 0.7},
        {"temperature": 0.03},
    ],
)
def test_samples_follow_the_listed_chances_and_those_the_definition(algorithm, decoding):
    model = wk.NgramModel.train(LINES, algorithm=algorithm, order=3)
    chances = dict(model.sequences("a", max_tokens=2, **decoding))
    drawn = Counter(model.generate("a", samples=2500, max_tokens=2, **decoding))
    assert set(drawn) <= set(chances)
    assert {text: drawn[text] / 2500 for text in chances} == pytest.approx(chances, abs=0.035)

    def step(prefix):
        offered = [pair for pair in model.next(prefix, None) if pair.token != "<unk>" or "allow_unknown" in decoding]
        kept, weights = {}, {w: p ** (1 / decoding.get("temperature", 1)) for w, p in offered[: decoding.get("top_k")]}
        for word, weight in weights.items():
            if "top_p" not in decoding or sum(kept.values()) < (decoding["top_p"] - 1e-12) * sum(weights.values()):
                kept[word] = weight
        return {word: weight / sum(kept.values()) for word, weight in kept.items()}

    expected = {
        f"a {first} {second}".replace(" </s>", ""): p * q
        for first, p in step("a").items()
        for second, q in (step(f"a {first}") if first != "</s>" else {"</s>": 1}).items()
    }
    assert chances == pytest.approx(expected)


def test_a_wide_beam_finds_the_likeliest_line_where_greed_does_not():
    model = wk.NgramModel.train([*["a b", "a c", "a d"] * 2, *["e f"] * 5], algorithm="witten-bell", order=2)
    lines = [" ".join(words) for length in (1, 2, 3) for words in itertools.product("abcdef", repeat=length)]
    assert model.generate(beam=3) == max(lines, key=lambda line: model.score(line).log10_probability) == "e f"
    assert model.generate(strategy="greedy") == model.generate(temperature=0) == "a b"


@pytest.mark.parametrize("decoding", [{"top_k": 2}, {"top_p": 0.5}, {"beam": 2}, {}])
def test_the_working_ends_in_the_same_text(decoding):
    model = wk.NgramModel.train(prose())
    working = model.explain_generation("The", seed=4, max_tokens=6, **decoding)
    assert working.result == model.generate("The", seed=4, max_tokens=6, **decoding)
    if "top_k" in decoding:
        assert [row[2] == "cut" for row in working.steps[2].steps[0].rows] == [False] * 2 + [True] * 4
    assert all(working.render(format) for format in ("text", "html", "latex", "json"))


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "bpe", "unigram"])
def test_generated_text_reads_like_its_corpus(tokenizer):
    line = "She doesn't (often) eat l'omelette, 中文."
    units = tokenizer if tokenizer.startswith("w") else wk.Tokenizer.train([line], algorithm=tokenizer, vocab_size=290)
    model = wk.NgramModel.train([line], algorithm="mle", order=6, tokenizer=units)
    assert model.generate() == model.generate("She ") == line


def test_too_many_sequences_are_refused():
    with pytest.raises(wk.UsageError, match="too many to list"):
        wk.NgramModel.train(prose()).sequences()


def test_the_commands(run, tmp_path):
    (tmp_path / "c.txt").write_text("\n".join(LINES))
    run("lm", "train", "c.txt", "-o", "m.wk", "--algorithm", "add-k", "--k", "0.1", "--closed", "--order", 2)
    model = wk.load("m.wk")
    assert run("lm", "generate", "m.wk", "--samples", 4, "--seed", 1).out.splitlines() == model.generate(
        samples=4, seed=1
    )
    listed = json.loads(run("lm", "generate", "m.wk", "--all", "--exact", "--max-tokens", 1, "--json").out)["sequences"]
    assert listed[0] == {"text": "a", "probability": "31/55"}
    assert "Step 1" in run("lm", "generate", "m.wk", "--explain", "--top-p", 0.5).out
    table = json.loads(
        run("lm", "eval", "m.wk", "c.txt", "--algorithm", "all", "--order", "all", "--json", "-o", "p.html").out
    )
    assert len(table["results"]) == 16 and "<svg" in (tmp_path / "p.html").read_text("utf-8")
    assert min(table["results"], key=lambda row: row["perplexity"])["algorithm"] == "mle"


@pytest.mark.parametrize("algorithm", ["bpe", "unigram", "wordpiece"])
def test_over_subwords_a_word_has_the_probability_of_its_tokens(algorithm):
    tokenizer = wk.Tokenizer.train(prose(), algorithm=algorithm, vocab_size=330)
    lm = wk.NgramModel.train(prose(), tokenizer=tokenizer, order=3)
    for word in ("cat", "well-done"):
        expected = lm.token_probabilities([f"The dog of {word}"])[len(tokenizer.encode("The dog of")) : -1].prod()
        assert lm.probability(word, ["<s>", "The", "dog", "of"]) == pytest.approx(expected)


def test_a_long_working_leads_with_what_decided_it():
    working = wk.NgramModel.train(prose()).explain(" ".join(prose(5)) + " zebra")
    table = working.steps[0]
    assert table.rows[0][0] == "zebra" and "zebra" in working.answer
    assert sum(row[2] for row in table.values()) == pytest.approx(working.result.log10_probability)
    assert len(working.steps) < 25
