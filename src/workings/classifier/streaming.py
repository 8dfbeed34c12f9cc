"""`classifier predict`, from a corpus to a stream or a file."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Unpack

from workings.classifier.model import Classifier
from workings.classifier.records import Columns, Fields, decided_batches
from workings.classifier.settings import AnswerOptions
from workings.core.options import settings_from
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.corpus import Corpus
from workings.documents.labels import label_text
from workings.documents.streaming import json_lines, write_blocks


def classify(
    model: Classifier,
    corpus: Corpus,
    output: Target,
    *,
    json: bool = False,
    threads: int | None,
    **options: Unpack[AnswerOptions],
) -> None:
    """Records get more fields. A stream of plain text is answered with those alone."""
    if not callable(output):
        return model.write_predictions(corpus, output, threads=threads, **options)
    asked = settings_from(AnswerOptions, options)
    columns = Columns(model.labels, asked.top, asked.probabilities)
    decide = partial(model._decisions, rule=model._rule(asked.min))
    format = "jsonl" if json else None
    with writing_batches(output, needs_fields=True, format=format) as writer:
        for decided in decided_batches(model._as_trained(corpus), decide, threads):
            batch = decided.batch
            fields = columns.fields(decided, format)
            if batch.format != "text":
                writer.write(batch, range(batch.texts.size), fields)
            elif json:
                write_blocks([json_lines(_objects(fields, "labels" if model.multi_label else "label"))], output)
            else:
                write_blocks(["".join(_lines(fields, columns, asked.min or 0))], output)
    return None


def _objects(fields: Fields, answer: str) -> Iterator[dict[str, Any]]:
    named = {answer if name == "prediction" else name: values for name, values in fields.items() if name != "file"}
    return (dict(zip(named, row, strict=True)) for row in zip(*named.values(), strict=True))


def _lines(fields: Fields, columns: Columns, least: float) -> Iterator[str]:
    """Pairs of a label and its probability: those given, or the top ones, or all. An open text has none."""
    for answer in _objects(fields, "prediction"):
        if answer["probability"] is None:
            pairs = []
        elif columns.has_probabilities:
            pairs = [(label, answer[f"probability_{label_text(label)}"]) for label in columns.labels]
        elif columns.top:
            ranks = range(1, min(columns.top, len(columns.labels)) + 1)
            pairs = [(answer[f"top_{rank}"], answer[f"top_{rank}_probability"]) for rank in ranks]
        elif isinstance(answer["prediction"], list):
            pairs = list(zip(answer["prediction"], answer["probability"], strict=True))
        else:
            pairs = [(answer["prediction"], answer["probability"])]
        sure = ((label_text(label), chance) for label, chance in pairs if label is not None and chance >= least)
        yield "\t".join(f"{' '.join(name.split())}\t{chance:.6g}" for name, chance in sure) + "\n"
