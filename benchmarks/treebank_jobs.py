import gzip
import re
from itertools import accumulate

from harness import THREADS, WORK, Job, Side, Study, markdown, shared, timed

AFRIKAANS, ENGLISH = "af_afribooms", "en_ewt"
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
    model.tag(["warm"])
    with timed():
        tags = model.tag([sentence.words for sentence in sentences], threads=THREADS)
    return accuracy(tags, sentences)


def crf_tagging():
    import pycrfsuite

    model, sentences = pycrfsuite.Tagger(), read(ENGLISH, "test")
    model.open(str(WORK / "tagger.crfsuite"))
    with timed():
        tags = [model.tag(list(crf_features(sentence.words))) for sentence in sentences]
    return accuracy(tags, sentences)


def our_training():
    import workings as wk

    wk.Parser.train(read(AFRIKAANS, "dev")[:60], epochs=1).predict("Warm.")
    with timed():
        wk.Parser.train(path(AFRIKAANS, "train"), dev=path(AFRIKAANS, "dev"), threads=THREADS).save(WORK / "parser.wk")


def udpipe_training():
    """Without its tokeniser, which would take longer still."""
    from ufal import udpipe

    def sentences(part):
        reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(gzip.decompress(path(AFRIKAANS, part).read_bytes()).decode())
        while reader.nextSentence(sentence := udpipe.Sentence()):
            found.append(sentence)
        return found

    with timed():
        model = udpipe.Trainer.train("morphodita_parsito", sentences("train"), sentences("dev"), "none", "", "")
    (WORK / "parser.udpipe").write_bytes(model)


def scores_of(file):
    from udtools import udeval

    (WORK / "gold.conllu").write_bytes(gzip.decompress(path(AFRIKAANS, "test").read_bytes()))
    found = udeval.evaluate(*(udeval.load_conllu_file(str(name)) for name in (WORK / "gold.conllu", file)))
    return {name: found[name].f1 for name in ("UPOS", "LAS")}


def our_parsing(threads):
    import workings as wk

    model = wk.load(WORK / "parser.wk")
    model.predict("Opwarming.")
    with timed():
        output = "".join(sentence.conllu() for sentence in model.predict(read(AFRIKAANS, "test"), threads=threads))
    (WORK / "parsed.conllu").write_text(output, "utf-8")
    return scores_of(WORK / "parsed.conllu")


def udpipe_parsing():
    from ufal import udpipe

    model, text = udpipe.Model.load(str(WORK / "parser.udpipe")), gzip.decompress(path(AFRIKAANS, "test").read_bytes())
    with timed():
        output = udpipe.Pipeline(model, "conllu", "", "", "conllu").process(text.decode())
    (WORK / "parsed.conllu").write_text(output, "utf-8")
    return scores_of(WORK / "parsed.conllu")


def prepare_parsers():
    our_training()
    if not (WORK / "parser.udpipe").exists():
        udpipe_training()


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
    return markdown("Test scores, %", ["", "UPOS", "Features", "Lemmas", "UAS", "LAS", "LAS from raw text"], rows)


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
    return markdown("Sentence ends in English news", ["", "Precision", "Recall", "F1", "Lines cut"], rows)


JOBS = {
    "tag": Job(
        "Tag en_ewt's test set with UPOS",
        [Side("workings", our_tagging), Side("CRFsuite", crf_tagging)],
        5,
        prepare_taggers,
    ),
    "parser-train": Job(
        "Train a pipeline on af_afribooms", [Side("workings", our_training), Side("UDPipe", udpipe_training)], 1
    ),
    "parse": Job(
        "Tag and parse its test set, from CoNLL-U to CoNLL-U",
        [
            Side("workings, one thread", our_parsing, (1,)),
            Side("workings, two threads", our_parsing, (2,)),
            Side("UDPipe", udpipe_parsing),
        ],
        3,
        prepare_parsers,
    ),
    "parser-accuracy": Study(accuracies),
    "sentences": Study(sentence_ends),
}
