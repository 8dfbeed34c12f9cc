"""From raw text to sentences and words, as a treebank has them.

Text falls into atoms: runs of letters, runs of digits, and single signs. One tagger says which atoms end a token.
Another says which tokens end a sentence, and which hold several words. Where a treebank is too small to teach one,
rules serve.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, compress, pairwise

import numpy as np
import regex

from workings.algorithms.features import templates_of
from workings.core.progress import log
from workings.core.sizes import counted
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.treebank import BLANK, NO_SPACE, Sentence
from workings.documents.wrapping import UNSPACED
from workings.tagger.contractions import Analysis, Contractions
from workings.tagger.perceptron import Perceptron
from workings.tagger.tagset import Tagset, Text
from workings.words.normal_forms import normalize
from workings.words.splitting import Words, character_offsets

TOKENIZERS = ("learned", "whitespace")
LONGEST_SENTENCE = 1000  # tokens
_WINDOW, _FEWEST_EXAMPLES, _EPOCHS, _RUN = 50_000, 50, 6, 8
# \X rereads a whole run of flags, or of signs that go before a number, at each of them, so it is kept from those.
_ATOM = regex.compile(
    rf"[a-zA-Z]++(?![\p{{L}}\p{{M}}])|(?:(?!{UNSPACED})\p{{L}}\p{{M}}*)+|\d+"
    r"|\p{Regional_Indicator}{1,2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*"
    r"|(?! |\p{GCB=Prepend}{8})\X(?<! )|[^ ]"
)
_FINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\"']")
_ATOM_TAGS = Tagset(["gap"], [("join",), ("split",)])
_TOKEN_TAGS = Tagset(["end", "words"], [(a, b) for a in "01" for b in "01"])
_ATOM_TRAITS, _TOKEN_TRAITS = ("space", "rule", "before", "after"), ("space", "rule", "contracted", "opener")
_ATOM_TEMPLATES = templates_of("""
    bias, space, rule, rule shape shape[1], rule word, rule word[1], space word word[1], space usual, space usual[1]
    space shape[-1] word shape[1], space shape word[1] shape[2], space word[-1] word, space word[1] word[2]
    space before, space after, space before after, space before shape[1], space shape after, space suffix2 word[1]
    space[-1] shape word[1] space[1], space[-1] word space shape[1], word[-1] word space shape[1]
    space[-1] space space[1] word, space word[-2] word[-1] word, space word word[1] word[2]
    space word[1] space[1] shape[2], rule rule[-1] rule[1] space
""")
_TOKEN_TEMPLATES = templates_of("""
    bias, rule, form, word, shape, usual, suffix1, suffix2, suffix3, suffix4, prefix1, prefix2, prefix3, contracted
    form[1], form[2], word[-1], word[-2], shape[1], shape[-1], usual[1], usual[-1], usual[2], space, word space
    word shape[1], word form[1], word[-1] word, shape[-1] word, shape shape[1], shape[-1] shape shape[1]
    suffix2 shape[1], shape shape[1] shape[2], form[1] word[2], form[1] shape[2], shape form[1], word space shape[1]
    shape[-2] shape[-1] word, word shape[1] shape[2], rule shape[1], rule[-1] word, rule[1] word, word[-1] shape[1]
    shape[1] word[2] shape[3], contracted word[1], contracted usual, opener[1], opener[1] word, opener[1] shape
    opener[1] shape[2], opener[2] shape[1]
