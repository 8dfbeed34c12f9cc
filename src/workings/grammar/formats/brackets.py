"""Reading Penn-style brackets: a tree on each line, or indented."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike
from workings.documents.small_tables import each_file
from workings.explain.values import quote
from workings.grammar.tree import Tree

Trees = PathLike | Iterable[PathLike | Tree]

DEEPEST, MOST_CHILDREN = 150, 1000
_TOKEN = re.compile(r"[()]|[^ \t()]+")  # other kinds of space can be in a word, or be one
_TOKEN_WITH_ESCAPES = re.compile(r"[()]|(?:\\[()]|[^ \t()])+")
_COMMENTS = ("#", "*", ";", "%", "<")


class _Open(NamedTuple):
    """A bracket that is not yet closed."""

    label: str
    children: list[Tree | str]


def read_trees(data: Trees, encoding: str = "utf-8") -> list[Tree]:
    """Read trees in Penn-style brackets, on one line or indented.

    Parameters
    ----------
    data
        A file, folder, glob or URL, or several; or Trees. A str that opens with a bracket is the trees themselves.
    encoding
        That of the files.

    Examples
    --------
    >>> wk.read_trees("(S (NP we) (VP fish))")[0].words
    ['we', 'fish']
    """
    trees: list[Tree] = []
    items = [data] if isinstance(data, str | os.PathLike) else list(data)
    for item in items:
        if isinstance(item, Tree):
            trees.append(item)
        elif isinstance(item, str) and item.lstrip().startswith("(") and not os.path.exists(item):  # noqa: PTH110
            trees += parse_brackets(item.splitlines(), "the trees given")
        elif isinstance(item, str | os.PathLike):
            trees += [tree for source, lines in each_file(item, encoding) for tree in parse_brackets(lines, source)]
        else:
            raise UsageError(f"a {type(item).__name__} is no tree", "Give files of brackets, or each tree as a str.")
    if not trees:
        name = ", ".join(map(str, items)) or "the trees given"
        raise FormatError(name, "the treebank holds no text", "Give trees such as (S (NP we) (VP fish)).")
    return trees


def parse_brackets(lines: Iterable[str], source: str) -> list[Tree]:
    r"""As in NLTK, `\(` and `\)` are parts of a word, unless the brackets match only if `(SYM \)` is a backslash."""
    lines = list(lines)
    if any("\\(" in line or "\\)" in line for line in lines):
        try:
            return list(_trees(lines, source, _TOKEN_WITH_ESCAPES))
        except FormatError:
            if sum(line.count("(") - line.count(")") for line in lines if not line.lstrip().startswith(_COMMENTS)):
                raise
    return list(_trees(lines, source, _TOKEN))


def _trees(lines: Iterable[str], source: str, tokens: re.Pattern[str]) -> Iterator[Tree]:
    stack: list[_Open] = []
    start = 0
    for number, line in enumerate(lines, 1):
        if not stack and line.lstrip().startswith(_COMMENTS):
            continue
        for token in tokens.findall(line):
            start = start if stack else number
            if token == "(":
                stack.append(_Open("", []))
            elif token.isspace() and not (stack and stack[-1].label):
                continue
            elif not stack:
                cause = f"{quote(token)} stands outside any tree"
                raise FormatError(source, cause, "Check the brackets before it.", number)
            elif token != ")" and stack[-1] == _Open("", []):
                stack[-1] = _Open(token.strip(), [])
            elif token != ")":
                stack[-1].children.append(token.replace("-LRB-", "(").replace("-RRB-", ")"))
            else:
                label, children = stack.pop()
                children = _without_layout(children)
                if not children and (label or stack):
                    cure = "Write each word under a tag, as in (NN cat), and a bracket in the text as -LRB- or -RRB-."
                    raise FormatError(source, f"the bracket {quote(label)} is empty", cure, number)
                if stack:
                    stack[-1].children.append(Tree(label, tuple(children)))
                elif children:
                    yield Tree(label, tuple(children))
            if len(stack) > DEEPEST or (stack and len(stack[-1].children) > MOST_CHILDREN):
                cause = f"this tree is over {DEEPEST} deep or has a node with over {MOST_CHILDREN:,} children"
                raise FormatError(source, cause, "Check that all its brackets are closed.", start)
    if stack:
        raise FormatError(source, "the tree that starts here is never closed", "Add the missing brackets.", start)


def _without_layout(children: list[Tree | str]) -> list[Tree | str]:
    """Trees from a web page are indented with no-break spaces. Only alone under its tag is a space a word."""
    return [child for child in children if isinstance(child, Tree) or not child.isspace()] or children[:1]
