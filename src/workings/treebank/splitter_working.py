"""The working of a text's split: where tokens end, where sentences end, and which tokens hold several words."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workings.algorithms.perceptron_working import Contest, PerceptronWorking
from workings.documents.sentences.stops import Verdict
from workings.documents.treebank import Sentence
from workings.explain.expression import Expression, Given, Operator, if_all, sequence
from workings.explain.steps import Cell, Formula, Key, Omitted, Section, Step, Table
from workings.explain.values import quote
from workings.treebank.explanation import Division
from workings.treebank.paragraphs import Paragraph, Span
from workings.treebank.perceptron import Perceptron
from workings.treebank.splitter import Splitter, atoms_of
from workings.treebank.tagset import Text

SPLIT, JOIN, ENDS, RUNS_ON, SEVERAL, ONE = "split", "join", "ends", "runs on", "several", "one"
_GAP_LABELS = (JOIN, SPLIT)
_END_LABELS, _WORD_LABELS = (RUNS_ON, RUNS_ON, ENDS, ENDS), (ONE, SEVERAL, ONE, SEVERAL)
_TOKEN_TAG_NAMES = [f"{end}, {words}" for end, words in zip(_END_LABELS, _WORD_LABELS, strict=True)]
_FIRM = {Verdict.ENDS: ENDS, Verdict.RUNS_ON: RUNS_ON, Verdict.ABBREVIATION: RUNS_ON}
_CONTEXT, _MOST_ROWS, _MOST_CLOSE_CALLS = 14, 30, 3
_KEY = {
    "¦": "the place in question",
    "proposed": "by the trained splitter if there is a margin, and otherwise by the rules",
    "margin": "its lead over the other choice. Below 1 is a close call",
    "settled by": "what holds whatever is proposed",
}


def _unless_settled(proposed: str, settled: str) -> str:
    return settled or proposed


def _up_to_cut(*pieces_and_decisions: str) -> str:
    """The pieces as far as the first whose decision is to cut, or else with a sign that more follows."""
    pieces, decisions = pieces_and_decisions[::2], pieces_and_decisions[1::2]
    cut = next((n for n, decision in enumerate(decisions, 1) if decision in (SPLIT, ENDS)), None)
    text = "".join(pieces[:cut]).rstrip(" ")
    return f"{text}…" if cut is None else text


def _item(items: Sequence[str], number: int) -> str:
    return items[number - 1]


_UNLESS_SETTLED, _UP_TO_CUT = Operator("unless settled", _unless_settled), Operator("up to the cut", _up_to_cut)
_ITEM, _SAME = Operator("item", _item), Operator("same", operator.eq)


class _Proposal(NamedTuple):
    """The rules' has no contest."""

    formula: Formula
    contest: Contest | None = None
    perceptron: PerceptronWorking | None = None
    labels: Sequence[str] = ()


class _Decision(NamedTuple):
    place: str
    proposal: _Proposal
    reason: str
    formula: Formula

    @property
    def margin(self) -> Formula | None:
        return self.proposal.contest.margin if self.proposal.contest else None

    @property
    def is_close(self) -> bool:
        return bool(self.proposal.contest and self.proposal.contest.is_close)


@dataclass
class _Record:
    """The decisions that are worth showing, by their kind, and every formula."""

    gaps: list[_Decision] = field(default_factory=list)
    ends: list[_Decision] = field(default_factory=list)
    contractions: list[_Decision] = field(default_factory=list)
    formulas: list[Step] = field(default_factory=list)
    perceptrons: list[PerceptronWorking] = field(default_factory=list)

    def formula(self, name: str, expression: Expression, found: object = None) -> Formula:
        formula = Formula(name, expression, found)
        self.formulas.append(formula)
        return formula


