"""The kinds of problem, by family."""

import pkgutil
from random import Random
from typing import Any, NamedTuple

from workings.core.errors import require_choice
from workings.core.kernel import uncompiled
from workings.teaching.problems.problem import Problem


class Kind(NamedTuple):
    """Its class is in this `file` of its family's folder in `kinds/`, which is imported only when it is needed."""

    file: str
    title: str


_FAMILIES = {
    "tokenizers": {
        "utf8": Kind("bytes", "UTF-8"),
        "bpe": Kind("merges", "BPE"),
        "wordpiece": Kind("merges", "WordPiece"),
        "longest-match": Kind("segmenting", "Longest match"),
        "unigram-tokenizer": Kind("segmenting", "A unigram tokeniser"),
        "compression": Kind("bytes", "Bytes per token"),
        "word-split": Kind("words", "Splitting a text into words"),
        "heaps": Kind("words", "Heaps's law"),
    },
    "ngrams": {
        "ngram": Kind("ngram", "N-grams"),
        "good-turing": Kind("good_turing", "Good–Turing"),
        "decoding": Kind("decoding", "Decoding"),
    },
    "classifiers": {
        "perceptron": Kind("perceptron", "Perceptron"),
        "naive-bayes": Kind("naive_bayes", "Naive Bayes"),
        "logistic-step": Kind("logistic", "A step of logistic regression"),
        "softmax": Kind("logistic", "Softmax"),
        "precision-recall": Kind("precision_recall", "Precision and recall"),
    },
    "vectors": {
        "contexts": Kind("word2vec", "Predicting a word with word2vec"),
        "ppmi": Kind("ppmi", "PPMI"),
        "tf-idf": Kind("tf_idf", "TF-IDF"),
        "skip-gram-step": Kind("skip_gram", "A step of skip-gram"),
        "hierarchical-softmax": Kind("word2vec", "Hierarchical softmax"),
        "sampling": Kind("sampling", "Sampling in word2vec"),
        "retrofit": Kind("retrofit", "Retrofitting"),
        "debias": Kind("debias", "Debiasing"),
        "analogy": Kind("analogy", "Analogy"),
    },
    "sequences": {
        "viterbi": Kind("trellises", "Viterbi"),
        "forward": Kind("trellises", "The forward algorithm"),
        "hmm-counts": Kind("hmm_counts", "An HMM from counts"),
        "edit-distance": Kind("edit_distance", "Edit distance"),
        "noisy-channel": Kind("noisy_channel", "Noisy channel"),
    },
    "trees": {
        "cky": Kind("cky", "CKY"),
        "cnf": Kind("normal_form", "Chomsky normal form"),
        "count-trees": Kind("dependencies", "Counting dependency trees"),
        "transitions": Kind("dependencies", "Transition-based parsing"),
        "best-tree": Kind("best_tree", "The best dependency tree"),
        "parse-scores": Kind("parse_scores", "Scoring a parser"),
    },
    "networks": {
        "parameters": Kind("parameters", "Parameters"),
        "attention": Kind("layers", "Attention"),
        "rnn": Kind("layers", "RNN"),
        "masking": Kind("layers", "Masking"),
        "backprop": Kind("backprop", "Backpropagation"),
    },
    "ideas": {
        "choice": Kind("choice", "Choice"),
    },
}
TOPICS = {topic: tuple(kinds) for topic, kinds in _FAMILIES.items()}
KINDS = {kind: topic for topic, kinds in TOPICS.items() for kind in kinds}


def class_of(kind: str) -> type[Problem]:
    """That of `edit-distance` is `EditDistance`."""
    require_choice("kind of problem", kind, KINDS)
    family = KINDS[kind]
    file = _FAMILIES[family][kind].file
    return pkgutil.resolve_name(f"workings.teaching.kinds.{family}.{file}:{kind.title().replace('-', '')}")


def drawn_fields(kind: str, random: Random) -> dict[str, Any]:
    """Those of a fresh problem, which is always small enough to need no compiler."""
    with uncompiled():
        return class_of(kind).draw(random)


def title_of(problem: Problem) -> str:
    return problem.title or title_of_kind(problem.kind)


def title_of_kind(kind: str) -> str:
    return _FAMILIES[KINDS[kind]][kind].title


def kinds_in(topic: str) -> list[str]:
    """Of a family, of one kind, or `all`."""
    require_choice("topic", topic, ["all", *TOPICS, *KINDS])
    return [kind for kind in KINDS if topic in (kind, KINDS[kind], "all")]
