"""Searching, against a plain recount of the text."""

import random
import re
from collections import Counter
from fnmatch import fnmatchcase
from functools import cache
from itertools import pairwise
from statistics import mean, pstdev

import numpy as np
import pytest
from proofs import assert_proves_itself
from samples import treebank

import workings as wk
from workings.index.finding import find, literal

WORDS = ["cat", "Cat", "cats", "bobcat", "catapult", "walk", "walked", "a", "aa", "été", "Été", "кот", "قط"]
SIGNS = ["中", "国", "猫", ",", "(", "*", "😀"]
PATTERNS = ["*", "*", "cat*", "*cat", "*a*", "w*k*d", "é*", "ко*", "dog", "*a", "*ed", "*t*t", "*т", "*é", "*at*l*"]
WORD = re.compile(rf"[^\W{''.join(SIGNS)}]+|\S")


def random_line(rng):
    """Signs may touch their neighbours."""
    units = rng.choices(WORDS + SIGNS, k=rng.randint(1, 9))
    line = units[0]
    for before, unit in pairwise(units):
        line += rng.choice(["", " "] if {before, unit} & set(SIGNS) else [" ", " ", "  "]) + unit
    return line


def random_documents(seed, count=250):
    rng = random.Random(seed)
    return ["\n".join(random_line(rng) for _ in range(rng.randint(1, 2))) for _ in range(count)]


DOCUMENTS = random_documents(0)
UNITS = {
    "words": lambda: "words",
    "bpe": lambda: wk.Tokenizer.train(random_documents(1), vocab_size=330),
    "bytes": lambda: wk.Tokenizer.train(["the other text"], vocab_size=260),
    "wordpiece": lambda: wk.Tokenizer.train(random_documents(1), vocab_size=70, algorithm="wordpiece"),
    "unigram": lambda: wk.Tokenizer.train(random_documents(1), vocab_size=300, algorithm="unigram"),
}


