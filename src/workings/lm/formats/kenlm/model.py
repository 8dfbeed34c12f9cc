"""The `KenlmModel`."""

import mmap
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from workings.core.arrays import Array, Ragged, read_only
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.values import quote
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource
from workings.lm.evaluation import Score
from workings.lm.evidence import NgramEvidence
from workings.lm.explanation import with_premises_once
from workings.lm.formats.kenlm import ccnet, conversion, explanation
from workings.lm.formats.kenlm.header import Cursor, read_header
from workings.lm.formats.kenlm.histories import KenlmHistories
from workings.lm.formats.kenlm.packed_trie import TrieTables
from workings.lm.formats.kenlm.predictor import GappedLines, KenlmPredictor
from workings.lm.formats.kenlm.probing import ProbingTables
from workings.lm.formats.kenlm.tables import Tables
from workings.lm.formats.kenlm.vocabulary import HashedLexicon, check_words
from workings.lm.model import NgramModel
from workings.lm.ngram_scoring import NgramScoring, parse_history
from workings.lm.score_working import Summary, empty_working, places_to_explain
from workings.lm.scorer import Scorer
from workings.lm.surprise import Surprise
from workings.tokenizer.lexicon import UNKNOWN, Lexicon, Units, UnitsChoice, choose_units
from workings.words.splitting import Words

_SMALLEST_MAPPED = 64 << 20  # as for our own files: Windows cannot replace one that is mapped


