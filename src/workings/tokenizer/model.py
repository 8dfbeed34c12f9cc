"""The `Tokenizer`: text to ids and back."""

import pkgutil
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Ragged
from workings.core.cluster import connected
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, check_output
from workings.core.model import Card, Model, export_format
from workings.core.options import picked, settings_from, settled
from workings.core.progress import log
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import each_text
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.results import Record, Records
from workings.explain.working import Working
from workings.tokenizer import explanation, locating, scanners, training_working
from workings.tokenizer.decoding import Decoder, Template
from workings.tokenizer.description import Description, byte_level, regex_split
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.formats import id_array, sentencepiece_model, tiktoken_file, tokenizer_json, vocab_txt
from workings.tokenizer.library_steps import LibraryDecoder
from workings.tokenizer.locating import Token
from workings.tokenizer.settings import (
    MAX_SYMBOLS,
    CorpusEncodingOptions,
    CorpusExtensionOptions,
    CorpusReplayOptions,
    EncodingOptions,
    Options,
    SpecialTokenOptions,
    TrainingOptions,
)
from workings.tokenizer.spelling import readable
from workings.tokenizer.splitters import STYLES
from workings.tokenizer.training import extension, run
from workings.tokenizer.training.history import History
from workings.tokenizer.training.plan import Plan
from workings.tokenizer.training.sources import Counter
from workings.words.splitting import Words

_FORMATS = {".json": "json", ".tiktoken": "tiktoken", ".model": "sentencepiece", "": "transformers"}
_WRITERS = {
    "json": tokenizer_json.write,
    "tiktoken": tiktoken_file.write,
    "sentencepiece": sentencepiece_model.write,
    "transformers": tokenizer_json.write_folder,
}
# Those that `replay` trains with again.
_TRAINING_SETTINGS = {
    **dict.fromkeys(("vocab_size", "min_count", "pooled_merges", "parity_window"), float),
    **dict.fromkeys(("pretokenizer", "marker", "normalize"), str),
    "special_tokens": list[str],
    "weights": dict[str, float],
}