def splitter_working(
    splitter: Splitter, text: str, sentences: Sequence[Sentence], *, are_lines: bool
) -> tuple[list[Step], list[Division]]:
    """The steps, and the formulas that give the text and the words of each of the sentences that it was split into."""
    paragraphs = list(splitter.paragraphs(text, are_lines=are_lines))
    atoms, tokens = [atoms_of(paragraph.text) for paragraph in paragraphs], list(splitter.tokens(paragraphs))
    atom_text, token_text = splitter.atom_text(paragraphs, atoms), splitter.token_text(paragraphs, tokens)
    token_tags = token_text.split(splitter.token_tags(token_text))
    record, divisions, found = _Record(), list[Division](), iter(sentences)
    for n, paragraph in enumerate(paragraphs):
        if not tokens[n]:
            continue
        forms = _token_forms(record, splitter, paragraph, atoms[n], tokens[n], atom_text.sequence(n))
        seen = token_text.sequence(n)
        perceptron = _perceptron(record, splitter.sentence_ends, seen, _TOKEN_TAG_NAMES)
        proposed_ends = [ENDS if is_last else RUNS_ON for is_last, _ in token_tags[n]]
        proposals = _proposals(record, "sentence", perceptron, _END_LABELS, proposed_ends)
        ends = _sentence_ends(record, splitter, paragraph, tokens[n], proposals, are_lines=are_lines)
        proposed_words = [SEVERAL if has_words else ONE for _, has_words in token_tags[n]]
        words = _words(
            record, splitter, forms, _proposals(record, "words in", perceptron, _WORD_LABELS, proposed_words)
        )
        divisions += _divisions(record, seen, words, ends, found)
    return _steps(record), divisions


def _perceptron(
    record: _Record, model: Perceptron | None, seen: Text, names: Sequence[str]
) -> PerceptronWorking | None:
    if model is None:
        return None
    record.perceptrons.append(model.working(seen, names))
    return record.perceptrons[-1]


def _proposals(
    record: _Record, name: str, perceptron: PerceptronWorking | None, labels: Sequence[str], ruled: Sequence[str]
) -> list[_Proposal]:
    if perceptron is None:
        return [_Proposal(record.formula(f"proposed {name}({t})", Given(rule))) for t, rule in enumerate(ruled, 1)]
    formulas, contests = perceptron.search.choices(f"proposed {name}", labels), perceptron.contests(labels)
    record.formulas += [*formulas, *(contest.margin for contest in contests if contest.margin)]
    return [_Proposal(*pair, perceptron, labels) for pair in zip(formulas, contests, strict=True)]


def _token_forms(
    record: _Record, splitter: Splitter, paragraph: Paragraph, atoms: list[Span], tokens: list[Span], seen: Text
) -> list[Formula]:
    """A decision after each atom, and the tokens that those give."""
    text, starts = paragraph.text, {end: start for start, end in tokens}
    perceptron = _perceptron(record, splitter.token_ends, seen, _GAP_LABELS)
    proposals = _proposals(record, "gap", perceptron, _GAP_LABELS, [rule or JOIN for rule in seen.attributes["rule"]])
    edges = paragraph.token_edges(splitter.punctuation) if splitter.punctuation else {}
    forms, pending = list[Formula](), list[str | Formula]()
    for t, ((start, end), proposal) in enumerate(zip(atoms, proposals, strict=True), 1):
        has_space = text[end : end + 1] == " "
        is_plain = end == len(text) or (has_space and not splitter.joins_spaces)
        settled = SPLIT if is_plain else _GAP_LABELS[edges[end]] if end in edges else ""
        gap = record.formula(f"gap({t})", _UNLESS_SETTLED(proposal.formula, settled), _GAP_LABELS[end in starts])
        if not is_plain and (not has_space or gap.value == JOIN):
            reason = {SPLIT: "the sentence's end", JOIN: "an abbreviation, a hashtag or the like", "": ""}[settled]
            record.gaps.append(_Decision(_place(text, end), proposal, reason, gap))
        pending += [text[start : end + has_space], gap]
        if end in starts:
            forms.append(record.formula(f"token({len(forms) + 1})", _UP_TO_CUT(*pending), text[starts[end] : end]))
            pending = []
    return forms


