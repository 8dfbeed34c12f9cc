import random
import textwrap

import pytest
from samples import labelled, prose

from workings.documents.training import TrainingText

PARAGRAPHS = prose(700)
WRAPPED = [textwrap.fill(text, 72) for text in PARAGRAPHS]


def chat(count):
    """Of any length, with and without capitals and full stops."""
    rng, words = random.Random(0), " ".join(prose(200, seed=1)).split()
    starts = (rng.randrange(len(words) - 30) for _ in range(count))
    return [" ".join(words[start : start + rng.randint(2, 25)]) for start in starts]


ONE_LINERS = {
    "short": [f"Short text number {n}." for n in range(5000)],
    "without stops": labelled(5000)[0],
    "chat": chat(5000),
    "sentences at the width": [
        f"Customer {n} wrote that the parcel came late, and badly damaged." for n in range(5000)
    ],
    "log at the width": [
        f"user number {n} wrote that the parcel came late and was damaged {n % 97}" for n in range(5000)
    ],
    "cut to the width": [textwrap.shorten(t, 72, placeholder="") for t in prose(6000, seed=2) if len(t) > 80][:5000],
}


def documents(folder, *contents):
    for number, content in enumerate(contents):
        (folder / f"{number}.txt").write_text(content, "utf-8")
    return [text for chunk in TrainingText(folder, "") for text in chunk.texts()]


@pytest.mark.parametrize("kind", ONE_LINERS)
@pytest.mark.parametrize(("count", "between"), [(700, "\n\n"), (20, "\n\n"), (700, "\n")])
def test_one_line_texts_after_wrapped_paragraphs_stay_apart(kind, count, between, tmp_path):
    found = documents(tmp_path, "\n\n".join(WRAPPED[:count]) + between + "\n".join(ONE_LINERS[kind]))
    assert found == PARAGRAPHS[:count] + ONE_LINERS[kind]


@pytest.mark.parametrize("kind", ONE_LINERS)
def test_they_stay_apart_before_paragraphs_and_in_another_file(kind, tmp_path):
    texts, wrapped = ONE_LINERS[kind][:1000], "\n\n".join(WRAPPED[:100])
    found = documents(tmp_path, "\n".join(texts) + "\n\n" + wrapped, "\n".join(texts), wrapped, "\n".join(texts[:10]))
    assert found == texts + PARAGRAPHS[:100] + texts + PARAGRAPHS[:100] + texts[:10]


@pytest.mark.parametrize("kind", ONE_LINERS)
def test_they_stay_apart_in_blocks_between_paragraphs(kind, tmp_path):
    blocks, expected = [], []
    for number in range(100):
        texts = ONE_LINERS[kind][10 * number : 10 * number + 10]
        blocks += [WRAPPED[number], "\n".join(texts)]
        expected += [PARAGRAPHS[number], *texts]
    assert documents(tmp_path, "\n\n".join(blocks)) == expected


@pytest.mark.parametrize("kind", ONE_LINERS)
def test_they_stay_apart_where_no_line_is_blank(kind, tmp_path):
    found = documents(tmp_path, "\n".join(WRAPPED + ONE_LINERS[kind]))
    assert found[-5000:] == ONE_LINERS[kind]
    assert " ".join(found[:-5000]) == " ".join(PARAGRAPHS)
    assert 700 <= len(found) - 5000 < 850


def test_they_stay_apart_beyond_the_sample(tmp_path):
    found = documents(tmp_path, "\n\n".join(WRAPPED * 3 + ["\n".join(ONE_LINERS["chat"] * 2), *WRAPPED]))
    assert found == PARAGRAPHS * 3 + ONE_LINERS["chat"] * 2 + PARAGRAPHS


def test_a_narrower_quotation_is_a_paragraph_too(tmp_path):
    quotation = max(PARAGRAPHS, key=len)
    narrow = textwrap.fill(quotation, 50, initial_indent="    ", subsequent_indent="    ")
    assert documents(tmp_path, "\n\n".join([*WRAPPED[:100], narrow])) == [*PARAGRAPHS[:100], quotation]


@pytest.mark.parametrize(
    "line", [" " * 300_000 + "a", "aa." + " " * 300_000 + "a", ")" * 300_000, "a-" * 150_000], ids=len
)
def test_a_long_odd_line_takes_no_long_search(line, tmp_path):
    assert documents(tmp_path, "\n\n".join([*WRAPPED[:100], f"{line}\n{line}"]))[100:] == [line.strip()] * 2


def test_chinese_texts_stay_apart(tmp_path):
    rng = random.Random(0)

    def sentence(end):
        return "".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(rng.randint(4, 60))) + end

    paragraphs = ["".join(sentence("。") for _ in range(4)) for _ in range(100)]
    texts = [sentence(rng.choice(["。", ""])) for _ in range(2000)]
    content = "\n\n".join([*(textwrap.fill(text, 40) for text in paragraphs), "\n".join(texts)])
    assert documents(tmp_path, content) == paragraphs + texts
