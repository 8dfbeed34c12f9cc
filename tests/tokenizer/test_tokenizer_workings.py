import random
from dataclasses import replace
from pathlib import Path

import pytest
from proofs import assert_proves_itself
from samples import mixed_text, prose

import workings as wk
from workings.core.errors import FalseWorkingError
from workings.explain.steps import Key, Section, Table, flattened
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.encoder import Encoder

ALGORITHMS = ("bpe", "char-bpe", "sp-bpe", "unigram", "wordpiece")
SAVED = sorted((Path(__file__).parents[1] / "fixtures/format1").glob("tokenizer-*.wk"))
ODD = ("", " ", "a", "the", "中文 नमस्ते 🙂", "a\ud800b", r"\xe4 <0xE4> ▁ ##a [UNK] <unk>", "a\n\tb", "thecat" * 40)
LOW = ["low lower lowest", "slow slower slowest"]


@pytest.fixture(scope="module", params=ALGORITHMS)
def model(request):
    return wk.Tokenizer.train(prose(40), algorithm=request.param, vocab_size=420, special_tokens=["<|end|>"])


def tables(working):
    return [step for step in flattened(working.steps) if isinstance(step, Table)]


def test_each_algorithm_proves_its_tokens(model):
    for text in (*ODD, prose(1, seed=1)[0], *mixed_text(10)):
        working = model.explain(text)
        assert working.result == model.encode(text)
        assert_proves_itself(working, changes=10)
    assert_proves_itself(model.explain("the cats"), changes=None)
    assert_proves_itself(model.explain("a<|end|>b [UNK]<unk>中", allow_special=True))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_saved_and_foreign_tokenisers_prove_their_tokens(path):
    model = wk.load(path)
    for text in (*ODD, *mixed_text(5)):
        assert_proves_itself(model.explain(text), changes=5)


def test_a_long_text_and_a_long_word_are_checked_whole_and_drawn_short(model):
    for text in (" ".join(prose(20, seed=2)), "".join(random.Random(0).choices("thecas", k=3000))):
        working = model.explain(text)
        assert working.check().results == 1
        assert len(working.render().splitlines()) < 500


@pytest.mark.parametrize("seed", range(10))
def test_bpe_is_proved_when_ranks_tie_or_are_out_of_order(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("ab", k=rng.choice([3, 9, 30, 70]))) for _ in range(20)]
    trained = wk.Tokenizer.train(words, vocab_size=280)
    merges = trained.description.merges.copy()
    merges[:, 3] = rng.choices(range(6), k=len(merges))
    assert_proves_itself(
        wk.Tokenizer(replace(trained.description, merges=merges), trained.card).explain("\n".join(words))
    )


@pytest.mark.parametrize("algorithm", ["sp-bpe", "unigram"])
def test_a_line_that_sentencepiece_takes_at_once_is_shown_by_its_words(algorithm, tmp_path):
    wk.Tokenizer.train(LOW, algorithm=algorithm, vocab_size=270).export(tmp_path / "low.model")
    working = wk.load(tmp_path / "low.model").explain("slowest lower " * 5)
    titles = [step.title.split()[0] for step in working.steps if isinstance(step, Section)]
    assert titles[:2] == ["▁slowest", "▁lower"]
    assert_proves_itself(working)


def test_a_word_taken_whole_is_said_to_be():
    trained = wk.Tokenizer.train(LOW, vocab_size=260)
    description = trained.description
    description = replace(description, model={"type": "BPE", "ignore_merges": True}, merges=description.merges[:1])
    working = wk.Tokenizer(description, trained.card).explain("lowe")
    assert working.result == [258] and "whole" in working.render()
    assert_proves_itself(working)


def test_the_check_holds_the_second_walk_to_encode(model, monkeypatch):
    trace = Encoder.trace
    monkeypatch.setattr(Encoder, "trace", lambda self, document: trace(self, document.replace(b"cat", b"dog")))
    with pytest.raises(FalseWorkingError, match="ids"):
        model.explain("the cat").check()


def test_the_check_notices_a_kernel_that_leaves_a_merge_out(monkeypatch):
    model, start = wk.Tokenizer.train(LOW, vocab_size=260), Bpe.__init__
    monkeypatch.setattr(Bpe, "__init__", lambda self, d, pieces: start(self, replace(d, merges=d.merges[:1]), pieces))
    with pytest.raises(FalseWorkingError, match="tokens of"):
        model.explain("lowest").check()


def test_bpe_shows_the_word_after_each_merge():
    [table] = tables(wk.Tokenizer.train(LOW, vocab_size=260).explain("lowest"))
    assert [(merge, rank, " ".join(split)) for merge, rank, split in table.values()[1:]] == [
        ("l + o", 0, "lo w e s t"),
        ("lo + w", 1, "low e s t"),
        ("low + e", 2, "lowe s t"),
    ]


@pytest.mark.parametrize("algorithm", ["bpe", "sp-bpe", "unigram"])
def test_bytes_are_grouped_by_character_and_have_a_key(algorithm):
    working = wk.Tokenizer.train(LOW, algorithm=algorithm, vocab_size=280).explain("lo中é")
    assert tables(working)[0].values() == [["中", r"\xe4 \xb8 \xad"], ["é", r"\xc3 \xa9"]]
    assert r"\xe4: one byte" in working.render()


def test_signs_have_a_key():
    key = wk.Tokenizer.from_vocabulary(["▁un", "##do", "<0xE4>", "x"]).explain("▁undo y").steps[-1]
    assert isinstance(key, Key) and set(key.signs) == {"▁", "##", "[UNK]"}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "corpus", [LOW, prose(20), ["aaaa aaa 中文中文"], ["a"]], ids=["few", "many", "odd", "nothing"]
)
def test_training_proves_its_steps(algorithm, corpus):
    model = wk.Tokenizer.train(corpus, algorithm=algorithm, vocab_size=275 if algorithm != "wordpiece" else 90)
    assert_proves_itself(model.replay(corpus, steps=4))


@pytest.mark.parametrize("options", [{}, {"pooled_merges": 2, "parity_window": 2}])
def test_parity_training_proves_whose_turn_it_is(options, tmp_path):
    for language, text in {"en": "the cat sat on the mat", "el": "η γάτα κάθισε", "de": "die Katze saß"}.items():
        (tmp_path / f"{language}.txt").write_text(f"{text}\n" * 2, "utf-8")
    model = wk.Tokenizer.train(tmp_path, algorithm="parity-bpe", parallel=tmp_path, vocab_size=270, **options)
    working = model.replay(tmp_path, parallel=tmp_path, steps=8)
    assert "the language that needs most tokens" in working.render()
    assert_proves_itself(working)
    assert_proves_itself(model.explain("η γάτα"))
