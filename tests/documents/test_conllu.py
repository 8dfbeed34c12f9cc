from random import Random

import pytest

import workings as wk

ROUND_TRIP = """# sent_id = a
# text = du New York!
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\t_\t_\t3\tcase\t3:case\t_
2\tle\tle\tDET\t_\t_\t3\tdet\t3:det\t_
2.1\tvu\tvoir\tVERB\t_\t_\t_\t_\t3:acl\t_
3\tNew York\tNew York\tPROPN\t_\t_\t0\troot\t0:root\tSpaceAfter=No
4\t!\t!\tPUNCT\t_\t_\t3\tpunct\t3:punct\t_

"""


def read(tmp_path, text, **options):
    (tmp_path / "a.conllu").write_bytes(text.encode())
    return wk.read_treebank(tmp_path / "a.conllu", **options)


def test_round_trip_and_only_words_are_scored(tmp_path):
    [sentence] = read(tmp_path, ROUND_TRIP)
    assert (sentence.conllu(), sentence.text) == (ROUND_TRIP, "du New York!")
    parser = wk.Parser.train([sentence] * 3)
    assert parser.predict(sentence).conllu() == ROUND_TRIP
    assert parser.evaluate([sentence]).words == 4


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.rstrip(),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace("\t_", "\t"),
        lambda text: text.replace("1\tde\tde\tADP\t", "1  de  de  ADP  "),
        lambda text: text.replace("\n# text", "\n\n# text"),
    ],
)
def test_files_as_editors_save_them(tmp_path, saved):
    assert read(tmp_path, saved(ROUND_TRIP)).conllu() == ROUND_TRIP


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t3\tdet", "\t9\tdet", "line 5: word 2 .* has head 9"),
        ("\t3\tdet", "\tx\tdet", "line 5: the head “x”"),
        ("\t3\tdet", "\t-1\tdet", "line 5: the head “-1”"),
        ("\t0\troot", "\t2\troot", "line 7: word 3 .* cycle"),
        ("\t3\tpunct", "\t0\tpunct", "line 8: .*second word with the head 0"),
        ("\t3:det\t_", "", "line 5: .*ten columns"),
        ("4\t!", "1\t!", "line 8: the id “1” stands where word 4"),
        ("1-2", "1-7", "line 3: the sentence ends"),
    ],
)
def test_a_malformed_treebank_gets_the_line(tmp_path, old, new, message):
    with pytest.raises(wk.FormatError, match=message):
        wk.Parser.train(read(tmp_path, ROUND_TRIP.replace(old, new)))


def test_a_bad_sentence_can_be_skipped(tmp_path):
    assert read(tmp_path, ROUND_TRIP.replace("4\t!", "1\t!") + ROUND_TRIP, on_error="skip").conllu() == ROUND_TRIP


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_sentence_is_read_alike_all_at_once_and_line_by_line(tmp_path, monkeypatch, line_end):
    words = "".join(f"{n}\tN é\tl\tX\t_\t_\t0\troot\t_\t_\n" for n in (1, 2, 3))
    random, sentences = Random(0), []
    for _ in range(600):
        text = "# text = a \n" * random.randrange(3) + words + "\n"
        for _ in range(random.randrange(3)):
            at = random.randrange(len(text))
            slip = random.choice(["", "\t", " ", "\n", "\r", "#", "2", "\x0b", "\u2028", "\udcff"])
            text = text[:at] + slip + text[at + random.randrange(2) :]
        sentences.append(text)
    path = tmp_path / "a.conllu"
    path.write_bytes("".join([words, "\n", *sentences]).replace("\n", line_end).encode(errors="surrogateescape"))

    def found():
        return [(sentence, list(sentence.lines)) for sentence in wk.read_treebank(path, on_error="skip")]

    at_once = found()
    monkeypatch.setattr("workings.documents.formats.conllu._regular_sentence", lambda *_: None)
    assert 250 < len(at_once) < 550
    assert at_once == found()
