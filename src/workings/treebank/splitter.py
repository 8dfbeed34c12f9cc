"""From raw text to sentences and words, as a treebank has them.

Text falls into atoms: runs of letters, runs of digits, and single signs. One tagger says which atoms end a token.
Another says which tokens end a sentence, and which hold several words. Both are bound by the firm verdicts of the rules
in `documents/sentences`, which know more abbreviations than any treebank. Where a treebank is too small to teach a
tagger, the rules serve alone.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain, compress, islice, pairwise

import numpy as np
import regex

from workings.algorithms.features import templates_of
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.splitter import judge
from workings.documents.sentences.stops import Verdict
from workings.documents.treebank import BLANK, NO_SPACE, Sentence
from workings.documents.wrapping import UNSPACED
from workings.treebank.contractions import Analysis, Contractions
from workings.treebank.paragraphs import Paragraph, Span
from workings.treebank.perceptron import Perceptron
from workings.treebank.punctuation import Punctuation
from workings.treebank.splitter_attributes import (
    FINAL_SIGN,
    STRETCH_ATTRIBUTES,
    final_signs,
    stretch_attributes,
    word_classes,
)
from workings.treebank.tagset import Tagset, Text
from workings.words.splitting import Words, character_offsets

Split = Callable[[Sequence[str]], Iterator[tuple[int, Sentence]]]
LONGEST_SENTENCE = 1000  # tokens
_WINDOW, _FEWEST_EXAMPLES, _EPOCHS = 50_000, 50, 6
_ATOM_EPOCHS = 14  # the cases that matter are rare
_RUN, _SHORT_RUN = 8, 3  # sentences
# \X rereads a whole run of flags, or of signs that go before a number, at each of them, so it is kept from those.
_ATOM = regex.compile(
    rf"[a-zA-Z]++(?![\p{{L}}\p{{M}}])|(?:(?!{UNSPACED})\p{{L}}\p{{M}}*)+|\d+"
    r"|\p{Regional_Indicator}{1,2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*"
    r"|(?! |\p{GCB=Prepend}{8})\X(?<! )|[^ ]"
)
_ATOM_TAGS = Tagset(["gap"], [("join",), ("split",)])
_TOKEN_TAGS = Tagset(["end", "words"], [(a, b) for a in "01" for b in "01"])
_ATOM_ATTRIBUTES, _TOKEN_ATTRIBUTES = ("space", "rule", "before", "after"), ("space", "rule", "contracted", "opener")
_ATOM_TEMPLATES = templates_of("""
    bias, space, rule, rule shape shape[1], rule word, rule word[1], space word word[1], space usual, space usual[1]
    space shape[-1] word shape[1], space shape word[1] shape[2], space word[-1] word, space word[1] word[2]
    space before, space after, space before after, space before shape[1], space shape after, space suffix2 word[1]
    space[-1] shape word[1] space[1], space[-1] word space shape[1], word[-1] word space shape[1]
    space[-1] space space[1] word, space word[-2] word[-1] word, space word word[1] word[2]
    space word[1] space[1] shape[2], rule rule[-1] rule[1] space
    verdict, verdict word, verdict shape, verdict rule shape[1], space region word[1] region[2]
    space word[-1] word region[1], space region[-1] word region[1], space word word[1] region[2]
    space cluster word[1] word[2]
