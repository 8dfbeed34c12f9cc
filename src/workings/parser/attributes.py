"""What a parser can see of a word: its form, and the tagger's guesses."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from workings.algorithms.features import codes
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.documents.treebank import BLANK, Sentence
from workings.treebank.attributes import UNSEEN, WordAttributes, plain_words
from workings.treebank.tagset import Tagset, Text

ATTRIBUTES = ("word", "lemma", "pos", "tag", "morph", "case", "cluster", "region")
DROPPED = [ATTRIBUTES.index("word"), ATTRIBUTES.index("lemma")]
_TAG_COLUMNS = ("upos", "xpos", "feats")
_LETTERS_FOR_A_LEMMA = 5  # of a word that has none
_SYNTACTIC = ("Case=", "VerbForm=", "PronType=", "Poss=")


def describe(sentences: Sequence[Sentence], predicted: Sequence[str], known: WordAttributes) -> list[tuple[str, ...]]:
    """The ATTRIBUTES of each word. Only the `predicted` columns are read."""
    forms, columns = Text.of([sentence.words for sentence in sentences]).words, _columns(sentences, predicted)
    words = list(map(known.word, forms))
    clusters = [known.clusters.get(word, UNSEEN) for word in words]
    found = zip(words, _stems(forms, columns["lemma"], known), _tags(columns), clusters, strict=True)
    return [(word, stem, *_of_tags(*tag), cluster, cluster.partition(".")[0]) for word, stem, tag, cluster in found]


def items_of(sentences: Sequence[Sentence], predicted: Sequence[str], known: WordAttributes) -> Items:
    """The codes of what `describe` gives."""
    text, columns = Text.of([sentence.words for sentence in sentences]), _columns(sentences, predicted)
    numbers: dict[tuple[str, ...], int] = {}
    places = np.array([numbers.setdefault(tag, len(numbers)) for tag in _tags(columns)], int)
    return items_from(text, known.table(text.words), columns["lemma"], _codes_of_tags(numbers)[places], known)


def items_from(text: Text, table: Array, lemmas: Sequence[str], tag_codes: Array, known: WordAttributes) -> Items:
    """The same from what the tagger has at hand: its `table` of the words, and their rows of `codes_of_tagset`."""
    attributes = np.empty((len(table), len(ATTRIBUTES)), np.uint32)
    attributes[:, 0] = table[:, known.names.index("word")]
    attributes[:, 1] = codes(_stems(text.words, lemmas, known))
    attributes[:, 2:-2] = tag_codes
    attributes[:, -2:] = table[:, -2:] if known.clusters else crc32(UNSEEN.encode())
    return Items.of(attributes, text.lengths)


def codes_of_tagset(tagset: Tagset) -> Array:
    """For each tag, those of the attributes that follow from it."""
    tags = (dict(zip(tagset.columns, tag, strict=True)) for tag in tagset.tags)
    return _codes_of_tags([tag.get(name, BLANK) for name in _TAG_COLUMNS] for tag in tags)


def usable(templates: Sequence[str], has_clusters: bool) -> list[str]:
    return [template for template in templates if has_clusters or not (".cluster" in template or ".region" in template)]


def _columns(sentences: Sequence[Sentence], predicted: Sequence[str]) -> dict[str, list[str]]:
    blanks = [BLANK] * sum(map(len, sentences))
    return {
        name: list(chain.from_iterable(sentence[name] for sentence in sentences)) if name in predicted else blanks
        for name in ("lemma", *_TAG_COLUMNS)
    }


def _tags(columns: Mapping[str, Sequence[str]]) -> Iterable[tuple[str, ...]]:
    return zip(*(columns[name] for name in _TAG_COLUMNS), strict=True)


def _stems(forms: Sequence[str], lemmas: Sequence[str], known: WordAttributes) -> list[str]:
    stems = plain_words(lemmas)
    if BLANK not in lemmas:
        return stems
    words = zip(forms, lemmas, stems, strict=True)
    return [known.word(form)[:_LETTERS_FOR_A_LEMMA] if lemma == BLANK else stem for form, lemma, stem in words]


def _codes_of_tags(tags: Iterable[Sequence[str]]) -> Array:
    return codes([value for tag in tags for value in _of_tags(*tag)]).reshape(-1, 4)


@lru_cache(1 << 14)
def _of_tags(upos: str, xpos: str, feats: str) -> tuple[str, str, str, str]:
    pos = xpos if upos == BLANK else upos
    telling = [item for item in feats.split("|") if item.startswith(_SYNTACTIC)]
    tag = " ".join([pos, *telling]) if xpos == BLANK else f"{pos} {xpos}"
    case = next((item for item in telling if item.startswith("Case=")), pos)
    return pos, tag, f"{pos} {feats}", case
