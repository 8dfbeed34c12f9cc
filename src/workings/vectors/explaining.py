"""Finding the working that some words ask for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workings.core.errors import UsageError
from workings.core.options import Settings
from workings.explain.values import quote
from workings.explain.working import Working
from workings.vectors import context_working, explanation, ppmi_working, queries, step_working, subword_working
from workings.vectors.algorithms.sampling import noise_distribution
from workings.vectors.embedding import Embedder
from workings.vectors.embedding_working import explain_embedding
from workings.vectors.evidence import ContextLines
from workings.vectors.query_settings import WORKINGS
from workings.vectors.space import Space


def explain(
    space: Space, settings: dict[str, Any], texts: Sequence[str], asked: Settings, lines: ContextLines | None = None
) -> Working:
    """`settings` are the model's, and `asked` the `WorkingOptions`."""
    if asked.show == "embed":
        _refuse_evidence(lines, "embed")
        return explain_embedding(Embedder(space, asked.weighting), " ".join(texts))
    words = [word for text in texts for word in ([text] if space.find(text) is not None else text.split())]
    if not words:
        return explanation.empty()
    shown = asked.show or _usual_working(space, words)
    fewest, most = WORKINGS[shown]
    if not fewest <= len(words) <= most:
        needed = fewest if fewest == most else f"{fewest} to {most}"
        raise UsageError(f"{quote(' '.join(words))} has {len(words)} words", f"Give {needed} for {shown}.")
    if shown == "ppmi":
        working = ppmi_working.ppmi_cell(space, settings, *words)
        return lines.under(working, shown, words) if lines else working
    if shown in ("step", "lookup"):
        _refuse_evidence(lines, shown)
    objective = None if space.contexts is None else settings.get("objective")
    if shown == "step":
        return _step(space, settings, objective, list(map(space.row, words)), asked)
    if shown == "lookup":
        space, [row] = space.including(words)
        return explanation.lookup(space, row) if space.subwords is None else subword_working.mean_of_ngrams(space, row)
    is_pair = shown == "cosine" and len(words) == 2
    space, rows = space.including(words) if is_pair else queries.meaningful_rows(space, words)
    compared = rows
    if shown == "cosine" and len(rows) == 1:
        compared = rows + (queries.best_rows(space.cosines(space.vectors(rows)[0]), 1, rows) or rows)
    working = _comparison(space, objective, compared, shown, asked.base)
    working = replace(working, steps=[*working.steps, *subword_working.notes_on_unseen_words(space, rows)])
    return lines.under(working, shown, list(map(space.name, compared))) if lines else working


def _refuse_evidence(lines: ContextLines | None, shown: str) -> None:
    if lines:
        cure = "Leave --evidence out, or ask for a cosine, a word's contexts or a PPMI cell."
        raise UsageError(f"no number in the working {quote(shown)} can be traced to lines of an index", cure)


def _usual_working(space: Space, words: Sequence[str]) -> str:
    if len(words) == 1 and space.subwords is not None and space.find(words[0]) is None:
        return "lookup"
    if len(words) < 3:
        return "cosine"
    return "analogy" if len(words) == 3 else "odd-one-out"


def _comparison(space: Space, objective: str | None, rows: list[int], shown: str, base: float) -> Working:
    match shown:
        case "cosine":
            return explanation.cosine(space, objective, rows)
        case "analogy":
            return explanation.analogy(space, rows, queries.analogy(space, rows, top=5))
        case "odd-one-out":
            return explanation.odd_one_out(space, rows)
    return context_working.contexts(space, objective, rows, base)


def _step(space: Space, settings: dict[str, Any], objective: str | None, rows: list[int], asked: Settings) -> Working:
    *given, truth = rows
    rate = settings.get("rate", 0.1) if asked.rate is None else asked.rate
    noise = list(map(space.row, asked.noise))
    if not noise and objective == "negative-sampling" and space.counts is not None:
        weights = noise_distribution(space.counts * (np.arange(len(space.counts)) != truth))
        noise = np.random.default_rng(asked.seed).choice(len(weights), settings["negatives"], p=weights).tolist()
    return step_working.explain_step(space, objective, given, truth, noise, rate)