""")
_TOKEN_TEMPLATES = templates_of("""
    bias, rule, form, word, shape, usual, suffix1, suffix2, suffix3, suffix4, prefix1, prefix2, prefix3, contracted
    form[1], form[2], word[-1], word[-2], shape[1], shape[-1], usual[1], usual[-1], usual[2], space, word space
    word shape[1], word form[1], word[-1] word, shape[-1] word, shape shape[1], shape[-1] shape shape[1]
    suffix2 shape[1], shape shape[1] shape[2], form[1] word[2], form[1] shape[2], shape form[1], word space shape[1]
    shape[-2] shape[-1] word, word shape[1] shape[2], rule shape[1], rule[-1] word, rule[1] word, word[-1] shape[1]
    shape[1] word[2] shape[3], contracted word[1], contracted usual, opener[1], opener[1] word, opener[1] shape
    opener[1] shape[2], opener[2] shape[1]
    prose rule, prose shape shape[1], prose region region[1] shape[1], rule cluster[1] shape[1], rule word[1]
    cluster, cluster[1] shape[1], cluster cluster[1] shape[1], region[-1] region shape[1], cluster word[1]
    region[1] region[2] shape[1], region region[1] region[2] shape[1], region[-1] region region[1] shape[1]
    word cluster[1] shape[1], region[1] region[2] region[3], region[-2] region[-1] region, rule region[-1] shape[1]
    form form[1], word[1] word[2] shape[1], word[-1] word shape[1], word[1] region shape[1], word region[1] shape[1]
    opener[1] region, opener[1] region[2], opener[1] region region[2], shape[-1] shape shape[1] shape[2]
    prose opener[1], cluster[-1] cluster shape[1], cluster[1] cluster[2] shape[1], suffix3 shape[1]
    behind word, ahead word[1], behind region opener[1]
    behind shape[1], behind ahead, ahead shape[1] rule, behind shape region[1] shape[1]
