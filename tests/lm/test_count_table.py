import csv
import math
from collections import Counter

import pytest
from samples import prose

import workings as wk


@pytest.mark.parametrize("order", [1, 2, 3])
def test_counts_and_pmi_equal_their_definitions(order):
    lines = [line.split() for line in prose(40)]
    words = Counter(word for line in lines for word in line)
    grams = Counter(tuple(line[i : i + order]) for line in lines for i in range(len(line) - order + 1))
    table = list(wk.count_table(prose(40), order=order, tokenizer="whitespace", sort="pmi", min_count=2))
    assert {row.ngram: row.count for row in table} == {" ".join(gram): c for gram, c in grams.items() if c >= 2}
    for row in table:
        chance = math.prod(words[word] / words.total() for word in row.ngram.split())
        assert row.pmi == pytest.approx(math.log2(row.count / grams.total() / chance), abs=1e-9)
    assert [row.pmi for row in table] == sorted((row.pmi for row in table), reverse=True)


def test_a_formula_stays_text_in_the_csv(tmp_path):
    wk.count_table(['=SUM(A1) "a,b"'], tokenizer="whitespace").save(tmp_path / "t.csv")
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["ngram", "count", "pmi"], ['\'=SUM(A1) "a,b"', "1", "2.0000"]]
