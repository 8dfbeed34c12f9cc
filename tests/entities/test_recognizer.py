"""The public class and its commands."""

import json
import random

import openpyxl
import pandas as pd
import pytest
from inconsistent import assert_refused_or_usable
from pyarrow import parquet
from samples import name_columns, names, prose, treebank
from seqeval.metrics import classification_report

import workings as wk
from workings.entities.evaluation import score
from workings.entities.passages import Passage
from workings.entities.tags import spans_of

TEXT = "😀  Grace Hopper flew to\r\nNew York. Zoe\u0308 Li works for Acme in Lagos.\n\n"
SPANS = [("PER", "Grace Hopper"), ("LOC", "New York"), ("PER", "Zoe\u0308 Li"), ("ORG", "Acme"), ("LOC", "Lagos")]


@pytest.fixture(scope="module")
def model():
    return wk.EntityRecognizer.train(names())


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "m.wk")


def test_offsets_count_the_text_as_it_was_given(model):
    spans = model.predict(TEXT)
    assert [(span.label, TEXT[span.start : span.end]) for span in spans] == SPANS
    assert all(span.text == TEXT[span.start : span.end] and 0 < span.probability <= 1 for span in spans)


def test_a_spacy_doc_has_the_same_text_sentences_and_spans(model):
    doc = model.predict(TEXT).to_spacy()
    assert doc.text == TEXT
    assert [(entity.label_, entity.text) for entity in doc.ents] == SPANS
    assert [sentence[0].text for sentence in doc.sents] == ["😀", "Zoe\u0308"]
    assert [model.predict(text).to_spacy().text for text in ("", " \n", " Ada ")] == ["", " \n", " Ada "]


def test_a_data_frame_keeps_its_fields_and_may_be_annotated(model):
    frame = pd.DataFrame({"id": ["a", "b"], "text": ["Ada flew to Paris.", None]})
    for answers in (model.predict(frame), model.predict_corpus(frame)):
        assert [(entities.record.id, len(entities)) for entities in answers] == [("a", 2), ("b", 0)]
    assert model.review(frame)[0].place["id"] == "a"
    frame["label"] = [[(0, 3, "PER")], []]
    assert model.evaluate(frame).precision == 0.5
    assert model.review(frame)[0].doubts[0].given == "no span"


def test_given_words_are_kept(model):
    words = ["Ada", "flew", "to", "New", "York", "."]
    assert model.tag(words) == model.tag([words, []])[0] == ["B-PER", "O", "O", "B-LOC", "I-LOC", "O"]
    assert model.predict(wk.Sentence.of(["Ada,", "x"])).sentences[0].words == ["Ada,", "x"]
    assert [cut.words for cut in model.predict("a, b\nc. D", tokenizer="whitespace").sentences] == [
        ["a,", "b"],
        ["c.", "D"],
    ]


def as_record(sentence):
    passage = Passage.of_words([word for word, _ in sentence], spans_of([tag for _, tag in sentence]))
    return {"text": passage.text, "label": [[span.start, span.end, span.label] for span in passage.spans]}


def test_offsets_and_columns_give_the_same_model(model):
    assert wk.EntityRecognizer.train(map(as_record, names())).fingerprint() == model.fingerprint()


def assert_equals_seqeval(evaluation, gold, predicted):
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    micro, macro, _ = (report.pop(f"{name} avg") for name in ("micro", "macro", "weighted"))
    overall = [evaluation.precision, evaluation.recall, evaluation.f1, evaluation.spans]
    assert overall == pytest.approx(list(micro.values()))
    assert evaluation.macro_f1 == pytest.approx(macro["f1-score"])
    assert {label: list(scores.values()) for label, scores in evaluation.labels.items()} == {
        label: pytest.approx(list(scores.values())) for label, scores in report.items()
    }


@pytest.mark.parametrize("seed", range(20))
def test_scores_of_any_tags_equal_seqevals(seed):
    rng = random.Random(seed)
    tags = ["O"] * 4 + [f"{letter}-{label}" for letter in "BIES" for label in "XYZ"]
    gold = [rng.choices(tags, k=rng.randint(1, 6)) for _ in range(10)]
    predicted = [[tag if rng.random() < 0.7 else rng.choice(tags) for tag in row] for row in gold]
    given, found = ([Passage.of_words(["w"] * len(row), spans_of(row)) for row in rows] for rows in (gold, predicted))
    assert_equals_seqeval(score(given, [passage.spans for passage in found]), gold, predicted)


def test_eval_equals_seqeval_on_what_predict_writes(run, shared):
    folder = shared / "data/spans/swa"
    assert run("entities", "train", folder / "dev.conll.gz", "-o", "m.wk").status == 0
    blocks = run("entities", "predict", "m.wk", folder / "train.conll.gz").out.strip().split("\n\n")
    gold, predicted = ([[line.split()[n] for line in block.split("\n")] for block in blocks] for n in (1, 2))
    evaluation = wk.load("m.wk").evaluate(folder / "train.conll.gz")
    assert 0.3 < evaluation.f1 < 0.9
    assert_equals_seqeval(evaluation, gold, predicted)
    assert json.loads(run("entities", "eval", "m.wk", folder / "train.conll.gz", "--json").out)["f1"] == evaluation.f1


