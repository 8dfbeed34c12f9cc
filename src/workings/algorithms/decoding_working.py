"""The working of a generated text: what each step kept and cut."""

from collections.abc import Sequence
from random import Random

from workings.algorithms.decoding import BeamStep, Choice, Decoder, NextToken
from workings.algorithms.distribution import EVERY_TOKEN
from workings.explain.steps import Note, Section, Step, Table, Tokens
from workings.explain.values import Quoted, Value, quote, show
from workings.explain.working import Working

_KEPT_SHOWN, _CUT_SHOWN = 8, 3


def explain_generation(decoder: Decoder, prefix: str, random: Random) -> Working:
    model, taken = decoder.model, list[Choice | BeamStep]()
    ids = decoder.generate(prefix, random, taken)
    text = model.text(prefix, ids)
    steps: list[Step] = [Tokens("Each token over its step", list(map(model.name, ids)), range(1, len(ids) + 1))]
    for number, step in enumerate(taken, 1):
        title, body = _choice(model, step) if isinstance(step, Choice) else _beam(model, step)
        steps.append(Section(f"Step {number}: {title}", body, prominent=number == 1))
    return Working(f"Generating {quote(text)}", text, steps)


def _choice(model: NextToken, step: Choice) -> tuple[str, list[Step]]:
    offered, kept, drawn = step
    survivors, all_offered = kept.top(EVERY_TOKEN)[0], offered.top(EVERY_TOKEN)[0]
    shown = list(dict.fromkeys([*survivors[:_KEPT_SHOWN].tolist(), drawn]))
    nearby = offered.top(len(survivors) + _CUT_SHOWN)[0]
    cut = nearby[kept.at(nearby) == 0][:_CUT_SHOWN].tolist()
    rows: list[tuple[Value, ...]] = [
        (Quoted(model.name(id)), offered.weight(id), "cut" if id in cut else kept.weight(id) / kept.total)
        for id in (*shown, *cut)
    ]
    share = offered.at(survivors).sum() / offered.total
    return show(Quoted(model.name(drawn))), [
        Note(f"Kept {len(survivors):,} of {len(all_offered):,} tokens, with {show(share)} of the probability."),
        Table("", ("token", "probability", "chance of being drawn"), rows, [(shown.index(drawn), 0)]),
    ]


def _beam(model: NextToken, step: BeamStep) -> tuple[str, list[Step]]:
    def spell(ids: Sequence[int]) -> str:
        return " ".join(show(Quoted(model.name(id))) for id in ids)

    shown = [(known, True) for known in step.kept] + [(known, False) for known in step.cut[:_CUT_SHOWN]]
    rows = [(spell(known.ids), known.log10_probability, kept) for known, kept in shown]
    return spell(step.kept[0].ids), [Table("", ("sequence", "log10 probability", "kept"), rows, [(0, 0)])]
