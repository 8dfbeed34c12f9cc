"""`tagger predict` and `parser predict`, from a corpus to a stream or a file."""

from typing import Any

from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.documents.streaming import json_lines, write_blocks
from workings.tagger.annotator import Annotator
from workings.tagger.answers import as_conllu, as_records


def annotate(model: Annotator, corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    jobs = model._numbered(corpus, **options)
    write_blocks((json_lines([record]) for record in as_records(jobs)) if json else as_conllu(jobs), output)
