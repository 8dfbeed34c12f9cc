"""What `lm mix` prints: each part's weight, and how the parts and the mixture do on the dev text."""

import math
from collections.abc import Mapping
from typing import Any

from workings.explain.results import facts_table
from workings.explain.steps import Note, Step, Table
from workings.explain.values import show
from workings.explain.working import Working


def report(info: Mapping[str, Any], saved: str) -> Working:
    """`info` is the mixture's."""
    names, weights, scores = info["data"]["parts"], info["settings"]["weights"], info["scores"]
    steps: list[Step] = [facts_table({"saved": saved, "order": info["settings"]["order"], "ngrams": info["ngrams"]})]
    if not scores:
        return Working("", info, [*steps, Table("", ["part", "weight"], list(zip(names, weights, strict=True)))])
    perplexities = [perplexity or math.inf for perplexity in scores["dev_perplexity_of_parts"]]
    rows = [
        *zip(names, weights, perplexities, scores["dev_unknown_to_parts"], strict=True),
        ("the mixture", None, scores["dev_perplexity"] or math.inf, scores["dev_unknown"]),
    ]
    steps.append(Table("", ["part", "weight", "dev perplexity", "unknown tokens"], rows))
    note = f"The exact weighted sum, which no ARPA file can hold, has {show(scores['dev_perplexity_of_exact_sum'])}."
    if scores["dev_unknown"] or any(scores["dev_unknown_to_parts"]):
        note += (
            " All are measured over the mixture's vocabulary, so they can be compared. `lm eval` flatters a part, as "
            "it gives each unknown word the whole of <unk>. There, compare the bits per byte spelled."
        )
    return Working("", info, [*steps, Note(note)])
