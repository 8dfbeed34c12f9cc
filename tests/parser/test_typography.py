"""A word with a ligature or an invisible mark gets the analysis of its plain spelling."""

import pytest
from samples import trees

import workings as wk


def retyped(word):
    return f"{word[0]}\u00ad{word[1:]}".replace("fi", "ﬁ") if len(word) > 1 else word


def test_a_parser_sees_the_same_words(small_treebank):
    parser = wk.Parser.train(small_treebank[0], epochs=2)
    sentences = wk.read_treebank(small_treebank[1])[:20]
    plain, typed = ([wk.Sentence.of(list(map(spell, s.words))) for s in sentences] for spell in (str, retyped))
    assert (parser._items(plain).attributes == parser._items(typed).attributes).all()
    for one, other in zip(parser.predict(plain), parser.predict(typed), strict=True):
        assert [one[name] for name in ("lemma", "upos", "head")] == [other[name] for name in ("lemma", "upos", "head")]


@pytest.mark.parametrize("algorithm", ["plain", "latent"])
def test_a_grammar_gives_the_same_tree(algorithm, tmp_path):
    (tmp_path / "a.ptb").write_text("\n".join(trees(60)))
    grammar = wk.Grammar.train(tmp_path / "a.ptb", algorithm=algorithm)
    for tree in wk.read_trees(tmp_path / "a.ptb")[:10]:
        plain, typed = (grammar.parse(list(map(spell, tree.words))) for spell in (str, retyped))
        assert typed.log10_probability == plain.log10_probability
        assert str(typed.tree).replace("\u00ad", "").replace("ﬁ", "fi") == str(plain.tree)
