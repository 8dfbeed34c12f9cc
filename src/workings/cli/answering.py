"""What the commands that answer each document share: where the answers go, and what is said of them."""

import os
import pkgutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings.cli.console import print_block, print_facts
from workings.cli.options import General
from workings.core.errors import UsageError
from workings.core.families import families
from workings.core.files import check_output, format_suffix
from workings.core.output_kinds import JSON_SUFFIXES
from workings.core.progress import log

if TYPE_CHECKING:
    from workings.core.model import Model
    from workings.documents.corpus import Corpus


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
    options |= {} if command == "filter" else {"json": general.json or format_suffix(output or "") in JSON_SUFFIXES}
    if output and (output.endswith(("/", os.sep)) or Path(output).is_dir() or (scheduler and not Path(output).suffix)):
        from workings.pipeline.shards import run_shards

        model = load(name) if is_changed else name
        result = run_shards(command, model, corpus, output, kind=kind, scheduler=scheduler, **options)
    elif scheduler:
        raise UsageError("a cluster writes a file for each input", "Name a folder that all machines share: -o FOLDER/.")
    else:
        declared = families()[kind].streaming[command]
        for target in filter(None, (output, options.get("rejected"))):
            check_output(target, [*corpus.files, name, *other_inputs], declared.output_kind)
        result = pkgutil.resolve_name(declared.function)(load(name), corpus, output or print_block, **options)
    if result and output and (general.json or not general.quiet):
        print_facts(result, general)
    elif result and command == "filter":
        log.info("Kept %s documents, and rejected %s.", f"{result['kept']:,}", f"{result['rejected']:,}")
