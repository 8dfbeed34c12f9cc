import math
from fractions import Fraction

import nltk
import pytest
from samples import trees

import workings as wk
from workings.grammar.evaluation import Brackets
from workings.grammar.parse import Parse
from workings.grammar.transforms import Transform, restored

TWO = [
    "(S (NP (PRP we)) (VP (V help) (NP (PRP them))))",
    "(S (NP (PRP we)) (VP (V walk) (PP (P to) (NP (D the) (N shop)))))",
]


@pytest.fixture(scope="module")
def latent():
    return wk.Grammar.train(trees(400), cycles=3)


def test_textbook_grammars():
    grammar = wk.Grammar.train(TWO)
    assert {"NP → PRP [3/4]", "PRP → 'we' [2/3]", "VP → V PP [1/2]", "S → NP VP [1]"} < set(map(str, grammar.rules))
    annotated = wk.Grammar.train(TWO, parents=1, split_tags=True)
    for text in ("we help them", "them help we"):
        assert (grammar.count(text), grammar.inside(text), annotated.inside(text)) == (
            1,
            Fraction(1, 32),
            Fraction(1, 18),
        )
    assert str(annotated.parse("we help them").tree) == TWO[0]


def test_brackets_as_the_penn_treebank_has_them(tmp_path):
    (tmp_path / "a.mrg").write_bytes(
        b"*x* a header\r\n\r\n( (S\r\n  (NP-SBJ-1 (PRP we) )\r\n  (VP (V try)\r\n   (S (NP-SBJ (-NONE- *-1) )\r\n"
        b"    (VP=2 (-LRB- -LRB-)(V go) )))))\r\n((S (NP (PRP we)) (VP (V go))))"
    )
    found = wk.Grammar.train(tmp_path / "a.mrg").parse(["we", "try", "(", "go"])
    assert str(found.tree) == "( (S (NP (PRP we)) (VP (V try) (S (VP (-LRB- -LRB-) (V go))))))"
    assert "S → NP-SBJ VP [1/3]" in map(str, wk.Grammar.train(tmp_path / "a.mrg", keep_functions=True).rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A x)\n(A (B x)\n(A x)", "line 2: .*never closed"),
        ("(A x))", "line 1: .*outside"),
        ("(A ())", "empty"),
        ("(" * 10**5, "deep"),
    ],
    ids=range(4),
)
def test_faulty_brackets(text, message):
    with pytest.raises(wk.FormatError, match=message):
        wk.read_trees(text)


@pytest.mark.parametrize(
    "options",
    [
        {"binarize": "right", "parents": 3, "split_tags": True},
        {"binarize": "left", "horizontal": 1, "parents": 1, "fold_unaries": True},
    ],
)
def test_every_gum_tree_is_restored(shared, options):
    transform = Transform(**options)

    def restore(tree):
        children = [part for c in tree.children for part in ([c] if isinstance(c, str) else restore(c))]
        assert len(tree.children) <= 2
        return restored(tree.label, children, transform.origins)

    for tree in wk.read_trees(shared / "data/trees/gum/*.ptb.gz"):
        assert restore(transform.apply(tree)) == [tree]


def test_nltk_reads_an_exported_grammar_and_agrees(tmp_path):
    sample = [*trees(60), "(ROOT (S (NP (PRP$ my) (NN it's)) (`` \") (-LRB- x)))"]
    grammar = wk.Grammar.train(sample, parents=1, horizontal=1)
    grammar.save(tmp_path / "a.pcfg")
    peer, again = (
        nltk.ViterbiParser(nltk.PCFG.fromstring((tmp_path / "a.pcfg").read_text("utf-8"))),
        wk.load(tmp_path / "a.pcfg"),
    )
    assert {rule[:2] for rule in again.rules} == {rule[:2] for rule in grammar.rules}
    for words in (tree.words for tree in wk.read_trees(sample[-6:])):
        assert grammar.parse(words).probability == pytest.approx(next(peer.parse(words)).prob(), rel=1e-9, abs=0)


def test_subcategories_learn_the_case_of_pronouns():
    cases = [TWO[0], TWO[0].replace("we", "they").replace("them", "us")] * 40
    grammar = wk.Grammar.train([*cases, "(S (NP (PRP we)) (VP (V walk)))"] * 2, cycles=4)
    assert grammar.inside("we help them") > 5 * grammar.inside("them help we")


def test_subcategories_learn_attachments(latent):
    assert (
        latent.evaluate(trees(seed=1)).f1 == 1 > wk.Grammar.train(trees(), algorithm="plain").evaluate(trees(seed=1)).f1
    )
    assert not any(latent.parse(text.split()).pieced for text in latent.sample(20))


def test_latent_trees_add_up_to_the_inside_probability(monkeypatch):
    for name in ("_LEAST", "_LEAST_FINAL"):
        monkeypatch.setattr(f"workings.grammar.algorithms.latent.grammar.{name}", 1e-30)
    grammar, words = (
        wk.Grammar.train(trees(), cycles=5),
        ["the", "dog", "watched", "the", "cat", "of", "the", "park", "."],
    )
    found = grammar.parse(words, top=1000)
    assert found.others and math.isclose(
        found.probability + sum(p for _, p, _ in found.others), grammar.inside(words), rel_tol=1e-6
    )


@pytest.mark.parametrize("algorithm", ["plain", "latent"])
def test_a_treebank_grammar_always_gives_a_tree(algorithm):
    grammar = wk.Grammar.train(trees(), algorithm=algorithm)
    [known, unknown] = grammar.predict("the dog watched the cat. the blorp zapped.")
    assert not known.pieced and str(unknown.tree) == "(ROOT (S (NP (DT the) (NN blorp)) (VP (VBD zapped)) (. .)))"
    for words in (["the"], ["the", "dog", "watched", ","] * 300):
        found = grammar.parse(words)
        assert found.tree.words == words and found.tree.label == "ROOT" and (found.pieced or len(words) == 1)


def test_evalb_conventions():
    gold, found = wk.read_trees(
        "(ROOT (S (NP-SBJ (NP (N a))) (VP (V b) (PRT (RP c)) (NP (-NONE- *))) (. .)))"
        "(TOP (S (NP (N a)) (VP (V b) (ADVP (RB c)) (X (N .)))))"
    )
    result = Brackets._of([gold.cleaned()], [Parse(found.words, found)])
    assert (result.precision, result.recall, result.exact_match, result.tag_accuracy) == (1, 4 / 5, 0, 2 / 3)


def test_no_words_are_explained_as_an_empty_text(latent):
    for grammar in (latent, wk.Grammar.from_text("S -> 'a'")):
        assert grammar.explain([]).steps == grammar.explain("").steps


def test_an_empty_file_in_a_list_is_named(tmp_path):
    (tmp_path / "empty.mrg").touch()
    with pytest.raises(wk.FormatError, match=r"empty\.mrg"):
        wk.Grammar.train([tmp_path / "empty.mrg"])
