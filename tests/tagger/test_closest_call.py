"""The closest call of a sentence, when it is between two sets of features."""

import re

import workings as wk
from workings.explain.steps import Occurrences, flattened

FEATS = ["PronType=Dem", "PronType=Dem", "Degree=Pos|PronType=Dem"]
WORDS = [[("the", "DET", "_"), (f"dog{n % 5}", "NOUN", "_"), ("there", "ADV", FEATS[n % 3])] for n in range(60)]


def test_it_is_named_in_full_and_has_evidence_of_telling_features(tmp_path):
    row = "{}\t{}\t_\t{}\t_\t{}\t_\t_\t_\t_\n"
    path = tmp_path / "a.conllu"
    path.write_text("".join("".join(row.format(n, *word) for n, word in enumerate(own, 1)) + "\n" for own in WORDS))
    working = wk.Tagger.train(path, epochs=3).explain("the dog1 there", evidence=wk.Index.train(path))
    sides = re.search("closest call is “there”, (.*) over (.*), by", " ".join(working.render().split())).groups()
    assert set(sides) == {f"ADV {feats}" for feats in FEATS}
    steps = [step for step in flattened(working.steps) if isinstance(step, Occurrences)]
    assert any(step.caption.startswith("“there”") for step in steps)
    assert all(step.count <= 90 and "is “–”" not in step.caption for step in steps)
