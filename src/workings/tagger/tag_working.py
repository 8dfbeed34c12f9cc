"""What the working of every kind of tagger has."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.algorithms.viterbi_working import ViterbiWorking
from workings.explain.steps import Formula, Step
from workings.explain.values import first_few, show

_MOST_TAGS_SAID = 12


class TagWorking(NamedTuple):
    """`remark` ends the answer's sentence, after the tags."""

    search: ViterbiWorking
    steps: Sequence[Step]
    remark: str


def tags_answer(tags: Sequence[Formula], remark: str) -> str:
    said = " ".join(first_few([show(tag.value) for tag in tags], _MOST_TAGS_SAID))
    return f"The best {'tag is' if len(tags) == 1 else 'tags are'} {said}{remark}."
