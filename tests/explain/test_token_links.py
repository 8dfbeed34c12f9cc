"""A section names the tokens that it explains, however long the text is."""

from samples import prose

import workings as wk
from workings.explain.steps import Section, Tokens
from workings.explain.values import Quoted, show


def linked(working):
    row = next(step for step in working.steps if isinstance(step, Tokens))
    sections = [step for step in working.steps if isinstance(step, Section) and step.tokens]
    assert len(sections) > 3
    return [(section.title, [row.tokens[place] for place in section.tokens]) for section in sections]


def test_of_a_language_model():
    working = wk.NgramModel.train(prose(), order=2).explain(" ".join(prose()[:12]))
    for title, (token,) in linked(working):
        assert title.startswith(f"{show(Quoted(token))}:")


def test_of_a_tokeniser():
    for title, tokens in linked(wk.Tokenizer.train(prose(), vocab_size=300).explain(" ".join(prose()[:2]))):
        pieces = title.partition(" → ")[2].split()
        assert [show(Quoted(token)) for token in tokens] == (pieces * len(tokens))[: len(tokens)]
