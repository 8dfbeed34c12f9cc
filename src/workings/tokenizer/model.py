"""The `Tokenizer`: text to ids and back."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Self, Unpack, overload

from workings.core.arrays import Ragged
from workings.core.cluster import connected
from workings.core.errors import UsageError
from workings.core.files import PathLike, check_output
from workings.core.model import Card, Model
from workings.core.options import picked, settings_from, settled
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import each_text
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.results import Records
from workings.explain.working import Working
from workings.tokenizer import explanation, locating
from workings.tokenizer.decoding import Template, try_decoders
from workings.tokenizer.description import Description
from workings.tokenizer.detokenizer import Detokenizer, not_an_id, require_id
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.evaluation import Compression, measure_compression
from workings.tokenizer.evidence import token_evidence
from workings.tokenizer.formats import exporting, id_array, vocab_txt
from workings.tokenizer.locating import Token
from workings.tokenizer.replaying import TRAINING_SETTINGS, replay
from workings.tokenizer.settings import (
    CorpusEncodingOptions,
    CorpusExtensionOptions,
    CorpusReplayOptions,
    EncodingOptions,
    Options,
    SpecialTokenOptions,
    TrainingOptions,
)
from workings.tokenizer.spelling import readable
from workings.tokenizer.training import extension, run
from workings.tokenizer.training.plan import Plan

_USUAL_ENCODING = settings_from(EncodingOptions, {})
_NO_TEMPLATE = Template([], [], False)


class Tokenizer(Model):
    """A subword tokeniser, which turns text into ids and back. Make one with `train` or `load`.

    Examples
    --------
    >>> tokenizer = wk.Tokenizer.train(["low lower lowest"])
    >>> tokenizer.decode(tokenizer.encode("Any text: 中文"))
    'Any text: 中文'
    """

    kind = "tokenizer"
    foreign_suffixes = (".json", ".tiktoken", ".model")

    def __init__(self, description: Description, card: Card) -> None:
        self.description = description
        self.card = card
        self.template = Template.of(description)
        self._encoders: dict[bool, Encoder] = {}

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[TrainingOptions]) -> Self:
        """Learn a vocabulary of subwords from a corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.

        Examples
        --------
        >>> wk.Tokenizer.train(["low lower lowest"], vocab_size=258).tokenize("slow")
        ['s', 'low']
        """
        plan = Plan(**settled(Options, options))
        corpus = data if isinstance(data, CachedCorpus) else Corpus.of(data, **picked(Reading, options))
        with connected(plan.scheduler) as cluster:
            return cls(*run.train(corpus, plan, cluster=cluster))

    @classmethod
    def from_vocabulary(cls, tokens: Sequence[str], *, marker: str = "##") -> Self:
        """Make a WordPiece tokeniser from given tokens.

        Parameters
        ----------
        tokens
            In the order of their ids. `[UNK]` is added at the end if it is not among them.
        marker
            What opens a token that goes on with a word.
        """
        description = vocab_txt.word_piece(list(dict.fromkeys([*tokens, "[UNK]"])), marker)
        return cls(description, Card({"algorithm": "wordpiece", "marker": marker}))

    def extend(self, data: Data, **options: Unpack[CorpusExtensionOptions]) -> Self:
        """Give a BPE tokeniser with every id of this one, and after them tokens that are learned from new text.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
        asked = settings_from(CorpusExtensionOptions, options)
        corpus = Corpus.of(data, **picked(Reading, options))
        return type(self)(*extension.extend(self.description, self.card, corpus, asked))

    @property
    def vocabulary(self) -> list[bytes]:
        """The bytes of each token, by id."""
        return self.description.vocabulary

    @property
    def vocab_size(self) -> int:
        """The number of ids, with those of the special tokens."""
        return len(self.description.spellings)

    @property
    def unknown_id(self) -> int | None:
        """The id of the unknown token, or None if there is none."""
        model = self.description.model
        return model.get("unk_id", self.description.ids.get(model.get("unk_token") or ""))

    def token(self, id: int) -> str:
        r"""Give a token as people read it, with `\xe0` for a byte that is only part of a character.

        Parameters
        ----------
        id
            From 0 to `vocab_size` − 1.
        """
        require_id(id, self.vocab_size)
        return readable(self.vocabulary[id])

    @overload
    def tokenize(self, text: str) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def tokenize(self, text: Iterable[str]) -> list[list[str]]: ...
    def tokenize(self, text: str | Iterable[str]) -> list[str] | list[list[str]]:
        """Give the tokens of a text, or of each of many, as `token` spells them and without a template.

        Parameters
        ----------
        text
            A str, or many in a list or a series.

        Examples
        --------
        >>> wk.Tokenizer.from_vocabulary(["un", "##do"]).tokenize("undo it")
        ['un', '##do', '[UNK]']
        """
        if not isinstance(text, str):
            return [list(map(self.token, ids)) for ids in self.encode(text, template=False)]
        return list(map(self.token, self._encoder(False).encode_one(as_bytes(text))))

    @overload
    def encode(self, text: str, **options: Unpack[EncodingOptions]) -> list[int]: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, text: Iterable[str], **options: Unpack[EncodingOptions]) -> list[list[int]]: ...
    def encode(self, text: str | Iterable[str], **options: Unpack[EncodingOptions]) -> list[int] | list[list[int]]:
        """Give the ids of a text, or of each of many.

        Parameters
        ----------
        text
            A str, or many in a list or a series.

        Examples
        --------
        >>> wk.Tokenizer.from_vocabulary(["un", "##do", "do"]).encode(["undo", "do"])
        [[0, 1], [2]]
        """
        asked = settings_from(EncodingOptions, options) if options else _USUAL_ENCODING
        around = self.template if asked.template else _NO_TEMPLATE
        if isinstance(text, str):
            return around.before + self._encoder(asked.allow_special).encode_one(as_bytes(text)) + around.after
        encode = partial(self._encode_chunk, allow_special=asked.allow_special, around=around)
        chunks = in_chunks(map(as_bytes, each_text(text)))
        return [row for ids in map_chunks(encode, chunks, None) for row in ids.to_lists()]

    def encode_corpus(self, data: Data, **options: Unpack[CorpusEncodingOptions]) -> Iterator[Ragged]:
        """Stream a corpus's ids as NumPy arrays: in each batch, document i has values[offsets[i]:offsets[i + 1]].

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
        asked = settings_from(CorpusEncodingOptions, options)
        around = self.template if asked.template else _NO_TEMPLATE
        if asked.end_token is not None:
            if asked.end_token not in self.description.ids:
                special = ", ".join(token.content for token in self.description.added[:5])
                cure = f"This tokeniser's special tokens: {special or 'none (see --special-token)'}."
                raise UsageError(f"there is no token {asked.end_token!r}", cure)
            around = around._replace(after=[*around.after, self.description.ids[asked.end_token]])
        self._encoder(asked.allow_special)  # made here, so that the threads do not each make one
        encode = partial(self._encode_chunk, allow_special=asked.allow_special, around=around)
        return map_chunks(encode, Corpus.of(data, **picked(Reading, options)).chunks(), asked.threads)

    def encode_to_file(self, data: Data, path: PathLike, **options: Any) -> id_array.Written:
        """Write a corpus's ids as one NumPy array, in the smallest type that fits.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        path
            Such as ids.npy. The documents' offsets go into ids.offsets.npy, beside it.
        **options
            `allow_special`, `template`, `end_token` and `threads`, as for `encode_corpus`; and the options of `Corpus`.
        """
        corpus = Corpus.of(data, **{name: options.pop(name) for name in Reading.__annotations__ if name in options})
        for target in (path, id_array.offsets_path(path)):
            check_output(target, corpus.files)
        return id_array.write(self.encode_corpus(corpus, **options), path, self.vocab_size)

    def _encode_chunk(self, chunk: Chunk, allow_special: bool = False, around: Template | None = None) -> Ragged:
        ids = self._encoder(allow_special).encode(chunk)
        return around.apply(ids) if around else ids

    def locate(self, text: str, *, allow_special: bool = False, template: bool = True) -> Records[Token]:
        """Give the tokens with their ids and their offsets, in characters, into the text as given.

        Parameters
        ----------
        text
            One text.
        allow_special, template
            As for `encode`.
        """
        before, after = ([Token(id, self.token(id), 0, 0) for id in ids if template] for ids in self.template[:2])
        return Records(
            [*before, *locating.locate(self.token, self.template, self._encoder(allow_special), text), *after]
        )

    @overload
    def decode(self, ids: Iterable[int]) -> str: ...
    @overload
    def decode(self, ids: Iterable[Iterable[int]]) -> list[str]: ...
    def decode(self, ids: Iterable[int] | Iterable[Iterable[int]]) -> str | list[str]:
        """Give the text of some ids, or of each of many rows of them. A template round them is taken off.

        Parameters
        ----------
        ids
            A list or an array of ids, or of rows of ids.

        Examples
        --------
        >>> wk.Tokenizer.from_vocabulary(["un", "##do", "do"]).decode([0, 1, 2])
        'undo do'
        """
        return self._detokenizer.decode(ids)

    def evaluate(
        self, data: Data | CachedCorpus, *, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Compression:
        """Measure how compactly a corpus is encoded.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        threads
            All cores by default.
        **reading
            The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

        Examples
        --------
        >>> wk.Tokenizer.from_vocabulary(["un", "##do", "do"]).evaluate(["undo do"]).tokens_per_word
        1.5
        """
        text = TrainingText(data, "Encoding", **reading)
        return measure_compression(text, self._encode_chunk, self.vocab_size, self.unknown_id, threads)

    def explain(
        self, text: str, *, evidence: Model | PathLike | None = None, **options: Unpack[SpecialTokenOptions]
    ) -> Working:
        """Show the tokens of a text, and for each word BPE's merges, WordPiece's matches or Unigram's lattice.

        Parameters
        ----------
        text
            One text.
        evidence
            An `Index` or its file. It gives lines in which the text's rarer merges are made, or its tokens cut out.

        Examples
        --------
        >>> wk.Tokenizer.train(["low lower lowest"]).explain("slow").save("merges.html")
        """
        asked = settings_from(SpecialTokenOptions, options)
        [ids] = self.encode([text], allow_special=asked.allow_special)
        encoder, lines = self._encoder(asked.allow_special), []
        if evidence is not None:
            lines = token_evidence(evidence, self.card, self.description, encoder).of_text(text)
        return explanation.explain(self.description, encoder, text, ids, lines)

    def replay(
        self, data: Data, *, evidence: Model | PathLike | None = None, **options: Unpack[CorpusReplayOptions]
    ) -> Working:
        """Train again with this tokeniser's settings, and show the candidates and the words at each of the first steps.

        Parameters
        ----------
        data
            The corpus that it was trained on.
        evidence
            An `Index` or its file. It gives lines in which each merge is made.
        """
        asked = settings_from(CorpusReplayOptions, options)
        return replay(self.card, Corpus.of(data, **picked(Reading, options)), asked, evidence)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the tokeniser for another library. A format that cannot hold it exactly is refused.

        Parameters
        ----------
        path
            A file, or a folder for transformers.
        format
            `json` (.json), `tiktoken` (.tiktoken), `sentencepiece` (.model), or `transformers` (a folder, or a name
            without a suffix). By default the name decides.
        """
        exporting.export(self.description, path, format)

    def _prepare(self) -> None:
        """Build now what is otherwise built on first use, so that what cannot be reproduced is refused at once."""
        _ = self._encoder(False).segmenter
        try_decoders(self.description)

    def sizes(self) -> dict[str, Any]:
        """Give the number of `tokens`, and for BPE that of `merges`."""
        merges = {"merges": len(self.description.merges)} if self.description.model["type"] == "BPE" else {}
        return {"tokens": self.vocab_size, **merges}

    def pack(self) -> Stored:
        return Stored().add("description", self.description.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        settings = stored.settings(card.settings)
        settings.fact("algorithm", str)
        settings.typed(TRAINING_SETTINGS)
        tokenizer = cls(Description.unpack(stored.part("description")), card)
        if stored.scans:  # setting the steps up tries their options
            tokenizer._encoder(False)
            try_decoders(tokenizer.description)
        return tokenizer

    def _not_an_id(self, id: object) -> UsageError:
        return not_an_id(id, self.vocab_size)

    def _encoder(self, allow_special: bool) -> Encoder:
        if allow_special not in self._encoders:
            self._encoders[allow_special] = Encoder(self.description, allow_special=allow_special)
        return self._encoders[allow_special]

    @cached_property
    def _detokenizer(self) -> Detokenizer:
        return Detokenizer(self.description, self.template)