def test_mistakes_by_kind():
    words = list("abcdefghijk")
    gold = Passage.of_words(words, spans_of(["B-X", "B-X", "B-X", "I-X", "B-X", "I-X", "B-X", "B-X", "O", "O", "O"]))
    found = Passage.of_words(words, spans_of(["B-X", "B-Y", "B-X", "O", "B-Y", "O", "O", "O", "B-X", "B-X", "B-Y"]))
    evaluation = score([gold], [found.spans])
    assert evaluation.mistakes == {
        "wrong_label": 1,
        "wrong_edges": 1,
        "wrong_label_and_edges": 1,
        "missed": 2,
        "spurious": 3,
    }
    assert (evaluation.examples[1]["gold"], evaluation.examples[1]["predicted"]) == ("c d (X)", "c (X)")


def test_a_span_that_cannot_be_found_is_named_and_counts_as_missed(model, caplog):
    evaluation = model.evaluate([("Ada flew to New York.", [(0, 3, "PER"), (12, 20, "LOC"), (16, 20, "CITY")])])
    assert (evaluation.precision, evaluation.recall) == (1, 2 / 3)
    assert "“York” (CITY, 16–20) overlaps" in caplog.text
    assert "no label CITY" in caplog.text


@pytest.mark.usefixtures("saved")
class TestPredict:
    def test_columns_come_back_with_the_tag_last(self, run, tmp_path):
        given = "-DOCSTART- -X- O\r\n\r\nAda NNP I-PER\r\nflew VBD O \r\n\r\n\r\nTuring NNP O\r\nflew VBD O\r\n\r\n\r\n"
        expected = (
            "-DOCSTART- -X- O O\r\n\r\nAda NNP I-PER B-PER\r\nflew VBD O O\r\n\r\n\r\n"
            "Turing NNP O B-PER\r\nflew VBD O O\r\n\r\n\r\n"
        )
        (tmp_path / "eng.testa").write_bytes(given.encode())
        assert run("entities", "predict", "m.wk", stdin=given).out == expected
        assert run("entities", "predict", "m.wk", "eng.testa", "-o", "out.txt").status == 0
        assert (tmp_path / "out.txt").read_bytes() == expected.encode()

    def test_universal_ner_keeps_its_comments_and_ids(self, run, tmp_path):
        (tmp_path / "a.iob2").write_text("# sent_id = s1\n1\tAda\tO\t-\t-\n2\tflew\tO\t-\t-\n\n")
        assert (
            run("entities", "predict", "m.wk", "a.iob2").out
            == "# sent_id = s1\n1\tAda\tO\t-\t-\tB-PER\n2\tflew\tO\t-\t-\tO\n\n"
        )
        record = json.loads(run("entities", "predict", "m.wk", "a.iob2", "--json").out)
        assert (record["id"], record["line"], record["text"], record["spans"][0]["text"]) == (
            "s1",
            2,
            "Ada flew",
            "Ada",
        )

    def test_words_without_tags(self, run, tmp_path):
        (tmp_path / "a.conll").write_text("Ada\nflew")
        expected = "Ada\tB-PER\nflew\tO\n\n"
        assert run("entities", "predict", "m.wk", "a.conll", "a.conll").out == expected * 2
        assert run("entities", "predict", "m.wk", "--columns", stdin="Ada\nflew\n").out == expected

    def test_raw_text_gets_a_record_for_each_line(self, run):
        printed = run("entities", "predict", "m.wk", stdin="Ada flew to Paris.\n\nPlan B\n").out
        first, empty, _ = map(json.loads, printed.splitlines())
        assert list(first["spans"][1]) == ["label", "text", "start", "end", "probability"]
        assert [(span["text"], span["start"]) for span in first["spans"]] == [("Ada", 0), ("Paris", 12)]
        assert empty == {"text": "", "spans": [], "line": 2}

    def test_raw_text_becomes_columns_under_such_a_name(self, run, tmp_path):
        assert run("entities", "predict", "m.wk", "-o", "a.conll", stdin="Ada flew. It rains").status == 0
        assert (tmp_path / "a.conll").read_text() == "Ada\tB-PER\nflew\tO\n.\tO\n\nIt\tO\nrains\tO\n\n"

    def test_a_record_comes_back_as_it_went_in(self, run, model):
        given = '{"id": 1.50, "spans": "mine", "body": ' + json.dumps(TEXT)
        printed = run("entities", "predict", "m.wk", stdin=given + "}\n").out
        assert printed.startswith(given)
        assert json.loads(printed)["spans_2"] == model.predict(TEXT).to_records()

    def test_its_answers_are_data_to_train_on(self, run):
        assert run("entities", "predict", "m.wk", "-o", "out.jsonl", stdin=name_columns()).status == 0
        assert wk.load("m.wk").evaluate("out.jsonl").f1 == 1

    def test_tables(self, run, model, tmp_path):
        (tmp_path / "a.csv").write_text("id,text\n1,It rains.\n2,Ada flew to Paris.\n")
        expected = [[], model.predict("Ada flew to Paris.").to_records()]
        for name in ("out.xlsx", "out.parquet", "out.csv"):
            assert run("entities", "predict", "m.wk", "a.csv", "-o", name).status == 0
        assert parquet.read_table("out.parquet")["spans"].to_pylist() == expected
        assert [json.loads(cell.value) for cell in openpyxl.load_workbook("out.xlsx").active["C"][1:]] == expected
        assert run("entities", "predict", "m.wk", "out.xlsx", "-o", "again.xlsx").status == 0
        assert model.evaluate("out.csv").f1 == model.evaluate("out.parquet").f1 == model.evaluate("out.xlsx").f1 == 1

    def test_conllu_keeps_its_words(self, model, tmp_path):
        (tmp_path / "a.conllu").write_text(treebank(5), "utf-8")
        words = [entities.sentences[0].words for entities in model.predict_corpus(tmp_path / "a.conllu")]
        assert words == [sentence.words for sentence in wk.read_treebank(tmp_path / "a.conllu")]

    def test_shards_answer_as_one_stream_does(self, run, tmp_path):
        (tmp_path / "in").mkdir()
        (tmp_path / "in/a.conll").write_text(name_columns(5), "utf-8")
        (tmp_path / "in/b.jsonl").write_text(json.dumps({"text": TEXT}) + "\n")
        for skipped in (0, 2):
            assert (
                json.loads(run("entities", "predict", "m.wk", "in", "-o", "out/", "--json").out)["skipped"] == skipped
            )
        for name in ("a.conll", "b.jsonl"):
            assert (tmp_path / "out" / name).read_text("utf-8") == run("entities", "predict", "m.wk", f"in/{name}").out

    def test_records_after_columns_do_not_lose_their_fields(self, run, tmp_path):
        (tmp_path / "a.conll").write_text("Ada\n")
        (tmp_path / "b.jsonl").write_text('{"id": 1, "text": "Ada"}\n')
        assert "only some of the inputs are columns" in run("entities", "predict", "m.wk", "a.conll", "b.jsonl").err

    @pytest.mark.parametrize("command", ["predict", "review"])
    @pytest.mark.parametrize(
        ("name", "gold"),
        [
            ("gold.conll", "Ada NNP I-NP B-PER\n\n"),
            ("doccano.jsonl", '{"text": "Ada", "label": [[0, 3, "PER"]]}\n' * 2),
            (
                "prodigy.jsonl",
                '{"text": "Ada", "spans": [{"start": 0, "end": 3, "label": "PER"}], "meta": {"score": 1}}',
            ),
        ],
    )
    def test_annotation_is_replaced_only_by_force(self, command, name, gold, run, tmp_path):
        (tmp_path / name).write_text(gold)
        arguments = "entities", command, "m.wk", "-o", name
        assert "would be lost" in run(*arguments, stdin="Turing flew to Paris.").err
        assert (tmp_path / name).read_text() == gold
        assert run(*arguments, "--force", stdin="Turing flew to Paris.").status == 0
        assert (tmp_path / name).read_text() != gold

    @pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out/"])
    def test_its_own_records_and_shards_are_replaced(self, output, run, tmp_path):
        for text in ("flew O\n\n" * 10, "Ada B-PER\nflew O\n\n", "Turing B-PER\n\n"):
            (tmp_path / "a.conll").write_text(text)
            assert run("entities", "predict", "m.wk", "a.conll", "-o", output).err.count("Error") == 0

    def test_no_input_is_replaced(self, run, tmp_path):
        (tmp_path / "a.conll").write_text(name_columns(5), "utf-8")
        assert "is an input" in run("entities", "predict", "m.wk", "a.conll", "-o", "a.conll").err


def test_build_trains_one_and_reports_it(run, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(prose(50)), "utf-8")
    (tmp_path / "a.conll").write_text(name_columns(600), "utf-8")
    assert run("build", "a.txt", "--only", "lm", "--entities", "a.conll", "-o", "out").status == 0
    assert wk.load("out/entities.wk").labels == ["LOC", "ORG", "PER"]
    assert "F1 of spans" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_tagger_that_is_given_spans_points_here(caplog):
    wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm")
    assert "workings entities" not in caplog.text
    wk.Tagger.train(names(10), algorithm="hmm")
    assert "Tags such as B-LOC mark spans. `workings entities`" in caplog.text


def test_an_inconsistent_file_is_refused_or_usable(tmp_path):
    def use(opened):
        opened.predict("Dr. Li of AT&T flew to well-known Paris.")
        opened.review(names(2))

    small = wk.EntityRecognizer.train(names(5) + [[("AT&T", "B-ORG")]] * 2)
    assert_refused_or_usable(small, use, tmp_path, skip=["finder.", "splitter.words.", "card.scores"])
