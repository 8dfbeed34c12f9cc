"""One Python call for each sentence or word, against the `kenlm` module. `build_binary` must be on the PATH.

Both sides hold the same 5-gram model, and meet each held-out sentence once. Ours gets it as it was written wherever its
model splits text itself; kenlm always gets it split already. All scorers get split words, a few of which, such as `l'`,
our own models split again.
"""

import gzip
import subprocess

from harness import WORK, Race, Side, once, shared, timed
from inputs import ENGLISH, ENGLISH_TEST, read_lines
from lm_jobs import KENLM

TRAINING_BYTES = 10_000_000
WARM_UP = "A first call loads the compiled kernels , d\u0301 ."


def path(language, suffix):
    return WORK / f"calls-{language}.{suffix}"


def texts_of(language):
    """The lines to train on, and those to score."""
    if language == "en":
        with ENGLISH.open(encoding="utf-8") as file:
            return file.readlines(TRAINING_BYTES), read_lines(ENGLISH_TEST)
    training = gzip.decompress(shared(f"data/parallel/train/{language}.txt.gz").read_bytes()).decode().split("\n")
    return training, read_lines(shared(f"data/parallel/test/{language}.txt"))


@once
def prepare_models():
    import workings as wk

    for language in ("en", "ru"):
        training, held_out = texts_of(language)
        model = wk.NgramModel.train(training, order=5)
        model.save(path(language, "wk"))
        model.export(path(language, "arpa"))
        subprocess.run(["build_binary", path(language, "arpa"), path(language, "probing")], check=True)
        sentences = [sentence.text for line in held_out for sentence in wk.sentences(line)]
        path(language, "written").write_text("".join(f"{sentence}\n" for sentence in sentences), "utf-8")
        path(language, "split").write_text("".join(f"{' '.join(model.split(s))}\n" for s in sentences), "utf-8")


def opened(language, suffix):
    """A file is read through once, as kenlm does when it opens one."""
    import workings as wk

    model = wk.load(path(language, suffix))
    model.fingerprint()
    return model


def our_sentences(language, suffix):
    model = opened(language, suffix)
    sentences = read_lines(path(language, "split" if suffix == "probing" else "written"))
    model.score(WARM_UP)
    with timed():
        total = sum([model.score(sentence).log10_probability for sentence in sentences])
    return {"Calls": len(sentences), "log10 probability": total}


def kenlm_sentences(language):
    import kenlm

    model, sentences = kenlm.Model(str(path(language, "probing"))), read_lines(path(language, "split"))
    with timed():
        total = sum([model.score(sentence) for sentence in sentences])
    return {"Calls": len(sentences), "log10 probability": total}


def words_of(language):
    return [line.split() for line in read_lines(path(language, "split"))]


def our_words(suffix):
    scorer, sentences, total = opened("en", suffix).scorer(), words_of("en"), 0.0
    scorer.score(scorer.start(), WARM_UP)
    with timed():
        for words in sentences:
            state = scorer.start()
            for word in words:
                log, state = scorer.score(state, word)
                total += log
    return {"Calls": sum(map(len, sentences)), "log10 probability": total}


def kenlm_words():
    import kenlm

    model, sentences, total = kenlm.Model(str(path("en", "probing"))), words_of("en"), 0.0
    state, after = kenlm.State(), kenlm.State()
    with timed():
        for words in sentences:
            model.BeginSentenceWrite(state)
            for word in words:
                total += model.BaseScore(state, word, after)
                state, after = after, state
    return {"Calls": sum(map(len, sentences)), "log10 probability": total}


OUR_MODELS = {"workings": "wk", "workings, from ARPA": "arpa", "workings, KenLM's file": "probing"}


def sentence_race(language, data):
    ours = [Side(name, our_sentences, (language, suffix), threads=1) for name, suffix in OUR_MODELS.items()]
    peer = Side("kenlm's `Model.score`, probing", kenlm_sentences, (language,), threads=1, packages=KENLM)
    return Race("Score a sentence in each call", data, [*ours, peer], repeats=5, setup=prepare_models)


JOBS = {
    "lm-sentence": sentence_race("en", "held-out Wikipedia, with a 5-gram model of 10 MB"),
    "lm-sentence-ru": sentence_race("ru", "held-out Russian, with a 5-gram model of the parallel text"),
    "lm-word": Race(
        "Score a word after a state in each call",
        "held-out Wikipedia, with a 5-gram model of 10 MB",
        [
            *(Side(name, our_words, (suffix,), threads=1) for name, suffix in OUR_MODELS.items()),
            Side("kenlm's `BaseScore`, probing", kenlm_words, threads=1, packages=KENLM),
        ],
        repeats=5,
        setup=prepare_models,
    ),
}
