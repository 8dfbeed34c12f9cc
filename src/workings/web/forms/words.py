"""What a page calls the kinds and their fields, where their declarations do not say it."""

FAMILIES = {
    "tokenizers": "Splitting text into tokens",
    "ngrams": "Language models",
    "classifiers": "Classifying texts",
    "vectors": "Word vectors",
    "sequences": "Tagging and spelling",
    "trees": "Parsing",
    "networks": "Neural networks",
    "ideas": "Questions about ideas",
}

# By a field's name, or by `kind.name` where kinds differ.
LABELS = {
    "after": "Next-token probabilities",
    "alpha": "Alpha (α)",
    "ask": "Results to ask for",
    "beta": "Beta (β)",
    "blank_labels": "Names of the blanks",
    "channel": "Channel probabilities",
    "confusion": "Confusion matrix",
    "count-trees.words": "Number of words",
    "delete": "Deletion",
    "dim": "Dimension",
    "emission": "Emissions",
    "encode": "Words to encode",
    "idf": "Inverse document frequency",
    "insert": "Insertion",
    "k": "Added count (k)",
    "log_base": "Base of logarithms",
    "naive-bayes.classes": "Training documents",
    "perceptron.rows": "Examples",
    "rate": "Learning rate",
    "masking.rate": "Rate",
    "right": "Right answer",
    "substitute": "Substitution",
    "tf": "Term frequency",
    "top_k": "Top-k",
    "top_p": "Top-p",
    "transition": "Transitions",
    "vocab_size": "Vocabulary size",
    "x": "Features (x)",
    "y": "Label (y)",
}

# In place of descriptions that speak of how a file is written.
HINTS = {
    "blanks": "how many cells of the table to ask for, or all",
    "edit-distance.costs": "exceptions: d:s is for turning d into s, and :e for inserting e",
    "grammar": "one rule to a line, such as S -> NP VP [0.8] or N -> 'fish' [0.2]",
    "marker": 'what opens a token inside a word; type "" for nothing',
    "ngram.counts": "in place of a corpus: n-grams; a row without a name has the number of tokens",
    "precision-recall.confusion": "the counts, with a row and a column for each class",
    "reduce_fractions": "if not, 2/4 stays 2/4",
    "tf-idf.documents": "each has a name and a text",
    "ngram.algorithm": "how to smooth the counts",
    "arc": "a head and its dependent: also count the trees that have this arc",
}

# Texts that take several lines, and lists whose items do not fit on one.
LONG_TEXTS = {"grammar", "expression", "listing", "experiment", "prints", "question", "gold_tree", "predicted_tree"}
SENTENCES = {"text", "sentence"}
LISTS_OF_LINES = {"corpus", "sentences", "texts", "trees", "candidates"}

# Texts that are one of a few, by the kind and the field.
MENUS = {
    "ngram.algorithm": [
        "mle",
        "add-k",
        "interpolation",
        "absolute-discounting",
        "katz",
        "stupid-backoff",
        "witten-bell",
        "kneser-ney",
    ]
}

HEADINGS = {"sizes": ["Tokens", "Types"], "links": ["Word", "Linked word"]}

# The set of names that a list gives, or that a grid's rows and columns have. A page keeps those of one set in step.
SHARED_NAMES = {
    "transition": {"rows": "tags", "columns": "tags"},
    "emission": {"rows": "tags", "columns": "words"},
    "words": {"items": "words"},
    "after": {"rows": "tokens", "columns": "tokens"},
    "channel": {"rows": "candidates"},
    "prior": {"rows": "candidates"},
    "noisy-channel.counts": {"rows": "candidates"},
    "ppmi.columns": {"items": "contexts"},
    "ppmi.counts": {"columns": "contexts"},
    "precision-recall.classes": {"items": "classes"},
    "confusion": {"rows": "classes", "columns": "classes"},
    "outputs": {"rows": "words"},
    "sampling.counts": {"columns": "words"},
    "best-tree.scores": {"columns": "words"},
    "transitions.heads": {"columns": "words"},
    "gold_heads": {"columns": "words"},
    "predicted_heads": {"columns": "words"},
}
FIRST_ROWS = {"best-tree.scores": 0}
