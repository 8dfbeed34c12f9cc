import random

import workings as wk


def test_no_copy_of_a_held_out_sentence_is_learned_from():
    """Each word has a tag by lot, so only a copy could give it away."""
    rng = random.Random(0)
    sentences = [[("".join(rng.choices("abcdefgh", k=9)), rng.choice("ABCD")) for _ in range(6)] for _ in range(103)]
    once, thrice = (wk.Tagger.train(sentences * copies, algorithm="hmm").card.scores for copies in (1, 3))
    assert max(once["upos"], thrice["upos"]) < 0.5
