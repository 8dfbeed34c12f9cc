import json
import textwrap
import unicodedata

import pytest
from samples import mixed_text

import workings as wk
from workings.tagger.edit_scripts import Script
from workings.treebank.contractions import Analysis, Contractions
from workings.treebank.splitter import LONGEST_SENTENCE, Splitter


@pytest.fixture(scope="module")
def tagger(small_treebank):
    return wk.Tagger.train(small_treebank[0])


def test_it_splits_tags_and_lemmatises_raw_text(tagger, small_treebank):
    first, second = tagger.predict("Dr. Lee cannot fish the fish. The old blorps painted the parks.")
    assert list(zip(first.words, first["upos"], strict=True))[2:7] == [
        ("can", "AUX"),
        ("not", "PART"),
        ("fish", "VERB"),
        ("the", "DET"),
        ("fish", "NOUN"),
    ]
    assert (first.text, second["lemma"][2:4], second["feats"][2]) == (
        "Dr. Lee cannot fish the fish.",
        ["blorp", "paint"],
        "Number=Plur",
    )
    assert min(tagger.evaluate(small_treebank[1], raw=True).values()) > 0.99


@pytest.mark.parametrize("algorithm", ["perceptron", "hmm"])
def test_a_blank_is_never_learned_as_a_tag(small_treebank, algorithm):
    sentences = wk.read_treebank(small_treebank[0])
    for sentence in sentences[20:]:
        sentence["upos"] = sentence["lemma"] = sentence["feats"] = ["_"] * len(sentence)
    found = wk.Tagger.train(sentences, algorithm=algorithm).predict(sentences)
    assert "_" not in {value for sentence in found for value in sentence["upos"] + sentence["lemma"]}


def test_any_column_can_be_learned(small_treebank):
    sentences = wk.read_treebank(small_treebank[0])
    for sentence in sentences:
        sentence["misc.NER"] = ["PER" if tag == "PROPN" else "_" for tag in sentence["upos"]]
    [found] = wk.Tagger.train(sentences, columns="misc.NER,DEPREL").predict("Dr. Lee liked the dog.")
    assert found["misc"] == ["NER=PER", "NER=PER", "_", "_", "SpaceAfter=No", "_"] and found["deprel"][1] == "nsubj"


def test_vectors_tell_the_tags_of_new_words():
    words = {f"q{chr(97 + n // 26)}{chr(97 + n % 26)}x": n * 7 % 3 == 0 for n in range(600)}
    vectors = wk.Vectors.from_vectors({word: [float(kind), 1 - kind] for word, kind in words.items()})
    rows = [[(word, str(kind))] for word, kind in words.items()]
    plain, informed = (
        wk.Tagger.train(rows[:400], vectors=given).evaluate(rows[400:]).accuracy for given in (None, vectors)
    )
    assert plain < 0.8 < 0.95 < informed


@pytest.mark.parametrize(
    ("form", "lemma", "script"),
    [
        ("Flies", "fly", ("lower", ("", ""), ("ies", "y"))),
        ("gemacht", "machen", ("lower", ("ge", ""), ("t", "en"))),
        ("Londons", "London", ("keep", ("", ""), ("s", ""))),
        ("was", "be", ("lower", ("", ""), ("was", "be"))),
    ],
)
def test_an_edit_script_leaves_the_stem_out(form, lemma, script):
    assert Script.between(form, lemma) == script


def test_contractions_keep_the_letters_of_their_token():
    seen = {"du": ["de", "le"], "cat's": ["cat", "'s"], "dog's": ["dog", "'s"]}
    contractions = Contractions.learn((token, Analysis(words, True)) for token, words in seen.items())
    assert [contractions.analyse(token).words for token in ("Du", "McFLY’S")] == [["De", "le"], ["McFLY", "’S"]]


def test_without_examples_rules_split():
    found = Splitter.by_rules().split(['He said "No." Then e.g. this?! 好。再见\n\nA title'])
    assert [sentence.text for _, sentence in found] == ['He said "No."', "Then e.g. this?!", "好。", "再见", "A title"]


@pytest.mark.parametrize(
    "text", ["the cat and " * 900, "中" * 9000, "x" * 9000 + " y", "The cat liked the dog. " * 400]
)
def test_long_texts_are_split_in_windows_and_nothing_is_lost(tagger, text, monkeypatch):
    monkeypatch.setattr("workings.treebank.splitter._WINDOW", 5000)
    found = tagger.predict(text)
    assert "".join(word for sentence in found for word in sentence.words) == text.replace(" ", "")
    assert max(map(len, found)) <= LONGEST_SENTENCE and (len(found) == 400 or "." not in text)


def test_any_text_keeps_its_characters(tagger):
    texts = [unicodedata.normalize("NFC", " ".join(text.split())) for text in mixed_text(1000)]
    for text, found in zip(texts, tagger.predict(texts), strict=True):
        assert "".join(sentence.text for sentence in found).replace(" ", "") == text.replace(" ", "")


def test_commands(run, small_treebank):
    train, test = small_treebank
    assert run("tagger", "train", train, "-o", "tagger.wk", "--dev", test).status == 0
    assert json.loads(run("tagger", "eval", "tagger.wk", test, "--json").out)["accuracy"] > 0.99
    lines = run("tagger", "predict", "tagger.wk", "--json", stdin="\nThe cats.\n\n").out.splitlines()
    assert [len(json.loads(line)["sentences"]) for line in lines] == [0, 1, 0]
    assert run("tagger", "predict", "tagger.wk", "--tokenizer", "whitespace", stdin="a. b.").out.count("\t") == 18
    outcome = run("corpus", "words", "--lemmas", "tagger.wk", stdin="The cats watched the dogs.\n\n")
    assert outcome.out == "The cat watch the dog .\n\n"


def test_words_without_tags_are_not_scored(tagger, small_treebank):
    sentences = wk.read_treebank(small_treebank[1])
    assert tagger.evaluate([*sentences[:9], *(wk.Sentence.of(s.words) for s in sentences[9:])]).feats == 1


def test_the_head_of_a_wrapped_file_is_unwrapped(tagger, tmp_path):
    lines = textwrap.wrap("The cat watched the old dog in a park. " * 30, 70)
    (tmp_path / "head.txt").write_text("\n".join(lines[:7]))
    assert len(list(tagger.predict_corpus(tmp_path / "head.txt"))) == 1


@pytest.mark.parametrize(("words", "notices"), [(999, []), (3001, ["Ended 3 sentences at 1000 tokens, the limit."])])
def test_sentences_that_are_ended_at_the_limit_are_reported_once(words, notices, caplog):
    found = list(Splitter.by_rules().split(["cat " * words]))
    assert len(found) == 1 + words // LONGEST_SENTENCE and caplog.messages == notices
