"""The words inside a token, such as `de` and `le` in `du`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from workings.core.stored import Stored
from workings.treebank.attributes import normal

_FEWEST_STEMS, _LONGEST_AFFIX = 2, 8


class Analysis(NamedTuple):
    """A treebank may write the words as a multiword token, or as tokens with no space between."""

    words: list[str]
    is_multiword: bool


@dataclass(frozen=True)
class Contractions:
    """A key is a token in lower case, or one with a space for the rest of the token: ` 's`, `l' `."""

    analyses: Mapping[str, Analysis]

    @classmethod
    def learn(cls, tokens: Iterable[tuple[str, Analysis]]) -> "Contractions":
        counts = Counter((_key(token), tuple(map(_key, found.words)), found.is_multiword) for token, found in tokens)
        affixes: Counter[tuple[str, tuple[str, ...], bool]] = Counter()
        for token, words, is_multiword in counts:
            if token.startswith(words[0]) and len(words[0]) > 2:
                affixes[" " + token[len(words[0]) :], (" ", *words[1:]), is_multiword] += 1
            if token.endswith(words[-1]) and len(words[-1]) > 2:
                affixes[token[: -len(words[-1])] + " ", (*words[:-1], " "), is_multiword] += 1
        counts += {affix: count for affix, count in affixes.items() if count >= _FEWEST_STEMS}
        return cls({key: Analysis(list(words), flag) for (key, words, flag), _ in reversed(counts.most_common())})

    def analyse(self, token: str) -> Analysis | None:
        key = _key(token)
        if found := self.analyses.get(key):
            return _as_written(token, found)
        for length in range(min(_LONGEST_AFFIX, len(key) - 1), 0, -1):
            for affix, stem in ((" " + key[-length:], token[:-length]), (key[:length] + " ", token[length:])):
                if (found := self.analyses.get(affix)) and stem.strip(" ") == stem != "":
                    words = [stem if word == " " else word for word in found.words]
                    return _as_written(token, found._replace(words=words))
        return None

    def pack(self) -> Stored:
        return Stored().add_rows("analyses", sorted(self.analyses.items()))

    @classmethod
    def unpack(cls, stored: Stored) -> "Contractions":
        analyses = {key: Analysis(*found) for key, found in stored.rows("analyses", tuple[str, tuple[list[str], bool]])}
        stored.require(all(analysis.words for analysis in analyses.values()), "analyses", "has one without words")
        return cls(analyses)


def _key(token: str) -> str:
    return normal(token).lower()


def _as_written(token: str, analysis: Analysis) -> Analysis:
    """With the token's own letters where the words are parts of it, and otherwise its capital."""
    if _key("".join(analysis.words)) != _key(token) or len("".join(analysis.words)) != len(token):
        first, *rest = analysis.words
        return Analysis([first[:1].title() + first[1:] if token[:1].isupper() else first, *rest], True)
    words = []
    for word in analysis.words:
        words.append(token[: len(word)])
        token = token[len(word) :]
    return analysis._replace(words=words)
