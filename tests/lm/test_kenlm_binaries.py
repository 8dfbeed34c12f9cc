"""KenLM's binary models, against the `kenlm` module. `fixtures/kenlm/make.py` has the commands that wrote them."""

import gzip
import json
import math
import pickle
import random
import re
import shutil
import struct
from pathlib import Path

import kenlm
import numpy as np
import pytest
import sentencepiece
from datatrove.data import Document
from inconsistent import assert_refused_or_usable
from proofs import assert_proves_itself

import workings as wk
from workings.datatrove import LanguageModelFilter
from workings.documents.chunk import Chunk
from workings.lm.formats.kenlm import model as kenlm_model

FOLDER = Path(__file__).parent.parent / "fixtures/kenlm"
PIECES = FOLDER / "pieces.model"
# The module stops at order 6.
NAMES = sorted({path.stem for path in FOLDER.glob("*.binary")} - {"order8", "pieces", "one-bit"})
WITH_WORDS = [name for name in NAMES if "wordless" not in name]
TRIES = ["trie", "array", "quantized", "quantized-array", "pruned", "blanks-trie", "bigrams-trie", "no-unk-trie"]
WORDS = [word for word, _ in wk.load(FOLDER / "order8.arpa").next(top=0) if word not in ("</s>", "<unk>")]
ALL_WORDS = (FOLDER / "trie.binary").read_bytes().partition(b"<unk>\0")[2].decode().split("\0")[:-1]


def both(name):
    return wk.load(FOLDER / f"{name}.binary"), kenlm.Model(str(FOLDER / f"{name}.binary"))


@pytest.fixture(scope="module")
def lines():
    """Lines with long matches, and the same with other words put in."""
    draw = random.Random(0)
    fluent = [line for line in wk.load(FOLDER / "order8.arpa").generate(samples=200) if line]
    others = [*WORDS, "rum", "x" * 40]
    return fluent + [" ".join(draw.choice(others) if draw.random() < 0.2 else w for w in s.split()) for s in fluent]


def logs_of(peer, lines, **markers):
    return [log for line in lines for log, _, _ in peer.full_scores(line, **markers)]


@pytest.mark.parametrize("name", NAMES)
def test_each_token_has_kenlms_probability(name, lines):
    lm, peer = both(name)
    lines = [*lines, "we <s> drink </s> tea <unk> <UNK>", " we\tdrink\ftea  "]
    assert lm.order == peer.order
    np.testing.assert_allclose(np.log10(lm.token_probabilities(lines)), logs_of(peer, lines), rtol=1e-6, atol=1e-6)
    assert max(length for line in lines for _, length, _ in peer.full_scores(line)) == lm.order


@pytest.mark.parametrize("name", ["probing", "quantized-array", "no-markers"])
@pytest.mark.parametrize(("bos", "eos"), [(True, True), (True, False), (False, True), (False, False)])
def test_scores_with_and_without_markers(name, bos, eos, lines):
    lm, peer = both(name)
    documents = ["\n\n".join(lines[start : start + 3]) for start in range(0, len(lines), 3)]
    for document, score in zip(documents, lm.score(documents, bos=bos, eos=eos), strict=True):
        logs = logs_of(peer, document.split("\n\n"), bos=bos, eos=eos)
        assert score.log10_probability == pytest.approx(sum(logs), rel=1e-6)
        assert (score.tokens, score.unknown) == (len(logs), sum(word not in peer for word in document.split()))
    assert lm.score("", bos=bos, eos=eos).tokens == 0


@pytest.mark.parametrize("name", ["probing", "array"])
def test_a_line_of_many_passes(name, lines):
    lm, peer = both(name)
    line = " ".join(lines * 12)
    assert len(line.split()) > 17_000
    np.testing.assert_allclose(np.log10(lm.token_probabilities(line)), logs_of(peer, [line]), atol=1e-5)


def test_an_order_beyond_the_modules_equals_its_arpa_file(lines):
    lm, arpa = wk.load(FOLDER / "order8.binary"), wk.load(FOLDER / "order8.arpa")
    np.testing.assert_allclose(lm.token_probabilities(lines), arpa.token_probabilities(lines), rtol=1e-5)
    assert lm.sizes() == arpa.sizes()
    for measure in ("perplexity", "perplexity_without_unknown", "bits_per_byte_spelled", "unknown", "bytes"):
        assert getattr(lm.evaluate(lines), measure) == pytest.approx(getattr(arpa.evaluate(lines), measure))