class KenlmModel(NgramScoring):
    """An n-gram model in a binary file of KenLM's, which is scored in place. Open one with `load`.

    Examples
    --------
    >>> lm = wk.load("model.binary")
    >>> lm.order, "tea" in lm
    (5, True)
    """

    variant = "kenlm"

    def __init__(self, tables: Tables, units: Units, *, is_ccnet: bool = False, mapped: Path | None = None) -> None:
        self._tables, self._is_ccnet, self._mapped = tables, is_ccnet, mapped
        self.lexicon: HashedLexicon = HashedLexicon(units, tables)
        settings = {"algorithm": "kenlm", "order": tables.order, **tables.settings(), **self.lexicon.settings()}
        self.card = Card(settings | ({"normalize": "ccnet"} if is_ccnet else {}))

    @classmethod
    def _open(cls, path: Path, units: Units | None = None, is_ccnet: bool = False) -> Self:
        is_large = path.stat().st_size >= _SMALLEST_MAPPED
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_large else file.read()
        tables = _tables_in(np.frombuffer(content, np.uint8), str(path))
        return cls(
            tables, units or Words("whitespace"), is_ccnet=is_ccnet, mapped=path.absolute() if is_large else None
        )

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return self._tables.order

    @property
    def _unwraps(self) -> bool:
        return super()._unwraps and not self._is_ccnet

    def with_tokenizer(self, tokenizer: UnitsChoice) -> Self:
        """Give the same model with another way to split text than on white space.

        Parameters
        ----------
        tokenizer
            As for `train`, such as a SentencePiece model. With `ccnet:` before its name, each document is first
            normalised as CCNet does it, which makes it one line.
        """
        is_ccnet = isinstance(tokenizer, str) and tokenizer.startswith(ccnet.PREFIX)
        units = choose_units(str(tokenizer).removeprefix(ccnet.PREFIX) if is_ccnet else tokenizer)
        return type(self)(self._tables, units, is_ccnet=is_ccnet, mapped=self._mapped)

    def to_ngram_model(self) -> NgramModel:
        """List the n-grams of a trie, as the NgramModel that its ARPA file gives. A probing file cannot do this."""
        if not isinstance(self._tables, TrieTables):
            cause = f"{self._tables.file.name} is a probing KenLM model, which holds only hashes of its n-grams"
            raise UsageError(cause, "They cannot be listed. Use the ARPA file that it was built from, or a trie.")
        if self._is_ccnet:
            raise UsageError("only a KenLM binary normalises text as CCNet does", f"Leave {ccnet.PREFIX} out.")
        entries, estimator = conversion.as_arpa(self._tables, self.lexicon)
        return NgramModel._listed("arpa", Lexicon(self.units, entries, is_spelled=True), estimator)

    def __contains__(self, word: object) -> bool:
        """Whether `probability` knows a word, or takes it for `<unk>`. Over subwords, it must know all the tokens."""
        if not isinstance(word, str) or not word.strip(" "):
            return False
        return min(self._ids_of_word(word, is_first=False), default=UNKNOWN) > UNKNOWN

    def probability(self, word: str, history: str | Sequence[str] = "") -> float:
        """Give the probability of a word after some words.

        Parameters
        ----------
        word
            A word, or `</s>`. Over subwords, this is the product for its tokens, with the space before it.
        history
            The words before it, as a text or a list. Open them with `<s>` for the start of a line.
        """
        history, opens_line = parse_history(history)
        state, log = self._histories.start(history, opens_line=opens_line), 0.0
        for id in self._ids_of_word(word, is_first=opens_line and not history):
            log += self._histories.log10_probability(state, id)
            state = self._histories.advance(state, id)
        return 10**log

    def scorer(self) -> Scorer:
        """Give a Scorer, which takes a state and a word, for a decoder that extends many hypotheses."""
        self._require_words()
        return super().scorer()

    def explain(
        self,
        text: str,
        *,
        exact: bool = False,
        bos: bool = True,
        eos: bool = True,
        evidence: EvidenceSource | None = None,
    ) -> Working:
        """Show the listed probability and the back-off weights of each token or, past 60, the ten most surprising.

        Parameters
        ----------
        text
            One text.
        exact
            Refused, as the file holds rounded logarithms.
        bos, eos
            As for `score`.
        evidence
            An `Index` or its file, whose lines go under the numbers.

        Examples
        --------
        >>> "back-off" in wk.load("model.binary").explain("tea we drink").render()
        True
        """
        _refuse_fractions(exact)
        title, chunk = f"Probability of {quote(text)}", Chunk.of([as_bytes(text)])
        scores = self._score_chunk(chunk, bos=bos, eos=eos)
        [score] = scores.each()
        if not score.tokens:
            return empty_working(title, score)
        lines = self._normalized(chunk).sequences()[0]
        stream = self._spread(lines, bos=bos, eos=eos)
        names, positions = self._names(lines, stream), stream.positions.values.tolist()
        found = None if evidence is None else self._evidence(evidence)
        walk = explanation.Walk(self._tables, stream.numbers, names, found)
        logs = stream.logs(self._tables)
        chances, sections = {}, []
        for place in places_to_explain(logs):
            chances[place], section = walk.section(positions[place], is_open=place == int(logs.argmin()))
            sections.append(replace(section, tokens=[place]))
        unknown = [names[position] for position in stream.words[stream.numbers[stream.words] == 0]]
        summary = Summary([names[position] for position in positions], logs, score, unknown, chances)
        measures = Surprise.of(chunk, scores, self).formulas(summary.log) if bos and eos else []
        opening = [*explanation.definition(self._tables), *(found.notes() if found else [])]
        return summary.working(title, measures, [*opening, *with_premises_once(sections)])

    def _evidence(self, source: EvidenceSource) -> NgramEvidence:
        if self._is_ccnet:
            cause = "CCNet rewrites whole documents, so this model's n-grams are not in any index of them"
            raise UsageError(cause, f"Leave {ccnet.PREFIX} out, and give normalised text and an index of such text.")
        return NgramEvidence(source, self.card, self.lexicon, None)

    def sizes(self) -> dict[str, Any]:
        """Give the number of `ngrams` of each order, as the file's header has them."""
        return {"ngrams": list(self._tables.header.counts)}

    def pack(self) -> Stored:
        stored = Stored({"is_ccnet": self._is_ccnet}, {"binary": self._tables.file.content})
        return stored.add("lexicon", Lexicon(self.units, Ragged.of_bytes([])).pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        tables = _tables_in(stored.array("binary", np.uint8, [None]), "the model")
        return cls(tables, Lexicon.unpack(stored.part("lexicon")).units, is_ccnet=stored.fact("is_ccnet", bool))

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process maps a large file again, and shares its pages."""
        if self._mapped is None:
            return super().__reduce__()
        return type(self)._open, (self._mapped, self.units, self._is_ccnet)

    def _make_predictor(self) -> KenlmPredictor:
        return KenlmPredictor(self._tables, self.lexicon)

    def _score_text(self, text: str, bos: bool, eos: bool) -> Score:
        if self._is_ccnet:
            return self._unnormalized._score_text(ccnet.normalize(text), bos, eos)
        return NgramScoring._score_text(self, text, bos, eos)

    def _text_probabilities(self, text: str) -> Array:
        if self._is_ccnet:
            return self._unnormalized._text_probabilities(ccnet.normalize(text))
        return super()._text_probabilities(text)

    def _write_arpa(self, path: PathLike, threads: int | None) -> None:
        self.to_ngram_model().export(path, "arpa", threads=threads)

    def _next_tokens(self, *, exact: bool = False) -> KenlmHistories:
        _refuse_fractions(exact)
        return self._histories

    @cached_property
    def _histories(self) -> KenlmHistories:
        self._require_words()
        return KenlmHistories(self._tables, self.lexicon)

    @cached_property
    def _unnormalized(self) -> "KenlmModel":
        """For text that has been through CCNet's normalisation already."""
        return KenlmModel(self._tables, self.units)

    def _require_words(self) -> None:
        if self._is_ccnet:
            cause = "CCNet normalises whole documents, so this model cannot go word by word"
            raise UsageError(cause, f"Leave {ccnet.PREFIX} out, and give normalised text.")

    @cached_property
    def _markers(self) -> dict[str, int]:
        return {marker: self.lexicon.marker(marker.encode()) for marker in ("<s>", "</s>", "<unk>")}

    def _ids_of_word(self, word: str, *, is_first: bool) -> list[int]:
        if word in self._markers:
            return [self._markers[word]]
        return self.lexicon.ids_of_word(ccnet.normalize(word) if self._is_ccnet else word, is_first=is_first)

    def _converted(self, wanted: type[Model]) -> Model:
        return self.to_ngram_model() if wanted is NgramModel else self

    def _normalized(self, documents: Chunk) -> Chunk:
        return ccnet.normalize_each(documents) if self._is_ccnet else documents

    def _spread(self, lines: Chunk, *, bos: bool, eos: bool) -> GappedLines:
        markers = (self._markers["<s>"] if bos else None), (self._markers["</s>"] if eos else None)
        return GappedLines.of(self.lexicon.encode(lines), *markers)

    def _names(self, lines: Chunk, stream: GappedLines) -> list[str]:
        names = np.full(len(stream.numbers), "<s>", object)
        names[stream.positions.values] = "</s>"
        names[stream.words] = self.lexicon.split(lines)
        return names.tolist()

    def _ngram_at(self, line: Chunk, prediction: int, *, bos: bool) -> list[str]:
        stream = self._spread(line, bos=bos, eos=True)
        names, position = self._names(line, stream), int(stream.positions.values[prediction])
        order = explanation.Walk(self._tables, stream.numbers, names).full_order(position)
        return names[position + 1 - order : position + 1]


def _tables_in(content: Array, name: str) -> Tables:
    file = Cursor(read_only(content), name)
    header = read_header(file)
    tables = (TrieTables if header.is_trie else ProbingTables)(file, header)
    check_words(tables)
    return tables


def _refuse_fractions(exact: bool) -> None:
    if exact:
        raise UsageError("a KenLM binary holds rounded logarithms, so it has no exact fractions", "Leave --exact out.")
