"""KenLM's programs, `lmplz`, `build_binary` and `query`, must be on the PATH."""

import json
import re
import subprocess
import time

from harness import THREADS, WORK, Race, Side, Study, on_one_and_two_threads, once, table, timed
from inputs import ENGLISH, SAMPLE, SEEN, TOKENIZED, UNSEEN, WIKIPEDIA, read_lines

KENLM = ("kenlm",)


def megabytes(path):
    return path.stat().st_size / 1e6


def train(corpus):
    import workings as wk

    return wk.NgramModel.train(corpus, order=5, tokenizer="whitespace", threads=THREADS)


def lmplz(corpus, arpa):
    subprocess.run(["lmplz", "-o", "5", "-S", "4G", "-T", WORK, "--text", corpus, "--arpa", arpa], check=True)


def our_training():
    train(SAMPLE)
    with timed():
        train(TOKENIZED).save(WORK / "lm.wk")
    return {"File (MB)": megabytes(WORK / "lm.wk")}


def kenlm_training():
    start = time.perf_counter()
    with timed():
        lmplz(TOKENIZED, WORK / "all.arpa")
        counting = time.perf_counter() - start
        subprocess.run(["build_binary", WORK / "all.arpa", WORK / "all.probing"], check=True)
    if not (WORK / "all.trie").exists():
        subprocess.run(["build_binary", "-T", WORK, "trie", WORK / "all.arpa", WORK / "all.trie"], check=True)
    sizes = {"File (MB)": megabytes(WORK / "all.probing"), "As a trie (MB)": megabytes(WORK / "all.trie")}
    return {"`lmplz` alone (s)": counting, **sizes}


@once
def prepare_model():
    train(TOKENIZED).save(WORK / "all.wk")


@once
def prepare_arpa():
    lmplz(TOKENIZED, WORK / "input.arpa")


def our_arpa_writing():
    train(SAMPLE).export(WORK / "ours.arpa")
    with timed():
        train(TOKENIZED).export(WORK / "ours.arpa", threads=THREADS)
    (WORK / "ours.arpa").unlink()


def lmplz_writing():
    with timed():
        lmplz(TOKENIZED, WORK / "peer.arpa")
    (WORK / "peer.arpa").unlink()


def our_arpa_reading():
    import workings as wk

    train(SAMPLE).export(WORK / "small.arpa")
    wk.load(WORK / "small.arpa")
    with timed():
        wk.NgramModel.from_arpa(WORK / "input.arpa", threads=THREADS).save(WORK / "from-arpa.wk")


def build_binary_reading():
    with timed():
        subprocess.run(["build_binary", WORK / "input.arpa", WORK / "all.probing"], check=True)


def our_opening_and_sampling():
    """No peer samples, so these are plain rates."""
    import workings as wk

    train(SAMPLE).generate()
    rows = []
    for verify in (True, False):
        start = time.perf_counter()
        model = wk.load(WORK / "all.wk", verify=verify)
        seconds = time.perf_counter() - start
        rate = f" ({megabytes(WORK / 'all.wk') / seconds / 1000:.1f} GB/s)" if verify else ""
        rows.append((f"Open, `verify={verify}`", f"{seconds:.3f} s{rate}"))
    for decoding in ({}, {"temperature": 0.8}, {"top_k": 40}, {"top_p": 0.9}):
        model, start = wk.load(WORK / "all.wk"), time.perf_counter()
        tokens = sum(len(text.split()) for text in model.generate(samples=100, **decoding))
        name = "".join(f", `{name}={value}`" for name, value in decoding.items())
        rows.append((f"Sample 100 lines{name}", f"{tokens / (time.perf_counter() - start):,.0f} tokens/s"))
    return table(["", ""], rows)


