"""What a speller takes from the rest of a text: code, repeats and the writer's rate."""

import random

import pytest

from workings.documents.chunk import Chunk
from workings.explain.steps import Section
from workings.speller.correction import corrected
from workings.speller.writer import Scope

CODE = [
    "the `chese` and the ``rabit ` chese``",
    "```sh\nthe chese\n\nthe rabit\n```",
    "````\n```\nthe chese\n````",
    "~~~\nthe chese\n~~~",
    "the `chese\nrabit` of it",
    "<pre>\nthe chese\n</pre>",
    ">>> the chese",
    "    a = the chese",
    "the dog --chese and f(chese) and $chese",
]


@pytest.fixture
def correct_file(speller, tmp_path):
    def correct_file(text):
        (tmp_path / "in.txt").write_text(text + "\n", "utf-8")
        speller.correct_corpus(tmp_path / "in.txt", tmp_path / "out.txt")
        return (tmp_path / "out.txt").read_text("utf-8").removesuffix("\n")

    return correct_file


@pytest.mark.parametrize("code", CODE)
def test_code_stays_and_the_prose_after_it_does_not(speller, correct_file, code):
    text = f"{code}\nthe buttter was cold"
    assert speller.correct(text) == correct_file(text) == f"{code}\nthe butter was cold"


@pytest.mark.parametrize("line", ["Title\n~~~~~", "a stray ` mark\n", "it`s fun"])
def test_a_stray_mark_opens_no_code(speller, line):
    assert speller.correct(f"{line}\nthe chese was cold") == f"{line}\nthe cheese was cold"


def test_a_fence_ends_with_its_record(speller):
    assert speller.correct(["```", "the chese"]) == ["```", "the cheese"]


def test_a_word_that_the_writer_uses_again_and_again_stays(speller, correct_file):
    lines = [f"The {animal} was in the storrm of the rain." for animal in ("cat", "dog", "horse", "sheep", "goose")]
    assert all("storm" in line for line in speller.correct(lines))
    assert speller.correct("\n".join(lines)) == correct_file("\n".join(lines)) == "\n".join(lines)
    assert correct_file("\n".join(lines[:1] * 5)).count("storm") == 5


def test_a_careful_writer_is_given_more_credit_than_a_careless_one(speller, clean_text):
    def writer_cost(before):
        sections = (step for step in speller.explain(f"{before} the chese").steps if isinstance(step, Section))
        table = next(section for section in sections if "chese" in section.title).steps[0]
        return next(row for row in table.values() if row[0] == "cheese")[table.columns.index("writer")]

    assert writer_cost("the rabit and the buttter of the hosre") < writer_cost("") < writer_cost(clean_text[0])


@pytest.mark.parametrize("scope", Scope)
def test_chunks_and_threads_change_nothing(speller, clean_text, scope, monkeypatch):
    monkeypatch.setattr("workings.speller.correction.PASSAGE_DOCUMENTS", 25)
    monkeypatch.setattr("workings.documents.chunk._WORTH_A_THREAD", 0)
    rng = random.Random(0)
    lines = ["".join(c for c in line[:60] if rng.random() > 0.04).encode() for line in clean_text[:70]]
    lines[10] = lines[14] = b"```"

    def answers(size, threads):
        chunks = [Chunk.of(lines[start : start + size]) for start in range(0, len(lines), size)]
        return list(corrected(speller._ranker, chunks, scope, 0.5, threads))

    assert answers(70, 1) == answers(1, 1) == answers(12, 3) != [line.decode() for line in lines]


def test_a_pipe_is_answered_before_its_next_line_is_read(speller):
    read = []

    def chunks():
        for line in (b"the chese", b"```", b"the rabit"):
            read.append(line)
            yield Chunk.of([line])

    answers = corrected(speller._ranker, chunks(), Scope.SO_FAR, 0.5, 2)
    assert [(answer, len(read)) for answer in answers] == [("the cheese", 1), ("```", 2), ("the rabit", 3)]