@cache
def index_of(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workings.index.sorting.SHARD_POSITIONS", 500)
        return wk.Index.train(DOCUMENTS, tokenizer=UNITS[name]())


@pytest.fixture(params=UNITS)
def index(request):
    assert len(index_of(request.param).contents.shards) > 2
    return index_of(request.param)


def recount(terms, ignore_case=False):
    """For each hit: its document, the words on the left outwards, its text, and the words on the right."""
    fold = str.lower if ignore_case else str
    globs = [fold(term).replace("\\*", "[*]") for term in terms]
    hits = []
    for number, document in enumerate(DOCUMENTS, 1):
        for line in document.split("\n"):
            spans = list(WORD.finditer(line))
            words = [span[0] for span in spans]
            for start in range(len(words) - len(terms) + 1):
                end = start + len(terms)
                if all(map(fnmatchcase, map(fold, words[start:end]), globs)):
                    text = line[spans[start].start() : spans[end - 1].end()]
                    hits.append((number, words[:start][::-1], text, words[end:]))
    return hits


def random_terms(rng):
    return [rng.choice(rng.choice([WORDS, list(map(literal, SIGNS)), PATTERNS])) for _ in range(rng.randint(1, 4))]


def test_random_patterns_have_the_hits_of_a_recount(index):
    rng = random.Random(0)
    for _ in range(60):
        terms, ignore_case = random_terms(rng), rng.random() < 0.3
        expected = recount(terms, ignore_case)
        found = index.search(" ".join(terms), ignore_case=ignore_case, top=10**6, width=3)
        assert [(line.line, line.match) for line in found.lines] == [(hit[0], hit[2]) for hit in expected], terms
        assert found.count == len(expected) == index.count(" ".join(terms), ignore_case=ignore_case)
        assert found.documents == len({hit[0] for hit in expected})
        sides = [(WORD.findall(line.left)[::-1], WORD.findall(line.right)) for line in found.lines]
        assert sides == [(hit[1][:3], hit[3][:3]) for hit in expected]
        assert all(line.left + line.match + line.right in DOCUMENTS[line.line - 1] for line in found.lines)


@pytest.mark.parametrize("block", [1, 1000])
@pytest.mark.parametrize("size", [256, 275, 330])
def test_words_are_found_wherever_tokens_cut_them(size, block, monkeypatch):
    """With so few characters, a spelling comes back in every kind of place."""
    monkeypatch.setattr("workings.index.subword_matching._BLOCK", block)
    rng = random.Random(size)
    lines = ["".join(rng.choices("aaabbж   ,中\xa0", k=rng.randint(1, 30))) for _ in range(60)]
    index = wk.Index.train(lines, tokenizer=wk.Tokenizer.train(lines, vocab_size=size))
    for _ in range(80):
        globs = [rng.choice([",", "*", "".join(rng.choices("aabж*", k=rng.randint(1, 3)))]) for _ in range(3)]
        globs = globs[: rng.randint(1, 3)]
        runs = (words[start : start + len(globs)] for words in map(WORD.findall, lines) for start in range(len(words)))
        expected = sum(len(run) == len(globs) and all(map(fnmatchcase, run, globs)) for run in runs)
        assert index.count(" ".join(globs)) == expected, globs


def test_signs_that_touch_in_the_phrase_touch_in_the_text():
    texts = ["a-long", "a -long", "a- long", "long-a", "long -a", "long- a"] * 2
    index = wk.Index.train(texts, tokenizer=wk.Tokenizer.train(texts, vocab_size=266))
    assert index.count(["a-long", "a -long", "a - long", "long-a", "long- a", "long - a"]) == [2, 4, 6] * 2


def test_a_word_is_read_once_however_often_it_has_the_letters():
    index = wk.Index.train(["ab" * 300_000], tokenizer=UNITS["bytes"]())
    assert index.count(["*a*", "*ba", "*ab"]) == [1, 0, 1]


def test_a_batch_counts_as_each_phrase_alone(index):
    rng = random.Random(1)
    batch = [random_terms(rng) for _ in range(30)]
    assert index.count([*map(" ".join, batch), ""]) == [*(len(recount(terms)) for terms in batch), 0]
    assert index.count([]) == []
    assert index.count(["cat\na", "cat\r\n*"]) == [len(recount(["cat", "a"])), len(recount(["cat", "*"]))]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("top", [7, 10**6])
def test_all_hits_are_sorted_by_the_words_outwards(index, side, top):
    def key(hit):
        return [word.lower().replace("é", "e") for word in hit[1 if side == "left" else 3]]

    expected = sorted(recount(["*a*"]), key=key)[:top]
    lines = index.search("*a*", sort=side, top=top).lines
    assert [(line.line, line.match) for line in lines] == [(hit[0], hit[2]) for hit in expected]


def test_forms_and_documents_are_the_commonest(index):
    hits, found = recount(["*cat*", "a*"]), index.search("*cat* a*")
    forms, documents = Counter(" ".join(hit[2].split()) for hit in hits), Counter(hit[0] for hit in hits)
    assert dict(found.forms) == forms
    assert [(place.line, place.hits) for place in found.top_documents] == documents.most_common(5)
    assert index.search("cat").forms == []


def test_a_sample_is_of_all_hits_and_follows_its_seed():
    index = index_of("words")
    everything = index.search("cat", top=10**6).lines
    samples = [index.search("cat", sample=25, seed=seed) for seed in range(40)]
    assert all(len(sample.lines) == 25 and sample.count == len(everything) for sample in samples)
    assert {line for sample in samples for line in sample.lines} == set(everything)
    assert index.search("cat", sample=25, seed=3).lines == samples[3].lines != samples[4].lines
    assert sorted(index.search("cat", sample=25, seed=3, sort="left").lines) == sorted(samples[3].lines)
    assert index.search("cat", sample=10**6).lines == everything


def test_dispersion_is_juillands_d():
    counts = [3, 0, 1, 4, 0, 0, 2, 2, 1, 0]
    index = wk.Index.train([" ".join(["cat"] * count + ["dog"] * (4 - count) + ["end"]) for count in counts])
    assert index.search("cat").dispersion == pytest.approx(1 - pstdev(counts) / mean(counts) / 3)
    assert index.search("cat").per_million == pytest.approx(13 / 50 * 1e6)
    assert (index.search("end").dispersion, index.search("cat cat cat cat").dispersion) == (1, 0)


def test_ids_are_counted_as_they_stand():
    index = index_of("bpe")
    tokenizer = index.contents.vocabulary.lexicon.units
    lines = tokenizer.encode([line for document in DOCUMENTS for line in document.split("\n")], template=False)
    pairs = Counter(pair for line in lines for pair in pairwise(line))
    asked = [*pairs, (0, 0), (tokenizer.vocab_size - 1, 1)]
    assert index.count(asked) == index.count(np.array(asked, np.uint16)) == [pairs[pair] for pair in asked]
    assert index.count(list(asked[0])) == pairs[asked[0]]
    for wrong in ([-1], [[tokenizer.vocab_size]], [[0.5]], ["cat", [1]], [1, [2]], b"cat", 3, [[10**30]]):
        with pytest.raises(wk.UsageError):
            index.count(wrong)
    with pytest.raises(wk.UsageError, match="no token ids"):
        index_of("words").count([1, 2])


def test_a_bad_id_is_named_with_the_range_of_good_ones():
    index = index_of("bpe")
    size = index.contents.vocabulary.lexicon.units.vocab_size
    for wrong in (-1, size):
        for phrases in ([1, wrong], [[1], [wrong, 2]], np.array([[1, wrong]])):
            with pytest.raises(wk.UsageError, match=rf"^{wrong} is not a token id[\s\S]*from 0 to {size - 1}\."):
                index.count(phrases)


def test_the_phrase_is_split_and_normalised_as_the_text_was():
    texts = ["I don’t walk to the “ﬁne” cafe\u0301.", "I don't know [1] a\\b"]
    index = wk.Index.train(texts)
    assert index.count(["don't", "I do* *", '"fine" café', "[1]", "a\\b", "*n't"]) == [2, 2, 1, 1, 1, 2]
    assert index.search('"fine"').lines[0].match == "“ﬁne”"
    stems = wk.Index.train(texts, tokenizer=wk.Words(stem="english", stop_words=["to", "the"]))
    assert stems.search('Walking to the "').lines[0].match == "walk to the “"
    assert "stop words" in stems.search("to the").note


def test_subwords_follow_the_tokenisers_case_and_take_any_apostrophe_or_accent():
    texts = ["I don’t see the Cafe\u0301.", "I don't see the café."]
    index = wk.Index.train(texts, tokenizer=wk.Tokenizer.train(texts, vocab_size=270))
    assert index.count(["don't", "café", "Café", "don ' t", "c afé", "cafe"]) == [2, 1, 1, 2, 0, 0]
    assert index.count("CAFÉ.", ignore_case=True) == 2
    lower = wk.Index.train(texts, tokenizer=wk.Tokenizer.train(texts, vocab_size=270, lowercase=True))
    assert lower.count("THE Café") == 2


def test_a_token_of_a_script_without_spaces_can_hold_several_hits():
    texts = ["哈哈哈哈中国人", "中 国"]
    tokenizer = wk.Tokenizer.train(texts[:1] * 9, vocab_size=300)
    assert len(tokenizer.encode(texts[0], template=False)) == 1
    index = wk.Index.train(texts, tokenizer=tokenizer)
    assert index.count(["哈哈", "中国", "中 国", "哈*国"]) == [3, 1, 2, 1]
    assert index.search("中国").lines[0][3:] == ("哈哈哈哈", "中国", "人")


def test_a_count_of_0_says_why(index):
    assert "“dog”" in index.search("cat dog").note
    assert f"has {len(recount(['walk']))} hits: add --ignore-case" in index.search("WALK").note
    assert "never in this order" in index.search("cat " * 12).note
    assert index.search("* " * 5000).count == 0


@pytest.mark.parametrize("phrase", ["cat", "walk* *", "dog"])
def test_the_working_proves_the_figures(index, phrase):
    working, found = index.explain(phrase), index.search(phrase)
    assert working.result.items() <= dict(found).items()
    if " " in phrase:
        assert [row[1] for row in working.steps[0].values()] == [len(recount(["walk*"])), found.count]
    assert_proves_itself(working, changes=15)


def test_find_gives_positions_and_lengths():
    hits = find(wk.Index.train(["a * b", "a c b"]).contents, "a * b")
    assert (hits.positions.tolist(), hits.lengths.tolist()) == ([1, 5], [3, 3])


def conllu(*sentences):
    """Each word is form/lemma/upos/xpos."""
    rows = (
        "".join(f"{n}\t{word.replace('/', chr(9))}\t_\t_\t_\t_\t_\n" for n, word in enumerate(sentence.split(), 1))
        for sentence in sentences
    )
    return "\n".join(rows) + "\n"


@pytest.fixture
def tagged(tmp_path):
    (tmp_path / "a.conllu").write_text(
        conllu(
            "We/we/PRON/PRP walked/walk/VERB/VBD to/to/ADP/IN the/the/DET/DT U.S./U.S./PROPN/NNP",
            "A/a/DET/DT walk/walk/NOUN/NN in/in/ADP/IN 中国/中国/PROPN/NNP 人民/人民/NOUN/NN",
            "Do/do/AUX/VBP n't/not/PART/RB walk/walk/VERB/VB up/up/ADV/RB -/-/PUNCT/HYPH hill/hill/NOUN/NN",
        ),
        "utf-8",
    )
    return wk.Index.train(tmp_path / "a.conllu")


@pytest.mark.parametrize(
    ("phrase", "matches"),
    [
        ("[lemma=walk] [upos=ADP]", ["walked to", "walk in"]),
        ('[lemma="walk" & pos!="NOUN"][]', ["walked to", "walk up"]),
        ("[upos=ADP|ADV]", ["to", "in", "up"]),
        ('[tag="VB."]', ["walked", "Do"]),
        ("[xpos=VB*] n't", ["Do n't"]),
        ("* [word=walk & upos=NOUN]", ["A walk"]),
        ("[upos=PROPN] *", ["中国 人民"]),
        ("Don't", ["Do n't"]),
        ("Don’t walk", ["Do n't walk"]),
        ("the U.S.", ["the U.S."]),
        ("up-hill", ["up - hill"]),
        ("中国人民", ["中国 人民"]),
        ("人*", ["人民"]),
    ],
)
def test_a_treebank_is_searched_by_its_own_words_lemmas_and_tags(tagged, phrase, matches):
    assert [line.match for line in tagged.search(phrase).lines] == matches
    assert tagged.count([phrase]) == [len(matches)]


def test_pairs_of_tags_are_counted_as_in_the_file(tmp_path):
    (tmp_path / "a.conllu").write_text(treebank(), "utf-8")
    index = wk.Index.train(tmp_path / "a.conllu")
    blocks = treebank().split("\n\n")
    sentences = [[row.split("\t")[3] for row in block.split("\n") if re.match(r"\d+\t", row)] for block in blocks]
    pairs = Counter(pair for tags in sentences for pair in pairwise(tags))
    assert index.count([f"[upos={first}] [upos={second}]" for first, second in pairs]) == list(pairs.values())


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("[lema=walk]", "Did you mean lemma"),
        ("[lemma=walk", "cannot be read"),
        ("[lemma=walk upos=VERB]", "cannot be read"),
        ("[upos=ADP|upos=ADV]", "between values"),
        ('[lemma="("]', "not a regular expression"),
        ("[]{1,2}", "repeated"),
        ("[upos=ADJ]+ [upos=NOUN]", "repeated"),
        (" ", "Give a word"),
    ],
)
def test_a_phrase_that_cannot_be_read_says_why(tagged, phrase, message):
    with pytest.raises(wk.UsageError, match=message):
        tagged.search(phrase)


def test_tags_that_are_not_there_are_named(tagged, index):
    assert "ADP ADV AUX" in tagged.search("[upos=PREP]").note
    with pytest.raises(wk.UsageError, match=r"no lemma|no conditions"):
        index.search("[lemma=walk]")
