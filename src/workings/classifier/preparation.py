"""From labelled texts to features, a matrix, and the settings that are worth trying on it."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import xxhash
from scipy import sparse

from workings.classifier.algorithms.base import wants_sparse_weights
from workings.classifier.features import Features
from workings.classifier.settings import Settings
from workings.classifier.training import Candidate
from workings.core import options
from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError, require_choice
from workings.core.files import PathLike
from workings.documents.chunk import in_chunks
from workings.documents.corpus import Corpus
from workings.documents.fingerprint import Fingerprint
from workings.documents.labels import Label, label_text
from workings.documents.training import CachedCorpus, TrainingText
from workings.tokenizer.indexing import Choice, learn_lexicon
from workings.tokenizer.lexicon import Lexicon, Units, fixed_vocabulary
from workings.words.language import with_language_of
from workings.words.splitting import Words

_MOST_BYTES_FOR_CHARACTERS, _CHARACTERS = 4_000_000, (2, 5)
_MOST_BYTES_FOR_RAREST = 40_000_000  # beyond, n-grams that occur once would make most of the model
_PENALTIES = (1.0, 0.3, 3.0, 10.0)
_MOST_LABELS = 5000


class Prepared(NamedTuple):
    """`identities` are hashes of the rows."""

    features: Features | None
    matrix: Any
    identities: Array
    candidates: list[Candidate]


def is_matrix(data: object) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and np.ndim(data[0]) == 1 and not isinstance(next(iter(data[0]), 0), str)
    if hasattr(data, "columns"):
        return not any(isinstance(cell, str) for cell in np.asarray(data)[:100].ravel())
    return sparse.issparse(data) or getattr(data, "ndim", 1) == 2


def as_matrix(data: Any) -> Any:
    try:
        cells = data if sparse.issparse(data) else np.atleast_2d(np.asarray(data, float))
        matrix = sparse.csr_array(cells, dtype=np.float32, copy=True)
        matrix.check_format()
    except (ValueError, TypeError):
        raise UsageError(
            "these are neither texts nor a matrix of numbers", "Give one column of texts, or rows of numbers."
        ) from None
    if not np.isfinite(matrix.data).all():
        raise UsageError("the matrix has a cell that is not a finite number", "Fill in or drop the missing values.")
    matrix.sum_duplicates()
    return matrix


def from_matrix(data: Any, labels: int, asked: options.Settings, given: dict[str, Any]) -> Prepared:
    """Left to choose, it tries logistic regression's penalties; or for many `labels` and sparse rows, an SVM's."""
    matrix = as_matrix(data)
    chooses = asked.algorithm == "auto"
    usual = "svm" if wants_sparse_weights(matrix, labels) else "logistic"
    settings = Settings.of(usual if chooses else asked.algorithm, asked.seed, given)
    choices = [settings.replace(penalty=penalty) for penalty in _PENALTIES] if chooses else [settings]
    return Prepared(
        None, matrix, row_hashes(matrix, asked.seed), [Candidate(choice, matrix.shape[1]) for choice in choices]
    )


def from_texts(texts: Sequence[bytes], units: Units, asked: options.Settings, given: dict[str, Any]) -> Prepared:
    """Left to choose, it tries an SVM's penalties, with characters too where the texts are few enough."""
    chunks = list(in_chunks(texts))
    text = TrainingText(CachedCorpus(chunks), "Counting words")
    units = with_language_of(text, units)
    chooses = asked.algorithm == "auto"
    vocabulary, threads = asked.vocabulary, asked.threads
    settings = Settings.of("svm" if chooses else asked.algorithm, asked.seed, given)
    size = sum(map(len, texts))
    is_small = size <= _MOST_BYTES_FOR_CHARACTERS
    tries_characters = chooses and not (settings.char_ngrams or vocabulary) and is_small and isinstance(units, Words)
    if tries_characters:
        settings = settings.replace(char_ngrams=_CHARACTERS)
    if vocabulary is None:
        lexicon = learn_lexicon(text, units, Choice.of_frequent(asked.vocab_size, asked.min_count), threads)[0]
        least = asked.min_count or (2 if size > _MOST_BYTES_FOR_RAREST else 1)
        features, matrix = Features.fit(
            chunks, lexicon, settings.order, settings.char_ngrams, settings.weighting, least, threads
        )
    else:
        features, matrix = _listed_features(vocabulary, units, settings).weighted(chunks, threads)
    candidates = [Candidate(settings, features.size)]
    if tries_characters:
        candidates.append(Candidate(settings.replace(char_ngrams=None), features.channels[0].ngrams.size))
    if chooses:
        penalties = _PENALTIES if is_small else _PENALTIES[:3]
        candidates = [
            Candidate(s.replace(penalty=penalty), columns) for s, columns in candidates for penalty in penalties
        ]
    return Prepared(features, matrix, hashes(texts, asked.seed), candidates)


