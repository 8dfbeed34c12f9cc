from harness import THREADS, WORK, Job, Side, shared, timed
from inputs import SAMPLE, TOKENIZED


def quality(vectors):
    """Both sides are judged by gensim."""
    folder = shared("data/vectors-eval")
    return {
        "analogy": vectors.evaluate_word_analogies(folder / "questions-words.txt", restrict_vocab=30_000)[0],
        "WordSim-353": vectors.evaluate_word_pairs(folder / "wordsim353.tsv")[1].statistic,
        "SimLex-999": vectors.evaluate_word_pairs(folder / "simlex999.tsv")[1].statistic,
    }


def our_skip_gram():
    import workings as wk

    wk.Vectors.train(SAMPLE, tokenizer="whitespace")
    settings = {"dim": 100, "window": 5, "negatives": 5, "subsample": 1e-4, "min_count": 5, "epochs": 5}
    with timed():
        model = wk.Vectors.train(TOKENIZED, tokenizer="whitespace", threads=THREADS, **settings)
    model.export(WORK / "ours.bin")

    from gensim.models import KeyedVectors

    return quality(KeyedVectors.load_word2vec_format(WORK / "ours.bin", binary=True))


def gensim_skip_gram():
    from gensim.models import Word2Vec

    settings = {"vector_size": 100, "window": 5, "negative": 5, "sample": 1e-4, "min_count": 5, "epochs": 5}
    with timed():
        model = Word2Vec(corpus_file=str(TOKENIZED), sg=1, workers=THREADS, **settings)
    return quality(model.wv)


JOBS = {
    "skip-gram": Job("Train skip-gram", [Side("workings", our_skip_gram), Side("gensim", gensim_skip_gram)], repeats=1)
}
