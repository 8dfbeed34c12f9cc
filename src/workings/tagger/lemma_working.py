"""The working of a sentence's lemmas: where each was looked up, or how its candidates were ranked."""

from collections.abc import Sequence

import numpy as np

from workings.explain.expression import Expression, Given, Operator, argmax, ln, total
from workings.explain.steps import Cell, Formula, Key, Omitted, Section, Step, Table
from workings.explain.values import Quoted, quote
from workings.tagger import lemma_ranking as ranking
from workings.tagger.edit_scripts import Edit
from workings.tagger.lemmatizer import Lemmatizer
from workings.tagger.paradigms import Paradigms

_MOST_RANKINGS = 10
_KEY = {
    "vote": "the share of known words with this tag and ending that are edited so",
    "inflects back": "the probability that such a lemma takes this ending",
    "known": "1 for a lemma of the treebank",
    "odd endings": "how many of its last 2, 3 and 4 letters end no lemma of its kind",
    "spelling": "the log probability of its letters",
}


def _first_found(*proposals: str) -> str:
    return next(filter(None, proposals), "")


_FIRST_FOUND, _TRIMMED = Operator("first found", _first_found), Operator("trimmed", str.strip)


def lemma_working(
    lemmatizer: Lemmatizer, words: Sequence[str], tags: Sequence[int], found: Sequence[str]
) -> tuple[Section, list[Formula]]:
    """And the formula that gives each of the lemmas that were `found`."""
    rows: list[list[Cell]] = []
    lemmas, rankings, unrivalled = [], list[Step](), list[Step]()
    for t, (form, tag, lemma) in enumerate(zip(words, tags, found, strict=True), 1):
        proposals = list(lemmatizer.proposals(form, tag))
        source = next((source for source, proposal in proposals if proposal), "")
        tried: list[Expression] = [Given(proposal or "") for _, proposal in proposals]
        if not source:
            word = lemmatizer.spelling(form)
            source = "no paradigm fits, so it stays"
            if ranked := _ranking(lemmatizer.paradigms, word, tag):
                table, scores, best = ranked
                if len(scores) > 1:
                    rankings.append(Section(quote(form), [table, *scores, best]))
                else:
                    unrivalled += [table, *scores, best]
                source = "analogy with known words"
                tried.append(_TRIMMED(best))
            tried.append(Given(word))
        lemmas.append(Formula(f"lemma({t})", _FIRST_FOUND(*tried), lemma))
        rows.append([Quoted(form), lemmas[-1], source])
    shown, rest = rankings[:_MOST_RANKINGS], rankings[_MOST_RANKINGS:]
    steps: list[Step] = [Table("", ["word", "lemma", "from"], rows, has_lines=False), *shown]
    steps.append(Omitted("", unrivalled))
    if rest:
        steps.append(Omitted(f"{len(rest):,} more had several candidates.", rest))
    return Section("The lemmas", [*steps, Key(_KEY)] if shown else steps), lemmas


def _ranking(paradigms: Paradigms, word: str, tag: int) -> tuple[Table, list[Formula], Formula] | None:
    """The candidates that came close, their scores, and the best of them."""
    [candidates] = paradigms.candidates([word], [tag])
    if not candidates:
        return None
    found, scores = paradigms.ranker.rank([candidates], [tag]), {}
    evidence = found.votes, found.inflections, found.are_known, found.unknown_endings, found.spellings
    rows: list[list[Cell]] = []
    for place in np.flatnonzero(np.isfinite(found.scores)).tolist():
        lemma, values = found.lemmas[place], (column.item(place) for column in evidence)
        cells = [Formula(f"{name}({lemma})", Given(value)) for name, value in zip(_KEY, values, strict=True)]
        vote, inflection, known, odd_endings, spelling = cells
        terms = [ranking.INFLECTION_WEIGHT * ln(inflection), ranking.KNOWN_WEIGHT * known]
        weighed = total([ln(vote), *terms]) - ranking.UNKNOWN_ENDING_PENALTY * odd_endings
        score = found.scores.item(place)
        scores[lemma] = Formula(f"score({lemma})", weighed + ranking.SPELLING_WEIGHT * spelling, score)
        _, end = candidates[lemma]
        rows.append([Quoted(lemma), _described(end), *cells, scores[lemma].as_operand()])
    best = Formula(f"lemma of {quote(word)}", argmax(scores), found.best[0])
    return Table("", ["candidate", "edit", *_KEY, "score"], rows, has_lines=False, decimals=3), [*scores.values()], best


def _described(end: Edit) -> str:
    if not (end.old and end.new):
        return f"drop -{end.old}" if end.old else f"add -{end.new}" if end.new else "keep the end"
    return f"-{end.old} → -{end.new}"
