"""What a build will take, from rates measured on English. Other text and machines differ by a factor of two or so."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.core.sizes import counted, format_size
from workings.documents.labelled import Labelled
from workings.documents.training import CachedCorpus
from workings.documents.treebank import Sentence
from workings.grammar.tree import Tree
from workings.lm.counting import fitting_order
from workings.vectors.settings import fitting_dim, fitting_epochs


class Cost(NamedTuple):
    core_seconds: float
    bytes: float


def costs_of_text(size: int, order: int | None, dim: int | None, epochs: int | None) -> dict[str, Cost]:
    words, tokens = int(size / 5.3) + 1, int(size / 4.4)
    dim, epochs = dim or fitting_dim(words), epochs or fitting_epochs(words)
    ngrams = tokens * max((order or fitting_order(tokens)) - 2.4, 0.2)
    return {
        "tokenizer": Cost(size * 2e-8, 4e5),
        "lm": Cost(ngrams * 2.2e-7, ngrams * 9.5),
        "vectors": Cost(words * epochs * dim * 4e-9, 18 * words**0.5 * dim * 8),
        "speller": Cost(words * 4e-7, words * 5),
    }


def costs_of_annotated(
    sentences: Sequence[Sentence] | None, trees: Sequence[Tree] | None, labelled: Labelled | None
) -> dict[str, Cost]:
    parsed, bracketed = sum(map(len, sentences or ())), sum(len(tree.words) for tree in trees or ())
    characters = sum(map(len, labelled.texts)) if labelled else 0
    return {
        "parser": Cost(parsed * 1e-3, parsed**0.6 * 6e4),
        "grammar": Cost(bracketed * 5e-4, bracketed**0.6 * 5e3),
        "classifier": Cost(characters * 2e-6, characters * 5),
    }


def notice(training: CachedCorpus, held_out: CachedCorpus, costs: dict[str, Cost], threads: int) -> str:
    work, size = map(sum, zip(*costs.values(), strict=True))
    seconds = 5 + training.bytes * 4e-8 + work / threads**0.9
    duration = f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:,.0f} minutes"
    return (
        f"Training on {format_size(training.bytes)} in {counted(training.documents, 'document')}, with "
        f"{held_out.documents:,} held out. Expect about {duration} besides any compiling, and {format_size(size)} of "
        "models."
    )
