"""A tagger in the explorer."""

import random
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from workings.core.errors import UsageError
from workings.explain.exhibit import Exhibit, Lead, Sample, some_words
from workings.explain.values import quote, show
from workings.explain.working import Working
from workings.tagger.algorithms.hmm import Hmm
from workings.tagger.evidence import GoldWords
from workings.tagger.model import Tagger
from workings.treebank.perceptron import Perceptron

_MOST_WORDS_SAID, _COMMON_WORDS = 5, 300
_SAMPLE_TAGS = ("DET", "ADJ", "NOUN", "VERB", "ADV")
_UNIVERSAL_TAGS = {
    "ADJ": "an adjective",
    "ADP": "a preposition or postposition",
    "ADV": "an adverb",
    "AUX": "an auxiliary verb",
    "CCONJ": "a conjunction",
    "DET": "a determiner",
    "INTJ": "an interjection",
    "NOUN": "a noun",
    "NUM": "a number",
    "PART": "a particle",
    "PRON": "a pronoun",
    "PROPN": "a name",
    "PUNCT": "punctuation",
    "SCONJ": "a subordinating conjunction",
    "SYM": "a symbol",
    "VERB": "a verb",
}


class TaggingExhibit(Exhibit):
    """A model that is a tagger, or has one."""

    @property
    def tagger(self) -> Tagger:
        return self.model

    def sample(self, seed: int) -> Sample | None:
        match self.tagger.labeller:
            case Perceptron(word_attributes=attributes):
                return _one_of_each_kind(attributes.kinds, seed)
            case Hmm(emissions=emissions):
                rows = sorted(emissions.counts, key=lambda row: -row[2])
                words = dict.fromkeys(form for form, _, _ in rows if form[:1].isalpha())
                return some_words(list(words)[:_COMMON_WORDS], seed)
        return None

    def learned_from(self, index: Any) -> bool:
        try:
            gold = GoldWords(index.contents, self.tagger.tagset)
        except UsageError:  # an index of plain text has no tags
            return False
        return gold.are_those_of(self.model.card.data, self.model._seen)


class TagsExhibit(TaggingExhibit):
    def lead(self, text: str, working: Working) -> Lead:
        """The first few words' tags, spelled out. Finer tags and close calls are left to the working."""
        lead = super().lead(text, working)
        column = self.tagger.tagset.columns[0]
        tagged = [pair for sentence in working.result for pair in zip(sentence.words, sentence[column], strict=True)]
        if not tagged:
            return lead
        names = _UNIVERSAL_TAGS if column == "upos" else {}
        said = [f"{quote(word)} is {names.get(tag, f'tagged {show(tag)}')}" for word, tag in tagged[:_MOST_WORDS_SAID]]
        ending = ", and so on." if len(said) < len(tagged) else "."
        return lead._replace(answer=", ".join(said) + ending)


def _one_of_each_kind(kinds: Mapping[str, str], seed: int) -> Sample:
    """A word of each main part of speech, if the tags name those."""
    by_tag = _frequent_words(kinds)
    tags = [tag for tag in _SAMPLE_TAGS if tag in by_tag]
    if len(tags) < 2:
        frequent = [word for words in by_tag.values() for word in words]
        return some_words(frequent or sorted(kinds), seed)
    choose = random.Random(seed).choice
    line = " ".join(choose(by_tag[tag]) for tag in tags)
    return Sample([line], "These words were picked from its training text, so they may not make sense.", rank=2)


def _frequent_words(kinds: Mapping[str, str]) -> dict[str, list[str]]:
    """By their likely tags. A question mark ends those of a rare word."""
    by_tag = defaultdict(list)
    for word, tags in sorted(kinds.items()):
        if word[:1].isalpha() and not tags.endswith("?"):
            by_tag[tags].append(word)
    return by_tag