@pytest.mark.parametrize("name", NAMES)
def test_words_probabilities_and_the_scorer(name, lines):
    lm, peer = both(name)
    words = [*ALL_WORDS, "rum", "<unk>", "<UNK>", "We", ""]
    assert [word in lm for word in words] == [word in peer for word in words]
    scorer = pickle.loads(pickle.dumps(lm.scorer()))
    for line in lines[::20]:
        words, state, logs = line.split(), scorer.start(), []
        for word in words:
            log, state = scorer.score(state, word)
            logs.append(log)
        assert [*logs, scorer.end(state)] == pytest.approx(logs_of(peer, [line]), rel=1e-5)
        assert math.log10(lm.probability(words[-1], ["<s>", *words[:-1]])) == pytest.approx(logs[-1])
        inside = logs_of(peer, [line], bos=False)[-1]
        assert math.log10(lm.probability("</s>", line)) == pytest.approx(inside, rel=1e-5)


@pytest.mark.parametrize("name", WITH_WORDS)
def test_next_lists_every_word_with_kenlms_probability(name, lines):
    lm, peer = both(name)
    words = [word for word in ALL_WORDS if word in peer and word != "<s>"] + ["<unk>"]
    for prefix in ["", *(line.rpartition(" ")[0] for line in lines[::40])]:
        expected = {word: 10 ** logs_of(peer, [f"{prefix} {word}"], eos=False)[-1] for word in words}
        assert dict(lm.next(prefix, top=0)) == pytest.approx(expected, rel=1e-4, abs=0)


def test_generation_is_that_of_the_arpa_file():
    lm, arpa = wk.load(FOLDER / "order8.binary"), wk.load(FOLDER / "order8.arpa")
    for strategy in ("greedy", "beam"):
        assert lm.generate("we", strategy=strategy) == arpa.generate("we", strategy=strategy)
    assert {word for text in lm.generate(samples=100) for word in text.split()} <= set(WORDS)
    assert_proves_itself(lm.explain_generation("we"), changes=5)


@pytest.mark.parametrize("name", ["probing", "quantized-array", "blanks-trie", "no-unk-probing", "wordless-trie"])
def test_the_working_proves_itself_and_lists_the_ngram_that_kenlm_matched(name, lines):
    lm, peer = both(name)
    line = f"{max(lines, key=len)} rum tea"
    assert_proves_itself(lm.explain(line), changes=10)
    words, shown = [word if word in peer else "<unk>" for word in f"<s> {line} </s>".split()], lm.explain(line)
    sections = [step for step in shown.steps if type(step).__name__ == "Section"]
    for end, (section, (_, length, _)) in enumerate(zip(sections, peer.full_scores(line), strict=True), 2):
        assert section.steps[0].rows[0][0] == " ".join(words[end - length : end])
    for text in ("", "we", " ".join(lines[:30]), "we drink\n\n<s> tea </s> \x1b"):
        lm.explain(text).check()
        lm.explain(text, bos=False, eos=False).check()


def test_a_probability_of_zero_is_traced_to_its_ngram(tmp_path):
    content = (FOLDER / "no-unk-probing.binary").read_bytes()
    (tmp_path / "zero.bin").write_bytes(content.replace(struct.pack("<f", -100), struct.pack("<f", -math.inf)))
    lm = wk.load(tmp_path / "zero.bin")
    assert [score.zero_ngram for score in lm.score(["we", "tea\nwe drink rum"])] == [None, "we drink rum"]
    assert "probability is zero" in lm.explain("we drink rum").answer
    lm.explain("we drink rum").check()


@pytest.mark.parametrize("name", TRIES)
def test_a_trie_exports_to_an_arpa_file_that_kenlm_scores_alike(name, lines, tmp_path):
    lm, peer = both(name)
    lm.save(tmp_path / "model.arpa")
    exported = kenlm.Model(str(tmp_path / "model.arpa"))
    np.testing.assert_allclose(logs_of(exported, lines), logs_of(peer, lines), atol=1e-4)
    assert lm.to_ngram_model().sizes() == lm.sizes()


def test_a_trie_is_mixed_as_its_arpa_file_is(lines):
    other = wk.NgramModel.train(lines[:50], order=2, tokenizer="whitespace")
    sources = FOLDER / "order8.binary", FOLDER / "order8.arpa"
    mixtures = [wk.NgramModel.mix([source, other], weights=[0.5, 0.5]) for source in sources]
    np.testing.assert_allclose(*(mixture.token_probabilities(lines) for mixture in mixtures), rtol=1e-4)


def test_a_step_of_datatrove_takes_its_name(lines):
    step = pickle.loads(pickle.dumps(LanguageModelFilter(FOLDER / "probing.binary")))
    document = Document(lines[0], "1")
    assert step.filter(document) is True
    assert document.metadata["perplexity"] == pytest.approx(both("probing")[1].perplexity(lines[0]), rel=1e-5)


