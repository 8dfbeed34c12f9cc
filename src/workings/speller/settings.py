"""The options of training and using a speller, and of the edit distance."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import SEED, THREADS
from workings.core.exact import Number
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import ENCODING, Reading
from workings.speller.keyboards import LAYOUTS
from workings.words.settings import LANGUAGE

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
    language: Annotated[str | None, LANGUAGE]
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


class CorrectionOptions(TypedDict, total=False):
    threshold: Annotated[
        float, Option("A word changes if the chance that it is wrong is over this.", default=0.5, range=(0, 1))
    ]


class BatchOptions(CorrectionOptions, total=False):
    threads: Annotated[int | None, THREADS]


class CorpusOptions(BatchOptions, Reading, total=False):
    pass


class EvaluationOptions(BatchOptions, total=False):
    encoding: Annotated[str, ENCODING]


def _typed_costs(entries: list[str]) -> dict[tuple[str, ...], str]:
    pairs = (entry.rpartition("=") for entry in entries)
    return {tuple(edit.split(":", 1)): cost for edit, _, cost in pairs}


class DistanceOptions(TypedDict, total=False):
    insert: Annotated[Number, Option("The cost of an insertion.", default=1)]
    delete: Annotated[Number, Option("The cost of a deletion.", default=1)]
    substitute: Annotated[Number, Option("The cost of a substitution.", default=1)]
    costs: Annotated[
        Mapping[tuple[str, str], Number] | None,
        Option(
            "Exceptions, by the character before and the one after. One of the two is empty for an insertion or a "
            "deletion. A substitution holds both ways unless both are given.",
            flag=Flag(
                name="--cost",
                is_repeated=True,
                parse=_typed_costs,
                example="d:s=0.5 changes, :e=2 inserts, e:=2 deletes",
            ),
        ),
    ]
    keyboard: Annotated[str | None, Option("Substituting a neighbouring key costs half.", choices=LAYOUTS)]
    transpositions: Annotated[
        str,
        Option(
            "`restricted` (optimal string alignment) edits no character twice, and `full` is Damerau's.",
            default="none",
            choices=("none", "restricted", "full"),
            noun="kind of transpositions",
        ),
    ]
    transpose: Annotated[Number, Option("The cost of a transposition.", default=1)]
