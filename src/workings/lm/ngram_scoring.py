"""What our n-gram models and KenLM's share: all that follows from a lexicon and a `Predictor`."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.files import PathLike
from workings.core.model import export_format
from workings.documents.chunk import Chunk
from workings.lm.evaluation import Score, Scores
from workings.lm.language_model import LanguageModel
from workings.lm.scorer import Scorer
from workings.lm.scoring.predictor import Predictor
from workings.lm.scoring.stations import Stations, measured_stream
from workings.lm.scoring.sums import Sums
from workings.tokenizer.lexicon import BOUNDARY, Lexicon, Units, unwraps


class NgramScoring(LanguageModel):
    """The base of the language models that look n-grams up."""

    foreign_suffixes = (".arpa",)
    lexicon: Lexicon

    @abstractmethod
    def _make_predictor(self) -> Predictor: ...

    @abstractmethod
    def _ngram_at(self, line: Chunk, prediction: int, *, bos: bool) -> list[str]:
        """One of a line's predictions, counted from 0, after all of the history that the model can use."""

    @abstractmethod
    def _write_arpa(self, path: PathLike, threads: int | None) -> None: ...

    @property
    def units(self) -> Units:
        return self.lexicon.units

    @property
    def _unwraps(self) -> bool:
        return unwraps(self.units)

    def scorer(self) -> Scorer:
        """Give a Scorer, which takes a state and a word, for a decoder that extends many hypotheses."""
        return Scorer(self, self._stations)

    def export(self, path: PathLike, format: str | None = None, *, threads: int | None = None) -> None:
        """Write an ARPA file, or our own. An estimator that ARPA cannot hold is refused, and so is a probing binary.

        Parameters
        ----------
        path
            The file. Add .gz to compress an ARPA file.
        format
            `arpa` (.arpa, .lm) or `workings` (.wk). By default the name decides.
        threads
            All cores by default.
        """
        if export_format(path, format, {".arpa": "arpa", ".lm": "arpa", ".wk": "workings"}) == "arpa":
            self._write_arpa(path, threads)
        else:
            self._write(path)

    @cached_property
    def _stations(self) -> Stations:
        return Stations(self.lexicon, self._make_predictor())

    def _score_text(self, text: str, bos: bool, eos: bool) -> Score:
        """A long text, and one whose n-gram of probability zero must be named, go the way of a batch."""
        stations = self._stations
        station = stations.take()
        length = station.read_words(text)
        if length < 0:
            length = station.read_as_chunk(text)
        log, tokens, unknown = station.score_text(length, bool(bos), bool(eos) and stations.predictor.has_end)
        stations.append(station)
        if length > 0 and log > -math.inf:
            return Score._of(log, tokens, unknown)
        return super()._score_text(text, bos, eos)

    def _text_logs(self, text: str) -> Array:
        station = self._stations.take()
        length = station.read_words(text)
        is_scored = length > 0 and not math.isnan(station.score_text(length, True, True)[0])
        logs = station.logs[1:length].copy() if is_scored else super()._text_logs(text)
        if is_scored and not self._stations.predictor.has_end:
            logs = logs[station.stream[1:length] != BOUNDARY]
        self._stations.append(station)
        return logs

    def _token_logs(self, lines: Chunk, *, bos: bool = True, eos: bool = True) -> Ragged:
        ids, predictor = self.lexicon.encode_measuring(lines), self._stations.predictor
        stream = measured_stream(ids)
        logs = predictor.logs(stream, bos=bos)[1:]
        if eos and predictor.has_end:
            return Ragged(logs, ids.offsets + np.arange(ids.size + 1))
        return Ragged(logs[stream[1:] != BOUNDARY], ids.offsets)

    def _chunk_scorer(self, *, bos: bool, eos: bool) -> Callable[[Chunk], Scores]:
        return partial(self._score_chunk, bos=bos, eos=eos)

    def _score_chunk(self, chunk: Chunk, *, bos: bool = True, eos: bool = True) -> Scores:
        lines, documents = self._normalized(chunk).sequences()
        ids, predictor = self.lexicon.encode_measuring(lines), self._stations.predictor
        stream, boundaries = measured_stream(ids), ids.offsets + np.arange(ids.size + 1)
        logs = predictor.logs(stream, bos=bos)
        eos = bool(eos) and predictor.has_end
        zero_ngram = partial(self._zero_ngram, lines, documents, Ragged(logs[1:], boundaries), bos=bos, eos=eos)
        sums = Sums.of(stream, logs, boundaries[documents], eos=eos)
        return Scores(*sums, np.diff(lines.offsets[documents]), zero_ngram)

    def _zero_ngram(self, lines: Chunk, documents: Array, logs: Ragged, document: int, *, bos: bool, eos: bool) -> str:
        rows, last = range(*documents[document : document + 2]), None if eos else -1
        row = next(row for row in rows if np.isinf(logs.row(row)[:last]).any())
        line = Chunk.of([lines.text[lines.offsets[row] : lines.offsets[row + 1] - 1]])
        return " ".join(self._ngram_at(line, int(np.isinf(logs.row(row)).argmax()), bos=bos))


def parse_history(history: str | Sequence[str]) -> tuple[str, bool]:
    """As `probability` takes it. Gives the text without `<s>`, and whether that opened it."""
    text = history if isinstance(history, str) else " ".join(history)
    opens_line = text.split()[:1] == ["<s>"]
    return (text.lstrip().removeprefix("<s>").lstrip() if opens_line else text), opens_line
