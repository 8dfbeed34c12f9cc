import json
import math
import time

from harness import THREADS, WORK, Race, Side, Study, once, shared, table, timed

GRAMMARS = {
    "latent (default)": {},
    "`--parents 1 --horizontal 2 --split-tags`": {"parents": 1, "horizontal": 2, "split_tags": True},
    "`--algorithm plain`": {"algorithm": "plain"},
}
FILES = dict(zip(GRAMMARS, ("grammar.wk", "grammar-parents.wk", "grammar-plain.wk"), strict=True))
SHARE_RACED = 20  # every twentieth test tree


def path(part):
    return shared(f"data/trees/gum/{part}.ptb.gz")


def accuracies():
    import workings as wk

    rows = []
    for name, options in GRAMMARS.items():
        start, grammar = time.perf_counter(), wk.Grammar.train(path("train"), threads=THREADS, **options)
        middle, result = time.perf_counter(), grammar.evaluate(path("test"), threads=THREADS)
        shares = (f"{100 * share:.1f}" for share in (result.f1, result.exact_match, result.tag_accuracy))
        rows.append((name, *shares, result.pieced, f"{middle - start:.0f}", f"{time.perf_counter() - middle:.0f}"))
    return table(["", "F1", "Exact", "Tags", "Pieced", "Training (s)", "Parsing (s)"], rows)


@once
def prepare_default_grammar():
    import workings as wk

    wk.Grammar.train(path("train"), threads=THREADS).save(WORK / "grammar.wk")


def prepare_grammars():
    import workings as wk

    prepare_default_grammar()
    for name, options in GRAMMARS.items():
        if not (WORK / FILES[name]).exists():
            wk.Grammar.train(path("train"), threads=THREADS, **options).save(WORK / FILES[name])


def parsing(name):
    import workings as wk

    grammar, trees = wk.load(WORK / FILES[name]), wk.read_trees(path("test"))[::SHARE_RACED]
    grammar.parse(["Yes", ",", "Zorbs", "flurb", "."])
    with timed():
        scores = grammar.evaluate(trees, threads=THREADS)
    return {"F1": scores.f1}


@once
def prepare():
    """Ten test sentences of 5 to 10 known words that have a parse."""
    import workings as wk

    wk.Grammar.train(path("train"), algorithm="plain").export(WORK / "plain.pcfg")
    grammar, sentences = wk.load(WORK / "plain.pcfg"), (tree.words for tree in wk.read_trees(path("test")))
    (WORK / "short.json").write_text(
        json.dumps([w for w in sentences if 5 <= len(w) <= 10 and grammar.parse(w).tree][:10])
    )


def ours():
    import workings as wk

    grammar, sentences = wk.load(WORK / "plain.pcfg"), json.loads((WORK / "short.json").read_text())
    grammar.parse(["Yes", "."])
    with timed():
        logs = [grammar.parse(words).log10_probability for words in sentences]
    return {"−log10 of the best probabilities, × 10⁶": -1e6 * sum(logs)}


def viterbi_parser():
    import nltk

    parser = nltk.ViterbiParser(nltk.PCFG.fromstring((WORK / "plain.pcfg").read_text("utf-8")), max_time=None)
    with timed():
        logs = [math.log10(next(parser.parse(words)).prob()) for words in json.loads((WORK / "short.json").read_text())]
    return {"−log10 of the best probabilities, × 10⁶": -1e6 * sum(logs)}


JOBS = {
    "cky": Race(
        "Parse with GUM's plain grammar",
        "ten sentences of 5 to 10 words",
        [
            Side("workings", ours, threads=1),
            Side("NLTK's `ViterbiParser`", viterbi_parser, threads=1, packages=("nltk",)),
        ],
        setup=prepare,
    ),
    "grammar-parse": Race(
        "Parse with each kind of grammar",
        f"every {SHARE_RACED}th of GUM's test trees",
        [Side(f"workings, {name}", parsing, (name,), threads=1) for name in GRAMMARS],
        repeats=3,
        setup=prepare_grammars,
    ),
    "grammar-accuracy": Study("Test scores without gold tags, %", "GUM, with all 1,464 test trees", accuracies),
}
