"""From a treebank's trees to those whose rules are counted, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workings.core.errors import require_choice, require_range
from workings.grammar.tree import Tree

TOP = "TOP'"
Origins = Mapping[str, Sequence[str]]


@dataclass
class Transform:
    """Each label gets those of its `parents`, and with `split_tags` so do tags. A binarised node's new symbols remember
    its last `horizontal` children, or all. With `fold_unaries`, no span has more than one unary rule.

    `origins` gathers the labels that each new symbol stands for: none, one, or a chain.
    """

    parents: int = 0
    split_tags: bool = False
    binarize: str = "none"
    horizontal: int | None = None
    fold_unaries: bool = False
    origins: dict[str, Sequence[str]] = field(default_factory=lambda: {TOP: ()})

    def __post_init__(self) -> None:
        require_choice("binarisation", self.binarize, ("none", "left", "right"))
        require_range(0, parents=self.parents, horizontal=self.horizontal)

    def apply(self, tree: Tree, above: tuple[str, ...] = (), *, is_under_unary: bool = False) -> Tree:
        labels = [tree.label]
        while (
            self.fold_unaries
            and (child := _only_child(tree))
            and not child.is_tag
            and (is_under_unary or (above and _only_child(child)))
        ):
            labels, tree = [*labels, child.label], child
        depth = max(self.parents, 1) * self.split_tags if tree.is_tag else self.parents
        symbol = self._symbol("^".join(["+".join(labels), *above[:depth]]), labels)
        if tree.is_tag:
            return Tree(symbol, tree.children)
        above = (*reversed(labels), *above)[: self.parents + 1]
        children = [
            self.apply(child, above, is_under_unary=len(tree.children) == 1)
            if isinstance(child, Tree)
            else Tree(self._symbol(f"'{child}'", ()), (child,))
            for child in tree.children
        ]
        if self.binarize == "none" or len(children) == 1:
            return Tree(symbol, tuple(children))
        return self._binarized(symbol, "^".join([labels[-1], *symbol.split("^")[1:]]), children)

    def _binarized(self, symbol: str, owner: str, children: Sequence[Tree]) -> Tree:
        step = 1 if self.binarize == "left" else -1
        children = children[::step]
        names = [child.label if self.horizontal is None else child.label.partition("^")[0] for child in children]
        grown = children[0]
        for count, child in enumerate(children[1:-1], 2):
            forgotten = 0 if self.horizontal is None else max(count - self.horizontal, 0)
            memory = "-".join(names[forgotten:count][::step])
            label = self._symbol(f"@{owner}<{memory}>".removesuffix("<>"), ())
            grown = Tree(label, (grown, child)[::step])
        return Tree(symbol, (grown, children[-1])[::step])

    def _symbol(self, name: str, labels: Sequence[str]) -> str:
        if name != TOP and [name] != labels:
            self.origins[name] = tuple(labels)
        return name


def restored(symbol: str, children: Sequence[Tree | str], origins: Origins) -> list[Tree | str]:
    """What a node with these restored children is in the treebank's shape."""
    nodes = list(children)
    for label in reversed(origins.get(symbol, (symbol,))):
        nodes = [Tree(label, tuple(nodes))]
    return nodes


def _only_child(tree: Tree) -> Tree | None:
    return tree.children[0] if len(tree.children) == 1 and isinstance(tree.children[0], Tree) else None
