"""Steps that the kinds about tokenisers share."""

from collections.abc import Mapping, Sequence

from workings.explain.steps import Formula, Key, Note, Section, Step, Tokens
from workings.explain.values import Quoted, quote, show
from workings.tokenizer.word_working import WordWorking, spaced


def word_sections(workings: Mapping[str, WordWorking]) -> list[Step]:
    return [
        Section(
            f"{show(Quoted(word))} → {spaced(tokens.value)}", drawn or [Note("It is one token as it stands.")], True
        )
        for word, (tokens, drawn, _) in workings.items()
    ]


def undrawn_steps(workings: Mapping[str, WordWorking]) -> list[Step]:
    return [step for working in workings.values() for step in working.undrawn]


def splits_in_words(tokens: Mapping[str, Formula]) -> str:
    return "; ".join(f"{quote(word)} is {spaced(split.value)}" for word, split in tokens.items())


def numbered(caption: str, tokens: Sequence[str]) -> Tokens:
    return Tokens(caption, tokens, [str(number) for number in range(1, len(tokens) + 1)])


def key_to(signs: Mapping[str, str]) -> list[Step]:
    return [Key(signs)] if signs else []
