"""The options of building an index."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from workings.core import common_options as common
from workings.core.options import Option
from workings.documents.settings import Reading

if TYPE_CHECKING:
    from workings.tokenizer.lexicon import UnitsChoice


class Options(TypedDict, total=False):
    tokenizer: Annotated[
        "UnitsChoice | None",
        replace(common.TOKENIZER, help=f"{common.TOKENIZER.help} By default, CoNLL-U keeps its own tokens."),
    ]
    lowercase: Annotated[
        bool | None,
        replace(common.LOWERCASE, help="Compare words in lower case. Passages are still shown as they were written."),
    ]
    label_field: Annotated[
        str | None,
        Option(
            "The field that holds a record's label, or the level of the folders that are labels. By default it is "
            "found, if there is one."
        ),
    ]
    seed: Annotated[int, common.SAMPLE_SEED]
    threads: Annotated[int | None, common.THREADS]
    scheduler: Annotated[Any, common.SCHEDULER]


class TrainingOptions(Options, Reading, total=False):
    pass