def _sentence_ends(
    record: _Record,
    splitter: Splitter,
    paragraph: Paragraph,
    tokens: list[Span],
    proposals: list[_Proposal],
    *,
    are_lines: bool,
) -> list[Formula]:
    proposed = [proposal.formula.value == ENDS for proposal in proposals]
    bound = paragraph.sentence_ends(tokens, proposed, splitter.punctuation) if splitter.punctuation else proposed
    ends = []
    for t, (proposal, verdict) in enumerate(zip(proposals, paragraph.verdicts(tokens), strict=True)):
        is_last = t == len(tokens) - 1
        if is_last or are_lines:
            settled, reason = ENDS if is_last else RUNS_ON, ""
        elif verdict in _FIRM:
            settled, reason = _FIRM[verdict], f"the rules: {verdict.value}"
        elif proposed[t] and not bound[t]:
            settled, reason = RUNS_ON, "prose does not end without a final mark"
        else:
            settled, reason = "", ""
        ends.append(record.formula(f"sentence({t + 1})", _UNLESS_SETTLED(proposal.formula, settled)))
        decision = _Decision(_place(paragraph.text, tokens[t][1]), proposal, reason, ends[-1])
        if not (is_last or are_lines) and (verdict or proposed[t] or decision.is_close):
            record.ends.append(decision)
    return ends


def _words(record: _Record, splitter: Splitter, forms: list[Formula], proposals: list[_Proposal]) -> list[Formula]:
    """Those of each token."""
    words = []
    for t, (form, proposal) in enumerate(zip(forms, proposals, strict=True), 1):
        analysis, whole = splitter.contractions.analyse(form.value), sequence([form])
        parts = if_all([_SAME(proposal.formula, SEVERAL)], Given(analysis.words), whole) if analysis else whole
        words.append(record.formula(f"words({t})", parts))
        decision = _Decision(form.value, proposal, "", words[-1])
        if analysis and (proposal.formula.value == SEVERAL or decision.is_close):
            record.contractions.append(decision)
    return words


def _divisions(
    record: _Record, seen: Text, words: list[Formula], ends: list[Formula], found: Iterator[Sentence]
) -> Iterator[Division]:
    pending, forms = list[str | Formula](), list[Formula]()
    for token, space, own, end in zip(seen.words, seen.attributes["space"], words, ends, strict=True):
        pending += [f"{token} " if space else token, end]
        for number in range(1, len(own.value) + 1):
            forms.append(record.formula(f"form({len(forms) + 1})", _ITEM(own, number)))
        if end.value == ENDS:
            yield Division(record.formula("text", _UP_TO_CUT(*pending), next(found).text), forms)
            pending, forms = [], []


def _place(text: str, offset: int) -> str:
    """With the whole words that fit on each side."""
    before, after = text[max(offset - _CONTEXT, 0) : offset], text[offset : offset + _CONTEXT]
    if offset > _CONTEXT and " " in before:
        before = before.partition(" ")[2]
    if offset + _CONTEXT < len(text) and " " in after[1:]:
        after = after.rpartition(" ")[0]
    return f"{before}¦{after}"


def _steps(record: _Record) -> list[Step]:
    kinds = {
        "Where sentences end": record.ends,
        "Where tokens end, without a space": record.gaps,
        "Tokens that may hold several words": record.contractions,
    }
    shown: list[Step] = [step for caption, decisions in kinds.items() for step in _table(caption, decisions)]
    free = (decision for decisions in kinds.values() for decision in decisions if not decision.reason)
    close = sorted((decision for decision in free if decision.is_close), key=_closeness)
    for place, (formula, contest, perceptron, labels), _, _ in close[:_MOST_CLOSE_CALLS]:
        if perceptron and contest:
            features = perceptron.features_table(contest, perceptron.labels_of(contest, labels))
            shown.append(Section(f"{quote(place)}: {formula.value}", [features]))
    unshown = Omitted("", [*record.formulas, *(perceptron.unshown() for perceptron in record.perceptrons)])
    return [Section("Splitting the text", [*shown, Key(_KEY)]), unshown] if shown else [unshown]


def _closeness(decision: _Decision) -> float:
    return decision.margin.value if decision.margin else float("inf")


def _table(caption: str, decisions: list[_Decision]) -> list[Step]:
    """Of many, the closest calls, in the text's order."""
    kept = sorted(sorted(range(len(decisions)), key=lambda n: _closeness(decisions[n]))[:_MOST_ROWS])
    rows: list[list[Cell]] = [
        [d.place, d.proposal.formula.as_operand(), d.margin and d.margin.as_operand(), d.reason, d.formula.as_operand()]
        for d in map(decisions.__getitem__, kept)
    ]
    if len(rows) < len(decisions):
        caption += f": the {len(rows)} closest of {len(decisions):,}"
    return [Table(caption, ["place", "proposed", "margin", "settled by", "so"], rows, decimals=2)] if rows else []
