"""The working of a network's decision. Its scores are taken as given, and their gap is shared among the tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.classifier.evidence import Reasons, lead_caption, shaded_tokens, strongest
from workings.classifier.softmax_working import Verdict, softmax_outcome
from workings.core.arrays import Array
from workings.explain.expression import Given, norm, total
from workings.explain.steps import Formula, Key, Note, Omitted, Step, premise
from workings.neural import attribution
from workings.neural.machine import Machine

_SIGNS = {
    "score": "the network's output for a label",
    "a token's part": "its integrated gradient, from an embedding of zeros",
    "remainder": "what the numerical integral misses",
}


class Read(NamedTuple):
    """A text's tokens; the windows in which the network reads it, each between markers; and each window's scores."""

    tokens: Sequence[str]
    windows: Sequence[Array]
    scores: Array


def reasons(machine: Machine, read: Read, verdict: Verdict, temperature: float, attention: str | None) -> Reasons:
    labels, windows = list(verdict.probabilities), len(read.windows)
    ranked = verdict.ranked(dict(zip(labels, read.scores.mean(axis=0).tolist(), strict=True)))
    pair = [labels.index(ranked[0]), labels.index(ranked[:2][-1])]
    window = int((read.scores[:, pair] @ [1, -1]).argmax())
    ids, start = read.windows[window], sum(len(before) - 2 for before in read.windows[:window])
    tokens = read.tokens[start : start + len(ids) - 2]

    outputs = {label: _outputs(label, read.scores[:, labels.index(label)]) for label in ranked}
    scores = {label: own[0] for label, own in outputs.items()}
    steps: list[Step] = [Omitted("", [output for own in outputs.values() for output in own])]
    if windows > 1:
        scores = {label: Formula(f"score({label})", total(own) / windows) for label, own in outputs.items()}
        note = f"The text is read in {windows:,} parts, whose scores are averaged. The lead is largest in part"
        steps += [Omitted("", list(scores.values())), Note(f"{note} {window + 1:,}, which is shown.")]

    shares, baseline = attribution.integrated_gradients(machine, ids, pair)
    parts = [premise(f"part of token {place}", share) for place, share in enumerate(shares, 1)]
    lead = Formula("lead", outputs[labels[pair[0]]][window] - outputs[labels[pair[1]]][window])
    of_tokens, without = Formula("the tokens' parts", total(parts)), premise("lead with zero embeddings", baseline)
    steps += [shaded_tokens(lead_caption("token", ranked), tokens, parts)] if parts else []
    steps += [lead, of_tokens, without, Formula("remainder", lead - of_tokens - without)]

    outcome = softmax_outcome(scores, verdict, temperature)
    if machine.plan["kind"] == "rnn" and parts:
        changes = enumerate(attribution.state_moves(machine, ids), 1)
        moves = [Formula(f"move by token {place}", norm(Given(change, "change"))) for place, change in changes]
        outcome.steps.append(shaded_tokens("How far the final state moves when each embedding is zero", tokens, moves))
    if machine.is_transformer:
        outcome.steps.extend(attribution.attention_steps(machine, ids, ["<s>", *tokens, "</s>"], attention))
    outcome.steps.append(Key(_SIGNS))
    return Reasons(steps, outcome, strongest(tokens, shares))


def _outputs(label: str, by_window: Array) -> list[Formula]:
    if len(by_window) == 1:
        return [premise(f"score({label})", by_window[0])]
    return [premise(f"score({label}) in part {number}", score) for number, score in enumerate(by_window, 1)]
