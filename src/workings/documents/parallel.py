"""Corpora in several languages, where each file is one language, named by its stem."""

import os
from collections.abc import Sequence
from pathlib import PurePath

from workings.core.errors import FormatError, UsageError
from workings.documents.chunk import Chunk
from workings.documents.corpus import Corpus
from workings.documents.settings import Parallel as Parallel
from workings.documents.sources import Source


def by_language(corpus: Corpus) -> dict[str, Corpus]:
    """`th.txt.gz` and `th.part2.jsonl` are both `th`. A limit is shared out equally."""
    languages: dict[str, Corpus] = {}
    for part in corpus.parts:
        if not isinstance(part, Source):
            raise UsageError("languages are told apart by their files' names", "Give a file for each, such as th.txt.")
        language = PurePath(part.name).name.partition(".")[0]
        languages.setdefault(language, corpus._with_parts([])).parts.append(part)
    for part_corpus in languages.values():
        part_corpus.limit = corpus.limit and corpus.limit // len(languages)
    return dict(sorted(languages.items()))


def read_parallel(parallel: Parallel, languages: Sequence[str] | None = None) -> dict[str, Chunk]:
    """The same sentences in each language, less the empty lines. With `languages`, those alone."""
    if isinstance(parallel, str | os.PathLike):
        name, corpora = str(parallel), by_language(Corpus(parallel))
    else:
        name, corpora = "the parallel text", {language: Corpus(texts) for language, texts in parallel.items()}
    if missing := [language for language in languages or () if language not in corpora]:
        raise FormatError(name, f"there is no text for {', '.join(missing)}", f"It has: {', '.join(corpora)}.")
    texts = {
        language: Chunk.of(
            [text for chunk in corpora[language].chunks() for text in chunk.select(chunk.filled()).documents()]
        )
        for language in languages or corpora
    }
    sizes = sorted((text.size, language) for language, text in texts.items())
    usual = sizes[len(sizes) // 2] if sizes else (0, "")
    if not usual[0]:
        raise FormatError(name, "it holds no text", "Give a file for each language, with one sentence on each line.")
    for size, language in sizes:
        if size != usual[0]:
            cause = f"{language} has {size:,} lines of text and {usual[1]} has {usual[0]:,}, so they are not parallel"
            raise FormatError(name, cause, "Line n of each file must be the same sentence.")
    return texts
