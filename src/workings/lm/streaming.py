"""`lm score` and `lm split`, from a corpus to a stream or a file."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.documents.streaming import json_lines, write_blocks
from workings.lm.evaluation import Score
from workings.lm.language_model import LanguageModel
from workings.lm.model import NgramModel


def score(model: LanguageModel, corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    batches = (batch.each() for batch in model.score_corpus(corpus, **options))
    write_blocks((json_lines(scores) if json else "".join(map(_score_line, scores)) for scores in batches), output)


def split_lines(model: NgramModel, corpus: Corpus) -> Iterator[list[bytes]]:
    """For each chunk, the lines that `score` sees, in the export's spellings. An empty document is an empty line."""
    for chunk in corpus.chunks(unwrap=corpus.unit is not None and model._unwraps):
        lines, documents = chunk.sequences()
        split = [b" ".join(tokens) for tokens in model._arpa_spelling.split(lines)]
        yield [line for start, end in pairwise(documents.tolist()) for line in split[start:end] or [b""]]


def _score_line(score: Score) -> str:
    if not score.tokens:
        return "\n"
    cause = "" if score.zero_ngram is None else "\t" + " ".join(score.zero_ngram.split())
    return f"{score.log10_probability:.6f}\t{score.perplexity:.6g}\t{score.tokens}\t{score.unknown}{cause}\n"
