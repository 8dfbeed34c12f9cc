"""The working of Unigram on a word: each cell of the lattice from those before it, and the way back."""

import math
from collections import defaultdict
from collections.abc import Sequence

from workings.documents.chunk import as_bytes
from workings.explain.expression import Expression, Given, Operator, Symbol, argmax, most, over, total
from workings.explain.steps import Cell, Formula, Note, Rule, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.tokenizer.algorithms.unigram import UNKNOWN_PENALTY, Edge, Unigram
from workings.tokenizer.description import Description
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.word_working import LONGEST_DRAWN, Namer, Split, WordWorking

StandIns = tuple[tuple[str, Split], ...]


def _follow_back(*last_tokens: str) -> Split:
    """From the last token of the best path to each place, the whole path."""
    path, at = [], len(last_tokens)
    while at > 0:
        path.append(last_tokens[at - 1])
        at -= len(path[-1])
    return tuple(reversed(path))


def _replace_unknown(path: Split, stand_ins: StandIns, fuses: bool) -> Split:
    """With `fuses`, a run of unknown pieces gets one stand-in."""
    unknown, tokens = dict(stand_ins), list[str]()
    for before, piece in zip(("", *path), path, strict=False):
        if not (fuses and before in unknown and piece in unknown):
            tokens += unknown.get(piece, [piece])
    return tuple(tokens)


def _log10_of_paths(*tokens_by_end: Split) -> float:
    logs = [0.0]
    for tokens in tokens_by_end:
        earlier = [logs[-len(token)] for token in tokens]
        logs.append(max(earlier) + math.log10(sum(10 ** (log - max(earlier)) for log in earlier)))
    return logs[-1]


def _with_scores(tokens: Split, *scores: float) -> str:
    return ", ".join(f"{show(Quoted(token))} ({show(score)})" for token, score in zip(tokens, scores, strict=True))


follow_back, replace_unknown = Operator("follow back", _follow_back), Operator("replace unknown", _replace_unknown)
log10_of_paths, with_scores = Operator("log10 of paths", _log10_of_paths), Operator("with scores", _with_scores)


class UnigramExplainer:
    rule: Sequence[Step] = (
        Note("Of all segmentations of a word, Unigram takes the one whose tokens have the highest total ln P."),
        Rule(
            "best(j)",
            over("max", "i", Symbol("best(i)") + Symbol("ln P(the token from i to j)")),
            "with best(0) = 0 and j counting characters",
        ),
        Rule("segmentations(j)", over("sum", "i", Symbol("segmentations(i)")), "with segmentations(0) = 1"),
    )

    def __init__(self, unigram: Unigram, description: Description, name: Namer) -> None:
        self._unigram, self._name = unigram, name
        self._unknown, self._byte_ids = description.model["unk_id"], description.fallback_ids.tolist()

    def explain(self, word: bytes, tokens: Split, *, in_detail: bool) -> WordWorking:
        text, search = in_a_working(word), self._unigram.search(word)
        by_end = defaultdict(list)
        for edge in search.edges:
            by_end[edge.end].append(edge)
        place = {end: j for j, end in enumerate([0, *sorted(by_end)])}  # from bytes to characters

        def piece(edge: Edge) -> Quoted:
            return Quoted(text[place[edge.start] : place[edge.end]])

        scores = {piece(edge): edge.score for edge in search.edges}
        log_p = {token: premise(f"ln P({show(token)})", score) for token, score in scores.items()}
        best: dict[int, Formula] = {}
        last: dict[int, Formula] = {}
        for end in sorted(by_end):
            totals = {piece(edge): total([best.get(edge.start, 0), log_p[piece(edge)]]) for edge in by_end[end]}
            cell = best[end] = Formula(f"best({place[end]})", most(*totals.values()), search.best[end])
            winner = Quoted(text[place[search.starts[end]] : place[end]])
            last[end] = Formula(f"last token({place[end]})", argmax(totals), winner, cell.precision)
        path = Formula(f"best path of {quote(text)}", follow_back(*last.values()))
        unknown = [piece(edge) for edge in search.edges if edge.id in (None, self._unknown)]
        stand_ins = tuple((token, self._stand_in(token)) for token in dict.fromkeys(unknown))
        final = Formula(f"tokens of {quote(text)}", replace_unknown(path, stand_ins, self._byte_ids[0] < 0), tokens)

        undrawn: list[Step] = [*log_p.values(), *last.values(), path, final]
        if not in_detail or (len(search.edges) == 1 and not unknown):
            return WordWorking(final, [], [*undrawn, *best.values()])
        fitting = {end: tuple(map(piece, by_end[end])) for end in best}
        if len(text) > LONGEST_DRAWN:
            searched = Formula(f"paths of {quote(text)}", log10_of_paths(*fitting.values()))
            drawn: list[Step] = [
                Note("The word is too long to draw its lattice. This is its last cell."),
                best[len(word)],
                Formula("log10 of the segmentations searched", searched),
            ]
            return WordWorking(final, drawn, [*undrawn, *best.values(), searched])

        ways: dict[int, Expression] = {0: Given(1)}
        rows: list[list[Cell]] = []
        for end, ending_here in fitting.items():
            count = ways[end] = Formula(f"segmentations({place[end]})", total(ways[e.start] for e in by_end[end]))
            listed = Formula(f"tokens to {place[end]}", with_scores(ending_here, *map(log_p.get, ending_here)))
            undrawn += [count, listed]
            repeats = [formula.as_operand() for formula in (listed, last[end], count)]
            rows.append([str(place[end]), repeats[0], best[end], *repeats[1:]])
        on_path, end = [], len(word)
        while end:
            on_path.append((place[end] - 1, 3))
            end = search.starts[end]
        columns = ("j", "tokens that end here (ln P)", "best(j)", "its last token", "segmentations")
        drawn = [
            Table("", columns, rows, on_path),
            Formula("segmentations searched", total(ways[edge.start] for edge in by_end[len(word)])),
            Formula("tokens tried", total(Given(len(ending_here)) for ending_here in fitting.values())),
        ]
        if any(edge.id is None for edge in search.edges):
            becomes = "its bytes" if self._byte_ids[0] >= 0 else self._name(self._unknown)
            remark = (
                f"A character without a token scores {UNKNOWN_PENALTY} below the rarest one, and becomes {becomes}."
            )
            drawn.append(Note(remark))
        return WordWorking(final, drawn, undrawn)

    def _stand_in(self, piece: str) -> Split:
        ids = [self._byte_ids[byte] for byte in as_bytes(piece)] if self._byte_ids[0] >= 0 else [self._unknown]
        return tuple(self._name(id if id >= 0 else self._unknown) for id in ids)
