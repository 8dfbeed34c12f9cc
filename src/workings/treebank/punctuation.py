"""How a treebank is punctuated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from workings.core.stored import Stored
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.stops import STOP
from workings.documents.treebank import Sentence

_LINKING_SIGNS = frozenset([*",;:-–—'\"‘’“”()[]<>=/", "--"])


@dataclass(frozen=True)
class Punctuation:
    """What a splitter keeps of it.

    Parameters
    ----------
    lexicon
        Its abbreviations, with ours and the user's.
    keeps_stops
        Whether the full stop of an abbreviation is part of its token.
    is_punctuated
        Whether most sentences end in a mark, as those of speech or of Thai do not.
    linking_signs
        Those that mostly stand inside a sentence. Some treebanks end one at each colon.
    """

    lexicon: StopLexicon = field(default_factory=StopLexicon)
    keeps_stops: bool = True
    is_punctuated: bool = True
    linking_signs: frozenset[str] = _LINKING_SIGNS

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], abbreviations: Sequence[str]) -> "Punctuation":
        """From a treebank, with the user's abbreviations."""
        lexicon = StopLexicon().with_given(abbreviations).with_treebank(sentences)
        inner_pairs = [pair for sentence in sentences for pair in pairwise(sentence.words[:-1])]
        kept = sum(word.endswith(".") and word[0].isalpha() for word, _ in inner_pairs)
        parted = sum(word in lexicon.found and following == "." for word, following in inner_pairs)
        closed = sum(bool(STOP.search("".join(sentence.words[-3:]))) for sentence in sentences)
        inside = Counter(word for sentence in sentences for word in sentence.words[:-1])
        last = Counter(word for sentence in sentences for word in sentence.words[-1:])
        linking_signs = frozenset(sign for sign in _LINKING_SIGNS if inside[sign] >= last[sign])
        return cls(lexicon, kept >= parted, 2 * closed >= len(sentences), linking_signs)

    def pack(self) -> Stored:
        facts = {"keeps_stops": self.keeps_stops, "is_punctuated": self.is_punctuated}
        return Stored(facts | {"linking_signs": sorted(self.linking_signs)}).add("lexicon", self.lexicon.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Punctuation":
        return cls(
            StopLexicon.unpack(stored.part("lexicon")),
            stored.fact("keeps_stops", bool),
            stored.fact("is_punctuated", bool),
            frozenset(stored.fact("linking_signs", list[str])),
        )