""")

Span = tuple[int, int]


@dataclass(frozen=True)
class Splitter:
    words: Words
    contractions: Contractions
    token_ends: Perceptron | None = None
    sentence_ends: Perceptron | None = None
    joins_spaces: bool = False

    @classmethod
    def by_rules(cls) -> "Splitter":
        return cls(Words(), Contractions({}))

    @classmethod
    def train(cls, sentences: Sequence[Sentence], seed: int, advance: Callable[[float], None]) -> "Splitter":
        """It learns from the treebank's paragraphs, and again from runs of sentences that ignore them."""
        starts = [n for n, sentence in enumerate(sentences) if sentence.opens_paragraph]
        once = _passages(sentences, range(0, len(sentences), _RUN))
        passages = once + (_passages(sentences, [0, *starts]) if starts else [])
        tokens = [token for passage in once for token in passage.contracted()]
        forms = [token.form for sentence in sentences for token in sentence.tokens()]
        joins_spaces = 200 * sum(" " in form for form in forms) > len(forms)
        splitter = cls(Words(), Contractions.learn(tokens), joins_spaces=joins_spaces)
        learn = partial(Perceptron.train, epochs=_EPOCHS, seed=seed, advance=lambda part: advance(part / 2))
        token_ends = sentence_ends = None
        if sum(not token.has_space for sentence in sentences for token in sentence.tokens()) >= _FEWEST_EXAMPLES:
            atoms = [_atoms(passage.text) for passage in once]
            gold = []
            for passage, spans in zip(once, atoms, strict=True):
                ends = {end for _, end in passage.spans}
                gold += [end in ends for _, end in spans]
            text = splitter._atom_text([passage.text for passage in once], atoms)
            token_ends = learn(text, np.array(gold, np.int32), _ATOM_TAGS, templates=_ATOM_TEMPLATES)
        if len(sentences) >= _FEWEST_EXAMPLES:
            passages.sort(key=lambda passage: passage.line)  # so that copies of a sentence share a fold
            text = splitter._token_text([passage.text for passage in passages], [passage.spans for passage in passages])
            tags = [tag for passage in passages for tag in passage.tags]
            sentence_ends = learn(text, np.array(tags, np.int32), _TOKEN_TAGS, templates=_TOKEN_TEMPLATES)
        return replace(splitter, token_ends=token_ends, sentence_ends=sentence_ends)

    def split(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
        """Each sentence, with the number of its text. A blank line ends one, and other white space is a space."""
        longest = 0
        for number, sentence in self._split_paragraphs(texts):
            longest += len(sentence) >= LONGEST_SENTENCE and len(list(sentence.tokens())) == LONGEST_SENTENCE
            yield number, sentence
        if longest:
            log.warning("Ended %s at %d tokens, the limit.", counted(longest, "sentence"), LONGEST_SENTENCE)

    def _split_paragraphs(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
        batch: list[tuple[int, str]] = []
        size = 0
        for number, text in enumerate(texts):
            for paragraph in re.split(r"\n\s*\n", text):
                paragraph = normalize("NFC", " ".join(paragraph.split()))
                if size + len(paragraph) > _WINDOW:
                    yield from self._split_batch(batch)
                    batch, size = [], 0
                start = 0
                while len(paragraph) - start > _WINDOW:
                    sentences, start = self._split_window(paragraph, start)
                    yield from ((number, sentence) for sentence in sentences)
                batch.append((number, paragraph[start:]))
                size += len(paragraph) - start + 1
        yield from self._split_batch(batch)

    def pack(self) -> Stored:
        stored = Stored({"joins_spaces": self.joins_spaces}).add("words", self.words.pack())
        for name, model in (("token_ends", self.token_ends), ("sentence_ends", self.sentence_ends)):
            if model:
                stored.add(name, model.pack())
        return stored.add("contractions", self.contractions.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Splitter":
        def tagger(name: str, tagset: Tagset, traits: Sequence[str]) -> Perceptron | None:
            return Perceptron.unpack(stored.part(name), tagset, traits) if name in stored.facts else None

        return cls(
            Words.unpack(stored.part("words")),
            Contractions.unpack(stored.part("contractions")),
            tagger("token_ends", _ATOM_TAGS, _ATOM_TRAITS),
            tagger("sentence_ends", _TOKEN_TAGS, _TOKEN_TRAITS),
            stored.fact("joins_spaces", bool),
        )

    def _split_window(self, paragraph: str, start: int) -> tuple[list[Sentence], int]:
        """Some whole sentences, and where the next starts."""
        end = max(paragraph.rfind(" ", start, start + _WINDOW), 0) or start + _WINDOW
        found = list(self._sentences([paragraph[start:end]]))
        found = found[:-1] or found
        start += found[-1][2]
        return [sentence for _, sentence, _ in found], start + (paragraph[start] == " ")

    def _split_batch(self, batch: list[tuple[int, str]]) -> Iterator[tuple[int, Sentence]]:
        return ((batch[place][0], sentence) for place, sentence, _ in self._sentences([text for _, text in batch]))

    def _sentences(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence, int]]:
        """Each with its text's number, and the place where it ends."""
        tokens = list(self._tokens(texts))
        seen = self._token_text(texts, tokens)
        by_rule = (
            2 * bool(rule) + bool(c) for rule, c in zip(seen.traits["rule"], seen.traits["contracted"], strict=True)
        )
        tags = iter(self.sentence_ends.decode(seen).tolist()) if self.sentence_ends else by_rule
        for number, (text, spans) in enumerate(zip(texts, tokens, strict=True)):
            pending = []
            for start, end in spans:
                is_last, has_words = divmod(next(tags), 2)
                token, has_space = text[start:end], text[end : end + 1] in " "
                pending.append((token, self.contractions.analyse(token) if has_words else None, has_space))
                if is_last or end == len(text) or len(pending) == LONGEST_SENTENCE:
                    yield number, _sentence(pending), end
                    pending = []

    def _tokens(self, texts: Sequence[str]) -> Iterator[list[Span]]:
        atoms = list(map(_atoms, texts))
        seen = self._atom_text(texts, atoms)
        splits = iter(self.token_ends.decode(seen).tolist() if self.token_ends else seen.traits["rule"])
        for text, spans in zip(texts, atoms, strict=True):
            is_last = [
                bool(next(splits)) or end == len(text) or (text[end] == " " and not self.joins_spaces)
                for _, end in spans
            ]
            firsts, lasts = compress(spans, [True, *is_last]), compress(spans, is_last)
            yield [(start, end) for (start, _), (_, end) in zip(firsts, lasts, strict=True)]

    def _atom_text(self, texts: Sequence[str], atoms: Sequence[Sequence[Span]]) -> Text:
        """`before` and `after` are the rest of what stands between two spaces; `rule` is the choice of `words`."""
        pieces = self.words.cut(Chunk.of(list(map(as_bytes, texts)))).spans
        traits = {name: list[str]() for name in ("rule", "before", "after")}
        firsts = accumulate((len(text) + 1 for text in texts), initial=0)
        ruled = set(character_offsets(pieces.text, pieces.ends))
        for text, spans, first in zip(texts, atoms, firsts, strict=False):
            traits["rule"] += ["split" if first + end in ruled else "" for _, end in spans]
            traits["before"] += [text[max(end - 10, 0) : end].rpartition(" ")[2].lower() for _, end in spans]
            traits["after"] += [text[end : end + 10].partition(" ")[0].lower() for _, end in spans]
        return _text(texts, atoms, traits)

    def _token_text(self, texts: Sequence[str], tokens: Sequence[Sequence[Span]]) -> Text:
        """`rule` is a final sign, with any closing ones after it, before what could open a sentence."""
        seen, rules, is_closed = _text(texts, tokens, {}), [], False
        for word, following, space in zip(seen.words, [*seen.words[1:], "A"], seen.traits["space"], strict=False):
            if word[0].isalnum():
                is_closed = False
            else:
                is_closed = bool(_FINAL.fullmatch(word) or (is_closed and _CLOSING.fullmatch(word)))
            rules.append("end" if is_closed and _could_open(following, word, bool(space)) else "")
        contracted = {word: "yes" if self.contractions.analyse(word) else "" for word in set(seen.words)}
        openers = [word.lower() if word[0].isupper() else word[:1] * (not word.isalpha()) for word in seen.words]
        traits = {"rule": rules, "contracted": [contracted[word] for word in seen.words], "opener": openers}
        return Text(seen.words, seen.lengths, {**seen.traits, **traits})


@dataclass(frozen=True)
class _Passage:
    """Some sentences as running text, with the tokens' spans and tags. Tokens that part an atom count as one."""

    text: str
    spans: list[Span]
    analyses: list[Analysis]
    tags: list[int]
    line: int

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "_Passage":
        tokens = [(sentence, token) for sentence in sentences for token in sentence.tokens()]
        text = "".join(token.form + " " * token.has_space for _, token in tokens)
        ends, start, end, words = {end for _, end in _atoms(text)}, 0, 0, list[str]()
        passage = cls(text.rstrip(" "), [], [], [], sentences[0].lines[0] if sentences[0].lines else 0)
        for sentence, token in tokens:
            end, words = end + len(token.form), words + sentence.words[token.first : token.end]
            if end in ends or token.has_space:
                passage.spans.append((start, end))
                passage.analyses.append(Analysis(words, token.end - token.first > 1))
                passage.tags.append(2 * (token.end == len(sentence)) + (len(words) > 1))
                start = end = end + token.has_space
                words = []
        return passage

    def contracted(self) -> Iterator[tuple[str, Analysis]]:
        for (start, end), analysis in zip(self.spans, self.analyses, strict=True):
            if len(analysis.words) > 1:
                yield self.text[start:end], analysis


def _passages(sentences: Sequence[Sentence], starts: Sequence[int]) -> list[_Passage]:
    return [_Passage.of(sentences[first:end]) for first, end in pairwise([*starts, len(sentences)]) if first < end]


def _atoms(text: str) -> list[Span]:
    return [match.span() for match in _ATOM.finditer(text)]


def _could_open(word: str, sign: str, has_space: bool) -> bool:
    """Whether a sentence could start at this word, after that sign. Outside ASCII, a sign needs no space after it."""
    return not word[0].islower() and (has_space or not (sign.isascii() or _CLOSING.match(word)))


def _text(texts: Sequence[str], spans: Sequence[Sequence[Span]], traits: dict[str, list[str]]) -> Text:
    pieces = [(text, *span) for text, row in zip(texts, spans, strict=True) for span in row]
    spaces = ["space" if text[end : end + 1] in " " else "" for text, _, end in pieces]
    return Text([text[start:end] for text, start, end in pieces], list(map(len, spans)), {"space": spaces, **traits})


def _sentence(tokens: Sequence[tuple[str, Analysis | None, bool]]) -> Sentence:
    words, notes, ranges = list[str](), list[str](), []
    for token, analysis, has_space in tokens:
        note, parts = BLANK if has_space else NO_SPACE, analysis.words if analysis else [token]
        if analysis and analysis.is_multiword:
            ranges.append((len(words), [f"{len(words) + 1}-{len(words) + len(parts)}", token, *[BLANK] * 7, note]))
            notes += [BLANK] * len(parts)
        else:
            notes += [NO_SPACE] * (len(parts) - 1) + [note]
        words += parts
    sentence = Sentence.of(words)
    sentence["misc"], sentence.others = notes, ranges
    return sentence
