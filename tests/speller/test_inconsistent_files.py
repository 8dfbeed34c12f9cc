from inconsistent import assert_refused_or_usable

import workings as wk


def test_a_speller(tmp_path):
    model = wk.Speller.train(["the cat ate the cheese", "a cat was in the soup"] * 3, errors=[("chese", "cheese")])

    def use(opened):
        opened.explain("The chese was in teh zoúp")

    assert_refused_or_usable(model, use, tmp_path, skip=["lm.lexicon.", "lm.estimator.", "card.data", "card.scores"])


def test_a_speller_from_a_dictionary(tmp_path):
    model = wk.Speller.from_dictionary({"the": 9, "cheese": 2, "Paris": 1}, errors=[("chese", "cheese")])
    assert_refused_or_usable(model, lambda opened: opened.explain("The chese of Pariss"), tmp_path, skip=["card."])