""")


@dataclass(frozen=True)
class Splitter:
    """One that was saved without `punctuation` learned without the rules' verdicts, and splits without them."""

    words: Words
    contractions: Contractions
    token_ends: Perceptron | None = None
    sentence_ends: Perceptron | None = None
    joins_spaces: bool = False
    punctuation: Punctuation | None = None

    @classmethod
    def by_rules(cls) -> "Splitter":
        return cls(Words(), Contractions({}), punctuation=Punctuation())

    @classmethod
    def train(
        cls,
        sentences: Sequence[Sentence],
        seed: int,
        advance: Callable[[float], None],
        abbreviations: Sequence[str] = (),
    ) -> "Splitter":
        """It learns from the treebank's paragraphs, and again from runs of sentences that ignore them."""
        starts = [n for n, sentence in enumerate(sentences) if sentence.opens_paragraph]
        once = _passages(sentences, range(0, len(sentences), _RUN))
        passages = once + (_passages(sentences, [0, *starts]) if starts else [])
        passages += _passages(sentences, range(0, len(sentences), _SHORT_RUN))
        tokens = [token for passage in once for token in passage.contracted()]
        forms = [token.form for sentence in sentences for token in sentence.tokens()]
        joins_spaces = 200 * sum(" " in form for form in forms) > len(forms)
        punctuation = Punctuation.learn(sentences, abbreviations)
        splitter = cls(Words(), Contractions.learn(tokens), joins_spaces=joins_spaces, punctuation=punctuation)
        learn = partial(
            Perceptron.train,
            clusters=word_classes(sentences),
            epochs=_EPOCHS,
            seed=seed,
            advance=lambda part: advance(part / 2),
        )
        token_ends = sentence_ends = None
        if sum(not token.has_space for sentence in sentences for token in sentence.tokens()) >= _FEWEST_EXAMPLES:
            atoms = [atoms_of(passage.text) for passage in once]
            gold = []
            for passage, spans in zip(once, atoms, strict=True):
                ends = {end for _, end in passage.spans}
                gold += [end in ends for _, end in spans]
            text = splitter.atom_text([passage.judged(punctuation.lexicon) for passage in once], atoms)
            token_ends = learn(
                text, np.array(gold, np.int32), _ATOM_TAGS, templates=_ATOM_TEMPLATES, epochs=_ATOM_EPOCHS
            )
        if len(sentences) >= _FEWEST_EXAMPLES:
            passages.sort(key=lambda passage: passage.line)  # so that copies of a sentence share a fold
            paragraphs = [passage.judged(punctuation.lexicon) for passage in passages]
            text = splitter.token_text(paragraphs, [passage.spans for passage in passages])
            tags = [tag for passage in passages for tag in passage.tags]
            sentence_ends = learn(text, np.array(tags, np.int32), _TOKEN_TAGS, templates=_TOKEN_TEMPLATES)
        return replace(splitter, token_ends=token_ends, sentence_ends=sentence_ends)

    def chosen(self, tokenizer: str, one_sentence_per_line: bool, abbreviations: Sequence[str]) -> Split:
        """The way to split that a user's options ask for."""
        if tokenizer == "whitespace":
            return _by_whitespace
        splitter = self.with_abbreviations(abbreviations)
        return splitter.split_words if one_sentence_per_line else splitter.split

    def split(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
        """Each sentence, with the number of its text. A blank line ends one, and other white space is a space."""
        longest = 0
        for number, sentence in self._split_paragraphs(texts):
            longest += len(sentence) >= LONGEST_SENTENCE and len(list(sentence.tokens())) == LONGEST_SENTENCE
            yield number, sentence
        if longest:
            log.warning("Ended %s at %d tokens, the limit.", counted(longest, "sentence"), LONGEST_SENTENCE)

    def split_words(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
        """The same, where each line that is not blank is one sentence."""
        batch: list[tuple[int, Paragraph]] = []
        size = 0
        for number, text in enumerate(texts):
            for line in self.paragraphs(text, are_lines=True):
                batch.append((number, line))
                size += len(line.text) + 1
                if size > _WINDOW:
                    yield from self._split_batch(batch, are_sentences=True)
                    batch, size = [], 0
        yield from self._split_batch(batch, are_sentences=True)

    def pack(self) -> Stored:
        stored = Stored({"joins_spaces": self.joins_spaces}).add("words", self.words._pack())
        for name, model in (("token_ends", self.token_ends), ("sentence_ends", self.sentence_ends)):
            if model:
                stored.add(name, model.pack())
        if self.punctuation:
            stored.add("punctuation", self.punctuation.pack())
        return stored.add("contractions", self.contractions.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Splitter":
        def tagger(name: str, tagset: Tagset, attributes: Sequence[str]) -> Perceptron | None:
            return Perceptron.unpack(stored.part(name), tagset, attributes) if name in stored.facts else None

        punctuation = Punctuation.unpack(stored.part("punctuation")) if "punctuation" in stored.facts else None
        return cls(
            Words._unpack(stored.part("words")),
            Contractions.unpack(stored.part("contractions")),
            tagger("token_ends", _ATOM_TAGS, (*_ATOM_ATTRIBUTES, "verdict") if punctuation else _ATOM_ATTRIBUTES),
            tagger(
                "sentence_ends",
                _TOKEN_TAGS,
                (*_TOKEN_ATTRIBUTES, *STRETCH_ATTRIBUTES) if punctuation else _TOKEN_ATTRIBUTES,
            ),
            stored.fact("joins_spaces", bool),
            punctuation,
        )

    def with_abbreviations(self, abbreviations: Sequence[str]) -> "Splitter":
        if not abbreviations:
            return self
        if not self.punctuation:
            raise UsageError("this model was saved before splitters took abbreviations", "Train it again.")
        lexicon = self.punctuation.lexicon.with_given(abbreviations)
        return replace(self, punctuation=replace(self.punctuation, lexicon=lexicon))

    def paragraphs(self, text: str, *, are_lines: bool) -> Iterator[Paragraph]:
        """What stands between blank lines, or else each line."""
        lexicon = self.punctuation.lexicon.with_text(text) if self.punctuation else None
        parts = text.splitlines() if are_lines else re.split(r"\n\s*\n", text)
        return (Paragraph.of(part, lexicon) for part in parts)

    def _split_paragraphs(self, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
        batch: list[tuple[int, Paragraph]] = []
        size = 0
        for number, text in enumerate(texts):
            for paragraph in self.paragraphs(text, are_lines=False):
                length = len(paragraph.text)
                if size + length > _WINDOW:
                    yield from self._split_batch(batch)
                    batch, size = [], 0
                start = 0
                while length - start > _WINDOW:
                    sentences, start = self._split_window(paragraph, start)
                    yield from ((number, sentence) for sentence in sentences)
                batch.append((number, paragraph.part(start, length)))
                size += length - start + 1
        yield from self._split_batch(batch)

    def _split_window(self, paragraph: Paragraph, start: int) -> tuple[list[Sentence], int]:
        """Some whole sentences, and where the next starts."""
        end = max(paragraph.text.rfind(" ", start, start + _WINDOW), 0) or start + _WINDOW
        found = list(self._sentences([paragraph.part(start, end)]))
        found = found[:-1] or found
        start += found[-1][2]
        return [sentence for _, sentence, _ in found], start + (paragraph.text[start] == " ")

    def _split_batch(
        self, batch: list[tuple[int, Paragraph]], *, are_sentences: bool = False
    ) -> Iterator[tuple[int, Sentence]]:
        numbers, paragraphs = [number for number, _ in batch], [paragraph for _, paragraph in batch]
        found = self._sentences(paragraphs, are_sentences=are_sentences)
        return ((numbers[place], sentence) for place, sentence, _ in found)

    def _sentences(
        self, paragraphs: Sequence[Paragraph], *, are_sentences: bool = False
    ) -> Iterator[tuple[int, Sentence, int]]:
        """Each with its paragraph's number, and the place where it ends."""
        tokens = list(self.tokens(paragraphs))
        tags = iter(self.token_tags(self.token_text(paragraphs, tokens)))
        for number, (paragraph, spans) in enumerate(zip(paragraphs, tokens, strict=True)):
            text, own_tags = paragraph.text, list(islice(tags, len(spans)))
            ends = [is_last for is_last, _ in own_tags]
            if self.punctuation:
                ends = paragraph.sentence_ends(spans, ends, self.punctuation)
            pending = []
            for (start, end), (_, has_words), is_last in zip(spans, own_tags, ends, strict=True):
                token, has_space = text[start:end], text[end : end + 1] in " "
                pending.append((token, self.contractions.analyse(token) if has_words else None, has_space))
                if end == len(text) or (not are_sentences and (is_last or len(pending) == LONGEST_SENTENCE)):
                    yield number, _sentence(pending), end
                    pending = []

    def token_tags(self, seen: Text) -> list[tuple[bool, bool]]:
        """For each token: whether it ends a sentence, and whether it holds several words."""
        if self.sentence_ends:
            tags = (_TOKEN_TAGS.tags[tag] for tag in self.sentence_ends.decode(seen).tolist())
            return [(end == "1", words == "1") for end, words in tags]
        ending = (FINAL_SIGN, Verdict.ENDS.value, Verdict.PROBABLY_ENDS.value)
        attributes = zip(seen.attributes["rule"], seen.attributes["contracted"], strict=True)
        return [(rule in ending, bool(contracted)) for rule, contracted in attributes]

    def tokens(self, paragraphs: Sequence[Paragraph]) -> Iterator[list[Span]]:
        texts = [paragraph.text for paragraph in paragraphs]
        atoms = list(map(atoms_of, texts))
        seen = self.atom_text(paragraphs, atoms)
        splits = iter(self.token_ends.decode(seen).tolist() if self.token_ends else seen.attributes["rule"])
        for paragraph, text, spans in zip(paragraphs, texts, atoms, strict=True):
            settled = paragraph.token_edges(self.punctuation) if self.punctuation else {}
            is_last = [
                settled.get(end, bool(next(splits))) or end == len(text) or (text[end] == " " and not self.joins_spaces)
                for _, end in spans
            ]
            firsts, lasts = compress(spans, [True, *is_last]), compress(spans, is_last)
            yield [(start, end) for (start, _), (_, end) in zip(firsts, lasts, strict=True)]

    def atom_text(self, paragraphs: Sequence[Paragraph], atoms: Sequence[Sequence[Span]]) -> Text:
        """`before` and `after` are the rest of what stands between two spaces; `rule` is the choice of `words`."""
        texts = [paragraph.text for paragraph in paragraphs]
        pieces = self.words._cut(Chunk.of(list(map(as_bytes, texts)))).spans
        attributes = {name: list[str]() for name in ("rule", "before", "after")}
        firsts = accumulate((len(text) + 1 for text in texts), initial=0)
        ruled = set(character_offsets(pieces.text, pieces.ends))
        for text, spans, first in zip(texts, atoms, firsts, strict=False):
            attributes["rule"] += ["split" if first + end in ruled else "" for _, end in spans]
            attributes["before"] += [text[max(end - 10, 0) : end].rpartition(" ")[2].lower() for _, end in spans]
            attributes["after"] += [text[end : end + 10].partition(" ")[0].lower() for _, end in spans]
        if self.punctuation:
            edges = zip(map(Paragraph.edge_verdicts, paragraphs), atoms, strict=True)
            attributes["verdict"] = [verdicts.get(end, "") for verdicts, spans in edges for _, end in spans]
        return _text(texts, atoms, attributes)

    def token_text(self, paragraphs: Sequence[Paragraph], tokens: Sequence[Sequence[Span]]) -> Text:
        """`rule` is the rules' verdict after a token."""
        seen = _text([paragraph.text for paragraph in paragraphs], tokens, {})
        if self.punctuation:
            verdicts = chain.from_iterable(map(Paragraph.verdicts, paragraphs, tokens))
            rules = [verdict.value if verdict else "" for verdict in verdicts]
        else:
            rules = final_signs(seen)
        contracted = {word: "yes" if self.contractions.analyse(word) else "" for word in set(seen.words)}
        openers = [word.lower() if word[0].isupper() else word[:1] * (not word.isalpha()) for word in seen.words]
        attributes = {"rule": rules, "contracted": [contracted[word] for word in seen.words], "opener": openers}
        if self.punctuation:
            attributes |= stretch_attributes(paragraphs, tokens)
        return Text(seen.words, seen.lengths, {**seen.attributes, **attributes})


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
        ends, start, end, words = {end for _, end in atoms_of(text)}, 0, 0, list[str]()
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

    def judged(self, lexicon: StopLexicon) -> Paragraph:
        return Paragraph(self.text, list(judge(self.text, lexicon)))

    def contracted(self) -> Iterator[tuple[str, Analysis]]:
        for (start, end), analysis in zip(self.spans, self.analyses, strict=True):
            if len(analysis.words) > 1:
                yield self.text[start:end], analysis


def _passages(sentences: Sequence[Sentence], starts: Sequence[int]) -> list[_Passage]:
    return [_Passage.of(sentences[first:end]) for first, end in pairwise([*starts, len(sentences)]) if first < end]


def _by_whitespace(texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
    for number, text in enumerate(texts):
        for line in text.splitlines():
            if words := line.split():
                yield number, Sentence.of(words)


def atoms_of(text: str) -> list[Span]:
    return [match.span() for match in _ATOM.finditer(text)]


def _text(texts: Sequence[str], spans: Sequence[Sequence[Span]], attributes: dict[str, list[str]]) -> Text:
    pieces = [(text, *span) for text, row in zip(texts, spans, strict=True) for span in row]
    spaces = ["space" if text[end : end + 1] in " " else "" for text, _, end in pieces]
    return Text(
        [text[start:end] for text, start, end in pieces], list(map(len, spans)), {"space": spaces, **attributes}
    )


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
