"""Whatever a model's units, text that it does not know ranks behind text that it does."""

import json
import math
import pickle
import random

import numpy as np
import pytest
from samples import prose

import workings as wk

UNITS = {
    "words": lambda texts: {},
    "a cheap <unk>": lambda texts: {"min_count": 3},
    "a pattern": lambda texts: {"tokenizer": wk.Words(pattern="[A-Za-z]+")},
    "stems": lambda texts: {"tokenizer": wk.Words(stem="english", stop_words="english")},
    "bpe": lambda texts: {"tokenizer": wk.Tokenizer.train(texts, vocab_size=2000)},
    "unigram": lambda texts: {"tokenizer": wk.Tokenizer.train(texts, algorithm="unigram", vocab_size=2000)},
    "an unknown token": lambda texts: {
        "tokenizer": wk.Tokenizer.from_vocabulary(
            ["[UNK]", *(mark + chr(code) for code in range(33, 127) for mark in ("", "##"))]
        )
    },
}


def filtered(model, texts, **options):
    blocks = []
    model.filter([json.dumps(text, ensure_ascii=False)[1:-1] for text in texts], blocks.append, **options)
    return b"".join(blocks).decode().splitlines()


def measured(model, texts, **options):
    return [json.loads(line) for line in filtered(model, texts, **options)]


@pytest.mark.parametrize("units", UNITS)
def test_other_scripts_and_gibberish_rank_last(shared, english, units):
    def news(language):
        lines = (shared / f"data/parallel/dev/{language}.txt").read_text("utf-8").split("\n")
        return [line for line in lines if len(line) > 80 and '"' not in line][:30]

    # A little Greek and Russian, as an encyclopaedia has, is what makes their bytes cheap.
    texts = english + news("el")[20:] + news("ru")[20:]
    model, rng = wk.NgramModel.train(texts, **UNITS[units](texts)), random.Random(0)
    gibberish = [" ".join("".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(12)) for _ in range(5)]
    padded = [text.replace(" ", space * 40) for text in gibberish for space in " \xa0"]
    foreign = [line for language in ("el", "he", "ru", "zh", "th") for line in news(language)[:8]]
    wanted = news("en")
    bound = np.percentile([record["bits_per_byte"] for record in measured(model, wanted)], 70)
    assert set(filtered(model, wanted + foreign + gibberish + padded, max=bound)) <= set(wanted)
    assert set(filtered(model, wanted + foreign + gibberish + padded, max_percentile=20)) <= set(wanted)


def test_bits_per_byte_by_hand():
    model = wk.NgramModel.from_probabilities({"a": "1/2", "<unk>": "1/4", "</s>": "1/4"})
    plain, padded, empty = measured(model, ["a é", "  a   é ", ""])
    # a costs 1 bit, <unk> and the end 2 each, and the two bytes of é and their end 8 each. The line's end is a byte.
    assert plain["bits_per_byte"] == padded["bits_per_byte"] == pytest.approx((1 + 2 + 2 + 3 * 8) / 5)
    assert "(5 + 8 × 3) / 5 = 5.8" in model.explain("a é").render("text")
    assert plain["perplexity"] == pytest.approx(2 ** (5 / 3)) and empty["bits_per_byte"] is None


def test_indentation_changes_nothing_over_subwords():
    model = wk.NgramModel.train(prose(), tokenizer=wk.Tokenizer.train(prose(), vocab_size=400))
    plain, indented = measured(model, ["The cat of fur.", "        The cat  of fur. "])
    assert plain["bits_per_byte"] == indented["bits_per_byte"] and plain["perplexity"] < indented["perplexity"]


def test_text_that_both_models_lack_is_not_in_the_domain():
    wanted, general = wk.NgramModel.train(prose(20)), wk.NgramModel.train(prose(400, seed=1))
    own, foreign = measured(wanted, [prose(20)[0], "Η γάτα κοιμάται στον ήλιο"], against=general)
    assert own["cross_entropy_difference"] < 0 < foreign["cross_entropy_difference"]


def test_a_bound_that_was_meant_as_a_perplexity_is_refused(run, tmp_path):
    wk.NgramModel.train(prose()).save("m.wk")
    (tmp_path / "a.txt").write_text("The cat of fur.\nq z x\n")
    for output in ([], ["-o", "kept/"]):
        assert "--by perplexity" in run("lm", "filter", "m.wk", "a.txt", "--max", 200, *output).err
    assert run("lm", "filter", "m.wk", "a.txt", "--max", 200, "--by", "perplexity").out == "The cat of fur.\n"
    assert run("lm", "filter", "m.wk", "a.txt", "--max-percentile", 100, "-o", "kept/").status == 0


@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("algorithm", ["words", "bpe", "wordpiece", "unigram"])
def test_a_scorers_words_add_up_to_their_line(algorithm, order):
    units = algorithm if algorithm == "words" else wk.Tokenizer.train(prose(), algorithm=algorithm, vocab_size=400)
    model = wk.NgramModel.train(prose(), order=order, tokenizer=units)
    scorer = pickle.loads(pickle.dumps(model.scorer()))
    for line in [*prose(5, seed=1), "The (cat) isn't $5 - 中文 ."]:
        state, logs = scorer.start(), []
        for word in line.split():
            log, state = scorer.score(state, word)
            logs.append(log)
        assert math.fsum([*logs, scorer.end(state)]) == pytest.approx(model.score(line).log10_probability)


def test_the_bytes_to_spell_out_are_explained_where_there_are_any():
    model = wk.NgramModel.train(["we drink tea", "we drink coffee"])
    shown = model.explain("we drink milk").render()
    assert "bytes to spell out = 5" in shown and "one more for the end of each" in shown
    assert "spell out" not in model.explain("we drink tea").render()
