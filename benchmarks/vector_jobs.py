import gzip
from collections import Counter
from itertools import product

import numpy as np
import vector_calls
from harness import THREADS, WORK, Race, Side, Study, on_one_and_two_threads, once, shared, table, timed
from inputs import SAMPLE, TOKENIZED, WIKIPEDIA, read_lines
from rare_words import rated_pairs, read_synonyms

DIM, WINDOW, NEGATIVES, MIN_COUNT, GENSIM_SAMPLE = 100, 5, 5, 5, 1e-4
CHAR_NGRAMS, BUCKETS, RARE_COUNT = (3, 6), 2_000_000, 20
GENSIM = ("gensim",)
KEPT = "Million tokens in an epoch"
SETS = {"Analogy": "questions-words.txt", "WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.tsv"}
OUTLIERS = {"8-8-8": "outliers-888.tsv", "WikiSem500": "outliers-wikisem500.tsv"}
RARE_PAIRS = WORK / "rare-pairs.tsv"
SAMPLING, HIERARCHICAL = "negative-sampling", "hierarchical-softmax"


def gold(name):
    return shared("data/vectors-eval") / name


def quality(vectors):
    """Both sides are judged by gensim, on the even rows: our defaults were tuned on the odd ones."""
    scores = {}
    for measure, name in SETS.items():
        rows = [line for line in read_lines(gold(name)) if not line.startswith(":")][1::2]
        (WORK / name).write_text("\n".join([": all"] * (measure == "Analogy") + rows), "utf-8")
        if measure == "Analogy":
            scores[measure] = vectors.evaluate_word_analogies(WORK / name, restrict_vocab=30_000)[0]
        else:
            scores[measure] = vectors.evaluate_word_pairs(WORK / name)[1].statistic
    return scores


def count_words():
    with TOKENIZED.open(encoding="utf-8") as lines:
        return Counter(word for line in lines for word in line.split())


@once
def prepare_counts():
    np.save(WORK / "counts.npy", [count for count in count_words().values() if count >= MIN_COUNT])


def kept_by_us(counts, threshold):
    """The tokens expected to stay in an epoch, where a word of frequency f stays with probability √(t / f)."""
    return counts @ np.minimum(np.sqrt(threshold * counts.sum() / counts), 1)


def kept_by_gensim(counts, threshold):
    """Its probability is √(t / f) + t / f, so the same threshold would give it more tokens to train on."""
    shares = threshold * counts.sum() / counts
    return counts @ np.minimum(np.sqrt(shares) + shares, 1)


def matching_threshold(counts):
    """The threshold at which we keep as many tokens as gensim does at its own."""
    from scipy.optimize import brentq

    target = kept_by_gensim(counts, GENSIM_SAMPLE)
    return brentq(lambda threshold: kept_by_us(counts, threshold) - target, GENSIM_SAMPLE, 1)


def our_quality(model):
    from gensim.models import KeyedVectors

    model.export(WORK / "ours.bin", format="binary")
    return quality(KeyedVectors.load_word2vec_format(WORK / "ours.bin", binary=True))


def trained_by_us(epochs, **options):
    """The model, and the tokens that it kept in an epoch."""
    import workings as wk

    counts = np.load(WORK / "counts.npy")
    threshold = matching_threshold(counts)
    options |= {"tokenizer": "whitespace", "threads": THREADS}
    options |= {"dim": DIM, "window": WINDOW, "negatives": NEGATIVES, "min_count": MIN_COUNT}
    if options.get("algorithm") == "skip-gram":
        options["refine"] = False
    wk.Vectors.train(SAMPLE, **options)
    with timed():
        model = wk.Vectors.train(TOKENIZED, subsample=threshold, epochs=epochs, **options)
    return model, {KEPT: kept_by_us(counts, threshold) / 1e6}


def trained_by_gensim(kind, epochs, **options):
    """The vectors, and the tokens that it kept in an epoch."""
    model = kind(vector_size=DIM, window=WINDOW, sample=GENSIM_SAMPLE, min_count=MIN_COUNT, workers=THREADS, **options)
    with timed():
        model.build_vocab(corpus_file=str(TOKENIZED))
        trained, _ = model.train(corpus_file=str(TOKENIZED), total_words=model.corpus_total_words, epochs=epochs)
    return model.wv, {KEPT: trained / epochs / 1e6}


def our_training(algorithm, objective, epochs):
    model, kept = trained_by_us(epochs, algorithm=algorithm, objective=objective)
    return kept | our_quality(model)


def gensim_training(algorithm, objective, epochs):
    from gensim.models import Word2Vec

    options = {"hs": 1, "negative": 0} if objective == HIERARCHICAL else {"negative": NEGATIVES}
    vectors, kept = trained_by_gensim(Word2Vec, epochs, sg=algorithm == "skip-gram", **options)
    return kept | quality(vectors)


def against_gensim(title, *arguments):
    sides = [Side("workings", our_training, arguments), Side("gensim", gensim_training, arguments, packages=GENSIM)]
    return Race(title, WIKIPEDIA, sides, setup=prepare_counts)


