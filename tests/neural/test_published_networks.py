"""Published classifiers, against transformers itself. All but the reranker are tiny, and have random weights."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import sentencepiece
import tokenizers
import torch
import transformers
from proofs import assert_proves_itself

import workings as wk
from workings.documents.chunk import Chunk
from workings.neural.attribution import integrated_gradients

WORDS = ["the", "soup", "was", "cold", "and", "bread", "warm"]
MARKERS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
VOCABULARY = {token: id for id, token in enumerate([*MARKERS, *WORDS, "a", "Soup", "##s"])}
ROLES = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}
TEXTS = ["Soup", "the soups was COLD and the bread was warm", "Cold café  brioche"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
BART = {"decoder_layers": 1, "decoder_attention_heads": 2, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
BART |= {"init_std": 0.3, "scale_embedding": True}
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def save_classifier(folder, model_type, **settings):
    torch.manual_seed(0)
    usual = SIZES | {"vocab_size": 64, "initializer_range": 0.3, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(model_type, **usual | settings)
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)


def save_tokenizer(folder):
    """The same for every architecture, as a class that transformers takes as it is."""
    backend = transformers.BertTokenizer(vocab=VOCABULARY, **ROLES).backend_tokenizer
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **ROLES).save_pretrained(folder)


def save_vocab_txt(folder, **config):
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
    (folder / "tokenizer_config.json").write_text(json.dumps(ROLES | config))


def logits_by_transformers(folder, texts):
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    with torch.no_grad():
        return torch.cat([network(torch.tensor([tokenizer.encode(text)])).logits for text in texts])


def assert_answers_as_transformers(folder, texts=TEXTS):
    model = wk.load(folder, kind="classifier")
    reader, theirs = model.machine.reader, transformers.AutoTokenizer.from_pretrained(folder)
    rows = reader.encode(Chunk.of([text.encode() for text in texts]))
    assert [reader.marked(row).tolist() for row in rows] == theirs(texts).input_ids
    np.testing.assert_allclose(model.decide(texts)[1], logits_by_transformers(folder, texts).softmax(1), atol=1e-5)
    return model


@pytest.mark.parametrize("do_lower_case", [False, True])
def test_without_a_tokenizer_json_added_tokens_and_named_markers_count(do_lower_case, tmp_path):
    save_classifier(tmp_path, "bert")
    save_vocab_txt(tmp_path, do_lower_case=do_lower_case)
    (tmp_path / "added_tokens.json").write_text(json.dumps({"brioche": len(VOCABULARY)}))
    model = assert_answers_as_transformers(tmp_path)
    assert model.machine.reader.units.encode("brioche", template=False) == [len(VOCABULARY)]


def test_the_config_overrules_a_tokenizer_json_as_it_does_in_transformers(tmp_path):
    save_classifier(tmp_path, "bert")
    transformers.BertTokenizer(vocab=VOCABULARY, do_lower_case=True, **ROLES).save_pretrained(tmp_path)
    save_vocab_txt(tmp_path, do_lower_case=False)
    model = assert_answers_as_transformers(tmp_path)
    assert model.machine.reader.units.encode("Soup", template=False) == [VOCABULARY["Soup"]]


def save_sentencepiece(folder):
    prefix = str(folder / "sentencepiece.bpe")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS), model_prefix=prefix, vocab_size=40, hard_vocab_limit=False, minloglevel=2
    )
    return sentencepiece.SentencePieceProcessor(f"{prefix}.model")


def test_xlm_r_gets_the_ids_of_its_class_and_not_those_of_sentencepiece(tmp_path):
    save_classifier(tmp_path, "xlm-roberta")
    raw = save_sentencepiece(tmp_path)
    ours = assert_answers_as_transformers(tmp_path).machine.reader.units
    assert ours.encode(TEXTS[1], template=False) == [id + 1 for id in raw.encode(TEXTS[1])]


def test_a_network_opens_from_a_subfolder_of_a_revision(tmp_path, monkeypatch):
    revision = "0123456789" * 4
    folder = tmp_path / "models--owner--name" / "snapshots" / revision / "inner"
    save_classifier(folder, "bert")
    save_tokenizer(folder)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    found = wk.load(f"hf:owner/name@{revision}/inner", kind="classifier").decide(TEXTS)[1]
    np.testing.assert_allclose(found, logits_by_transformers(folder, TEXTS).softmax(1), atol=1e-5)


def test_without_protobuf_a_sentencepiece_model_is_refused_with_the_cure(tmp_path, monkeypatch):
    # A dotted name would not do: the package also has a function that is named like this module.
    from transformers.convert_slow_tokenizer import SentencePieceExtractor

    def unavailable(*_):
        raise ImportError("protobuf")

    save_classifier(tmp_path, "xlm-roberta")
    save_sentencepiece(tmp_path)
    monkeypatch.setattr(SentencePieceExtractor, "__init__", unavailable)
    monkeypatch.setattr("transformers.utils.is_protobuf_available", lambda: False)
    with pytest.raises(wk.UsageError, match="pip install sentencepiece protobuf"):
        wk.load(tmp_path, kind="classifier")


def test_a_tokenizer_written_in_python_serves_only_if_its_files_give_its_ids(tmp_path):
    save_classifier(tmp_path, "bert")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, "##s"]
    (tmp_path / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    config = {"tokenizer_class": "BertTokenizerLegacy", "never_split": ["didn't"]}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    with pytest.raises(wk.UsageError, match="BertTokenizerLegacy, whose ids cannot be reproduced"):
        wk.load(tmp_path, kind="classifier")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizerLegacy"}))
    assert not transformers.AutoTokenizer.from_pretrained(tmp_path).is_fast
    assert_answers_as_transformers(tmp_path)


def test_a_network_that_expects_its_markers_elsewhere_is_refused(tmp_path):
    save_classifier(tmp_path, "bert")
    backend = transformers.BertTokenizer(vocab=VOCABULARY, **ROLES).backend_tokenizer
    backend.post_processor = tokenizers.processors.TemplateProcessing("$A </s> <s>", None, [("<s>", 0), ("</s>", 2)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **ROLES).save_pretrained(tmp_path)
    with pytest.raises(wk.UsageError, match="reads 'a' as 'a </s> <s>'"):
        wk.load(tmp_path, kind="classifier")


@pytest.mark.parametrize(
    ("model_type", "positions", "settings"),
    [("mpnet", 514, {}), ("camembert", 514, {}), ("data2vec-text", 514, {}), ("bert", 512, {}), ("bart", 512, BART)],
)
def test_512_ids_are_read_at_once_and_more_in_parts(model_type, positions, settings, tmp_path):
    save_classifier(tmp_path, model_type, max_position_embeddings=positions, **settings)
    save_tokenizer(tmp_path)
    words = random.Random(0).choices(WORDS, k=512)
    model = assert_answers_as_transformers(tmp_path, [*TEXTS, " ".join(words[:510])])
    halves = logits_by_transformers(tmp_path, [" ".join(words[:256]), " ".join(words[256:])])
    np.testing.assert_allclose(model.decide([" ".join(words)])[1][0], halves.mean(0).softmax(0), atol=1e-5)
    assert_proves_itself(model.explain(TEXTS[1]))

    model.machine.reader = replace(model.machine.reader, context=positions)  # as earlier files have it
    model.save(tmp_path / "saved.wk")
    saved = wk.load(tmp_path / "saved.wk")
    np.testing.assert_allclose(saved.decide([" ".join(words)])[1][0], halves.mean(0).softmax(0), atol=1e-5)


def test_the_parts_of_barts_tokens_add_up_to_what_their_embeddings_change(tmp_path):
    save_classifier(tmp_path, "bart", **BART)
    save_tokenizer(tmp_path)
    ids = transformers.AutoTokenizer.from_pretrained(tmp_path).encode(TEXTS[1])
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path)
    with torch.no_grad():
        whole = network(torch.tensor([ids])).logits[0, 0].item()
        network.get_input_embeddings().weight[ids[1:-1]] = 0
        without = network(torch.tensor([ids])).logits[0, 0].item()
    parts, baseline = integrated_gradients(wk.load(tmp_path, kind="classifier").machine, np.array(ids), [0])
    assert baseline == pytest.approx(without, abs=1e-5)
    assert parts.sum() == pytest.approx(whole - without, rel=0.02)


@pytest.mark.parametrize(("model_type", "settings"), [("bert", {}), ("bart", BART)])
def test_a_multi_label_network_gets_sigmoids_and_a_softmax_once_fine_tuned(model_type, settings, tmp_path):
    base = tmp_path / "base"
    save_classifier(base, model_type, num_labels=3, problem_type="multi_label_classification", **settings)
    save_tokenizer(base)
    found = wk.load(base, kind="classifier").decide(TEXTS)[1]
    np.testing.assert_allclose(found, logits_by_transformers(base, TEXTS).sigmoid(), atol=1e-5)
    tuned = wk.Classifier.train(TEXTS, ["x", "y", "x"], algorithm="bert", base=base, epochs=1)
    tuned.export(tmp_path / "tuned")
    exported = assert_answers_as_transformers(tmp_path / "tuned")
    np.testing.assert_allclose(exported.decide(TEXTS)[1], tuned.decide(TEXTS)[1], atol=1e-5)


def test_a_regression_is_not_passed_off_as_probabilities(tmp_path):
    save_classifier(tmp_path, "bert", num_labels=2, problem_type="regression")
    save_tokenizer(tmp_path)
    with pytest.raises(wk.UsageError, match="is a regression"):
        wk.load(tmp_path, kind="classifier")


def test_a_reranker_has_the_sigmoid_of_transformers_in_predict_filter_and_explain(hub, run):
    hub(RERANKER, "model.safetensors")
    texts = ["How many people live in Berlin? Berlin has 3.5 million people.", "Who wrote Emma? The soup was cold."]
    expected = [answer["score"] for answer in transformers.pipeline("text-classification", RERANKER)(texts)]
    assert expected[0] > 0.01 > expected[1]
    name, lines = f"hf:{RERANKER}", "\n".join(texts)
    answers = run("classifier", "predict", name, stdin=lines).out.splitlines()
    assert [float(answer.split("\t")[1]) for answer in answers] == pytest.approx(expected, rel=1e-3)
    kept = run("classifier", "filter", name, "--label", "LABEL_0", "--min", "0.01", stdin=lines).out
    assert texts[0] in kept and texts[1] not in kept
    working = wk.load(name, kind="classifier").explain(texts[0])
    assert working.result.probabilities == {"LABEL_0": pytest.approx(expected[0], rel=1e-3)}
    assert_proves_itself(working)


def test_a_reranker_reads_two_fields_as_a_pair(hub, run, tmp_path):
    hub(RERANKER, "model.safetensors")
    query, passages = "How many people live in Berlin?", ["Berlin has 3.5 million people.", "Berlin has museums."]
    pairs = [{"text": query, "text_pair": passage} for passage in passages]
    expected = [answer["score"] for answer in transformers.pipeline("text-classification", RERANKER)(pairs)]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    options = ["--text-field", "text,text_pair", "--label", "LABEL_0", "--min", "0.5"]
    [kept] = run("classifier", "filter", f"hf:{RERANKER}", tmp_path / "pairs.jsonl", *options).out.splitlines()
    assert json.loads(kept) == pairs[0] | {"probability_LABEL_0": pytest.approx(expected[0], rel=1e-4)}
    texts = [f"{query}\n\n{passages[0]}", f"{query}\r\n\r\n{passages[1]}"]
    found = wk.load(f"hf:{RERANKER}", kind="classifier").decide(texts)[1]
    assert found.ravel().tolist() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("model_type", "types", "positions", "template"),
    [("bert", 2, 16, "<s> $A </s> $B:1 </s>:1"), ("roberta", 1, 18, "<s> $A </s> </s> $B </s>")],
)
def test_each_part_of_a_passage_is_read_with_the_query(model_type, types, positions, template, tmp_path):
    folder = tmp_path / "reranker"
    sizes = {"num_labels": 1, "type_vocab_size": types, "max_position_embeddings": positions}
    save_classifier(folder, model_type, sentence_transformers={"version": "4.1.0"}, **sizes)
    backend = transformers.BertTokenizer(vocab=VOCABULARY, **ROLES).backend_tokenizer
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A </s>", template, [("<s>", 0), ("</s>", 2)]
    )
    inputs = ["input_ids", "token_type_ids", "attention_mask"]
    theirs = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, model_input_names=inputs, **ROLES)
    theirs.save_pretrained(folder)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    query, first, second = "warm soup", " ".join(WORDS), " ".join(reversed(WORDS))
    with torch.no_grad():
        logits = network(**theirs([query, query], [first, second], return_tensors="pt")).logits
        alone = network(**theirs(query, return_tensors="pt")).logits
    expected = torch.stack([logits[0], logits.mean(0), alone[0]]).sigmoid()

    model = wk.load(folder, kind="classifier")
    model.save(tmp_path / "saved.wk")
    model.export(tmp_path / "exported")
    texts = [f"{query}\n\n{first}", f"{query}\n\n{first} {second}", query]
    for ours in (model, wk.load(tmp_path / "saved.wk"), wk.load(tmp_path / "exported", kind="classifier")):
        np.testing.assert_allclose(ours.decide(texts)[1], expected, atol=1e-5)
    assert_proves_itself(model.explain(texts[1]))
    assert model.predict(f"{first} {second}\n\n{first}") == model.predict(f"{first} {second} {first}")
