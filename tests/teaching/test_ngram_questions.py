"""Questions about n-grams and decoding: the rules that a sheet states give the answers in its key."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from proofs import assert_proves_itself

import workings as wk
from workings.teaching.problems.reading import read_problem

CORPUS = ["a b c", "a b", "b a a c", "c", "a b c b"]
HALF = Fraction(1, 2)
RESTAURANT = {"": 9000, "i": 2533, "want": 927, "to": 2417, "i want": 827, "want to": 608, "i to": 0}
WHOLE = {"": 8, "a": 3, "b": 2, "</s>": 3, "<s> a": 2, "<s> b": 1, "a b": 1, "a </s>": 2, "b a": 1, "b </s>": 1}


class Student:
    """Follows the wording of a sheet about CORPUS and trigrams, sentence by sentence."""

    vocabulary = ("a", "b", "c", "</s>")

    def __init__(self, starts):
        self.starts, self.counts = starts, Counter()
        for sentence in CORPUS:
            for gram in self.trigrams(sentence):
                self.counts.update(gram[start:] for start in range(len(gram)))

    def trigrams(self, sentence):
        words = (*["<s>"] * self.starts, *sentence.split(), "</s>")
        return [words[max(end - 2, 0) : end + 1] for end in range(self.starts, len(words))]

    def after(self, history):
        return Counter({word: count for word in self.vocabulary if (count := self.counts[*history, word])})

    def lower(self, rule, history, word):
        return rule(history[1:], word) if history else Fraction(1, len(self.vocabulary))

    def interpolated(self, history, word):
        weights = {history[2:]: Fraction(1, 10), history[1:]: Fraction(3, 10), history: Fraction(6, 10)}
        seen = {part: weight for part, weight in weights.items() if self.after(part)}
        terms = (weight * self.after(part)[word] / self.after(part).total() for part, weight in seen.items())
        return sum(terms) / sum(seen.values())

    def stupid(self, history, word):
        after = self.after(history)
        return Fraction(after[word], after.total()) if after[word] else HALF * self.stupid(history[1:], word)

    def witten_bell(self, history, word):
        after, lower = self.after(history), self.lower(self.witten_bell, history, word)
        return (after[word] + len(after) * lower) / (after.total() + len(after)) if after else lower

    def discounted(self, after, word, lower):
        return (max(after[word] - HALF, 0) + HALF * len(after) * lower) / after.total() if after else lower

    def absolute(self, history, word):
        return self.discounted(self.after(history), word, self.lower(self.absolute, history, word))

    def evenly(self, history, word):
        after = self.after(history)
        return self.discounted(after, word, Fraction(1, 4)) if after else self.evenly(history[1:], word)

    def kneser_ney(self, history, word):
        after = self.after(history)
        for seen in after:
            after[seen] = sum(gram[1:] == (*history, seen) for gram in self.counts) or after[seen]
        return self.discounted(after, word, self.lower(self.kneser_ney, history, word))

    def backed_off(self, history, word):
        after = self.after(history)
        if not after:
            return self.backed_off(history[1:], word)
        if after[word]:
            return (after[word] - (0 if len(after) == 4 else HALF)) / Fraction(after.total())
        unseen = {other: self.backed_off(history[1:], other) for other in self.vocabulary if other not in after}
        return HALF * len(after) / after.total() * unseen[word] / sum(unseen.values())


ABSOLUTE = {"algorithm": "absolute-discounting", "discount": "1/2"}


@pytest.mark.parametrize(
    ("rule", "fields"),
    [
        ("interpolated", {"algorithm": "interpolation", "weights": [0.1, 0.3, 0.6]}),
        ("stupid", {"algorithm": "stupid-backoff", "factor": "1/2"}),
        ("witten_bell", {"algorithm": "witten-bell"}),
        ("absolute", ABSOLUTE),
        ("evenly", ABSOLUTE | {"discounted_mass": "evenly"}),
        ("backed_off", ABSOLUTE | {"discounted_mass": "back-off"}),
        ("kneser_ney", {"algorithm": "kneser-ney", "discount": "1/2"}),
    ],
)
def test_the_stated_rules_give_the_key(rule, fields):
    sentences = [*map(" ".join, itertools.product("abc", repeat=2)), "c c a b"]
    problem = {"kind": "ngram", "corpus": CORPUS, "order": 3, "sentences": sentences, **fields}
    [question] = wk.practice(problem)
    sheet = " ".join(question.working().render().split())
    student = Student(starts=2 if "with more <s>" in sheet else 1)
    assert ("never seen" in sheet) == (rule != "stupid")
    for sentence in sentences:
        expected = math.prod(getattr(student, rule)(gram[:-1], gram[-1]) for gram in student.trigrams(sentence))
        assert question.solution.result["sentences"][sentence] == expected


def test_interpolation_says_which_weight_is_whose():
    problem = {"kind": "ngram", "corpus": CORPUS, "algorithm": "interpolation", "weights": [0.1, 0.3, 0.6], "word": "a"}
    lines = [line.split() for line in wk.practice(problem)[0].working().render().splitlines()]
    assert all(row in lines for row in (["unigram", "0.1"], ["bigram", "0.3"], ["trigram", "0.6"]))


def test_the_mistakes_of_add_one_are_in_its_denominator():
    fields = {"kind": "ngram", "counts": RESTAURANT, "algorithm": "add-k", "k": 1, "vocabulary_size": 1446}
    problem = read_problem(fields | {"history": "i", "word": "want"})
    found = {mistake.result["probability"] for mistake in problem.misconceptions(problem.solve())}
    assert found == {Fraction(827, 2533), *(Fraction(828, 2533 + size) for size in (0, 1445, 1447))}


@pytest.mark.parametrize(
    "fields",
    [
        {"counts": RESTAURANT, "followers": {"i": 40}, "history": "i", "word": "to", **ABSOLUTE},
        {"counts": WHOLE, "algorithm": "kneser-ney", "discount": 0.5, "sentences": ["a b"]},
    ],
    ids=["an excerpt", "a whole table"],
)
def test_varied_counts_keep_their_ngrams_and_still_fit_together(fields):
    problem = read_problem({"kind": "ngram", **fields})
    for seed in range(10):
        [(name, counts)] = problem.varied(Random(seed)).items()
        assert name == "counts" and counts != fields["counts"]
        assert {gram: bool(n) for gram, n in counts.items()} == {gram: bool(n) for gram, n in fields["counts"].items()}
        assert wk.solve({"kind": "ngram", **fields, "counts": counts}).check().formulas


def test_a_varied_corpus_keeps_its_words_and_what_is_asked_stays_possible():
    corpus = ["<s> I am Sam </s>", "<s> Sam I am </s>", "<s> I like Sam </s>"]
    questions = wk.practice({"kind": "ngram", "corpus": corpus, "sentences": ["I am Sam"]}, vary=True, count=4)
    chances = [question.solution.result["sentences"]["I am Sam"] for question in questions]
    assert all(chances) and len(set(chances)) > 1


@pytest.mark.parametrize("asked", [{"history": "a"}, {"history": "a", "word": "b", "followers": {"": 9_000_000}}])
def test_a_vocabulary_too_large_to_work_exactly_is_refused(asked):
    problem = {"counts": {"": 10**8, "a": 5, "a b": 2}, "followers": {"": 90_000}, "algorithm": "witten-bell"}
    with pytest.raises(wk.WorkingsError, match="followers"):
        wk.solve({"kind": "ngram", **problem, **asked})


def test_good_turing_on_the_fishing_example():
    counts = {"carp": 10, "perch": 3, "whitefish": 2, "trout": 1, "salmon": 1, "eel": 1}
    working = wk.solve({"kind": "good-turing", "counts": counts, "unseen": 2})
    assert working.result == {
        "unseen_mass": Fraction(3, 18),
        "unseen_probability": Fraction(3, 36),
        "adjusted_counts": {"1": Fraction(2, 3), "2": 3},
        "probabilities": {"1": Fraction(1, 27), "2": Fraction(3, 18)},
    }
    assert_proves_itself(working)
    excerpt = wk.solve('kind = "good-turing"\nfrequencies = {1 = 3, 2 = 1, 3 = 1}\ntokens = 18\nunseen = 2')
    assert excerpt.result == working.result
    assert_proves_itself(excerpt)


TIED = {"<s>": {"b": 0.4, "a": 0.4, "</s>": 0.2}, "a": {"a": 0.5, "b": 0.5}, "b": {"a": 0.5, "</s>": 0.5}}


@pytest.mark.parametrize("way", [{"strategy": "greedy"}, {"beam": 1}, {"top_k": 1}])
def test_a_tie_in_decoding_goes_to_the_column_further_left(way):
    [question] = wk.practice({"kind": "decoding", "after": TIED, **way})
    sheet = question.working().render()
    assert ["after", "</s>", "b", "a"] in [line.split() for line in sheet.splitlines()]
    assert "further left" in " ".join(sheet.split()) and question.solution.result["likeliest"] == "b"


def test_greedy_decoding_asks_for_nothing_that_is_always_one():
    [question] = wk.practice({"kind": "decoding", "after": TIED, "strategy": "greedy"})
    assert [blank.answer for blank in question.blanks] == ["b", "0.2"]
    assert question.blanks[0].mark("b </s>")


def test_a_sequence_is_taken_with_or_without_its_markers():
    after = {"<s>": {"a": "0.6", "b": "0.4"}, "a": {"</s>": 1}, "b": {"a": 1}}
    [blank] = wk.practice({"kind": "decoding", "after": after, "ask": ["likeliest"]})[0].blanks
    assert all(map(blank.mark, ["a", "a </s>", "<s> a", "<s> a </s>"])) and not blank.mark("<s> b a")
