"""The working of a correction: the costs that settled each doubt."""

import numpy as np

from workings.documents.chunk import as_text
from workings.explain.steps import Note, Section, Table
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.speller.correction import Settled
from workings.speller.costs import total
from workings.speller.doubts import Examined
from workings.speller.ranked import Slip, chances
from workings.speller.ranking import Ranker

_ALWAYS_SHOWN = ("edit cost", "prior", "context")
_MEANINGS = {
    "rival": "another candidate is one edit away, or is the one that the training pairs give",
    "real word": "the typed word is a known or a very short one",
    "name": "the typed word has a capital, or the candidate usually has one",
    "repeats": "the text uses the typed word again",
    "writer": "how rarely this writer slips, by the text's other words",
}
_CLOSE = 0.001  # a word that stays is shown if it is this likely to be wrong


def working_of(ranker: Ranker, text: str, result: str, examined: Examined, settled: Settled) -> Working:
    doubt = 1 - chances(total(settled.costs))[:, 0]
    rows = [
        row for row in np.argsort(settled.columns == 0, kind="stable") if settled.columns[row] or doubt[row] > _CLOSE
    ]
    shown = [name for name, table in settled.costs.items() if name in _ALWAYS_SHOWN or table[rows].any()]
    sections = [_section(ranker, examined, settled, row, shown) for row in rows]
    key = "Costs are in nats, as −ln of a probability is. They add up to the total, and the least wins."
    key += "".join(f" {name.capitalize()}: {_MEANINGS[name]}." for name in shown if name in _MEANINGS)
    notes = [Note(key)] if sections else []
    if foreign_words := examined.foreign_words.sum():
        notes.append(Note(f"{foreign_words} words are left as they are: their lines seem to be in another language."))
    notes = notes or [Note("No word has a close rival.")]
    return Working(f"{quote(text)} becomes {quote(result)}", result, [*notes, *sections])


def _section(ranker: Ranker, examined: Examined, settled: Settled, row: int, shown: list[str]) -> Section:
    doubts, chosen = examined.doubts, int(settled.columns[row])
    typed = as_text(examined.texts[0][doubts.starts[row] : doubts.ends[row]])
    totals = total({name: table[[row]] for name, table in settled.costs.items()})[0]
    [probabilities] = chances(totals[None])
    order = [column for column in np.argsort(totals, kind="stable").tolist() if np.isfinite(totals[column])]
    rivals = [column for column in order if column]
    phrases = ranker.vocabulary.phrases(doubts.ids[row, rivals], doubts.seconds[row, rivals])
    names = {0: f"{typed} (as typed)", **dict(zip(rivals, phrases, strict=True))}
    cells = [(names[c], *(settled.costs[name][row, c] for name in shown), totals[c], probabilities[c]) for c in order]
    candidates = Table("", ("candidate", *shown, "total", "probability"), cells, [(order.index(chosen), 0)])
    if settled.is_undecided[row]:
        return Section(
            f"{show(typed)} stays", [candidates, Note("It seems wrong, but no correction leads clearly.")], False
        )
    if not chosen:
        return Section(f"{show(typed)} stays", [candidates], False)
    if settled.is_overruled[row]:
        return Section(
            f"{show(typed)} stays", [candidates, Note("A surer change here or beside it is made instead.")], False
        )
    slip = Slip(doubts.slips[row, chosen])
    if slip is Slip.LETTERS:
        edits = ranker.channel.align(names[chosen], doubts.forms[row]).edits
    else:
        edits = [
            (
                slip.name.lower().replace("_", " "),
                names[chosen],
                doubts.forms[row],
                settled.costs["edit cost"][row, chosen],
            )
        ]
    steps = [(kind, Quoted(meant), Quoted(written), cost) for kind, meant, written, cost in edits]
    table = Table("Its edits", ("operation", "meant", "typed", "cost"), steps)
    return Section(f"{show(typed)} → {show(names[chosen])}", [candidates, table], True)
