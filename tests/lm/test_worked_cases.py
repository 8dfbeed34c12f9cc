import json
from fractions import Fraction

import pytest

import workings as wk

C = ["a b c", "a b b", "b c", "a c"]
SNOW = {"": 560_000_000, "snow": 38_186, "white": 256_091, "purple": 11_218, "white snow": 122, "purple snow": 0}
AFTER = {"<s>": (0.8, 0.15, 0.05), "a": (0.01, 0.01, 0.98), "the": (0.15, 0.01, 0.84), "dog": (0.3, 0.5, 0.2)}
DOG = {
    f"{history} {word}": p for history, row in AFTER.items() for word, p in zip(("a", "the", "dog"), row, strict=True)
}


def on_c(algorithm, order, **options):
    return wk.NgramModel.train(C, algorithm=algorithm, order=order, closed=True, **options)


def after(model, history):
    """Asked in three ways, which must agree."""
    exact = [model.probability(word, history, exact=True) for word in ("a", "b", "c", "</s>")]
    listed = dict(model.next(history, top=None))
    assert [listed.get(word, 0) for word in ("a", "b", "c", "</s>")] == pytest.approx(exact)
    assert [model._explain_word(word, history)[0].expression.value for word in ("a", "b", "c", "</s>")] == exact
    return " ".join(map(str, exact))


def test_from_counts():
    model = wk.NgramModel.from_counts(SNOW)
    assert model.probability("snow") == pytest.approx(6.818929e-5, rel=1e-6)
    assert model.probability("snow", "white", exact=True) == Fraction(122, 256091)
    assert model.probability("snow", "purple") == 0
    assert model.score("purple snow").zero_ngram == "purple snow"


def test_absolute_discounting():
    options = {"algorithm": "absolute-discounting", "discount": 0.2}
    model = wk.NgramModel.from_counts(SNOW, followers={"": 1_254_193, "purple": 2462}, **options)
    assert model.probability("snow") == pytest.approx(6.818929e-5, rel=1e-6)
    assert "0.2 × 2,462 / 11,218" in model.explain("purple snow", exact=True).render()
    for way, expected in {"evenly": 3.499760e-8, "evenly-to-unseen": 3.506643e-8, "interpolate": 2.993083e-6}.items():
        assert model.reestimate(redistribute=way).probability("snow", "purple") == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("k", "text", "probability", "perplexity"),
    [
        (0, "a b c", "1/4", 1.414214),
        (0, "c a", "0", float("inf")),
        (0.1, "a b c", "423801/2238016", 1.515917),
        (0.1, "c a", "1/50864", 37.051305),
        (1, "a b c", "9/196", 2.160247),
        (1, "c a", "1/392", 7.318611),
    ],
)
def test_add_k(k, text, probability, perplexity):
    working = on_c("add-k", 2, k=k).explain(text, exact=True)
    assert (working.steps[1].value, working.result.perplexity) == (
        Fraction(probability),
        pytest.approx(perplexity, abs=1e-6),
    )


def test_interpolation():
    assert after(on_c("interpolation", 3, weights=[0.2, 0.3, 0.5]), "a b") == "3/70 107/280 31/70 37/280"


@pytest.mark.parametrize(
    ("way", "expected"), [("interpolate", "1/14 25/42 5/21 2/21"), ("back-off", "1/7 1/2 1/6 4/21")]
)
def test_a_discounted_bigram(way, expected):
    assert after(on_c("absolute-discounting", 2, discount="1/2", redistribute=way), "a") == expected


def test_stupid_backoff():
    assert after(on_c("stupid-backoff", 3), "a b") == "6/175 1/2 1/2 1/10"


@pytest.mark.parametrize(
    ("k", "expected"),
    [(0, [1.985228, 0.857143, 0.571429]), (0.1, [1.985240, 0.933433, 0.729582]), (1, [1.985966, 1.321734, 1.313418])],
)
def test_training_entropy(k, expected):
    results = on_c("mle", 3).compare(C, ["add-k"], k=k).results
    assert [result.entropy for result in results.values()] == pytest.approx(expected, abs=1e-6)


def reachable(exact=True, **decoding):
    return dict(wk.NgramModel.from_probabilities(DOG).sequences(max_tokens=2, exact=exact, **decoding))


def test_decoding():
    model = wk.NgramModel.from_probabilities(DOG)
    assert len(reachable()) == 9 and sum(reachable().values()) == 1
    assert model.generate(strategy="greedy", max_tokens=2) == model.generate(beam=2, max_tokens=2) == "a dog"
    assert 10 ** model.score("a dog").log10_probability == pytest.approx(0.784)
    rest = {"the dog": Fraction(28, 209), "the a": Fraction(5, 209)}
    assert reachable(top_k=2) == {"a dog": Fraction(1568, 1881), "a a": Fraction(16, 1881), **rest}
    assert reachable(top_p=0.9) == {"a dog": Fraction(16, 19), **rest}


@pytest.mark.parametrize("exact", [False, True])
def test_the_nucleus_boundary(exact):
    counts = [len(reachable(exact, top_p=p, exceed_top_p=exceed)) for p in (0.8, 0.95) for exceed in (True, False)]
    assert counts == [2, 1, 6, 3]


def test_a_whole_table_of_counts_gives_the_model_of_its_corpus():
    lines = [["<s>", "<s>", *line.split(), "</s>"] for line in C]
    trigrams = [" ".join(line[i : i + 3]) for line in lines for i in range(len(line) - 2)]
    for algorithm in ("kneser-ney", "katz", "witten-bell", "add-k"):
        model = wk.NgramModel.from_counts({gram: trigrams.count(gram) for gram in trigrams}, algorithm=algorithm)
        assert [after(model, h) for h in ("a b", "c a")] == [after(on_c(algorithm, 3), h) for h in ("a b", "c a")]


@pytest.mark.parametrize(
    "text",
    [
        "ngram,count,followers\n,560000000,\nwhite,256091,9\nsnow,38186\nwhite snow,122\n",
        'Counts\r\n\r\nN-gram;Count\r\n;560.000.000\r\nwhite;256.091\r\n;\r\nsnow;38.186\r\n"white snow";122\r\n',
        "white\t256,091\nsnow\t38186\nwhite snow\t122\n",
        "white 256091\nsnow 38186\nwhite snow 122",
    ],
)
def test_a_table_as_people_save_it(text, run, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert run("lm", "train", "t.csv", "--table", "counts", "-o", "m.wk").status == 0
    listed = json.loads(run("lm", "next", "m.wk", "white", "--exact", "--json").out)["next"]
    assert {"token": "snow", "probability": "122/256091"} in listed


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"a": 1, "a b": 2}, "has the count 1"),
        ({"a </s> b": 1}, "cannot be an n-gram"),
        ({"a": 0.5}, "whole"),
        ({}, "nothing"),
    ],
)
def test_an_impossible_table_is_refused(table, message):
    with pytest.raises(wk.UsageError, match=message):
        wk.NgramModel.from_counts(table)


def test_a_table_of_probabilities_stays_exact_when_saved(tmp_path):
    wk.NgramModel.from_probabilities({"a": "1/3", "</s>": "2/3"}).save(tmp_path / "m.wk")
    assert wk.load(tmp_path / "m.wk").explain("a a", exact=True).steps[1].value == Fraction(2, 27)
