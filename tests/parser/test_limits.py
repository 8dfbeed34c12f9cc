import random

import pytest

import workings as wk
from workings.parser import lifting


def tagged_by_lot(count):
    rng = random.Random(0)
    for _ in range(count):
        words = ["".join(rng.choices("abcdefgh", k=9)) for _ in range(4)]
        yield wk.Sentence.of(words, upos=rng.choices("ABCD", k=4), head=list("0123"), deprel=["root", *["dep"] * 3])


def test_no_copy_of_a_held_out_sentence_is_learned_from():
    assert wk.Parser.train(list(tagged_by_lot(103)) * 3, epochs=1, beam=1).card.scores["upos"] < 0.5


def test_a_sentence_past_the_limit_is_refused():
    parser = wk.Parser.train(list(tagged_by_lot(5)), epochs=1, beam=1)
    assert len(parser.predict("a " * 20_000, tokenizer="whitespace")[0]) == 20_000
    with pytest.raises(wk.UsageError, match="20,001 words, and the limit is 20,000"):
        parser.predict("a " * 20_001, tokenizer="whitespace")


def test_an_arc_is_lowered_without_a_pass_over_the_sentence():
    heads, labels, lowered = [0], ["root"], [0]
    for verb in range(2, 90_000, 3):
        heads += [1, verb, verb]
        labels += ["conj", "obj", f"nmod{lifting.MARK}obj"]
        lowered += [1, verb, verb + 1]
    assert lifting.lower(heads, labels)[0] == lowered
