"""What the commands that answer each document share: where the answers go, and what is said of them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings.cli.console import print_block, print_facts
from workings.cli.options import General
from workings.core.errors import UsageError
from workings.core.files import check_output, format_suffix
from workings.core.output_kinds import CONLLU, JSON_SUFFIXES, SCORES, TREES
from workings.core.progress import log

if TYPE_CHECKING:
    from workings.core.model import Model
    from workings.documents.corpus import Corpus

# These answers are no copies of the documents, so not every text or table is of their kind.
_OWN_KINDS = {
    ("lm", "score"): SCORES,
    ("tagger", "predict"): CONLLU,
    ("parser", "predict"): CONLLU,
    ("grammar", "predict"): TREES,
}


def answer(
    command: str,
    kind: str,
    name: str,
    load: Callable[[str], "Model"],
    corpus: "Corpus",
    output: str | None,
    scheduler: str | None,
    general: General,
    *,
    is_changed: bool = False,
    other_inputs: Sequence[str] = (),
    **options: Any,
) -> None:
    """A model that `is_changed` by `load` cannot be opened from its name by a worker."""
    from workings.pipeline.shards import COMMANDS, run_shards

    options |= {} if command == "filter" else {"json": general.json or format_suffix(output or "") in JSON_SUFFIXES}
    if output and (output.endswith(("/", os.sep)) or Path(output).is_dir() or (scheduler and not Path(output).suffix)):
        model = load(name) if is_changed else name
        result = run_shards(command, model, corpus, output, kind=kind, scheduler=scheduler, **options)
    elif scheduler:
        raise UsageError("a cluster writes a file for each input", "Name a folder that all machines share: -o FOLDER/.")
    else:
        for target in filter(None, (output, options.get("rejected"))):
            check_output(target, [*corpus.files, name, *other_inputs], _OWN_KINDS.get((kind, command)))
        result = COMMANDS[command][kind][0](load(name), corpus, output or print_block, **options)
    if result and output and (general.json or not general.quiet):
        print_facts(result, general)
    elif result and command == "filter":
        log.info("Kept %s documents, and rejected %s.", f"{result['kept']:,}", f"{result['rejected']:,}")
