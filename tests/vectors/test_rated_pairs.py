"""Similarity sets in the layouts in which they are published."""

import itertools

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

import workings as wk

RNG = np.random.default_rng(0)
TABLE = {word: RNG.normal(size=4) for word in ("tea", "rain", "word", "mean", "7", "fog", "ice", "sun")}
PAIRS = list(itertools.combinations(TABLE, 2))
RATERS = np.clip(RNG.integers(0, 11, (len(PAIRS), 1)) + RNG.integers(-2, 3, (len(PAIRS), 4)), 0, 10)
MEANS, OTHER = RATERS.mean(axis=1), RNG.uniform(1, 5, len(PAIRS)).round(2)
SIMLEX = "word1|word2|POS|SimLex999|conc(w1)|conc(w2)|concQ|Assoc(USF)|SimAssoc333|SD(SimLex)"
SIMLEX_ROW = "{a}|{b}|N|{mean}|{other}|2.81|2|7.25|1|0.41"


def judge(folder, header, row, separator="\t"):
    lines = [
        row.format(n=n, a=a, b=b, mean=MEANS[n], other=OTHER[n], raters="|".join(map(str, RATERS[n])), big=n**3)
        for n, (a, b) in enumerate(PAIRS)
    ]
    (folder / "set.txt").write_text("\n".join([header, *lines]).replace("|", separator), "utf-8")
    return wk.Vectors.from_vectors(TABLE).evaluate(folder / "set.txt")


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        (SIMLEX, SIMLEX_ROW),
        ("", SIMLEX_ROW),
        ("Word 1|Word 2|Human (mean)|1|2|3|4", "{a}|{b}|{mean}|{raters}"),
        ("Word 1|Word 2|1|2|3|4", "{a}|{b}|{raters}"),
        ("ID|Word 1|Word 2|PoS|Annotator 1|Annotator 2|Annotator 3|Annotator 4", "{n}|{a}|{b}|nouns|{raters}"),
        ("w1|w2|r1|r2|r3|r4|r5|frequency", "{a}|{b}|NA|{raters}|{big}"),
        ("|first|second|sd|score", "{n}|{a}|{b}|{other}|{mean}"),
        ("", "{a}|{b}|V|{mean}|SYNONYMS"),
        ("", "{a}|{b}|{mean}|{raters}"),
        ("", "{a}|{b}|{raters}|{mean}"),
        ("", "{a}|{b}|{raters}"),
    ],
)
def test_the_rating_is_found(header, row, separator, tmp_path):
    cosines = [TABLE[a] @ TABLE[b] / np.linalg.norm(TABLE[a]) / np.linalg.norm(TABLE[b]) for a, b in PAIRS]
    result = judge(tmp_path, header, row, separator)
    expected = spearmanr(cosines, MEANS).statistic, pearsonr(cosines, MEANS).statistic, len(PAIRS)
    assert (result.score, result.details["pearson"], result.total) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("header", "row", "separator"),
    [
        ("", "{a}|{b}|{mean}|{other}", "\t"),
        ("", "{a}|{b}|{raters}|{big}", "\t"),
        ("a|b|score", "{a}|{b}|7|{n}", ","),  # a decimal comma
        ("", "new|{a}|{b}|{mean}", " "),  # a phrase
    ],
)
def test_a_rating_in_doubt_is_refused(header, row, separator, tmp_path):
    with pytest.raises(wk.FormatError, match="which of its columns is the rating"):
        judge(tmp_path, header, row, separator)


def test_a_row_without_its_rating_is_refused(tmp_path):
    with pytest.raises(wk.FormatError, match=r"line 2.*lacks a word or a rating"):
        judge(tmp_path, SIMLEX + "\ntea|fog|N|high|1|1|1|1|1|1", SIMLEX_ROW)


@pytest.mark.parametrize("lost", ["{b}", "{b}|"])
def test_a_part_of_speech_is_not_taken_for_a_lost_word(lost, tmp_path):
    with pytest.raises(wk.FormatError, match="parts of speech where the second words should be"):
        judge(tmp_path, SIMLEX, SIMLEX_ROW.replace(lost, ""))
