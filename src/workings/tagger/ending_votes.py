"""Known words vote on how to edit the end of a new one. Those that share more of its last letters count for more."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.tagger.contexts import ContextTrie, Path, Paths, Tally, follow, letters_of
from workings.tagger.edit_scripts import Script

_LONGEST_ENDING, _SCRIPTS_TRIED, _LEAST_WEIGHT = 6, 10, 1e-3
_DOUBT = 4  # for how many words each script of a context leaves a vote to the wider contexts

# A script's number, its score, and the length of the longest ending that the word shares with one that voted for it.
Vote = tuple[int, float, int]


class _Seen(NamedTuple):
    """Context c has the scripts and counts from offsets[c] on. A script fits only a word with its one of `endings`."""

    offsets: Array
    scripts: Array
    counts: Array
    endings: Ragged


class _Votes(NamedTuple):
    """An array for each field of a Vote, and how many votes each word has."""

    scripts: Array
    scores: Array
    shared: Array
    counts: Array


class EndingVotes:
    """Words come in lower case. Each is in a narrow and a wide group, which are numbers below `group_count`."""

    def __init__(self, words: Sequence[str], groups: Array, scripts: Sequence[Script], group_count: int) -> None:
        numbers = {script: number for number, script in enumerate(dict.fromkeys(scripts))}
        self.scripts = list(numbers)
        letters = letters_of(words)
        self._trie = ContextTrie(_paths(letters, groups), group_count, _LONGEST_ENDING)
        contexts = self._contexts(letters, groups).reshape(len(words), 2 * (_LONGEST_ENDING + 1))
        tally = Tally.of(contexts, np.array([numbers[script] for script in scripts], int)).commonest(_SCRIPTS_TRIED)
        offsets = np.searchsorted(tally.contexts, np.arange(self._trie.size + 1))
        # Whether another respelling fits cannot be told from the word in lower case.
        endings = letters_of([script.end.old if script.respelling == "lower" else "" for script in self.scripts])
        self._seen = _Seen(offsets, tally.outcomes, tally.counts, endings)

    def votes(self, words: Sequence[str], groups: Array) -> Iterator[list[Vote]]:
        """For each word, in the order in which they were cast. Most scripts that cannot fit it are left out."""
        letters = letters_of(words)
        contexts = np.empty((2, _LONGEST_ENDING + 1), np.int32)
        room = len(words) * min(len(self.scripts), 2 * (_LONGEST_ENDING + 1) * _SCRIPTS_TRIED)
        found = _Votes(np.empty(room, np.int32), np.empty(room), np.empty(room, np.int32), np.empty(len(words), int))
        size = _vote(self._trie.children, self._seen, letters, groups, contexts, found)
        votes = zip(
            found.scripts[:size].tolist(), found.scores[:size].tolist(), found.shared[:size].tolist(), strict=True
        )
        return (list(islice(votes, count)) for count in found.counts.tolist())

    def majority(self, ending: str, group: int) -> Script | None:
        """The script of most known words of a group that have this ending."""
        context = self._contexts(letters_of([ending]), np.array([[group, group]]))[0, 0, len(ending)]
        first, end = self._seen.offsets[context : context + 2]
        counts = self._seen.counts[first:end]
        return self.scripts[self._seen.scripts[first]] if len(counts) and 2 * counts[0] > counts.sum() else None

    def _contexts(self, words: Ragged, groups: Array) -> Array:
        """By word, group and length of ending."""
        return self._trie.find(_paths(words, groups)).reshape(words.size, 2, _LONGEST_ENDING + 1)


def _paths(words: Ragged, groups: Array) -> Paths:
    paths = Paths.of_endings(words, groups.ravel())
    return paths._replace(firsts=paths.firsts.repeat(2), lengths=paths.lengths.repeat(2))


@kernel
def _vote(children: Array, seen: _Seen, words: Ragged, groups: Array, contexts: Array, votes: _Votes) -> int:
    """Fill in the votes on each word, and give how many there are in all. `contexts` is room for those of one word.

    The more scripts a context has, the more it leaves to the wider ones, as in Witten-Bell smoothing.
    """
    size = 0
    for w in range(len(groups)):
        word = words.values[words.offsets[w] : words.offsets[w + 1]]
        for group in range(2):
            follow(children, Path(word, groups[w, group], len(word) - 1, len(word), signed(-1)), contexts[group])
        first_vote = size
        weight = 1.0
        for length in range(_LONGEST_ENDING, -1, -1):
            for group in range(2):
                context = contexts[group, length]
                first, end = seen.offsets[context], seen.offsets[context + 1]
                if weight <= _LEAST_WEIGHT or first == end:
                    continue
                total = reserve = _DOUBT * (end - first)
                for at in range(first, end):
                    total += seen.counts[at]
                for at in range(first, end):
                    script = seen.scripts[at]
                    if _ends_with(word, seen.endings, script):
                        vote = script, weight * seen.counts[at] / total, length
                        size = _add_vote(votes, first_vote, size, vote)
                weight *= reserve / total
        votes.counts[w] = size - first_vote
    return size


@kernel
def _ends_with(word: Array, endings: Ragged, number: int) -> bool:
    """Whether a word has that one of the endings."""
    first, end = endings.offsets[number], endings.offsets[number + 1]
    if end - first > len(word):
        return False
    differences = 0
    for at in range(first, end):
        differences += endings.values[unsigned(at)] != word[unsigned(len(word) - end + at)]
    return differences == 0


@kernel
def _add_vote(votes: _Votes, first: int, size: int, vote: Vote) -> int:
    """Add a score to that of its script among the votes from `first` on, or else at their end. Gives the new size."""
    script, score, shared = vote
    for at in range(first, size):
        if votes.scripts[at] == script:
            votes.scores[at] += score
            return size
    votes.scripts[size] = script
    votes.scores[size] = score
    votes.shared[size] = shared
    return size + 1
