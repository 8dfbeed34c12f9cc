import random

import pytest

import workings as wk
from workings.words.lines import word_lines


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"stop_words": ["isn't"]}, "It ISN’T, is n't, is, don't", "It , , is , do n't"),
        ({"stop_words": ["l’homme", "d'"]}, "L'homme d’un homme, l'eau", "un homme , l' eau"),
        ({"stop_words": ["of course", "e.g."]}, "Of course a course, e.g. of\ncourse", "a course , of course"),
        ({"stop_words": ["ofﬁce", "'s"]}, "the of\xadfice’s door", "the door"),
        ({"stop_words": ["ışık", "için"], "language": "tr"}, "IŞIK İÇİN Su", "Su"),
        ({"stop_words": ["isn't"], "pattern": r"\w\w+"}, "it isn’t so", "it so"),
        ({"stop_words": ["isn't", "a b"], "splitter": "whitespace"}, "isn’t a b a", "a"),
        ({"stop_words": ["going to"], "stem": "english"}, "going to go to towns", "go to town"),
    ],
)
def test_an_entry_is_dropped_as_a_whole_and_only_so(options, text, expected, tmp_path):
    words = wk.Words(**options)
    assert words.split(text) == expected.split()
    wk.NgramModel.train([text], tokenizer=words).save(tmp_path / "lm.wk")
    model = wk.load(tmp_path / "lm.wk")
    assert set(model.lexicon.names()) == set(expected.split())
    assert model.score(text).unknown == 0


@pytest.mark.parametrize("seed", range(10))
def test_phrases_are_found_as_by_trying_each_place(seed):
    rng = random.Random(seed)
    phrases = [rng.choices("abc", k=rng.randint(2, 4)) for _ in range(4)]
    documents = [rng.choices("abcd", k=rng.randint(0, 12)) for _ in range(40)]
    expected = ""
    for words in documents:
        covered = {
            start + place
            for phrase in phrases
            for start in range(len(words))
            if words[start : start + len(phrase)] == phrase
            for place in range(len(phrase))
        }
        expected += " ".join(word for place, word in enumerate(words) if place not in covered) + "\n"
    chunks = wk.Corpus(list(map(" ".join, documents))).chunks()
    assert b"".join(word_lines(chunks, wk.Words(stop_words=list(map(" ".join, phrases))), 1)).decode() == expected


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("# mine\nthe\nof  course\nisn't\n", ["isn't", "of course", "the"]),
        ('"the", "of course"; a\n', ["a", "of course", "the"]),
        ("a an the\n", ["a", "an", "the"]),
        ("a b c d e\nf g h i\n", list("abcdefghi")),
        ("the 12\nof 7\n", ["12", "7", "of", "the"]),
        (" | Pronouns\n |\ni    | subject\nme   | object form\n", ["i", "me"]),
        ("a\n|\n", ["a", "|"]),
    ],
)
def test_files(content, entries, tmp_path):
    (tmp_path / "stop.txt").write_text(content)
    assert wk.Words(stop_words=tmp_path / "stop.txt").stop_words == entries
