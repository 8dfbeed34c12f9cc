"""What holds for every algorithm of every family. A new algorithm joins by adding a row to ALGORITHMS."""

import gzip
import io
import json
import pickle
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from safetensors import safe_open
from samples import prose, treebank, trees

import workings as wk
from workings.classifier.settings import ALGORITHMS as CLASSIFIER_ALGORITHMS
from workings.documents.bad_records import BadRecords
from workings.documents.formats.conllu import read_sentences
from workings.documents.lines import TextFile
from workings.explain.working import FORMATS
from workings.lm.algorithms.smoothing import ALGORITHMS as LM_ALGORITHMS
from workings.parser.settings import ALGORITHMS as PARSER_ALGORITHMS

TEXTS = ["The cat barks in the rain.", "A w3x of unseen Ünïcode 中文", "the soup\nthe wind"]


@dataclass(frozen=True)
class Family:
    model: type
    predict: Callable
    inputs: list
    is_empty: Callable = lambda answer: len(answer) == 0
    explained: Callable = lambda answer: answer
    examples: Callable = lambda corpus: corpus
    corpus: Callable = prose


@dataclass(frozen=True)
class Algorithm:
    family: Family
    settings: dict = field(default_factory=dict)
    only_counts: bool = True

    def train(self, data, **settings):
        return self.family.model.train(self.family.examples(data), **{"threads": 2, **self.settings, **settings})


TOKENIZER = Family(wk.Tokenizer, wk.Tokenizer.encode, TEXTS)
LM = Family(wk.NgramModel, wk.NgramModel.score, TEXTS, is_empty=lambda score: score.tokens == 0)
VECTORS = Family(wk.Vectors, wk.Vectors.neighbors, ["cat", "Café"], explained=lambda near: pytest.approx(near[0].score))
SPELLER = Family(wk.Speller, wk.Speller.correct, [*TEXTS, "The chese"])
CLASSIFIER = Family(
    wk.Classifier,
    wk.Classifier.predict,
    TEXTS,
    is_empty=lambda prediction: prediction.label is None,
    examples=lambda corpus: {"prose": corpus, "lists": ["soup, wind, cat"] * 3},
)


def sentences():
    return list(read_sentences(TextFile(io.BytesIO(treebank().encode()), "sample", "utf-8"), BadRecords(skip=False)))


TAGGER, PARSER = (Family(model, model.predict, TEXTS, corpus=sentences) for model in (wk.Tagger, wk.Parser))
GRAMMAR = Family(wk.Grammar, wk.Grammar.predict, TEXTS, corpus=trees)


def roughly(predict, name):
    """A network's sums depend a little on the batch."""

    def figure(answer):
        return {**answer, "probabilities": None, "perplexity": None, name: answer[name] and round(answer[name], 2)}

    def rounded(model, text):
        return figure(predict(model, text)) if isinstance(text, str) else list(map(figure, predict(model, text)))

    rounded.exactly = predict
    return rounded


NEURAL_CLASSIFIER = replace(
    CLASSIFIER, predict=roughly(wk.Classifier.predict, "probability"), is_empty=lambda answer: not answer["label"]
)
NEURAL_LM = Family(
    wk.LanguageModel, roughly(wk.LanguageModel.score, "log10_probability"), TEXTS, lambda answer: not answer["tokens"]
)
TINY = {"dim": 8, "epochs": 1, "batch_size": 128}

