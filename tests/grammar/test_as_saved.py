"""Trees and rules as people save them, and as they would stall a careless pattern."""

import pytest

import workings as wk
from workings.grammar.formats.brackets import read_trees
from workings.grammar.tree import Tree

TREE = "(S (NP (PRP we)) (VP (VBP fish)))"


@pytest.mark.parametrize(
    "text",
    [
        "(S\n\xa0\xa0(NP (PRP we))\n\xa0 \xa0 (VP (VBP fish)))\xa0\n",
        "\u3000(S\xa0(NP (PRP we))\u2003(VP (VBP fish)))",
        "(\nS (\n  NP (PRP\nwe)) (VP (VBP fish)))",
        f"\x0c\n{TREE}\n",
    ],
    ids=["indented on a web page", "other spaces", "labels on the next line", "a page break"],
)
def test_layout_does_not_change_a_tree(text, tmp_path):
    (tmp_path / "trees.mrg").write_text(text, "utf-8")
    assert list(map(str, read_trees(tmp_path / "trees.mrg"))) == [TREE]


def test_a_space_can_be_a_word_or_be_in_one():
    [tree] = read_trees("( (NP (CD 1\xa0000) (PU \u3000)))")
    assert tree.tagged() == [("1\xa0000", "CD"), ("\u3000", "PU")]


def test_a_comment_that_ends_in_a_backslash_does_not_take_the_next_rule():
    grammar = wk.Grammar.from_text("S -> 'a'\n# from C:\\grammars\\\nS -> 'b' \\\n# and\n | 'c'")
    assert list(map(str, grammar.rules)) == ["S → 'a'", "S → 'b'", "S → 'c'"]


def test_a_label_of_many_indices_is_read_once():
    label, noun = "NP" + "-1" * 200_000, Tree("NN", ("cat",))
    assert Tree(label, (noun,)).cleaned(keep_functions=True).label == "NP"
    assert Tree(label + "x", (noun,)).cleaned(keep_functions=True).label == label + "x"
