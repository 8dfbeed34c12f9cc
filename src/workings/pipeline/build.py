"""The main job: a corpus in; a tokeniser, a language model, word vectors, a speller and a report out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from workings.classifier.model import Classifier
from workings.core.errors import NothingToLearnError, require_choice, require_range
from workings.core.files import PathLike, check_output, replacing
from workings.core.jobs import thread_count
from workings.core.model import Model
from workings.core.progress import log, progress
from workings.core.sizes import format_size
from workings.grammar.brackets import Trees, read_trees
from workings.grammar.model import Grammar
from workings.lm.counting import MAX_ORDER, fitting_order
from workings.lm.model import NgramModel
from workings.parser.model import Parser
from workings.pipeline.report import write_report
from workings.speller.model import Speller
from workings.tagger.model import Tagger
from workings.text.conllu import Treebank, read_treebank
from workings.text.corpus import Corpus, Data, Reading
from workings.text.holdout import hold_out
from workings.text.labelled import LabelledData, read_labelled
from workings.text.training import Shelf, TrainingText
from workings.text.treebank import BLANK
from workings.tokenizer.model import Tokenizer
from workings.vectors.model import Vectors
from workings.vectors.settings import checked, fitting_dim, fitting_epochs

FROM_TEXT = ("tokenizer", "lm", "vectors", "speller")
MODELS = (*FROM_TEXT, "tagger", "parser", "grammar", "classifier")
REPORT = "report.html"


@dataclass
class Build:
    folder: Path
    tokenizer: Tokenizer | None = None
    lm: NgramModel | None = None
    vectors: Vectors | None = None
    speller: Speller | None = None
    tagger: Tagger | None = None
    parser: Parser | None = None
    grammar: Grammar | None = None
    classifier: Classifier | None = None

    @property
    def models(self) -> dict[str, Model]:
        return {name: model for name in MODELS if (model := getattr(self, name)) is not None}

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.wk"

    def summary(self) -> dict[str, Any]:
        models = {name: {"path": str(self.path(name)), **model.info()} for name, model in self.models.items()}
        return {"report": str(self.report), **models}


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
    """Train on all but a held-out part, judge on that part, and write the models and report.html into `output`.

    `vocab_size` is the tokeniser's, `order` the language model's; `dim`, `epochs` and `min_count` are the vectors'.
    A `treebank` adds a tagger and a parser, `trees` a grammar, and `labels` a classifier.
    """
    wanted = [name.strip() for names in ([only] if isinstance(only, str) else only) for name in names.split(",")]
    for name in wanted or [""]:
        require_choice("model", name, FROM_TEXT)
    require_range(256, vocab_size=vocab_size)
    require_range(1, MAX_ORDER, order=order)
    require_range(1, min_count=min_count)
    checked("skip-gram", {"dim": dim, "epochs": epochs})
    corpus, built, threads = Corpus.of(data, **reading), Build(Path(output).expanduser()), thread_count(threads)
    for target in (built.report, *map(built.path, MODELS)):
        check_output(target, corpus.files)

    # The annotated files come first, so that a fault in one shows before the long part has begun.
    sentences = None if treebank is None else read_treebank(treebank, corpus.encoding, corpus.on_error)
    bracketed = None if trees is None else read_trees(trees, corpus.encoding)
    labelled = None if labels is None else read_labelled(labels, None, label_field, encoding=corpus.encoding)
    training, held_out = hold_out(TrainingText(corpus, "Reading", seed=seed), seed)
    log.info(_forecast(training, held_out, wanted, order, dim, epochs, threads))
    general: dict[str, Any] = {"seed": seed, "threads": threads}
    if labelled:
        built.classifier = Classifier.train(*labelled, **general)
    if sentences and any(BLANK not in sentence["head"] for sentence in sentences):
        built.parser = Parser.train(sentences, **general)
        built.tagger = built.parser.tagger
    elif sentences:
        built.tagger = Tagger.train(sentences, **general)
    if bracketed:
        built.grammar = Grammar.train(bracketed, **general)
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
    # Nothing is written until all is made, so that an interrupted build leaves an earlier one as it was.
    with progress("Saving"):
        for name, made in built.models.items():
            made.save(built.path(name))
        with replacing(built.report) as file:
            file.write(page.encode())
    return built


def _forecast(
    training: Shelf,
    held_out: Shelf,
    wanted: list[str],
    order: int | None,
    dim: int | None,
    epochs: int | None,
    threads: int,
) -> str:
    """From rates measured on English prose; other text and machines differ by a factor of two or so."""
    words, tokens = training.bytes / 5.3 + 1, training.bytes / 4.4
    dim = dim or fitting_dim(int(words))
    ngrams = tokens * max((order or fitting_order(int(tokens))) - 2.4, 0.2)
    costs = {  # core-seconds and bytes
        "tokenizer": (training.bytes * 2e-8, 4e5),
        "lm": (ngrams * 2.2e-7, ngrams * 9.5),
        "speller": (words * 4e-7, words * 5),
        "vectors": (words * (epochs or fitting_epochs(int(words))) * dim * 4e-9, 18 * words**0.5 * dim * 8),
    }
    work, size = map(sum, zip(*(costs[name] for name in set(wanted)), strict=True))
    seconds = 5 + training.bytes * 4e-8 + work / threads**0.9
    duration = f"{seconds:.0f} seconds" if seconds < 100 else f"{seconds / 60:,.0f} minutes"
    return (
        f"Training on {format_size(training.bytes)} in {training.documents:,} documents, with {held_out.documents:,} "
        f"held out. Expect about {duration}, and {format_size(size)} of models from this text."
    )
