"""The `Tokenizer`: text to ids and back."""

import reprlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Ragged
from workings.core.cluster import Scheduler, connected
from workings.core.errors import UsageError, require_choice, require_range
from workings.core.files import PathLike, check_output
from workings.core.model import Card, Model, export_format
from workings.core.progress import log
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import each_text
from workings.documents.parallel import Parallel
from workings.documents.training import Shelf, TrainingText
from workings.explain.results import Record, Records
from workings.explain.working import Note, Working
from workings.tokenizer import explanation, scanners
from workings.tokenizer.decoding import Decoder, Template
from workings.tokenizer.description import Description, byte_level, regex_split
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.explanation import Token
from workings.tokenizer.formats import id_array, sentencepiece_model, tiktoken_file, tokenizer_json, vocab_txt
from workings.tokenizer.spelling import readable
from workings.tokenizer.splitters import STYLES
from workings.tokenizer.training import extension, run
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import MAX_SYMBOLS
from workings.tokenizer.training.plan import Plan
from workings.tokenizer.training.sources import Counter, Weights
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
    """Words are what stands between white space. A template's tokens are not counted."""

    bytes_per_token: float
    tokens_per_word: float
    tokens: int
    unknown: int
    bytes: int
    documents: int
    vocabulary_used: float


class Tokenizer(Model):
    """In each method, `allow_special` lets a special token's spelling in the text become that token, and `template`
    puts the tokens round each document that the tokeniser's home library would."""

    kind = "tokenizer"
    foreign_suffixes = (".json", ".tiktoken", ".model")

    def __init__(self, description: Description, card: Card) -> None:
        self.description = description
        self.card = card
        self.template = Template.of(description)
        self._encoders: dict[bool, Encoder] = {}

    @classmethod
    def train(
        cls,
        data: Data | Shelf,
        *,
        algorithm: str = "bpe",
        vocab_size: int | None = None,
        min_count: int | None = None,
        special_tokens: Sequence[str] = (),
        pretokenizer: str | None = None,
        split_digits: bool = False,
        lowercase: bool = False,
        normalize: str | None = None,
        marker: str | None = None,
        weights: Weights | None = None,
        parallel: Parallel | None = None,
        pooled_merges: int = 0,
        parity_window: int = 0,
        seed: int = 0,
        threads: int | None = None,
        scheduler: Scheduler | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """`vocab_size` counts every id: bytes or characters, what is learned, and the special tokens."""
        special = list(dict.fromkeys([special_tokens] if isinstance(special_tokens, str) else special_tokens))
        plan = Plan(algorithm, vocab_size, min_count, pretokenizer, split_digits, marker, lowercase, normalize, special)
        corpus = data if isinstance(data, Shelf) else Corpus.of(data, **reading)
        balance = run.Balance(weights, parallel, pooled_merges, parity_window)
        with connected(scheduler) as cluster:
            return cls(*run.train(corpus, plan, balance, seed, threads, cluster=cluster))

    @classmethod
    def from_vocabulary(cls, tokens: Sequence[str], *, marker: str = "##") -> Self:
        """WordPiece over the given tokens. `[UNK]` is added at the end if it is not among them."""
        description = vocab_txt.word_piece(list(dict.fromkeys([*tokens, "[UNK]"])), marker, [])
        return cls(description, Card({"algorithm": "wordpiece", "marker": marker}))

    def extend(
        self,
        data: Data,
        *,
        new_tokens: int | None = None,
        vocab_size: int | None = None,
        min_count: int = 2,
        pretokenizer: str | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """A BPE tokeniser with every id of this one, and tokens learned from new text after them."""
        description = self.description
        extension.require_bpe(description)
        if (new_tokens is None) == (vocab_size is None):
            raise UsageError("it is not clear how many tokens to add", "Give either --new-tokens or --vocab-size.")
        require_range(1, MAX_SYMBOLS - self.vocab_size, new_tokens=new_tokens, min_count=min_count)
        require_range(self.vocab_size + 1, MAX_SYMBOLS, vocab_size=vocab_size)
        if pretokenizer:
            require_choice("pretokenizer", pretokenizer, STYLES)
            if not description.is_byte_level:
                raise UsageError("only a byte-level tokeniser can change its pattern", "Leave --pretokenizer out.")
            split = regex_split(scanners.pattern(STYLES[pretokenizer], False))
            description = replace(description, pre_tokenizers=[split, byte_level(use_regex=False)])
        counter = Counter(Encoder(description).cut, seed, threads)
        size = vocab_size or self.vocab_size + (new_tokens or 0)
        description = extension.extended(description, counter.count(Corpus.of(data, **reading)), size, min_count)
        if len(description.spellings) < size:
            log.warning("The corpus yields only %d new tokens.", len(description.spellings) - self.vocab_size)
        settings = {"algorithm": self.card.settings["algorithm"], "extended_from": self.vocab_size, "vocab_size": size}
        return type(self)(description, Card(settings | {"min_count": min_count}, counter.facts()))

    @property
    def vocabulary(self) -> list[bytes]:
        """The bytes of each token, by id."""
        return self.description.vocabulary

    @property
    def vocab_size(self) -> int:
        return len(self.description.spellings)

    @property
    def unknown_id(self) -> int | None:
        model = self.description.model
        return model.get("unk_id", self.description.ids.get(model.get("unk_token") or ""))

    def token(self, id: int) -> str:
        r"""A token as people read it, with `\xe0` for a byte that is only part of a character."""
        if not self._is_id(id):
            raise self._not_an_id(id)
        return readable(self.vocabulary[id])

    def tokenize(self, text: str | Iterable[str]) -> Any:
        """The tokens of a text, or of each of many."""
        if not isinstance(text, str):
            return [list(map(self.token, ids)) for ids in self.encode(text, template=False)]
        return list(map(self.token, self.encode(text, template=False)))

    @overload
    def encode(self, text: str, *, allow_special: bool = ..., template: bool = ...) -> list[int]: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, text: Iterable[str], *, allow_special: bool = ..., template: bool = ...) -> list[list[int]]: ...
    def encode(self, text: str | Iterable[str], *, allow_special: bool = False, template: bool = True) -> Any:
        """The ids of a text, or of each of many."""
        encode = partial(self.encode_chunk, allow_special=allow_special, around=self.template if template else None)
        if isinstance(text, str):
            return encode(Chunk.of([as_bytes(text)])).values.tolist()
        return [
            row for ids in map_chunks(encode, in_chunks(map(as_bytes, each_text(text))), None) for row in ids.to_lists()
        ]

    def encode_corpus(
        self,
        data: Data,
        *,
        allow_special: bool = False,
        template: bool = True,
        end_token: str | None = None,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Iterator[Ragged]:
        """Stream a corpus as NumPy arrays: in each batch, document i has values[offsets[i]:offsets[i + 1]]."""
        around = self.template if template else Template([], [], False)
        if end_token is not None:
            if end_token not in self.description.ids:
                special = ", ".join(token.content for token in self.description.added[:5])
                cure = f"This tokeniser's special tokens: {special or 'none (see --special-token)'}."
                raise UsageError(f"there is no token {end_token!r}", cure)
            around = around._replace(after=[*around.after, self.description.ids[end_token]])
        self._encoder(allow_special)  # made here, so that the threads do not each make one
        encode = partial(self.encode_chunk, allow_special=allow_special, around=around)
        return map_chunks(encode, Corpus.of(data, **reading).chunks(), threads)

    def encode_to_file(self, data: Data, path: PathLike, **options: Any) -> id_array.Written:
        """`encode_corpus` into ids.npy, in the smallest type that fits, with ids.offsets.npy beside it."""
        corpus = Corpus.of(data, **{name: options.pop(name) for name in Reading.__annotations__ if name in options})
        for target in (path, id_array.offsets_path(path)):
            check_output(target, corpus.files)
        return id_array.write(self.encode_corpus(corpus, **options), path, self.vocab_size)

    def encode_chunk(self, chunk: Chunk, allow_special: bool = False, around: Template | None = None) -> Ragged:
        ids = self._encoder(allow_special).encode(chunk)
        return around.apply(ids) if around else ids

    def locate(self, text: str, *, allow_special: bool = False, template: bool = True) -> Records[Token]:
        """The tokens with their offsets, in characters, into the text as given."""
        before, after = ([Token(id, self.token(id), 0, 0) for id in ids if template] for ids in self.template[:2])
        return Records(
            [*before, *explanation.locate(self.token, self.template, self._encoder(allow_special), text), *after]
        )

    def decode(self, ids: Iterable[int] | Iterable[Iterable[int]]) -> Any:
        """The text of some ids, or of each of many rows of them. A template round them is taken off."""
        items: Any = ids.tolist() if hasattr(ids, "tolist") else ids
        if not _is_row(items):
            raise UsageError(f"{reprlib.repr(items)} is not a list of token ids", "Give a list, as `encode` returns.")
        items = list(items)
        if items and _is_row(items[0]):
            return [self.decode(row) for row in items]
        for id in items:
            if not (self._is_id(id) and self.description.spellings[id]):
                raise self._not_an_id(id)
        return self._decoder.decode(self.template.remove(items))

    def evaluate(self, data: Data | Shelf, *, threads: int | None = None, **reading: Unpack[Reading]) -> Compression:
        text = TrainingText(data, "Encoding", **reading)
        uses = np.zeros(self.vocab_size, np.int64)
        words = 0

        def measure(chunk: Chunk) -> tuple[Ragged, int]:
            return self.encode_chunk(chunk), len(Words("whitespace").cut(chunk).spans.starts)

        for ids, word_count in map_chunks(measure, text, threads):
            uses += np.bincount(ids.values, minlength=len(uses))
            words += word_count
        tokens = int(uses.sum())
        unknown = 0 if self.unknown_id is None else int(uses[self.unknown_id])
        if unknown > tokens / 100:
            log.warning("%.0f%% of the tokens are unknown, which makes the text look cheap.", 100 * unknown / tokens)
        rates = text.bytes / max(tokens, 1), tokens / words
        return Compression(*rates, tokens, unknown, text.bytes, text.documents, float(np.mean(uses > 0)))

    def explain(self, text: str, *, allow_special: bool = False) -> Working:
        """The tokens of a text, and for each word BPE's merges, WordPiece's matches or Unigram's lattice."""
        [ids] = self.encode([text], allow_special=allow_special)
        return explanation.explain(self.token, self.template, self._encoder(allow_special), text, ids)

    def replay(
        self, data: Data, *, steps: int = 20, parallel: Parallel | None = None, **reading: Unpack[Reading]
    ) -> Working:
        """Train again with this tokeniser's settings, and show the best candidates at each of the first steps."""
        require_range(1, steps=steps)
        settings, history = self.card.settings, History(steps)
        if "special_tokens" not in settings:
            raise UsageError("only training that was done here, from the start, can be replayed", "Train a tokeniser.")
        plan = Plan(*(settings.get(field.name) for field in fields(Plan)))  # type: ignore[arg-type]
        pooled_merges = settings.get("pooled_merges", 0)
        parity_window = settings.get("parity_window", 0)
        balance = run.Balance(settings.get("weights"), parallel, pooled_merges, parity_window)
        _, card = run.train(Corpus.of(data, **reading), plan, balance, 0, None, history)
        shown = history.steps or [Note("There was nothing to merge or prune.")]
        if card.data != self.card.data:
            shown = [Note("This is not the corpus that the tokeniser was trained on."), *shown]
        return Working(f"Training {plan.algorithm}, step by step", len(history.steps), shown)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write a tokenizer.json, a .tiktoken, a SentencePiece .model, or else a folder for transformers."""
        format = format or ("transformers" if Path(path).is_dir() else None)
        _WRITERS[export_format(path, format, _FORMATS)](self.description, path)

    def prepare(self) -> None:
        """Build now all that is otherwise built on first use, so that what cannot be reproduced is refused at once."""
        _ = self._encoder(False).segmenter, self._decoder

    def sizes(self) -> dict[str, Any]:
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
    def _decoder(self) -> Decoder:
        return Decoder.of(self.description)


def _is_row(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
