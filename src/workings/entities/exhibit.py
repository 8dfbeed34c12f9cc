"""An entity recogniser in the explorer: the text, with each span marked."""

import random

from workings.entities.crf import Crf
from workings.explain.exhibit import Exhibit, Lead, Sample, Stretch
from workings.explain.working import Working

_NAMES, _NAMES_TRIED = 3, 40


class SpansExhibit(Exhibit):
    def lead(self, text: str, working: Working) -> Lead:
        stretches, place = [], 0
        for span in working.result:
            if span.start >= place:
                stretches += [Stretch(text[place : span.start]), Stretch(text[span.start : span.end], span.label)]
                place = span.end
        return Lead(working.answer, stretches=[*stretches, Stretch(text[place:])] if stretches else ())

    def sample(self, seed: int) -> Sample | None:
        """Words that training saw in names, those seen often first, and that it still takes for names."""
        if not isinstance(self.model.finder, Crf):
            return None
        attributes = self.model.finder.features.word_attributes
        words = sorted(word for word, tag in attributes.usual.items() if tag != "O" and word[:1].isalpha())
        random.Random(seed).shuffle(words)
        words.sort(key=lambda word: attributes.kinds.get(attributes.word(word), "?").endswith("?"))
        tried = words[:_NAMES_TRIED]
        names = [word for word in tried if self.model.predict(word)] or tried
        return Sample([", ".join(names[:_NAMES])], "These are some names from its training text.", rank=2)
