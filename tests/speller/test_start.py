"""The short cuts by which a speller builds its indexes give what the long ways do."""

import subprocess
import sys

import numpy as np
import pytest
import regex

import workings as wk
from workings.core.stored import InconsistentError
from workings.documents.wrapping import UNSPACED
from workings.speller.vocabulary import is_word
from workings.tokenizer.lexicon import FIRST_ENTRY


def test_a_letter_is_a_word_unless_its_script_has_no_spaces():
    letter, characters = regex.compile(rf"(?!{UNSPACED})\p{{L}}"), list(map(chr, range(0x3100)))
    assert list(filter(is_word, characters)) == list(filter(letter.fullmatch, characters))


def test_many_names_at_once_are_those_of_each_alone():
    words = [f"{first}{second}é" for first in "abcdefghijklж" for second in "mnopqrstuvw"]
    vocabulary = wk.Speller.from_dictionary(words)._ranker.vocabulary
    ids = np.arange(FIRST_ENTRY, vocabulary.size)[::-1]
    assert vocabulary.names(ids) == [vocabulary.names(id)[0] for id in ids[:, None]]
    assert sorted(vocabulary.names(ids)) == sorted(words)


@pytest.mark.parametrize("pair", [["a"], ["a", 1], ["a", "b", "c"], "ab", 1])
def test_a_stored_pair_is_two_texts(pair):
    model = wk.Speller.from_dictionary(["cheese"], errors=[("chese", "cheese")])
    stored = model.pack()
    stored.add_rows("pairs", [pair])
    with pytest.raises(InconsistentError, match="has the wrong type"):
        wk.Speller.unpack(stored, model.card)


def test_correcting_does_not_wait_for_scipy(tmp_path):
    wk.Speller.train(["we like the cheese"] * 20, errors=[("chese", "cheese")]).save(tmp_path / "speller.wk")
    program = (
        "import sys, workings; print(workings.load('speller.wk').correct('the chese'), 'scipy.sparse' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "the cheese False\n"