def test_what_a_file_cannot_do_is_refused(run):
    for command, cause in [
        (("export", FOLDER / "probing.binary", "-o", "model.arpa"), "only hashes"),
        (("export", FOLDER / "wordless-trie.binary", "-o", "model.arpa"), "without its words"),
        (("mix", FOLDER / "trie.binary", FOLDER / "rest.binary", "--weights", "0.5,0.5", "-o", "m.wk"), "only hashes"),
        (("score", FOLDER / "one-bit.binary"), "-b 2 or more"),
        (("generate", FOLDER / "wordless-probing.binary"), "without its words"),
        (("explain", FOLDER / "trie.binary", "we", "--exact"), "no exact fractions"),
        (("train", FOLDER / "trie.binary", "-o", "model.wk"), "KenLM's binary format"),
    ]:
        outcome = run("lm", *command)
        assert outcome.status == 2 and cause in " ".join(outcome.err.split())
    assert not list(Path().iterdir())


def pieces_loop(texts):
    peer, pieces = kenlm.Model(str(FOLDER / "pieces.binary")), sentencepiece.SentencePieceProcessor(str(PIECES))
    return [peer.perplexity(" ".join(pieces.encode(text, out_type=str))) for text in texts]


def test_pieces_are_spelled_as_sentencepiece_spells_them(lines):
    draw = random.Random(1)
    parts = [*WORDS, "ñ", "ж", "жж", "水", "ß", "Q", "😀", "<s>", "\t", "▁", *" " * 30]
    texts = [*lines, *("we" + "".join(draw.choices(parts, k=draw.randrange(12))) for _ in range(500)), "ж", "жж ж"]
    lm = wk.load(FOLDER / "pieces.binary").with_tokenizer(PIECES)
    assert [score.perplexity for score in lm.score(texts)] == pytest.approx(pieces_loop(texts), rel=1e-4)
    assert lm.units.unknown_id in lm.units.encode("жж") and "жж" in lm and "жжж" not in lm
    assert_proves_itself(lm.explain("we drink жж Q"), changes=10)
    assert lm.generate("we drink").startswith("we drink")


def test_ccnet_normalises_a_document_into_one_line(tmp_path):
    documents = ["  We drink TEA,\nin the Café 42！\r\n", "Naïve—don’t… ٣ １ Ñ\x85\t水。", "ΟΔΟΣ İ"]
    normalized = ["we drink tea,in the cafe 00!", "naive - don't... 0 0 n水.", "οδος i"]
    wk.load(FOLDER / "pieces.binary").with_tokenizer(f"ccnet:{PIECES}").save(tmp_path / "ccnet.wk")
    lm = wk.load(tmp_path / "ccnet.wk")
    assert [score.perplexity for score in lm.score(documents)] == pytest.approx(pieces_loop(normalized), rel=1e-4)
    assert_proves_itself(lm.explain(documents[0]), changes=10)
    plain = lm.with_tokenizer(PIECES)
    np.testing.assert_array_equal(lm.token_probabilities(documents), plain.token_probabilities(normalized))
    rates = [
        model._measure().function(Chunk.of([text.encode() for text in texts]))["bits_per_byte"]
        for model, texts in ((lm, documents), (plain, normalized))
    ]
    np.testing.assert_array_equal(*rates)


@pytest.mark.parametrize("output", ["kept.jsonl", "shards/"])
def test_the_command_filters_as_a_loop_over_sentencepiece_and_kenlm(output, lines, run):
    Path("crawl.jsonl").write_text("".join(json.dumps({"text": line}) + "\n" for line in lines))
    shutil.copy(FOLDER / "pieces.binary", "en.arpa.bin")
    options = ("--tokenizer", PIECES, "--by", "perplexity", "--max", 6, "-o", output)
    assert run("lm", "filter", "en.arpa.bin", "crawl.jsonl", *options).status == 0
    written = Path("shards/crawl.jsonl" if output == "shards/" else output).read_text("utf-8")
    expected = [line for line, perplexity in zip(lines, pieces_loop(lines), strict=True) if perplexity <= 6]
    assert [json.loads(record)["text"] for record in written.splitlines()] == expected
    assert 10 < len(expected) < len(lines) - 10


