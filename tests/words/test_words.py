import unicodedata

import numpy as np
import pytest
import regex
from hypothesis import given
from samples import any_text, mixed_text

import workings as wk
from workings.documents.training import TrainingText
from workings.words.lines import word_lines
from workings.words.power_laws import PowerLaw
from workings.words.statistics import Statistics

WORDS = wk.Words()


@pytest.mark.parametrize(
    "expected",
    [
        "I|'m| sure| she| does|n't|,| and| it|’s| the| 1920|'s",
        "ca|n't| O'Brien| rock'n'roll| dogs|'| '|quoted|'",
        "l'|homme| qu’|il| aujourd'hui| d'|été| м'яч",
        "a| co-writer|/|director| -|so| well|--|known| COVID-19",
        "$|1,000.50|,| 3.14|.| 12:30| 50|%| e.g|.| wait|...",
        "(|https://a.org/x_(y)?z=1&w=2|)|.| www.example.com/a|,| a.b+c@mail.example.org|.| @|me",
        "👩‍👩‍👧|👍🏽|🇫🇷|🇩🇪|1️⃣| ❤️",
        "中|文|ひ|ら|カ|タ|。|น้ำ|ที่|abc",
        'हिन्दी| ọ̀rọ̀| 한국어| צה"ל| ស្ត្រី',
    ],
)
def test_examples(expected):
    text = expected.replace("|", "")
    assert [text[word.start : word.end] for word in WORDS.locate(text)] == expected.replace("| ", "|").split("|")


def test_offsets_lead_into_the_original():
    assert WORDS.locate("😀 Cafe\u0301, là") == [("😀", 0, 1), ("Café", 2, 7), (",", 7, 8), ("là", 9, 11)]


@given(any_text)
def test_only_what_cannot_be_seen_is_dropped(text):
    kept = "".join(text[word.start : word.end] for word in WORDS.locate(text))
    unseen = regex.compile(r"[\s\p{Default_Ignorable_Code_Point}]")
    assert unseen.sub("", kept) == unseen.sub("", text)


def test_a_mark_stays_with_its_letter_and_normal_forms_agree(parallel):
    for text in parallel[::7]:
        assert WORDS.split(unicodedata.normalize("NFD", text)) == WORDS.split(text)
    for text in mixed_text(3000):
        starts = [word.start for word in WORDS.locate(text) if word.start]
        assert not any(regex.match(r"\p{L}\p{M}", text[start - 1 :]) for start in starts), ascii(text)


def test_it_agrees_with_unicode_word_boundaries_where_nothing_is_tailored(parallel):
    tailored = regex.compile(r"[-‐‑'’‘ʼ´`′:@\u202f\p{Cf}\p{Katakana}\p{lb=SA}ー々]|\.\.|www|\s\p{M}")
    lines = [line for line in parallel[::3] if not tailored.search(line)]
    assert len(lines) > 5000
    for line in lines:
        expected = [piece for piece in regex.split(r"(?wV1)\b", line) if piece.strip()]
        assert [line[word.start : word.end] for word in WORDS.locate(line)] == expected


def test_whitespace_splits_as_bytes_do():
    for text in mixed_text(2000):
        assert wk.Words("whitespace").split(text) == [word.decode() for word in text.encode().split()]


def test_heaps_fit():
    assert PowerLaw._fit(np.array([100, 400, 1600]), np.array([30, 60, 120])) == pytest.approx((3, 0.5))


def test_growth_counts_the_types_in_each_prefix(monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 100)
    words = [f"{'wW'[n % 2]}{n * n % 301}" for n in range(3000)]
    statistics = Statistics._of(TrainingText(words, ""), wk.Words(lowercase=True), 2)
    assert len(statistics.growth) > 20
    for tokens, types in statistics.growth:
        assert types == len({word.lower() for word in words[:tokens]})


def test_regex():
    text = "a co-writer/director of the 1920's,"
    expected = ["a", "co-writer", "/", "director", "of", "the", "1920", "'s", ","]
    assert wk.Words(pattern=r"\w+(?:-\w+)*|'\w+|[^\w\s]").split(text) == expected
    assert len(wk.Words("whitespace").split(text)) == 5


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"casefold": True}, "Straße ΟΔΟΣ", ["strasse", "οδοσ"]),
        ({"normalize": "nfkc", "lowercase": True}, "ﬁne ㎒", ["fine", "mhz"]),
        ({"normalize": "nfd"}, "é", ["e\u0301"]),
        ({"word_characters": "'7"}, "St'át'imcets ts' 'a sk7.a t's", ["St'át'imcets", "ts'", "'a", "sk7.a", "t's"]),
        ({"stop_words": ["the", "n't"]}, "The cat isn’t the dog", ["cat", "is", "dog"]),
        ({"stop_words": "english", "stem": "english"}, "the running of dogs", ["run", "dog"]),
        ({"pattern": "^.|é+"}, "中 éé b", ["中", "éé"]),
    ],
)
def test_options_apply_everywhere_and_are_saved(options, text, expected, tmp_path):
    words = wk.Words(**options)
    assert words.split(text) == expected
    assert b"".join(word_lines(wk.Corpus(["", text]).chunks(), words, 1)).decode() == f"\n{' '.join(expected)}\n"
    assert dict(wk.corpus_statistics([text], words=words).most_common(9)) == dict.fromkeys(expected, 1)
    wk.NgramModel.train([text], tokenizer=words).save(tmp_path / "lm.wk")
    model = wk.load(tmp_path / "lm.wk")
    assert model.lexicon.names() == expected
    assert (model.score(text).tokens, model.score(text).unknown) == (len(expected) + 1, 0)


CONLLU = """# text = Don't go
1-2|Don't|_|_|_|_|_|_|_|_
1|Do|do|AUX|_|_|3|aux|_|_
2|n't|not|PART|_|_|3|advmod|_|_
3|go|_|VERB|_|_|0|root|_|_
3.1|went|go|VERB|_|_|_|_|_|_

1|10 000|10 000|NUM|_|_|0|root|_|_
""".replace("|", "\t")


@pytest.mark.parametrize(
    ("field", "expected"),
    [(None, ["Do n't go", "10\xa0000"]), ("Lemmas", ["do not go", "10\xa0000"]), ("upos", ["AUX PART VERB", "NUM"])],
)
def test_a_column_of_conllu_is_text(field, expected, tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU)
    assert list(wk.Corpus(tmp_path / "a.conllu", text_field=field)) == expected
    with pytest.raises(wk.FormatError, match="line 3: the sentence has no xpos"):
        list(wk.Corpus(tmp_path / "a.conllu", text_field="xpos"))


def test_word_options_do_not_undo_the_other_rules():
    assert wk.Words(word_characters="7").split("1,700 at 7:30") == ["1,700", "at", "7:30"]
    assert wk.Words(stem="english").split("Running RUNNING") == ["run", "run"]
    with pytest.raises(wk.UsageError, match="no stemmer"):
        wk.Words(stem="français")
