"""An index in the explorer: a concordance, and real sentences to try the other models on."""

import numpy as np

from workings.explain.exhibit import Exhibit, Sample
from workings.index.model import Index
from workings.words.splitting import Words

_DOCUMENTS, _TOKENS_READ, _WORDS_TRIED = 20, 300, 40
_ENOUGH_HITS = 5


class ConcordanceExhibit(Exhibit):
    view = "concordance"
    model: Index

    def sample(self, seed: int) -> Sample:
        contents = self.model.contents
        starts = contents.sources.starts
        lines = []
        for document in np.random.default_rng(seed).integers(len(starts) - 1, size=_DOCUMENTS):
            tokens = contents.stream[starts[document] : starts[document + 1]][:_TOKENS_READ]
            lines += contents.vocabulary.text_of(tokens).decode(errors="ignore").splitlines()
        return Sample(lines, "This example is from the corpus.", rank=0)

    def telling_word(self, text: str) -> str:
        """The text's rarest word that has enough hits to compare, or else its commonest."""
        words = [word for word in dict.fromkeys(Words().split(text)) if word[0].isalnum() and "*" not in word]
        counts = {word: self.model.count(word, ignore_case=True) for word in words[:_WORDS_TRIED]}
        if frequent := [word for word, count in counts.items() if count >= _ENOUGH_HITS]:
            return min(frequent, key=counts.__getitem__)
        return max(counts, key=counts.__getitem__, default="")
