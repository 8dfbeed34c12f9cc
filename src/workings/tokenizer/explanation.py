"""The working of a text's tokens.

`Encoder.trace` walks the text a second time, to find its words. The check holds that walk to `encode`: the words' ids,
joined, must be the text's.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from workings.core.arrays import Ragged
from workings.core.sizes import counted
from workings.documents.chunk import as_bytes
from workings.explain.expression import Operator
from workings.explain.steps import Formula, Key, Note, Omitted, Section, Step, Table, Tokens, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.algorithms.unigram import Unigram
from workings.tokenizer.algorithms.wordpiece import WordPiece
from workings.tokenizer.bpe_working import BpeExplainer
from workings.tokenizer.decoding import Template
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.unigram_working import UnigramExplainer
from workings.tokenizer.word_working import (
    LONGEST_DRAWN,
    Namer,
    Split,
    WordExplainer,
    joined,
    shortened,
    signs_in,
    spaced,
    without_repeats,
)
from workings.tokenizer.wordpiece_working import WordPieceExplainer

_BETWEEN_WORDS = re.compile("(?<=[^▁])(?=▁)")
_MOST_TOKENS, _MOST_WORDS, _MOST_CHARACTERS = 300, 12, 20


def _look_up(tokens: Split, entries: tuple[tuple[str, int], ...]) -> tuple[int, ...]:
    """There is an entry for each token, as two tokens of a vocabulary can read the same."""
    return tuple(id for token, (spelling, id) in zip(tokens, entries, strict=False) if token == spelling)


look_up = Operator("look up", _look_up)


def explain(
    description: Description, encoder: Encoder, text: str, ids: list[int], evidence: Sequence[Step] = ()
) -> Working:
    """`ids` are those that encoding gave, and `evidence` has lines of a corpus."""

    def name(id: int) -> str:
        return in_a_working(description.vocabulary[id])

    explainer, template = _explainer(description, encoder, name), Template.of(description)
    traced = list(encoder.trace(as_bytes(text)))
    stretches = _ids_by_word(encoder, [word.text for word in traced if word.added_id is None])
    words_of = _cut_at_spaces(encoder, stretches, is_byte_level=description.is_byte_level)
    ids_of = _ids_by_word(encoder, [word for words in words_of.values() for word in words])
    words = list(ids_of)
    detailed = set(sorted(words, key=lambda word: -len(ids_of[word]))[:_MOST_WORDS])
    longest = max((word for word in words if word in detailed), key=len, default=b"")
    pieces = ([None] if stretch.added_id is not None else words_of[stretch.text] for stretch in traced)
    places = _places_of_tokens(chain([None] * len(template.before), *pieces), ids_of)

    sections: list[Step] = []
    undrawn: list[Step] = []
    word_ids: dict[bytes, Formula] = {}
    for word in words:
        tokens, spelled = tuple(map(name, ids_of[word])), in_a_working(word)
        working = explainer.explain(word, tokens, in_detail=word in detailed)
        entries = premise(f"entries for {quote(spelled)}", list(zip(tokens, ids_of[word], strict=True)))
        word_ids[word] = Formula(f"ids of {quote(spelled)}", look_up(working.tokens, entries))
        undrawn += [*working.undrawn, entries, word_ids[word]]
        if working.drawn and word in detailed:
            title = f"{show(shortened(spelled))} → {spaced(tokens)}"
            sections.append(Section(title, working.drawn, word == longest, tokens=places[word]))
        else:
            undrawn += working.drawn
    parts: list[Formula | tuple[int]] = []
    for stretch in traced:
        parts += (
            map(word_ids.__getitem__, words_of[stretch.text]) if stretch.added_id is None else [(stretch.added_id,)]
        )
    all_ids = Formula("ids", joined(template.before, *parts, template.after), ids)

    shown = ids[:_MOST_TOKENS]
    caption = "The tokens, over their ids" if shown == ids else f"The first {len(shown)} tokens, over their ids"
    steps: list[Step] = [Tokens(caption, list(map(name, shown)), list(map(str, shown)))] if ids else []
    steps += _characters_in_pieces([description.vocabulary[id] for id in shown])
    if around := template.before + template.after:
        steps.append(Note(f"The tokeniser's template adds {' and '.join(map(name, around))}."))
    if added := list(dict.fromkeys(name(word.added_id) for word in traced if word.added_id is not None)):
        steps.append(Note(f"Found whole, before the text is cut into words: {spaced(added)}"))
    steps += [*explainer.rule, *sections] if sections else []
    if isinstance(explainer, BpeExplainer):
        steps += _largest_tree(explainer, [word for word in words if word in detailed])
    steps.append(Omitted(_what_is_undrawn(len(words), len(sections)), [*without_repeats(undrawn), all_ids]))
    steps += evidence
    if signs := _signs(description, encoder, name, shown, detailed):
        steps.append(Key(signs))
    answer = f"The text is {counted(len(ids), 'token')}" + (f": {spaced(map(name, shown))}" if ids else ".")
    return Working(f"Tokens of {quote(text)}", ids, steps, answer=answer, conclusion=all_ids)


def _places_of_tokens(words: Iterable[bytes | None], ids_of: dict[bytes, list[int]]) -> dict[bytes, list[int]]:
    """Where each word's tokens stand among those that are shown. None stands for a token that is of no word."""
    owners = (word for word in words for _ in range(1 if word is None else len(ids_of[word])))
    places: dict[bytes, list[int]] = {word: [] for word in ids_of}
    for place, word in enumerate(islice(owners, _MOST_TOKENS)):
        if word is not None:
            places[word].append(place)
    return places


