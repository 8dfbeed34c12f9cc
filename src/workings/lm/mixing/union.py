"""The words and the n-grams that any of several models has."""

from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.progress import log
from workings.lm.algorithms.mixture import Member, Mixture
from workings.lm.mixing.parts import Part
from workings.lm.trie import Trie
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN, Lexicon, Units
from workings.words.splitting import Words


def unite_words(parts: Sequence[Part]) -> tuple[Lexicon, list[Member]]:
    """The largest part keeps its ids, so its n-grams stay sorted, and its frequent words are soon found."""
    units = _newest_units(parts)
    is_spelled = not isinstance(units, Words) and any(part.lexicon.is_spelled for part in parts)
    table, numbers = WordTable(), {}
    for place in sorted(range(len(parts)), key=lambda place: -sum(parts[place].estimator.sizes())):
        lexicon = parts[place].lexicon
        entries = Ragged.of_bytes(lexicon.spellings()) if is_spelled else lexicon.entries
        numbers[place] = table.add(Spans.of_rows(entries))
    members = [_member(part, numbers[place], table.size) for place, part in enumerate(parts)]
    text, offsets = table.words()
    is_spelled = is_spelled or all(part.lexicon.is_spelled for part in parts)
    return Lexicon(units, Ragged(padded(text[: offsets[-1]].tobytes()), offsets), is_spelled=is_spelled), members


def unite_ngrams(members: Sequence[Member]) -> Trie:
    """Order by order. An n-gram's key is its history's node in the union, over its last word."""
    size = len(members[0].own_ids)
    words, children = [np.arange(size, dtype=np.int32)], [np.array([0, size], np.uint32)]
    nodes = list(map(_union_ids, members))
    top = max(member.estimator.order for member in members)
    for order in range(2, top + 1):
        keys = [_keys(member, order, histories) for member, histories in zip(members, nodes, strict=True)]
        distinct, nodes = _merge(keys)
        children.append(offsets_of(np.bincount(distinct >> 32, minlength=len(words[-1]))).astype(np.uint32))
        words.append(distinct.astype(np.int32))
    return Trie(words, children)


def _member(part: Part, numbers: Array, words: int) -> Member:
    """`numbers` has the place of each of its words among those of the union."""
    own_ids = np.full(FIRST_ENTRY + words, UNKNOWN, np.int32)
    own_ids[BOUNDARY] = BOUNDARY
    own_ids[FIRST_ENTRY + numbers] = FIRST_ENTRY + np.arange(len(numbers))
    estimator = part.estimator.tables if isinstance(part.estimator, Mixture) else part.estimator
    return Member(part.name, estimator, own_ids)


def _union_ids(member: Member) -> Array:
    """For each of its own ids, the union's."""
    union_ids = np.full(member.estimator.trie.size(1), UNKNOWN)
    known = np.flatnonzero(member.own_ids != UNKNOWN)
    union_ids[member.own_ids[known]] = known
    return union_ids


def _newest_units(parts: Sequence[Part]) -> Units:
    revisions = [getattr(part.lexicon.units, "revision", 0) for part in parts]
    newest = parts[revisions.index(max(revisions))]
    for part, revision in zip(parts, revisions, strict=True):
        if revision == 1 < max(revisions):
            notice = "%s tells curly quotes and ligatures from plain ones, and the mixture does not. Train it again."
            log.warning(notice, part.name)
    return newest.lexicon.units


def _keys(member: Member, order: int, histories: Array) -> Array:
    estimator = member.estimator
    if order > estimator.order:
        return np.zeros(0, np.int64)
    keys = np.repeat(histories.astype(np.int64) << 32, np.diff(estimator.trie.children[order - 1]))
    keys |= _union_ids(member)[estimator.trie.words[order - 1]]
    return keys


def _merge(keys: list[Array]) -> tuple[Array, list[Array]]:
    """The distinct keys in order, and for each list where its keys lie among them. It empties `keys`, to free them."""
    ends = np.cumsum([len(own) for own in keys])
    joined = np.concatenate(keys)
    keys.clear()
    ascending = np.argsort(joined, kind="stable")  # which is quick on runs that are sorted already
    joined = joined[ascending]
    is_new = np.ones(len(joined), bool)
    is_new[1:] = joined[1:] != joined[:-1]
    places = np.empty(len(joined), np.uint32)
    places[ascending] = np.cumsum(is_new, dtype=np.uint32) - 1
    return joined[is_new], np.split(places, ends[:-1])
