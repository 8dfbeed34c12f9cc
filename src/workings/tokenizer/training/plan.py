"""From the options of training to an empty description, whose steps cut the corpus into words."""

from typing import Any

from workings.core.options import Settings, picked
from workings.tokenizer import scanners
from workings.tokenizer.description import Component, Description, byte_level, regex_split, space_decoders
from workings.tokenizer.settings import USUAL_MARKER, USUAL_PRETOKENIZER, VocabularyOptions
from workings.tokenizer.splitters import STYLES, classes_pattern

_USUAL_SIZES = (512, 1000, 2000, 4000, 8000, 16000, 32000, 50000)


class Plan(Settings):
    """The settings of one run of training."""

    @property
    def continuation(self) -> str:
        """What marks a token that does not open its word."""
        if self.algorithm != "wordpiece":
            return ""
        return USUAL_MARKER if self.marker is None else str(self.marker)

    def fitted(self, corpus_bytes: int, characters: int) -> "Plan":
        """Vocabulary grows with about the square root of a corpus's size (Heaps's law), and so does the default."""
        usual = max(size for size in _USUAL_SIZES if size <= max(3.5 * corpus_bytes**0.5, _USUAL_SIZES[0]))
        if self.algorithm == "wordpiece":  # it has no bytes to fall back on
            usual = max(usual, characters + usual // 2)
        min_count = self.min_count
        if min_count is None and self.algorithm != "wordpiece":
            min_count = 1 if self.vocab_size else 2
        return self.replace(vocab_size=self.vocab_size or usual + len(self.special_tokens), min_count=min_count)

    def settings(self) -> dict[str, Any]:
        kept: dict[str, Any] = picked(VocabularyOptions, vars(self))
        return kept | {"special_tokens": list(self.special_tokens)}

    def outline(self) -> Description:
        normalizers: list[Component] = [{"type": "Lowercase"}] if self.lowercase else []
        if self.normalize not in (None, "none"):
            normalizers.insert(0, {"type": str(self.normalize).upper()})
        style = STYLES[self.pretokenizer or USUAL_PRETOKENIZER]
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
