"""Which sentences are put first for correction."""

import itertools
import json
import math
import random

import pytest
from samples import name_columns, names

import workings as wk
from workings.entities.model import EntityRecognizer
from workings.entities.passages import Passage
from workings.entities.reading import read_annotated
from workings.entities.shares import Shares
from workings.entities.spans import WordSpan
from workings.entities.splitter import WordSplitter


@pytest.fixture(scope="module")
def model():
    return wk.EntityRecognizer.train(names())


def test_shares_are_those_of_all_paths(model):
    words, crf = ["Zork", "of", "Quux", "Bar"], model.finder
    scheme = crf.model.scheme
    scores = crf.model.decode(crf.features.items([words]), crf.eagerness)[1].sums.scores
    weights = {}
    for path in itertools.product(range(len(scheme.names)), repeat=len(words)):
        steps = list(itertools.pairwise([0, *path, 0]))
        if all(scheme.legal[step] for step in steps):
            score = sum(crf.model.transitions[step] for step in steps) + sum(
                scores[t, j] for t, j in enumerate(path, 1)
            )
            weights[tuple(scheme.names[tag] for tag in path)] = math.exp(score)

    def share(first, tags):
        having = (weight for path, weight in weights.items() if list(path[first : first + len(tags)]) == tags)
        return sum(having) / sum(weights.values())

    expected = {}
    for label, (first, end) in itertools.product(crf.labels, itertools.combinations(range(5), 2)):
        roles = "S" if end - first == 1 else "B" + "I" * (end - first - 2) + "E"
        expected[label, first, end] = share(first, [f"{role}-{label}" for role in roles])
    shares = Shares(crf, words)
    assert {key: shares.of(WordSpan(*key)) for key in expected} == pytest.approx(expected, rel=1e-3, abs=1e-9)
    assert shares.of_no_span(1, 3) == pytest.approx(share(1, ["O", "O"]), rel=1e-3)
    likely = {key for key, value in expected.items() if value >= 0.002}
    assert {span[:3] for span in shares.spans(0.002)} == likely and len(likely) > 3


def test_the_least_sure_of_raw_text_comes_first_with_its_place(model, run, tmp_path):
    model.save(tmp_path / "m.wk")
    texts = ["Ada flew to Paris.", "Soup is cheap in Lagos. Zork, Quux (Bar) won.", "The cat barks in the rain."]
    records = "".join(json.dumps({"id": f"t{n}", "text": text}) + "\n" for n, text in enumerate(texts))
    printed = run("entities", "review", "m.wk", "--top", "1", "--json", "-o", "todo.jsonl", stdin=records).out
    [found] = json.loads(printed)["sentences"]
    assert (found["id"], found["start"], found["text"]) == ("t1", 24, "Zork, Quux (Bar) won.")
    assert {doubt["words"] for doubt in found["doubts"]} <= {"Zork", "Quux", "Bar", "Quux ( Bar"}
    [passage] = read_annotated(tmp_path / "todo.jsonl")
    assert [span[:4] for span in passage.spans] == [span[:4] for span in model.predict(found["text"])]


def test_annotation_errors_are_named_with_their_lines(model, run, tmp_path):
    model.save(tmp_path / "m.wk")
    right = "Ada B-PER\nflew O\nto O\nNew B-LOC\nYork I-LOC\ntoday O\n\n"
    wrong = [right.replace("B-PER", "O"), right.replace("-LOC", "-ORG"), right.replace("York I-LOC", "York O")]
    (tmp_path / "a.conll").write_text("".join([right, *wrong]))
    printed = run("entities", "review", "m.wk", "a.conll", "--json", "-o", "todo.conll").out
    doubts = [doubt for found in json.loads(printed)["sentences"] for doubt in found["doubts"]]
    assert {(doubt["line"], doubt["words"], doubt["given"], doubt["predicted"]) for doubt in doubts} == {
        (8, "Ada", "no span", "PER"),
        (18, "New York", "ORG", "LOC"),
        (25, "New York", "LOC: New", "LOC"),
    }
    assert {tuple(passage.spans) for passage in read_annotated(tmp_path / "todo.conll")} == {
        tuple(passage.spans) for passage in read_annotated(tmp_path / "a.conll")[1:]
    }
    assert "would be lost" in run("entities", "review", "m.wk", "a.conll", "-o", "todo.conll").err
    (tmp_path / "gold.conll").write_text(name_columns(3), "utf-8")
    assert "would be lost" in run("entities", "review", "m.wk", "a.conll", "-o", "gold.conll").err


def test_records_with_offsets_keep_their_ids(model, tmp_path):
    record = {"id": 9, "text": "The cat barks. Ada flew to Paris.", "label": [[15, 18, "PER"]]}
    (tmp_path / "a.jsonl").write_text("\n" + json.dumps(record) + "\n")
    [found] = model.review(tmp_path / "a.jsonl")
    assert (found.place["id"], found.place["line"], found.place["start"]) == (9, 2, 15)
    assert found.doubts[0].predicted == "LOC"
    assert model.review(iter([record]))[0].doubts == found.doubts


def test_a_finder_of_another_kind_serves(model):
    class Capitals:
        labels = ("NAME",)

        def find(self, sentences, threads=None):
            capitals = ([n for n, word in enumerate(words) if word.istitle()] for words in sentences)
            return [[WordSpan("NAME", n, n + 1, 1 / (n + 1)) for n in places] for places in capitals]

    other = EntityRecognizer(Capitals(), WordSplitter(), model.card)
    assert [found.sentence.text for found in other.review(["Ada left", "ask for Ada"])] == ["ask for Ada", "Ada left"]
    assert [found.sentence.text for found in other.review([("ask Ada", []), ("Ada", [])])] == ["Ada", "ask Ada"]


def test_errors_that_the_model_has_learned_are_found_by_cross_validation(shared):
    passages, rng = read_annotated(shared / "data/spans/swa/train.conll.gz"), random.Random(0)
    spoiled = set(rng.sample([n for n, passage in enumerate(passages) if passage.spans], 100))
    for n in spoiled:
        cut, spans = passages[n].cut, list(passages[n].spans)
        span = spans.pop(rng.randrange(len(spans)))
        if n % 2:
            spans.append(span._replace(label="ORG" if span.label == "PER" else "PER"))
        passages[n] = Passage(passages[n].text, sorted(spans, key=lambda span: span.start), cut, line=passages[n].line)
    model, lines = wk.EntityRecognizer.train(passages), {passages[n].line for n in spoiled}

    def hits(**options):
        return sum(found.place["line"] in lines for found in model.review(passages, top=100, **options))

    assert hits() > max(45, hits(cross_validate=False))
