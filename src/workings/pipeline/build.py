"""The main job: a corpus in; a tokeniser, a language model, word vectors, a speller and a report out."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from workings.classifier.model import Classifier
from workings.core.arguments import checks_arguments
from workings.core.errors import NothingToLearnError, require_choice, require_range
from workings.core.files import PathLike, check_output, exporting, together
from workings.core.jobs import thread_count
from workings.core.modelfile import model_file_kind
from workings.core.options import checked
from workings.core.output_kinds import PAGE
from workings.core.progress import log, progress
from workings.documents.chunk import as_bytes
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.formats.conllu import Treebank, read_treebank
from workings.documents.holdout import SHARE, canonical, hold_out
from workings.documents.labelled import LabelledData, read_labelled
from workings.documents.training import TrainingText
from workings.documents.treebank import BLANK
from workings.grammar.formats.brackets import Trees, read_trees
from workings.grammar.model import Grammar
from workings.grammar.tree import Tree
from workings.lm.model import NgramModel
from workings.lm.settings import MAX_ORDER
from workings.parser.model import Parser
from workings.pipeline import forecast
from workings.pipeline.built import FROM_TEXT, Build
from workings.pipeline.report import write_report
from workings.speller.model import Speller
from workings.tagger.model import Tagger
from workings.tokenizer.model import Tokenizer
from workings.vectors.model import Vectors
from workings.vectors.settings import AlgorithmOptions

_FEWEST_TREES_TO_HOLD_OUT, _MOST_TREES_HELD_OUT = 100, 300


@checks_arguments
def build(
    data: Data,
    output: PathLike,
    *,
    only: str | Iterable[str] = FROM_TEXT,
    treebank: Treebank | None = None,
    trees: Trees | None = None,
    labels: LabelledData | None = None,
    label_field: str | None = None,
    excerpts: bool = True,
    vocab_size: int | None = None,
    order: int | None = None,
    dim: int | None = None,
    epochs: int | None = None,
    min_count: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Build:
    """Train on all but a held-out part of a corpus, judge on that part, and write the models and report.html.

    Parameters
    ----------
    data
        A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
    output
        The folder to write into.
    only
        Which of `tokenizer`, `lm`, `vectors` and `speller` to train: a list, or names parted by commas.
    treebank
        CoNLL-U, as for `read_treebank`. It adds a tagger, and a parser if it has heads.
    trees
        Brackets, as for `read_trees`. They add a grammar.
    labels, label_field
        Labelled texts and the field of their label, as for `read_labelled`. They add a classifier.
    excerpts
        Let the report quote the corpus.
    vocab_size
        The tokeniser's, at least 256. By default it is fitted to the corpus, as are the next four.
    order
        The language model's.
    dim, epochs, min_count
        The vectors'.
    seed
        Decides the held-out part, and seeds the training.
    threads
        All cores by default.
    **reading
        The options of `Corpus`, such as `unit`, `text_field` and `encoding`.
    """
    wanted = [name.strip() for names in ([only] if isinstance(only, str) else only) for name in names.split(",")]
    for name in wanted or [""]:
        require_choice("model", name, FROM_TEXT)
    require_range(256, vocab_size=vocab_size)
    require_range(1, MAX_ORDER, order=order)
    require_range(1, min_count=min_count)
    checked(AlgorithmOptions, {"dim": dim, "epochs": epochs})
    corpus, built, threads = Corpus.of(data, **reading), Build(Path(output).expanduser()), thread_count(threads)
    annotated = {"tagger": treebank, "parser": treebank, "grammar": trees, "classifier": labels}
    inputs = [*corpus.files, *(source for source in annotated.values() if isinstance(source, str | Path))]
    check_output(built.report, inputs, PAGE)
    for name in (*wanted, *(name for name, source in annotated.items() if source is not None)):
        check_output(built.path(name), inputs, model_file_kind(name))

    # The annotated files come first, so that a fault in one shows before the long part has begun.
    sentences = None if treebank is None else read_treebank(treebank, corpus.encoding, corpus.on_error)
    bracketed = None if trees is None else read_trees(trees, corpus.encoding)
    labelled = None if labels is None else read_labelled(labels, None, label_field, encoding=corpus.encoding)
    training, held_out = hold_out(TrainingText(corpus, "Reading", seed=seed), seed)
    costs = forecast.costs_of_text(training.bytes, order, dim, epochs)
    costs = {name: costs[name] for name in wanted} | forecast.costs_of_annotated(sentences, bracketed, labelled)
    log.info(forecast.notice(training, held_out, costs, threads))
    general: dict[str, Any] = {"seed": seed, "threads": threads}
    if labelled:
        built.classifier = Classifier.train(*labelled, **general)
    if sentences and any(BLANK not in sentence["head"] for sentence in sentences):
        built.parser = Parser.train(sentences, **general)
        built.tagger = built.parser.tagger
    elif sentences:
        built.tagger = Tagger.train(sentences, **general)
    if bracketed:
        built.grammar = _judged_grammar(bracketed, **general)
    if "tokenizer" in wanted or "lm" in wanted:
        tokenizer = Tokenizer.train(training, vocab_size=vocab_size, threads=threads)
        built.tokenizer = tokenizer if "tokenizer" in wanted else None
    if "lm" in wanted:
        built.lm = NgramModel.train(training, order=order, tokenizer=tokenizer, threads=threads)
    needing_words: dict[str, Any] = {
        "vectors": partial(Vectors.train, dim=dim, epochs=epochs, min_count=min_count),
        "speller": Speller.train,
    }
    for name in (name for name in needing_words if name in wanted):
        try:
            setattr(built, name, needing_words[name](training, **general))
        except NothingToLearnError as error:
            if not built.models:
                raise
            log.warning("%s is left out: %s.", built.path(name).name, error.cause)
    for model in (built.tokenizer, built.lm):
        if model and held_out.documents:
            model.card.scores |= model.evaluate(held_out, threads=threads)

    page = write_report(built, training, held_out, excerpts=excerpts, threads=threads)
    with progress("Saving"), together():
        for name, made in built.models.items():
            made.save(built.path(name))
        with exporting(built.report, PAGE) as file:
            file.write(page.encode())
    return built


def _judged_grammar(trees: Sequence[Tree], seed: int, threads: int) -> Grammar:
    """All trees of one sentence fall on one side."""
    sentences = [canonical(as_bytes(" ".join(tree.words))) for tree in trees]
    distinct = list(dict.fromkeys(sentences))
    every = max(round(1 / SHARE), len(trees) // _MOST_TREES_HELD_OUT)
    held = set(distinct[every - 1 :: every]) if len(trees) >= _FEWEST_TREES_TO_HOLD_OUT else set()
    rest = [tree for tree, sentence in zip(trees, sentences, strict=True) if sentence not in held]
    dev = [tree for tree, sentence in zip(trees, sentences, strict=True) if sentence in held]
    return Grammar.train(rest, dev=dev, seed=seed, threads=threads)
