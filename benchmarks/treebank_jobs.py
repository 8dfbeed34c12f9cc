import gzip
import re
from itertools import accumulate

from harness import THREADS, WORK, Race, Side, Study, on_one_and_two_threads, once, shared, table, timed

AFRIKAANS, CHINESE, ENGLISH = "af_afribooms", "zh_gsdsimp", "en_ewt"
# UDPipe trains for over ten minutes on the whole Afrikaans treebank, so both sides get the start of each part.
FIRST_SENTENCES = {"train": 200, "dev": 30}
TAGGING_PASSES = 10  # one is too short to time
WARMING_SENTENCES = 3  # of the dev set, which each side parses before it is timed
UDPIPE = ("ufal.udpipe",)
PARSERS = {
    "arc-standard (default)": {},
    "arc-hybrid": {"algorithm": "arc-hybrid"},
    "arc-standard, `--beam 1`": {"beam": 1},
    "arc-hybrid, `--oracle dynamic`": {"algorithm": "arc-hybrid", "oracle": "dynamic"},
    "eisner": {"algorithm": "eisner"},
    "chu-liu-edmonds": {"algorithm": "chu-liu-edmonds"},
}


def path(name, part):
    return shared(f"data/ud/{name}/{part}.conllu.gz")


def read(name, part):
    import workings as wk

    return wk.read_treebank(path(name, part))


def accuracy(tags, sentences):
    pairs = [
        pair for row, sentence in zip(tags, sentences, strict=True) for pair in zip(row, sentence["upos"], strict=True)
    ]
    return {"UPOS": sum(a == b for a, b in pairs) / len(pairs)}


def crf_features(words):
    padded = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    for n, word in enumerate(words):
        lower, shape = padded[n + 2], f"{word[:1].isupper()}{word.isupper()}{word.isdigit()}{'-' in word}"
        affixes = [f"{kind}{k}={part}" for k in (1, 2, 3) for kind, part in (("p", lower[:k]), ("s", lower[-k:]))]
        yield ["bias", f"shape={shape}", f"s4={lower[-4:]}", *affixes, *(f"w{k}={padded[n + k]}" for k in range(5))]


@once
def prepare_taggers():
    import pycrfsuite

    import workings as wk

    sentences, trainer = read(ENGLISH, "train"), pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
    wk.Tagger.train(sentences, columns="upos", dev=path(ENGLISH, "dev")).save(WORK / "tagger.wk")
    for sentence in sentences:
        trainer.append(list(crf_features(sentence.words)), sentence["upos"])
    trainer.train(str(WORK / "tagger.crfsuite"))


def our_tagging():
    import workings as wk

    model, sentences = wk.load(WORK / "tagger.wk"), read(ENGLISH, "test")
    words = [sentence.words for sentence in sentences]
    model.tag(["warm"])
    with timed():
        for _ in range(TAGGING_PASSES):
            tags = model.tag(words, threads=THREADS)
    return accuracy(tags, sentences)


def crf_tagging():
    """Its features are made and converted beforehand, so that no Python of ours counts as its time."""
    import pycrfsuite

    model, sentences = pycrfsuite.Tagger(), read(ENGLISH, "test")
    model.open(str(WORK / "tagger.crfsuite"))
    sequences = [pycrfsuite.ItemSequence(list(crf_features(sentence.words))) for sentence in sentences]
    with timed():
        for _ in range(TAGGING_PASSES):
            tags = [model.tag(sequence) for sequence in sequences]
    return accuracy(tags, sentences)


@once
def prepare_treebank():
    for part, count in FIRST_SENTENCES.items():
        sentences = gzip.decompress(path(AFRIKAANS, part).read_bytes()).split(b"\n\n")
        (WORK / f"{part}.conllu").write_bytes(b"\n\n".join(sentences[:count]) + b"\n\n")
    (WORK / "test.conllu").write_bytes(gzip.decompress(path(AFRIKAANS, "test").read_bytes()))


def our_training():
    import workings as wk

    wk.Parser.train(read(AFRIKAANS, "dev")[:60], epochs=1).predict("Warm.")
    with timed():
        wk.Parser.train(WORK / "train.conllu", dev=WORK / "dev.conllu", threads=THREADS).save(WORK / "parser.wk")


