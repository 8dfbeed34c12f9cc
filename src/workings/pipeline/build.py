"""The main job: a corpus in; a tokeniser, a language model, word vectors, a speller and a report out."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from workings.building.part import Materials
from workings.core.arguments import checks_arguments
from workings.core.errors import NothingToLearnError, require_choice
from workings.core.families import families, kinds_built_from_text
from workings.core.files import PathLike, check_output, exporting, together
from workings.core.jobs import thread_count
from workings.core.model import Model
from workings.core.modelfile import model_file_kind
from workings.core.options import picked, settings_from, settled
from workings.core.output_kinds import PAGE
from workings.core.progress import log, progress
from workings.documents.corpus import Corpus, Data, Reading
from workings.pipeline import forecast
from workings.pipeline.built import Build, part_of
from workings.pipeline.compiling_ahead import CompilingAhead
from workings.pipeline.materials import gather_materials
from workings.pipeline.report import write_report
from workings.pipeline.settings import BuildOptions, PartOptions, SourceOptions
from workings.words.splitting import Words

FROM_TEXT = kinds_built_from_text()


@checks_arguments
def build(data: Data, output: PathLike, **options: Unpack[BuildOptions]) -> Build:
    """Train on all but a held-out part of a corpus, judge on that part, and write the models and report.html.

    Parameters
    ----------
    data
        A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
    output
        The folder to write into.
    """
    asked = settings_from(BuildOptions, options)
    settings = settled(PartOptions, options)
    sources = settled(SourceOptions, options)
    from_text = _chosen_kinds(FROM_TEXT if asked.only is None else asked.only)
    from_annotated = _kinds_with_a_source(sources)
    indexes = ["index"] if asked.index else []
    kinds = [*from_text, *from_annotated, *indexes]
    for kind in (*FROM_TEXT, *from_annotated):
        part_of(kind).check(settings)
    Words(language=asked.language)  # refuses an unknown one before any work is done
    corpus = Corpus.of(data, **picked(Reading, options))
    built = Build(Path(output).expanduser())
    _check_outputs(built, kinds, corpus, sources)

    threads = thread_count(asked.threads)
    later_kinds = [*from_text, *indexes] if from_annotated else kinds[1:]
    with CompilingAhead(later_kinds, threads):
        # The annotated files come first, so that a fault in one shows before the long part has begun.
        annotated = _read_annotated(from_annotated, sources, corpus, settings)
        materials = gather_materials(
            corpus, annotated, settings, seed=asked.seed, threads=threads, has_index=asked.index
        )
        log.info(forecast.notice(materials, [part_of(kind).cost(materials) for kind in kinds]))
        built.models = _train(from_text, list(from_annotated), materials)
        built.models |= {kind: materials.model(kind) for kind in indexes}
        if materials.held_out.documents:
            for kind, made in built.models.items():
                part_of(kind).judge(made, materials)
        report = write_report(built, materials, excerpts=asked.excerpts)
    _save(built, report)
    return built


def _chosen_kinds(only: str | Iterable[str]) -> list[str]:
    chosen = [name.strip() for names in ([only] if isinstance(only, str) else only) for name in names.split(",")]
    for name in chosen or [""]:
        require_choice("model", name, FROM_TEXT)
    return [kind for kind in FROM_TEXT if kind in chosen]


def _kinds_with_a_source(sources: Mapping[str, Any]) -> dict[str, str]:
    """The name of the source of each family whose annotated data was given."""
    declared = {kind: family.build.source for kind, family in families().items() if family.build}
    return {kind: source for kind, source in declared.items() if source and sources[source] is not None}


def _check_outputs(built: Build, kinds: Sequence[str], corpus: Corpus, sources: Mapping[str, Any]) -> None:
    inputs = [*corpus.files, *(source for source in sources.values() if isinstance(source, str | Path))]
    check_output(built.report, inputs, PAGE)
    for kind in kinds:
        check_output(built.path(kind), inputs, model_file_kind(kind))


def _read_annotated(
    source_of: Mapping[str, str], sources: Mapping[str, Any], corpus: Corpus, settings: Mapping[str, Any]
) -> dict[str, Any]:
    """Each source is read once, though several kinds may learn from it."""
    annotated: dict[str, Any] = {}
    for kind, source in source_of.items():
        if source not in annotated:
            annotated[source] = part_of(kind).read(sources[source], corpus, settings)
    return annotated


def _train(from_text: Sequence[str], from_annotated: Sequence[str], materials: Materials) -> dict[str, Model]:
    """A corpus that is too small for one family still gives the others."""
    trained = {kind: materials.model(kind) for kind in from_annotated}
    for kind in from_text:
        try:
            trained[kind] = materials.model(kind)
        except NothingToLearnError as error:
            if not trained:
                raise
            log.warning("%s.wk is left out: %s.", kind, error.cause)
    return {kind: trained[kind] for kind in (*from_text, *from_annotated) if trained.get(kind) is not None}


def _save(built: Build, report: str) -> None:
    with progress("Saving"), together():
        for kind, model in built.models.items():
            model.save(built.path(kind))
        with exporting(built.report, PAGE) as file:
            file.write(report.encode())
