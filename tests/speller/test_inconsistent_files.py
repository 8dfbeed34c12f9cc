from inconsistent import assert_refused_or_usable

import workings as wk


def test_a_speller(tmp_path):
    model = wk.Speller.train(["the cat ate the cheese", "a cat was in the soup"] * 3, errors=[("chese", "cheese")])

    def use(opened):
        opened.explain("The chese was in teh zoúp")

    assert_refused_or_usable(model, use, tmp_path, skip=["lm.lexicon.", "lm.estimator.", "card.data", "card.scores"])