def synonyms_preferred(vectors, counts):
    """How often a word is nearer to a synonym of WordNet's than to the word whose frequency is next to the synonym's.

    A synonym with the same stem is left out, as its spelling alone would put it near.
    """
    with gzip.open(gold("wordnet-synonyms.txt.gz"), "rt", encoding="utf-8") as lines:
        groups = [line.split() for line in lines][1::2]
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    rival_of = dict(zip(ranked[1:], ranked, strict=False))
    wins = {"Rare words": [], "Unseen words": []}
    for word, *synonyms in groups:
        unlike = [other for other in synonyms if other in rival_of and other[:4] not in word and word[:4] not in other]
        if unlike and word.isalpha() and counts.get(word, 0) <= RARE_COUNT:
            own, synonym, rival = vectors[[word, unlike[0], rival_of[unlike[0]]]]
            is_nearer = own @ synonym / np.linalg.norm(synonym) > own @ rival / np.linalg.norm(rival)
            wins["Rare words" if word in counts else "Unseen words"].append(is_nearer)
    return {name: float(np.mean(outcomes)) for name, outcomes in wins.items()}


def our_subword_training(epochs):
    model, kept = trained_by_us(epochs, char_ngrams=CHAR_NGRAMS, buckets=BUCKETS)
    counts = dict(zip(model.words, model.space.counts, strict=True))
    return kept | our_quality(model) | synonyms_preferred(model, counts)


def gensim_subword_training(epochs):
    from gensim.models import FastText

    ngrams = {"min_n": CHAR_NGRAMS[0], "max_n": CHAR_NGRAMS[1], "bucket": BUCKETS}
    vectors, kept = trained_by_gensim(FastText, epochs, sg=1, negative=NEGATIVES, **ngrams)
    counts = {word: vectors.get_vecattr(word, "count") for word in vectors.index_to_key}
    return kept | quality(vectors) | synonyms_preferred(vectors, counts)


@once
def prepare_rare_pairs():
    pairs = rated_pairs(count_words(), read_synonyms(gold("wordnet-synonyms.txt.gz")))
    RARE_PAIRS.write_text("".join(f"{first}\t{second}\t{rating}\n" for first, second, rating in pairs), "utf-8")


def wider_quality(path):
    """Of a word2vec binary. gensim has no test of outliers, so ours judges both sides, again on the even rows."""
    from gensim.models import KeyedVectors

    import workings as wk

    vectors, model = KeyedVectors.load_word2vec_format(path, binary=True), wk.load(path)
    scores = quality(vectors)
    for measure, name in OUTLIERS.items():
        _, *rows = read_lines(gold(name))
        (WORK / name).write_text("\n".join(rows[1::2]), "utf-8")
        scores[measure] = model.evaluate(WORK / name).score
    return scores | {"Rare words": vectors.evaluate_word_pairs(RARE_PAIRS)[1].statistic}


def gensim_usual_training():
    from gensim.models import Word2Vec

    vectors, _ = trained_by_gensim(Word2Vec, 5, sg=1, negative=NEGATIVES)
    vectors.save_word2vec_format(str(WORK / "gensim.bin"), binary=True)
    return wider_quality(WORK / "gensim.bin")


def our_default_training():
    import workings as wk

    wk.Vectors.train(SAMPLE, tokenizer="whitespace", refine=True)
    with timed():
        model = wk.Vectors.train(TOKENIZED, tokenizer="whitespace", threads=THREADS)
    model.export(WORK / "ours.bin")
    return wider_quality(WORK / "ours.bin")


@once
def prepare_default():
    import workings as wk

    model = wk.Vectors.train(TOKENIZED, tokenizer="whitespace", threads=THREADS)
    model.save(WORK / "default.wk")
    model.export(WORK / "default.vec")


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
        return {"Accuracy": model.evaluate(gold(SETS["Analogy"])).score}


def gensim_analogies():
    from gensim.models import KeyedVectors

    model = KeyedVectors.load_word2vec_format(WORK / "default.vec")
    with timed():
        return {"Accuracy": model.evaluate_word_analogies(gold(SETS["Analogy"]), restrict_vocab=30_000)[0]}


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
    return table(
        ["", "Before", "After"],
        [(name, f"{a:.3f}", f"{b:.3f}") for name, a, b in rows],
    )


JOBS = {
    "skip-gram": against_gensim("Train skip-gram with the same settings, three epochs", "skip-gram", SAMPLING, 3),
    "cbow": against_gensim("Train CBOW with the same settings, two epochs", "cbow", SAMPLING, 2),
    "hierarchical": against_gensim(
        "Train skip-gram with the hierarchical softmax, one epoch", "skip-gram", HIERARCHICAL, 1
    ),
    "subwords": Race(
        "Train skip-gram with character n-grams, two epochs",
        WIKIPEDIA,
        [
            Side("workings", our_subword_training, (2,)),
            Side("gensim", gensim_subword_training, (2,), packages=GENSIM),
        ],
        setup=prepare_counts,
    ),
    "skip-gram-defaults": Race(
        "Train skip-gram with our defaults, against five epochs of gensim's",
        WIKIPEDIA,
        [Side("workings", our_default_training), Side("gensim", gensim_usual_training, packages=GENSIM)],
        setup=prepare_rare_pairs,
    ),
    "vectors-load": Race(
        "Load vectors from text",
        "the default vectors",
        [*on_one_and_two_threads(our_loading), Side("gensim", gensim_loading, threads=1, packages=GENSIM)],
        setup=prepare_default,
    ),
    "analogies": Race(
        "Score Google's analogy set",
        "the default vectors",
        [Side("workings", our_analogies), Side("gensim", gensim_analogies, packages=GENSIM)],
        setup=prepare_default,
    ),
    **vector_calls.JOBS,
    "repairs": Study("Retrofit, align and debias", "the default vectors", repairs, prepare_default),
}
