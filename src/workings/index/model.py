"""The public class of indexes."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self, Unpack, overload

from workings.core.model import Card, Model
from workings.core.options import settings_from
from workings.core.stored import Stored
from workings.documents.corpus import Data
from workings.explain.working import Working
from workings.index import concordance, counting, search_working, training
from workings.index.concordance import Concordance
from workings.index.contents import Contents
from workings.index.finding import Matcher, matcher_of
from workings.index.measuring import Measuring
from workings.index.search_settings import MatchingOptions, SearchOptions
from workings.index.settings import TrainingOptions


class Index(Measuring, Model):
    """A corpus's text, sorted so that any phrase is found at once, with the file and line of each document.

    Make one with `train`, or open one with `workings.load`.

    Examples
    --------
    >>> wk.Index.train(["the cat sat", "the dog sat"]).count("the * sat")
    2
    """

    kind = "index"

    def __init__(self, contents: Contents, card: Card) -> None:
        self.contents, self.card = contents, card

    @classmethod
    def train(cls, data: Data, **options: Unpack[TrainingOptions]) -> Self:
        """Index a corpus. The index holds the text itself.

        Parameters
        ----------
        data
            Files, or an iterable of texts.

        Examples
        --------
        >>> wk.Index.train(["the cat sat", "the dog sat"]).sizes()["tokens"]
        6
        """
        return cls(*training.train(data, options))

    @overload
    def count(self, phrase: str | Sequence[int], **options: Unpack[MatchingOptions]) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def count(
        self, phrase: Iterable[str] | Iterable[Sequence[int]], **options: Unpack[MatchingOptions]
    ) -> list[int]: ...
    def count(self, phrase: Iterable[Any], **options: Unpack[MatchingOptions]) -> int | list[int]:
        """Count the hits of a phrase, or of each of many, as `search` does.

        Parameters
        ----------
        phrase
            As for `search`, or a list of such. Over subword tokens it may also be the tokeniser's ids, which are
            counted just as they stand; many rows of those, as lists or a matrix, are the fastest to count.

        Examples
        --------
        >>> index = wk.Index.train(["the cat sat", "the dog sat"])
        >>> index.count("the * sat"), index.count(["the", "the cat", "cat the"])
        (2, [2, 1, 0])
        """
        return counting.count(self.contents, self._matcher, phrase, settings_from(MatchingOptions, options).ignore_case)

    def search(self, phrase: str, **options: Unpack[SearchOptions]) -> Concordance:
        r"""Give the count of a phrase, its spread over the corpus, and its lines as they were written.

        Parameters
        ----------
        phrase
            It is split and normalised as the text was. `*` is any word, `walk*` any that starts so, and `\*` a star.
            Over CoNLL-U, a word can also be given like `[lemma=walk & upos=VERB]`.

        Examples
        --------
        >>> hits = wk.Index.train(["We walked home.", "They walk to work."]).search("walk*", sort="left")
        >>> hits.count, hits.lines[0].left, hits.lines[0].match
        (2, 'They ', 'walk')
        """
        return concordance.search(self.contents, self._matcher, phrase, options)

    def explain(self, phrase: str, **options: Unpack[MatchingOptions]) -> Working:
        """Show how each word narrows a phrase's hits, and work out its rate and dispersion.

        Parameters
        ----------
        phrase
            As for `search`.

        Examples
        --------
        >>> wk.Index.train(["the cat sat", "the dog sat"]).explain("the cat").result.count
        1
        """
        ignore_case = settings_from(MatchingOptions, options).ignore_case
        return search_working.explain(self.contents, self._matcher, phrase, ignore_case)

    @cached_property
    def _matcher(self) -> Matcher:
        return matcher_of(self.contents)

    def sizes(self) -> dict[str, Any]:
        contents = self.contents
        return {"tokens": contents.tokens, "types": contents.vocabulary.lexicon.size, "shards": len(contents.shards)}

    def pack(self) -> Stored:
        return self.contents.pack()

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        return cls(Contents.unpack(stored), card)