def _ids_by_word(encoder: Encoder, words: list[bytes]) -> dict[bytes, list[int]]:
    distinct = list(dict.fromkeys(words))
    return dict(zip(distinct, encoder.segmenter.encode_words(Ragged.of_bytes(distinct)).to_lists(), strict=True))


def _cut_at_spaces(
    encoder: Encoder, stretches: dict[bytes, list[int]], *, is_byte_level: bool
) -> dict[bytes, list[bytes]]:
    """SentencePiece segments a whole line at once. Where no token can span two words, each is shown on its own."""
    words = {stretch: _BETWEEN_WORDS.split(in_a_working(stretch)) for stretch in stretches}
    cut = {stretch: [stretch] for stretch in stretches}
    lines = [stretch for stretch in stretches if len(words[stretch]) > 1 and not is_byte_level]
    spanning = [as_bytes(piece) for piece in encoder.pieces if _BETWEEN_WORDS.search(piece)] if lines else []
    for line in lines:
        parts = list(map(as_bytes, words[line]))
        apart = encoder.segmenter.encode_words(Ragged.of_bytes(parts)).values.tolist()
        # In single precision, a near tie can fall differently in a word and in its line.
        if apart == stretches[line] and not any(token in line for token in spanning):
            cut[line] = parts
    return cut


def _explainer(description: Description, encoder: Encoder, name: Namer) -> WordExplainer:
    segmenter = encoder.segmenter
    if isinstance(segmenter, Bpe):
        takes_whole_words = bool(description.model.get("ignore_merges"))
        return BpeExplainer(segmenter, description.merges, name, takes_whole_words=takes_whole_words)
    if isinstance(segmenter, WordPiece):
        return WordPieceExplainer(segmenter, description.model, encoder.pieces)
    assert isinstance(segmenter, Unigram)
    return UnigramExplainer(segmenter, description, name)


def _what_is_undrawn(words: int, drawn: int) -> str:
    if words > _MOST_WORDS:
        return f"Of the {words:,} distinct words, only those with the most tokens are drawn."
    return f"Each {'other word' if drawn else 'word'} is one token as it stands." if words > drawn else ""


def _largest_tree(explainer: BpeExplainer, words: list[bytes]) -> list[Step]:
    trees = [tree for word in words if len(word) <= LONGEST_DRAWN for tree in explainer.trees(word) if tree.children]
    largest = max(trees, key=lambda tree: len(tree.label), default=None)
    return [Section("The longest token, as a tree of merges", [largest])] if largest else []


def _characters_in_pieces(tokens: Sequence[bytes]) -> list[Step]:
    groups = list(dict.fromkeys(group for group in _grouped(tokens) if len(group) > 1))[:_MOST_CHARACTERS]
    characters = [Quoted(in_a_working(b"".join(group))) for group in groups]
    rows = [(text, spaced(map(in_a_working, group))) for text, group in zip(characters, groups, strict=True)]
    return [Table("Byte tokens, by the characters that they spell", ("text", "tokens"), rows)] if rows else []


def _grouped(tokens: Sequence[bytes]) -> Iterator[tuple[bytes, ...]]:
    """A token that opens in the middle of a character stays with the one before."""
    group: list[bytes] = []
    for token in tokens:
        if group and not b"\x80" <= token[:1] <= b"\xbf":
            yield tuple(group)
            group = []
        group.append(token)
    yield tuple(group)


def _signs(
    description: Description, encoder: Encoder, name: Namer, ids: list[int], words: set[bytes]
) -> dict[str, str]:
    """Those of the tokens, and of the symbols that BPE's tables start from."""
    model, segmenter = description.model, encoder.segmenter
    if isinstance(segmenter, Bpe):
        ids = ids + [symbol.id for word in sorted(words) for symbol in segmenter.symbols(word)[:LONGEST_DRAWN]]
    marker = model.get("continuing_subword_prefix") or ""
    unknown = name(model["unk_id"]) if "unk_id" in model else model.get("unk_token") or ""
    tokens = list(map(name, ids))
    # The matches before a dead end are drawn too.
    signs = signs_in([*tokens, marker] if unknown in tokens else tokens, marker=marker, unknown=unknown)
    return signs | ({description.word_suffix: "the end of a word"} if description.word_suffix and tokens else {})
