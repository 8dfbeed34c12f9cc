import json
import textwrap

import pandas as pd
import pytest
from samples import mixed_text
from sentence_cases import BY_RULE, FIRM, pieces, text_of

import workings as wk
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.training import TrainingText

INSPECTORS = [f"We asked Kom. {name} about the old house on the hill." for name in ("Morse", "Lewis", "Frost", "Rebus")]


def split(text, **options):
    return [" ".join(sentence.text.split()) for sentence in wk.sentences(text, **options)]


@pytest.mark.parametrize("case", FIRM + BY_RULE)
def test_sentences_end_where_a_reader_ends_them(case):
    assert split(text_of(case)) == pieces(case)


def test_offsets_point_into_the_original_and_only_white_space_is_left_out():
    for text in [*mixed_text(2000), *map(text_of, FIRM + BY_RULE)]:
        found, done = wk.sentences(text), 0
        for sentence in found:
            assert sentence.text == text[sentence.start : sentence.end] == sentence.text.strip() != ""
            assert sentence.start >= done and not text[done : sentence.start].strip()
            done = sentence.end
        assert not text[done:].strip()


@pytest.mark.parametrize("width", range(40, 100, 7))
def test_wrapping_moves_no_end(width):
    case = "| ".join(case for case in FIRM[:18] if case.endswith(".") and "\n" not in case)
    assert split(textwrap.fill(text_of(case), width, break_on_hyphens=False)) == pieces(case)


def test_a_text_shows_its_own_abbreviations():
    sentences = INSPECTORS
    assert len(split(sentences[0])) == 2
    assert split(" ".join(sentences)) == sentences


def test_a_verb_that_always_comes_last_is_no_abbreviation():
    text = " ".join(f"{year} yılında küçük bir köyde öldü. Oğlu orada kaldı ve öldü." for year in range(1900, 1920))
    assert len(split(text)) == 40


def test_a_name_that_ends_sentences_is_no_abbreviation():
    assert not StopLexicon().with_text("Kim met us. We saw Kim. Lee left. They know Kim. Ann does too.").found


def test_abbreviations_can_be_given(tmp_path):
    (tmp_path / "more.txt").write_text("# ours\nKom.\nloc. laud.\n")
    text = "Ask Kom. Morse, as in laud. Smith does. So did the Kom. The end."
    expected = ["Ask Kom. Morse, as in laud. Smith does.", "So did the Kom.", "The end."]
    assert split(text, abbreviations=["Kom", "laud."]) == split(text, abbreviations=tmp_path / "more.txt") == expected
    with pytest.raises(wk.UsageError, match="must be a str"):
        wk.sentences(text, abbreviations=[3])


@pytest.mark.parametrize("given", ["kom", "Kom.", "KOM."])
@pytest.mark.parametrize("written", ["kom", "Kom", "KOM"])
def test_given_abbreviations_hold_in_any_case(given, written):
    text = f"Ask {written}. Morse about it."
    assert len(split(text)) == 2
    assert split(text, abbreviations=[given]) == [text]


def test_a_given_abbreviation_does_not_take_in_a_common_word():
    assert len(split("There he sat. Morse came on Sat. Night fell.", abbreviations=["Sat."])) == 2


@pytest.mark.parametrize("width", range(36, 80, 7))
def test_a_short_wrapped_file_is_not_cut_at_its_line_breaks(run, tmp_path, width):
    sentences = ["The council met in the town hall on Friday and heard from the people who live there.", "It rose."]
    (tmp_path / "note.txt").write_text(textwrap.fill(" ".join(sentences), width) + "\n")
    assert run("corpus", "sentences", tmp_path / "note.txt").out.splitlines() == sentences
    assert list(wk.Corpus(tmp_path / "note.txt", unit="sentence")) == sentences


@pytest.mark.parametrize(
    "lines",
    [
        ["the parcel came late and the box was wet", "the staff were kind to us and to the dog."],
        ["The parcel came late and the box was wet", "The staff were kind to us and to the dog."],
        ["The parcel came late and the box was wet", "ok", "good service."],
    ],
)
def test_a_short_file_of_one_line_texts_keeps_its_lines(tmp_path, lines):
    (tmp_path / "reviews.txt").write_text("\n".join(lines))
    assert list(wk.Corpus(tmp_path / "reviews.txt", unit="sentence")) == lines


def test_frames_series_and_missing_values():
    frame = pd.DataFrame({"id": [1, 2], "text": ["Go. Stop.", None]})
    assert wk.sentences(frame) == wk.sentences(frame["text"]) == [[("Go.", 0, 3), ("Stop.", 4, 9)], []]
    with pytest.raises(wk.UsageError, match="text cannot be 5"):
        wk.sentences([5])