@dataclass(frozen=True)
class Compression(Record):
    """How compactly a tokeniser encodes a corpus. A template's tokens are not counted.

    Attributes
    ----------
    bytes_per_token, tokens_per_word
        Words are what stands between white space.
    tokens, unknown
        The number of all tokens, and of those that are the unknown token.
    bytes, documents
        The size of the corpus.
    vocabulary_used
        The share of the vocabulary that occurs.
    """

    bytes_per_token: float
    tokens_per_word: float
    tokens: int
    unknown: int
    bytes: int
    documents: int
    vocabulary_used: float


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
        description = self.description
        extension.require_bpe(description)
        if (asked.new_tokens is None) == (asked.vocab_size is None):
            raise UsageError("it is not clear how many tokens to add", "Give either --new-tokens or --vocab-size.")
        require_range(1, MAX_SYMBOLS - self.vocab_size, new_tokens=asked.new_tokens)
        require_range(self.vocab_size + 1, MAX_SYMBOLS, vocab_size=asked.vocab_size)
        if asked.pretokenizer:
            if not description.is_byte_level:
                raise UsageError("only a byte-level tokeniser can change its pattern", "Leave --pretokenizer out.")
            split = regex_split(scanners.pattern(STYLES[asked.pretokenizer], False))
            description = replace(description, pre_tokenizers=[split, byte_level(use_regex=False)])
        counter = Counter(Encoder(description).cut, asked.seed, asked.threads)
        size = asked.vocab_size or self.vocab_size + (asked.new_tokens or 0)
        counts = counter.count(Corpus.of(data, **picked(Reading, options)))
        description = extension.extended(description, counts, size, asked.min_count)
        if len(description.spellings) < size:
            log.warning("The corpus yields only %d new tokens.", len(description.spellings) - self.vocab_size)
        settings = {"algorithm": self.card.settings["algorithm"], "extended_from": self.vocab_size, "vocab_size": size}
        return type(self)(description, Card(settings | {"min_count": asked.min_count}, counter.facts()))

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
        if not self._is_id(id):
            raise self._not_an_id(id)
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
        return list(map(self.token, self.encode(text, template=False)))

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
        asked = settings_from(EncodingOptions, options)
        encode = partial(
            self._encode_chunk, allow_special=asked.allow_special, around=self.template if asked.template else None
        )
        if isinstance(text, str):
            return encode(Chunk.of([as_bytes(text)])).values.tolist()
        return [
            row for ids in map_chunks(encode, in_chunks(map(as_bytes, each_text(text))), None) for row in ids.to_lists()
        ]

    def encode_corpus(self, data: Data, **options: Unpack[CorpusEncodingOptions]) -> Iterator[Ragged]:
        """Stream a corpus's ids as NumPy arrays: in each batch, document i has values[offsets[i]:offsets[i + 1]].

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
        asked = settings_from(CorpusEncodingOptions, options)
        around = self.template if asked.template else Template([], [], False)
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
        items: Any = ids.tolist() if hasattr(ids, "tolist") else ids
        if not _is_row(items):
            raise UsageError(f"{reprlib.repr(items)} is not a list of token ids", "Give a list, as `encode` returns.")
        items = list(items)
        if items and _is_row(items[0]):
            return [self.decode(row) for row in items]
        for id in items:
            if not (
                self._is_id(id) and (self.description.spellings[id] or id in self.description.model.get("hidden", ()))
            ):
                raise self._not_an_id(id)
        return self._decoder.decode(self.template.remove(items))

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
        uses = np.zeros(self.vocab_size, np.int64)
        words = 0

        def measure(chunk: Chunk) -> tuple[Ragged, int]:
            return self._encode_chunk(chunk), len(Words("whitespace")._cut(chunk).spans.starts)

        for ids, word_count in map_chunks(measure, text, threads):
            uses += np.bincount(ids.values, minlength=len(uses))
            words += word_count
        tokens = int(uses.sum())
        unknown = 0 if self.unknown_id is None else int(uses[self.unknown_id])
        if unknown > tokens / 100:
            log.warning("%.0f%% of the tokens are unknown, which makes the text look cheap.", 100 * unknown / tokens)
        rates = text.bytes / max(tokens, 1), tokens / words
        return Compression(*rates, tokens, unknown, text.bytes, text.documents, float(np.mean(uses > 0)))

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
            lines = _token_evidence(evidence, self.card, self.description, encoder).of_text(text)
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
        settings, history = self.card.settings, History(asked.steps)
        if "special_tokens" not in settings:
            raise UsageError("only training that was done here, from the start, can be replayed", "Train a tokeniser.")
        plan = Plan(**settled(Options, settings | {"parallel": asked.parallel}))
        learned, card = run.train(Corpus.of(data, **picked(Reading, options)), plan, history)
        working = training_working.working_of(
            history, plan.algorithm, plan.continuation, is_same_corpus=card.data == self.card.data
        )
        if evidence is None:
            return working
        return _token_evidence(evidence, card, learned, Encoder(learned)).under_training(working, history)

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
        format = format or ("transformers" if Path(path).is_dir() else None)
        _WRITERS[export_format(path, format, _FORMATS)](self.description, path)

    def _prepare(self) -> None:
        """Build now all that is otherwise built on first use, so that what cannot be reproduced is refused at once."""
        _ = self._encoder(False).segmenter, self._decoder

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
        settings.typed(_TRAINING_SETTINGS)
        tokenizer = cls(Description.unpack(stored.part("description")), card)
        if stored.scans:  # setting the steps up tries their options; one token is enough to try the decoders'
            tokenizer._encoder(False)
            Decoder.of(replace(tokenizer.description, spellings=["a"], added=[]))
        return tokenizer

    def _is_id(self, id: object) -> bool:
        return isinstance(id, int | np.integer) and not isinstance(id, bool) and 0 <= int(id) < self.vocab_size

    def _not_an_id(self, id: object) -> UsageError:
        cure = f"This tokeniser's are whole numbers from 0 to {self.vocab_size - 1}."
        return UsageError(f"{reprlib.repr(id.item() if isinstance(id, np.generic) else id)} is not a token id", cure)

    def _encoder(self, allow_special: bool) -> Encoder:
        if allow_special not in self._encoders:
            self._encoders[allow_special] = Encoder(self.description, allow_special=allow_special)
        return self._encoders[allow_special]

    @cached_property
    def _decoder(self) -> Decoder | LibraryDecoder:
        return Decoder.of(self.description)


def _token_evidence(source: Model | PathLike, card: Card, description: Description, encoder: Encoder) -> Any:
    """An index is built on tokenisers, so what reads one for them is found by its name."""
    return pkgutil.resolve_name("workings.index.token_evidence:TokenEvidence")(source, card, description, encoder)


def _is_row(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
