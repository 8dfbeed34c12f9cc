"""Lemmas from a dictionary, and for new words from the paradigms of known ones."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import regex

from workings.core.stored import Stored
from workings.documents.treebank import Sentence
from workings.tagger.english_exceptions import missing_exceptions
from workings.tagger.lemma_evidence import Entry, Evidence
from workings.tagger.paradigms import Paradigms
from workings.treebank.attributes import normal
from workings.treebank.spelling import is_in_plain_spelling, plain_spelling
from workings.treebank.tagset import Tag
from workings.words.casing import lower_case

# A hashtag or an emoticon; a handle, an e-mail address or an identifier; a URL or a path; a domain or a file.
_ADDRESS = re.compile(r"^[#$:;]-?\w|[@_\\=]|^[/~]\w|^[ru]/\w|/[^/]*/|\w\.[^\W\d]{2}")
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")  # its plain spelling would lose its selectors
_DRAWN_OUT = re.compile(r"([^\W\d])\1\1+")  # `sooooo`
_MOST_REMEMBERED = 1 << 16


@dataclass(frozen=True)
class Lemmatizer:
    """Only `entries` teach paradigms. `shorthands`, which take in listed exceptions, hold for their own forms.

    Both have the most frequent last.
    """

    entries: Sequence[Entry]
    shorthands: Sequence[Entry]
    tags: Sequence[Tag]
    in_plain_spelling: bool = True

    @classmethod
    def train(cls, sentences: Sequence[Sentence], gold: Sequence[int], tags: Sequence[Tag]) -> "Lemmatizer":
        """`gold` has the number of each word's tag."""
        evidence = Evidence(sentences, gold)
        entries = evidence.standard_entries()
        exceptions = missing_exceptions(entries, [tag[0] for tag in tags])
        return cls(entries, exceptions + evidence.shorthands(), tags)

    def lemmas(self, forms: Sequence[str], tags: Sequence[int]) -> list[str]:
        pairs = partial(zip, forms, tags, strict=True)  # a list of them would keep the garbage collector busy
        lemmas = dict.fromkeys(pairs(), "")
        new = []
        for pair in lemmas:
            if lemma := self._remembered.get(pair):
                lemmas[pair] = lemma
            else:
                new.append(pair)
        found = self._find(new)
        if len(self._remembered) + len(found) > _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered.update(found)
        lemmas.update(found)
        return list(map(lemmas.__getitem__, pairs()))

    def pack(self) -> Stored:
        stored = Stored({"in_plain_spelling": self.in_plain_spelling})
        return stored.add_rows("entries", list(self.entries)).add_rows("shorthands", list(self.shorthands))

    @classmethod
    def unpack(cls, stored: Stored, tags: Sequence[Tag]) -> "Lemmatizer":
        def entries(name: str) -> list[Entry]:
            found = [Entry(*row) for row in stored.rows(name, tuple[str, int, str])]
            stored.require(all(0 <= entry.tag < len(tags) for entry in found), name, "has a tag out of range")
            return found

        if not is_in_plain_spelling(stored):  # format 1, which has no shorthands either
            return cls(entries("entries"), [], tags, in_plain_spelling=False)
        return cls(entries("entries"), entries("shorthands"), tags)

    def spelling(self, form: str) -> str:
        return plain_spelling(form) if self.in_plain_spelling else normal(form)

    def proposals(self, form: str, tag: int) -> list[tuple[str, str | None]]:
        """The sources before analogy that know the word, each with its lemma if it has one. The first lemma holds."""
        word = self.spelling(form)
        found: list[tuple[str, str | None]] = []
        if not form.isascii() and _EMOJI.search(form):
            found.append(("an emoji stays", form))
        if not word.isalpha() and _ADDRESS.search(word):
            found.append(("an address stays", word))
        for source, key in self._keys(word, tag):
            lemma = self._dictionary.get(key)
            found.append((source, None if lemma and self.paradigms.lowers_a_name(word, tag, lemma) else lemma))
        return found

    def _find(self, pairs: Iterable[tuple[str, int]]) -> dict[tuple[str, int], str]:
        """The lemma of each form and tag."""
        found, new = {}, []
        for pair in pairs:
            for _, lemma in self.proposals(*pair):
                if lemma:
                    found[pair] = lemma
                    break
            else:
                new.append(pair)
        if new:
            words = [self.spelling(form) for form, _ in new]
            lemmas = self.paradigms.lemmas(words, [tag for _, tag in new])
            found.update(
                zip(new, (lemma.strip() or word for lemma, word in zip(lemmas, words, strict=True)), strict=True)
            )
        return found

    def _keys(self, word: str, tag: int) -> list[tuple[str, tuple[str, int | str]]]:
        """To the dictionary, the closest match first."""
        lower, kind = lower_case(word), self._kinds[tag]
        keys: list[tuple[str, tuple[str, int | str]]] = []
        if (word, kind) in self._dictionary or (lower, tag) in self._dictionary:
            keys.append(("the dictionary", (word, tag)))
            keys.append(("the dictionary, in lower case", (lower, tag)))
            keys.append(("the dictionary, by its part of speech", (word, kind)))
        if word.islower() and _DRAWN_OUT.search(word):
            for letters in (r"\1\1", r"\1"):
                keys.append(("the dictionary, without its repeated letters", (_DRAWN_OUT.sub(letters, word), kind)))
        return keys

    @cached_property
    def _remembered(self) -> dict[tuple[str, int], str]:
        """A text's words come again in its later batches."""
        return {}

    @cached_property
    def _kinds(self) -> list[str]:
        return [tag[0] for tag in self.tags]

    @cached_property
    def _dictionary(self) -> dict[tuple[str, int | str], str]:
        """By a form and its whole tag, and by a form and its kind."""
        entries = [*self.shorthands, *self.entries]
        return {(form, key): lemma for form, tag, lemma in entries for key in (tag, self._kinds[tag])}

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms([entry for entry in self.entries if not _ADDRESS.search(entry.form)], self._kinds)
