"""The commands that answer each document of a corpus, as functions from a model and a corpus to a stream or a file."""

import json as jsonlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from workings.core.files import PathLike, exporting
from workings.core.progress import log
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.corpus import Corpus
from workings.documents.filtering import Bounds, filter_corpus
from workings.explain.values import jsonable

if TYPE_CHECKING:
    from workings.classifier.model import Classifier
    from workings.grammar.model import Grammar
    from workings.lm.language_model import LanguageModel
    from workings.lm.scores import Score
    from workings.speller.model import Speller
    from workings.tagger.annotator import Annotator
    from workings.tokenizer.model import Tokenizer


def encode(model: "Tokenizer", corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> Any:
    """A line of ids for each document, or in a file one NumPy array."""
    from workings.tokenizer.formats.id_lines import format_id_lines

    if not callable(output):
        return model.encode_to_file(corpus, output, **options)._asdict()
    for batch in model.encode_corpus(corpus, **options):
        output("".join(f'{{"ids": {ids}}}\n' for ids in batch.to_lists()).encode() if json else format_id_lines(batch))
    return None


def score(model: "LanguageModel", corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    batches = (batch.each() for batch in model.score_corpus(corpus, **options))
    _write((_json_lines(scores) if json else "".join(map(_score_line, scores)) for scores in batches), output)


def classify(model: "Classifier", corpus: Corpus, output: Target, *, json: bool = False, threads: int | None) -> None:
    """Records get two more fields. A stream of plain text is answered with those two alone."""
    if not callable(output):
        return model.predict_corpus(corpus, output, threads=threads)
    with writing_batches(output, needs_fields=True, format="jsonl" if json else None) as writer:
        for batch, added in model.predicted(corpus, threads):
            answers = zip(added["prediction"], added["probability"], strict=True)
            if batch.format != "text":
                writer.write(batch, range(batch.texts.size), added)
            elif json:
                _write([_json_lines({"label": label, "probability": p} for label, p in answers)], output)
            else:
                lines = (f"{' '.join(label.split())}\t{p:.6g}\n" if label else "\n" for label, p in answers)
                _write(["".join(lines)], output)
    return None


def correct(model: "Speller", corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    model.correct_corpus(corpus, output, format="jsonl" if json else None, **options)


def annotate(model: "Annotator", corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    from workings.tagger.annotator import as_conllu, as_documents

    jobs = model.predict_corpus(corpus, **options)
    _write((_json_lines([{"sentences": found}]) for found in as_documents(jobs)) if json else as_conllu(jobs), output)


def bracket(
    model: "Grammar", corpus: Corpus, output: Target, *, json: bool = False, sums: bool = False, **options: Any
) -> None:
    """A line of trees for each document. () stands for a sentence without a parse."""

    def lines() -> Iterator[str]:
        for number, parses in enumerate(model.predict_corpus(corpus, **options), 1):
            for parse in (parse for parse in parses if parse.pieced or not parse.tree):
                log.warning("Document %d: %s", number, "A tree is pieced together." if parse.pieced else parse.failure)
            if json:
                sentences = [dict(parse) | (model.sums(parse.words) if sums else {}) for parse in parses]
                yield _json_lines([{"sentences": sentences}])
            else:
                trees = ([parse.tree or "()", *(other.tree for other in parse.others)] for parse in parses)
                yield " ".join("\t".join(map(str, best)) for best in trees) + "\n"

    _write(lines(), output)


def sift(
    model: "LanguageModel | Classifier",
    corpus: Corpus,
    output: Target,
    *,
    settled: Bounds | None = None,
    rejected: PathLike | None = None,
    threads: int | None = None,
    **options: Any,
) -> Any:
    """The bounds of a shard are `settled` for all files together."""
    if settled is None:
        return dict(model.filter(corpus, output, rejected=rejected, threads=threads, **options))
    return dict(filter_corpus(corpus, model.measure(**options), settled, output, rejected, threads))


def _score_line(score: "Score") -> str:
    if not score.tokens:
        return "\n"
    cause = "" if score.zero_ngram is None else "\t" + " ".join(score.zero_ngram.split())
    return f"{score.log10_probability:.6f}\t{score.perplexity:.6g}\t{score.tokens}\t{score.unknown}{cause}\n"


def _json_lines(values: Iterable[Any]) -> str:
    return "".join(jsonlib.dumps(jsonable(value), ensure_ascii=False) + "\n" for value in values)


def _write(blocks: Iterable[str], output: Target) -> None:
    encoded = (block.encode("utf-8", "backslashreplace") for block in blocks)
    if callable(output):
        for block in encoded:
            output(block)
    else:
        with exporting(output) as file:
            file.writelines(encoded)