def test_the_other_commands(run):
    shutil.copy(FOLDER / "quantized.binary", "model.klm")
    Path("text.txt").write_text("we drink tea\n")
    peer, other = kenlm.Model("model.klm"), both("rest")[1]
    settings = json.loads(run("info", "model.klm", "--json").out)["settings"]
    assert settings.items() >= {"order": 5, "structure": "trie", "probability_bits": 7, "backoff_bits": 5}.items()
    evaluation = json.loads(run("lm", "eval", "model.klm", "text.txt", "--json").out)
    assert evaluation["perplexity"] == pytest.approx(peer.perplexity("we drink tea"), rel=1e-5)
    scored = run("lm", "score", "model.klm", "--lowercase", "--no-eos", stdin="We drink\n").out
    assert float(scored.split()[0]) == pytest.approx(peer.score("we drink", eos=False), rel=1e-5)
    assert "back-off" in run("lm", "explain", "model.klm", "tea we", "--no-bos").out
    against = ("--against", FOLDER / "rest.binary", "--by", "perplexity")
    record = json.loads(
        run("lm", "filter", "model.klm", *against, "--input-format", "jsonl", stdin='{"text":"we"}').out
    )
    gain = (other.score("we") - peer.score("we")) * math.log2(10) / 2
    assert record["cross_entropy_difference"] == pytest.approx(gain, rel=1e-3)


def test_a_large_file_is_mapped_and_goes_to_another_process_by_its_name(monkeypatch, lines):
    monkeypatch.setattr(kenlm_model, "_SMALLEST_MAPPED", 0)
    lm = wk.load(FOLDER / "probing.binary").with_tokenizer(wk.Words("whitespace", lowercase=True))
    sent = pickle.dumps(lm)
    assert len(sent) < 2000
    assert pickle.loads(sent).score(lines[0].upper()).perplexity == pytest.approx(
        both("probing")[1].perplexity(lines[0])
    )


def test_our_file_around_it_is_checked(tmp_path):
    lm = wk.load(FOLDER / "rest.binary")
    assert_refused_or_usable(lm, lambda opened: opened.score("we drink tea"), tmp_path, skip=("lexicon.",))


@pytest.mark.parametrize("name", ["rest", "quantized-array", "wordless-probing", "wordless-trie"])
def test_a_file_that_is_cut_anywhere_is_refused(name, tmp_path):
    content = (FOLDER / f"{name}.binary").read_bytes()
    for size in [*range(34, 160), *range(160, len(content), 97), *range(len(content) - 20, len(content))]:
        (tmp_path / "cut.bin").write_bytes(content[:size])
        with pytest.raises(wk.FormatError, match=r"cut\.bin: this KenLM model is cut off"):
            wk.load(tmp_path / "cut.bin")


@pytest.mark.parametrize(
    ("at", "replacement", "cause"),
    [
        (49, b"4", "version 4 of the file format"),
        (34, b"incomplete\n", "did not finish"),
        (56, struct.pack(">3f3IQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1), "big-endian"),
        (53, bytes(3) + struct.pack("<3f2IQ", 0, 1, -0.5, 1, 2**32 - 1, 1), "another kind of machine"),
        (88, b"\1", "impossible numbers"),
        (92, struct.pack("<f", math.nan), "cannot have nan slots"),
        (96, b"\6", "unknown type 6"),
        (104, b"\7", "version 7 of the data structure"),
        (116, struct.pack("<Q", 2**50), "cut off or damaged"),
        (116, struct.pack("<Q", 2**64 - 1), "impossible numbers"),
    ],
)
def test_another_version_or_machine_is_named(at, replacement, cause, tmp_path):
    content = (FOLDER / "probing.binary").read_bytes()
    (tmp_path / "other.bin").write_bytes(content[:at] + replacement + content[at + len(replacement) :])
    with pytest.raises(wk.FormatError, match=re.escape(cause)):
        wk.load(tmp_path / "other.bin")


def test_a_compressed_file_must_be_unpacked(tmp_path):
    (tmp_path / "model.bin.gz").write_bytes(gzip.compress((FOLDER / "trie.binary").read_bytes()))
    with pytest.raises(wk.FormatError, match="unpack it"):
        wk.load(tmp_path / "model.bin.gz")


@pytest.mark.parametrize("name", ["multiplier", "rest", "trie", "quantized-array", "pruned"])
def test_damage_anywhere_gives_an_answer_or_a_format_error(name, lines, tmp_path):
    """The file has no checksum. With NUMBA_BOUNDSCHECK=1, this also shows that no kernel leaves it."""
    draw, content, refused = random.Random(2), (FOLDER / f"{name}.binary").read_bytes(), 0
    for _ in range(150):
        at = draw.randrange(88, draw.choice([600, len(content)]))
        length = min(draw.choice([1, 1, 8, 200, 3000]), len(content) - at)
        junk = draw.choice([draw.randbytes(length), bytes(length), b"\xff" * length])
        (tmp_path / "damaged.bin").write_bytes(content[:at] + junk + content[at + length :])
        try:
            lm = wk.load(tmp_path / "damaged.bin")
            assert not any(math.isnan(score.log10_probability) for score in lm.score(lines[:100]))
            lm.next("we drink")
            if lm.card.settings["structure"] == "trie":
                lm.to_ngram_model().score(lines[0])
        except wk.FormatError:
            refused += 1
    assert refused > 20
