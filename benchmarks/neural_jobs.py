import time
from functools import partial

import numpy as np
from harness import THREADS, WORK, Study, shared, table
from inputs import ENGLISH, ENGLISH_TEST, read_lines
from vector_jobs import prepare_default

SLICE_LINES, DEV_LINES = 24_000, 300


def classifiers(runs):
    import workings as wk

    rows, (train, dev, test) = [], (shared(f"data/classify/sst2/{part}.tsv") for part in ("train", "dev", "test"))
    for name, options in runs.items():
        start, model = (
            time.perf_counter(),
            wk.Classifier.train(train, algorithm=name, dev=dev, threads=THREADS, **options),
        )
        rows.append((name, f"{time.perf_counter() - start:.0f}", f"{100 * model.evaluate(test).accuracy:.1f}"))
    return table(["", "Training (s)", "Test accuracy, %"], rows)


def language_models():
    import workings as wk

    lines, test = read_lines(ENGLISH)[: SLICE_LINES + DEV_LINES], read_lines(ENGLISH_TEST)
    train, dev, start = lines[:SLICE_LINES], lines[SLICE_LINES:], time.perf_counter()
    network = wk.LanguageModel.train(train, algorithm="transformer", dev=dev, threads=THREADS)
    seconds, counts = time.perf_counter() - start, wk.NgramModel.train(train, tokenizer=network.tokenizer, order=5)
    tuning, judged = (
        np.array([model.token_probabilities(text) for model in (network, counts)]) for text in (dev, test)
    )
    share = max(np.arange(0.05, 1, 0.05), key=lambda share: np.log([share, 1 - share] @ tuning).sum())
    size, mixes = (
        sum(len(line.encode()) + 1 for line in test),
        {"Transformer": 1, "Kneser–Ney, order 5": 0, f"mixed, {share:.2f} on the Transformer": share},
    )
    rows = [(name, f"{-np.log2([part, 1 - part] @ judged).sum() / size:.3f}") for name, part in mixes.items()]
    rows[0] += (f"{network.sizes()['parameters']:,}", f"{seconds:.0f}")
    rows[1:] = [(*row, "", "") for row in rows[1:]]
    return table(["", "Bits per byte on en.test", "Parameters", "Training (s)"], rows)


JOBS = {
    "networks": Study(
        "Train networks from our default vectors",
        "SST-2, stopping early on its dev set",
        partial(classifiers, {name: {"vectors": WORK / "default.wk"} for name in ("dan", "rnn", "transformer")}),
        prepare_default,
        packages=("torch",),
    ),
    "bert": Study(
        "Fine-tune DistilBERT",
        "SST-2, stopping early on its dev set",
        partial(classifiers, {"bert": {"base": "hf:distilbert/distilbert-base-uncased"}}),
        packages=("torch", "transformers"),
    ),
    "transformer-lm": Study(
        "A Transformer and an n-gram model over one tokeniser",
        "12 MB of Wikipedia",
        language_models,
        packages=("torch",),
    ),
}
