import gzip
import math
import random
from collections import Counter
from fractions import Fraction

import kenlm
import pytest
from samples import prose

import workings as wk
from workings.explain.steps import Section


def train(lines, order):
    return wk.NgramModel.train(lines, order=order, tokenizer="whitespace")


def probability(model, history, word):
    """Of a word, or of the end, after a history that opens the line."""
    sections = [step for step in model.explain(" ".join([*history, word or ""])).steps if isinstance(step, Section)]
    return sections[len(history)].steps[-1].rows[-1][-1].value


class Textbook:
    """Modified Kneser–Ney straight from its definition, in exact arithmetic."""

    def __init__(self, lines, order):
        padded = [("<s>", *line.split(), "</s>") for line in lines]
        counts = Counter(
            line[i : i + n] for line in padded for n in range(1, order + 1) for i in range(len(line) - n + 1)
        )
        del counts["<s>",]
        before = Counter(gram[1:] for gram in counts)
        self.a = {g: count if len(g) == order or g[0] == "<s>" else before[g] for g, count in counts.items()}
        self.order, self.size = order, sum(len(gram) == 1 for gram in counts) + 1

    def discounts(self, length):
        n = Counter(a for gram, a in self.a.items() if len(gram) == length)
        if n[1] and n[2] and n[3]:
            found = [k - (k + 1) * Fraction(n[1], n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, Fraction(1, 2), 1, Fraction(3, 2)]

    def probability(self, history, word):
        lower = self.probability(history[1:], word) if history else Fraction(1, self.size)
        followers, d = {g[-1]: a for g, a in self.a.items() if g[:-1] == history}, self.discounts(len(history) + 1)
        if not followers:
            return lower
        a, freed = followers.get(word, 0), sum(d[min(count, 3)] for count in followers.values())
        return (a - d[min(a, 3)] + freed * lower) / sum(followers.values())

    def log10(self, line):
        words = ("<s>", *line.split(), "</s>")
        return sum(
            math.log10(self.probability(words[max(i - self.order + 1, 0) : i], words[i])) for i in range(1, len(words))
        )


@pytest.mark.parametrize("seed", range(24))
def test_scores_equal_the_definition(seed):
    rng, order, size = random.Random(seed), 1 + seed % 6, (4, 12, 80)[seed // 8]
    lines = [" ".join(f"w{int(size ** rng.random())}" for _ in range(rng.randint(1, 7))) for _ in range(8 + 6 * size)]
    model, textbook = train(lines[4:], order), Textbook(lines[4:], order)
    for line in [*lines[:6], "w1 unseen w1"]:
        assert model.score(line).log10_probability == pytest.approx(textbook.log10(line), abs=1e-9)


def test_a_lower_order_equals_one_trained_at_that_order():
    model = train(prose(), 5)
    for order in range(1, 5):
        assert model.reestimate(order=order).score(prose(5, seed=1)) == train(prose(), order).score(prose(5, seed=1))


def test_a_negative_discount_falls_back():
    model = train(list("abbcccdddeee"), 2)
    assert model.info()["discounts"][1] == [0.5, 1, 1.5]
    for history in (["a"], ["c"], ["unseen"]):
        assert sum(probability(model, history, word) for word in [*"abcde", "unseen", None]) == pytest.approx(1)


def test_markers_in_the_text_are_words(tmp_path):
    model, twin = train(["a </s> <s> b <unk>", "a b"], 3), train(["a X Y b Z", "a b"], 3)
    assert model.score("<s> a </s> <unk>") == twin.score("Y a X Z")
    model.export(tmp_path / "m.arpa")
    score = kenlm.Model(str(tmp_path / "m.arpa")).score("a &lt;/s&gt; &lt;s&gt; new")
    assert score == pytest.approx(model.score("a </s> <s> new").log10_probability, abs=1e-5)


def test_an_unseen_history_backs_off():
    model = train(["a b c"], 3)
    for word in "abc":
        assert probability(model, ["c", "a"], word) == probability(model, ["unseen", "a"], word)
    assert probability(model, ["c", "a"], "b") > probability(model, ["c", "a"], "c")


def test_the_lowest_order_counts_contexts():
    model = train(["p x"] * 6 + ["q y", "r y", "s y"], 2)
    assert probability(model, ["unseen"], "y") > probability(model, ["unseen"], "x")


def test_line_ends():
    model = wk.NgramModel.train(prose(20))
    assert model.score("the cat\n") == model.score("the cat\r\n") == model.score("the cat")
    both, parts = model.score("the cat\n\na dog"), model.score(["the cat", "a dog"])
    assert both.log10_probability == pytest.approx(sum(part.log10_probability for part in parts))


def test_each_formula_of_the_working_is_true():
    working = train(prose(), 4).explain("The cat of unseen dog\nA soup")
    assert working.check().formulas > 30


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_kenlm_scores_the_export_the_same(order, tmp_path):
    model = train(prose(), order)
    model.export(tmp_path / "m.arpa.gz")
    peer = kenlm.Model(str(tmp_path / "m.arpa.gz"))
    for line in [*prose(20, seed=1, rare_words=900), *prose(5)]:
        expected = sum(log for log, _, _ in peer.full_scores(line))
        assert model.score(line).log10_probability == pytest.approx(expected, abs=1e-4)


def test_an_export_over_tokens_spells_them_as_tokenizer_json_does(tmp_path):
    import tokenizers

    tokenizer = wk.Tokenizer.train(prose(), vocab_size=350)
    model = wk.NgramModel.train(prose(), tokenizer=tokenizer)
    tokenizer.export(tmp_path / "t.json")
    model.export(tmp_path / "m.arpa")
    text = "The café of 中文"
    tokens = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json")).encode(text).tokens
    expected = kenlm.Model(str(tmp_path / "m.arpa")).score(" ".join(tokens))
    assert (model.score(text).log10_probability, model.score(text).unknown) == (pytest.approx(expected, abs=1e-4), 0)


def arpa_entries(text):
    rows = (line.split("\t") for line in text.split("\n") if "\t" in line)
    return {row[1]: [float(row[0]) * (row[1] != "<s>"), *map(float, row[2:])] for row in rows}


def test_every_entry_equals_lmplz(english, shared, tmp_path):
    model = train(english[:200], 3)
    model.export(tmp_path / "m.arpa")
    ours = arpa_entries((tmp_path / "m.arpa").read_text("utf-8"))
    theirs = arpa_entries(gzip.decompress((shared / "reference/en-200-lines.3gram.arpa.gz").read_bytes()).decode())
    assert ours.keys() == theirs.keys()
    assert max(abs(a - b) for gram in ours for a, b in zip(ours[gram], theirs[gram], strict=True)) < 1e-4
    result = model.evaluate(english[200:260])
    assert (result.tokens, result.unknown) == (5752, 2190)
    assert (result.perplexity, result.perplexity_without_unknown) == pytest.approx((1421.6930, 287.5478), rel=1e-4)


@pytest.mark.slow
def test_the_full_kenlm_reference(shared):
    model = train(shared / "data/text/en.train.txt.gz", 5)
    assert model.info()["ngrams"] == [805_585, 6_166_086, 12_806_959, 16_122_127, 17_041_609]
    assert model.info()["discounts"][-1] == pytest.approx([0.972863, 1.56723, 1.57093], rel=1e-5)
    result = model.evaluate(shared / "data/text/en.test.txt.gz")
    assert (result.tokens, result.unknown) == (304_611, 10_558)
    assert (result.perplexity, result.perplexity_without_unknown) == pytest.approx((967.5095, 675.3831), rel=1e-4)