def udpipe_sentences(part):
    from ufal import udpipe

    reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText((WORK / f"{part}.conllu").read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        found.append(sentence)
    return found


def udpipe_training():
    """Without its tokeniser, which would take longer still."""
    from ufal import udpipe

    with timed():
        model = udpipe.Trainer.train("morphodita_parsito", *map(udpipe_sentences, ("train", "dev")), "none", "", "")
        (WORK / "parser.udpipe").write_bytes(model)


def scores_of(file):
    from udtools import udeval

    found = udeval.evaluate(*(udeval.load_conllu_file(str(name)) for name in (WORK / "test.conllu", file)))
    return {name: found[name].f1 for name in ("UPOS", "LAS")}


def warm_parser(name="parser"):
    import workings as wk

    model = wk.load(WORK / f"{name}.wk")
    model.predict(wk.read_treebank(WORK / "dev.conllu")[:WARMING_SENTENCES])
    return model


def our_parsing(name="parser"):
    import workings as wk

    model = warm_parser(name)
    with timed():
        parsed = model.predict(wk.read_treebank(WORK / "test.conllu"), threads=THREADS)
        output = "".join(sentence.conllu() for sentence in parsed)
    (WORK / "parsed.conllu").write_text(output, "utf-8")
    return scores_of(WORK / "parsed.conllu")


def warm_udpipe():
    from ufal import udpipe

    model, sentences = udpipe.Model.load(str(WORK / "parser.udpipe")), udpipe_sentences("dev")
    for number in range(WARMING_SENTENCES):
        model.tag(sentences[number], model.DEFAULT)
        model.parse(sentences[number], model.DEFAULT)
    return model


def udpipe_parsing():
    from ufal import udpipe

    model = warm_udpipe()
    with timed():
        text = (WORK / "test.conllu").read_text("utf-8")
        output = udpipe.Pipeline(model, "conllu", "", "", "conllu").process(text)
    (WORK / "parsed.conllu").write_text(output, "utf-8")
    return scores_of(WORK / "parsed.conllu")


def our_parsing_one_by_one():
    import workings as wk

    model, sentences = warm_parser(), wk.read_treebank(WORK / "test.conllu")
    with timed():
        parsed = [model.predict(sentence) for sentence in sentences]
    (WORK / "parsed.conllu").write_text("".join(sentence.conllu() for sentence in parsed), "utf-8")
    return scores_of(WORK / "parsed.conllu")


def udpipe_parsing_one_by_one():
    from ufal import udpipe

    model, held = warm_udpipe(), udpipe_sentences("test")
    sentences, writer = [held[number] for number in range(len(held))], udpipe.OutputFormat.newConlluOutputFormat()
    with timed():
        for sentence in sentences:
            model.tag(sentence, model.DEFAULT)
            model.parse(sentence, model.DEFAULT)
    (WORK / "parsed.conllu").write_text("".join(map(writer.writeSentence, sentences)), "utf-8")
    return scores_of(WORK / "parsed.conllu")


def prepare_our_parser():
    prepare_treebank()
    if not (WORK / "parser.wk").exists():
        our_training()


def prepare_parsers():
    """The job `parser-train` leaves both models behind."""
    prepare_our_parser()
    if not (WORK / "parser.udpipe").exists():
        udpipe_training()


def prepare_parsers_and_a_greedy_one():
    import workings as wk

    prepare_parsers()
    if not (WORK / "greedy-parser.wk").exists():
        wk.Parser.train(WORK / "train.conllu", dev=WORK / "dev.conllu", beam=1).save(WORK / "greedy-parser.wk")


def accuracies():
    import workings as wk

    rows, runs = [], [(wk.Tagger, ENGLISH, "hmm", {"algorithm": "hmm"})]
    runs += [(wk.Parser, ENGLISH, *entry) for entry in PARSERS.items()]
    for family, treebank, name, options in [
        *runs,
        *((wk.Parser, other, "default", {}) for other in (AFRIKAANS, "hu_szeged")),
    ]:
        model = family.train(path(treebank, "train"), dev=path(treebank, "dev"), threads=THREADS, **options)
        given, raw = (model.evaluate(path(treebank, "test"), raw=raw) for raw in (False, True))
        figures = [*(given.get(measure) for measure in ("upos", "feats", "lemma", "uas", "las")), raw.get("las")]
        rows.append((f"{treebank}, {name}", *(f"{100 * share:.1f}" if share else "" for share in figures)))
    return table(["", "UPOS", "Features", "Lemmas", "UAS", "LAS", "LAS from raw text"], rows)


def without_spaces():
    import workings as wk

    model, rows = wk.Parser.train(path(CHINESE, "train"), threads=THREADS), []
    for name, raw in {"From raw text": True, "From gold tokens": False}.items():
        found = model.evaluate(path(CHINESE, "test"), raw=raw)
        shares = (found.get(measure) for measure in ("token_f1", "sentence_f1", "upos", "uas", "las"))
        rows.append((name, *("" if share is None else f"{100 * share:.1f}" for share in shares)))
    return table(["", "Tokens", "Sentences", "UPOS", "UAS", "LAS"], rows)


@once
def prepare_parsers_with_vectors():
    import workings as wk

    vectors = wk.Vectors.train(shared("data/text/en.train.txt.gz"), window=2, threads=THREADS)
    for name, given in {"plain": None, "vectors": vectors}.items():
        model = wk.Parser.train(path(ENGLISH, "train"), dev=path(ENGLISH, "dev"), vectors=given, threads=THREADS)
        model.save(WORK / f"english-{name}.wk")


def english_parsing(name):
    import workings as wk

    model, sentences = wk.load(WORK / f"english-{name}.wk"), read(ENGLISH, "test")
    model.predict("Warm up.")
    with timed():
        model.predict(sentences, threads=THREADS)
    given, raw = (model.evaluate(sentences, raw=raw) for raw in (False, True))
    return {"UPOS": given.upos, "UAS": given.uas, "LAS": given.las, "LAS from raw text": raw.las}


def boundary_scores(split, lines):
    """Lines that end as a sentence does are joined in fives, and the ends inside each five are to be found."""

    def inner_ends(sentences):
        return set(accumulate(len("".join(sentence.split())) for sentence in sentences[:-1]))

    closed = [line for line in lines if re.search(r"[.?!][\"'”’]*$", line)]
    right = expected = given = 0
    for first in range(0, len(closed), 5):
        five = closed[first : first + 5]
        gold, found = inner_ends(five), inner_ends(split(" ".join(five)))
        right, expected, given = right + len(gold & found), expected + len(gold), given + len(found)
    return right / given, right / expected, 2 * right / (expected + given)


def sentence_ends():
    import workings as wk

    tagger = wk.Tagger.train(path(ENGLISH, "train"), dev=path(ENGLISH, "dev"), threads=THREADS)
    lines, rows = shared("data/parallel/test/en.txt").read_text("utf-8").splitlines(), []
    for name, splitter in {"`wk.sentences`": wk.sentences, "en_ewt's tagger": tagger.predict}.items():

        def split(text, splitter=splitter):
            return [sentence.text for sentence in splitter(text)]

        cut = sum(len(split(line)) > 1 for line in lines)
        rows.append((name, *(f"{score:.3f}" for score in boundary_scores(split, lines)), cut))
    return table(["", "Precision", "Recall", "F1", "Lines cut"], rows)


JOBS = {
    "tag": Race(
        "Tag with UPOS",
        f"the English Web Treebank's test set, {TAGGING_PASSES} times",
        [
            *on_one_and_two_threads(our_tagging),
            Side("CRFsuite, its features made beforehand", crf_tagging, threads=1, packages=("python-crfsuite",)),
        ],
        repeats=3,
        setup=prepare_taggers,
    ),
    "parser-train": Race(
        "Train a tagger and a parser",
        f"the first {FIRST_SENTENCES['train']} sentences of an Afrikaans treebank",
        [
            *on_one_and_two_threads(our_training),
            Side("UDPipe", udpipe_training, threads=1, packages=UDPIPE),
        ],
        setup=prepare_treebank,
    ),
    "parse": Race(
        "Tag and parse with those small models",
        "the Afrikaans test set, as CoNLL-U",
        [
            *on_one_and_two_threads(our_parsing),
            Side("workings, trained with `--beam 1`", our_parsing, ("greedy-parser",), threads=1),
            Side("UDPipe", udpipe_parsing, threads=1, packages=UDPIPE),
        ],
        repeats=3,
        setup=prepare_parsers_and_a_greedy_one,
    ),
    "parse-one": Race(
        "Tag and parse, a call for each sentence",
        "the Afrikaans test set, read beforehand",
        [
            Side("workings", our_parsing_one_by_one, threads=1),
            Side("UDPipe", udpipe_parsing_one_by_one, threads=1, packages=UDPIPE),
        ],
        repeats=3,
        setup=prepare_parsers,
    ),
    "parser-accuracy": Study("Test scores, %", "three whole treebanks of Universal Dependencies", accuracies),
    "parser-chinese": Study("Test scores on Chinese, F1 in %", "500 sentences of zh_gsdsimp", without_spaces),
    "parser-vectors": Race(
        "Tag and parse, with and without word vectors",
        "the English Web Treebank's test set, and vectors from 21 million words of Wikipedia",
        [
            Side("workings", english_parsing, ("plain",), threads=1),
            Side("workings, `--vectors`", english_parsing, ("vectors",), threads=1),
        ],
        repeats=3,
        setup=prepare_parsers_with_vectors,
    ),
    "sentences": Study("Find the ends of sentences", "990 lines of English news", sentence_ends),
}
