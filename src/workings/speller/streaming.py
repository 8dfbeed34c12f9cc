"""`speller correct`, from a corpus to a stream or a file."""

from typing import Any

from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.speller.model import Speller


def correct(model: Speller, corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    model.correct_corpus(corpus, output, format="jsonl" if json else None, **options)
