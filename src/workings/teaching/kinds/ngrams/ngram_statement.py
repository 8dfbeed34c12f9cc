"""An n-gram problem in the words of an exam: its data, its markers and its estimator."""

from workings.explain.steps import Note, Step, Table
from workings.lm.algorithms.counted import Counted
from workings.lm.explanation import unseen_history
from workings.lm.model import NgramModel
from workings.teaching.kinds.ngrams.ngram_models import GivenNgrams, by_ngram, predictions
from workings.teaching.kinds.ngrams.ngram_wording import estimator_in_words, name_of_order
from workings.teaching.kinds.phrases import paragraph

_WITHOUT_VOCABULARY = ("mle", "stupid-backoff")
_WITH_FOLLOWERS = ("absolute-discounting", "witten-bell")


def statement_of(problem: GivenNgrams) -> list[Step]:
    model = problem.estimated()
    data = _counts(problem, model.estimator) if problem.counts else _corpus(problem, model.estimator)
    return [*data, *estimator_in_words(model.estimator, has_unseen_history=_has_unseen_history(problem, model))]


def _corpus(problem: GivenNgrams, estimator: Counted) -> list[Step]:
    vocabulary = "The vocabulary has V entries: the words of the corpus, and </s>."
    return [
        Note(f"Estimate a {name_of_order(estimator.order)} model from this corpus."),
        Table("", (), [[f"<s> {sentence} </s>"] for sentence in problem.training_sentences()]),
        paragraph(
            "Every sentence starts after <s>, which is only a history and counts as no token.",
            "It ends in </s>, which is predicted and counted like a word.",
            "" if estimator.smoothing.algorithm in _WITHOUT_VOCABULARY else vocabulary,
            _about_unknown_words(estimator),
        ),
    ]


def _counts(problem: GivenNgrams, estimator: Counted) -> list[Step]:
    counts, followers = by_ngram(problem.counts), by_ngram(problem.followers)
    algorithm, unigrams = estimator.smoothing.algorithm, estimator.counts.codebooks[0]
    tokens, types = int(unigrams.counts @ unigrams.ngrams), int(unigrams.ngrams[unigrams.counts > 0].sum())
    ngrams = [ngram for ngram in counts | followers if ngram]
    table = Table("", ("n-gram", "count"), [(ngram, counts[ngram]) for ngram in ngrams if ngram in counts])
    if followers.keys() - {""}:
        rows = [(ngram, counts.get(ngram), followers.get(ngram)) for ngram in ngrams]
        table = Table("", ("n-gram", "count", "different words after it"), rows)
    needs_followers = algorithm in _WITH_FOLLOWERS
    sizes = f"The corpus has {tokens:,} tokens" + (f", of {types:,} different words." if needs_followers else ".")
    rest = "What the listed n-grams leave of a history's count goes to one other word, unless the table says how many."
    return [
        Note(f"Estimate a {name_of_order(estimator.order)} model from these counts."),
        table,
        paragraph(
            sizes if algorithm not in ("mle", "add-k") or "" in counts else "",
            "" if algorithm in _WITHOUT_VOCABULARY else f"The vocabulary has V = {estimator.size:,} words.",
            "An n-gram that is not listed occurs only as a part of those that are, if at all.",
            rest if needs_followers and estimator.counts.is_partial else "",
            *(_about_markers(estimator) if problem.sentences else ()),
            _about_unknown_words(estimator),
            "<other1> and so on are the words that the table leaves out." if _lists_others(problem, estimator) else "",
        ),
    ]


def _about_markers(estimator: Counted) -> tuple[str, str]:
    start, end = "A sentence's first word has no history.", "There is no </s>: the end of a sentence is not predicted."
    if estimator.markers.start:
        start = "A sentence starts after <s>."
    if estimator.markers.end:
        end = "It ends in </s>, which is predicted like a word."
    return start, end


def _about_unknown_words(estimator: Counted) -> str:
    return "<unk> stands for every unknown word." if estimator.markers.unknown else ""


def _lists_others(problem: GivenNgrams, estimator: Counted) -> bool:
    is_distribution = problem.history is not None and not problem.word
    return is_distribution and estimator.size > len(problem.listed_words() - {"<s>"})


def _has_unseen_history(problem: GivenNgrams, model: NgramModel) -> bool:
    """Or one that is shorter than the model's, and not because it reaches back to <s>."""
    histories = [history for text in problem.sentences for history, _ in predictions(model, text)]
    if problem.word or problem.history is not None:
        histories.append(problem.asked_history().split())
    if not model.estimator.markers.start:
        histories = [[word for word in history if word != "<s>"] for history in histories]
    return any(
        unseen_history(model.estimator, model.lexicon, history)
        or (len(history) < model.order - 1 and "<s>" not in history)
        for history in histories
    )
