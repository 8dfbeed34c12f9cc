"""What an `NgramModel` answers from its lexicon and estimator."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from workings.core.files import PathLike
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource
from workings.lm import explanation
from workings.lm.algorithms.base import Estimator
from workings.lm.evidence import NgramEvidence
from workings.lm.formats import arpa_writer
from workings.lm.formats.arpa_spelling import ArpaSpelling
from workings.lm.histories import Histories
from workings.lm.ngram_scoring import NgramScoring, parse_history
from workings.lm.scoring.predictor import TriePredictor
from workings.lm.surprise import Surprise
from workings.tokenizer.lexicon import (
    BOUNDARY,
    FIRST_ENTRY,
    UNKNOWN,
    with_boundaries,
)
from workings.tokenizer.model import Tokenizer


class NgramQueries(NgramScoring):
    """Probabilities of words, workings, and the spellings of the ARPA export."""

    estimator: Estimator

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return self.estimator.order

    def __contains__(self, word: object) -> bool:
        """Whether `probability` knows a word, or takes it for `<unk>`. Over subwords, it must know all the tokens."""
        if word in ("<s>", "</s>"):
            return self.estimator.markers.start if word == "<s>" else self.estimator.markers.end
        if not isinstance(word, str) or word == "<unk>" or not word.strip(" "):
            return False
        if isinstance(self.units, Tokenizer) and self.units.unknown_id in self.units.encode(word, template=False):
            return False
        return min(self.lexicon.ids_of_word(word, is_first=False), default=UNKNOWN) >= FIRST_ENTRY

    def probability(self, word: str, history: str | Sequence[str] = "", *, exact: bool = False) -> float | Fraction:
        """Give the probability of a word after some words.

        Parameters
        ----------
        word
            A word, or `</s>`. Over subwords, this is the product for its tokens, with the space before it.
        history
            The words before it, as a text or a list. Open them with `<s>` for the start of a line.
        exact
            Give a Fraction.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> lm.probability("we", "<s>"), lm.probability("tea", "we drink")
        (1.0, 0.5)
        """
        history, opens_line = parse_history(history)
        ids = [BOUNDARY] if word == "</s>" else self.lexicon.ids_of_word(word, is_first=opens_line and not history)
        model = Histories(self.estimator.exactly(), self.lexicon, only=ids) if exact else self._histories
        state, probability = model.start(history, opens_line=opens_line), Fraction(1)
        for id in ids:
            probability *= model.distribution(state).weight(id)
            state = model.advance(state, id)
        return Fraction(probability) if exact else float(probability)

    def _explain_word(self, word: str, history: str = "") -> explanation.Explained:
        """The exact formula that gives `probability`, and the steps that hold it."""
        value = self.probability(word, history, exact=True)
        return explanation.explain_word(self.estimator.exactly(), self.lexicon, history.split(), word, value)

    def exact_probabilities(self, text: str) -> list[Fraction]:
        """Give the probability of each prediction in a text, as Fractions.

        Parameters
        ----------
        text
            One text. The end of each line is predicted too, if the model has `</s>`.
        """
        stream = with_boundaries(self.lexicon.encode(Chunk.of([as_bytes(text)]).sequences()[0]))
        is_predicted = (stream[1:] != BOUNDARY) | self.estimator.markers.end
        return self.estimator.exactly().probabilities(stream)[1:][is_predicted].tolist()

    def _next_tokens(self, *, exact: bool = False) -> Histories:
        return Histories(self.estimator.exactly(), self.lexicon) if exact else self._histories

    def explain(
        self,
        text: str,
        *,
        exact: bool = False,
        bos: bool = True,
        eos: bool = True,
        evidence: EvidenceSource | None = None,
    ) -> Working:
        """Show the estimator's formula at each order, for each token or, past 60, the ten most surprising.

        Parameters
        ----------
        text
            One text.
        exact
            Work in fractions.
        bos, eos
            As for `score`.
        evidence
            An `Index` or its file, whose lines go under the numbers.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> "1/2" in lm.explain("we drink tea", exact=True).render()
        True
        """
        estimator = self.estimator.exactly() if exact else self.estimator
        chunk = Chunk.of([as_bytes(text)])
        scores = self._score_chunk(chunk, bos=bos, eos=eos)
        logs = self._token_logs(chunk.sequences()[0], bos=bos, eos=eos).values
        surprise = Surprise.of(chunk, scores, self)
        lines = None if evidence is None else NgramEvidence(evidence, self.card, self.lexicon, estimator)
        return explanation.explain(
            estimator, self.lexicon, text, logs, scores.each()[0], surprise, bos=bos, eos=eos, evidence=lines
        )

    def split(self, text: str) -> list[str]:
        """Give a text's tokens as the ARPA export spells them. With spaces between them, they are what KenLM needs.

        Parameters
        ----------
        text
            One text.

        Examples
        --------
        >>> wk.NgramModel.train(["We don't drink tea."], lowercase=True).split("Don’t drink rum.")
        ['do', "n't", 'drink', 'rum', '.']
        """
        lines = Chunk.of([as_bytes(text)]).sequences()[0]
        return [as_text(token) for line in self._arpa_spelling.split(lines) for token in line]

    @cached_property
    def _arpa_spelling(self) -> ArpaSpelling:
        return ArpaSpelling(self.lexicon)

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self.estimator, self.lexicon)

    def _make_predictor(self) -> TriePredictor:
        return TriePredictor(self.estimator, self.lexicon)

    def _ngram_at(self, line: Chunk, prediction: int, *, bos: bool) -> list[str]:
        named = explanation.Line(self.lexicon, line)
        return named.ngram(prediction + 1, self.estimator.full_orders(named.stream, bos=bos)[prediction + 1])

    def _write_arpa(self, path: PathLike, threads: int | None) -> None:
        arpa_writer.write(self.estimator, self.lexicon, path, threads)
