"""The working of a network's decision. Its scores are taken as given, and they or their gap shared among the tokens."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from workings.classifier.evidence import Reasons
from workings.classifier.multi_label import Sigmoids
from workings.classifier.multi_label_working import LabelReasons, sigmoid_steps
from workings.classifier.softmax_working import Verdict, softmax_outcome
from workings.classifier.stretches import Written
from workings.classifier.word_parts import Caption, lead_caption, marked_text, shaded_tokens, strongest_stretch
from workings.core.arrays import Array
from workings.explain.expression import Given, norm, total
from workings.explain.steps import Formula, Key, Note, Omitted, Step, Table, premise
from workings.explain.values import quote
from workings.neural import attribution
from workings.neural.machine import Machine
from workings.tokenizer.lexicon import Lexicon

_SIGNS = {
    "score": "the network's output for a label",
    "a token's part": "its integrated gradient, from an embedding of zeros",
    "remainder": "what the numerical integral misses",
}


class Read(NamedTuple):
    """A text's tokens; the windows in which the network reads it, each between markers; and each window's scores.

    `fields` says how many of the tokens, in order, came from each text field.
    """

    tokens: Sequence[str]
    windows: Sequence[Array]
    scores: Array
    fields: Mapping[str, int] = {}
    text: str = ""


class _Score(NamedTuple):
    """A label's score, and the network's output for it in each window."""

    mean: Formula
    outputs: list[Formula]

    @classmethod
    def of(cls, label: str, by_window: Array) -> "_Score":
        if len(by_window) == 1:
            only = premise(f"score({label})", by_window[0])
            return cls(only, [only])
        outputs = [premise(f"score({label}) in part {number}", score) for number, score in enumerate(by_window, 1)]
        return cls(Formula(f"score({label})", total(outputs) / len(outputs)), outputs)

    def hidden(self) -> Omitted:
        return Omitted("", self.outputs if len(self.outputs) == 1 else [*self.outputs, self.mean])


def reasons(machine: Machine, read: Read, verdict: Verdict, temperature: float, attention: str | None) -> Reasons:
    verdict = verdict.in_words()
    labels = list(verdict.probabilities)
    ranked = verdict.ranked(dict(zip(labels, read.scores.mean(axis=0).tolist(), strict=True)))
    pair = [labels.index(ranked[0]), labels.index(ranked[:2][-1])]
    window = int((read.scores[:, pair] @ [1, -1]).argmax())
    by_label = dict(zip(labels, read.scores.T, strict=True))
    scores = {label: _Score.of(label, by_label[label]) for label in ranked}
    lead = Formula("lead", scores[ranked[0]].outputs[window] - scores[ranked[:2][-1]].outputs[window])
    written, ids = _window(machine, read, window), read.windows[window]
    caption = lead_caption(ranked, "token", is_ahead=verdict.is_ahead)
    shared, strongest = _shared(machine, written, ids, pair, lead, caption)
    steps = [*(score.hidden() for score in scores.values()), *_on_windows(read, window, "lead"), *shared]

    outcome = softmax_outcome({label: score.mean for label, score in scores.items()}, verdict, temperature)
    if machine.plan["kind"] == "rnn" and written.words:
        changes = enumerate(attribution.state_moves(machine, ids), 1)
        moves = [Formula(f"move by token {place}", norm(Given(change, "change"))) for place, change in changes]
        title = "How far the final state moves when each embedding is zero"
        outcome.steps.append(shaded_tokens(title, written.words, moves))
    if machine.is_transformer:
        outcome.steps.extend(attribution.attention_steps(machine, ids, ["<s>", *written.words, "</s>"], attention))
    outcome.steps.append(Key(_SIGNS))
    return Reasons(steps, outcome, strongest)


def label_reasons(
    machine: Machine,
    read: Read,
    labels: Sequence[Any],
    label: Any,
    probability: float,
    sigmoids: Sigmoids,
    attention: str | None = None,
) -> LabelReasons:
    """For one label of a network that gives several. Attention is the same for all, so it is drawn only on request."""
    numbers = {str(name): number for number, name in enumerate(labels)}

    def in_brief(name: str, chance: float) -> list[Step]:
        number = numbers[name]
        score = _Score.of(name, read.scores[:, number])
        line = float(sigmoids.slopes[number]), float(sigmoids.intercepts[number])
        return [score.hidden(), *sigmoid_steps(name, score.mean, *line, chance)]

    name = str(label)
    by_window = read.scores[:, numbers[name]]
    window, score = int(by_window.argmax()), _Score.of(name, by_window)
    written, caption = _window(machine, read, window), Caption(f"in the score of {quote(name)}", "token")
    whole = Formula("score", score.outputs[window])
    shared, strongest = _shared(machine, written, read.windows[window], [numbers[name]], whole, caption)
    mean = [score.mean] if len(by_window) > 1 else []
    steps = [*_on_windows(read, window, "score"), *shared, *mean, *in_brief(name, probability)]
    maps: list[Step] = []
    if attention and machine.is_transformer:
        maps = attribution.attention_steps(machine, read.windows[window], ["<s>", *written.words, "</s>"], attention)
    return LabelReasons(steps, strongest, in_brief, maps, _SIGNS)


def _window(machine: Machine, read: Read, window: int) -> Written:
    if machine.reader.pairing:  # each window has the query and markers, which are not a stretch of the text
        return Written(list(map(machine.reader.name, read.windows[window][1:-1].tolist())))
    units = machine.reader.units
    whole = Written.of(read.tokens, read.text, units.units if isinstance(units, Lexicon) else units, read.fields)
    start = sum(len(before) - 2 for before in read.windows[:window])
    return whole.part(start, start + len(read.windows[window]) - 2)


def _on_windows(read: Read, window: int, whole: str) -> list[Step]:
    note = f"The text is read in {len(read.windows):,} parts, whose scores are averaged. The {whole} is largest in part"
    return [Note(f"{note} {window + 1:,}, which is shown.")] if len(read.windows) > 1 else []


def _shared(
    machine: Machine, written: Written, ids: Array, labels: Sequence[int], whole: Formula, caption: Caption
) -> tuple[list[Step], str | None]:
    """The `whole` is one label's score, or its lead over a second. Also, what adds most to it."""
    shares, baseline = attribution.integrated_gradients(machine, ids, labels)
    parts = [premise(f"gradient of token {place}", share) for place, share in enumerate(shares, 1)]
    stretches = written.stretches(shares)
    steps = marked_text(written, stretches, caption, lambda places: total(parts[places.start : places.stop]))
    fields = {
        name: Formula(f"part of {name}", total(parts[places.start : places.stop]))
        for name, places in written.field_places.items()
    }
    if fields:
        steps.append(
            Table(f"Each field's part {caption.share}", ["field", "part"], list(fields.items()), has_lines=False)
        )
    of_tokens = Formula("the tokens' parts", total(fields.values() or parts))
    without = premise(f"{'lead' if len(labels) > 1 else 'score'} with zero embeddings", baseline)
    steps += [Omitted("", parts), whole, of_tokens, without, Formula("remainder", whole - of_tokens - without)]
    return steps, strongest_stretch(written, stretches, shares)
