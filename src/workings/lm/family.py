"""Language models, as the rest of the package knows them."""

import re
from pathlib import Path

from workings.core.families import Caption, Family, ForeignFormat, InBuild, StreamingCommand
from workings.core.output_kinds import ARPA_BANNER, SCORES
from workings.lm.formats import irstlm


def _is_arpa(opening: bytes, _: Path) -> bool:
    if irstlm.recognizes(opening):  # the reader says what it is
        return True
    return ARPA_BANNER in opening or re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]*\\data\\\s+ngram\s", opening) is not None


def _is_kenlm_binary(opening: bytes, _: Path) -> bool:
    return opening.startswith(b"mmap lm http://kheafield.com/code")


FAMILY = Family(
    kind="lm",
    place=20,
    summary="Language models: n-grams and Transformers.",
    model="workings.lm.model:NgramModel",
    commands="workings.cli.lm:app",
    variants={
        "causal-lm": "workings.neural.causal:CausalModel",
        "masked-lm": "workings.neural.masked:MaskedModel",
        "kenlm": "workings.lm.formats.kenlm.model:KenlmModel",
    },
    algorithm_tables=("workings.lm.settings:ESTIMATORS", "workings.lm.settings:NETWORKS"),
    public_names={
        "KenlmModel": "workings.lm.formats.kenlm.model",
        "LanguageModel": "workings.lm.language_model",
        "NgramModel": "workings.lm.model",
        "count_table": "workings.lm.count_table",
    },
    foreign_formats=(
        ForeignFormat("workings.lm.formats.kenlm.model:KenlmModel._open", recognizes=_is_kenlm_binary),
        ForeignFormat("workings.lm.model:NgramModel.from_arpa", suffixes=(".arpa",), recognizes=_is_arpa),
    ),
    network_reader="workings.neural.causal:from_hub",
    streaming={
        "score": StreamingCommand("workings.lm.streaming:score", suffix=".tsv", output_kind=SCORES),
        "filter": StreamingCommand("workings.documents.streaming:sift", model_options=("against",)),
    },
    build=InBuild("workings.lm.building:LanguageModelPart"),
    exhibit="workings.lm.exhibit:LanguageModelExhibit",
    caption=Caption(
        "Language model", "How surprising each token is, after those before it. A lower perplexity is less surprise."
    ),
)
