"""What each name in a transition parser's templates sees in a state, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from workings.parser.attributes import ATTRIBUTES
from workings.parser.state_features import ScoredState, place

_DISTANCES = ("", "1", "2", "3", "4", "5–6", "7–10", "over 10")


class StateDescription(NamedTuple):
    """`attributes` are by word, and `arcs` are the head, dependent and label of each that has been built."""

    scored: ScoredState
    attributes: Sequence[Sequence[str]]
    arcs: Sequence[tuple[int, int, str]]

    def sees(self, template: str) -> list[str]:
        return [self._value(name) for name in template.removeprefix("bias").split()]

    def _value(self, name: str) -> str:
        owner, _, attribute = name.partition(".")
        if not attribute:
            return _DISTANCES[self.scored.values[place(name)]]
        word = int(self.scored.words[place(f"{owner}.{ATTRIBUTES[0]}") // len(ATTRIBUTES)])
        if not 0 < word <= len(self.attributes):
            return ""
        if attribute in ATTRIBUTES:
            return self.attributes[word - 1][ATTRIBUTES.index(attribute)]
        if attribute == "label":
            return next(label for _, dependent, label in self.arcs if dependent == word)
        is_left = attribute.startswith("left")
        labels = [label for head, dependent, label in self.arcs if head == word and (dependent < head) == is_left]
        return f"{{{', '.join(sorted(set(labels)))}}}" if attribute.endswith("set") else str(len(labels))
