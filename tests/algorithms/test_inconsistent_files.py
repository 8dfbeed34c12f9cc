from pathlib import Path

from inconsistent import assert_refused_or_usable

import workings as wk

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"


def test_a_chain_whose_parts_disagree(tmp_path):
    def use(tagger):
        tagger.tag(["The", "zyx", "liked", "the", "fish", "."])

    assert_refused_or_usable(wk.load(SAVED / "tagger-perceptron.wk"), use, tmp_path, only="labeller.chain.")
