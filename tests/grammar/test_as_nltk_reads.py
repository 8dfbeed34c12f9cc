"""Encodings, undefined symbols and backslashes, with NLTK as the judge."""

import random
from itertools import product
from pathlib import Path

import nltk
import pytest

import workings as wk

CAFE = "# by Ljunglöf\n%start S\nS -> 'café' N\nN -> 'crème'\n"


def rules_of(grammar):
    if isinstance(grammar, wk.Grammar):
        return {(rule.parent, rule.children) for rule in grammar.rules}
    return {
        (str(rule.lhs()), tuple(f" {child}" if isinstance(child, str) else str(child) for child in rule.rhs()))
        for rule in grammar.productions()
    }


@pytest.mark.parametrize(
    ("name", "saved_as", "given"),
    [("g.cfg", "latin-1", "latin-1"), ("g.txt", "cp1252", "cp1252"), ("g.cfg", "utf-8", "latin-1")],
)
def test_the_encoding_reaches_the_rules(name, saved_as, given, run):
    Path(name).write_text(CAFE, saved_as)
    Path("s.txt").write_text("café crème\n", given)
    Path("gold.ptb").write_text("(S café (N crème))\n", given)

    def output(command, *arguments):
        outcome = run("grammar", command, name, *arguments, "--encoding", given)
        assert outcome.status == 0, outcome.err
        return outcome.out

    assert output("predict", "s.txt") == "(S café (N crème))\n"
    assert output("sample", "--samples", 1) == "café crème\n"
    assert "N → 'crème'" in output("explain", "café crème")
    output("eval", "gold.ptb")
    output("predict", "s.txt", "-o", "shards/")
    assert [path.read_text("utf-8") for path in Path("shards").glob("*.trees")] == ["(S café (N crème))\n"]
    output("export", "-o", "again.cfg")
    assert rules_of(wk.load("again.cfg")) == rules_of(nltk.CFG.fromstring(CAFE))


@pytest.mark.parametrize("seed", range(8))
def test_undefined_symbols_leave_the_trees_that_nltk_finds(seed, tmp_path, caplog):
    rng = random.Random(seed)
    lines = ["S -> 'x' | Gone | A B", "A -> 'x' | Lost A", "B -> 'y'"]
    for _ in range(6):
        children = rng.choices(["S", "A", "B", "Gone", "Lost", "'y'"], k=rng.randint(2, 3))
        lines.append(f"{rng.choice('SAB')} -> {' '.join(children)}")
    peer = nltk.CFG.fromstring(list(dict.fromkeys(lines)))
    wk.Grammar.from_text(lines).save(tmp_path / "g.wk")
    assert "no rule defines Gone (line 1), Lost (line 2)" in caplog.text
    grammar = wk.load(tmp_path / "g.wk")
    for words in (list(words) for length in range(1, 5) for words in product("xy", repeat=length)):
        expected = {tree.pformat(margin=999) for tree in nltk.ChartParser(peer).parse(words)}
        parse = grammar.parse(words, top=1000)
        assert {str(found.tree) for found in [parse, *parse.others] if found.tree} == expected
        assert grammar.count(words) == len(expected)
    assert all(grammar.count(text) for text in grammar.sample(10, max_words=6))
    grammar.explain("x y").check()
    grammar.export(tmp_path / "g.cfg")
    assert rules_of(nltk.CFG.fromstring((tmp_path / "g.cfg").read_text("utf-8"))) == rules_of(peer)


def test_an_undefined_symbol_keeps_its_share_of_the_probability():
    text = "S -> 'x' [0.25] | Gone [0.5] | S S [0.25]"
    [tree] = nltk.ViterbiParser(nltk.PCFG.fromstring(text)).parse(["x", "x"])
    assert wk.Grammar.from_text(text).parse("x x").probability == tree.prob()


@pytest.mark.parametrize("symbol", ["PP?", "(PP)", "ε", "."])
def test_shorthand_is_still_refused(symbol):
    with pytest.raises(wk.FormatError, match="never defined"):
        wk.Grammar.from_text(f"S -> 'x' {symbol}")


@pytest.mark.parametrize("children", [r"'\'", r"'\' | 'a' '\'", r"'1\/2' '\\'", r""" "\" "\'" """, r"'\'S '\'"])
def test_a_backslash_is_a_letter_wherever_nltk_reads_the_rule(children, tmp_path):
    expected = rules_of(nltk.CFG.fromstring(f"S -> {children}"))
    grammar = wk.Grammar.from_text(f"S -> {children}")
    grammar.export(tmp_path / "g.cfg")
    assert rules_of(grammar) == rules_of(nltk.CFG.fromstring((tmp_path / "g.cfg").read_text("utf-8"))) == expected


@pytest.mark.parametrize(
    ("children", "words"),
    [
        (r"'it\'s'", ["it's"]),
        (r"'don\'t' 'can\'t'  # it's short", ["don't", "can't"]),
        (r""""\"a\'s\"" 'b\\' """, ['"a\'s"', "b\\"]),
        (r"'dogs\'' '1\/2'", ["dogs'", r"1\/2"]),
        (r"'\'  # it's a backslash", ["\\"]),
    ],
)
def test_a_backslash_escapes_where_nltk_cannot_read_the_rule(children, words, tmp_path):
    with pytest.raises(ValueError, match="Unable to parse"):
        nltk.CFG.fromstring(f"S -> {children}")
    wk.Grammar.from_text(f"S -> {children}").export(tmp_path / "g.cfg")
    assert [child[1:] for child in wk.load(tmp_path / "g.cfg").rules[0].children] == words


def test_any_word_of_quotes_and_backslashes_is_written_back(tmp_path):
    words = ["".join(letters) for length in range(1, 5) for letters in product("a'\"\\", repeat=length)]
    grammar = wk.Grammar.from_trees([wk.Tree("S", (word,)) for word in words])
    grammar.export(tmp_path / "g.cfg")
    assert rules_of(wk.load(tmp_path / "g.cfg")) == rules_of(grammar)


@pytest.mark.parametrize(
    "text", [r"(S \))", r"(S (A \() (B x) (C \)))", r"(S (E :\)) (N 1\/2) (X \*))", r"(S (F\(x\) a) (SYM \ ))"]
)
def test_escapes_in_trees_are_read_and_written_back(text):
    [tree] = wk.read_trees(text)
    assert tree.tagged() == nltk.Tree.fromstring(text).pos()
    assert str(tree) == text


def test_a_backslash_before_its_closing_bracket_is_still_a_word():
    first, second = wk.read_trees("(S (SYM \\) (N a))\n(S (N b))")
    assert first.words == nltk.Tree.fromstring(str(first)).leaves() == ["\\", "a"] and second.words == ["b"]
