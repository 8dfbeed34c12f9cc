"""The working of a count: how each word narrows the hits, and the figures that follow from them."""

from workings.core.arguments import require_type
from workings.core.sizes import counted
from workings.explain.expression import sqrt, total
from workings.explain.results import Figures
from workings.explain.steps import Cell, Formula, Note, Occurrences, Step, Table, premise
from workings.explain.values import quote
from workings.explain.working import Working
from workings.index import spread
from workings.index.concordance import MILLION, per_million, why_none
from workings.index.contents import Contents
from workings.index.finding import Matcher
from workings.index.lines import excerpt_of, lines_of
from workings.index.ordering import sampled

_LINES_SHOWN, _WIDTH, _WORDS_NARROWED = 5, 10, 12


def explain(contents: Contents, matcher: Matcher, phrase: str, ignore_case: bool) -> Working:
    require_type(str, phrase=phrase)
    hits = matcher.find(phrase, ignore_case=ignore_case)
    in_parts = spread.by_part(contents, hits.positions)
    parts = [premise(f"hits in tenth {number}", count) for number, count in enumerate(in_parts, 1)]
    count = Formula("count", total(parts), len(hits))
    steps: list[Step] = [
        *_narrowing(matcher.narrowing(phrase, ignore_case, _WORDS_NARROWED)),
        Table("Hits in each tenth of the corpus", [str(n + 1) for n in range(len(parts))], [parts], has_lines=False),
        count,
    ]
    result = Figures(
        count=len(hits), per_million=per_million(contents, len(hits)), dispersion=spread.juilland_d(in_parts)
    )
    if len(hits):
        tokens = premise("tokens", contents.tokens)
        rate = Formula("per million", count * MILLION / tokens, result.per_million)
        dispersion = _dispersion(parts, count, result.dispersion)
        shown = sampled(hits, _LINES_SHOWN, seed=0)
        lines = [excerpt_of(line, is_brief=True) for line in lines_of(contents, matcher, shown, _WIDTH)]
        steps += [tokens, rate, *dispersion, Occurrences("Hits", len(hits), lines, count.name, is_exact=True)]
        conclusion = {"count": count, "per_million": rate, "dispersion": dispersion[-1]}
    else:
        reason = why_none(matcher, phrase, ignore_case) if phrase.strip() else ""
        steps += [Note(reason)] if reason else []
        conclusion = {"count": count, "per_million": count}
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
