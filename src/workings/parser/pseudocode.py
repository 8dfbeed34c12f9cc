"""Eisner's and Collins's algorithms in pseudocode, under the names that their workings give to cells."""

from workings.explain.steps import Listing


def pseudocode(decoder: str, single_root: bool) -> Listing:
    """A single root stays out of the chart. Otherwise it is word 0, and is never a dependent."""
    if decoder == "collins":
        return Listing("Collins's algorithm, in O(n⁵) time", _collins(single_root))
    return Listing("Eisner's algorithm, in O(n³) time", _eisner(single_root, is_shared=decoder == "eisner-shared"))


def _over_spans(cell: str, single_root: bool, body: list[str]) -> list[str]:
    return [
        f"for i from {1 if single_root else 0} to n",
        f"    {cell} ← 0",
        f"for width from 1 to {'n − 1' if single_root else 'n'}",
        f"    for i from {1 if single_root else 0} to n − width",
        "        j ← i + width",
        *(f"        {line}" for line in body),
    ]


def _eisner(single_root: bool, is_shared: bool) -> list[str]:
    halves = "max over k from i to j − 1 of C(i, k) + C(j, k + 1)"
    if is_shared:
        rightwards = [f"O(i, j) ← {halves}", "C(i, j) ← max over d from i + 1 to j of O(i, d) + s(i→d) + C(d, j)"]
        leftwards = ["C(j, i) ← max over d from i to j − 1 of O(d, j) + s(j→d) + C(d, i)"]
    else:
        rightwards = [
            f"halves ← {halves}",
            "O(i, j) ← halves + s(i→j)",
            "C(i, j) ← max over d from i + 1 to j of O(i, d) + C(d, j)",
        ]
        leftwards = ["O(j, i) ← halves + s(j→i)", "C(j, i) ← max over d from i to j − 1 of O(j, d) + C(d, i)"]
    if single_root:
        best = "max over r from 1 to n of s(0→r) + C(r, 1) + C(r, n)"
    else:
        best, leftwards = "C(0, n)", ["if i > 0", *(f"    {line}" for line in leftwards)]
    return [*_over_spans("C(i, i)", single_root, [*rightwards, *leftwards]), f"return {best}"]


def _collins(single_root: bool) -> list[str]:
    leftwards = ["B(i, j, b) ← max(B(i, j, b), halves + s(b→a))"]
    if not single_root:
        leftwards = ["if i > 0", f"    {leftwards[0]}"]
    body = [
        "for h from i to j",
        "    B(i, j, h) ← −∞",
        "for k from i to j − 1",
        "    for a from i to k",
        "        for b from k + 1 to j",
        "            halves ← B(i, k, a) + B(k + 1, j, b)",
        "            B(i, j, a) ← max(B(i, j, a), halves + s(a→b))",
        *(f"            {line}" for line in leftwards),
    ]
    best = "max over r from 1 to n of s(0→r) + B(1, n, r)" if single_root else "B(0, n, 0)"
    return [*_over_spans("B(i, i, i)", single_root, body), f"return {best}"]
