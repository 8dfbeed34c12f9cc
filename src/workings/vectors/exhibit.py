"""Word vectors in the explorer: the neighbours of a text's rarest words, listed and mapped."""

from workings.explain.exhibit import Exhibit
from workings.explain.steps import Note, Section
from workings.explain.values import quote
from workings.explain.working import Working
from workings.vectors.model import Vectors
from workings.words.splitting import Words

_MOST_NEIGHBORHOODS = 4
_NEIGHBORS = 6


class NeighborsExhibit(Exhibit):
    has_map = True
    model: Vectors

    def explain(self, text: str) -> Working:
        found = {word: self.model.neighbors(word, _NEIGHBORS) for word in self._rarest_known_words(text)}
        steps = [
            Section(word, [near.table(), *self.model.explain(word, near[0].word).steps[:1]], place == 0)
            for place, (word, near) in enumerate(found.items())
            if near
        ]
        return Working(f"Neighbours in {quote(text)}", found, steps or [Note("No word of the text has a vector.")])

    def map(self, text: str) -> str:
        words = self._rarest_known_words(text)
        return self.model.plot(words, neighbors=_NEIGHBORS, method="pca").svg() if words else ""

    def first_text(self) -> str:
        return self.model.words[0]

    def _rarest_known_words(self, text: str) -> list[str]:
        words = dict.fromkeys([*text.split(), *Words().split(text)])
        known = [word for word in words if word in self.model and word[0].isalpha()]
        return sorted(known, key=lambda word: -(self.model.space.find(word) or 0))[:_MOST_NEIGHBORHOODS]
