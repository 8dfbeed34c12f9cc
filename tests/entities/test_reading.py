"""Annotated spans, in each form that they come in."""

import csv
import gzip
import itertools
import json

import pytest
from seqeval.metrics.sequence_labeling import get_entities

import workings as wk
from workings.entities.alignment import examples_in
from workings.entities.reading import read_annotated
from workings.entities.splitter import Splitting, WordSplitter
from workings.entities.tags import spans_of, tags_of

TEXT = "Ada Lovelace met Turing in New York"
SPANS = [("PER", "Ada Lovelace"), ("PER", "Turing"), ("LOC", "New York")]
OFFSETS = [(0, 12, "PER"), (17, 23, "PER"), (27, 35, "LOC")]
BIO = "B-PER I-PER O B-PER O B-LOC I-LOC"


def lines(template, tags=BIO):
    rows = enumerate(zip(TEXT.split(), tags.split(), strict=True), 1)
    return "".join(template.format(n=n, word=word, tag=tag) + "\n" for n, (word, tag) in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.conll", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_annotated(tmp_path / name, **options)

    return read


def found(passages):
    return [(passage.text, [(span.label, span.text) for span in passage.spans]) for passage in passages]


def test_every_short_sequence_of_tags_is_read_as_seqeval_reads_it():
    tags = ["O", *(f"{letter}-{label}" for letter in "BIES" for label in ("X", "Y-Z"))]
    for sequence in itertools.product(tags, repeat=4):
        spans = spans_of(sequence)
        assert [(span.label, span.first, span.end - 1) for span in spans] == get_entities(list(sequence))
        assert spans_of(tags_of(spans, 4)) == spans


COLUMNS = {
    "two": lines("{word} {tag}"),
    "tabs, and a tab between sentences": lines("{word}\t{tag}") + "\t\n",
    "2003": "-DOCSTART- -X- -X- O\n\n" + lines("{word} NNP I-NP {tag}", "I-PER I-PER O I-PER O I-LOC I-LOC"),
    "2002, with no blank line after its mark": "-DOCSTART- -DOCSTART- O\n" + lines("{word} N {tag}"),
    "BIOES": lines("{word} {tag}", "B-PER E-PER O S-PER O B-LOC E-LOC"),
    "BILOU": lines("{word} {tag}", "B-PER L-PER O U-PER O B-LOC L-LOC"),
    "bare labels": lines("{word}\t{tag}", "PER PER O PER O LOC LOC"),
    "Universal NER": f"# newdoc id = a\n# sent_id = a-1\n# text = {TEXT}\n" + lines("{n}\t{word}\t{tag}\tO\tann"),
    "aligned": lines("{word:12}  {tag} "),
    "header": "word\ttag\n" + lines("{word}\t{tag}\t"),
    "Windows": lines("{word} {tag}").replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lines("{word}\t{tag}").encode("utf-16"),
    "no last line end": lines("{word} {tag}").rstrip(),
}


@pytest.mark.parametrize("name", ["a.conll", "eng.testa", "a.txt", "a.tsv"])
@pytest.mark.parametrize("content", COLUMNS.values(), ids=COLUMNS)
def test_columns(read, content, name):
    assert found(read(content, name)) == [(TEXT, SPANS)]


def test_a_sentence_knows_its_line_and_id(read):
    [passage] = read(COLUMNS["Universal NER"], "a.iob2")
    assert (passage.line, passage.id) == (4, "a-1")


def test_words_that_look_like_something_else(read):
    content = "#tag\tB-X\n#\tO\n\n#\tO\n1\tO\nO\tB-X\n\xa0\tO\nNew York\tB-X\n"
    assert [passage.cut.words for passage in read(content)] == [["#tag", "#"], ["#", "1", "O", "\xa0", "New York"]]
    assert read("in O\nNew York B-X\nnow O\n")[0].cut.words == ["in", "New York", "now"]


def test_words_that_a_spreadsheet_has_quoted(read):
    [passage] = read('""""\tO\n"1,000"\tB-X\n"\tO\n""\tO\n"a"\tO\n', "a.txt")
    assert passage.cut.words == ['"', "1,000", '"', '""', '"a"']


def test_another_column_can_be_asked_for(read):
    assert found(read(lines("{word} {tag} O"), tag_column=2)) == [(TEXT, SPANS)]


@pytest.mark.parametrize(
    ("line", "cause"), [("Bob B_PER", "has the tag “B_PER”"), ("Bob", "lacks its word or its tag")]
)
def test_a_bad_line_is_named_or_its_sentence_skipped(read, line, cause, caplog):
    content = f"{lines('{word} {tag}')}\n{line}\nleft O\n"
    with pytest.raises(wk.FormatError, match=f"a.conll, line 9: .*{cause}"):
        read(content)
    assert found(read(content, on_error="skip")) == [(TEXT, SPANS)]
    assert "line 9" in caplog.text


def test_slips_in_the_last_column_do_not_hand_its_role_to_the_chunks(read):
    with pytest.raises(wk.FormatError, match=r"line 1: .*B_PER"):
        read(lines("{word} I-NP {tag}", BIO.replace("-", "_")))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Just some text.\nAnd more of it.\n", "no column has tags"),
        ("a.conll", "dogs NOUN\nbark VERB\n", "no column has tags"),
        ("a.jsonl", '{"text": "Ada", "label": "good"}\n', "no field holds a list of spans"),
        ("a.conllu", "1\tAda\t_\t_\t_\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("a.conll", "\n", "holds no text"),
    ],
)
def test_a_file_without_spans_is_refused(read, name, content, cause):
    with pytest.raises(wk.FormatError, match=cause):
        read(content, name)


