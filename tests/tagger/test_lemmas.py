"""No lemma holds letters that neither its word nor a known paradigm explains."""

import gzip
import re
from collections import Counter

import pytest

import workings as wk
from workings.tagger.english_exceptions import missing_exceptions
from workings.tagger.lemmatizer import Lemmatizer
from workings.treebank.tagset import Tagset

PLURALS = "cats:cat dogs:dog hats:hat cups:cup pens:pen flies:fly cries:cry ferries:ferry wolves:wolf"
GERUNDS = "making:make taking:take baking:bake walking:walk singing:sing"


def sentences_of(pairs, upos, **columns):
    """A sentence for each `form:lemma`."""
    columns = {name: [value] for name, value in columns.items()}
    rows = (pair.split(":") for pair in pairs.split())
    return [wk.Sentence.of([form], lemma=[lemma], upos=[upos], **columns) for form, lemma in rows]


def lemma_of(tagger, word, upos):
    """With the tag given, so that only the lemmatiser is judged."""
    tag = next(number for number, tag in enumerate(tagger.tagset.tags) if tag[0] == upos)
    return tagger.lemmatizer.lemmas([word], [tag])[0]


def trained(sentences, algorithm="hmm"):
    return wk.Tagger.train(sentences, algorithm=algorithm, dev=sentences[:1])


@pytest.fixture(scope="module")
def tagger():
    return trained(
        sentences_of(f"{PLURALS} Cats:cat fish:fish 1990s:1990s beardies:bartholomew", "NOUN")
        + sentences_of(f"{GERUNDS} went:go goes:go took:take finds:find", "VERB")
        + sentences_of("wo:will will:will ca:can can:can", "AUX")
        + sentences_of("n't:not not:not", "PART")
        + sentences_of("so:so very:very", "ADV")
        + sentences_of("Romans:Roman Celts:Celt Danes:Dane Kurd:Kurd Kurd:Kurd Leeds:leeds", "PROPN")
        + sentences_of("1,200:1200 3,000:3000 7:7", "NUM")
    )


@pytest.mark.parametrize(
    ("word", "upos", "lemma"),
    [
        ("went", "VERB", "go"),
        ("wo", "AUX", "will"),
        ("n’t", "PART", "not"),
        ("berries", "NOUN", "berry"),
        ("Bricks", "NOUN", "brick"),
        ("raking", "VERB", "rake"),
        ("mistook", "VERB", "mistake"),
        ("werewolves", "NOUN", "werewolf"),
        ("Kurds", "PROPN", "Kurd"),
        ("sooooo", "ADV", "so"),
        ("12,345,678", "NUM", "12345678"),
        ("ﬁnds", "VERB", "find"),
        ("wal\u00adking", "VERB", "walk"),
        ("İkons", "NOUN", "ikon"),
    ],
)
def test_irregular_and_regular_changes_are_made(tagger, word, upos, lemma):
    assert lemma_of(tagger, word, upos) == lemma


@pytest.mark.parametrize(
    ("word", "upos"),
    [
        ("shan't", "PART"),
        ("shan't", "AUX"),
        ("two", "AUX"),
        ("bent", "VERB"),
        ("Jones", "PROPN"),
        ("Leeds", "PROPN"),
        ("iPhone", "NOUN"),
        ("HIV", "NOUN"),
        ("3,5", "NUM"),
        ("X11s", "NOUN"),
        (":D", "NOUN"),
        ("\u2764\ufe0f", "NOUN"),
    ],
)
def test_a_word_that_fits_no_paradigm_is_its_own_lemma(tagger, word, upos):
    assert lemma_of(tagger, word, upos) == word


@pytest.mark.parametrize(
    "address", ["Ann@example.news", "https://example.org/Cats", "example.cats", "#Cats", "@dogs", "r/Dogs", "my_cups"]
)
def test_an_address_is_its_own_lemma_under_any_tag(tagger, address):
    tags = range(len(tagger.tagset.tags))
    assert set(tagger.lemmatizer.lemmas([address] * len(tags), tags)) == {address}


def test_a_far_lemma_that_nothing_bears_out_is_not_learned(tagger):
    assert lemma_of(tagger, "beardies", "NOUN") in ("beardy", "beardie")


def test_lemmas_that_hold_in_one_place_are_not_learned():
    def broken(forms, lemma, upos):
        return [wk.Sentence.of(forms, lemma=[lemma, "_"], upos=[upos, "X"], deprel=["root", "goeswith"])]

    seen = broken(["Andrea", "Rossi@ECT"], "AndreaRossi@ECT", "PROPN")
    seen += broken(["mellow", "dramatic"], "melodramatic", "ADJ")
    seen += sentences_of("collages:college", "NOUN", feats="Typo=Yes")
    seen += sentences_of("nt:not", "PART", feats="Typo=Yes")
    seen += sentences_of("Sept.:September Nov.:November Dec.:December Jan:January", "PROPN", feats="Abbr=Yes")
    seen += sentences_of("m:million ppl:people", "NOUN", feats="Abbr=Yes")
    seen += sentences_of(PLURALS, "NOUN") + sentences_of("n't:not", "PART")
    tagger = trained(seen * 3)
    expected = {
        "PROPN": {"Andrea": "Andrea", "Sept.": "September", "Capt.": "Capt.", "Jan": "Jan"},
        "ADJ": {"mellow": "mellow"},
        "NOUN": {"collages": "collage", "m": "m", "ppl": "people"},
        "PART": {"nt": "not"},
    }
    for upos, lemmas in expected.items():
        assert {word: lemma_of(tagger, word, upos) for word in lemmas} == lemmas


