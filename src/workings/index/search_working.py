"""The working of a count: how each word narrows the hits, and the figures that follow from them."""

from workings.core.sizes import counted
from workings.explain.expression import sqrt, total
from workings.explain.results import Figures
from workings.explain.steps import Cell, Formula, Note, Occurrences, Step, Table, premise
from workings.explain.values import quote
from workings.explain.working import Working
from workings.index import spread
from workings.index.concordance import MILLION, hits_of, per_million, why_none
from workings.index.contents import Contents
from workings.index.finding import Matcher
from workings.index.lines import excerpt_of, lines_of
from workings.index.ordering import sampled

_LINES_SHOWN, _WIDTH, _WORDS_NARROWED = 5, 10, 12


def explain(contents: Contents, matcher: Matcher, phrase: str, ignore_case: bool) -> Working:
    hits = hits_of(matcher, phrase, ignore_case)
    in_parts = spread.by_part(contents, hits.positions)
    parts = [premise(f"hits in tenth {number}", count) for number, count in enumerate(in_parts, 1)]
    count = Formula("count", total(parts), len(hits))
    tokens = premise("tokens", contents.tokens)
    rate = Formula(
        "per million", count * MILLION / (tokens if contents.tokens else 1), per_million(contents, len(hits))
    )
    steps: list[Step] = [
        *_narrowing(matcher.narrowing(phrase, ignore_case, _WORDS_NARROWED)),
        Table("Hits in each tenth of the corpus", [str(n + 1) for n in range(len(parts))], [parts], has_lines=False),
        count,
        tokens,
        rate,
    ]
    conclusion = {"count": count, "per_million": rate}
    if len(hits):
        steps += (dispersion := _dispersion(parts, count, spread.juilland_d(in_parts)))
        conclusion["dispersion"] = dispersion[-1]
        shown = sampled(hits, _LINES_SHOWN, seed=0)
        lines = [excerpt_of(line, is_brief=True) for line in lines_of(contents, matcher, shown, _WIDTH)]
        steps.append(Occurrences("Hits", len(hits), lines, count.name, is_exact=True))
    elif reason := why_none(matcher, phrase, ignore_case):
        steps.append(Note(reason))
    result = Figures({name: formula.value for name, formula in conclusion.items()})
    answer = f"{quote(phrase)} has {counted(len(hits), 'hit')}."
    return Working(f"The count of {quote(phrase)}", result, steps, answer=answer, conclusion=conclusion)


def _narrowing(words: list[tuple[str, int]]) -> list[Table]:
    """A row for each word, up to the first that leaves no hit. One word alone needs no table."""
    rows: list[list[Cell]] = []
    before = None
    for number, (word, hits) in enumerate(words, 1):
        left = premise(f"hits to word {number}", hits)
        rows.append([word, left, None if before is None else Formula(f"share at word {number}", left / before)])
        if not hits:
            break
        before = left
    table = Table("Each word keeps a share of the hits", ["word", "hits", "share"], rows, has_lines=False)
    return [table] if len(rows) > 1 else []


def _dispersion(parts: list[Formula], count: Formula, value: float | None) -> list[Formula]:
    """Juilland's D, from sums of whole numbers, so that an even spread leaves no rounding under the root."""
    size = len(parts)
    squares = Formula("sum of squares", total(part**2 for part in parts))
    mean = Formula("mean", count / size)
    deviation = Formula("standard deviation", sqrt(size * squares - count**2) / size)
    return [squares, mean, deviation, Formula("dispersion", 1 - deviation / mean / sqrt(size - 1), value)]
