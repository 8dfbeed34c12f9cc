"""The working of a generated text: what each step kept and cut."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

import numpy as np

from workings.algorithms.beam_working import beam_steps
from workings.algorithms.decoding import Choice, Decoder
from workings.algorithms.distribution import EVERY_TOKEN, Distribution
from workings.explain.expression import OPTION, Given, Operator, argmax, sequence, total
from workings.explain.steps import Formula, Note, Section, Step, Table, Tokens, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working

_KEPT_SHOWN, _CUT_SHOWN = 8, 3


def _possible(option: tuple[str, Any]) -> str:
    """Chance picks the token, so all that can be checked is that it had one."""
    token, chance = option
    if not chance > 0:
        raise ValueError(token)
    return token


def _text_of(texts: Mapping[tuple[str, ...], str], tokens: tuple[str, ...]) -> str:
    return texts[tokens]


_drawn = Operator("drawn", _possible)


def explain_generation(decoder: Decoder, prefix: str, random: Random) -> Working:
    model, taken = decoder.model, list[Any]()
    ids = decoder.generate(prefix, random, taken)
    text, names = model.text(prefix, ids), tuple(map(model.name, ids))
    if decoder.width:
        steps, scores = beam_steps(model, taken, _KEPT_SHOWN)
        finalists = {model.text(prefix, known.ids): scores[known.ids] for known in taken[-1].kept[:_KEPT_SHOWN][::-1]}
        result = Formula("text", argmax(dict(reversed(finalists.items()))), text)
        answer = f"A beam of {decoder.width:,} finds {quote(text, 200)}."
    else:
        choices = [_choice(decoder, number, choice) for number, choice in enumerate(taken, 1)]
        steps = [Note(procedure(decoder)), *(section for _, section in choices)]
        spelled = Operator("spelled", partial(_text_of, {names: text}))
        result = Formula("text", spelled(sequence(token for token, _ in choices)), text)
        answer = f"{'Greedy decoding' if decoder.is_greedy else 'Sampling'} gives {quote(text, 200)}."
    tokens = Tokens("Each token over its step", names, [str(n + 1) for n in range(len(ids))])
    return Working(f"Generating {quote(text)}", text, [tokens, *steps, result], answer=answer, conclusion=result)


def procedure(decoder: Decoder) -> str:
    """What each step does, in a sentence."""
    if decoder.is_greedy:
        return "Each step takes the likeliest token."
    acts = []
    if decoder.top_k:
        acts.append(f"keeps the {decoder.top_k:,} likeliest tokens")
    if decoder.temperature != 1:
        acts.append("weighs each token by (its probability / the highest) ^ (1 / temperature)")
    if decoder.top_p is not None:
        bound = "more than" if decoder.exceed_top_p else "at least"
        acts.append(f"keeps the fewest tokens that have {bound} {show(decoder.top_p)} of the whole")
    return f"Each step {', then '.join([*acts, 'draws a token in proportion'])}."


def offer(
    decoder: Decoder,
    place: str,
    offered: Distribution,
    kept: Distribution,
    *,
    drawn: int | None = None,
    form: Callable[[Any], Any] = lambda number: number,
) -> tuple[list[Step], dict[int, Formula]]:
    """The steps of one choice, and by id the chances of the tokens kept: all, or the likeliest and the one `drawn`.

    `place` names the step, and `form` is applied to probabilities.
    """
    survivors, everything = kept.top(EVERY_TOKEN)[0], offered.top(EVERY_TOKEN)[0]
    shown, cut = survivors.tolist(), everything[kept.at(everything) == 0].tolist()
    hidden_cut = []
    if drawn is not None:
        shown, cut, hidden_cut = list(dict.fromkeys([*shown[:_KEPT_SHOWN], drawn])), cut[:_CUT_SHOWN], cut[_CUT_SHOWN:]
    names = {id: Quoted(decoder.model.name(id)) for id in (*shown, *cut)}
    probabilities = {id: premise(f"P({show(name)} {place})", form(offered.weight(id))) for id, name in names.items()}
    is_tempered = decoder.temperature not in (0, 1) and not decoder.is_greedy
    weights = {id: probabilities[id] for id in shown}
    if is_tempered:
        peak, power = probabilities[shown[0]], 1 / Given(decoder.temperature)
        weights = {
            id: Formula(f"weight({show(names[id])} {place})", (p / peak) ** power, kept.weight(id))
            for id, p in weights.items()
        }
    parts = list(weights.values())
    if len(survivors) > len(shown):
        parts.append(premise(f"the others kept {place}", kept.total - sum(map(kept.weight, shown))))
    mass = Formula(f"kept {place}", total(parts), kept.total)
    chances = {
        id: Formula(f"chance({show(names[id])} {place})", weight / mass, kept.weight(id) / kept.total)
        for id, weight in weights.items()
    }

    def row(label: str, probability: Any, weight: Any, chance: Any) -> list[Any]:
        return [label, probability, weight, chance] if is_tempered else [label, probability, chance]

    rows = [row(names[id], probabilities[id], weights[id], chances[id]) for id in shown]
    if len(survivors) > len(shown):
        label = f"{len(survivors) - len(shown):,} more"
        rows.append(row(label, None if is_tempered else parts[-1], parts[-1], "kept"))
    losses = [probabilities[id] for id in cut]
    rows += [row(names[id], probabilities[id], None, "cut") for id in cut]
    if hidden_cut:
        losses.append(premise(f"the others cut {place}", offered.at(np.array(hidden_cut, everything.dtype)).sum()))
        rows.append(row(f"{len(hidden_cut):,} more", losses[-1], None, "cut"))
    totals: list[Step] = [mass, Formula(f"cut {place}", total(losses))] if losses else [mass]
    if decoder.top_p is not None and abs((whole := decoder.before_nucleus(offered).total) - 1) > 1e-9:
        totals.append(Formula(f"share of the nucleus {place}", mass / Given(form(whole))))
    marked = [] if drawn is None else [(shown.index(drawn), 0)]
    columns = row("token", "probability", "weight", "chance of being drawn")
    written = shown if drawn is None else [drawn]
    weighing = [weights[id] for id in written if is_tempered]
    table = Table("", columns, rows, marked, has_lines=False)
    return [table, *weighing, *totals, *(chances[id] for id in written)], chances


def _choice(decoder: Decoder, number: int, choice: Choice) -> tuple[Formula, Section]:
    name, place = Quoted(decoder.model.name(choice.id)), f"at step {number}"
    if decoder.is_greedy:
        steps, token = _likeliest(decoder, number, choice)
    else:
        steps, chances = offer(decoder, place, choice.offered, choice.kept, drawn=choice.id)
        token = Formula(f"token {number}", _drawn(OPTION(name, chances[choice.id])), name)
    return token, Section(f"Step {number}: {show(name)}", [*steps, token], prominent=number == 1, tokens=[number - 1])


def _likeliest(decoder: Decoder, number: int, choice: Choice) -> tuple[list[Step], Formula]:
    """`<unk>` is no rival where it cannot be chosen."""
    barred = None if decoder.allow_unknown else decoder.model.unknown
    rivals = [id for id in choice.offered.top(_CUT_SHOWN + 2)[0].tolist() if id not in (choice.id, barred)]
    names = {Quoted(decoder.model.name(id)): id for id in (choice.id, *rivals[:_CUT_SHOWN])}
    scores = {
        name: premise(f"P({show(name)} at step {number})", choice.offered.weight(id)) for name, id in names.items()
    }
    table = Table("", ("token", "probability"), list(scores.items()), [(0, 0)])
    return [table], Formula(f"token {number}", argmax(scores), Quoted(decoder.model.name(choice.id)))
