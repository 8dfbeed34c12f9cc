"""Training a tokeniser again, to show its first steps."""

from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.core.options import Settings, settled
from workings.documents.corpus import Corpus
from workings.explain.working import Working
from workings.tokenizer import training_working
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.evidence import token_evidence
from workings.tokenizer.settings import Options
from workings.tokenizer.training import run
from workings.tokenizer.training.history import History
from workings.tokenizer.training.plan import Plan

# Those of a card that `replay` trains with again.
TRAINING_SETTINGS = {
    **dict.fromkeys(("vocab_size", "min_count", "pooled_merges", "parity_window"), float),
    **dict.fromkeys(("pretokenizer", "marker", "normalize"), str),
    "special_tokens": list[str],
    "weights": dict[str, float],
}


def replay(card: Card, corpus: Corpus, asked: Settings, evidence: Model | PathLike | None) -> Working:
    if "special_tokens" not in card.settings:
        raise UsageError("only training that was done here, from the start, can be replayed", "Train a tokeniser.")
    plan = Plan(**settled(Options, card.settings | {"parallel": asked.parallel}))
    history = History(asked.steps)
    learned, new_card = run.train(corpus, plan, history)
    is_same_corpus = new_card.data == card.data
    working = training_working.working_of(history, plan.algorithm, plan.continuation, is_same_corpus=is_same_corpus)
    if evidence is None:
        return working
    return token_evidence(evidence, new_card, learned, Encoder(learned)).under_training(working, history)
