"""From a treebank to the trees and counts of a grammar."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import xxhash

from workings.core.errors import NothingToLearnError, UsageError
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import Settings, options_of, picked
from workings.core.progress import progress
from workings.documents.chunk import as_bytes
from workings.grammar import spacing
from workings.grammar.algorithms.latent.grammar import Latent
from workings.grammar.rules import count_rules
from workings.grammar.search import Search
from workings.grammar.settings import TransformOptions
from workings.grammar.transforms import TOP, Transform
from workings.grammar.tree import Tree
from workings.treebank.splitter import Splitter

_FEWEST_WORDS_FOR_LATENT = 2000


def train(trees: Sequence[Tree], asked: Settings, abbreviations: Sequence[str]) -> tuple[Search, Splitter, Card]:
    about = facts(trees)
    by_hand = Transform(**picked(TransformOptions, vars(asked)))
    settings, transform = choose(asked.algorithm, by_hand, asked.cycles, about["words"])
    is_latent = settings["algorithm"] == "latent"
    rooted, has_outer = under_one_start(trees, always=is_latent)
    changed = list(map(transform.apply, rooted))
    sentences = [spacing.as_sentence(tree.words) for tree in trees]
    latent = None
    with Workers(asked.threads) as workers, progress("Training", 4 if is_latent else 1) as advance:
        splitter = Splitter.train(sentences, asked.seed, advance, abbreviations)
        if is_latent:
            latent = Latent.train(changed, settings["cycles"], asked.seed, workers, lambda part: advance(3 * part))
    counted = [[parent, children, count] for (parent, children), count in sorted(count_rules(changed).items())]
    search = Search(changed[0].label, counted, True, transform.origins, has_outer, latent)
    return search, splitter, Card(settings | {"keep_functions": asked.keep_functions, "seed": asked.seed}, about)


def cleaned(trees: Sequence[Tree], keep_functions: bool = False) -> list[Tree]:
    found = [clean for tree in trees if (clean := tree.cleaned(keep_functions=keep_functions))]
    if not found:
        raise NothingToLearnError("the trees hold only empty elements", "Give trees that have words.")
    return found


def facts(trees: Sequence[Tree]) -> dict[str, Any]:
    digest = xxhash.xxh3_128_hexdigest(as_bytes("\n".join(map(str, trees))))
    return {"trees": len(trees), "words": sum(len(tree.words) for tree in trees), "fingerprint": digest}


def choose(
    algorithm: str | None, transform: Transform, cycles: int | None, words: int
) -> tuple[dict[str, Any], Transform]:
    """Any refinement by hand asks for a plain grammar, and so does a treebank that is too small for a latent one."""
    is_latent = cycles is not None or (transform == Transform() and words >= _FEWEST_WORDS_FOR_LATENT)
    algorithm = algorithm or ("latent" if is_latent else "plain")
    settings: dict[str, Any] = {"algorithm": algorithm}
    if algorithm == "latent":
        transform = replace(transform, horizontal=transform.horizontal or 0, fold_unaries=True)
        usual = 2 + sum(words >= least for least in (20_000, 80_000, 400_000))
        settings["cycles"] = usual if cycles is None else cycles
    elif cycles is not None:
        raise UsageError("a plain grammar has no cycles of splitting", "Leave --cycles out.")
    if transform.horizontal is not None and transform.binarize == "none":
        transform = replace(transform, binarize="left")
    settings |= {name: getattr(transform, name) for name in options_of(TransformOptions)}
    return settings, transform


def under_one_start(trees: Sequence[Tree], always: bool) -> tuple[list[Tree], bool]:
    """And whether most had an outer bracket without a name, which is taken off."""
    bare = [
        child if not tree.label and len(tree.children) == 1 and isinstance(child := tree.children[0], Tree) else tree
        for tree in trees
    ]
    has_outer = 2 * sum(not tree.label for tree in trees) > len(trees)
    tops = {(tree.label, tree.is_tag) for tree in bare}
    is_shared = len(tops) == 1 and bare[0].label and not bare[0].is_tag
    is_inside_too = always and any(node.label == bare[0].label for tree in bare for node in list(tree.nodes())[1:])
    if is_shared and not is_inside_too:
        return bare, has_outer
    return [Tree(TOP, (tree,) if tree.label else tree.children) for tree in bare], has_outer
