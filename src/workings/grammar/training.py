"""From a treebank to the trees and counts of a grammar."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import xxhash

from workings.core.errors import NothingToLearnError, UsageError, require_choice, require_range
from workings.documents.chunk import as_bytes
from workings.grammar.transforms import TOP, Transform
from workings.grammar.tree import Tree

ALGORITHMS = ("latent", "plain")
_FEWEST_WORDS_FOR_LATENT = 2000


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
    algorithm = {"pcfg": "plain", None: "latent" if is_latent else "plain"}.get(algorithm, str(algorithm))
    require_choice("grammar algorithm", algorithm, ALGORITHMS)
    require_range(0, 6, cycles=cycles)
    settings: dict[str, Any] = {"algorithm": algorithm}
    if algorithm == "latent":
        transform = replace(transform, horizontal=transform.horizontal or 0, fold_unaries=True)
        usual = 2 + sum(words >= least for least in (20_000, 80_000, 400_000))
        settings["cycles"] = usual if cycles is None else cycles
    elif cycles is not None:
        raise UsageError("a plain grammar has no cycles of splitting", "Leave --cycles out.")
    if transform.horizontal is not None and transform.binarize == "none":
        transform = replace(transform, binarize="left")
    settings |= {name: getattr(transform, name) for name in ("parents", "split_tags", "binarize", "horizontal")}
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
