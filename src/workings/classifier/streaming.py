"""`classifier predict`, from a corpus to a stream or a file."""

from workings.classifier.model import Classifier
from workings.classifier.records import predicted_batches
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.corpus import Corpus
from workings.documents.streaming import json_lines, write_blocks


def classify(model: Classifier, corpus: Corpus, output: Target, *, json: bool = False, threads: int | None) -> None:
    """Records get two more fields. A stream of plain text is answered with those two alone."""
    if not callable(output):
        return model.write_predictions(corpus, output, threads=threads)
    with writing_batches(output, needs_fields=True, format="jsonl" if json else None) as writer:
        for batch, added in predicted_batches(corpus, model.labels, model._decide_chunk, threads):
            answers = zip(added["prediction"], added["probability"], strict=True)
            if batch.format != "text":
                writer.write(batch, range(batch.texts.size), added)
            elif json:
                write_blocks([json_lines({"label": label, "probability": p} for label, p in answers)], output)
            else:
                lines = (f"{' '.join(label.split())}\t{p:.6g}\n" if label else "\n" for label, p in answers)
                write_blocks(["".join(lines)], output)
    return None
