"""The workings of transition sequences by hand: those that build a tree, and how many there are for a sentence."""

from collections.abc import Sequence
from dataclasses import replace

from workings.explain.expression import Expression, Given, Operator, total
from workings.explain.steps import Formula, Table
from workings.parser import plain_moves
from workings.parser.arc_formulas import arc_name, arc_names
from workings.parser.plain_moves import Configuration
from workings.parser.sequences import Run

_oracle = Operator("static oracle", plain_moves.oracle_move)


def signs_of(system: str) -> dict[str, str]:
    left = "the buffer's first word becomes the head of the stack's top, which is removed"
    if system == "arc-standard":
        left = "the stack's top becomes the head of the word under it, which is removed"
    return {
        "SH": "shift, the buffer's first word goes onto the stack",
        "LA": f"left arc, {left}",
        "RA": "right arc, the word under the stack's top becomes the head of the top, which is removed",
    }


def oracle_table(run: Run, system: str, words: Sequence[str]) -> tuple[Table, list[Formula]]:
    """The static oracle's run, with the reason for each shift that passes over an arc; and its moves."""
    tree, table = arc_names(run.heads), run.table(words)
    state = Configuration.start(system, len(words), run.root)
    moves: list[Formula] = []
    rows = []
    for move, (stack, buffer, _, arc) in zip(run.moves, table.rows, strict=False):
        moves.append(Formula(f"move {len(moves) + 1}", _oracle(system, run.root, tree, *moves), move))
        rows.append([stack, buffer, moves[-1], arc or _why_it_waits(state, tree, ["ROOT", *words])])
        state = state.after(move)
    return replace(table, rows=[*rows, table.rows[-1]], has_lines=False), moves


def _why_it_waits(state: Configuration, tree: Sequence[str], names: Sequence[str]) -> str:
    arc = state.arc_of("RA")
    if not arc or arc_name(*arc) not in tree:
        return ""
    return f"not yet: {names[arc[1]]} lacks {names[state.lacking(tree, arc[1])[0]]}"


def count_table(words: int, system: str, root: bool, count: int) -> tuple[Table, Formula]:
    """The ways to finish from each size of stack and buffer, and the formula of the start, which is to be `count`."""
    ways: dict[tuple[int, int], Formula] = {}
    for buffer in range(words + 1):
        can_be_empty = buffer and not root and (buffer == words or system == "arc-hybrid")
        for stack in range(0 if can_be_empty else 1, words + root - buffer + 1):
            terms: list[Expression] = [ways[stack + 1, buffer - 1]] if buffer else []
            can_go_left = stack > root and buffer > 0 if system == "arc-hybrid" else stack > 1 + root
            if arcs := can_go_left + (stack > 1):
                terms.append(arcs * ways[stack - 1, buffer])
            is_start = (stack, buffer) == (root, words)
            name = system if is_start else f"{system}({stack}, {buffer})"
            ways[stack, buffer] = Formula(name, total(terms) if terms else Given(1), count if is_start else None)
    stacks = range(int(root), words + root + 1)
    rows = [[str(buffer), *(ways.get((stack, buffer)) for stack in stacks)] for buffer in range(words + 1)]
    caption = f"The ways to finish in {system}, by the sizes of the buffer and the stack"
    return Table(caption, ["buffer \\ stack", *map(str, stacks)], rows, has_lines=False), ways[root, words]
