"""The working of an n-gram model: each token's probability, order by order."""

from typing import TYPE_CHECKING

import numpy as np

from workings.explain.values import Quoted, quote, show
from workings.explain.working import Formula, Note, Section, Step, Table, Tokens, Working
from workings.lm.kneser_ney import adjusted_counts
from workings.text.chunk import Chunk, as_bytes
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, with_boundaries

if TYPE_CHECKING:
    from workings.lm.model import NgramModel

_COLUMNS = ("n-gram", "count", "a", "discount D", "Σ a", "weight γ", "probability")
_KEY = (
    "a is the count at the top order; below it, the number of distinct words seen before the n-gram. Σ a adds it over "
    "all n-grams with the same history, and γ is the share of Σ a that their discounts free for the order below."
)


def explain(model: "NgramModel", text: str) -> Working:
    score, title = model.score(text), f"Probability of {quote(text)}"
    if not score.tokens:
        return Working(title, score, [Note("The text is empty, so there is nothing to predict.")])
    lines = Chunk.of([as_bytes(text)]).sequences()[0]
    stream, units = with_boundaries(model.lexicon.encode(lines)), iter(model.lexicon.split(lines))
    names = ["</s>" if id == BOUNDARY else next(units) for id in stream]
    trace: list = []  # type: ignore[type-arg]
    probabilities = model.probabilities(stream, trace)
    rows: list[list[tuple]] = [[] for _ in stream]  # type: ignore[type-arg]
    formulas: list[list[Step]] = [[] for _ in stream]
    for matches, terms, lower, mixed in trace:
        order, codebook = matches.order, model.counts.codebooks[matches.order - 1]
        for i, position in enumerate(matches.positions.tolist()):
            count = adjusted = 0
            if matches.nodes[i] >= 0:
                code = model.counts.codes[order - 1][matches.nodes[i]]
                count, adjusted = codebook.counts[code], adjusted_counts(codebook, is_top=order == model.order)[code]
            gram = [show(Quoted(name)) for name in names[position - order + 1 : position + 1]]
            if order > 1 and stream[position - order + 1] == BOUNDARY:
                gram[0] = "<s>"
            discount, total, weight = adjusted - terms.kept[i], round(terms.total[i]), terms.freed[i] / terms.total[i]
            rows[position].append((" ".join(gram), count, adjusted, discount, total, weight, mixed[i]))
            name = f"P({gram[-1]}{' | ' * (order > 1)}{' '.join(gram[:-1])})"
            numbers = adjusted, discount, total, weight, lower[i]
            formulas[position].append(Formula(name, "({} − {}) / {} + {} × {}", numbers, mixed[i]))

    logs = np.log10(probabilities[1:])
    steps: list[Step] = [
        Tokens(
            "Each token over its log10 probability",
            names[1:],
            np.round(logs, 2).tolist(),
            np.minimum(-logs / 7, 1).tolist(),
        ),
        Formula("log10 probability", " + ".join(["{}"] * len(logs)), logs.tolist(), score.log10_probability),
        Formula("perplexity", "10 ^ ({} / {})", (-score.log10_probability, score.tokens), score.perplexity),
        Note(f"{_KEY} Under the unigrams, each of the {model.counts.trie.size(1):,} words has an equal share."),
    ]
    for position in range(1, len(stream)):
        unknown = " (unknown)" * int(stream[position] == UNKNOWN)
        table = Table("", _COLUMNS, rows[position], [(len(rows[position]) - 1, len(_COLUMNS) - 1)])
        heading = f"{show(Quoted(names[position]))}{unknown}: {show(probabilities[position])}"
        steps.append(Section(heading, [table, *formulas[position]], prominent=bool(position - 1 == logs.argmin())))
    return Working(title, score, steps)
