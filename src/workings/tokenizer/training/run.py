"""One run of training, from a corpus to a description and its card."""

from typing import Any

from workings.core.cluster import Cluster
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.core.progress import log
from workings.documents.corpus import Corpus
from workings.documents.training import CachedCorpus
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.training.history import History
from workings.tokenizer.training.parity import Parity
from workings.tokenizer.training.plan import Plan
from workings.tokenizer.training.sources import Counter, pool, resolve_weights
from workings.tokenizer.training.symbols import alphabet_size
from workings.tokenizer.training.vocabulary import learn


def train(
    data: Corpus | CachedCorpus, plan: Plan, history: History | None = None, cluster: Cluster | None = None
) -> tuple[Description, Card]:
    if plan.algorithm == "parity-bpe" and plan.parallel is None:
        raise UsageError("parity-bpe needs parallel text", "Give --parallel DIR, with a file for each language.")
    counter = Counter(Encoder(plan.outline()).cut, plan.seed, plan.threads, cluster)
    parity = None
    settings: dict[str, Any] = {}
    if isinstance(data, Corpus) and (plan.weights or plan.parallel):
        languages = counter.count_languages(data)
        weights = resolve_weights(plan.weights, languages)
        counted = pool(languages, weights)
        if plan.weights:
            settings["weights"] = weights
        if plan.parallel:
            judged = counter.count_parallel(plan.parallel, list(languages))
            parity = Parity(languages, judged, plan.pooled_merges, plan.parity_window)
            settings |= {"pooled_merges": parity.pooled_merges, "parity_window": parity.window}
    else:
        counted = counter.count(data)
    characters = alphabet_size(counted.words, plan.continuation) if plan.algorithm == "wordpiece" else 0
    description, fitted = learn(
        plan.fitted(counter.facts()["bytes"], characters), counted, parity, plan.threads, history
    )
    if len(description.spellings) < (plan.vocab_size or 0) and not history:
        notice = "At a minimum count of %d, the corpus yields only %d of the %d tokens asked for."
        log.warning(notice, fitted.min_count, len(description.spellings), plan.vocab_size)
    return description, Card(fitted.settings() | settings, counter.facts())
