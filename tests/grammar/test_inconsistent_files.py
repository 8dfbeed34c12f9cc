import pytest
from inconsistent import assert_refused_or_usable
from samples import trees

import workings as wk

SHARED_PARTS = ["splitter.", "card.data", "card.scores"]


def use(model):
    model.explain(["the", "cat", "liked", "."], top=2)
    model.parse(["zebras", "the"])
    model.sample(3)


@pytest.mark.parametrize("settings", [{"parents": 1, "horizontal": 1}, {"cycles": 1}], ids=["plain", "latent"])
def test_a_treebanks_grammar(settings, tmp_path):
    assert_refused_or_usable(wk.Grammar.train(trees(6), **settings), use, tmp_path, skip=SHARED_PARTS)


@pytest.mark.parametrize(
    "rules",
    ["S -> NP 'liked' '.' | NP\nNP -> 'the' 'cat'", "S -> S [0.25] | NP 'liked' '.' [0.75]\nNP -> 'the' 'cat' [1]"],
    ids=["without probabilities", "with a cycle"],
)
def test_a_written_grammar(rules, tmp_path):
    assert_refused_or_usable(wk.Grammar.from_text(rules), use, tmp_path)
