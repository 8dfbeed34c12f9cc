import pytest
from inconsistent import assert_refused_or_usable
from samples import mixed_text

import workings as wk
from workings.core.modelfile import read_model, write_model

TEXTS = mixed_text(30)


@pytest.mark.parametrize("words", [wk.Words(word_characters="#"), wk.Words(stem="english", stop_words=["of"])])
def test_words_whose_parts_disagree(words, tmp_path):
    model = wk.NgramModel.train(TEXTS, order=1, tokenizer=words)
    assert_refused_or_usable(model, lambda opened: opened.score(TEXTS), tmp_path, only="lexicon.words.")


def test_a_model_cannot_name_a_file_of_stop_words(tmp_path):
    wk.NgramModel.train(["a b"]).save(tmp_path / "lm.wk")
    (tmp_path / "private.txt").write_text("a")
    stored = read_model(tmp_path / "lm.wk")
    stored.facts["lexicon"]["words"]["settings"]["stop_words"] = str(tmp_path / "private.txt")
    write_model(tmp_path / "lm.wk", stored)
    with pytest.raises(wk.FormatError, match=r"lexicon\.words\.settings\.stop_words has the wrong type"):
        wk.load(tmp_path / "lm.wk")
