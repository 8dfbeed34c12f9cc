"""Annotated sentences, each with the number of its document, as CoNLL-U, as Documents or as records."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from workings.core.progress import log
from workings.documents.batches import free_name
from workings.documents.fields import flattened
from workings.documents.records import comment_text
from workings.documents.treebank import Document, Sentence
from workings.documents.values import json_value

Numbered = list[tuple[int, Sentence]]


def as_conllu(jobs: Iterable[Numbered]) -> Iterator[str]:
    """With the comments that the format asks for. A sentence without an id gets its document's number and its own."""
    document, place = -1, 0
    for job in jobs:
        for number, sentence in job:
            document, place = number, place + 1 if number == document else 1
            if place == 1 and not sentence.lines:
                id = sentence.record._own_id() if sentence.record else None
                sentence.comments += [] if id in (None, "") else [f"# newdoc id = {comment_text(str(id))}"]
                sentence.comments.append("# newpar")
            sentence._name(f"{document + 1}-{place}")
            if sentence.record:
                sentence.comments += sentence.record._comments
        yield "".join(sentence.conllu(details=True) for _, sentence in job if sentence)


def as_documents(jobs: Iterable[Numbered]) -> Iterator[Document]:
    for _, group in groupby((numbered for job in jobs for numbered in job), lambda numbered: numbered[0]):
        yield Document(sentence for _, sentence in group if sentence)


def as_records(jobs: Iterable[Numbered]) -> Iterator[dict[str, Any]]:
    """Each document's record, with its `sentences` added. That of plain text gets its `text` too."""
    renamed: set[str] = set()
    for _, group in groupby((numbered for job in jobs for numbered in job), itemgetter(0)):
        sentences = [sentence for _, sentence in group]
        record = sentences[0].record
        fields = json_value(record.fields) if record else {}
        if record and record.text and record.text not in flattened(fields).values():
            fields[free_name("text", fields)] = record.text
        name = free_name("sentences", fields)
        if name != "sentences" and name not in renamed:
            renamed.add(name)
            log.warning("The input has a field sentences already, so ours is called %s.", name)
        yield fields | {name: list(filter(None, sentences))}
