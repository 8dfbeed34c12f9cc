"""The working of a text, from those of its sentences."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from workings.core.sizes import counted
from workings.documents.treebank import Sentence
from workings.explain.expression import Given
from workings.explain.steps import Formula, Note, Omitted, Section, Step, premise
from workings.explain.values import quote
from workings.explain.working import Working

MOST_IN_FULL = 3  # sentences

Columns = Mapping[str, Sequence[Formula]]


class Explained(NamedTuple):
    """The working of one sentence. `answer` and `conclusion` are as in a Working."""

    text: str
    answer: str
    steps: Sequence[Step]
    conclusion: Any


class Annotation(NamedTuple):
    """How a sentence was annotated. `columns` has, by CoNLL-U's names, the formula that gives each word's value."""

    answer: str
    steps: Sequence[Step]
    columns: Columns


class Division(NamedTuple):
    """The formulas by which a splitter gave a sentence its text and its words."""

    text: Formula
    forms: Sequence[Formula]


def sentence_working(result: Any, sentences: Sequence[Explained], closing: Sequence[Step] = ()) -> Working:
    """The result is a list with an item for each sentence, or else that of the only one. Several get a section each."""
    title = quote(" ".join(sentence.text for sentence in sentences))
    conclusions = [sentence.conclusion for sentence in sentences]
    conclusion = conclusions if isinstance(result, list) or not sentences else conclusions[0]
    if not sentences:
        return Working(title, result, answer="The text is empty.")
    if len(sentences) == 1:
        return Working(
            title, result, [*sentences[0].steps, *closing], answer=sentences[0].answer, conclusion=conclusion
        )
    sections = [_section(sentence, is_in_full=number < MOST_IN_FULL) for number, sentence in enumerate(sentences)]
    answer = f"The text has {counted(len(sentences), 'sentence')}, and each has its own answer below."
    return Working(title, result, [*sections, *closing], answer=answer, conclusion=conclusion)


def _section(sentence: Explained, *, is_in_full: bool) -> Section:
    """In short, it has its answer and its first step, which draws that."""
    short = [*sentence.steps[:1], Omitted("Explain this sentence alone to see its steps.", sentence.steps[1:])]
    return Section(quote(sentence.text), [Note(sentence.answer), *(sentence.steps if is_in_full else short)], True)


def as_explained(sentence: Sentence, annotation: Annotation, division: Division | None = None) -> Explained:
    """With a conclusion in the shape of the sentence's JSON. Offsets, and a head that was not predicted, are given."""
    ids = [Formula("id(1)", Given(1))][: len(sentence)]
    for number in range(2, len(sentence) + 1):
        ids.append(Formula(f"id({number})", ids[-1] + 1))
    words: list[dict[str, Any]] = [{"id": id} for id in ids]
    for column, formulas in {**annotation.columns, **({"form": division.forms} if division else {})}.items():
        for word, formula in zip(words, formulas, strict=True):
            word[column] = formula
    kept = []
    for number, (word, head) in enumerate(zip(words, sentence.heads, strict=True), 1):
        if head >= 0 and "head" not in word:
            word["head"] = premise(f"given head({number})", head)
            kept.append(word["head"])
    for number, (word, (start, end)) in enumerate(zip(words, sentence.offsets, strict=False), 1):
        word |= {"start": premise(f"start({number})", start), "end": premise(f"end({number})", end)}
        kept += [word["start"], word["end"]]
    steps = [*annotation.steps, Omitted("", [*ids, *kept])]
    return Explained(sentence.text, annotation.answer, steps, {"text": division and division.text, "words": words})
