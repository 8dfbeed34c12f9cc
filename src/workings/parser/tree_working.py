"""The working of the best tree for given arc scores: the tree, the runner-up, and the decoder's search."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

from workings.explain.expression import Expression, total
from workings.explain.steps import Arcs, Formula, Key, Note, Omitted, Section, Step, Table, premise
from workings.explain.values import show
from workings.explain.working import Working
from workings.parser import chart_working, cycles_working
from workings.parser.algorithms import eisner
from workings.parser.arc_formulas import Arc, ArcScores, Derivation, arc_name, head_of, number_of_trees
from workings.parser.chart_readers import CollinsReader, EisnerReader
from workings.parser.decoding import Search, score_of

SIGNS = {"h→d": "the arc from word h to word d, where 0 is the root", "s(h→d)": "its score"}
_LONGEST_CHARTED, _LONGEST_WITH_RIVALS, _LONGEST_DRAWN = 13, 100, 300


class RunnerUp(NamedTuple):
    """The second best tree, the words to which it gives other heads, and how far behind it is."""

    heads: list[int]
    words: list[int]
    lead: Formula


class Proof(NamedTuple):
    """`summary` has the tree's score and the lead over the runner-up, and `search` the decoder's steps."""

    heads: list[Formula]
    score: Formula
    runner_up: RunnerUp | None
    arcs: ArcScores
    summary: list[Step]
    search: list[Step]


def working_of(search: Search, words: Sequence[str]) -> Working:
    proof = prove(search, words, rivals_of(search)[:1])
    result, conclusion = {"heads": search.heads, "score": search.score}, {"heads": proof.heads, "score": proof.score}
    steps = [*steps_of(search, proof, words), Key(SIGNS)]
    title = f"The best tree, by {search.decoder}"
    return Working(title, result, steps, answer=answer_of(search, proof), conclusion=conclusion)


def answer_of(search: Search, proof: Proof) -> str:
    heads = f"has the heads {', '.join(map(str, search.heads))} and " * (len(search.heads) <= _LONGEST_CHARTED)
    answer = f"The best tree {heads}scores {show(proof.score.value)}"
    if not proof.runner_up:
        return f"{answer}."
    lead = proof.runner_up.lead.value
    return f"{answer}, which is {show(lead)} more than the next." if lead else f"{answer}. Another ties with it."


def steps_of(search: Search, proof: Proof, words: Sequence[str]) -> list[Step]:
    steps = [*_drawing(words, search.heads), proof.score, Section("The search", proof.search, True)]
    if proof.runner_up:
        steps.append(Section("The runner-up", [*_drawing(words, proof.runner_up.heads), *proof.summary], True))
    return steps


def score_name(arc: Arc) -> str:
    return f"s({arc_name(*arc)})"


def rivals_of(search: Search) -> list[list[int]]:
    """Those of `Search.rivals`, the best first. None if there is no other tree, or if finding them would take long."""
    longest = _LONGEST_CHARTED if search.scores.dtype == object else _LONGEST_WITH_RIVALS
    rivals = search.rivals() if 1 < len(search.heads) <= longest else []
    return sorted(rivals, key=lambda heads: -score_of(search.scores, heads))


def prove(
    search: Search, words: Sequence[str], rivals: list[list[int]], scored: Callable[[Arc], Formula] | None = None
) -> Proof:
    """`scored` gives an arc's formula, by default a premise. A long sentence has them only for the trees at hand."""
    places, is_whole = range(1, len(words) + 1), len(words) <= _LONGEST_CHARTED
    wanted = [(head, word) for head, word in product(range(len(words) + 1), places) if head != word] if is_whole else []
    wanted += [arc for heads in (search.heads, *rivals) for arc in zip(heads, places, strict=True)]
    scored = scored or (lambda arc: premise(score_name(arc), search.scores[arc]))
    arcs = ArcScores(search.scores, {arc: scored(arc) for arc in dict.fromkeys(wanted)}, is_whole)

    names = [f"{number} {word}" for number, word in enumerate(["ROOT", *words])]
    derivation = _derivation(search, arcs, names)
    heads = [Formula(f"head({word})", head_of(derivation.arcs[word]), search.heads[word - 1]) for word in places]
    score = Formula("score", total(map(arcs.operand, zip(search.heads, places, strict=True))), search.score)
    trees = number_of_trees(len(words), projective=search.decoder != "chu-liu-edmonds", single_root=search.single_root)
    steps = [_scores_step(search, arcs, names), *derivation.steps, Formula("trees searched", trees), Omitted("", heads)]
    if not rivals:
        return Proof(heads, score, None, arcs, [], steps)

    second = rivals[0]
    lead = Formula("lead", lead_over(search, arcs, second))
    changed = changed_words(search.heads, second)
    summary: list[Step] = [Note(f"It has {swaps(search.heads, second)}."), lead]
    return Proof(heads, score, RunnerUp(second, changed, lead), arcs, summary, steps)


def changed_words(heads: Sequence[Any], others: Sequence[Any]) -> list[int]:
    return [word for word, (own, other) in enumerate(zip(heads, others, strict=True), 1) if own != other]


def swaps(heads: Sequence[int], others: Sequence[int]) -> str:
    changed = changed_words(heads, others)
    return "; ".join(f"{arc_name(others[w - 1], w)} in place of {arc_name(heads[w - 1], w)}" for w in changed)


def lead_over(search: Search, arcs: ArcScores, rival: list[int]) -> Expression:
    """The arcs that both trees have cancel."""
    words = changed_words(search.heads, rival)
    own, other = (total(arcs.operand((heads[word - 1], word)) for word in words) for heads in (search.heads, rival))
    return own - other


def _derivation(search: Search, arcs: ArcScores, names: Sequence[str]) -> Derivation:
    if search.decoder == "chu-liu-edmonds":
        return cycles_working.derive(search, arcs)
    reader = EisnerReader if isinstance(search.chart, eisner.Chart) else CollinsReader
    return chart_working.derive(reader(search), arcs, names)


def _scores_step(search: Search, arcs: ArcScores, names: Sequence[str]) -> Step:
    if not arcs.is_whole:
        return Omitted(f"All arc scores are shown for up to {_LONGEST_CHARTED} words.", list(arcs.formulas.values()))
    rows = [[name, *(arcs.formulas.get((h, w)) for w in range(1, len(names)))] for h, name in enumerate(names)]
    marked = [(head, word) for word, head in enumerate(search.heads, 1)]
    return Table("Arc scores s", ["head \\ word", *names[1:]], rows, marked, has_lines=False, decimals=2)


def _drawing(words: Sequence[str], heads: Sequence[int]) -> list[Step]:
    return [Arcs(words, [""] * len(words), heads, [""] * len(words))] if len(words) <= _LONGEST_DRAWN else []
