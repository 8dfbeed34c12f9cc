"""A Working as a LaTeX document that compiles with pdfLaTeX, XeLaTeX and LuaLaTeX, whatever the text."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from workings.explain.layout import arc_heights, body, cells, labels, lines, numeric_columns, where
from workings.explain.steps import (
    Arcs,
    Bars,
    Formula,
    Key,
    Listing,
    Note,
    Omitted,
    Rule,
    Section,
    Step,
    Table,
    Tokens,
    Tree,
)
from workings.explain.tex_math import TeXMath
from workings.explain.values import Quoted, show
from workings.explain.working import Working

# \anychar{code point}{character} prints the character if the engine and font have it, and its code point if not.
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,graphicx,iftex,longtable}
\newcommand{\codepoint}[1]{{\scriptsize[U+#1]}}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \newcommand{\anychar}[2]{\ifcsname u8:\detokenize{#2}\endcsname#2\else\codepoint{#1}\fi}
\else
  \newcommand{\anychar}[2]{\iffontchar\font"#1\relax#2\else\codepoint{#1}\fi}
\fi
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\raggedright
\begin{document}
"""
# In points. A letter is taken to be a little wider than the average, and TeX cannot measure a box of over 16,000.
_LINE_WIDTH, _LETTER_WIDTH, _COLUMN_GAP, _WIDEST_BOX = 490, 5, 12, 8000
_ROWS_KEPT_TOGETHER, _ROWS_ON_A_PAGE = 15, 50
_MATHS = {
    "×": r"\times",
    "−": "-",
    "·": r"\cdot",
    "‖": r"\|",
    "√": r"\surd",
    "∞": r"\infty",
    "≥": r"\geq",
    "Σ": r"\Sigma",
    "γ": r"\gamma",
    "σ": r"\sigma",
    "λ": r"\lambda",
    "α": r"\alpha",
    "β": r"\beta",
    "₁": "_1",
    "₀": "_0",
    "₂": "_2",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "²": "^2",
    "ᵀ": "^T",
    "ν": r"\nu",
    "δ": r"\delta",
    "η": r"\eta",
    "≈": r"\approx",
    "≤": r"\leq",
    "³": "^3",
    "←": r"\leftarrow",
    "→": r"\rightarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "↖": r"\nwarrow",
    "↗": r"\nearrow",
    "↙": r"\swarrow",
    "↘": r"\searrow",
}
_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    # Braces stop ligatures, and keep a bracket or star from being read as an option of the command before.
    **{character: f"{{{character}}}" for character in "[]*<>'`"},
    **{character: f"${{{command}}}$" for character, command in _MATHS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "-": "-{}",
    "␣": r"\textvisiblespace{}",
}


def render(working: Working) -> str:
    return f"{_PREAMBLE}\\section*{{{_text(working.title)}}}\n\n{_steps(body(working))}\n\\end{{document}}\n"


def _text(value: Any) -> str:
    return "".join(_ESCAPES.get(c, c if c.isascii() else f"\\anychar{{{ord(c):04X}}}{{{c}}}") for c in show(value))


_MATH = TeXMath(_text, comma=r",\allowbreak")


def _steps(steps: Sequence[Step]) -> str:
    return "\n\n".join(map(_step, steps))


def _step(step: Step) -> str:
    match step:
        case Note() | Omitted():
            return _text(step.text)
        case Formula():
            return _equation(step.name, _MATH.row(_MATH.sides(step)))
        case Rule():
            return _equation(step.name, f"= {_MATH.write(step.expression)}") + _text(where(step))
        case Key():
            return _step(step.note())
        case Table():
            return "\n\n".join([_caption(step.caption) + _table(step), *map(_step, lines(step).values())])
        case Tokens():
            boxes = (
                _stack(rf"\fbox{{\strut\ttfamily {_text(Quoted(token))}}}", rf"\footnotesize {_text(label)}")
                for token, label in zip(step.tokens, labels(step), strict=True)
            )
            return _caption(step.caption) + "\n".join(boxes)
        case Bars():
            return _step(step.table())
        case Tree():
            return _fitted(_tree(step))
        case Arcs():
            return _fitted(_arcs(step))
        case Listing():
            return _caption(step.caption) + _listing(step.lines)
        case Section():
            return f"\\subsection*{{{_text(step.title)}}}\n\n{_steps(step.steps)}"


def _equation(name: str, sides: str) -> str:
    return rf"{_text(name)}$\displaystyle {{}} {sides}$"


def _caption(caption: str) -> str:
    return caption and f"\\textit{{{_text(caption)}}}\\nopagebreak\n\n"


