"""Word vectors asked for one word at a time. No word is asked for twice in the same way."""

import random
import time
from collections import deque
from itertools import starmap

from harness import WORK, Race, Side, once
from inputs import MULTILINGUAL, read_lines

PLAIN, EXPORTED, SUBWORDS = WORK / "asked.wk", WORK / "asked.bin", WORK / "asked-subwords.bin"
WORDS = WORK / "asked.txt"
DATA = "vectors of 13 MB in 14 languages"
ASKED, NEIGHBORS_ASKED = 30_000, 100


@once
def prepare():
    """How well the vectors were trained has no effect on the time of a call."""
    import workings as wk

    plain = wk.Vectors.train(MULTILINGUAL, dim=200, window=1, epochs=1, min_count=2, refine=False)
    plain.save(PLAIN)
    plain.export(EXPORTED)
    WORDS.write_text("".join(f"{word}\n" for word in plain.words), "utf-8")
    wk.Vectors.train(MULTILINGUAL, char_ngrams=(3, 6), dim=100, window=1, epochs=1, min_count=2).export(SUBWORDS)


def drawn(count, seed, ending=""):
    """Each word is a new string, whose hash is still to be taken."""
    return [word + ending for word in random.Random(seed).sample(read_lines(WORDS), count)]


def microseconds_each(call, *columns):
    """The first call is left out, as it loads kernels and lists the vocabulary."""
    first, *others = zip(*columns, strict=True)
    call(*first)
    start = time.perf_counter()
    deque(starmap(call, others), maxlen=0)
    return (time.perf_counter() - start) / len(others) * 1e6


def single_calls(load, neighbors, *, has_subwords):
    """`seconds` is the time of the calls for vectors and cosines."""
    start = time.perf_counter()
    vectors = load()
    vectors["the"]
    figures = {
        "Load and first call (s)": time.perf_counter() - start,
        "Vector (µs)": microseconds_each(vectors.__getitem__, drawn(ASKED, 0)),
        "Cosine (µs)": microseconds_each(vectors.similarity, drawn(ASKED, 1), drawn(ASKED, 2)),
    }
    if has_subwords:
        figures["Unseen word (µs)"] = microseconds_each(vectors.__getitem__, drawn(ASKED, 3, "qz"))
    else:
        figures["`in` (µs)"] = microseconds_each(vectors.__contains__, drawn(ASKED, 3))
    figures["Neighbours (µs)"] = microseconds_each(getattr(vectors, neighbors), drawn(NEIGHBORS_ASKED, 4))
    return figures | {"seconds": (figures["Vector (µs)"] + figures["Cosine (µs)"]) * ASKED / 1e6}


def our_calls(name):
    import workings as wk

    wk.Vectors.from_vectors({"a": [1]})  # imports are not timed on either side
    return single_calls(lambda: wk.load(WORK / name), "neighbors", has_subwords=name == SUBWORDS.name)


def gensim_calls():
    from gensim.models import KeyedVectors

    def load():
        return KeyedVectors.load_word2vec_format(EXPORTED, binary=True)

    return single_calls(load, "most_similar", has_subwords=False)


def gensim_subword_calls():
    from gensim.models.fasttext import load_facebook_vectors

    return single_calls(lambda: load_facebook_vectors(str(SUBWORDS)), "most_similar", has_subwords=True)


JOBS = {
    "vector-calls": Race(
        "Ask for one word's vector, or one cosine, at a time",
        DATA,
        [
            Side("workings", our_calls, (PLAIN.name,), threads=1),
            Side("workings, from word2vec's binary", our_calls, (EXPORTED.name,), threads=1),
            Side("gensim", gensim_calls, threads=1, packages=("gensim",)),
        ],
        repeats=3,
        setup=prepare,
    ),
    "subword-calls": Race(
        "Ask a fastText model for one word's vector, or one cosine, at a time",
        DATA,
        [
            Side("workings", our_calls, (SUBWORDS.name,), threads=1),
            Side("gensim", gensim_subword_calls, threads=1, packages=("gensim",)),
        ],
        setup=prepare,
    ),
}
