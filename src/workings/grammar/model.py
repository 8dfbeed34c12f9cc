"""The `Grammar`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any, Self, Unpack, overload

from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, exporting
from workings.core.jobs import Workers
from workings.core.model import Card, Model, export_format
from workings.core.options import Settings, picked, settings_from
from workings.core.output_kinds import RULES
from workings.core.progress import progress
from workings.core.stored import Stored
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import plain_texts
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.small_tables import each_file
from workings.explain.results import Records
from workings.explain.working import Working
from workings.grammar import explanation, spacing, training
from workings.grammar.evaluation import Brackets
from workings.grammar.formats import notation
from workings.grammar.formats.brackets import Trees, read_trees
from workings.grammar.parse import Parse
from workings.grammar.rules import WORD, Rule, by_frequency, count_rules
from workings.grammar.search import LONGEST_SENTENCE, Search
from workings.grammar.settings import ALGORITHMS, EvaluationOptions, SamplingOptions, TrainingOptions
from workings.grammar.transforms import Transform
from workings.tagger.settings import PredictionOptions, StreamingOptions, TextOptions
from workings.treebank.explanation import sentence_working
from workings.treebank.splitter import Splitter
from workings.words.splitting import Words

Sentence = str | Sequence[str]
_Splitting = Callable[[str], list[list[str]]]
_FORMATS = {".cfg": "nltk", ".pcfg": "nltk", ".txt": "nltk", ".wk": "workings"}
_MOST_DRAWS, _MOST_TREES = 1000, 10_000


class Grammar(Model):
    """A context-free grammar, with or without probabilities. Make one with `from_text`, `train` or `load`.

    Examples
    --------
    >>> grammar = wk.Grammar.from_text("S -> S 'and' S | 'x'")
    >>> grammar.count("x and x and x")
    2
    """

    kind = "grammar"
    foreign_suffixes = (".cfg", ".pcfg")

    def __init__(self, search: Search, splitter: Splitter | None, card: Card) -> None:
        self.search, self.splitter, self.card = search, splitter, card

    @classmethod
    def train(cls, data: Trees, **options: Unpack[TrainingOptions]) -> Self:
        """Learn a grammar from a treebank, with a model of unknown words and a sentence splitter.

        Parameters
        ----------
        data
            Penn-style brackets in a file, folder, glob or URL, in several, or in a str; or Trees.

        Examples
        --------
        >>> grammar = wk.Grammar.train("(S (NP (N dogs)) (VP (V bark))) (S (NP (N cats)) (VP (V sleep)))")
        >>> grammar.parse("dogs sleep").tree
        (S (NP (N dogs)) (VP (V sleep)))
        """
        asked = settings_from(TrainingOptions, options)
        abbreviations = read_abbreviations(asked.abbreviations)
        trees = training.cleaned(read_trees(data, asked.encoding), asked.keep_functions)
        judged = asked.dev and read_trees(asked.dev, asked.encoding)
        model = cls(*training.train(trees, asked, abbreviations))
        model.card.scores = dict(model.evaluate(judged, threads=asked.threads)) if judged else {}
        return model

    @classmethod
    def from_text(cls, text: str | Iterable[str], source: str = "the grammar given") -> Self:
        """Make a grammar from rules in NLTK's notation, with or without probabilities.

        Parameters
        ----------
        text
            The rules, as one text or as lines, such as `S -> NP VP [0.8] | 'yes' [0.2]`.
        source
            What an error calls the text.
        """
        start, rules = notation.read_rules(text.splitlines() if isinstance(text, str) else text, source)
        return cls(Search.written(start, rules), None, Card({"algorithm": "written"}))

    @classmethod
    def from_trees(cls, trees: Trees, *, parents: int = 0) -> Self:
        """Count the rules of a few trees as a textbook does: with no unknown words, and no trees pieced together.

        Parameters
        ----------
        trees
            As for `train`.
        parents
            Mark each phrase and tag with so many of its ancestors.
        """
        rooted, has_outer = training.under_one_start(training.cleaned(read_trees(trees)), always=False)
        transform = Transform(parents, split_tags=parents > 0)
        changed = list(map(transform.apply, rooted))
        counts = count_rules(changed)
        rows = [[parent, children, str(chance)] for parent, children, chance in by_frequency(counts)]
        search = Search(changed[0].label, rows, False, transform.origins, has_outer, None, counts)
        return cls(search, None, Card({"algorithm": "written"}))

    @classmethod
    def from_file(cls, path: PathLike, encoding: str = "utf-8") -> Self:
        """Read a file of rules in NLTK's notation.

        Parameters
        ----------
        path, encoding
            The file, and its encoding.
        """
        return next(cls.from_text(lines, source) for source, lines in each_file(path, encoding))

    @property
    def rules(self) -> Sequence[Rule]:
        """Its rules. Those of a latent grammar are without their subcategories."""
        return self.search.pcfg.rules

    def parse(self, sentence: Sentence, top: int = 1) -> Parse:
        """Find the best tree of one sentence: the most probable, or without probabilities that with the fewest rules.

        Parameters
        ----------
        sentence
            A list of words, or a str that is split.
        top
            How many trees to find. Those after the best are in `others`.

        Examples
        --------
        >>> parse = wk.Grammar.from_text("S -> 'very' S [1/3] | 'good' [2/3]").parse("very good")
        >>> parse.tree, parse.probability
        ((S very (S good)), Fraction(2, 9))
        """
        require_range(1, _MOST_TREES, top=top)
        return self.search.parse(self._words(sentence), top)

    def inside(self, sentence: Sentence) -> Fraction | float:
        """Give a sentence's probability over all its trees, as a Fraction where that is cheap.

        A latent grammar sums the trees that pruning has left.

        Parameters
        ----------
        sentence
            A list of up to 100 words, or a str that is split.
        """
        if not self.search.pcfg.is_weighted:
            raise UsageError("this grammar has no probabilities", "Add them, or count the parses.")
        return self.search.total(self._words(sentence), "inside")[0]

    def count(self, sentence: Sentence) -> int | float:
        """Give the number of a sentence's parses. A unary cycle makes it infinite.

        Parameters
        ----------
        sentence
            A list of up to 100 words, or a str that is split.
        """
        return self.search.total(self._words(sentence), "count")[0]

    def _sums(self, sentence: Sentence) -> dict[str, Any]:
        """Those of `inside` and `count` that it has."""
        words = self._words(sentence)
        if not 0 < len(words) <= LONGEST_SENTENCE:
            return {}
        inside = zip(("inside", "log10_inside"), self.search.total(words, "inside"), strict=True)
        return (dict(inside) if self.search.pcfg.is_weighted else {}) | {"parses": self.count(words)}

    @overload
    def predict(self, text: str, *, top: int = ..., **options: Unpack[PredictionOptions]) -> Records[Parse]: ...  # type: ignore[overload-overlap]
    @overload
    def predict(
        self, text: Iterable[str], *, top: int = ..., **options: Unpack[PredictionOptions]
    ) -> list[Records[Parse]]: ...
    def predict(
        self, text: str | Iterable[str], *, top: int = 1, **options: Unpack[PredictionOptions]
    ) -> Records[Parse] | list[Records[Parse]]:
        r"""Give a Parse for each sentence of a raw text, or such a list for each of many.

        Parameters
        ----------
        text
            Many come in a list, a series or a data frame. A missing value is an empty text. For a written grammar, each
            line is a sentence.
        top
            How many of the best trees each Parse has.

        Examples
        --------
        >>> grammar = wk.Grammar.from_text("S -> 'very' S | 'good'")
        >>> [parse.tree for parse in grammar.predict("very good\ngood very")]
        [(S very (S good)), None]
        """
        asked = settings_from(PredictionOptions, options)
        split = self._splitting(asked, read_abbreviations(asked.abbreviations))
        if isinstance(text, str):
            [parses] = self._predicted([text], top, split, threads=1)
            return parses
        return list(self._predicted(plain_texts(text), top, split, asked.threads))

    def predict_corpus(
        self, data: Data, *, top: int = 1, **options: Unpack[StreamingOptions]
    ) -> Iterator[Records[Parse]]:
        """Stream what `predict` gives for each document of a corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        top
            As for `predict`.
        """
        asked = settings_from(StreamingOptions, options)
        corpus = Corpus.of(data, **picked(Reading, options))
        if not self.splitter:
            return self._predicted(corpus, top, self._splitting(asked, []), asked.threads)
        return self._predicted(
            corpus._for_own_splitter(), top, self._splitting(asked, corpus.abbreviations), asked.threads
        )

    def evaluate(self, gold: Trees, **options: Unpack[EvaluationOptions]) -> Brackets:
        """Parse the words of some trees, without their tags, and score the brackets as EVALB does.

        Parameters
        ----------
        gold
            Trees, as for `train`.
        """
        asked = settings_from(EvaluationOptions, options)
        trees, parses = training.cleaned(read_trees(gold, asked.encoding)), []
        with Workers(asked.threads) as workers, progress("Parsing", len(trees)) as advance:
            for parse in workers.map(self.search.parse, (tree.words for tree in trees)):
                parses.append(parse)
                advance(1)
        return Brackets._of(trees, parses)

    def explain(
        self,
        text: Sentence,
        *,
        top: int = 1,
        **options: Unpack[TextOptions],
    ) -> Working:
        """Show each sentence's tree, how the chart gives it, and the sum and the number of all its trees.

        Parameters
        ----------
        text
            A raw text, or a list of one sentence's words.
        top
            As for `predict`.

        Examples
        --------
        >>> wk.Grammar.from_text("S -> 'very' S | 'good'").explain("very good").save("chart.html")
        """
        parses: list[Parse]
        if isinstance(text, str):
            parses = self.predict(text, top=top, **options)
        else:
            parses = [self.parse(text, top)] if len(text) else []
        return sentence_working(parses, explanation.explain_parses(self.search, parses))

    def sample(self, count: int = 1, **options: Unpack[SamplingOptions]) -> list[str]:
        """Draw sentences from the grammar.

        Parameters
        ----------
        count
            How many.
        """
        asked = settings_from(SamplingOptions, options)
        require_range(1, count=count)
        random, source = Random(asked.seed), self.search.latent or self.search.pcfg

        def expanded() -> list[str] | None:
            """The words of one derivation, or None if it grows too long or meets a symbol without a rule."""
            words: list[str] = []
            pending: list[Any] = [None]  # stands for the start symbol
            for _ in range(100 * asked.max_words - 1):  # unary rules could go round for ever
                if not pending or len(words) + len(pending) > asked.max_words:
                    break
                symbol = pending.pop()
                if isinstance(symbol, str) and symbol.startswith(WORD):
                    words.append(symbol[1:])
                elif children := source.expand(symbol, random):
                    pending += reversed(children)
                else:
                    return None
            return None if pending else words

        def draw() -> str:
            for _ in range(_MOST_DRAWS):
                if (words := expanded()) is not None:
                    return " ".join(words)
            cause = f"no sentence of up to {asked.max_words} words came in {_MOST_DRAWS:,} draws"
            raise UsageError(cause, "Raise --max-words, and check that each symbol has a rule.")

        return [draw() for _ in range(count)]

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the rules in NLTK's notation, without the model of unknown words; or our own file.

        Parameters
        ----------
        path
            The file.
        format
            `nltk` (.cfg, .pcfg, .txt), which cannot hold a latent grammar, or `workings` (.wk). By default the name
            decides.
        """
        if export_format(path, format, _FORMATS) == "workings":
            return self._write(path)
        if self.search.latent:
            raise UsageError("a list of rules cannot hold a latent grammar's lexicon", "Train with --algorithm plain.")
        with exporting(path, RULES) as file:
            return file.writelines(line.encode() for line in notation.write_rules(self.search.start, self.rules))

    def sizes(self) -> dict[str, Any]:
        """Give the numbers of `symbols`, `rules` and `lexical_rules`, and of any `subcategories`."""
        lexical, latent = sum(rule.is_lexical for rule in self.rules), self.search.latent
        sizes = {"symbols": self.search.pcfg.visible, "rules": len(self.rules) - lexical, "lexical_rules": lexical}
        return sizes | ({"subcategories": latent.subcategories} if latent else {})

    def pack(self) -> Stored:
        return self.search.pack().add("splitter", self.splitter.pack()) if self.splitter else self.search.pack()

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        stored.settings(card.settings).choice("algorithm", [*ALGORITHMS, "written"])
        splitter = Splitter.unpack(stored.part("splitter")) if "splitter" in stored.facts else None
        return cls(Search.unpack(stored), splitter, card)

    def _splitting(self, asked: Settings, abbreviations: Sequence[str]) -> _Splitting:
        """A function from a text to the words of each of its sentences."""
        if asked.tokenizer == "whitespace":
            return lambda text: [line.split() for line in text.splitlines()]
        if not self.splitter:
            if abbreviations:
                raise UsageError("a written grammar takes each line for a sentence", "Leave the abbreviations out.")
            return lambda text: [self._words(line) for line in text.splitlines()]
        split = self.splitter.chosen(asked.tokenizer, asked.one_sentence_per_line, abbreviations)
        return lambda text: [self._quoted(sentence.words) for _, sentence in split([text])]

    def _predicted(
        self, texts: Iterable[str], top: int, split: _Splitting, threads: int | None
    ) -> Iterator[Records[Parse]]:
        def parse_all(text: str) -> Records[Parse]:
            if not isinstance(text, str):
                raise UsageError(
                    f"a text must be a str, not {type(text).__name__}", "For a list of words, use `parse`."
                )
            return Records(self.parse(words, top) for words in split(text) if words)

        with Workers(threads) as workers:
            yield from workers.map(parse_all, texts)

    def _words(self, sentence: Sentence) -> list[str]:
        """What stands between spaces is a word if the grammar has it, and is otherwise split."""
        if not isinstance(sentence, str):
            return list(sentence)
        if self.splitter and self.search.pcfg.uncovered(sentence.split()):
            return self._quoted([word for _, found in self.splitter.split([sentence]) for word in found.words])
        words = []
        for piece in sentence.split():
            words += Words().split(piece) if self.search.pcfg.uncovered([piece]) else [piece]
        return words

    def _quoted(self, words: list[str]) -> list[str]:
        return spacing.with_penn_quotes(words) if self.search.pcfg.uncovered(['"', "``"]) == ['"'] else words