def studio(start, end, label):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}


def task(*annotations):
    guess = {"model_version": "1", "result": [{"type": "labels", "value": studio(13, 16, "ORG")}]}
    return {"id": 7, "annotations": list(annotations), "drafts": [], "predictions": [guess], "data": {"text": TEXT}}


def annotation(offsets=OFFSETS, **more):
    results = [{"type": "labels", "from_name": "label", "value": studio(*span)} for span in offsets]
    others = [{"type": "relation", "from_id": "a", "to_id": "b"}, {"type": "choices", "value": {"choices": ["x"]}}]
    return {"id": 1, "result": results + others, "was_cancelled": False, **more}


KEYED = [{"start": start, "end": end, "label": label} for start, end, label in OFFSETS]
RECORDS = {
    "doccano": {"id": 7, "text": TEXT, "label": OFFSETS, "Comments": []},
    "older doccano": {"id": 7, "data": TEXT, "label": OFFSETS},
    "doccano with relations": {
        "id": 7,
        "text": TEXT,
        "entities": [{"id": 1, "label": x, "start_offset": a, "end_offset": b} for a, b, x in OFFSETS],
        "relations": [{"id": 1, "from_id": 1, "to_id": 2, "type": "met"}],
    },
    "Prodigy": {"text": TEXT, "tokens": [{"text": "Ada", "start": 0, "end": 3}], "spans": KEYED, "answer": "accept"},
    "Label Studio": task(annotation([], was_cancelled=True), annotation()),
    "ground truth": task(annotation(ground_truth=True), annotation([])),
    "JSON-MIN": {"text": TEXT, "id": 7, "ner": [studio(*span) for span in OFFSETS], "annotator": 1},
    "spaces at the edges, and a copy": {"text": TEXT, "label": [[26, 35, "LOC"], [0, 13, "PER"], *OFFSETS]},
}


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_records_with_offsets(read, record):
    assert found(read(json.dumps(record) + "\n", "a.jsonl")) == [(TEXT, SPANS)]
    assert found(read(json.dumps([record] * 2, indent=2), "a.json")) == [(TEXT, SPANS)] * 2
    assert found(read(gzip.compress(json.dumps(record).encode()), "a.jsonl.gz")) == [(TEXT, SPANS)]
    assert found(read_annotated([record])) == [(TEXT, SPANS)]


