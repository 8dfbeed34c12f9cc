"""A Working as a LaTeX document that compiles with pdfLaTeX, XeLaTeX and LuaLaTeX, whatever the text."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from workings.explain import excerpts, paper, svg
from workings.explain.layout import arc_heights, body, cells, labels, lines, numeric_columns, outline, where
from workings.explain.steps import (
    AnswerLine,
    Arcs,
    Bars,
    Formula,
    Gap,
    Key,
    Listing,
    Note,
    Occurrences,
    Omitted,
    Room,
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
\usepackage[paperwidth=210mm,paperheight=279mm,margin=18mm]{geometry}
\usepackage{amsmath,amssymb,array,graphicx,iftex,longtable}
\newcommand{\codepoint}[1]{{\scriptsize[U+#1]}}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  \newcommand{\anychar}[2]{\ifcsname u8:\detokenize{#2}\endcsname#2\else\codepoint{#1}\fi}
\else
  \newcommand{\anychar}[2]{\iffontchar\font"#1\relax#2\else\codepoint{#1}\fi}
\fi
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\makeatletter
\newcommand{\footer}[1]{\def\@oddfoot{\footnotesize\parbox[t]{0.9\textwidth}{\raggedright#1}\hfil\thepage}}
\makeatother
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\lineskip}{0.5em}
\setlength{\tabcolsep}{4.5pt}
\raggedright
\raggedbottom
\begin{document}
"""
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
    **{sign: f"_{digit}" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "⁻": "^-",
    "ⁿ": "^n",
    "′": "'",
    "∂": r"\partial",
    "∈": r"\in",
    "≠": r"\neq",
    "ε": r"\varepsilon",
    "θ": r"\theta",
    "μ": r"\mu",
    "π": r"\pi",
    "τ": r"\tau",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "ᵀ": "^T",
    "ν": r"\nu",
    "δ": r"\delta",
    "η": r"\eta",
    "≈": r"\approx",
    "≤": r"\leq",
    "☐": r"\square",
    "☒": r"\boxtimes",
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
    opening = f"\\footer{{{_text(paper.footer(working.title))}}}\n\\section*{{{_text(working.title)}}}"
    return f"{_PREAMBLE}{opening}\n\n{_steps(body(working))}\n\\end{{document}}\n"


def _text(value: Any) -> str:
    return r"\allowbreak{}".join(map(_escaped, paper.breakable(show(value))))


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(c, c if c.isascii() else f"\\anychar{{{ord(c):04X}}}{{{c}}}") for c in text)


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
            return "\n\n".join([*_panels(step), *map(_step, lines(step).values())])
        case Tokens():
            boxes = (
                _stack(rf"\fbox{{\strut\ttfamily {_text(Quoted(token))}}}", rf"\footnotesize {_text(label)}")
                for token, label in zip(step.tokens, labels(step), strict=True)
            )
            return _caption(step.caption) + "\n".join(boxes)
        case Bars():
            return _step(step.table())
        case Tree() | Arcs() if not svg.drawing(step).points_to_a_unit():
            return _step(_as_table(step))
        case Tree():
            return _fitted(_tree(step))
        case Arcs():
            return _fitted(_arcs(step))
        case Listing():
            return _caption(step.caption) + _listing(step.lines)
        case Occurrences():
            return _caption(excerpts.heading(step)) + _occurrences(step)
        case AnswerLine():
            return rf"\medskip {_text(step.label)}\ \rule{{0pt}}{{1.5em}}\rule{{3cm}}{{0.4pt}}\hrulefill\null"
        case Room(lines=0):
            return ""
        case Room():
            return rf"\fbox{{\parbox[t][{7 * step.lines}mm]{{\dimexpr\linewidth-7pt}}{{\footnotesize Working}}}}"
        case Section():
            section = f"\\subsection*{{{_text(step.title)}}}\n\n{_steps(step.steps)}"
            # A page breaks at the last \filbreak that it has room for.
            return f"{section}\n\\filbreak" if any(isinstance(part, Room) for part in step.steps) else section


def _equation(name: str, sides: str) -> str:
    return rf"{_text(name)}$\displaystyle {{}} {sides}$"


def _caption(caption: str) -> str:
    return caption and f"\\textit{{{_text(caption)}}}\\nopagebreak\n\n"


def _listing(code: Sequence[str]) -> str:
    paragraphs = (r"\strut{}" + _text(line).replace(" ", r"\ ") + r"\par" for line in code)
    return "\n".join([r"{\footnotesize\ttfamily\setlength{\parskip}{0pt}", *paragraphs, "}"])


def _occurrences(step: Occurrences) -> str:
    marks = {"plain": "{}", "match": r"\textbf{{{}}}", "marked": r"\textsl{{{}}}"}
    paragraphs = []
    for line in step.lines:
        text = "".join(marks[role].format(_text(text)) for text, role in excerpts.sides(line).stretches())
        paragraphs.append(rf"\hangindent=2em {{\scriptsize {_text(excerpts.source(line))}}}\quad {text}\par")
    return "\n".join([r"{\small\setlength{\parskip}{0.2em}", *paragraphs, "}"])


