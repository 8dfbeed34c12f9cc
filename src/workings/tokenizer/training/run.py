"""One run of training, from a corpus to a description and its card."""

from dataclasses import dataclass
from typing import Any

from workings.core.cluster import Cluster
from workings.core.errors import UsageError, require_range
from workings.core.model import Card
from workings.core.progress import log
from workings.documents.corpus import Corpus
from workings.documents.parallel import Parallel
from workings.documents.training import CachedCorpus
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.training.history import History
from workings.tokenizer.training.parity import Parity
from workings.tokenizer.training.plan import Plan
from workings.tokenizer.training.sources import Counter, Weights, pool, resolve_weights
from workings.tokenizer.training.symbols import alphabet_size
from workings.tokenizer.training.vocabulary import learn


@dataclass(frozen=True)
class Balance:
    """How the languages of a corpus share the vocabulary."""

    weights: Weights | None = None
    parallel: Parallel | None = None
    pooled_merges: int = 0
    parity_window: int = 0


def train(
    data: Corpus | CachedCorpus,
    plan: Plan,
    balance: Balance,
    seed: int,
    threads: int | None,
    history: History | None = None,
    cluster: Cluster | None = None,
) -> tuple[Description, Card]:
    require_range(0, pooled_merges=balance.pooled_merges, parity_window=balance.parity_window)
    if plan.algorithm == "parity-bpe" and balance.parallel is None:
        raise UsageError("parity-bpe needs parallel text", "Give --parallel DIR, with a file for each language.")
    if plan.algorithm != "parity-bpe" and balance != Balance(balance.weights):
        raise UsageError(f"{plan.algorithm} is not steered by parallel text", "Add --algorithm parity-bpe.")
    counter = Counter(Encoder(plan.outline()).cut, seed, threads, cluster)
    parity = None
    settings: dict[str, Any] = {}
    if isinstance(data, Corpus) and (balance.weights or balance.parallel):
        languages = counter.count_languages(data)
        weights = resolve_weights(balance.weights, languages)
        counted = pool(languages, weights)
        if balance.weights:
            settings["weights"] = weights
        if balance.parallel:
            judged = counter.count_parallel(balance.parallel, list(languages))
            parity = Parity(languages, judged, balance.pooled_merges, balance.parity_window)
            settings |= {"pooled_merges": parity.pooled_merges, "parity_window": parity.window}
    else:
        counted = counter.count(data)
    characters = alphabet_size(counted.words, plan.continuation) if plan.algorithm == "wordpiece" else 0
    description, fitted = learn(plan.fitted(counter.facts()["bytes"], characters), counted, parity, threads, history)
    if len(description.spellings) < (plan.vocab_size or 0) and not history:
        notice = "At a minimum count of %d, the corpus yields only %d of the %d tokens asked for."
        log.warning(notice, fitted.min_count, len(description.spellings), plan.vocab_size)
    return description, Card(fitted.settings() | settings, counter.facts())
