"""Networks for token classification, against transformers itself. They are tiny, and have random weights."""

import json
import random

import pytest
import torch
import transformers
from proofs import assert_proves_itself
from seqeval.metrics.sequence_labeling import get_entities

import workings as wk

TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Ada", "Love", "##lace", "left", "Par", "##is", "for", "."]
WORDS = ["Ada", "Lovelace", "left", "Paris", "for", "Zürich"]
CONTEXT = 22


def saved_network(folder, tags=TAGS):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(
        vocab_size=len(VOCABULARY),
        max_position_embeddings=CONTEXT,
        initializer_range=0.5,
        id2label=dict(enumerate(tags)),
        **sizes,
    )
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    vocabulary = {token: id for id, token in enumerate(VOCABULARY)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return saved_network(tmp_path_factory.mktemp("recognizer"))


def spans_by_transformers(folder, words):
    encoded = transformers.AutoTokenizer.from_pretrained(folder)(words, is_split_into_words=True, return_tensors="pt")
    network = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    firsts = [encoded.word_to_tokens(word).start for word in range(len(words))]
    best = network(**encoded).logits[0, firsts].softmax(dim=1).max(dim=1)
    found = get_entities([TAGS[number] for number in best.indices])
    return [(label, first, last + 1, best.values[first : last + 1].prod().item()) for label, first, last in found]


def test_spans_and_probabilities_are_those_of_transformers_and_seqeval(folder):
    sentences = [random.Random(seed).choices(WORDS, k=1 + seed) for seed in range(9)]
    found = wk.load(folder, kind="entities").finder.find([*sentences, []])
    expected = [spans_by_transformers(folder, words) for words in sentences]
    assert sum(map(len, expected)) > 10
    assert found == [[pytest.approx(span, abs=1e-5) for span in spans] for spans in [*expected, []]]


@pytest.mark.parametrize("count", [10, 11, 14, 15, 57])
def test_each_word_of_a_long_sentence_is_read_once_with_its_context(folder, count):
    words = ["Lovelace", "Paris", "left"] * (count // 3) + ["Paris"] * (count % 3)
    windows = wk.load(folder, kind="entities").finder._windows(words, 0)
    read = [
        (word, place, window.ids) for window in windows for word, place in zip(window.words, window.places, strict=True)
    ]
    assert [word for word, _, _ in read] == list(range(count))
    for word, place, ids in read:
        assert len(ids) <= CONTEXT and words[word].startswith(VOCABULARY[ids[place]])
        assert min(word, 4) <= place - 1 and min(count - 1 - word, 4) <= len(ids) - 2 - place


def test_the_working_proves_itself(folder):
    working = wk.load(folder, kind="entities").explain("Ada Lovelace left Paris for Paris. Ada left.")
    assert len(working.result) > 1
    assert_proves_itself(working)


def test_it_serves_in_the_commands_and_answers_alike_when_saved_or_exported(folder, run):
    text = "Ada Lovelace left \u200b Paris for Zürich."
    model = wk.load(folder, kind="entities")
    model.save("saved.wk")
    model.export("exported")
    answers = [run("entities", "predict", name, "--json", stdin=text).out for name in (folder, "saved.wk", "exported")]
    assert len(set(answers)) == 1
    assert model.predict(text) and json.loads(answers[0])


def test_a_network_whose_tags_mark_no_spans_is_refused(tmp_path):
    with pytest.raises(wk.UsageError, match="do not mark spans"):
        wk.load(saved_network(tmp_path, ["NOUN", "VERB"]), kind="entities")
