import time
from functools import partial

import numpy as np
from harness import THREADS, WORK, Study, markdown, shared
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
    return markdown("Networks on SST-2, stopped early on its dev set", ["", "Training (s)", "Test accuracy, %"], rows)


def language_models():
    import workings as wk

    lines, test = read_lines(ENGLISH)[: SLICE_LINES + DEV_LINES], read_lines(ENGLISH_TEST)
    train, dev, start = lines[:SLICE_LINES], lines[SLICE_LINES:], time.perf_counter()
    network = wk.LanguageModel.train(train, algorithm="transformer", dev=dev, threads=THREADS)
    seconds, counts = time.perf_counter() - start, wk.NgramModel.train(train, tokenizer=network.tokenizer, order=5)
    network.save(WORK / "transformer.wk")
    tuning, judged = (
        np.array([model.token_probabilities(text) for model in (network, counts)]) for text in (dev, test)
    )
    share = max(np.arange(0.05, 1, 0.05), key=lambda share: np.log([share, 1 - share] @ tuning).sum())
    size, mixes = (
        sum(len(line.encode()) + 1 for line in test),
        {"Transformer": 1, "Kneser–Ney, order 5": 0, f"mixed, {share:.2f} on the Transformer": share},
    )
    rows = [(name, f"{-np.log2([part, 1 - part] @ judged).sum() / size:.3f}") for name, part in mixes.items()]
    megabytes, parameters = network.card.data["bytes"] / 1e6, network.sizes()["parameters"]
    title = f"{megabytes:.0f} MB of en.train; {parameters:,} parameters in {seconds:.0f} s"
    return markdown(title, ["", "Bits per byte on en.test"], rows)


JOBS = {
    "networks": Study(
        partial(classifiers, {name: {"vectors": WORK / "default.wk"} for name in ("dan", "rnn", "transformer")}),
        prepare_default,
    ),
    "bert": Study(partial(classifiers, {"bert": {"base": "hf:distilbert/distilbert-base-uncased"}})),
    "transformer-lm": Study(language_models),
}