@pytest.mark.parametrize("piece", [".", ". ", "a.", "A. ", '"', '。"', "\n", " ", "!😀", ".)", "1.", "a\n", "α;", ".“"])
def test_a_long_run_is_read_once(piece):
    text = "Go." + piece * 50_000 + "x"
    assert wk.sentences(text)[-1].end == len(text)


@pytest.mark.parametrize("name", ["lines.txt", "wrapped.txt", "records.jsonl", "table.csv", "table.txt"])
def test_the_unit_sentence_reads_every_format_alike(tmp_path, name):
    sentences = [f"Dr. Lee saw {count} old dogs, and then he went home to the farm by the sea." for count in range(60)]
    texts = [" ".join(sentences[first : first + 4]) for first in range(0, 60, 4)]
    frame = pd.DataFrame({"id": range(15), "text": texts})
    written = {
        "lines.txt": "\n".join(texts),
        "wrapped.txt": "\n\n".join(textwrap.fill(text, 60) for text in texts),
        "records.jsonl": frame.to_json(orient="records", lines=True),
        "table.csv": frame.to_csv(index=False),
        "table.txt": frame.to_csv(index=False, sep="\t"),
    }
    (tmp_path / name).write_text(written[name])
    assert list(wk.Corpus(tmp_path / name, unit="sentence")) == sentences
    assert wk.NgramModel.train(tmp_path / name, unit="sentence").fingerprint() == (
        wk.NgramModel.train(sentences).fingerprint()
    )


@pytest.mark.parametrize("size", [1, 100, 10_000])
def test_a_file_shows_its_abbreviations_however_it_is_cut_into_chunks(monkeypatch, size):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", size)
    lines = INSPECTORS
    chunks = TrainingText(iter(lines), "Reading", unit="sentence")
    assert [text for chunk in chunks for text in chunk.texts()] == lines


def test_the_command(run, tmp_path):
    assert run("corpus", "sentences", stdin="Dr. Lee left.  Why?\n\nNo.\n").out == "Dr. Lee left.\nWhy?\nNo.\n"
    lines = run("corpus", "sentences", "--json", stdin=" É. Lee left.  Why?\n\n").out.splitlines()
    assert list(map(json.loads, lines)) == [
        {"sentences": ["É. Lee left.", "Why?"], "offsets": [[1, 13], [15, 19]]},
        {"sentences": [], "offsets": []},
    ]
    (tmp_path / "more.txt").write_text("Kom.\n")
    assert run("corpus", "sentences", "--abbreviations", tmp_path / "more.txt", stdin="Kom. Lee").out == "Kom. Lee\n"


def test_offsets_in_a_wrapped_file_are_those_of_its_paragraphs_as_written(run, tmp_path):
    paragraph = textwrap.fill("The cat watched the old dog in a park. " * 9, 70, subsequent_indent="  ")
    (tmp_path / "book.txt").write_text(f"{paragraph}\n\n" * 8)
    answers = list(map(json.loads, run("corpus", "sentences", tmp_path / "book.txt", "--json").out.splitlines()))
    assert len(answers) == 8 and [paragraph[a:b] for a, b in answers[3]["offsets"]] == answers[3]["sentences"]
    assert run("corpus", "sentences", tmp_path / "book.txt").out == "The cat watched the old dog in a park.\n" * 72


def test_streams_answer_each_sentence_and_records_are_not_cut(run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Go on. Stop."}\n')
    assert run("corpus", "words", tmp_path / "in.jsonl", "--unit", "sentence").out == "Go on .\nStop .\n"
    model = wk.NgramModel.train(["Go on .", "Stop ."])
    with pytest.raises(wk.UsageError, match="passed on whole"):
        model.filter(tmp_path / "in.jsonl", tmp_path / "out.jsonl", max_percentile=50, unit="sentence")
    assert not (tmp_path / "out.jsonl").exists()


def test_abbreviations_are_refused_where_nothing_is_split():
    with pytest.raises(wk.UsageError, match="--unit sentence"):
        wk.NgramModel.train(["Go on."], abbreviations=["Kom."])


@pytest.mark.parametrize("source", ["table", "fasttext", "frame", "folders"])
def test_each_sentence_takes_the_label_of_its_text(tmp_path, source):
    rows = {"good": "Kom. Lee came. We won.", "bad": "It rained. We lost."}
    frame = pd.DataFrame({"text": rows.values(), "label": rows.keys()})
    frame.to_csv(tmp_path / "table", index=False)
    (tmp_path / "fasttext").write_text("".join(f"__label__{label} {text}\n" for label, text in rows.items()))
    for label, text in rows.items():
        (tmp_path / "folders" / label).mkdir(parents=True)
        (tmp_path / "folders" / label / "1.txt").write_text(text)
    found = wk.read_labelled(frame if source == "frame" else tmp_path / source, unit="sentence", abbreviations=["Kom"])
    assert dict(zip(*found, strict=True)) == {
        "Kom. Lee came.": "good",
        "We won.": "good",
        "It rained.": "bad",
        "We lost.": "bad",
    }
