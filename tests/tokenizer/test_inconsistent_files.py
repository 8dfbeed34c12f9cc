from contextlib import suppress
from pathlib import Path

import pytest
from inconsistent import assert_refused_or_usable

import workings as wk

SAVED = Path(__file__).parents[1] / "fixtures" / "format1"
TEXT = "The cat’s  w3x café [CLS]<|end|> İ 中\n12"


@pytest.mark.parametrize("name", ["bpe", "sp-bpe", "wordpiece", "unigram", "tiktoken", "sentencepiece", "bert"])
def test_a_tokenizer_whose_parts_disagree(name, tmp_path):
    def use(tokenizer):
        tokenizer.decode(tokenizer.encode(TEXT, allow_special=True))
        tokenizer.tokenize(TEXT), tokenizer.locate(TEXT), tokenizer.explain(TEXT), tokenizer.evaluate([TEXT])
        for exported in ("tokenizer.json", "a.model", "a.tiktoken"):
            with suppress(wk.UsageError):
                tokenizer.export(tmp_path / exported)

    skip = [] if name == "bpe" else ["description.characters.", "card."]
    assert_refused_or_usable(wk.load(SAVED / f"tokenizer-{name}.wk"), use, tmp_path, skip=skip)


def test_a_tiktoken_file_cut_inside_its_last_rank_is_refused(tmp_path):
    path = tmp_path / "a.tiktoken"
    wk.load(SAVED / "tokenizer-bpe.wk").export(path)
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(wk.FormatError, match="listed twice"):
        wk.load(path)
