"""Joiners before pictographs, and marks inside flags."""

from itertools import pairwise, product

import pytest

import workings as wk

JOINER, MARK, SIGN, LETTER_SIGN, HALF_FLAG = "\u200d", "\u0308", "🛑", "🅰", "🇦"


def by_the_rules(text):
    """UAX #29's WB3c, WB4, WB5 to WB10, WB15 and WB16, for the characters of these tests."""
    edges = [0]
    for at in range(1, len(text)):
        before, this = text[:at].replace(JOINER, "").replace(MARK, ""), text[at]
        halves = len(before) - len(before.rstrip(HALF_FLAG))
        if not (
            (text[at - 1] == JOINER and this in (SIGN, LETTER_SIGN))
            or this in (JOINER, MARK)
            or {before[-1:], this} <= {"a", "7", LETTER_SIGN}
            or (this == HALF_FLAG and halves % 2)
        ):
            edges.append(at)
    return [text[start:end] for start, end in pairwise([*edges, len(text)])]


def test_every_short_text_is_split_by_unicodes_rules():
    alphabet = ["a", "7", "!", JOINER, MARK, SIGN, LETTER_SIGN, HALF_FLAG]
    texts = ["".join(letters) for letters in product(alphabet, repeat=5)]
    assert wk.Words(normalize="none").split(" ".join(texts)) == [word for text in texts for word in by_the_rules(text)]


@pytest.mark.parametrize(
    ("text", "now", "earlier"),
    [
        (f"a{JOINER}{SIGN}b", [f"a{JOINER}{SIGN}", "b"], ["a", SIGN, "b"]),
        (f"a{JOINER}\xad{SIGN}", [f"a{JOINER}{SIGN}"], ["a", SIGN]),
        (f"中{JOINER}{SIGN}", [f"中{JOINER}{SIGN}"], [f"中{JOINER}", SIGN]),
        (f"a{JOINER}b {JOINER}{SIGN}", ["ab", SIGN], ["ab", SIGN]),
        (f"🇦{JOINER}🇧🇨", [f"🇦{JOINER}🇧", "🇨"], [f"🇦{JOINER}", "🇧🇨"]),
        (f"🇦{MARK}🇧🇨", [f"🇦{MARK}🇧", "🇨"], [f"🇦{MARK}", "🇧🇨"]),
    ],
)
def test_a_saved_model_keeps_its_rules(text, now, earlier, tmp_path):
    for words, expected in ((wk.Words(), now), (wk.Words(revision=2), earlier)):
        wk.Vectors.train([f"{text} {text}"], tokenizer=words, algorithm="co-occurrence", min_count=1).save(
            tmp_path / "v.wk"
        )
        model = wk.load(tmp_path / "v.wk")
        assert model.space.lexicon.units.split(text) == expected and set(model.words) == set(expected)