def hashes(rows: Iterable[bytes], seed: int) -> Array:
    return np.fromiter((xxhash.xxh3_64_intdigest(row, seed) for row in rows), np.uint64)


def row_hashes(matrix: Any, seed: int) -> Array:
    rows = zip(np.split(matrix.indices, matrix.indptr[1:-1]), np.split(matrix.data, matrix.indptr[1:-1]), strict=True)
    return hashes((columns.tobytes() + values.tobytes() for columns, values in rows), seed)


def fingerprint(identities: Array, truths: Array) -> str:
    return xxhash.xxh3_128_hexdigest(identities.tobytes() + truths.tobytes())


def text_fingerprint(texts: Iterable[bytes]) -> str:
    """That of a corpus of the texts, without their labels, as an index of them has it."""
    chunks = in_chunks(text.rstrip(b"\n") for text in texts)
    return str(sum(map(Fingerprint.of, chunks), Fingerprint()).facts()["fingerprint"])


def is_multi_label(gold: Sequence[Any]) -> bool:
    return len(gold) > 0 and isinstance(gold[0], list)


def label_names(gold: Sequence[Any], first: Sequence[Label]) -> list[Label]:
    """The labels in `gold`, which has a label or a list of them for each row. Those in `first` go by their text."""
    fewest, names = (1, set(chain.from_iterable(gold))) if is_multi_label(gold) else (2, set(gold))
    by_text = {label_text(name): name for name in sorted(names)}
    for name in first:
        require_choice("label", label_text(name), list(by_text))
    if len(names) == 1 < fewest:
        cure = "Check --label-field. If an empty cell means that the label does not apply, give --multi-label."
        raise UsageError(f"every labelled text has the same label, {next(iter(names))!r}", cure)
    if not fewest <= len(names) <= _MOST_LABELS:
        cause = f"the texts have {len(names):,} different labels, and a classifier takes {fewest} to {_MOST_LABELS:,}"
        raise UsageError(cause, "Check which column holds them (--label-field).")
    return list(dict.fromkeys([*(by_text[label_text(name)] for name in first), *by_text.values()]))


def label_numbers(gold: Sequence[Any], names: Sequence[Label]) -> Array:
    """Each label's place among the names, or −1. For lists of labels, whether each row has each of the names."""
    numbers = {name: number for number, name in enumerate(names)}
    if not is_multi_label(gold):
        return np.array([numbers.get(label, -1) for label in gold])
    truths = np.zeros((len(gold), len(names)), bool)
    for row, labels in enumerate(gold):
        truths[row, [numbers[label] for label in labels if label in numbers]] = True
    return truths


def _listed_features(vocabulary: Iterable[str] | PathLike, units: Units, settings: Settings) -> Features:
    listed = Corpus(vocabulary, input_format="text") if isinstance(vocabulary, str | os.PathLike) else vocabulary
    entries = [entry for entry in listed if entry.split()]
    forms = fixed_vocabulary([unit for entry in entries for unit in entry.split()], units).to_bytes()
    if not any(forms):
        raise UsageError("the given vocabulary has no words", "List a word or an n-gram on each line.")
    if settings.char_ngrams:
        raise UsageError("a given vocabulary takes no character n-grams", "Leave --vocabulary or --char-ngrams out.")
    lexicon = Lexicon(units, Ragged.of_bytes(list(filter(None, dict.fromkeys(forms)))))
    return Features.of_vocabulary(lexicon, entries, settings.weighting)
