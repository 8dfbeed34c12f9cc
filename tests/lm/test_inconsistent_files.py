from contextlib import suppress
from pathlib import Path

import pytest
from inconsistent import assert_refused_or_usable
from samples import prose

import workings as wk
from workings.core.modelfile import read_model, write_model

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"
TEXTS = ["The cat barks in the rain. unseen café", *prose(3, rare_words=20)]
# What each model adds to those before it.
NEW_PARTS = {
    "kneser-ney": "",
    "pruned": "estimator.counts.pruned",
    "katz": "estimator.",
    "interpolation": "card.settings.",
    "stupid-backoff": "card.settings.",
    "subwords": "lexicon.",
    "arpa": "",
    "counts": "",
    "probabilities": "",
}


@pytest.mark.parametrize("name", NEW_PARTS)
def test_a_language_model_whose_parts_disagree(name, tmp_path):
    def use(model):
        model.score(TEXTS), model.explain(TEXTS[0]), model.probability("cat", "<s> The")
        with suppress(wk.UsageError):
            model.generate("The", max_tokens=3)
        with suppress(wk.UsageError):
            model.export(tmp_path / "lm.arpa", threads=1)
        with suppress(wk.UsageError):
            model.exact_probabilities(TEXTS[0]), model.reestimate("absolute", redistribute="back-off").score(TEXTS)

    model = wk.load(SAVED / f"lm-{name}.wk")
    skip = ["lexicon.words.", "lexicon.tokenizer.", "card.data."]
    assert_refused_or_usable(model, use, tmp_path, only=NEW_PARTS[name], skip=skip)


def test_an_ngram_without_its_shorter_end_is_one_error(tmp_path):
    wk.NgramModel.train(["a b c"], order=3).save(tmp_path / "lm.wk")
    stored = read_model(tmp_path / "lm.wk")
    stored.arrays["estimator.counts.trie.words3"] = stored.arrays["estimator.counts.trie.words3"][::-1]
    write_model(tmp_path / "lm.wk", stored)
    with pytest.raises(wk.WorkingsError, match="do not agree"):
        wk.load(tmp_path / "lm.wk").export(tmp_path / "lm.arpa")
