"""The options of collocates, keywords and overlap."""

from typing import Annotated, TypedDict

from workings.core.common_options import THREADS
from workings.core.options import UNBOUNDED, Option
from workings.documents.settings import FilterOptions, Reading

_WIDEST_WINDOW = (0, 1_000_000)
_MATCH_LENGTHS = (1, 10_000)


class _ListOptions(TypedDict, total=False):
    top: Annotated[int, Option("How many to list. 0 lists all.", default=20, range=(0, UNBOUNDED))]
    by: Annotated[
        str, Option("What is counted. Lemmas need an index of CoNLL-U.", default="word", choices=("word", "lemma"))
    ]
    keep_case: Annotated[bool, Option("Count `The` and `the` as two words.", default=False)]
    punctuation: Annotated[bool, Option("List punctuation and symbols too.", default=False)]


class CollocateOptions(_ListOptions, total=False):
    measure: Annotated[
        str,
        Option(
            "What to rank by.",
            default="log-likelihood",
            choices=("log-likelihood", "logdice", "pmi"),
            other_names={"ll": "log-likelihood", "log-dice": "logdice", "mi": "pmi"},
        ),
    ]
    window: Annotated[int, Option("The tokens on each side, within the line.", default=5, range=_WIDEST_WINDOW)]
    left: Annotated[int | None, Option("The tokens on the left, in place of `window`.", range=_WIDEST_WINDOW)]
    right: Annotated[int | None, Option("The tokens on the right, in place of `window`.", range=_WIDEST_WINDOW)]
    min_count: Annotated[
        int | None,
        Option(
            "The least count in the windows. By default a tenth of the node's count, but from 2 to 5.",
            range=(1, UNBOUNDED),
        ),
    ]


class KeywordOptions(_ListOptions, total=False):
    direction: Annotated[
        str,
        Option(
            "List the words that are more frequent than in the other corpus, less frequent, or both.",
            default="more",
            choices=("more", "less", "both"),
        ),
    ]
    min_count: Annotated[
        int, Option("The least count in the corpus that favours the word.", default=2, range=(1, UNBOUNDED))
    ]
    threads: Annotated[int | None, THREADS]


class CorpusKeywordOptions(KeywordOptions, Reading, total=False):
    pass


class MatchOptions(TypedDict, total=False):
    long: Annotated[int, Option("A match of this many words is long.", default=13, range=_MATCH_LENGTHS)]
    whole: Annotated[
        int,
        Option(
            "So is a match of this many words that is a whole document, of either side.",
            default=5,
            range=_MATCH_LENGTHS,
        ),
    ]


class OverlapOptions(MatchOptions, FilterOptions, total=False):
    by: Annotated[
        str,
        Option(
            "What the bounds are on: the share that long matches cover, or the words of the longest match.",
            default="overlap",
            choices=("overlap", "longest-match"),
        ),
    ]


class CorpusOverlapOptions(OverlapOptions, Reading, total=False):
    pass
