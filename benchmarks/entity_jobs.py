import gzip
import re
from functools import cache

from harness import THREADS, WORK, Race, Side, Study, on_one_and_two_threads, once, shared, table, timed

SETS = {"swa": "Swahili", "yor": "Yoruba", "wnut17": "WNUT 2017"}
CRFSUITE = ("python-crfsuite", "seqeval")
FEW_SENTENCES = 300
VECTORS = WORK / "entity-vectors.wk"


def path(name, part):
    return shared(f"data/spans/{name}/{part}.conll.gz")


def read(name, part):
    """Sentences of (word, tag), which both sides start from."""
    blocks = re.split(r"\n\s*\n", gzip.decompress(path(name, part).read_bytes()).decode().strip())
    return [[tuple(line.split()) for line in block.split("\n")] for block in blocks]


def words_of(sentences):
    return [[word for word, _ in sentence] for sentence in sentences]


def f1(tags, sentences):
    from seqeval.metrics import f1_score

    return float(f1_score([[tag for _, tag in sentence] for sentence in sentences], tags))


def shape(word):
    classes = ("X" if c.isupper() else "x" if c.islower() else "9" if c.isdigit() else c for c in word)
    return re.sub(r"(.)\1+", r"\1", "".join(classes))


def crf_features(words, shape_of):
    """Words and shapes two to each side, and affixes of up to four letters."""
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *map(shape_of, words), "</s>", "</s>"]
    return [
        [
            "bias",
            *[f"w{k}={lower[n + k]}" for k in range(5)],
            *[f"h{k}={shapes[n + k]}" for k in range(5)],
            *[f"p{k}={word[:k]}" for k in (1, 2, 3, 4)],
            *[f"s{k}={word[-k:]}" for k in (1, 2, 3, 4)],
        ]
        for n, word in enumerate(lower[2:-2])
    ]


def train_crfsuite(sentences, model):
    import pycrfsuite

    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    shape_of = cache(shape)
    for words, sentence in zip(words_of(sentences), sentences, strict=True):
        trainer.append(crf_features(words, shape_of), [tag for _, tag in sentence])
    trainer.train(str(model))


def open_crfsuite(model):
    """Its function from sentences to tags. Like ours, it works out the shape of each distinct word once."""
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))

    def tag(sentences):
        shape_of = cache(shape)
        return [tagger.tag(crf_features(words, shape_of)) for words in sentences]

    return tag


def our_training():
    """Without a dev set, so it also trains the model that its calibration needs."""
    import workings as wk

    data = {name: read(name, "train") for name in SETS}
    wk.EntityRecognizer.train(data["swa"][:100])
    with timed():
        for name, sentences in data.items():
            wk.EntityRecognizer.train(sentences, threads=THREADS).save(WORK / f"entities-{name}.wk")


def crf_training():
    data = {name: read(name, "train") for name in SETS}
    with timed():
        for name, sentences in data.items():
            train_crfsuite(sentences, WORK / f"entities-{name}.crfsuite")


@once
def prepare_recognizers():
    our_training()
    crf_training()


def time_tagging(name, tag):
    sentences = read(name, "test")
    words = words_of(sentences)
    tag(words_of(read(name, "dev")))
    with timed():
        tags = tag(words)
    return f1(tags, sentences)


def our_tagging():
    """It also gives each span its probability, which CRFsuite is not asked for."""
    import workings as wk

    figures = {}
    for name, title in SETS.items():
        model = wk.load(WORK / f"entities-{name}.wk")
        figures[f"F1, {title}"] = time_tagging(name, lambda words, model=model: model.tag(words, threads=THREADS))
    return figures


def crf_tagging():
    taggers = {name: open_crfsuite(WORK / f"entities-{name}.crfsuite") for name in SETS}
    return {f"F1, {title}": time_tagging(name, taggers[name]) for name, title in SETS.items()}


@once
def prepare_vectors():
    import workings as wk

    wk.Vectors.train(shared("data/text/en.train.txt.gz"), window=2, threads=1).save(VECTORS)


def in_lower_case(sentences):
    return [[(word.lower(), tag) for word, tag in sentence] for sentence in sentences]


def miscalibration(model, sentences):
    import numpy as np
    from seqeval.metrics.sequence_labeling import get_entities

    from workings.algorithms.calibration import calibration_error

    probabilities, is_right = [], []
    for spans, sentence in zip(model.finder.find(words_of(sentences)), sentences, strict=True):
        gold = get_entities([tag for _, tag in sentence])
        probabilities += [span.probability for span in spans]
        is_right += [(span.label, span.first, span.end - 1) in gold for span in spans]
    return calibration_error(np.array(probabilities), np.array(is_right))


def accuracy_row(title, train, dev, test, vectors=None):
    import workings as wk

    words, scores = words_of(test), []
    if vectors:
        scores.append("")
    else:
        train_crfsuite(train, WORK / "entities-study.crfsuite")
        scores.append(f"{100 * f1(open_crfsuite(WORK / 'entities-study.crfsuite')(words), test):.1f}")
    models = [wk.EntityRecognizer.train(train, dev=given, vectors=vectors) for given in (None, dev)]
    scores += [f"{100 * f1(model.tag(words), test):.1f}" for model in models]
    return [title, *scores, *(f"{miscalibration(model, test):.3f}" for model in models)]


def accuracy():
    rows = []
    for name, title in SETS.items():
        train, dev, test = (read(name, part) for part in ("train", "dev", "test"))
        rows.append(accuracy_row(title, train, dev, test))
        if name == "wnut17":
            rows.append(accuracy_row(f"{title}, with `--vectors`", train, dev, test, VECTORS))
        else:
            rows.append(accuracy_row(f"{title}, in lower case", *map(in_lower_case, (train, dev, test))))
            rows.append(accuracy_row(f"{title}, from {FEW_SENTENCES} sentences", train[:FEW_SENTENCES], dev, test))
    return table(["", "CRFsuite", "workings", "with `--dev`", "Calibration error", "with `--dev`"], rows)


JOBS = {
    "entities-accuracy": Study(
        "Span F1 by seqeval, %",
        "the test sets of MasakhaNER and WNUT 2017; skip-gram vectors of the English corpus, with a window of 2",
        accuracy,
        setup=prepare_vectors,
        packages=CRFSUITE,
    ),
    "entities-train": Race(
        "Train three entity recognisers",
        "the training sets of Swahili, Yoruba and WNUT 2017, as words and tags",
        [*on_one_and_two_threads(our_training), Side("CRFsuite", crf_training, threads=1, packages=CRFSUITE)],
        repeats=3,
    ),
    "entities-tag": Race(
        "Tag names, features included",
        "their test sets, as words",
        [*on_one_and_two_threads(our_tagging), Side("CRFsuite", crf_tagging, threads=1, packages=CRFSUITE)],
        repeats=5,
        setup=prepare_recognizers,
    ),
}
