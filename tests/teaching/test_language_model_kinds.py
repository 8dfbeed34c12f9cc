"""The kinds about n-grams, decoding and networks."""

from fractions import Fraction
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.kinds.networks.layers import Attention, Masking, Rnn
from workings.teaching.kinds.networks.parameters import Parameters
from workings.teaching.kinds.ngrams.decoding import Decoding
from workings.teaching.kinds.ngrams.ngram import Ngram

KINDS = {"ngram": Ngram, "decoding": Decoding, "masking": Masking}
NETWORKS = {"parameters": Parameters, "attention": Attention, "rnn": Rnn}
SAM = ["<s> I am Sam </s>", "<S> Sam I am </S>", "<s>I do not like <UNK></s>"]
AFTER = {"<s>": {"a": 0.6, "b": 0.4}, "a": {"a": 0.3, "b": 0.3, "</s>": 0.4}, "b": {"a": 0.9, "b": 0.1}}


def solve(kind, **fields):
    working = wk.solve({"kind": kind, **fields})
    assert_proves_itself(working, changes=15)
    return working


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", KINDS | NETWORKS)
def test_random_draws_prove_themselves(kind, seed):
    solve(kind, **(KINDS | NETWORKS)[kind].draw(Random(seed)))


@pytest.mark.parametrize("history", ["", "<s>", "am", "<s> I", "I am", "Sam Sam", "zzz"])
@pytest.mark.parametrize("algorithm", ["kneser-ney", "katz", "stupid-backoff", "add-k", "interpolation", "witten-bell"])
def test_a_distribution_proves_itself(algorithm, history):
    working = wk.solve({"kind": "ngram", "corpus": SAM, "order": 3, "algorithm": algorithm, "history": history})
    assert working.check().results > 8
    assert algorithm == "stupid-backoff" or sum(working.result["distribution"].values()) == 1


def test_unreduced_fractions_are_each_ngrams_own_counts():
    corpus = ["a b", "a c", "x y", "x y", "x z", "x z"]
    working = solve("ngram", corpus=corpus, sentences=["a b", "x y"], conventions={"reduce_fractions": False})
    assert "P(b | a) = 1/2 " in working.render()
    assert "P(y | x) = 2/4 " in working.render()


@pytest.mark.parametrize(
    ("history", "word", "expected"),
    [("<s>", "I", "2/3"), ("<S>", "Sam", "1/3"), ("Sam", "</S>", "1/2"), ("like", "ham", 1), ("<Unk>", "</s>", 1)],
)
def test_markers_are_markers(history, word, expected):
    assert solve("ngram", corpus=SAM, history=history, word=word).result["probability"] == Fraction(expected)


def test_markers_in_sentences_and_counts():
    sentences = ["<s> I am Sam </s>", "I am Sam", "I do not like ham"]
    found = solve("ngram", corpus=SAM, sentences=sentences).result["sentences"]
    assert list(found.values()) == [Fraction(1, 9), Fraction(1, 9), Fraction(2, 9)]
    counts = {"<S> a": 3, "<S> <UNK>": 1, "a </S>": 3, "<UNK> </S>": 1}
    assert solve("ngram", counts=counts, history="<s>", word="zzz").result["probability"] == Fraction(1, 4)


@pytest.mark.parametrize("fields", [{"word": "<s>"}, {"word": "I am"}, {"sentences": ["<s> </s>"]}])
def test_what_cannot_be_predicted_is_refused(fields):
    with pytest.raises(wk.UsageError, match=next(iter(fields))):
        wk.solve({"kind": "ngram", "corpus": SAM, **fields})


def test_a_long_sentence_has_its_probability():
    found = solve("ngram", corpus=["a a"], sentences=["a " * 70]).result["sentences"]
    assert list(found.values()) == [Fraction(1, 2**70)]


def test_counts_and_decimals_keep_their_form():
    counts, followers = {"": 100_000, "purple": 11_218, "snow": 500, "purple snow": 0}, {"": 5000, "purple": 2462}
    smoothing = {"algorithm": "absolute-discounting", "discount": 0.2}
    working = solve("ngram", counts=counts, followers=followers, history="purple", word="snow", **smoothing)
    assert "0.2 × 2,462 / 11,218" in working.render()


@pytest.mark.parametrize("options", [{"strategy": "greedy"}, {"temperature": 0.5}, {"temperature": 2, "top_p": 0.7}])
def test_each_way_of_decoding_proves_itself(options):
    solve("decoding", after=AFTER, length=3, **options)


def test_beam_search_shows_its_beams():
    working = solve("decoding", after=AFTER, beam=2)
    assert working.result["sequences"] == {"b a": Fraction("0.36"), "a": Fraction("0.24")}
    assert "P(b a) = 0.4 × 0.9 = 0.36" in working.render()
    assert "P(a b) = 0.6 × 0.3 = 0.18" in working.render()


def test_attention_to_large_scores_proves_itself():
    solve("attention", queries=[[100, 0]], keys=[[100, 0], [0, 1], [99, 2]], values=[[1], [0], [2]])


