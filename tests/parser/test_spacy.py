"""Results as spaCy's own Docs."""

import pytest
import spacy
from samples import mixed_text
from spacy.matcher import DependencyMatcher
from spacy.tokens import DocBin
from spacy.training.converters import conllu_to_docs

import workings as wk


@pytest.fixture(scope="module")
def parser(small_treebank):
    return wk.Parser.train(small_treebank[0])


def described(doc):
    return [(t.text, t.lemma_, t.pos_, str(t.morph), t.head.i, t.dep_, t.is_sent_start) for t in doc]


def test_it_agrees_with_spacys_own_reading_of_conllu(small_treebank):
    for sentence in wk.read_treebank(small_treebank[1]):
        [theirs] = conllu_to_docs(sentence.conllu(), no_print=True)
        assert described(sentence.to_spacy()) == described(theirs) and sentence.to_spacy().text == sentence.text


@pytest.mark.parametrize("is_parsed", [True, False])
def test_the_text_offsets_and_sentences_are_kept(parser, is_parsed):
    texts = [" \tThe cafe\u0301  liked 😀 the\r\ndog. \n\nDr. Lee cannot fish.\n", *mixed_text(100)]
    nlp = spacy.blank("en")
    for text, document in zip(texts, (parser if is_parsed else parser.tagger).predict(texts), strict=True):
        if document:
            doc = document.to_spacy(nlp)
            assert doc.text == text and doc.vocab is nlp.vocab and doc.has_annotation("DEP") == is_parsed
            found = [[(t.idx, t.idx + len(t)) for t in span if t.tag_ != "_SP"] for span in doc.sents]
            assert found == [sentence.offsets for sentence in document]
    assert parser.predict("").to_spacy().text == ""


def test_spacys_tools_work_on_it(parser, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": 7, "text": "The cat watched the dog. The horse liked the soup."}\n')
    [document] = parser.predict_corpus(tmp_path / "in.jsonl")
    nlp = spacy.blank("en")
    saved = DocBin(docs=[document.to_spacy(nlp)], store_user_data=True).to_bytes()
    [doc] = DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"ORTH": "liked", "POS": "VERB"}}
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    (matcher := DependencyMatcher(nlp.vocab)).add("likes", [[verb, subject]])
    assert [[doc[place].text for place in places] for _, places in matcher(doc)] == [["liked", "horse"]]
    assert doc.user_data["record"]["id"] == 7
    document.pop(0)
    assert document.to_spacy().text == document[0].to_spacy().text == "The horse liked the soup."


def test_words_that_share_their_letters_are_one_token():
    words, tags = ["Parle", "de", "le", "chat"], ["VERB", "ADP", "DET", "NC"]
    sentence = wk.Sentence.of(words, lemma=words, upos=tags, head=[0, 4, 2, 1], deprel=["root", "case", "det", "obl"])
    sentence.others = [(1, ["2-3", "du", *"_" * 8])]
    doc = sentence.to_spacy()
    assert doc.text == "Parle du chat" and described(doc)[1] == ("du", "de le", "ADP", "", 2, "case", False)
    assert (doc[2].pos_, doc[2].tag_) == ("", "NC")