ALGORITHMS = {
    "bpe": Algorithm(TOKENIZER, {"vocab_size": 400, "special_tokens": ["<|end|>"]}),
    **{
        name: Algorithm(TOKENIZER, {"algorithm": name, "vocab_size": 400})
        for name in ("char-bpe", "sp-bpe", "wordpiece", "unigram")
    },
    "kneser-ney": Algorithm(LM, {"order": 3}),
    **{name: Algorithm(LM, {"algorithm": name}) for name in LM_ALGORITHMS if name != "kneser-ney"},
    "pruned": Algorithm(LM, {"prune": 1, "min_count": 2}),
    "kneser-ney over stems": Algorithm(LM, {"tokenizer": wk.Words(casefold=True, stem="english", stop_words=["of"])}),
    "kneser-ney over tokens": Algorithm(LM, {"order": 4, "tokenizer": lambda: wk.Tokenizer.train(prose(50))}),
    "skip-gram": Algorithm(VECTORS, {"dim": 20, "epochs": 2, "min_count": 1}, only_counts=False),
    **{
        f"{name}, {objective}": Algorithm(
            VECTORS, {"algorithm": name, "objective": objective, "dim": 20, "epochs": 1}, only_counts=False
        )
        for name, objective in [
            ("cbow", "negative-sampling"),
            ("cbow", "hierarchical-softmax"),
            ("skip-gram", "hierarchical-softmax"),
            ("cbow", "softmax"),
        ]
    },
    **{
        name: Algorithm(VECTORS, {"algorithm": name, "dim": 20, "epochs": 2}, only_counts=False)
        for name in ("glove", "svd")
    },
    **{name: Algorithm(VECTORS, {"algorithm": name}) for name in ("co-occurrence", "ppmi")},
    "chosen classifier": Algorithm(CLASSIFIER, only_counts=False),
    **{f"{name} classifier": Algorithm(CLASSIFIER, {"algorithm": name}) for name in CLASSIFIER_ALGORITHMS},
    "speller": Algorithm(SPELLER, {"errors": [("chese", "cheese")]}),
    "perceptron tagger": Algorithm(TAGGER),
    **{f"hmm of order {order}": Algorithm(TAGGER, {"algorithm": "hmm", "order": order}) for order in (2, 3)},
    **{name: Algorithm(PARSER, {"algorithm": name, "epochs": 2}) for name in PARSER_ALGORITHMS},
    "dynamic oracle": Algorithm(PARSER, {"algorithm": "arc-hybrid", "oracle": "dynamic", "epochs": 2}),
    "plain grammar": Algorithm(GRAMMAR, {"algorithm": "plain"}),
    "annotated grammar": Algorithm(GRAMMAR, {"parents": 2, "horizontal": 1, "split_tags": True}),
    "latent grammar": Algorithm(GRAMMAR, {"cycles": 2}),
    **{
        f"{name} network": Algorithm(NEURAL_CLASSIFIER, {"algorithm": name, **TINY}, False)
        for name in ("dan", "rnn", "transformer")
    },
    **{
        f"{name} language network": Algorithm(NEURAL_LM, {"algorithm": name, "layers": 1, **TINY}, False)
        for name in ("transformer", "masked")
    },
}


@pytest.fixture(scope="module", params=ALGORITHMS)
def algorithm(request):
    chosen = ALGORITHMS[request.param]
    settings = {name: value() if callable(value) else value for name, value in chosen.settings.items()}
    return Algorithm(chosen.family, settings, chosen.only_counts)


@pytest.fixture(scope="module")
def model(algorithm):
    return algorithm.train(algorithm.family.corpus())


@pytest.fixture
def saved(tmp_path):
    def saved(model):
        model.save(tmp_path / "model.wk")
        return (tmp_path / "model.wk").read_bytes()

    return saved


def test_a_loaded_model_answers_and_saves_the_same(algorithm, model, saved, tmp_path):
    content, family = saved(model), algorithm.family
    loaded = wk.load(tmp_path / "model.wk")
    assert type(loaded) is type(model)
    assert family.predict(loaded, family.inputs) == family.predict(model, family.inputs)
    assert loaded.info() == model.info()
    assert saved(loaded) == content


def test_safetensors_opens_the_file(model, saved, tmp_path):
    saved(model)
    arrays = model.pack().arrays
    with safe_open(tmp_path / "model.wk", "numpy") as file:
        assert json.loads(file.metadata()["workings"])["model"]["kind"] == model.kind
        assert set(file.keys()) == set(arrays)
        for name, array in arrays.items():
            np.testing.assert_array_equal(file.get_tensor(name), array)


