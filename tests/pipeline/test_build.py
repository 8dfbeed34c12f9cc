import json
import re
import shlex

import pytest
from samples import labelled, prose, trees

import workings as wk
from workings.documents.chunk import Chunk
from workings.grammar.formats.brackets import read_trees
from workings.index.evidence import Witness
from workings.pipeline.demo import documentation


def quoted(page, lines):
    return [line for line in lines if line[:40] in page]


def test_build_writes_four_models_and_a_report_the_same_on_every_run(run, tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/a.txt").write_text("\n".join(prose()), "utf-8")
    first = run("build", "corpus", "-o", "corpus/out", "--epochs", 2)
    assert first.status == 0 and "Expect about" in first.err
    files = {path.name: path.read_bytes() for path in (tmp_path / "corpus/out").iterdir()}
    assert sorted(files) == ["lm.wk", "report.html", "speller.wk", "tokenizer.wk", "vectors.wk"]

    summary = json.loads(run("build", "corpus", "-o", "corpus/out", "--epochs", 2, "--json").out)
    assert {path.name: path.read_bytes() for path in (tmp_path / "corpus/out").iterdir()} == files
    assert summary["lm"]["scores"]["unknown"] == 0
    assert summary["lm"]["data"]["documents"] + summary["tokenizer"]["scores"]["documents"] == len(prose())

    page = files["report.html"].decode()
    assert "quotes the corpus" in page and quoted(page, prose())
    assert page.count("<blockquote") == 3
    assert page.count("<svg xmlns") >= 4
    assert not re.search(r'src=|href="[^#]', page) and page.count("<script") == 1


def test_an_index_has_the_language_models_counts_and_gives_the_report_its_evidence(run, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(prose()), "utf-8")
    commands = run("build", "a.txt", "-o", "out", "--only", "lm", "--index").out.partition("Try next:\n")[2]
    assert "--evidence" in commands
    assert [run(*shlex.split(command)[1:]).status for command in commands.splitlines()] == [0, 0]
    working = wk.load("out/lm.wk").explain(prose()[0][:60], evidence="out/index.wk")
    assert working.check() and "each count is checked" in working.render()
    page = (tmp_path / "out/report.html").read_text("utf-8")
    links = set(re.findall('href="#(lines-.*?)"', page))
    assert links and links <= set(re.findall('id="(lines-.*?)"', page))


@pytest.mark.parametrize("unit", ["line", "paragraph", "file"])
def test_the_index_of_a_build_knows_each_words_file_and_line(tmp_path, unit):
    """Lines are held out from within a file, and documents from between others."""
    files = {name: [f"{name}{n} is here" if n % 7 else "" for n in range(1, 200)] for name in ("a", "b")}
    for name, lines in files.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    built = wk.build(str(tmp_path / "*.txt"), tmp_path / "out", only="lm", index=True, unit=unit)
    plain = wk.build(str(tmp_path / "*.txt"), tmp_path / "plain", only="lm", unit=unit)
    assert built.lm.fingerprint() == plain.lm.fingerprint()
    for units in (built.lm.units, wk.Words()):
        contents = Witness(built.index, built.lm.card).split_as(units).contents
        [phrase] = contents.entries_of(Chunk.of([b" is here"])).to_lists()
        passages = [contents.passage(position, 1, 9) for position in contents.positions(phrase)]
        assert 300 < len(passages) < 342
        assert all(p.left.split()[-1] == f"{p.origin.file[0]}{p.origin.line}" for p in passages)


def test_an_index_adds_no_text_to_a_report_without_excerpts(tmp_path):
    built = wk.build(prose(), tmp_path, index=True, excerpts=False, epochs=1)
    assert built.index.card.data["fingerprint"] == built.lm.card.data["fingerprint"]
    page = built.report.read_text("utf-8")
    assert '<figure class="occurrences' not in page and not quoted(page, prose())


def test_annotated_data_adds_models_and_the_suggested_commands_work(run, tmp_path, small_treebank):
    (tmp_path / "a.txt").write_text("\n".join(prose(60)), "utf-8")
    (tmp_path / "a.ptb").write_text("\n".join(trees()), "utf-8")
    (tmp_path / "a.csv").write_text("\n".join(["text,label", *map(",".join, zip(*labelled(99), strict=True))]), "utf-8")
    others = ["--treebank", small_treebank[0], "--trees", "a.ptb", "--labels", "a.csv"]
    commands = run("build", "a.txt", "-o", "my models", *others).out.partition("Try next:\n")[2].splitlines()
    assert [run(*shlex.split(command)[1:]).status for command in commands] == [0] * 8
    page = (tmp_path / "my models/report.html").read_text("utf-8")
    assert all(f"<h2>The {name}</h2>" in page for name in ("speller", "tagger and the parser", "grammar", "classifier"))
    assert "of heads and labels right" in page and "of labels right" in page and "bracket F1" in page
    grammar = wk.load("my models/grammar.wk")
    given = read_trees(trees())
    held_sentences = list(dict.fromkeys(tuple(tree.words) for tree in given))[19::20]
    held = [tree for tree in given if tuple(tree.words) in held_sentences]
    assert len(held) > len(held_sentences) and grammar.card.data["trees"] == len(given) - len(held)
    assert grammar.card.scores["f1"] == grammar.evaluate(held).f1


def test_a_treebank_without_heads_gives_only_a_tagger(tmp_path):
    (tmp_path / "tags.conllu").write_text("1\tcat\t_\tNOUN" + "\t_" * 6 + "\n\n")
    built = wk.build(prose(20), tmp_path / "out", only="lm", treebank=tmp_path / "tags.conllu")
    assert list(built.models) == ["lm", "tagger"]


def test_no_excerpts_and_only(tmp_path):
    built = wk.build(prose(), tmp_path, only="lm", excerpts=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lm.wk", "report.html"]
    assert not quoted(built.report.read_text("utf-8"), prose())


def test_markup_in_the_corpus_stays_text(tmp_path):
    lines = [
        f"<script>alert({n})</script> {{{{7*7}}}} $\\frac$ http://a.b/$x^$&lt; <img src=x> the end" for n in range(200)
    ]
    page = wk.build(lines, tmp_path, epochs=1).report.read_text("utf-8")
    assert "&lt;script&gt;" in page and page.count("<script") == 1 and "<img" not in page


@pytest.mark.parametrize("corpus", [["word"], ["a b"], ["same line"] * 50, ["!", "?"], ["\u3000"], ["中文。"] * 2])
def test_a_tiny_corpus_builds(corpus, tmp_path):
    built = wk.build(corpus, tmp_path)
    assert built.lm.score(corpus[0]).tokens and built.report.exists()


def test_the_demo_corpus_is_about_a_million_words_of_prose(tmp_path):
    words = " ".join(documentation()).split()
    assert 600_000 < len(words) < 2_000_000
    assert words.count("the") > len(words) / 30


@pytest.mark.parametrize("option", ["vocab_size", "order", "dim", "epochs", "min_count"])
def test_a_bad_option_is_refused_before_the_corpus_is_read(option, tmp_path):
    texts = iter(["one", "two"])
    with pytest.raises(wk.UsageError, match=option.replace("_", "-")):
        wk.build(texts, tmp_path, **{option: 0})
    assert list(texts) == ["one", "two"]