def _stack(*rows: str) -> str:
    return r"\begin{tabular}[t]{@{}c@{}}" + r"\\".join(rows) + r"\end{tabular}"


def _tree(tree: Tree) -> str:
    label = rf"\texttt{{{_text(tree.label)}}} {{\scriptsize {_text(tree.note)}}}"
    return _stack(label, "\\hline\n" + "\\ \\ \n".join(map(_tree, tree.children))) if tree.children else label


def _as_table(step: Tree | Arcs) -> Table | Listing:
    """For a drawing that is too wide to read. TeX's fonts have no box-drawing characters."""
    if isinstance(step, Tree):
        return Listing("", [f"{' ' * len(lead)}{node.label}  {node.note}" for lead, node in outline(step)])
    rows = zip(range(1, len(step.words) + 1), step.words, step.tags, step.heads, step.labels, strict=True)
    return Table("", ["", "word", "tag", "head", "relation"], list(rows))


def _fitted(drawing: str) -> str:
    return rf"\fitted{{{drawing}}}"


def _arcs(arcs: Arcs) -> str:
    """In points."""
    cells, heights = list(zip(arcs.words, arcs.tags, arcs.labels, strict=True)), arc_heights(arcs.heads)
    widths = [6 * max(len(show(word)), len(tag), len(label), 4) + 8 for word, tag, label in cells]
    middles, shapes = [edge - width // 2 for edge, width in zip(accumulate(widths), widths, strict=True)], []
    for n, (word, tag, label) in enumerate(cells):
        x, head, rise = middles[n], arcs.heads[n], 16 * heights[n]
        start = middles[head - 1] + (4 + 6 // heights[n]) * (1 if head <= n else -1) if head else x
        if head:
            shapes.append(rf"\put({start},24){{\line(0,1){{{rise}}}}}")
            shapes.append(rf"\put({min(start, x)},{24 + rise}){{\line(1,0){{{abs(x - start)}}}}}")
        shapes.append(rf"\put({x},{24 + rise}){{\vector(0,-1){{{rise}}}}}")
        for at, y, text in (
            (x, 14, _text(word)),
            (x, 2, rf"\scriptsize {_text(tag)}"),
            ((x + start) // 2, 27 + rise, rf"\scriptsize {_text(label)}"),
        ):
            shapes.append(rf"\put({at},{y}){{\makebox[0pt]{{{text}}}}}")
    opening = rf"\setlength{{\unitlength}}{{1pt}}\begin{{picture}}({sum(widths)},{36 + 16 * max(heights)})"
    return "\n".join([opening, *shapes, r"\end{picture}"])


def _panels(table: Table) -> Iterator[str]:
    """A short one is a box with its caption. A long one has the caption in its head, on every page."""
    marked, texts, is_grid = set(table.marked), cells(table), paper.has_gaps(table)
    ending = r" \\ \hline" if is_grid else r" \\"

    def cell(r: int, c: int) -> str:
        if isinstance(table.rows[r][c], Gap):
            return rf"\rule[-3mm]{{0pt}}{{9mm}}\hspace*{{{len(texts[r][c]) / 2}em}}"
        return rf"\textbf{{{_text(texts[r][c])}}}" if (r, c) in marked else _text(texts[r][c])

    for panel in paper.panels(table):
        head = [r"\hline"] if is_grid else []
        if table.columns:
            head.append(" & ".join(_text(table.columns[c]) for c in panel.columns) + r" \\ \hline")
        rows = [" & ".join(cell(r, c) for c in panel.columns) + ending for r in range(len(texts))]
        specifiers = _column_specifiers(table, panel)
        if panel.is_short:
            box = "\n".join([rf"\small\begin{{tabular}}{{{specifiers}}}", *head, *rows, r"\end{tabular}"])
            caption = _caption(panel.caption) and _caption(panel.caption) + r"\smallskip"
            yield rf"\begin{{minipage}}{{\linewidth}}\raggedright {caption}{_fitted(box)}\end{{minipage}}"
            continue
        if panel.caption:
            caption = rf"\rlap{{\parbox[b]{{\textwidth}}{{\itshape {_text(panel.caption)}}}}}"
            head.insert(0, rf"\multicolumn{{{len(panel.columns)}}}{{@{{}}l}}{{{caption}}} \\")
        opening = rf"{{\small\begin{{longtable}}[l]{{{specifiers}}}"
        yield "\n".join([opening, *head, r"\endhead", *rows, r"\end{longtable}}"])


def _column_specifiers(table: Table, panel: paper.Panel) -> str:
    numeric = numeric_columns(table)
    specifiers = ["r" if numeric[c] else "l" for c in panel.columns] or ["l"]
    # Left to measure its own columns, longtable needs a second run.
    for place, share in enumerate(panel.shares if panel.must_wrap or not panel.is_short else ()):
        ragged = r"\raggedleft" if specifiers[place] == "r" else r"\raggedright"
        specifiers[place] = rf">{{{ragged}\arraybackslash}}p{{\dimexpr{share:.3f}\linewidth-9.5pt}}"
    return f"|{'|'.join(specifiers)}|" if paper.has_gaps(table) else "".join(specifiers)
