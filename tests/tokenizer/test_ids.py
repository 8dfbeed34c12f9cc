import numpy as np
import pytest

import workings as wk


@pytest.fixture(scope="module")
def tokenizer():
    return wk.Tokenizer.train(["low lower lowest"] * 3, vocab_size=260)


@pytest.mark.parametrize("id", [-1, np.int64(-1), 260, 2**70, 1.0, "1", None, True, slice(2)])
def test_what_is_no_id_is_refused(tokenizer, id):
    for call in (tokenizer.token, lambda id: tokenizer.decode([5, id]), lambda id: tokenizer.decode([[5], [id]])):
        with pytest.raises(wk.UsageError, match=r"is not a token id[\s\S]*from 0 to 259"):
            call(id)


@pytest.mark.parametrize("ids", [5, np.int32(5), None, "12", b"12", [[5], 6]])
def test_what_is_no_list_of_ids_is_refused(tokenizer, ids):
    with pytest.raises(wk.UsageError, match="is not a list of token ids"):
        tokenizer.decode(ids)


def test_ids_may_come_in_any_container(tokenizer):
    ids = tokenizer.encode("lower")
    assert {tokenizer.decode(row) for row in (np.array(ids, np.uint16), iter(ids), list(np.array(ids)))} == {"lower"}
    assert tokenizer.decode([np.array(ids), ()]) == ["lower", ""]
    assert tokenizer.token(np.uint16(259)) == tokenizer.token(259)