def test_a_table_with_spans_as_json(tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text", "label"], [1, TEXT, json.dumps(KEYED)], [2, "No one came.", ""]])
    assert found(read_annotated(tmp_path / "a.csv")) == [(TEXT, SPANS), ("No one came.", [])]


def test_lists_in_python():
    pairs = list(zip(TEXT.split(), BIO.split(), strict=True))
    assert found(read_annotated([pairs, (TEXT, OFFSETS), (TEXT, {"entities": OFFSETS})])) == [(TEXT, SPANS)] * 3
    with pytest.raises(wk.UsageError, match="has the tag “NOUN”"):
        read_annotated([[("dogs", "NOUN")]])


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_what_was_passed_over_is_not_taken_to_have_no_names(read, caplog):
    answers = [{"text": TEXT, "spans": KEYED, "answer": answer} for answer in ("reject", "accept", "ignore")]
    assert found(read(jsonl(*answers, {"text": "No one.", "answer": "accept"}), "a.jsonl")) == [
        (TEXT, SPANS),
        ("No one.", []),
    ]
    assert "left out 2 records" in caplog.text and "line 1, 3" in caplog.text
    tasks = [task(), task(annotation([], was_cancelled=True)), task(annotation([]))]
    assert found(read(jsonl(*tasks), "b.jsonl")) == [(TEXT, [])]


def test_offsets_count_the_text_as_it_was_written(read):
    text = "😀😀 hi\r\nthere Ada"
    by_character = {"text": text, "label": [[13, 16, "PER"]]}
    in_utf_16 = {"text": text, "label": [{"start": 15, "end": 18, "text": "Ada", "labels": ["PER"]}]}
    assert found(read(jsonl(by_character, in_utf_16), "a.jsonl")) == [(text, [("PER", "Ada")])] * 2


@pytest.mark.parametrize(
    ("span", "cause"),
    [
        ([30, 40, "LOC"], "runs past"),
        ([5, 5, "LOC"], "holds no part"),
        ([-3, 35, "LOC"], "holds no part"),
        (["0", "3", "LOC"], "runs from '0'"),
        ([0, 3], "is no span"),
        ({"start_offset": 0, "end_offset": 3, "label": 2}, "no label in words"),
        ({"start": 1, "end": 4, "label": "PER", "text": "Ada"}, "where the text has “da ”"),
    ],
)
def test_a_bad_span_is_named(read, span, cause):
    content = jsonl(RECORDS["doccano"], {"text": TEXT, "label": [span]})
    with pytest.raises(wk.FormatError, match=f"a.jsonl, line 2: .*{cause}"):
        read(content, "a.jsonl")
    assert len(read(content, "a.jsonl", on_error="skip")) == 1


def test_of_two_fields_with_spans_one_must_be_named(read):
    content = jsonl({"text": TEXT, "label": OFFSETS, "spans": KEYED[:1]})
    with pytest.raises(wk.FormatError, match="--span-field"):
        read(content, "a.jsonl")
    assert found(read(content, "a.jsonl", span_field="label")) == [(TEXT, SPANS)]


def phrases(examples):
    return [[(span.label, words[span.first : span.end]) for span in spans] for words, spans in examples]


def test_spans_that_overlap_or_cut_a_word_are_named(read, caplog):
    record = {"text": "Bank of England hires Londoners", "label": [[8, 15, "LOC"], [0, 15, "ORG"], [22, 28, "LOC"]]}
    examples = examples_in(read(jsonl(record), "a.jsonl"), WordSplitter())
    assert phrases(examples) == [[("ORG", ["Bank", "of", "England"]), ("LOC", ["Londoners"])]]
    assert "a.jsonl, line 1: the span “England” (LOC, 8–15) overlaps the span “Bank of England”" in caplog.text
    assert "a.jsonl, line 1: the span “London” (LOC, 22–28) cuts the word “Londoners”" in caplog.text


def test_a_span_over_the_end_of_a_sentence_stays_whole():
    text = "We use Yahoo! Mail daily. It is Berlin-based."
    examples = examples_in(read_annotated([(text, [(7, 18, "APP"), (32, 38, "LOC")])]), WordSplitter())
    assert phrases(examples) == [[("APP", ["Yahoo", "!", "Mail"])], [("LOC", ["Berlin"])]]


@pytest.mark.parametrize(
    "words",
    [
        "@ada met Dr. Li at AT&T , a well-known firm #fun",
        "@ ada met Dr . Li at AT & T , a well - known firm # fun",
    ],
)
def test_raw_text_is_cut_as_the_training_data_was(words):
    splitter = WordSplitter.learn([words.split()] * 2)
    [[cut]] = splitter.split(["@ada met Dr. Li at AT&T, a well-known firm #fun"], Splitting())
    assert cut.words == words.split()


@pytest.mark.parametrize(("name", "counts"), [("wnut17", (3394, 1287)), ("swa", (2109, 604)), ("yor", (2171, 645))])
def test_published_files(shared, name, counts):
    parts = [read_annotated(shared / f"data/spans/{name}/{part}.conll.gz") for part in ("train", "test")]
    assert tuple(map(len, parts)) == counts
