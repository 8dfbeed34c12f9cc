"""Stop lists: reading them, and dropping those entries that are several words, such as `isn't` or `of course`."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import median

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.files import PathLike
from workings.documents.chunk import as_text
from workings.documents.corpus import Corpus
from workings.structures.wordtable import Spans
from workings.words.cache import CachedEncoder
from workings.words.pieces import Pieces

_COMMENT = re.compile(r"^#.*|^\|\s.*|\s\|(?:\s.*|$)")  # Snowball's lists have theirs after a bar
_USUAL_PHRASE_LENGTH = 3
_OTHER_WORD, _ROOT = 0, 0


def read_stop_words(source: Collection[str] | PathLike) -> Iterable[str]:
    """The entries of a list that is given as such, as `english`, or as a file."""
    if source == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return ENGLISH_STOP_WORDS
    if not isinstance(source, str | os.PathLike):
        return source
    lines = (_COMMENT.sub("", line) for line in Corpus(source, input_format="text"))
    cells = [words for line in lines for cell in re.split(r"[\t\n,;]", line) if (words := cell.split())]
    if _are_phrases(cells):
        return [" ".join(words).strip('"') for words in cells]
    return [word.strip('"') for words in cells for word in words]


def _are_phrases(cells: list[list[str]]) -> bool:
    """Or else spaces part the entries: in one row, in long rows, or from their counts."""
    if len(cells) < 2 or all(words[-1].isdigit() for words in cells):
        return False
    return median(map(len, cells)) <= _USUAL_PHRASE_LENGTH


class StopPhrases:
    """A trie of phrases, which are sequences of keys. `key_of` gives the key of a word as it is typed."""

    def __init__(self, phrases: Sequence[Sequence[str]], key_of: Callable[[str], str]) -> None:
        keys = sorted({key for phrase in phrases for key in phrase})
        self._symbols = {key: symbol for symbol, key in enumerate(keys, _OTHER_WORD + 1)}
        self._key_of, self._encode = key_of, CachedEncoder(self._symbols_of)
        children: dict[int, int] = {}
        last_nodes = []
        for phrase in phrases:
            node = _ROOT
            for key in phrase:
                node = children.setdefault(node << 32 | self._symbols[key], len(children) + 1)
            last_nodes.append(node)
        self._edges = np.array(sorted(children), np.int64)
        self._children = np.array([children[edge] for edge in self._edges.tolist()], np.int64)
        self._ends_phrase = np.isin(np.arange(len(children) + 1), last_nodes)

    def drop_from(self, pieces: Pieces) -> Pieces:
        """Leave out the words of each phrase that stands within a line."""
        text, starts, ends = pieces.spans
        symbols = np.append(self._encode(pieces).values, _OTHER_WORD)
        newlines = np.flatnonzero(text == ord("\n"))
        is_kept = np.ones(len(starts), np.bool_)
        firsts = np.flatnonzero(symbols != _OTHER_WORD)
        nodes, length = np.full(len(firsts), _ROOT, np.int64), 0
        while len(firsts):
            goes_on, nodes = self._step(nodes, symbols[firsts + length])
            firsts, length = firsts[goes_on], length + 1
            found = firsts[self._ends_phrase[nodes]]
            found = found[newlines.searchsorted(starts[found]) == newlines.searchsorted(starts[found + length - 1])]
            is_kept[found[:, None] + np.arange(length)] = False
        return Pieces(Spans(text, starts[is_kept], ends[is_kept]), offsets_of(is_kept)[pieces.offsets])

    def _step(self, nodes: Array, symbols: Array) -> tuple[Array, Array]:
        """Which of the nodes have a child for their symbol, and those children."""
        edges = nodes << 32 | symbols
        places = self._edges.searchsorted(edges).clip(max=len(self._edges) - 1)
        has_child = self._edges[places] == edges
        return has_child, self._children[places[has_child]]

    def _symbols_of(self, words: Ragged) -> Ragged:
        symbols = [self._symbols.get(self._key_of(as_text(word)), _OTHER_WORD) for word in words.to_bytes()]
        return Ragged(np.array(symbols, np.int32), np.arange(words.size + 1))
