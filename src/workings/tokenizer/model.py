"""The `Tokenizer`: text to ids and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from numbers import Integral
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Ragged
from workings.core.errors import UsageError, require_choice, require_range
from workings.core.files import PathLike
from workings.core.model import Card, Model, export_format
from workings.core.modelfile import Stored
from workings.core.progress import log, progress
from workings.explain.results import Record
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Note, Section, Step, Tokens, Tree, Working
from workings.text.chunk import Chunk, as_bytes, as_text, in_chunks, map_chunks
from workings.text.corpus import Corpus, Data, Reading
from workings.text.counting import count_words
from workings.text.training import Shelf, TrainingText
from workings.text.wordcache import CachedEncoder
from workings.text.words import Words
from workings.tokenizer.added import AddedToken, AddedTokens
from workings.tokenizer.bpe import Bpe
from workings.tokenizer.bpe_training import learn_merges
from workings.tokenizer.pairs import MAX_SYMBOLS, PairTable
from workings.tokenizer.pretokenizer import Pretokenizer
from workings.tokenizer.spelling import readable

_USUAL_SIZES = (512, 1000, 2000, 4000, 8000, 16000, 32000, 50000)


@dataclass(frozen=True)
class Compression(Record):
    bytes_per_token: float
    tokens_per_word: float
    tokens: int
    bytes: int
    documents: int
    vocabulary_used: float


class Tokenizer(Model):
    """Byte-level BPE. `vocabulary[id]` is a token's bytes."""

    kind = "tokenizer"

    def __init__(
        self, vocabulary: list[bytes], pretokenizer: Pretokenizer, bpe: Bpe, added: Sequence[AddedToken], card: Card
    ) -> None:
        self.vocabulary, self.pretokenizer, self.bpe, self.added, self.card = vocabulary, pretokenizer, bpe, added, card
        self._encoder = CachedEncoder(bpe.encode_words, np.uint16 if len(vocabulary) <= 1 << 16 else np.uint32)

    @classmethod
    def train(
        cls,
        data: Data | Shelf,
        *,
        algorithm: str = "bpe",
        vocab_size: int | None = None,
        min_count: int | None = None,
        pretokenizer: str = "marks",
        special_tokens: Sequence[str] = (),
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """`vocab_size` counts the 256 bytes, the merges and the special tokens, whose ids come in that order."""
        require_choice("tokenizer algorithm", algorithm, ["bpe"])
        special = list(dict.fromkeys([special_tokens] if isinstance(special_tokens, str) else special_tokens))
        if "" in special:
            raise UsageError("a special token cannot be empty", "Give it a spelling, such as <|endoftext|>.")
        require_range(256 + len(special), MAX_SYMBOLS, vocab_size=vocab_size)
        require_range(1, min_count=min_count)
        cutter, text = Pretokenizer(pretokenizer), TrainingText(data, "Counting words", seed=seed, **reading)
        counted = count_words(text, cutter.cut, threads)
        min_count = min_count or (1 if vocab_size else 2)
        size = vocab_size or fitting_vocab_size(text.bytes) + len(special)

        spellings, merges = [bytes([byte]) for byte in range(256)], []
        table = PairTable(counted.words, counted.counts, len(spellings))
        del counted
        with progress("Merging pairs", size - 256 - len(special)) as advance:
            for merge in islice(learn_merges(table, spellings, min_count), size - 256 - len(special)):
                merges.append((merge.left, merge.right, len(spellings) - 1))
                advance(1)
        added = [AddedToken(id, content) for id, content in enumerate(special, len(spellings))]
        vocabulary = spellings + list(map(as_bytes, special))
        if vocab_size and len(vocabulary) < vocab_size:
            log.warning("The corpus has pairs for only %d of the %d tokens asked for.", len(vocabulary), vocab_size)
        settings = {"algorithm": algorithm, "vocab_size": size, "min_count": min_count, "pretokenizer": pretokenizer}
        bpe = Bpe(np.arange(256, dtype=np.int32), np.array(merges, np.int32).reshape(-1, 3))
        return cls(vocabulary, cutter, bpe, added, Card(settings | {"special_tokens": special}, text.facts()))

    @property
    def vocab_size(self) -> int:
        return len(self.vocabulary)

    def token(self, id: int) -> str:
        r"""A token as people read it, with `\xe0` for a byte that is only part of a character."""
        return readable(self.vocabulary[id])

    @overload
    def encode(self, text: str, *, allow_special: bool = ...) -> list[int]: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, text: Iterable[str], *, allow_special: bool = ...) -> list[list[int]]: ...
    def encode(self, text: str | Iterable[str], *, allow_special: bool = False) -> list[int] | list[list[int]]:
        """The ids of a text, or of each of many. A special token's spelling is ordinary text unless allowed."""
        if isinstance(text, str):
            return self.encode_chunk(Chunk.of([as_bytes(text)]), allow_special).values.tolist()
        encode = partial(self.encode_chunk, allow_special=allow_special)
        return [row for ids in map_chunks(encode, in_chunks(map(as_bytes, text)), None) for row in ids.to_lists()]

    def encode_corpus(
        self, data: Data, *, allow_special: bool = False, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Iterator[Ragged]:
        """Stream a corpus as NumPy arrays: in each batch, document i has values[offsets[i]:offsets[i + 1]]."""
        encode = partial(self.encode_chunk, allow_special=allow_special)
        return map_chunks(encode, Corpus.of(data, **reading).chunks(), threads)

    def encode_chunk(self, chunk: Chunk, allow_special: bool = False) -> Ragged:
        return self._finders[allow_special].encode(chunk, lambda text: self._encoder(self.pretokenizer.cut(text)))

    def tokenize(self, text: str) -> list[str]:
        return [self.token(id) for id in self.encode(text)]

    def decode(self, ids: Iterable[int] | Iterable[Iterable[int]]) -> Any:
        """The text of some ids, or of each of many rows of them."""
        items: list[Any] = list(ids)
        if items and not isinstance(items[0], Integral) and np.ndim(items[0]):
            return [self.decode(row) for row in items]
        for id in items:
            if not (isinstance(id, int | np.integer) and 0 <= id < len(self.vocabulary)):
                raise UsageError(f"{id!r} is not a token id", f"This tokeniser's run from 0 to {self.vocab_size - 1}.")
        return as_text(b"".join([self.vocabulary[id] for id in items]))

    def evaluate(self, data: Data | Shelf, *, threads: int | None = None, **reading: Unpack[Reading]) -> Compression:
        text, uses, words = TrainingText(data, "Encoding", **reading), np.zeros(self.vocab_size, np.int64), 0

        def measure(chunk: Chunk) -> tuple[Ragged, int]:
            return self.encode_chunk(chunk), len(Words("whitespace").cut(chunk).spans.starts)

        for ids, word_count in map_chunks(measure, text, threads):
            uses += np.bincount(ids.values, minlength=len(uses))
            words += word_count
        tokens, used = int(uses.sum()), float(np.mean(uses > 0))
        return Compression(text.bytes / max(tokens, 1), tokens / words, tokens, text.bytes, text.documents, used)

    def explain(self, text: str, *, allow_special: bool = False) -> Working:
        """The tokens of a text, and the merges that built each. Lower ranks were learned, and are applied, first."""
        ids = self.encode(text, allow_special=allow_special)
        stretches, _ = self._finders[allow_special].split(as_bytes(text))
        steps: list[Step] = [
            Tokens(f"{len(ids)} tokens, over their ids", list(map(self.token, ids)), list(map(str, ids)))
        ]
        words = dict.fromkeys(self.pretokenizer.cut(Chunk.of(stretches)).spans.to_bytes())
        longest = max(words, key=len, default=None)
        for word in words:
            trees = self.bpe.derive(word, lambda id: Quoted(self.token(id)))
            title = f"{show(Quoted(readable(word)))} → {' '.join(show(tree.label) for tree in trees)}"
            built: list[Tree] = [tree for tree in trees if tree.children]
            steps.append(Section(title, built or [Note("No merge applies.")], prominent=word == longest))
        return Working(f"Tokens of {quote(text)}", ids, steps)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write a tokenizer.json, from which the `tokenizers` library gives the same ids."""
        from workings.tokenizer import tokenizer_json

        export_format(path, format, {".json": "json"})
        tokenizer_json.write(self, path)

    def sizes(self) -> dict[str, Any]:
        return {"tokens": self.vocab_size, "merges": len(self.bpe.merges)}

    def pack(self) -> Stored:
        text, offsets = Ragged.of_bytes(self.vocabulary)
        stored = Stored({"added": [token._asdict() for token in self.added]}, {"text": text, "offsets": offsets})
        return stored.add("pretokenizer", self.pretokenizer.pack()).add("bpe", self.bpe.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        vocabulary = Ragged(stored.arrays["text"], stored.arrays["offsets"]).to_bytes()
        added = [AddedToken(**token) for token in stored.facts["added"]]
        return cls(
            vocabulary, Pretokenizer.unpack(stored.part("pretokenizer")), Bpe.unpack(stored.part("bpe")), added, card
        )

    @cached_property
    def _finders(self) -> dict[bool, AddedTokens]:
        """By whether special tokens are allowed."""
        return {True: AddedTokens(self.added), False: AddedTokens([token for token in self.added if not token.special])}


def fitting_vocab_size(corpus_bytes: int) -> int:
    """Vocabulary grows with about the square root of a corpus's size (Heaps's law), and so does this default."""
    return max(size for size in _USUAL_SIZES if size <= max(3.5 * corpus_bytes**0.5, _USUAL_SIZES[0]))