RESTAURANT = {"i": 2533, "want": 927, "i want": 827, "want to": 608, "to": 2417, "<s> i": 25, "<s>": 100}
YES = {
    "<s>": {"yes": 0.5, "ok": 0.4, "</s>": 0.1},
    "yes": {"yes": 0.3, "ok": 0.4, "</s>": 0.3},
    "ok": {"ok": 0.7, "yes": 0.2, "</s>": 0.1},
}


def test_the_count_of_the_start_marker_is_a_historys_count():
    working = solve("ngram", counts=RESTAURANT, sentences=["i want to"])
    assert working.result["sentences"]["i want to"] == Fraction(25, 100) * Fraction(827, 2533) * Fraction(608, 927)
    shown = " ".join(working.render().split())
    assert "There is no </s>" in shown and "which is predicted" not in shown
    with_end = solve("ngram", counts={"<s> a": 1, "a </s>": 1}, sentences=["a"])
    assert "which is predicted" in " ".join(with_end.render().split())
    padded = wk.NgramModel.from_counts({"<s> <s>": 10, "<s> <s> a": 4, "<s> a b": 4})
    assert padded.probability("a", "<s>", exact=True) == Fraction(4, 10)
    discounted = {"algorithm": "absolute-discounting", "discount": 0.5, "followers": {"<s>": 7}}
    assert "0.5 × 7 / 100" in solve("ngram", counts=RESTAURANT, history="<s>", word="i", **discounted).render()
    with pytest.raises(wk.UsageError, match="“<s>” has the count 10"):
        wk.NgramModel.from_counts(RESTAURANT | {"<s>": 10})


@pytest.mark.parametrize(("word", "count"), [("want", 827), ("to", 0), ("food", 0)])
def test_add_one_takes_the_size_of_the_vocabulary(word, count):
    working = solve("ngram", counts=RESTAURANT, algorithm="add-k", k=1, vocabulary_size=1446, history="i", word=word)
    assert working.result["probability"] == Fraction(count + 1, 2533 + 1446)


def test_a_vocabulary_that_is_not_given_is_stated_and_a_wrong_one_refused():
    problem = {"kind": "ngram", "counts": RESTAURANT, "algorithm": "add-k", "k": 1, "history": "i"}
    assert "V is taken to be 4: the 3 words of the table, and 1 made up" in wk.solve(problem).answer
    working = solve(**problem, vocabulary_size=12)
    assert len(working.result["distribution"]) == 12 and sum(working.result["distribution"].values()) == 1
    for wrong in ({"vocabulary_size": 3}, {"vocabulary_size": 9, "followers": {"": 8}}, {"vocabulary_size": 10**6}):
        with pytest.raises(wk.UsageError, match="vocabulary_size"):
            wk.solve(problem | wrong)


def test_an_unseen_history_opens_the_answer():
    problem = {"corpus": ["I am Sam"], "order": 3}
    for asked in ({"word": "Sam"}, {}):
        answer = solve("ngram", history="Sam am", **problem, **asked).answer
        assert answer.startswith("The history “Sam am” was never seen") and "0/0" in answer
    for seen in ("I am", "Sam I am", "am", "<s>", ""):
        assert "never seen" not in solve("ngram", history=seen, word="Sam", **problem).answer
    assert "“b” was never seen" in solve("ngram", counts={"a b": 2}, sentences=["a b a"]).answer


def test_unreduced_fractions_stay_so_in_answers_headings_and_the_entropy():
    corpus = ["I am Sam", "Sam I am", "I am Sam", "I do not like green eggs and Sam"]
    problem = {"corpus": corpus, "algorithm": "add-k", "k": 1, "reduce_fractions": False, "ask": ["training_entropy"]}
    working = solve("ngram", history="<s>", word="I", sentences=["I am"], **problem)
    assert "probability 4/14" in working.answer and "2/7" not in working.render()
    assert "P(“I am Sam”) = 4/14 × 4/14 × 3/13 × 4/14" in working.render()
    assert "32/2548" in solve("ngram", sentences=["I am"], **problem).answer


def test_the_entropy_is_brief_unless_it_is_asked():
    brief, full = solve("ngram", corpus=SAM, word="I"), solve("ngram", corpus=SAM)
    assert brief.result["training_entropy"] == full.result["training_entropy"]
    assert "P(“I am Sam”)" in full.render() and "P(“I am Sam”)" not in brief.render()


@pytest.mark.parametrize(
    ("options", "text", "chance", "probability"),
    [
        ({"strategy": "greedy"}, "yes ok", "1", "0.2"),
        ({"temperature": 0}, "yes ok", "1", "0.2"),
        ({"beam": 2}, "ok ok", "0.28", "0.28"),
        ({"top_k": 2}, "ok ok", "28/81", "0.28"),
    ],
)
def test_decoding_gives_the_models_own_probability(options, text, chance, probability):
    working = solve("decoding", after=YES, length=2, **options)
    found = [working.result[name] for name in ("likeliest", "its_chance", "its_probability")]
    assert found == [text, Fraction(chance), Fraction(probability)]
    assert working.answer.endswith(f"probability under the model is {probability}.")
    assert ("scaled" in working.render()) == ("top_k" in options) and "␣" not in working.render()
