import itertools
from dataclasses import replace

import numpy as np
import pytest
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself
from scipy.special import expit, log_softmax

import workings as wk
from workings.algorithms.features import Weights
from workings.explain.steps import Table, flattened
from workings.parser.network.biaffine import FARTHEST
from workings.parser.network.inputs import EMBEDDING_SIZE, VECTOR_SIZE
from workings.parser.network.layers import Pass
from workings.parser.network.lstm import UNITS
from workings.parser.network.products import affine
from workings.parser.network.training import initial_parameters

LENGTHS, LABELS = np.array([3, 1, 5, 3, 20, 2]), 7
TEXT = "The cat liked the dog in the park."


def log_probabilities(parameters, inputs):
    """One sentence, a word at a time and in double precision: P(head) by dependent, and P(label) by both."""
    p = {name: values.astype(float) for name, values in parameters.items()}

    def lstm(name, rows):
        hidden = cell = np.zeros(UNITS)
        for row in rows:
            gates = row @ p[f"{name}.weights"] + hidden @ p[f"{name}.recurrent"] + p[f"{name}.bias"][0]
            admitted, kept, output, new = np.split(gates, 4)
            cell = expit(kept) * cell + expit(admitted) * np.tanh(new)
            hidden = expit(output) * np.tanh(cell)
            yield hidden

    def dense(name, values):
        return values @ p[f"{name}.weights"] + p[f"{name}.bias"][0]

    for layer in "12":
        inputs = np.hstack([list(lstm(f"forward{layer}", inputs)), list(lstm(f"backward{layer}", inputs[::-1]))[::-1]])
    head, dependent, label_head, label_dependent = np.hsplit(dense("roles", inputs), 4)
    places = np.arange(len(inputs))
    distances = p["distances"][0, FARTHEST + (places - places[:, None]).clip(-FARTHEST, FARTHEST)]
    arcs = dense("pairing", dependent.clip(0)) @ head.clip(0).T + distances
    labels = dense("labels", (label_head + label_dependent[:, None]).clip(0))
    return log_softmax(arcs, axis=1), log_softmax(labels, axis=2)


@pytest.mark.parametrize("rows", range(10))
def test_a_product_is_right_and_a_row_does_not_depend_on_the_others(rows):
    random = np.random.default_rng(rows)
    left, right, bias = (random.standard_normal(shape, np.float32) for shape in [(rows, 37), (37, 96), (1, 96)])
    product = affine(left, right, bias)
    np.testing.assert_allclose(product, left @ right + bias, atol=1e-4)
    for row in range(rows):
        np.testing.assert_array_equal(affine(left[row : row + 1], right, bias)[0], product[row])


def test_each_gradient_is_the_slope_of_the_loss():
    random = np.random.default_rng(0)
    parameters = {
        name: values + random.normal(0, 0.05, values.shape).astype(np.float32)
        for name, values in initial_parameters(1, LABELS, random).items()
    }
    inputs = random.standard_normal((LENGTHS.sum(), VECTOR_SIZE + EMBEDDING_SIZE), np.float32)
    firsts = LENGTHS.cumsum() - LENGTHS
    heads, labels = random.integers(LENGTHS.repeat(LENGTHS)), random.integers(-1, LABELS, LENGTHS.sum())

    def loss(values):
        total = 0
        for first, length in zip(firsts, LENGTHS, strict=True):
            arcs, of_labels = log_probabilities(values, values["inputs"][first : first + length])
            for word, (head, label) in enumerate(zip(heads[first:][:length], labels[first:], strict=False)):
                total -= arcs[word, head] + (of_labels[word, head, label] if label >= 0 else 0)
        return total

    network = Pass(parameters, LENGTHS, dropout=lambda shape: np.ones(shape, np.float32))
    gradients, d_inputs = network.backward(network.forward(inputs), heads + firsts.repeat(LENGTHS), labels)
    assert set(gradients) == set(parameters) - {"embeddings"}
    values = parameters | {"inputs": inputs}
    for name, gradient in (gradients | {"inputs": d_inputs}).items():
        step = 1e-7 * random.standard_normal(gradient.shape)
        rise = loss(values | {name: values[name] + step}) - loss(values | {name: values[name] - step})
        assert (gradient * step).sum() == pytest.approx(rise / 2, abs=1e-10 * float(np.linalg.norm(gradient))), name


@pytest.fixture(scope="module")
def sentences(small_treebank):
    return wk.read_treebank(small_treebank[0])[:60]