@once
def prepare_filtering():
    """One tokeniser and one model, in each side's formats."""
    import workings as wk

    lines = read_lines(ENGLISH)
    seen, unseen = lines[: len(lines) * 4 // 5], lines[len(lines) * 4 // 5 :]
    tokenizer = wk.Tokenizer.train(seen, algorithm="sp-bpe", vocab_size=32_000)
    tokenizer.export(WORK / "filter.model")
    model = wk.NgramModel.train(seen, order=5, tokenizer=tokenizer)
    model.save(WORK / "filter.wk")
    model.export(WORK / "filter.arpa")
    subprocess.run(["build_binary", WORK / "filter.arpa", WORK / "filter.probing"], check=True)
    (WORK / "filter.arpa").unlink()
    records = (json.dumps({"id": number, "text": text}, ensure_ascii=False) for number, text in enumerate(unseen))
    (WORK / "documents.jsonl").write_text("\n".join(records) + "\n", "utf-8")


def our_filtering():
    import workings as wk

    model = wk.load(WORK / "filter.wk")
    model.score(SAMPLE)
    with timed():
        result = model.filter(WORK / "documents.jsonl", WORK / "kept.jsonl", by="perplexity", max=200, threads=THREADS)
    return {"Kept": result.kept}


def loop_filtering():
    import kenlm
    import sentencepiece

    pieces = sentencepiece.SentencePieceProcessor(str(WORK / "filter.model"))
    model, kept = kenlm.Model(str(WORK / "filter.probing")), 0
    with timed(), (WORK / "documents.jsonl").open("rb") as lines, (WORK / "peer.jsonl").open("w") as out:
        for record in map(json.loads, lines):
            record["perplexity"] = model.perplexity(" ".join(pieces.encode(record["text"], out_type=str)))
            if record["perplexity"] <= 200:
                kept += 1
                out.write(json.dumps(record) + "\n")
    return {"Kept": kept}


@once
def prepare_scoring():
    train(SEEN).save(WORK / "seen.wk")
    lmplz(SEEN, WORK / "seen.arpa")
    subprocess.run(["build_binary", WORK / "seen.arpa", WORK / "seen.probing"], check=True)
    (WORK / "seen.arpa").unlink()


def our_scoring():
    import workings as wk

    model = wk.load(WORK / "seen.wk")
    model.score(SAMPLE)
    with timed():
        result = model.evaluate(UNSEEN, threads=THREADS)
    return {"Perplexity": result.perplexity}


def kenlm_scoring():
    """The time of `query` on the text, less its time on no text, which is that of loading the model."""
    seconds = []
    for text in (b"", b"", UNSEEN.read_bytes()):
        start = time.perf_counter()
        done = subprocess.run(
            ["query", "-v", "summary", WORK / "seen.probing"], input=text, capture_output=True, check=True
        )
        seconds.append(time.perf_counter() - start)
    return {
        "seconds": seconds[2] - seconds[1],
        "Perplexity": float(re.search(rb"including OOVs:\s*(\S+)", done.stdout)[1]),
    }


JOBS = {
    "arpa-write": Race(
        "Train a 5-gram model, to an ARPA file",
        WIKIPEDIA,
        [Side("workings", our_arpa_writing), Side("KenLM's `lmplz`", lmplz_writing, packages=KENLM)],
    ),
    "lm-train": Race(
        "Train a 5-gram model, to each tool's own file",
        WIKIPEDIA,
        [Side("workings", our_training), Side("`lmplz` + `build_binary`", kenlm_training, packages=KENLM)],
    ),
    "arpa-read": Race(
        "Convert ARPA to each tool's own file",
        f"the 5-gram model of {WIKIPEDIA}",
        [
            *on_one_and_two_threads(our_arpa_reading),
            Side("`build_binary`, probing", build_binary_reading, threads=1, packages=KENLM),
        ],
        setup=prepare_arpa,
    ),
    "lm-score": Race(
        "Score text with a 5-gram model",
        "a held-out tenth of the Wikipedia text",
        [
            *on_one_and_two_threads(our_scoring),
            Side("KenLM's `query`, probing", kenlm_scoring, threads=1, packages=KENLM),
        ],
        repeats=5,
        setup=prepare_scoring,
    ),
    "lm-filter": Race(
        "Filter by perplexity",
        "22 MB of JSON Lines",
        [
            *on_one_and_two_threads(our_filtering),
            Side(
                "a Python loop over sentencepiece and kenlm",
                loop_filtering,
                threads=1,
                packages=("sentencepiece", "kenlm"),
            ),
        ],
        setup=prepare_filtering,
    ),
    "lm-sample": Study(
        "Open a model, and sample from it with empty caches",
        f"the 5-gram model of {WIKIPEDIA}",
        our_opening_and_sampling,
        setup=prepare_model,
    ),
}
