"""A constituency tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workings.explain import steps
from workings.explain.working import Working

EMPTY_ELEMENT = "-NONE-"
_FUNCTIONS = re.compile(r"(?<=\w)[-=](?=\w).*|(?<=\$)[-=].+")
_INDICES_BACKWARDS = re.compile(r"\A(?:\d+[-=])+")  # a search for those at the end would start anew at each one
_BARE_OPENING, _BARE_CLOSING = re.compile(r"(?<!\\)\("), re.compile(r"(?<!\\)\)")


@dataclass(frozen=True, repr=False)
class Tree:
    """A constituency tree. It prints as Penn brackets on one line, and draws itself in a notebook.

    Parameters
    ----------
    label
        That of the top node. An outer bracket without a name has "".
    children
        Trees and words, in order.

    Examples
    --------
    >>> wk.Tree("NP", (wk.Tree("D", ("the",)), wk.Tree("N", ("dog",))))
    (NP (D the) (N dog))
    """

    label: str
    children: tuple["Tree | str", ...]

    @property
    def is_tag(self) -> bool:
        """Whether its only child is a word."""
        return len(self.children) == 1 and isinstance(self.children[0], str)

    @property
    def words(self) -> list[str]:
        """Its leaves, from left to right."""
        return [word for word, _ in self.tagged()]

    def tagged(self) -> list[tuple[str, str]]:
        """Give each word with the label above it."""
        found, pending = [], list[tuple[str, Tree | str]]([("", self)])
        while pending:
            above, node = pending.pop()
            if isinstance(node, str):
                found.append((node, above))
            else:
                pending += [(node.label, child) for child in reversed(node.children)]
        return found

    def nodes(self) -> Iterator["Tree"]:
        """Give this tree and all its subtrees: each before those below it, and from the right."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += [child for child in node.children if isinstance(child, Tree)]

    def cleaned(self, *, keep_functions: bool = False) -> "Tree | None":
        """Give the tree without empty elements, indices and function labels, or None if no word is left.

        Parameters
        ----------
        keep_functions
            Take off only the indices, so that `NP-SBJ-1` is `NP-SBJ` and not `NP`.
        """
        children = [c if isinstance(c, str) else c.cleaned(keep_functions=keep_functions) for c in self.children]
        if self.label == EMPTY_ELEMENT or not any(children):
            return None
        is_kept = keep_functions or self.is_tag or self.label.startswith("-")
        label = _without_indices(self.label) if keep_functions and not self.is_tag else self.label
        return Tree(label if is_kept else _FUNCTIONS.sub("", label), tuple(filter(None, children)))

    def drawing(self) -> steps.Tree:
        """Give the tree as a step of a Working."""
        children = [steps.Tree(child) if isinstance(child, str) else child.drawing() for child in self.children]
        return steps.Tree(self.label, "", children)

    def to_json(self) -> str:
        """Give its brackets, which is how it stands in JSON."""
        return repr(self)

    def __repr__(self) -> str:
        parts, pending = [], list[tuple[Tree | str, str]]([(self, "")])
        while pending:
            node, closing = pending.pop()
            if isinstance(node, str):  # a space keeps a last backslash from escaping the bracket
                parts.append(_as_leaf(node) + (" " if closing and node.endswith("\\") else "") + closing)
            else:
                parts.append(f"({node.label}")
                for place, child in enumerate(reversed(node.children)):
                    pending.append((child, "" if place else ")" + closing))
        return " ".join(parts)

    def __rich__(self) -> Any:
        return Working("", self, [self.drawing()]).__rich__()

    def _repr_html_(self) -> str:
        return Working("", self, [self.drawing()])._repr_html_()


def _as_leaf(word: str) -> str:
    """A bracket after a backslash stays as it is, as in NLTK."""
    return _BARE_CLOSING.sub("-RRB-", _BARE_OPENING.sub("-LRB-", word)).replace(" ", "\xa0")


def _without_indices(label: str) -> str:
    return _INDICES_BACKWARDS.sub("", label[::-1])[::-1]
