"""The options of training a speller."""

from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import SEED, THREADS
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import Reading
from workings.speller.keyboards import LAYOUTS

if TYPE_CHECKING:
    from workings.documents.word_lists import Groups
    from workings.speller.dictionaries import DictionarySource


class SlipOptions(TypedDict, total=False):
    """For a speller with or without a corpus."""

    errors: Annotated[
        "Groups | None",
        Option(
            "Pairs (wrong, right) of words or of sentences, or a file or data frame of them. They teach the likely "
            "slips.",
            flag=Flag(is_repeated=True),
        ),
    ]
    keyboard: Annotated[
        str, Option("Its neighbouring keys are taken for each other more often.", default="qwerty", choices=LAYOUTS)
    ]
    threads: Annotated[int | None, THREADS]


class Options(SlipOptions, total=False):
    dictionary: Annotated[
        "DictionarySource | None",
        Option(
            "More words that are right: a list, with or without counts, or Hunspell's .dic.",
            flag=Flag(is_repeated=True),
        ),
    ]
    min_count: Annotated[
        int | None,
        Option(
            "How often a word must occur to be a correction. By default 2, or 1 under 500,000 tokens.",
            range=(1, UNBOUNDED),
        ),
    ]
    seed: Annotated[int, SEED]


class TrainingOptions(Options, Reading, total=False):
    pass