def test_the_same_text_gives_the_same_bytes_however_it_comes(algorithm, model, saved, tmp_path):
    """Includes the generator that can be read only once."""
    if algorithm.family.corpus is not prose:
        assert saved(algorithm.train(iter(algorithm.family.corpus()))) == saved(model)
        return
    lines = prose()
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("\n".join(json.dumps({"text": t}) for t in lines).encode()))
    (tmp_path / "windows.txt").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    (tmp_path / "wrapped.txt").write_text("\n\n".join(textwrap.fill(line, 72) for line in lines), "utf-8")
    expected = saved(model)
    for data in (
        iter(lines),
        (f"{line}\n" for line in lines),
        *(tmp_path / n for n in ("a.jsonl.gz", "windows.txt", "wrapped.txt")),
    ):
        assert saved(algorithm.train(data)) == expected, data


def test_threads_chunks_and_memory_change_nothing(algorithm, model, saved, monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 5000)
    monkeypatch.setattr("workings.documents.chunk._WORTH_A_THREAD", 0)
    monkeypatch.setattr("workings.core.memory._half_of_what_is_free", lambda: 1)
    monkeypatch.setattr("workings.core.spill._NOT_WORTH_A_FILE", 1000)
    monkeypatch.setattr("workings.words.counting._FEWEST_WORDS_IN_A_RUN", 20)
    monkeypatch.setattr("workings.lm.windows._IDS_PER_JOB", 1000)
    monkeypatch.setattr("workings.lm.counting._SMALLEST_BLOCK", 3000)
    for threads in (1, 5) if algorithm.only_counts else (2,):
        assert saved(algorithm.train(algorithm.family.corpus(), threads=threads)) == saved(model)


def test_alone_or_in_a_batch(algorithm, model):
    family = algorithm.family
    assert family.predict(model, iter(family.inputs)) == [family.predict(model, text) for text in family.inputs]


def test_empty_input_gets_an_empty_answer_in_its_place(algorithm, model):
    family, text = algorithm.family, algorithm.family.inputs[0]
    before, answer, after = family.predict(model, ["", text, ""])
    assert family.is_empty(before) and family.is_empty(after)
    assert answer == family.predict(model, text)
    assert family.predict(model, []) == []
    assert model.explain("").render()


@pytest.mark.parametrize("data", [[], ["", " \n\t"]])
def test_an_empty_corpus_is_refused(algorithm, data):
    with pytest.raises(wk.FormatError, match="holds no text"):
        algorithm.train(data if algorithm.family.corpus is prose else [])


def test_the_working_ends_in_the_prediction(algorithm, model):
    exactly = getattr(algorithm.family.predict, "exactly", algorithm.family.predict)
    for text in algorithm.family.inputs:
        working = model.explain(text)
        assert working.result == algorithm.family.explained(exactly(model, text))
        assert all(working.render(format) for format in FORMATS.values())


def test_a_damaged_file_is_refused(model, saved, tmp_path):
    content, random = saved(model), np.random.default_rng(0)
    header = 8 + int.from_bytes(content[:8], "little")
    for place in [*random.integers(header, size=20), *random.integers(len(content), size=10), 0, len(content) - 1]:
        flipped = bytearray(content)
        flipped[place] ^= 1 << random.integers(8)
        for damaged in (flipped, content[:place], content[:place] + content[place + 1 :], content + b"\0"):
            (tmp_path / "damaged.wk").write_bytes(damaged)
            with pytest.raises(wk.FormatError, match=r"damaged|cut off|not a model"):
                wk.load(tmp_path / "damaged.wk")


def test_it_can_be_sent_to_another_process(algorithm, model):
    family = algorithm.family
    assert family.predict(pickle.loads(pickle.dumps(model)), family.inputs) == family.predict(model, family.inputs)
