"""`tokenizer encode`, from a corpus to a stream or a file."""

from typing import Any

from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.tokenizer.formats.id_lines import format_id_lines
from workings.tokenizer.model import Tokenizer


def encode(model: Tokenizer, corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> Any:
    """A line of ids for each document, or in a file one NumPy array."""
    if not callable(output):
        return model.encode_to_file(corpus, output, **options)._asdict()
    for batch in model.encode_corpus(corpus, **options):
        output("".join(f'{{"ids": {ids}}}\n' for ids in batch.to_lists()).encode() if json else format_id_lines(batch))
    return None
