"""The options of a review."""

from dataclasses import replace
from typing import Annotated, TypedDict

from workings.classifier.settings import LABEL_FIELD, MULTI_LABEL
from workings.core import common_options as common
from workings.core.options import UNBOUNDED, Option
from workings.documents.settings import Streaming


class ReviewingOptions(TypedDict, total=False):
    top: Annotated[
        int | None,
        Option(
            "How many rows to list. By default, all that the models would label otherwise or cannot judge, and all "
            "whose text also has another label.",
            range=(1, UNBOUNDED),
        ),
    ]
    label_field: Annotated[str | None, LABEL_FIELD]
    multi_label: Annotated[bool | None, MULTI_LABEL]
    seed: Annotated[int, replace(common.SEED, help="Decides the folds.")]
    threads: Annotated[int | None, common.THREADS]


class ReviewOptions(ReviewingOptions, Streaming, total=False):
    pass
