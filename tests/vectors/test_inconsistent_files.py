from contextlib import suppress
from pathlib import Path

import pytest
from inconsistent import assert_refused_or_usable

import workings as wk

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.mark.parametrize("name", ["skip-gram", "cbow", "ppmi", "given", "counts"])
def test_vectors_whose_parts_disagree(name, tmp_path):
    def use(vectors):
        first, last = vectors.words[0], vectors.words[-1]
        vectors.export(tmp_path / "vectors.bin")
        for show in ("cosine", "contexts", "ppmi", "step"):
            with suppress(wk.UsageError):
                vectors.explain(first, last, show=show)
        vectors.neighbors(last, metric="euclidean"), vectors.analogy(first, last, first)

    skip = ["lexicon.words.", "card.data."]
    assert_refused_or_usable(wk.load(SAVED / f"vectors-{name}.wk"), use, tmp_path, skip=skip)
