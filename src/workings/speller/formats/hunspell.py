"""Hunspell's dictionaries. spylls reads the two files, and the affix rules are applied here to list every word."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workings.core.errors import FormatError

MOST_WORDS = 3_000_000


class _Form(NamedTuple):
    """A stem with its suffixes, the flags that they all carry, and whether the last lets it stand as it is."""

    text: str
    flags: frozenset[str]
    is_complete: bool
    takes_prefixes: bool
    awaits_prefix: bool


def read_hunspell(path: Path) -> Iterator[str]:
    """The words of `NAME.dic` under the rules of `NAME.aff`. Compounds are not listed."""
    from spylls.hunspell import Dictionary

    try:
        dictionary = Dictionary.from_files(str(path.absolute().with_suffix("")))
    except (ValueError, LookupError, TypeError, AttributeError, re.error) as error:
        cure = "Check that the .aff and the .dic file are whole, and belong together."
        raise FormatError(path, f"it is not a Hunspell dictionary ({error})", cure) from None
    rules, entries = _Rules(dictionary.aff), dictionary.dic.words
    forbidden = {entry.stem for entry in entries if dictionary.aff.FORBIDDENWORD in entry.flags}
    words = (word for entry in entries for word in rules.words(entry.stem, entry.flags) if word not in forbidden)
    for number, word in enumerate(words):
        if number == MOST_WORDS:
            cause = f"its rules make over {MOST_WORDS:,} words, which is the limit"
            raise FormatError(path, cause, "Give a list of the commonest words instead.")
        yield word


class _Rules:
    def __init__(self, aff: Any) -> None:
        self._aff, self._barred = aff, {aff.FORBIDDENWORD, aff.ONLYINCOMPOUND}
        self._prefixes = {flag: self._usable(rules) for flag, rules in aff.PFX.items()}
        self._suffixes = {flag: self._usable(rules) for flag, rules in aff.SFX.items()}

    def words(self, stem: str, flags: Collection[str]) -> Iterator[str]:
        if not self._barred.isdisjoint(flags):
            return
        bare = _Form(stem, frozenset(flags), self._aff.NEEDAFFIX not in flags, takes_prefixes=True, awaits_prefix=False)
        for form in (bare, *self._suffixed(bare, flags, depth=2)):
            if form.is_complete and not form.awaits_prefix:
                yield form.text
            if form.takes_prefixes:
                yield from self._prefixed(form, has_suffix=form is not bare)

    def _usable(self, rules: Iterable[Any]) -> list[Any]:
        """An elided word, as in l'eau, is a word of its own here. With every stem it would fill the list."""
        return [
            rule for rule in rules if self._barred.isdisjoint(rule.flags) and not re.search(r"['’](?!t$)", rule.add)
        ]

    def _suffixed(self, form: _Form, flags: Collection[str], depth: int) -> Iterator[_Form]:
        for rule in (rule for flag in flags for rule in self._suffixes.get(flag, ())):
            if form.text.endswith(rule.strip) and rule.cond_regexp.search(form.text):
                longer = _Form(
                    form.text.removesuffix(rule.strip) + rule.add,
                    form.flags.union(rule.flags),
                    is_complete=self._aff.NEEDAFFIX not in rule.flags,
                    takes_prefixes=form.takes_prefixes and rule.crossproduct,
                    awaits_prefix=self._aff.CIRCUMFIX in rule.flags,
                )
                yield longer
                if depth > 1:
                    yield from self._suffixed(longer, rule.flags, depth - 1)

    def _prefixed(self, form: _Form, *, has_suffix: bool) -> Iterator[str]:
        for rule in (rule for flag in form.flags for rule in self._prefixes.get(flag, ())):
            combines = (rule.crossproduct or not has_suffix) and form.awaits_prefix == (
                self._aff.CIRCUMFIX in rule.flags
            )
            if combines and form.text.startswith(rule.strip) and rule.cond_regexp.search(form.text):
                text = rule.add + form.text.removeprefix(rule.strip)
                if self._aff.NEEDAFFIX not in rule.flags or (has_suffix and form.is_complete):
                    yield text
                if not has_suffix and rule.crossproduct:
                    longer = self._suffixed(form._replace(text=text), rule.flags, depth=1)
                    yield from (word.text for word in longer if word.is_complete and not word.awaits_prefix)