def _listing(code: Sequence[str]) -> str:
    paragraphs = (r"\strut{}" + _text(line).replace(" ", r"\ ") + r"\par" for line in code)
    return "\n".join([r"{\footnotesize\ttfamily\setlength{\parskip}{0pt}", *paragraphs, "}"])


def _stack(*rows: str) -> str:
    return r"\begin{tabular}[t]{@{}c@{}}" + r"\\".join(rows) + r"\end{tabular}"


def _tree(tree: Tree) -> str:
    label = rf"\texttt{{{_text(tree.label)}}} {{\scriptsize {_text(tree.note)}}}"
    return _stack(label, "\\hline\n" + "\\ \\ \n".join(map(_tree, tree.children))) if tree.children else label


def _fitted(drawing: str) -> str:
    return rf"\fitted{{{drawing}}}"


def _arcs(arcs: Arcs) -> str:
    """In points. TeX cannot measure over 16,000 of them, so a long sentence is drawn in smaller ones."""
    cells, heights = list(zip(arcs.words, arcs.tags, arcs.labels, strict=True)), arc_heights(arcs.heads)
    widths = [6 * max(len(show(word)), len(tag), len(label), 4) + 8 for word, tag, label in cells]
    middles, shapes = [edge - width // 2 for edge, width in zip(accumulate(widths), widths, strict=True)], []
    for n, (word, tag, label) in enumerate(cells):
        x, head, rise = middles[n], arcs.heads[n], 16 * heights[n]
        start = middles[head - 1] + (4 + 6 // heights[n]) * (1 if head <= n else -1) if head else x
        shapes += [
            rf"\put({start},24){{\line(0,1){{{rise}}}}}",
            rf"\put({min(start, x)},{24 + rise}){{\line(1,0){{{abs(x - start)}}}}}",
        ] * bool(head)
        shapes.append(rf"\put({x},{24 + rise}){{\vector(0,-1){{{rise}}}}}")
        for at, y, text in (
            (x, 14, _text(word)),
            (x, 2, rf"\scriptsize {_text(tag)}"),
            ((x + start) // 2, 27 + rise, rf"\scriptsize {_text(label)}"),
        ):
            shapes.append(rf"\put({at},{y}){{\makebox[0pt]{{{text}}}}}")
    unit, size = min(1, 15_000 / sum(widths)), f"({sum(widths)},{36 + 16 * max(heights)})"
    opening = rf"\setlength{{\unitlength}}{{{unit:.3f}pt}}\begin{{picture}}{size}"
    return "\n".join([opening, *shapes, r"\end{picture}"])


def _table(table: Table) -> str:
    """One that is too wide for the page has its one long column of text wrapped, or else is scaled down.

    A short one is not broken across pages.
    """
    marked, texts = set(table.marked), cells(table)
    header = [" & ".join(map(_text, table.columns)) + r" \\ \hline"] if table.columns else []
    rows = [
        " & ".join(rf"\textbf{{{_text(text)}}}" if (r, c) in marked else _text(text) for c, text in enumerate(row))
        + r" \\"
        for r, row in enumerate(texts)
    ]
    aligns = ["r" if numeric else "l" for numeric in numeric_columns(table)] or ["l"]
    columns = zip(*([list(map(show, table.columns))] if header else []), *texts, strict=True)
    widths = [_LETTER_WIDTH * max(map(len, column)) + _COLUMN_GAP for column in columns]
    if sum(widths) > _LINE_WIDTH:
        widest = widths.index(max(widths))
        room = _LINE_WIDTH - (sum(widths) - widths[widest])
        if aligns[widest] == "l" and room >= _LINE_WIDTH / 2:
            aligns[widest] = f"p{{{room - _COLUMN_GAP}pt}}"
        elif sum(widths) < _WIDEST_BOX:
            return _scaled_table("".join(aligns), header, rows)
    if len(rows) <= _ROWS_KEPT_TOGETHER and sum(widths) <= _LINE_WIDTH:
        return _scaled_table("".join(aligns), header, rows)
    opening = rf"{{\small\begin{{longtable}}[l]{{{''.join(aligns)}}}"
    return "\n".join([opening, *(rf"{line} \endhead" for line in header), *rows, r"\end{longtable}}"])


def _scaled_table(aligns: str, header: list[str], rows: list[str]) -> str:
    """A box cannot be broken across pages, so each has only as many rows as fit on one."""
    parts = (
        "\n".join(
            [rf"\small\begin{{tabular}}{{{aligns}}}", *header, *rows[start : start + _ROWS_ON_A_PAGE], r"\end{tabular}"]
        )
        for start in range(0, len(rows) or 1, _ROWS_ON_A_PAGE)
    )
    return "\n\n".join(map(_fitted, parts))
