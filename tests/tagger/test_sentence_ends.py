import json
from pathlib import Path

import pandas as pd
import pytest
from sentence_cases import FIRM, pieces, text_of

import workings as wk

RELEASED = Path(__file__).parents[1] / "fixtures" / "format1"
TREES = ["(S (NP (N Lee)) (VP (V left)) (. .))"] * 3


@pytest.fixture(scope="module")
def tagger(small_treebank):
    return wk.Tagger.train(small_treebank[0])


def texts(document):
    return [sentence.text for sentence in document]


def tagged(*sentences):
    return [[(word, "X") for word in sentence.split()] for sentence in sentences]


@pytest.mark.parametrize("case", FIRM)
def test_a_small_treebank_is_enough(tagger, case):
    assert texts(tagger.predict(text_of(case))) == pieces(case)


def test_an_abbreviation_keeps_its_full_stop(tagger):
    assert tagger.predict("Prof. Lee liked Fig. 3")[0].words == ["Prof.", "Lee", "liked", "Fig.", "3"]


def test_a_hashtag_or_a_handle_is_one_token(tagger):
    words = tagger.predict("We like #cats and @dogs_2, but not #1.")[0].words
    assert words[:6] == ["We", "like", "#cats", "and", "@dogs_2", ","]


@pytest.mark.parametrize(
    "whole", ["https://www.gov.za/a?b=1&c=%20#d", "WWW.Example.org/x_y/", "re\xadg\xade\u2060ring"]
)
def test_a_url_or_a_word_with_an_invisible_joint_is_one_token(tagger, whole):
    text = f"See {whole}, and ({whole}) or {whole}."
    assert tagger.predict(text)[0].words.count(whole) == 3
    tagger.explain(text).check()


def test_a_short_wrapped_file_is_not_cut_at_its_line_breaks(run, tagger, tmp_path):
    tagger.save(tmp_path / "tagger.wk")
    (tmp_path / "note.txt").write_text("The council met in the town hall and heard from\nthe people who live there.\n")
    found = run("tagger", "predict", tmp_path / "tagger.wk", tmp_path / "note.txt").out
    assert found.count("# text = ") == 1 and "heard from the people" in found


def test_prose_is_not_cut_between_words_though_the_treebank_is():
    tagger = wk.Tagger.train(tagged("It rains .", "It snows .", "Regards Chris", "Leslie wrote it .") * 30)
    assert texts(tagger.predict("Regards Chris Leslie wrote it.")) == ["Regards Chris Leslie wrote it."]
    assert texts(tagger.predict("regards Chris Leslie wrote it")) == ["regards Chris", "Leslie wrote it"]


def test_a_treebank_without_punctuation_is_followed():
    tagger = wk.Tagger.train(tagged("We eat now", "They sleep now") * 40)
    assert texts(tagger.predict("We eat now They sleep now")) == ["We eat now", "They sleep now"]


def test_abbreviations_of_the_treebank_and_of_the_user_are_saved(tmp_path):
    wk.Tagger.train(tagged("Ask Kom. Lee now ."), abbreviations=["Obe."]).save(tmp_path / "tagger.wk")
    tagger = wk.load(tmp_path / "tagger.wk")
    assert texts(tagger.predict("Kom. Ray met Obe. Kay and Ule. May.")) == ["Kom. Ray met Obe. Kay and Ule.", "May."]
    assert len(tagger.predict("Kom. Ray met Obe. Kay and Ule. May.", abbreviations=["Ule."])) == 1


def test_a_treebank_shows_its_ordinals():
    tagger = wk.Tagger.train(tagged("Ez a 2. kerület .", "Ott a 3. ház ."))
    assert texts(tagger.predict("Ez a 4. Magyar Kupa. Nyert 4. Kovács nem.")) == [
        "Ez a 4. Magyar Kupa.",
        "Nyert 4.",
        "Kovács nem.",
    ]


def test_a_released_model_refuses_abbreviations():
    tagger = wk.load(min(RELEASED.glob("tagger*.wk")))
    with pytest.raises(wk.UsageError, match="Train it again"):
        tagger.predict("Ask Kom. Lee.", abbreviations=["Kom."])
    assert len(tagger.predict("The cat ran. The dog ran.", one_sentence_per_line=True)) == 1


def test_with_one_sentence_per_line_only_words_are_split(tagger):
    found = tagger.predict("Lee cannot fish. The cat ran!\n\nand " + "dog " * 1500, one_sentence_per_line=True)
    assert found[0].words == ["Lee", "can", "not", "fish", ".", "The", "cat", "ran", "!"]
    assert list(map(len, found)) == [9, 1501]


@pytest.mark.parametrize("family", ["tagger", "parser", "grammar"])
def test_the_commands_take_the_options(run, small_treebank, tmp_path, family):
    (tmp_path / "trees.ptb").write_text("\n".join(TREES))
    (tmp_path / "ours.txt").write_text("Obe.\n")
    (tmp_path / "more.txt").write_text("Ule.\n")
    data = [tmp_path / "trees.ptb"] if family == "grammar" else [small_treebank[1], "--epochs", "1"]
    assert run(family, "train", *data, "-o", "model.wk", "--abbreviations", tmp_path / "ours.txt").status == 0

    def count(*options):
        outcome = run(family, "predict", "model.wk", "--json", *options, stdin="Obe. Lee left. Ule. Lee left.\n")
        return len(json.loads(outcome.out)["sentences"])

    assert (count(), count("--abbreviations", tmp_path / "more.txt"), count("--one-sentence-per-line")) == (3, 2, 1)
    assert run(family, "predict", "model.wk", "--unit", "sentence", stdin="Lee left.").status == 2


def test_frames_series_and_missing_values(tagger):
    frame = pd.DataFrame({"id": [1, 2, 3], "text": ["Lee left. Lee left.", None, "Lee left."]})
    models = [tagger, wk.Grammar.train(TREES)]
    for model in models:
        assert [len(found) for found in model.predict(frame)] == [2, 0, 1]
        assert [len(found) for found in model.predict(frame["text"])] == [2, 0, 1]
