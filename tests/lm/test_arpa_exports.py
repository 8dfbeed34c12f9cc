"""An export scores as its model did: here on raw text, and in KenLM on the text that `split` gives."""

import kenlm
import pytest
from samples import prose

import workings as wk

CORPUS = [*prose(), *["I don't like New York's cafés, <s> or <unk>.", "IŞIK isn’t ﬁne, of course 中文"] * 3]
TEXTS = [*prose(5, seed=1, rare_words=900), *CORPUS[-2:], "Don’t  RUN to Old Town </s> &lt;s&gt; ∰\tnow"]
UNITS = {
    "words": wk.Words,
    "whitespace": lambda: wk.Words("whitespace"),
    "lower": lambda: wk.Words("whitespace", lowercase=True, language="tr"),
    "stems": lambda: wk.Words(stem="english", stop_words=["of course", "the"]),
    "pattern": lambda: wk.Words(pattern=r"[A-Z]\w+ [A-Z]\w+|\S+"),
    **{
        name: lambda name=name: wk.Tokenizer.train(CORPUS, algorithm=name, vocab_size=400)
        for name in ("bpe", "unigram", "wordpiece")
    },
}


def assert_same_scores(scores, expected):
    assert [(score.tokens, score.unknown) for score in scores] == [(score.tokens, score.unknown) for score in expected]
    logs = [score.log10_probability for score in expected]
    assert [score.log10_probability for score in scores] == pytest.approx(logs, abs=1e-3)


@pytest.mark.parametrize("units", UNITS)
def test_an_export_scores_as_the_model_did(units, tmp_path):
    model = wk.NgramModel.train(CORPUS, tokenizer=UNITS[units]())
    expected = model.score(TEXTS)
    model.export(tmp_path / "m.arpa")
    model.export(tmp_path / "m.arpa")  # it may replace its own kind
    (tmp_path / "windows").write_bytes(b"\xef\xbb\xbf" + (tmp_path / "m.arpa").read_bytes().replace(b"\n", b"\r\n"))
    wk.load(tmp_path / "m.arpa").save(tmp_path / "m.wk")
    wk.load(tmp_path / "m.wk").export(tmp_path / "again.lm.gz")
    for name in ("m.arpa", "windows", "m.wk", "again.lm.gz"):
        assert_same_scores(wk.load(tmp_path / name).score(TEXTS), expected)
    assert_same_scores(wk.NgramModel.from_arpa(tmp_path / "m.arpa", tokenizer=model.units).score(TEXTS), expected)

    peer, read = kenlm.Model(str(tmp_path / "m.arpa")), wk.load(tmp_path / "m.arpa")
    lines = [" ".join(read.split(text)) for text in TEXTS]
    assert lines == [" ".join(model.split(text)) for text in TEXTS]
    assert list(map(peer.score, lines)) == pytest.approx([score.log10_probability for score in expected], abs=1e-3)
    if units != "whitespace":
        assert_same_scores(read.with_tokenizer("whitespace").score(lines), expected)
    with pytest.raises(wk.FormatError, match="ARPA format"):
        wk.Corpus(tmp_path / "again.lm.gz")


def test_the_user_is_told_how_to_prepare_text(run, tmp_path):
    wk.NgramModel.train(["I don't know."]).save("m.wk")
    assert "workings lm split m.arpa TEXT" in run("lm", "export", "m.wk", "-o", "m.arpa").err
    assert run("lm", "split", "m.arpa", stdin="I don’t.\n\nYou do").out == "I do n't .\n\nYou do\n"
    assert run("lm", "split", "m.wk", "--json", stdin="don't").out == '{"tokens": ["do", "n\'t"]}\n'

    wk.NgramModel.train(["I don't know."], tokenizer="whitespace").save("plain.wk")
    assert "split" not in run("lm", "export", "plain.wk", "-o", "plain.arpa").err
    assert (tmp_path / "plain.arpa").read_text().startswith("\\data\\\n")


def test_an_option_changes_only_its_own_setting(run):
    wk.NgramModel.train(["i don't know"]).export("m.arpa")
    assert run("lm", "split", "m.arpa", "--lowercase", stdin="I DON'T").out == "i do n't\n"
    assert run("lm", "split", "m.arpa", "--tokenizer", "whitespace", stdin="I don't").out == "I don't\n"
    wk.NgramModel.train(["new york"], tokenizer=wk.Words(pattern=r"\w+ \w+")).export("m.arpa")
    assert run("lm", "split", "m.arpa", "--lowercase", stdin="New York").out == "new▁york\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [("}}", ""), ('"revision":3', '"revision":99'), ('"stop_words":[]', '"stop_words":"a.txt"'), ('"words":', '"x":')],
)
def test_a_damaged_record_is_refused(old, new, tmp_path):
    path = tmp_path / "m.arpa"
    wk.NgramModel.train(["I don't know."]).export(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(wk.FormatError, match=r"comments .* are damaged"):
        wk.load(path)
