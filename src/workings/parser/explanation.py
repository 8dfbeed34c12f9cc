"""The working of a parse, from that of its builder: the arcs that are lowered, the root's label, and the tags."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workings.documents.treebank import Sentence
from workings.explain.expression import Given, Operator, sequence
from workings.explain.steps import Formula, Key, Note, Omitted, Section, Step
from workings.explain.values import quote
from workings.parser import lifting
from workings.treebank.explanation import Annotation

LIFTED = " ↑"  # as a working shows the mark in a lifted arc's label
MOST_CLOSE_CALLS = 4  # of each kind, whose features are shown


class Parse(NamedTuple):
    """What a builder found, before any arc is lowered. `doubt` is a sentence about the runner-up, if there is one."""

    heads: Sequence[Formula]
    labels: Sequence[Formula]
    doubt: str
    steps: Sequence[Step]
    signs: Mapping[str, str]


def shown_labels(labels: Sequence[str]) -> list[str]:
    return [label.replace(lifting.MARK, LIFTED) for label in labels]


def _lowered(heads: Sequence[int], labels: Sequence[str], root_label: str) -> tuple[tuple[int, str], ...]:
    marked = [
        label.replace(LIFTED, lifting.MARK) if head else root_label for head, label in zip(heads, labels, strict=True)
    ]
    return tuple(zip(*lifting.lower(heads, marked), strict=True))


def _head_in(tree: Sequence[tuple[int, str]], word: str) -> int:
    return tree[int(word) - 1][0]


def _label_in(tree: Sequence[tuple[int, str]], word: str) -> str:
    return tree[int(word) - 1][1]


lowered = Operator("lowered", _lowered)
head_in, label_in = Operator("head in", _head_in), Operator("label in", _label_in)


def annotation(sentence: Sentence, parse: Parse, root_label: str, tags: Annotation, tag_column: str) -> Annotation:
    tree = Formula("tree", lowered(sequence(parse.heads), sequence(parse.labels), Given(root_label)))
    places = range(1, len(sentence) + 1)
    heads = [Formula(f"HEAD({n})", head_in(tree, str(n)), head) for n, head in zip(places, sentence.heads, strict=True)]
    labels = [
        Formula(f"DEPREL({n})", label_in(tree, str(n)), label)
        for n, label in zip(places, sentence["deprel"], strict=True)
    ]
    steps = [sentence.drawing(tag_column), *parse.steps, *_lowering_notes(sentence, parse)]
    steps.append(Omitted("", [tree, *heads, *labels]))
    steps.append(Omitted("The tags are the tagger's guesses. `workings tagger explain` shows why.", tags.steps))
    signs = dict(parse.signs)
    if any(LIFTED in label.value for label in parse.labels):
        signs[f"a{LIFTED}b"] = "the label a, on an arc that is to move down to a word with the label b"
    tops = " and ".join(quote(word) for word, head in zip(sentence.words, sentence.heads, strict=True) if not head)
    answer = f"The tree has {tops} at its top. {parse.doubt}".rstrip()
    return Annotation(answer, [*steps, Key(signs)], {**tags.columns, "head": heads, "deprel": labels})


def _lowering_notes(sentence: Sentence, parse: Parse) -> list[Step]:
    names = ["ROOT", *map(quote, sentence.words)]
    return [
        Note(f"As its label is {label.value}, {names[word]} then moved from {names[old.value]} down to {names[new]}.")
        for word, (old, new, label) in enumerate(zip(parse.heads, sentence.heads, parse.labels, strict=True), 1)
        if old.value != new
    ]


def doubt_about(words: Sequence[str], heads: Sequence[int], others: Sequence[int], margin: float) -> str:
    """What the runner-up does otherwise, and whether it is near."""
    changed = [word for word, (own, other) in enumerate(zip(heads, others, strict=True)) if own != other]
    names = ["the root", *map(quote, words)]
    change = "differs only in a label"
    if changed:
        change = f"hangs {names[changed[0] + 1]} on {names[others[changed[0]]]}, not on {names[heads[changed[0]]]}"
        if len(changed) > 1:
            change += ", among other changes"
    if margin < 0:
        return f"The search missed a tree with a higher score, which {change}."
    return f"The runner-up {change}: {'a close call' if margin < 1 else 'not a close call'} (margin {margin:.2f})."


def close_calls(title: str, sections: Sequence[Section], count: int) -> list[Step]:
    """`sections` are for the closest of so many."""
    note = Note(f"These are the {len(sections)} closest of {count:,}.")
    if not sections:
        return []
    return [Section(title, [*sections, note] if count > len(sections) else sections, True)]
