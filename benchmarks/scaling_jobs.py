"""Larger corpora, less memory, and a cluster."""

import json
import shutil
import subprocess
from itertools import islice

import numpy as np
from harness import THREADS, WORK, Race, Side, Study, once, race, table, timed
from inputs import ENGLISH, SAMPLE, TOKENIZED, WIKIPEDIA, read_lines
from lm_jobs import KENLM, prepare_filtering, train

TENFOLD, SHARDS, KEPT = WORK / "tenfold.txt", WORK / "shards", WORK / "kept"
CAP = "500MB"


@once
def prepare_tenfold():
    """Ten copies of en.train. In each new one, some rare words get a prefix and some neighbours change places.

    As many words change as makes the vocabulary grow with the square root of the length, as Heaps's law has it. The
    swaps make new n-grams, which mere copies would not.
    """
    numbers, random = {}, np.random.default_rng(0)
    with ENGLISH.open(encoding="utf-8") as lines:
        ids = np.fromiter((numbers.setdefault(w, len(numbers)) for line in lines for w in [*line.split(), "\n"]), int)
    words, rare = np.array(list(numbers), object), np.flatnonzero(np.bincount(ids) <= 3)
    with TENFOLD.open("wb") as file:
        file.write(ENGLISH.read_bytes())
        for copy in range(2, 11):
            renamed = random.choice(rare, int(len(words) * (copy**0.5 - (copy - 1) ** 0.5)), replace=False)
            spelled, order = words.copy(), ids.copy()
            spelled[renamed] = ["xqzjkvwyb"[copy - 2] + word for word in words[renamed]]
            lefts = 2 * np.flatnonzero(random.random(len(ids) // 2 - 1) < 0.25) + copy % 2
            lefts = lefts[(ids[lefts] != numbers["\n"]) & (ids[lefts + 1] != numbers["\n"])]
            order[lefts], order[lefts + 1] = ids[lefts + 1], ids[lefts]
            file.write(" ".join(spelled[order]).replace(" \n ", "\n").replace(" \n", "\n").encode())


def prepare_tenfold_jobs():
    prepare_filtering()
    prepare_tenfold()


def our_job(name, corpus):
    import workings as wk

    def work(data):
        if name == "filter":
            return {
                "size": sum(
                    list(model.filter(data, WORK / "kept.txt", by="perplexity", max=200, threads=THREADS).values())[:2]
                )
            }
        kind, options = {
            "tokenizer": (wk.Tokenizer, {"vocab_size": 32_000}),
            "lm": (wk.NgramModel, {"order": 5}),
            "vectors": (wk.Vectors, {"dim": 100, "epochs": 1, "min_count": 5, "subsample": 1e-4}),
        }[name]
        trained = kind.train(data, threads=THREADS, **options)
        trained.save(WORK / "scaled.wk")
        return {"size": int(np.sum(next(iter(trained.sizes().values()))))}

    model = wk.load(WORK / "filter.wk") if name == "filter" else None
    work(SAMPLE * 10)
    with timed():
        figures = work(corpus)
    for output in ("scaled.wk", "kept.txt"):
        (WORK / output).unlink(missing_ok=True)
    return figures


def tenfold():
    rows = []
    for name in ("tokenizer", "lm", "vectors", "filter"):
        small, large = race([Side(name, our_job, (name, str(corpus))) for corpus in (ENGLISH, TENFOLD)], repeats=1)
        times = f"{small['seconds']:.3g}", f"{large['seconds']:.3g}", f"{large['seconds'] / small['seconds']:.1f}"
        peaks = f"{small['peak_mb']:,.0f} / {large['peak_mb']:,.0f}"
        sizes = f"{small['figures']['size']:,.0f} / {large['figures']['size']:,.0f}"
        rows.append((name, *times, peaks, sizes))
    columns = ["", "en.train (s)", "Ten times (s)", "Ratio", "Peak (MB)", "Tokens, n-grams, words or documents"]
    return table(columns, rows)


def our_capped_training():
    import workings as wk

    train(SAMPLE)
    with timed(), wk.resources(CAP, WORK):
        train(TOKENIZED).save(WORK / "capped.wk")
    (WORK / "capped.wk").unlink()


def kenlm_capped_training():
    arpa, binary = WORK / "all.arpa", WORK / "all.probing"
    with timed():
        subprocess.run(["lmplz", "-o", "5", "-S", "500M", "-T", WORK, "--text", TOKENIZED, "--arpa", arpa], check=True)
        subprocess.run(["build_binary", arpa, binary], check=True)


@once
def prepare_shards():
    prepare_filtering()
    SHARDS.mkdir(exist_ok=True)
    lines = read_lines(ENGLISH)
    for number in range(16):
        records = (json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in islice(lines, number, None, 16))
        (SHARDS / f"{number:02}.jsonl").write_text("".join(records), "utf-8")


def filter_shards(**where):
    import workings as wk

    shutil.rmtree(KEPT, ignore_errors=True)
    wk.run_shards("filter", WORK / "filter.wk", SHARDS / "0[0-3].jsonl", KEPT, by="perplexity", max=100, **where)
    shutil.rmtree(KEPT)
    with timed():
        return {
            "Kept": wk.run_shards("filter", WORK / "filter.wk", SHARDS, KEPT, by="perplexity", max=200, **where).kept
        }


def our_local_filtering():
    return filter_shards(threads=THREADS)


def our_cluster_filtering():
    from distributed import LocalCluster

    with LocalCluster(n_workers=THREADS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        return filter_shards(scheduler=cluster.scheduler_address)


JOBS = {
    "tenfold": Study(
        "A corpus ten times as long", f"{WIKIPEDIA}, and ten altered copies of it", tenfold, prepare_tenfold_jobs
    ),
    "lm-capped": Race(
        f"Train a 5-gram model under `--memory {CAP}`, to each tool's own file",
        WIKIPEDIA,
        [
            Side("workings", our_capped_training),
            Side("`lmplz -S 500M` + `build_binary`", kenlm_capped_training, packages=KENLM),
        ],
    ),
    "cluster-filter": Race(
        "Filter by perplexity on a cluster",
        f"{WIKIPEDIA}, in 16 files of JSON Lines",
        [Side("two workers of one thread", our_cluster_filtering), Side("two local threads", our_local_filtering)],
        repeats=3,
        setup=prepare_shards,
    ),
}
