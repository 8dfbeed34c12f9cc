"""From labelled data to a review."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from workings.classifier import preparation
from workings.classifier.features import Features
from workings.classifier.review.conflicts import Copies, plain_text
from workings.classifier.review.doubts import MOST_COPIES_NAMED, Conflict, Copy, Doubt, Review
from workings.classifier.review.origins import Origin
from workings.classifier.review.ranking import NONE, Ranking, rank
from workings.classifier.review.reading import Sourced, files_in, reading_rows
from workings.classifier.review.settings import ReviewOptions
from workings.classifier.review.words import words_that_add_most
from workings.classifier.review.writing import kind_for, write_review
from workings.classifier.settings import TrainingOptions
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike, check_output
from workings.core.options import Settings, picked, settings_from
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.chunk import as_bytes
from workings.documents.corpus import Reading
from workings.documents.labelled import LabelledRows
from workings.documents.labels import Label
from workings.tokenizer.lexicon import choose_units

_FEW_FOR_A_LABEL = 5


class _Findings(NamedTuple):
    names: list[Label]
    features: Features
    ranking: Ranking
    copies: Copies


def review(data: Any, labels: Iterable[object] | None, output: PathLike | None, options: Mapping[str, Any]) -> Review:
    """Do all the work of `Classifier.review`."""
    asked = settings_from(ReviewOptions, options)
    if preparation.is_matrix(data):
        raise UsageError("a review is of texts, and these are rows of numbers", "Give texts with their labels.")
    if output is not None:
        check_output(output, files_in(data), kind_for(output))
    with reading_rows(data, labels, asked, picked(Reading, options)) as source:
        findings = _examined(source.rows, asked)
        listed = _listed(findings, asked.top)
        described = listed or [0]  # a file without rows still needs its columns
        origins = _origins(source, sorted({*described, *findings.copies.numbers}))

    copies = {number: Copy(*own[0][:2], source.rows.labels[number]) for number, own in origins.items()}
    doubts = list(_doubts(source, findings, described, origins, copies))[: asked.top]
    groups = findings.copies.groups
    conflicts = [Conflict(source.rows.texts[group[0]], [copies[number] for number in group]) for group in groups]
    disputed = int((findings.ranking.verdicts.log_odds > 0).sum())
    records = [origin for number in described for origin in origins[number]][: asked.top]
    found = Review(doubts, len(source.rows.texts), disputed, conflicts, also=source.missing(records), top=asked.top)
    if output is not None:
        write_review(found, records, len(found) if listed else 0, output)
        log.info("Wrote %s to %s.", counted(len(found) if listed else 0, "row"), output)
    if not listed:
        found.clear()
    return found


def _examined(rows: LabelledRows, asked: Settings) -> _Findings:
    names = preparation.label_names(rows.labels, ())
    plain_texts = list(map(plain_text, rows.texts))
    if len(set(plain_texts)) < _FEW_FOR_A_LABEL * len(names):
        log.warning("With fewer than %d texts for a label, the models know little to judge by.", _FEW_FOR_A_LABEL)
    training = settings_from(TrainingOptions, {"seed": asked.seed, "threads": asked.threads})
    prepared = preparation.from_texts(
        list(map(as_bytes, rows.texts)), choose_units("words", lowercase=True), training, {}
    )
    assert prepared.features is not None
    truths, identities = preparation.label_numbers(rows.labels, names), preparation.hashes(plain_texts, asked.seed)
    ranking = rank(prepared.matrix, truths, identities, asked.seed, asked.threads)
    return _Findings(names, prepared.features, ranking, Copies(plain_texts, rows.labels))


def _listed(findings: _Findings, top: int | None) -> list[int]:
    """The numbers of the texts, the most doubtful first."""
    verdicts = findings.ranking.verdicts
    is_doubtful = (verdicts.log_odds > 0) | verdicts.is_lone
    is_doubtful[findings.copies.numbers] = True
    order = np.lexsort((-verdicts.log_odds, -findings.ranking.doubts, ~is_doubtful))
    return order[: top or is_doubtful.sum()].tolist()


def _origins(source: Sourced, numbers: Sequence[int]) -> dict[int, list[Origin]]:
    """A text has several where each of its labels has a row."""
    places = source.rows.places
    found = iter(source.locate([place for number in numbers for place in places[number]]))
    return {number: [next(found) for _ in places[number]] for number in numbers}


def _doubts(
    source: Sourced,
    findings: _Findings,
    numbers: list[int],
    origins: Mapping[int, Sequence[Origin]],
    copies: Mapping[int, Copy],
) -> Iterator[Doubt]:
    verdicts, texts = findings.ranking.verdicts, [source.rows.texts[number] for number in numbers]
    # Where the label stands, the words are those that speak against the change.
    signs: Array = np.sign(verdicts.log_odds)
    if not source.rows.is_multi_label:  # a label that no other text has is often a slip of the pen
        signs[verdicts.is_lone & (verdicts.add != NONE)] = 1
    terms = sparse.csr_array(findings.ranking.terms[numbers] * signs[numbers, None])
    for number, text, words in zip(numbers, texts, words_that_add_most(findings.features, texts, terms), strict=True):
        suggested = label = source.rows.labels[number]
        if signs[number] > 0:
            suggested = _changed(label, findings.names, verdicts.add[number], verdicts.remove[number])
        same_text = [copies[other] for other in findings.copies.against(number, MOST_COPIES_NAMED)]
        for origin in origins[number]:
            yield Doubt(
                file=origin.file,
                row=origin.row,
                text=text,
                label=label,
                suggested=suggested,
                doubt=float(expit(findings.ranking.doubts[number])),
                words=words,
                is_judged=not verdicts.is_lone[number],
                same_text=same_text,
                fields=source.fields(origin, number),
            )


def _changed(label: Any, names: Sequence[Label], add: int, remove: int) -> Any:
    if not isinstance(label, list):
        return names[add]
    kept = [own for own in label if remove == NONE or own != names[remove]]
    return kept if add == NONE else [*kept, names[add]]
