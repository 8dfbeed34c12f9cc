"""What our n-gram models and KenLM's share: all that follows from a lexicon and a `Predictor`."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.files import PathLike
from workings.core.model import export_format
from workings.documents.chunk import Chunk, as_text
from workings.lm.evaluation import Score, Scores, score_of
from workings.lm.language_model import LanguageModel
from workings.lm.scorer import Scorer
from workings.lm.scoring.encoding import measured_stream
from workings.lm.scoring.predictor import Predictor
from workings.lm.scoring.sums import Sums
from workings.lm.scoring.workspaces import WorkspacePool
from workings.tokenizer.lexicon import BOUNDARY, Lexicon, Units, unwraps
from workings.words.short_texts import NO_ROOM

_LOG_OF_ZERO = -math.inf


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
        return Scorer(self, self._workspaces)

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
    def _workspaces(self) -> WorkspacePool:
        return WorkspacePool(self.lexicon, self._make_predictor())

    def _score_text(self, text: str, bos: bool, eos: bool) -> Score:
        workspace = self._workspaces.take()
        try:
            length = workspace.encode(text)
        except UnicodeEncodeError:
            length = NO_ROOM
        is_words = length > 0 or (length := workspace.read_words(text)) > 0
        if not is_words:
            length = workspace.read_tokens(text)
        log, tokens, unknown = workspace.score_text(length, bool(bos), workspace.has_end and bool(eos))
        if length > 0 and log > _LOG_OF_ZERO:
            score = score_of(log, tokens, unknown)
        elif is_words and log == _LOG_OF_ZERO:
            score = score_of(log, tokens, unknown, workspace.zero_ngram(length, bos, eos))
        else:  # the text is long, a subword is impossible, or the model is damaged
            score = super()._score_text(text, bos, eos)
        self._workspaces.idle.append(workspace)
        return score

    def _text_probabilities(self, text: str) -> Array:
        workspace = self._workspaces.take()
        if (length := workspace.read_words(text)) < 0:
            length = workspace.read_tokens(text)
        if length < 0 or math.isnan(workspace.score_text(length, True, True)[0]):
            self._workspaces.idle.append(workspace)
            return super()._text_probabilities(text)
        values = workspace.values[1:length]
        if not workspace.has_end:
            values = values[workspace.stream[1:length] != BOUNDARY]
        probabilities = 10**values if self._workspaces.predictor.gives_logs else values.copy()
        self._workspaces.idle.append(workspace)
        return probabilities

    def _token_logs(self, lines: Chunk, *, bos: bool = True, eos: bool = True) -> Ragged:
        (stream, boundaries), predictor = measured_stream(self.lexicon, lines), self._workspaces.predictor
        values = predictor.values(stream, bos=bos)[1:]
        with np.errstate(divide="ignore"):
            logs = values if predictor.gives_logs else np.log10(values)
        if eos and predictor.has_end:
            return Ragged(logs, boundaries)
        return Ragged(logs[stream[1:] != BOUNDARY], boundaries - np.arange(len(boundaries)))

    def _chunk_scorer(self, *, bos: bool, eos: bool) -> Callable[[Chunk], Scores]:
        return partial(self._score_chunk, bos=bos, eos=eos)

    def _score_chunk(self, chunk: Chunk, *, bos: bool = True, eos: bool = True) -> Scores:
        lines, documents = self._normalized(chunk).sequences()
        (stream, boundaries), predictor = measured_stream(self.lexicon, lines), self._workspaces.predictor
        values = predictor.values(stream, bos=bos)
        eos = bool(eos) and predictor.has_end
        sums = Sums.of(stream, values, boundaries[documents], eos=eos, are_logs=predictor.gives_logs)
        is_zero = Ragged(values[1:] == (_LOG_OF_ZERO if predictor.gives_logs else 0), boundaries)
        zero_ngram = partial(self._zero_ngram, lines, documents, is_zero, bos=bos, eos=eos)
        return Scores(*sums, np.diff(lines.offsets[documents]), zero_ngram)

    def _zero_ngram(
        self, lines: Chunk, documents: Array, is_zero: Ragged, document: int, *, bos: bool, eos: bool
    ) -> str:
        rows, last = range(*documents[document : document + 2]), None if eos else -1
        row = next(row for row in rows if is_zero.row(row)[:last].any())
        line = lines.text[lines.offsets[row] : lines.offsets[row + 1] - 1]
        workspace = self._workspaces.take()
        if (length := workspace.read_words(as_text(line))) > 0:
            workspace.score_text(length, bool(bos), eos)
            ngram = workspace.zero_ngram(length, bos, eos)
        else:
            ngram = " ".join(self._ngram_at(Chunk.of([line]), int(is_zero.row(row).argmax()), bos=bos))
        self._workspaces.idle.append(workspace)
        return ngram


def parse_history(history: str | Sequence[str]) -> tuple[str, bool]:
    """As `probability` takes it. Gives the text without `<s>`, and whether that opened it."""
    text = history if isinstance(history, str) else " ".join(history)
    opens_line = text.split()[:1] == ["<s>"]
    return (text.lstrip().removeprefix("<s>").lstrip() if opens_line else text), opens_line