@pytest.fixture(scope="module")
def vectors(sentences):
    words = sorted({word.lower() for sentence in sentences for word in sentence.words})
    return wk.Vectors.from_vectors(dict(zip(words, np.random.default_rng(0).random((len(words), 9)), strict=True)))


@pytest.fixture(scope="module", params=[{}, {"algorithm": "arc-hybrid"}, {"beam": 1}], ids=str)
def parser(request, sentences, vectors):
    return wk.Parser.train(sentences, vectors=vectors, epochs=2, network_epochs=3, **request.param)


@pytest.mark.parametrize("words", ["cat", "dog the", "zzz liked cat", "the the liked in"])
def test_a_full_beam_without_the_perceptron_finds_the_networks_best_tree(parser, words):
    words, network = words.split(), parser.builder.network
    silent = Weights.fixed(np.zeros_like(parser.builder.weights.values))
    builder = replace(parser.builder, weights=silent, settings=parser.builder.settings | {"beam": 200})
    items = parser._items(parser.predict([wk.Sentence.of(["The", "dog"]), wk.Sentence.of(words)]))
    heads, labels = (found[2:] for found in builder.parse(items))

    rows = network.inputs.rows(items.attributes[items.rows()][2:])
    arcs, of_labels = log_probabilities(network.parameters, network.inputs.read(rows, network.parameters["embeddings"]))

    def score(tree):
        return sum(arcs[word, head - 1 if head else word] for word, head in enumerate(tree))

    assert score(heads) == pytest.approx(max(map(score, wk.list_trees(len(words)))), abs=1e-3)
    for word in np.flatnonzero(heads):
        assert labels[word] == of_labels[word, heads[word] - 1, : builder.labels].argmax()


def test_a_parse_proves_itself_and_shows_the_networks_terms(parser):
    assert_proves_itself(parser.explain(TEXT), changes=10)
    working = parser.explain(wk.Sentence.of(["zzz", "the", "the", "liked", "in", "qqq"]))
    tables = [step for step in flattened(working.steps) if isinstance(step, Table) and "sees" in step.columns]
    assert ["network's head", "the sentence"] in [list(row[:2]) for table in tables for row in table.rows]


@pytest.mark.parametrize("text", ["", "cat", "Кот видел 狗 ☃ .", "It rains. We sing.", "the dog " * 8])
def test_odd_texts_check(parser, text):
    assert bool(parser.explain(text).check().results) == bool(text)


def test_vectors_tell_the_heads_of_new_words():
    """A word attaches to the left or to the right by a sign of its vector that the rest of the vector drowns out."""
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in itertools.product("abcdefghijkl", repeat=3)]
    points = random.standard_normal((len(words), 60))
    vectors = wk.Vectors.from_vectors(dict(zip(words, points, strict=True)))
    trees = [
        wk.Sentence.of(["x", words[n], "y"], upos=["X"] * 3, head=[0, 1 if points[n, 0] > 0 else 3, 1])
        for n in random.permutation(len(words))
    ]
    without, with_network = (
        wk.Parser.train(trees[300:], dev=trees[:300], vectors=vectors, epochs=3, network_epochs=epochs).card.scores
        for epochs in (0, 5)
    )
    assert without["uas"] < 0.9 and with_network["uas"] > 0.94


def test_confidences_come_with_the_same_tree(sentences, vectors):
    model = wk.Parser.train(sentences[:40], dev=sentences[40:], vectors=vectors, epochs=2, network_epochs=3)
    [plain], [weighed] = model.predict(TEXT), model.predict(TEXT, confidence=True)
    assert weighed.heads == plain.heads and all(0 < share <= 1 for share in weighed.confidence["head"])


def test_threads_do_not_change_the_model(sentences, vectors, tmp_path):
    for threads in (1, 3):
        model = wk.Parser.train(sentences, vectors=vectors, epochs=1, network_epochs=2, threads=threads)
        model.save(tmp_path / f"{threads}.wk")
    assert (tmp_path / "1.wk").read_bytes() == (tmp_path / "3.wk").read_bytes()


def test_a_network_needs_vectors(sentences):
    with pytest.raises(wk.UsageError, match="--vectors"):
        wk.Parser.train(sentences, network_epochs=3)


def test_an_inconsistent_file_is_refused_or_usable(sentences, vectors, tmp_path):
    model = wk.Parser.train(sentences[:2], vectors=vectors, epochs=1, network_epochs=1)
    skip = ["tagger.", "builder.weights.", "builder.templates", "builder.network.backward", "card."]
    assert_refused_or_usable(model, lambda opened: opened.predict("Lee liked zebras."), tmp_path, skip=skip)
