from itertools import product

from harness import THREADS, WORK, Job, Side, Study, markdown, shared, timed
from inputs import SAMPLE, TOKENIZED, read_lines

SETTINGS = {"dim": 100, "window": 5, "negatives": 5, "subsample": 1e-4, "min_count": 5}
SETS = {"analogy": "questions-words.txt", "WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.tsv"}
HIERARCHICAL = "hierarchical-softmax"


def gold(name):
    return shared("data/vectors-eval") / name


def quality(vectors):
    """Both sides are judged by gensim, on the even rows: our defaults were tuned on the odd ones."""
    scores = {}
    for measure, name in SETS.items():
        rows = [line for line in read_lines(gold(name)) if not line.startswith(":")][1::2]
        (WORK / name).write_text("\n".join([": all"] * (measure == "analogy") + rows), "utf-8")
        if measure == "analogy":
            scores[measure] = vectors.evaluate_word_analogies(WORK / name, restrict_vocab=30_000)[0]
        else:
            scores[measure] = vectors.evaluate_word_pairs(WORK / name)[1].statistic
    return scores


def our_training(algorithm, settings):
    import workings as wk

    wk.Vectors.train(SAMPLE, algorithm=algorithm, tokenizer="whitespace", objective=settings.get("objective"))
    with timed():
        model = wk.Vectors.train(TOKENIZED, algorithm=algorithm, tokenizer="whitespace", threads=THREADS, **settings)
    model.export(WORK / "ours.bin")
    if algorithm == "skip-gram" and not settings:
        model.save(WORK / "default.wk")
    from gensim.models import KeyedVectors

    return quality(KeyedVectors.load_word2vec_format(WORK / "ours.bin", binary=True))


def gensim_training(algorithm, settings):
    from gensim.models import Word2Vec

    objective = {"hs": 1, "negative": 0} if settings.get("objective") else {"negative": 5}
    options = {
        "vector_size": 100,
        "window": 5,
        "sample": 1e-4,
        "min_count": 5,
        "epochs": settings["epochs"],
        **objective,
    }
    with timed():
        model = Word2Vec(corpus_file=str(TOKENIZED), sg=algorithm == "skip-gram", workers=THREADS, **options)
    return quality(model.wv)


def race(title, algorithm, *others, **settings):
    arguments = algorithm, SETTINGS | settings
    return Job(
        title,
        [Side("workings", our_training, arguments), *others, Side("gensim", gensim_training, arguments)],
        repeats=1,
    )


def prepare_default():
    import workings as wk

    if not (WORK / "default.wk").exists():
        wk.Vectors.train(TOKENIZED, tokenizer="whitespace").save(WORK / "default.wk")
    wk.load(WORK / "default.wk").export(WORK / "default.vec")


def our_loading():
    import workings as wk

    wk.Vectors.from_vectors({"a": [1, 2]}).export(WORK / "small.vec")
    wk.load(WORK / "small.vec")
    with timed():
        wk.Vectors.from_file(WORK / "default.vec", threads=THREADS)


def gensim_loading():
    from gensim.models import KeyedVectors

    with timed():
        KeyedVectors.load_word2vec_format(WORK / "default.vec")


def our_analogies():
    import workings as wk

    model = wk.load(WORK / "default.vec")
    model.neighbors("the")
    with timed():
        return {"accuracy": model.evaluate(gold(SETS["analogy"])).score}


def gensim_analogies():
    from gensim.models import KeyedVectors

    model = KeyedVectors.load_word2vec_format(WORK / "default.vec")
    with timed():
        return {"accuracy": model.evaluate_word_analogies(gold(SETS["analogy"]), restrict_vocab=30_000)[0]}


def repairs():
    import workings as wk

    english, french = wk.load(WORK / "default.wk"), wk.Vectors.train(shared("data/text/fr.train.txt.gz"), dim=200)
    simlex = [
        model.evaluate(gold(SETS["SimLex-999"])).score
        for model in (english, english.retrofit(gold("wordnet-synonyms.txt.gz")))
    ]
    rows = [("Retrofitting to WordNet: SimLex-999, all rows", *simlex)]
    for induce in (0, 20_000):
        scores = english.retrofit_bilingual(
            french, gold("en-fr.train.tsv"), test=gold("en-fr.test.tsv"), induce=induce
        ).card.scores
        stages = (
            {"rotation": ("before", "aligned")}
            if not induce
            else {f"then pulling, `--induce {induce}`": ("aligned", "after")}
        )
        for (name, pair), k in product(stages.items(), (1, 5)):
            figures = (scores[f"test_{stage}"][f"precision_at_{k}"] for stage in pair)
            rows.append(
                (f"English to French, {name}: precision at {k} (coverage {scores['test_coverage']:.2f})", *figures)
            )
    lists = ("definitional_pairs", "equalize_pairs", "gender_specific_full", "professions")
    pairs, equalize, specific, neutral = (gold(f"debias/{name}.json") for name in lists)
    scores = english.debias(pairs, equalize=equalize, specific=specific, neutral=neutral).card.scores
    for measure in ("direct_bias", "cluster_accuracy"):
        rows.append(
            (f"Debiasing: {measure.replace('_', ' ')}", scores[f"{measure}_before"], scores[f"{measure}_after"])
        )
    return markdown(
        "Repairs of the default vectors",
        ["", "Before", "After"],
        [(name, f"{a:.3f}", f"{b:.3f}") for name, a, b in rows],
    )


JOBS = {
    "skip-gram": race(
        "Train skip-gram", "skip-gram", Side("workings, its defaults", our_training, ("skip-gram", {})), epochs=5
    ),
    "cbow": race("Train CBOW", "cbow", epochs=5),
    "hierarchical": race(
        "Train skip-gram with the hierarchical softmax, two epochs", "skip-gram", objective=HIERARCHICAL, epochs=2
    ),
    "vectors-load": Job(
        "Load the default vectors from text",
        [Side("workings", our_loading), Side("gensim", gensim_loading)],
        3,
        prepare_default,
    ),
    "analogies": Job(
        "Score the analogy set", [Side("workings", our_analogies), Side("gensim", gensim_analogies)], 1, prepare_default
    ),
    "repairs": Study(repairs, prepare_default),
}
