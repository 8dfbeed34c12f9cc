import pytest
import tokenizers
from samples import mixed_text

import workings as wk


@pytest.fixture(params=["openai-community/gpt2"])
def pair(request, hub):
    home = tokenizers.Tokenizer.from_file(hub(request.param))
    return wk.load(f"hf:{request.param}"), home


def assert_same_ids(ours, home, texts):
    for text, ids, expected in zip(
        texts, ours.encode(texts, allow_special=True), home.encode_batch(texts), strict=True
    ):
        assert ids == expected.ids, ascii(text)


def test_ids_on_generated_text(pair):
    assert_same_ids(*pair, [*mixed_text(10_000), "a <|endoftext|> b"])


def test_ids_on_21_languages(pair, parallel):
    assert_same_ids(*pair, parallel)
