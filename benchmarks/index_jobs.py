"""An index of en.train in GPT-2's tokens, beside tokengrams."""

import statistics
import time

import numpy as np
from harness import THREADS, WORK, Race, Side, Study, once, race, table, timed
from inputs import ENGLISH, SAMPLE, WIKIPEDIA, from_hub
from scaling_jobs import TENFOLD, prepare_tenfold

IDS, INDEX, TABLE, REPEATED = WORK / "en.gpt2.u16", WORK / "en.index.wk", WORK / "en.gpt2.idx", WORK / "repeated.txt"
DATA = f"{WIKIPEDIA}, in GPT-2's tokens"
TOKENGRAMS = ("tokengrams",)
PHRASES = ("the", "of the", "the United States", "in the * of", "walk*", "was born in")


def gpt2():
    import workings as wk

    return wk.load(from_hub("openai-community/gpt2"))


@once
def prepare_index():
    import tokengrams

    import workings as wk

    np.concatenate([ids.values for ids in gpt2().encode_corpus(ENGLISH)]).astype(np.uint16).tofile(IDS)
    tokengrams.MemmapIndex.build(str(IDS), str(TABLE))
    wk.Index.train(ENGLISH, tokenizer=gpt2()).save(INDEX)
    REPEATED.write_text(
        "The same line, of about as many tokens as make a million copies of it as long as the prose.\n" * 1_000_000
    )


def prepare_scaling():
    prepare_index()
    prepare_tenfold()


def our_building(corpus, memory=None):
    import workings as wk

    tokenizer, path = gpt2(), WORK / "built.wk"
    with ENGLISH.open(encoding="utf-8") as file:
        for sample in (SAMPLE, file.readlines(100_000)):
            wk.Index.train(sample, tokenizer=tokenizer).save(path)
    with timed(), wk.resources(memory, WORK):
        index = wk.Index.train(corpus, tokenizer=tokenizer, threads=THREADS)
        index.save(path)
    size, tokens = path.stat().st_size, index.sizes()["tokens"]
    path.unlink()
    return {"Million tokens": tokens / 1e6, "Bytes a token": size / tokens}


def tokengrams_building():
    import tokengrams

    path = WORK / "built.idx"
    with timed():
        tokengrams.MemmapIndex.build(str(IDS), str(path))
    size, tokens = path.stat().st_size + IDS.stat().st_size, IDS.stat().st_size // 2
    path.unlink()
    return {"Million tokens": tokens / 1e6, "Bytes a token": size / tokens}


def five_grams():
    """Drawn from within lines, as we count nothing across a line's end."""
    random, found = np.random.default_rng(0), []
    for ids in gpt2().encode_corpus(ENGLISH):
        starts = random.integers(len(ids.values), size=5000)
        starts = starts[starts + 5 <= ids.offsets[np.searchsorted(ids.offsets, starts, "right")]]
        found += ids.values[starts[:, None] + np.arange(5)].tolist()
    return found


def our_counting():
    import workings as wk

    index, phrases = wk.load(INDEX), five_grams()
    index.count(phrases[:1000])
    with timed():
        counts = index.count(phrases)
    return {"Phrases": len(counts), "Mean count": np.mean(counts)}


def tokengrams_counting():
    import tokengrams

    index, phrases = tokengrams.MemmapIndex(str(IDS), str(TABLE)), five_grams()
    index.is_sorted()  # fetches its pages, as opening does ours
    with timed():
        counts = [index.count(phrase) for phrase in phrases]
    return {"Phrases": len(counts), "Mean count": np.mean(counts)}


def concordances():
    import workings as wk

    def milliseconds(phrase, **options):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            index.search(phrase, **options)
            times.append(time.perf_counter() - start)
        return f"{1000 * statistics.median(times):.1f}"

    index = wk.load(INDEX)
    index.search("a first * loads kernel*", sort="left")
    rows = [(f"`{p}`", f"{index.count(p):,}", milliseconds(p), milliseconds(p, sort="left")) for p in PHRASES]
    return table(["Phrase", "Hits", "In order (ms)", "Sorted by the left (ms)"], rows)


def scaling():
    corpora = {"en.train": ENGLISH, "Ten altered copies": TENFOLD, "One line, a million times": REPEATED}
    runs = race([Side(name, our_building, (str(corpus), "2GB")) for name, corpus in corpora.items()], repeats=1)
    rows = [
        (
            run["name"],
            f"{run['figures']['Million tokens']:.1f}",
            f"{run['seconds']:.3g}",
            f"{run['seconds'] / runs[0]['seconds']:.2g}",
            f"{run['peak_mb']:,.0f}",
        )
        for run in runs
    ]
    return table(["", "Million tokens", "Seconds", "Time ÷ en.train's", "Peak MB"], rows)


JOBS = {
    "index-build": Race(
        "Build an index and write it",
        DATA,
        [
            Side("workings, from raw text", our_building, (str(ENGLISH),)),
            Side("tokengrams, from ready ids", tokengrams_building, packages=TOKENGRAMS),
        ],
        repeats=3,
        setup=prepare_index,
    ),
    "index-count": Race(
        "Count 5-grams of the corpus, given as lists of ids",
        DATA,
        [
            Side("workings, in a batch", our_counting, threads=1),
            Side("tokengrams, in a loop", tokengrams_counting, threads=1, packages=TOKENGRAMS),
        ],
        repeats=3,
        setup=prepare_index,
    ),
    "index-search": Study("A concordance from an open index", DATA, concordances, prepare_index),
    "index-scaling": Study("Build an index under `--memory 2GB`", DATA, scaling, prepare_scaling),
}
