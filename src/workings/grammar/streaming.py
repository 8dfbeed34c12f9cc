"""`grammar predict`, from a corpus to a stream or a file."""

from collections.abc import Iterator
from typing import Any

from workings.core.progress import log
from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus
from workings.documents.streaming import json_lines, write_blocks
from workings.grammar.model import Grammar


def bracket(
    model: Grammar, corpus: Corpus, output: Target, *, json: bool = False, sums: bool = False, **options: Any
) -> None:
    """A line of trees for each document. () stands for a sentence without a parse."""

    def lines() -> Iterator[str]:
        for number, parses in enumerate(model.predict_corpus(corpus, **options), 1):
            for parse in (parse for parse in parses if parse.pieced or not parse.tree):
                log.warning("Document %d: %s", number, "A tree is pieced together." if parse.pieced else parse.failure)
            if json:
                sentences = [dict(parse) | (model._sums(parse.words) if sums else {}) for parse in parses]
                yield json_lines([{"sentences": sentences}])
            else:
                trees = ([parse.tree or "()", *(other.tree for other in parse.others)] for parse in parses)
                yield " ".join("\t".join(map(str, best)) for best in trees) + "\n"

    write_blocks(lines(), output)
