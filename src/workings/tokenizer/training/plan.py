"""From the options of training to an empty description, whose steps cut the corpus into words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from workings.core.errors import UsageError, require_choice, require_range
from workings.tokenizer import scanners
from workings.tokenizer.description import Component, Description, byte_level, regex_split, space_decoders
from workings.tokenizer.splitters import STYLES, classes_pattern
from workings.tokenizer.training.pairs import MAX_SYMBOLS
from workings.words.splitting import NORMAL_FORMS

ALGORITHMS = ("bpe", "char-bpe", "sp-bpe", "wordpiece", "unigram", "parity-bpe")
_USUAL_SIZES = (512, 1000, 2000, 4000, 8000, 16000, 32000, 50000)


@dataclass(frozen=True)
class Plan:
    algorithm: str
    vocab_size: int | None
    min_count: int | None
    pretokenizer: str | None
    split_digits: bool
    marker: str | None
    lowercase: bool
    normalize: str | None
    special_tokens: Sequence[str]

    def __post_init__(self) -> None:
        require_choice("tokenizer algorithm", self.algorithm, ALGORITHMS)
        require_choice("pretokenizer", self.pretokenizer or "marks", STYLES)
        require_choice("normal form", self.normalize or "none", NORMAL_FORMS)
        require_range(1, MAX_SYMBOLS, vocab_size=self.vocab_size)
        require_range(1, min_count=self.min_count)
        if "" in self.special_tokens:
            raise UsageError("a special token cannot be empty", "Give it a spelling, such as <|endoftext|>.")
        if self.pretokenizer and self.algorithm not in ("bpe", "char-bpe", "parity-bpe"):
            raise UsageError(f"{self.algorithm} splits text in its own way", "Leave --pretokenizer out.")
        if self.marker is not None and self.algorithm != "wordpiece":
            raise UsageError(f"{self.algorithm} has no marker", "Leave --marker out, or use --algorithm wordpiece.")

    @property
    def continuation(self) -> str:
        """What marks a token that does not open its word."""
        if self.algorithm != "wordpiece":
            return ""
        return "##" if self.marker is None else self.marker

    def fitted(self, corpus_bytes: int, characters: int) -> "Plan":
        """Vocabulary grows with about the square root of a corpus's size (Heaps's law), and so does the default."""
        usual = max(size for size in _USUAL_SIZES if size <= max(3.5 * corpus_bytes**0.5, _USUAL_SIZES[0]))
        if self.algorithm == "wordpiece":  # it has no bytes to fall back on
            usual = max(usual, characters + usual // 2)
        min_count = self.min_count
        if min_count is None and self.algorithm != "wordpiece":
            min_count = 1 if self.vocab_size else 2
        return replace(self, vocab_size=self.vocab_size or usual + len(self.special_tokens), min_count=min_count)

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def outline(self) -> Description:
        normalizers: list[Component] = [{"type": "Lowercase"}] if self.lowercase else []
        if self.normalize not in (None, "none"):
            normalizers.insert(0, {"type": str(self.normalize).upper()})
        style = STYLES[self.pretokenizer or "marks"]
        by_pattern = [regex_split(scanners.pattern(style, self.split_digits))]
        by_classes = [regex_split(classes_pattern(self.split_digits))]
        bpe = {"type": "BPE", "byte_fallback": True}
        word_piece = {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": self.continuation,
            "max_input_chars_per_word": 1 << 30,
        }
        match self.algorithm:
            case "bpe" | "parity-bpe":
                is_gpt2 = style == scanners.GPT2 and not self.split_digits
                splitters = [byte_level(use_regex=True)] if is_gpt2 else [*by_pattern, byte_level(use_regex=False)]
                return Description({"type": "BPE"}, [], normalizers, splitters, [], [byte_level(use_regex=True)])
            case "char-bpe":
                return Description(bpe, [], normalizers, by_pattern, [], space_decoders(" ", strip=False))
            case "wordpiece" if self.continuation:
                splitters = [{"type": "BertPreTokenizer"}]
                if self.split_digits:
                    splitters.append({"type": "Digits", "individual_digits": True})
                decoder = {"type": "WordPiece", "prefix": self.continuation, "cleanup": False}
                # As in BERT, each ideograph is a word: otherwise one rare character would make a whole clause unknown.
                options = {
                    "clean_text": False,
                    "handle_chinese_chars": True,
                    "strip_accents": False,
                    "lowercase": False,
                }
                normalizers.append({"type": "BertNormalizer", **options})
                return Description(word_piece, [], normalizers, splitters, [], [decoder])
            case "wordpiece":  # without a marker, only spaces inside the tokens can show where words begin
                return Description(word_piece, [], normalizers, by_classes, [], [{"type": "Fuse"}])
        model = bpe if self.algorithm == "sp-bpe" else {"type": "Unigram", "unk_id": 0, "byte_fallback": True}
        normalizers.append({"type": "Prepend", "prepend": " "})
        return Description(model, [], normalizers, by_classes, [], space_decoders(" ", strip=True))
