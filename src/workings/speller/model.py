"""The `Speller`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from typing import Any, Self, Unpack

import numpy as np

from workings.algorithms.edit_distance import ADJACENT_SWAPS, Source, Target
from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, require_choice, require_range
from workings.core.files import check_output
from workings.core.jobs import Workers
from workings.core.model import Card, Model
from workings.core.progress import log, progress
from workings.core.stored import Stored
from workings.documents.batch_writer import Target as Output
from workings.documents.batch_writer import writing_batches
from workings.documents.chunk import Chunk, as_bytes, as_text, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.training import Shelf, TrainingText
from workings.documents.word_lists import Groups
from workings.explain.results import Record
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Note, Section, Table, Working
from workings.lm.estimators.base import Markers
from workings.lm.estimators.counted import Counted
from workings.lm.model import NgramModel
from workings.speller import correction
from workings.speller.candidates import LONGEST_WORD
from workings.speller.channel import Channel, codes_of
from workings.speller.distance import Alignment, require_size
from workings.speller.keyboards import LAYOUTS
from workings.speller.novelty import Novelty
from workings.speller.pairs import read_errors
from workings.speller.ranking import Ranker, chances, choose, is_word
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.words.counting import count_words
from workings.words.splitting import Words

THRESHOLD = 0.5
_ORDER, _MOST_NAME_COST = 3, 4.0


@dataclass(frozen=True)
class Corrections(Record):
    """Shares of the wrong words: put right, left as they were, and with a right word that the corpus has."""

    accuracy: float
    unchanged: float
    coverage: float
    pairs: int


class Speller(Model):
    """In each method, a word changes if the chance that it is wrong is over `threshold`."""

    kind = "speller"

    def __init__(self, lm: NgramModel, channel: Channel, novelty: Novelty, name_costs: Array, card: Card) -> None:
        assert isinstance(lm.lexicon.units, Words)
        self.card, self._words = card, lm.lexicon.units
        self._ranker = Ranker(lm, channel, novelty, name_costs, card.settings["min_count"])

    @classmethod
    def train(
        cls,
        data: Data | Shelf,
        *,
        errors: Groups | None = None,
        keyboard: str = "qwerty",
        min_count: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """From clean text, and from pairs (wrong, right) if there are any. Corrections occur `min_count` times."""
        require_choice("keyboard", keyboard.lower(), LAYOUTS)
        require_range(1, min_count=min_count)
        words = Words(lowercase=True)
        pairs = [] if errors is None else read_errors(errors, reading.get("encoding", "utf-8"))
        text = Shelf(TrainingText(data, "Reading", seed=seed, **reading))
        lm = NgramModel.train(text, order=_ORDER, tokenizer=words, prune=[0, 0, 1], threads=threads)
        assert isinstance(lm.estimator, Counted)
        names, counts = lm.lexicon.names(), lm.estimator.counts.of(1, slice(FIRST_ENTRY, None))
        rows = [row for row, name in enumerate(names) if is_word(name)]
        min_count = min_count or 1 + (lm.card.data["tokens"] > 500_000)
        if not rows or counts[rows[0]] < min_count:
            cure = "Give text whose words are parted by spaces."
            raise NothingToLearnError("the corpus has no words to correct to", cure)
        letters = codes_of([names[row] for row in rows])
        channel = Channel.guessed(letters, counts[rows], keyboard.lower())
        forms = ((words.form(wrong), words.form(right)) for wrong, right in pairs)
        usable = [
            (wrong, right) for wrong, right in forms if wrong != right and max(len(wrong), len(right)) <= LONGEST_WORD
        ]
        if len(usable) < len(pairs):
            log.info("Left out %d pairs that differ only in case, or are too long.", len(pairs) - len(usable))
        with progress("Learning slips"):
            channel = channel.taught(usable).taught(usable) if usable else channel
        novelty = Novelty.train(letters._replace(values=channel.symbols(letters.values)), channel.size, threads)
        card = Card({"keyboard": keyboard.lower(), "min_count": min_count}, lm.card.data | {"error_pairs": len(usable)})
        cased = count_words(text, threads, words.cut)
        in_lower_case = np.bincount(lm.lexicon.ids(cased.words), cased.counts, FIRST_ENTRY + len(counts))
        name_costs = np.log((np.pad(counts, (FIRST_ENTRY, 0)) + 0.1) / (in_lower_case + 0.1)).clip(0, _MOST_NAME_COST)
        return cls(lm, channel, novelty, name_costs.astype(np.float32), card)

    def correct(self, text: str | Iterable[str], *, threshold: float = THRESHOLD) -> Any:
        """A text, or each of many. Names, numbers, addresses, case and spacing stay as they are."""
        if isinstance(text, str):
            return self.correct([text], threshold=threshold)[0]
        return [line for lines in self._corrected(in_chunks(map(as_bytes, text)), threshold, None) for line in lines]

    def correct_corpus(
        self,
        data: Data,
        output: Output,
        *,
        threshold: float = THRESHOLD,
        threads: int | None = None,
        format: str | None = None,
        **reading: Unpack[Reading],
    ) -> None:
        """Copy plain text with its corrections, or records with the field `corrected` added."""
        corpus = Corpus.of(data, **reading)
        if not callable(output):
            check_output(output, corpus.files)
        batches, ahead = tee(corpus.batches())
        corrected = self._corrected((batch.texts for batch in ahead), threshold, threads)
        with writing_batches(
            output, needs_fields=False, paragraphs=corpus.unit == "paragraph", format=format
        ) as writer:
            for texts, batch in zip(corrected, batches, strict=True):
                if batch.format == "text":
                    writer.write(replace(batch, texts=Chunk.of(list(map(as_bytes, texts)))), range(len(texts)), {})
                else:
                    writer.write(batch, range(len(texts)), {"corrected": texts})

    def correct_words(
        self, words: Iterable[str], *, threshold: float = THRESHOLD, threads: int | None = None
    ) -> list[str]:
        """Each word alone, in lower case."""
        require_range(0, 1, threshold=threshold)
        forms = list(map(self._words.form, words))
        distinct = [form for form in dict.fromkeys(forms) if len(form) > 1 and is_word(form)]
        with Workers(threads) as workers:
            ranked = self._ranker.rank(distinct, _reach(threshold), workers)
        columns = choose(ranked.priors + ranked.edits, threshold)
        rows = np.flatnonzero(columns)
        corrections = self._ranker.lm.lexicon.entries.take(ranked.ids[rows, columns[rows]] - FIRST_ENTRY).to_bytes()
        changed = {distinct[row]: as_text(word) for row, word in zip(rows.tolist(), corrections, strict=True)}
        return [changed.get(form, form) for form in forms]

    def evaluate(
        self, pairs: Groups, *, threshold: float = THRESHOLD, encoding: str = "utf-8", threads: int | None = None
    ) -> Corrections:
        """On pairs (wrong, right), each wrong word alone and in lower case."""
        wrong, right = (list(map(self._words.form, words)) for words in zip(*read_errors(pairs, encoding), strict=True))
        answers = np.array(self.correct_words(wrong, threshold=threshold, threads=threads))
        known = [self._ranker.lm.lexicon.find(word) >= FIRST_ENTRY for word in right]
        accuracy, unchanged, coverage = (float(np.mean(hits)) for hits in (answers == right, answers == wrong, known))
        return Corrections(accuracy, unchanged, coverage, len(wrong))

    def distance(self, source: str, target: str) -> Alignment:
        """With the learned costs, −ln P(target is typed | source is meant, and misspelled)."""
        require_size(source, target)
        channel, meant, typed = self._ranker.channel, codes_of([source]), codes_of([target]).values
        contexts, rows = channel.rows(meant)
        sides = Source(meant.values, rows.values), Target(typed, channel.symbols(typed))
        return Alignment.of((source, target), *sides, channel.costs(contexts), ADJACENT_SWAPS, None)

    def explain(self, text: str, *, threshold: float = THRESHOLD) -> Working:
        """For each word that has a rival, the candidates by edit cost, prior and context."""
        chunk, result = Chunk.of([as_bytes(text)]), self.correct(text, threshold=threshold)
        weighed = correction.weigh(self._ranker, self._words, chunk)
        columns, sections = choose(weighed.costs, threshold), []
        for row in np.argsort(columns == 0, kind="stable").tolist():
            typed = as_text(chunk.text[weighed.starts[row] : weighed.ends[row]])
            sections.append(self._word_section(typed, weighed, row, int(columns[row])))
        key = "Costs are in nats, as −ln of a probability is. They add up to the total, and the least wins."
        note = Note(key if sections else "No word has a close rival.")
        return Working(f"{quote(text)} becomes {quote(result)}", result, [note, *sections])

    def sizes(self) -> dict[str, Any]:
        return {"words": self._ranker.lm.lexicon.size}

    def pack(self) -> Stored:
        ranker = self._ranker
        stored = Stored({"lm_settings": ranker.lm.card.settings}, {"name_costs": ranker.name_costs})
        stored.add("lm", ranker.lm.pack())
        return stored.add("channel", ranker.channel.pack()).add("novelty", ranker.novelty.counts.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        lm = NgramModel.unpack(stored.part("lm"), Card(stored.fact("lm_settings", dict)))
        counts_words = isinstance(lm.lexicon.units, Words) and isinstance(lm.estimator, Counted)
        stored.require(
            counts_words and lm.order == _ORDER and lm.estimator.markers == Markers(), "lm", "is not a speller's"
        )
        channel = Channel.unpack(stored.part("channel"))
        novelty = Novelty.unpack(stored.part("novelty"), channel.size)
        name_costs = stored.numbers("name_costs", np.float32, [FIRST_ENTRY + lm.lexicon.size], 0, _MOST_NAME_COST)
        stored.settings(card.settings).number("min_count", float, 1)
        speller = cls(lm, channel, novelty, name_costs, card)
        stored.require(speller._ranker.has_corrections, "lm", "has no words to correct to")
        return speller

    def _corrected(self, chunks: Iterable[Chunk], threshold: float, threads: int | None) -> Iterator[list[str]]:
        require_range(0, 1, threshold=threshold)
        self._ranker.prepare()
        return map_chunks(partial(self._correct_chunk, threshold), chunks, threads)

    def _correct_chunk(self, threshold: float, chunk: Chunk) -> list[str]:
        weighed, name = correction.weigh(self._ranker, self._words, chunk), self._ranker.lm.lexicon.name
        columns = choose(weighed.costs, threshold)
        changes = [
            (weighed.starts[row], weighed.ends[row], name(weighed.ranked.ids[row, columns[row]]))
            for row in np.flatnonzero(columns)
        ]
        return list(correction.rewritten(chunk, changes))

    def _word_section(self, typed: str, weighed: correction.Weighed, row: int, column: int) -> Section:
        ids, priors, edits = (table[row] for table in weighed.ranked)
        contexts = weighed.contexts[row]
        costs = priors + edits + contexts
        [likelihoods] = chances(costs[None])
        names = [f"{typed} (as typed)", *map(self._ranker.lm.lexicon.name, ids[1:].tolist())]
        order = [c for c in np.argsort(costs, kind="stable").tolist() if np.isfinite(costs[c])]
        rows = [(names[c], edits[c], priors[c], contexts[c], costs[c], likelihoods[c]) for c in order]
        columns = ("candidate", "edit cost", "prior", "context", "total", "probability")
        candidates = Table("", columns, rows, [(order.index(column), 0)])
        if not column:
            return Section(f"{show(typed)} stays", [candidates], False)
        alignment = self.distance(names[column], self._words.form(typed))
        slips = [(kind, Quoted(a), Quoted(b), cost) for kind, a, b, cost in alignment.edits]
        steps = [candidates, Table("Its edits", ("operation", "meant", "typed", "cost"), slips)]
        return Section(f"{show(typed)} → {show(names[column])}", steps, True)


def _reach(threshold: float) -> float:
    """How much more than the typed word a candidate can cost, and still help to outweigh it."""
    return float(np.log(1 / max(threshold, 0.01)))
