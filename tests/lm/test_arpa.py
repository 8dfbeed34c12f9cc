import gzip
import random

import kenlm
import pytest
from samples import prose

import workings as wk

UNIGRAMS = "\\data\\\nngram 1=3\n\n\\1-grams:\n-0.30103\ta\n-0.60206\t</s>\n-0.60206\t<unk>\n\n\\end\\\n"

CMU_PREAMBLE = (
    f"{'#' * 77}\n" * 15
    + "This is a 2-gram language model.\n\nBeginning of data mark: \\data\\\nngram 1=nr     # number of 1-grams\n\n"
    + "\\1-grams:\np_1     wd_1 bo_wt_1\n\\2-grams:\np_2     wd_1 wd_2 \n\nend of data mark: \\end\\\n\n"
)


@pytest.fixture
def load(tmp_path):
    def load(text, name="m.arpa"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return wk.load(tmp_path / name)

    return load


def random_entries(seed, *, keep_histories):
    """Any subset of the n-grams, with back-off columns here and there, and maybe no `<unk>`."""
    rng, words = random.Random(seed), ["a", "b", "c", "d\xa0e", "\\f"]
    levels = [[(word,) for word in [*words, "<s>", "</s>", *["<unk>"] * (seed % 2)]]]
    for _ in range(1 + seed % 4):
        histories = [g for g in levels[-1] if g[-1] != "</s>"]
        if not keep_histories:
            histories += [tuple(rng.choices(words, k=len(levels))) for _ in range(9)]
        longer = sorted({(*history, word) for history in histories for word in [*words, "</s>"] if rng.random() < 0.5})
        levels.append(rng.sample(longer, len(longer)))
    backoff = lambda gram: [round(rng.uniform(-1, 0.3), 4)] * (len(gram) < len(levels) and rng.random() < 0.7)  # noqa: E731
    return [{gram: [-round(rng.uniform(0.5, 3), 4), *backoff(gram)] for gram in level} for level in levels]


def as_text(levels):
    text = "\\data\\\n" + "".join(f"ngram {k}={len(level)}\n" for k, level in enumerate(levels, 1))
    for k, level in enumerate(levels, 1):
        rows = ("\t".join([str(log), " ".join(gram), *map(str, rest)]) for gram, (log, *rest) in level.items())
        text += f"\n\\{k}-grams:\n" + "".join(f"{row}\n" for row in rows)
    return text + "\n\\end\\\n"


def sentences(seed):
    rng = random.Random(seed)
    return [
        " ".join(rng.choices(["a", "b", "c", "d\xa0e", "\\f", "new"], [5, 5, 5, 5, 5, 1], k=rng.randint(1, 8)))
        for _ in range(200)
    ]


def test_a_file_of_order_one(load):
    assert 10 ** load(UNIGRAMS).score("a").log10_probability == pytest.approx(0.125, rel=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_pruned_files_score_as_in_kenlm(seed, load, tmp_path):
    levels = random_entries(seed, keep_histories=True)
    for k, level in enumerate(levels, 1):  # KenLM fills in missing suffixes, and needs room for them
        level |= {(f"filler{n}",) * k: [-9] for n in range(2000)}
    model, peer = load(as_text(levels)), kenlm.Model(str(tmp_path / "m.arpa"))
    for line, score in zip(sentences(seed), model.score(sentences(seed)), strict=True):
        assert score.log10_probability == pytest.approx(peer.score(line), abs=2e-4), line


@pytest.mark.parametrize("seed", range(8))
def test_missing_histories_follow_the_back_off_rule(seed, load, tmp_path):
    levels = random_entries(seed, keep_histories=False)
    entries = {("<unk>",): [-100]} | {gram: row for level in levels for gram, row in level.items()}

    def log10(gram):
        return entries[gram][0] if gram in entries else sum(entries.get(gram[:-1], [])[1:]) + log10(gram[1:])

    load(as_text(levels)).export(tmp_path / "again.arpa")
    wk.load(tmp_path / "again.arpa").save(tmp_path / "m.wk")
    model = wk.load(tmp_path / "m.wk")
    scorer = model.scorer()
    for line in sentences(seed):
        words, state = ("<s>", *line.replace("new", "<unk>").split(" "), "</s>"), scorer.start()
        expected = [log10(words[max(end - len(levels), 0) : end]) for end in range(2, len(words) + 1)]
        assert model.score(line).log10_probability == pytest.approx(sum(expected), abs=1e-4)
        for word, wanted in zip(line.split(" "), expected, strict=False):
            score, state = scorer.score(state, word)
            assert score == pytest.approx(wanted, abs=1e-4)


def test_the_reference_file(shared, english):
    result = wk.load(shared / "reference/en-200-lines.3gram.arpa.gz").evaluate(english[200:260])
    assert (result.tokens, result.unknown) == (5752, 2190)
    assert (result.perplexity, result.perplexity_without_unknown) == pytest.approx((1421.6930, 287.5478), rel=1e-5)


def test_other_spellings_of_a_file(load):
    text = as_text(random_entries(3, keep_histories=True))
    expected = load(text).score(sentences(0))
    for name, other in {
        "a.lm": "\ufeff" + text.replace("\n", "\r\n"),
        "b.txt": "A comment\n\n" + text.replace("\t", "  ").rstrip(),
        "c.lm.gz": gzip.compress(text.replace("<unk>", "<UNK>").replace("-1.0\t", "-1e0\t").encode()),
    }.items():
        assert load(other, name).score(sentences(0)) == expected


def test_the_cmu_toolkits_preamble_is_passed_over(load):
    text = as_text(random_entries(3, keep_histories=True))
    assert load(CMU_PREAMBLE + text, "cmu.lm").score(sentences(0)) == load(text).score(sentences(0))
    with pytest.raises(wk.FormatError, match=f"line {CMU_PREAMBLE.count(chr(10)) + 5}: .* is not an entry"):
        load(CMU_PREAMBLE + UNIGRAMS.replace("-0.30103", "x"))


@pytest.mark.parametrize("log", ["1.2e-07", "9.64327E-08", "0.0001", "-0.0000"])
def test_a_log_probability_that_was_rounded_past_zero_is_zero(log, load, tmp_path):
    load(UNIGRAMS.replace("-0.30103", log)).save(tmp_path / "m.wk")
    assert wk.load(tmp_path / "m.wk").probability("a") == 1


@pytest.mark.parametrize("name", ["m.arpa", "m.ilm.gz", "model"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"iARPA\n\n{UNIGRAMS}", "iARPA.*\n.*compile-lm"),
        (f"\ufeff# A note\n\niARPA\n{UNIGRAMS}".replace("\n", "\r\n"), "iARPA"),
        (f"qARPA 1 256\n\n{UNIGRAMS}", "qARPA.*\n.*quantised from"),
        ("blmt 1          3\n3\n<s> 1\n\0\0", "IRSTLM's binary"),
        ("Qblmt 1 3\nNumCenters 256\n\0\0", "IRSTLM's quantised binary"),
    ],
)
def test_irstlms_own_formats_are_refused(text, message, name, load, tmp_path):
    with pytest.raises(wk.FormatError, match=message):
        load(gzip.compress(text.encode()) if name.endswith(".gz") else text, name)
    with pytest.raises(wk.FormatError, match=message):
        wk.NgramModel.from_arpa(tmp_path / name)


def test_a_model_is_refused_as_a_corpus(run, tmp_path):
    model = wk.NgramModel.train(prose())
    for name in ("a.arpa", "a.arpa.gz", "a.lm.xz", "a.wk"):
        model.export(name)
    others = {
        "cmu.txt": CMU_PREAMBLE + as_text(random_entries(3, keep_histories=True)),
        "windows": "\ufeff" + UNIGRAMS.replace("\n", "\r\n"),
        "a.ilm": f"iARPA\n\n{UNIGRAMS}",
        "a.blm": "blmt 1          3\n3\n<s> 1\n",
        "kenlm.txt": "mmap lm http://kheafield.com/code format version 5\n\0",
    }
    for name, text in others.items():
        (tmp_path / name).write_bytes(text.encode())
    for name in ("a.arpa", "a.arpa.gz", "a.lm.xz", "a.wk", *others):
        with pytest.raises(wk.FormatError, match=r"this is a (language )?model"):
            wk.NgramModel.train(name, algorithm="interpolation")
    assert "ARPA format" in run("lm", "train", "-", "-o", "b.wk", stdin=UNIGRAMS).err
    assert not (tmp_path / "b.wk").exists()


def test_prose_that_quotes_a_model_is_a_corpus(tmp_path):
    (tmp_path / "notes.txt").write_text(f"A model looks like this:\n\n{UNIGRAMS}\nIt has three entries.\n")
    assert "It has three entries." in list(wk.Corpus(tmp_path / "notes.txt"))


def test_a_file_over_tokens_takes_its_tokenizer(run, tmp_path, caplog):
    for algorithm in ("bpe", "unigram", "wordpiece"):
        tokenizer = wk.Tokenizer.train(prose(), algorithm=algorithm, vocab_size=400)
        model, text = wk.NgramModel.train(prose(), tokenizer=tokenizer), prose(1, seed=1)[0]
        tokenizer.save("t.wk")
        model.export("m.arpa")
        _, mark, rest = (tmp_path / "m.arpa").read_bytes().partition(b"\n\\data\\")
        (tmp_path / "m.arpa").write_bytes(mark + rest)  # as another tool writes it, without the tokeniser
        answer = run("lm", "score", "m.arpa", "--tokenizer", "t.wk", stdin=text)
        assert float(answer.out.split()[0]) == pytest.approx(model.score(text).log10_probability, abs=1e-4)
        assert "unknown" not in answer.err
        read = wk.NgramModel.from_arpa("m.arpa", tokenizer=tokenizer)
        assert read.generate("The", strategy="greedy", max_tokens=5) == model.generate(
            "The", strategy="greedy", max_tokens=5
        )
    answer = run("lm", "score", "m.arpa", stdin="Ganz andere Wörter, die das Modell nie sah")
    assert "tokens are unknown" in answer.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UNIGRAMS.replace("\\end\\", ""), "cut off"),
        (UNIGRAMS.replace("1=3", "1=4"), "counts 4 1-grams, and the file has 3"),
        (UNIGRAMS.replace("-0.30103", "0.3"), "line 5: .* is not an entry"),
        (UNIGRAMS.replace("-0.30103", "-0.3x"), "line 5: .* is not an entry"),
        (UNIGRAMS.replace("</s>", "a"), "'a' is listed twice"),
        (UNIGRAMS.replace("=3", "=3\nngram 2=1"), "no section of 2-grams"),
        (
            UNIGRAMS.replace("=3", "=3\nngram 2=1").replace("\\end", "\\2-grams:\n-1\ta b\n\\end"),
            "line 11: 'b' is not a unigram",
        ),
        (
            UNIGRAMS.replace("=3", "=3\nngram 2=2").replace("\\end", "\\2-grams:\n-1\ta a\n-2\ta a\n\\end"),
            "'a a' is listed twice",
        ),
        (UNIGRAMS.replace("1-grams", "2-grams"), "line 4: this section is out of place"),
        ("", "has no line"),
        ("mmap lm http://kheafield.com/code format version 5\n\0", "KenLM model is cut off"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(text, message, load):
    with pytest.raises(wk.FormatError, match=message):
        load(text)
