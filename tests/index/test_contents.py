"""What an index holds, against a plain recount of the text."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from inconsistent import assert_refused_or_usable
from samples import mixed_text, prose, treebank

import workings as wk
from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

ODD = [
    "\n the of\n  Ünï 中文 CAT  \n\n the\nsoup ",
    "我们在这里。你们呢？",
    "half \ud800 a pair, zero\u200bwidth \u200b and ﬁne e\u0301",
    "\x00\x01",
    "the",
    "tab\tand\u00a0space  twice " * 5,
]
DOCUMENTS = [*prose(40), *ODD, *prose(5) * 3]
UNITS = {
    "words": wk.Words,
    "whitespace": lambda: wk.Words("whitespace"),
    "stems": lambda: wk.Words(stem="english", stop_words=["the", "of", "in the"]),
    "pattern": lambda: wk.Words(pattern=r"[a-z]+"),
    "bpe": lambda: wk.Tokenizer.train(prose(50), vocab_size=400),
    "wordpiece": lambda: wk.Tokenizer.train(prose(50), vocab_size=400, algorithm="wordpiece"),
    "unigram": lambda: wk.Tokenizer.train(prose(50), vocab_size=400, algorithm="unigram"),
}


@cache
def units_called(name):
    return UNITS[name]()


@pytest.fixture(params=UNITS)
def units(request):
    return units_called(request.param)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("workings.index.sorting.SHARD_POSITIONS", 700)


def split(units, line):
    if isinstance(units, wk.Words):
        return list(map(as_bytes, units.split(line)))
    return [units.vocabulary[id] for id in units.encode(line, template=False)]


def lines_of(units, document):
    return [own for line in document.split("\n") if line.strip(" \t") and (own := split(units, line))]


def test_counts_and_positions_are_those_of_a_plain_recount(units, small_shards):
    contents = wk.Index.train(DOCUMENTS, tokenizer=units).contents
    assert len(contents.shards) > 1
    ids = {entry: id for id, entry in enumerate(contents.vocabulary.lexicon.entries.to_bytes(), 2)}
    assert list(ids) == sorted(ids)
    lines = [[BOUNDARY, *map(ids.get, line), BOUNDARY] for text in DOCUMENTS for line in lines_of(units, text)]
    counts = Counter(tuple(line[at : at + n]) for line in lines for n in (2, 3, 9) for at in range(len(line) - n + 1))
    counts.update((id,) for line in lines for id in line[1:])
    phrases = [*counts, *(phrase[::-1] for phrase in counts), (UNKNOWN,), (2, UNKNOWN), ()]
    assert contents.count(Ragged.of_lists(phrases)).tolist() == [counts[phrase] for phrase in phrases]

    stream = [BOUNDARY] + [id for line in lines for id in line[1:]]
    for phrase in [phrase for phrase in counts if len(phrase) > 1][::200]:
        expected = [at for at in range(len(stream)) if tuple(stream[at : at + len(phrase)]) == phrase]
        assert contents.positions(list(phrase)).tolist() == expected


def test_a_document_is_its_spellings_end_to_end(units):
    texts = [text.replace("\r", "").strip("\n\ufeff") for text in mixed_text(60)]
    documents = [*DOCUMENTS, *(text for text in texts if text.strip())]
    contents = wk.Index.train(documents, tokenizer=units).contents
    for number, document in enumerate(documents):
        written = contents.vocabulary.text_of(contents.stream[slice(*contents.sources.span(number))])
        assert as_text(written) == (document if lines_of(units, document) else "")


def test_a_passage_is_a_stretch_of_its_document_in_whole_characters(units):
    contents = wk.Index.train(ODD, tokenizer=units).contents
    for position in range(len(contents.stream) - 1):
        for length, width in ((1, 0), (2, 2)):
            left, match, right, origin = contents.passage(position, length, width)
            assert left + match + right in ODD[origin.line - 1]


@pytest.mark.parametrize("algorithm", ["wordpiece", "unigram"])
@pytest.mark.parametrize("longest_traced", [0, 10_000])
def test_tokens_that_do_not_spell_the_text_lie_where_it_locates_them(algorithm, longest_traced, monkeypatch):
    monkeypatch.setattr("workings.index.aligning._LONGEST_TRACED", longest_traced)
    tokenizer = wk.Tokenizer.train(prose(50), vocab_size=400, algorithm=algorithm, lowercase=True)
    for line in ["The  CAT barks,in the Café.", "A 中文 soup, a☃☃cat and the rain", *prose(5, seed=3)]:
        contents = wk.Index.train([line], tokenizer=tokenizer).contents
        for position, token in enumerate(tokenizer.locate(line, template=False), 1):
            if line[token.start : token.end].isascii():
                assert contents.passage(position, 1, 0).match.strip() == line[token.start : token.end].strip()


def test_a_match_leaves_out_the_stop_words_before_it():
    contents = wk.Index.train(["Cats sat on  the Mats, too"], tokenizer=units_called("stems")).contents
    [position] = contents.positions(contents.entries_of(Chunk.of([b"mat"])).values)
    assert contents.passage(position, 1, 1)[:3] == (" on  the ", "Mats", ",")


def test_the_card_has_the_data_of_a_language_model(units):
    assert (
        wk.Index.train(DOCUMENTS, tokenizer=units).card.data
        == wk.NgramModel.train(DOCUMENTS, tokenizer=units).card.data
    )


def test_threads_chunks_and_memory_change_no_shard(units, small_shards, monkeypatch):
    expected = wk.Index.train(DOCUMENTS, tokenizer=units, threads=1).fingerprint()
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 500)
    monkeypatch.setattr("workings.documents.chunk._WORTH_A_THREAD", 0)
    assert wk.Index.train(DOCUMENTS, tokenizer=units, threads=3).fingerprint() == expected
    monkeypatch.setattr("workings.core.memory._half_of_what_is_free", lambda: 1)
    monkeypatch.setattr("workings.core.spill._NOT_WORTH_A_FILE", 100)
    assert wk.Index.train(DOCUMENTS, tokenizer=units, threads=3).fingerprint() == expected


def test_more_spellings_than_two_bytes_can_number():
    words = [f"w{number}" for number in range(70_000)]
    contents = wk.Index.train([" ".join(words), "w69998 w69999"]).contents
    assert contents.count(contents.entries_of(Chunk.of([b"w69998 w69999", b"w1 w2", b"w2 w1"]))).tolist() == [2, 1, 0]


def test_a_corpus_of_stop_words_is_refused():
    with pytest.raises(wk.WorkingsError, match="no word is left"):
        wk.Index.train(["the of"], tokenizer=units_called("stems"))


def test_an_index_whose_parts_disagree(tmp_path, monkeypatch):
    def use(index):
        contents = index.contents
        phrases = contents.entries_of(Chunk.of([b"cat", b"the cat", treebank(1).split("\t")[1].encode()]))
        contents.count(phrases), index.info()
        for position in [*contents.positions([BOUNDARY]), *contents.positions(phrases.row(0))]:
            contents.passage(position, 2, 3)
        for layer in contents.vocabulary.layers.values():
            [layer.names[number] for number in layer.of_spelling if number >= 0]

    monkeypatch.setattr("workings.index.sorting.SHARD_POSITIONS", 20)
    (tmp_path / "a.conllu").write_text(treebank(3), "utf-8")
    (tmp_path / "b.csv").write_text("id,text,label\na,the cat sat,x\nb,the cat ran,y\n", "utf-8")
    (tmp_path / "c.txt").write_text("the cat\nsat\n\nthe end\n", "utf-8")
    index = wk.Index.train(sorted(tmp_path.iterdir()), unit="paragraph")
    assert index.contents.vocabulary.layers and np.size(index.contents.sources.break_lines)
    assert_refused_or_usable(index, use, tmp_path, skip=["vocabulary.lexicon.words."])
