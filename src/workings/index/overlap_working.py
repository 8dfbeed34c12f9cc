"""The working of a document's overlap: each long match, the words that it adds, and their share."""

from workings.explain.expression import most, total
from workings.explain.steps import Cell, Formula, Note, Omitted, Step, Table, premise
from workings.explain.values import show
from workings.explain.working import Working
from workings.index.overlap import OverlapFinder, SharedText, place_of, tidy

_MOST_DRAWN, _WIDEST_TEXT = 50, 80
_COLUMNS = ("match", "start", "end", "words", "covered before", "adds", "in the index")


def overlap_working(finder: OverlapFinder, text: str) -> Working:
    result, comparison = finder.overlap(text)
    rows: list[list[Cell]] = []
    lengths, added = [], []
    for number, (match, new) in enumerate(zip(result.matches, comparison.newly_covered().tolist(), strict=True), 1):
        lengths.append(premise(f"words({number})", match.words))
        before = premise(f"covered before({number})", tidy(float(match.words - new)))
        added.append(Formula(f"adds({number})", lengths[-1] - before, tidy(new)))
        rows.append(
            [_excerpt(text, match), str(match.start), str(match.end), lengths[-1], before, added[-1], place_of(match)]
        )

    steps: list[Step] = [Note(_rule(finder))]
    if rows:
        steps.append(Table("The long matches", _COLUMNS, rows[:_MOST_DRAWN], has_lines=False))
    if rest := rows[_MOST_DRAWN:]:
        steps.append(Omitted(f"There are {len(rest):,} more.", [Table("", _COLUMNS, rest)]))
    longest = premise("longest match", result.longest_match.words if result.longest_match else 0)
    if best := result.longest_match:
        columns = ("match", "start", "end", "words", "in the index")
        row: list[Cell] = [_excerpt(text, best), str(best.start), str(best.end), longest, place_of(best)]
        steps.append(Table("The longest match", columns, [row]))
    else:
        steps.append(longest)
    size = premise("words", result.words)
    covered = Formula("covered", total(added))
    share = Formula("overlap", covered / (size if result.words else most(size, 1)), result.overlap)
    conclusion = {"overlap": share, "words": size, "longest_match": longest}
    answer = (
        f"Long matches cover {show(covered.value)} of its {show(result.words)} words. "
        f"The longest match has {show(longest.value)}."
    )
    figures = {"overlap": result.overlap, "words": result.words, "longest_match": longest.value}
    return Working(
        "Overlap with the index", figures, [*steps, size, covered, share], answer=answer, conclusion=conclusion
    )


def _rule(finder: OverlapFinder) -> str:
    return (
        f"Words are compared without case, punctuation or line breaks. A match is long if it has {finder.long} words, "
        f"or has {finder.whole} and is a whole document of either side, or is a whole document of both."
    )


def _excerpt(text: str, match: SharedText) -> str:
    shown, half = " ".join(text[match.start : match.end].split()), _WIDEST_TEXT // 2
    return shown if len(shown) <= _WIDEST_TEXT else f"{shown[:half]} … {shown[-half:]}"