def test_a_prefix_and_an_ending_that_never_met_are_both_undone():
    seen = "gewerk:werk gespeel:speel gebou:bou gekookte:kook gelekte:lek"
    seen += " aangevul:aanvul aangesit:aansit aangepas:aanpas"
    tagger = trained(sentences_of(seen, "VERB"))
    found = [lemma_of(tagger, word, "VERB") for word in ("gedans", "aangebring", "aangeplakte")]
    assert found == ["dans", "aanbring", "aanplak"]


def test_a_known_lemma_loses_if_it_would_not_inflect_to_the_word():
    seen = "boxes:box foxes:fox dishes:dish classes:class trees:tree bees:bee fees:fee"
    seen += " houses:house horses:horse senses:sense expenses:expense lenses:lens"
    tagger = trained(sentences_of(seen, "NOUN") + sentences_of("license:license", "VERB"))
    assert lemma_of(tagger, "licensees", "NOUN") == "licensee"


def test_english_exceptions_are_added_only_to_a_treebank_that_bears_them_out(tmp_path):
    seen = sentences_of(
        "went:go took:take gave:give kept:keep sold:sell told:tell met:meet sang:sing slew:slew", "VERB"
    )
    trained(seen + sentences_of(PLURALS, "NOUN")).save(tmp_path / "tagger.wk")
    english = wk.load(tmp_path / "tagger.wk")
    found = [lemma_of(english, word, "VERB") for word in ("fled", "Wove", "panicked", "slew")]
    assert found == ["flee", "weave", "panic", "slew"]
    assert lemma_of(english, "fled", "NOUN") == lemma_of(trained(seen[:3]), "fled", "VERB") == "fled"


def test_new_english_words_get_words_for_lemmas(shared):
    treebank = wk.read_treebank(shared / "data/ud/en_ewt/train.conllu.gz")
    tagset, gold = Tagset.learn(treebank, ["upos", "xpos"])
    lemmatizer = Lemmatizer.train(treebank, gold.tolist(), tagset.tags)
    expected = {
        ("NOUN", "NNS"): {"tomatoes": "tomato", "headaches": "headache", "licensees": "licensee"},
        ("VERB", "VBD"): {"fled": "flee", "infringed": "infringe", "panicked": "panic"},
        ("VERB", "VBG"): {"taping": "tape"},
    }
    for tag, lemmas in expected.items():
        tags = [tagset.tags.index(tag)] * len(lemmas)
        assert lemmatizer.lemmas(list(lemmas), tags) == list(lemmas.values())


def test_a_treebank_with_a_dotless_i_teaches_it():
    tagger = trained(sentences_of("Işıklar:ışık Irmaklar:ırmak Isılar:ısı", "NOUN"))
    assert lemma_of(tagger, "Izgaralar", "NOUN") == "ızgara"


@pytest.mark.parametrize("algorithm", ["perceptron", "hmm"])
def test_typesetting_changes_no_tag_or_lemma_and_the_form_is_kept(algorithm, tmp_path):
    seen = sentences_of(f"{PLURALS} binds:bind minds:mind butler:butler", "NOUN") + sentences_of("isn't:be", "AUX")
    seen += sentences_of("finds:find butter:butter", "VERB")
    trained(seen * 10, algorithm).save(tmp_path / "tagger.wk")
    words = ["ﬁnds", "but\u00adter", "isn’t", "isnʼt", "\u200bcats"]
    found = wk.load(tmp_path / "tagger.wk").predict([wk.Sentence.of([word]) for word in words])
    assert [(*s.words, *s["upos"], *s["lemma"]) for s in found] == list(
        zip(words, ["VERB", "VERB", "AUX", "AUX", "NOUN"], ["find", "butter", "be", "be", "cat"], strict=True)
    )


def test_every_lemma_of_another_corpus_is_explained(shared):
    """Whatever the tag, letters that are added end three lemmas in the treebank, or are those of a known word."""
    treebank = wk.read_treebank(shared / "data/ud/en_ewt/train.conllu.gz")
    tagger = trained(treebank[::8])
    kinds = [tag[0] for tag in tagger.tagset.tags]
    pairs = {(form.lower(), lemma.lower()) for s in treebank for form, lemma in zip(s.words, s["lemma"], strict=True)}

    def change(form, lemma):
        kept = max(n for n in range(len(form) + 1) if lemma.startswith(form[:n]))
        return form[kept:], lemma[kept:]

    listed = {(entry.form, entry.lemma) for entry in missing_exceptions(tagger.lemmatizer.entries, kinds)}
    paradigms = Counter(change(*pair) for pair in pairs)
    tweets = gzip.decompress((shared / "data/spans/wnut17/dev.conll.gz").read_bytes()).decode()
    words = sorted({word for word in re.findall(r"^\S+", tweets, re.MULTILINE) if word.isascii() and "`" not in word})
    assert len(words) > 3000
    for tag in map(tagger.tagset.tags.index, [("NOUN",), ("PROPN",), ("VERB",), ("AUX",), ("ADJ",)]):
        for word, lemma in zip(words, tagger.lemmatizer.lemmas(words, [tag] * len(words)), strict=True):
            form, found = word.lower().replace(",", ""), lemma.lower().replace(",", "")
            is_known = any((form[first:], found[first:]) in pairs for first in range(len(form)))
            is_drawn_out = re.search(r"(.)\1\1", form)
            is_regular = form.startswith(found) or paradigms[change(form, found)] >= 3
            assert is_regular or is_known or is_drawn_out or (form, found) in listed, (word, lemma)
            assert "@" not in lemma or lemma == word
