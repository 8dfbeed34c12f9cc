"""The working of WordPiece on a word: at each place, the tokens that fit and the longest of them."""

from collections.abc import Collection, Sequence

from workings.documents.chunk import as_bytes
from workings.explain.expression import Operator, below, if_all, length
from workings.explain.steps import Cell, Formula, Note, Step, Table, premise
from workings.explain.values import Quoted, quote
from workings.tokenizer.algorithms.wordpiece import WordPiece
from workings.tokenizer.description import Component
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.word_working import LONGEST_DRAWN, Split, WordWorking, shortened


def _fitting(word: str, at: int, vocabulary: Collection[str], marker: str, longest: int) -> Split:
    """The tokens that fit at a place, the shortest first."""
    opening = marker if at else ""
    spellings = (opening + word[at:end] for end in range(at + 1, min(at + longest, len(word)) + 1))
    return tuple(spelling for spelling in spellings if spelling in vocabulary)


def _longest(tokens: Split) -> Quoted:
    return Quoted(max(tokens, key=len))


def _match_all(word: str, marker: str, unknown: str, *fitting: Split) -> Split:
    """`fitting` has the tokens that fit at the start, and after each match."""
    tokens, at = [], 0
    for candidates in fitting:
        if not candidates:
            return (unknown,)
        tokens.append(max(candidates, key=len))
        letters = tokens[-1].removeprefix(marker if at else "")
        if not word.startswith(letters, at):
            break
        at += len(letters)
    return tuple(tokens) if at == len(word) else ()


longest, match_all = Operator("longest", _longest), Operator("longest match first", _match_all)


class WordPieceExplainer:
    rule: Sequence[Step] = (Note("In each word, WordPiece takes the longest token that fits, from left to right."),)

    def __init__(self, word_piece: WordPiece, model: Component, pieces: list[str]) -> None:
        self._word_piece, self._pieces = word_piece, pieces
        self._marker, self._unknown = model["continuing_subword_prefix"], model["unk_token"]
        self._longest_word = model["max_input_chars_per_word"]
        self._vocabulary, self._longest_token = set(pieces), max(map(len, pieces))

    def explain(self, word: bytes, tokens: Split, *, in_detail: bool) -> WordWorking:
        text = in_a_working(word)
        of_word = f"of {quote(text)}"
        if len(text) > self._longest_word:
            too_long = Formula("too long", below(self._longest_word, length(text)))
            final = Formula(f"tokens {of_word}", if_all([too_long], (self._unknown,), ()), tokens)
            return WordWorking(final, [too_long, Note("A word over this tokeniser's limit is unknown.")], [final])

        rows: list[list[Cell]] = []
        fitting, at = [], 0
        matches = iter(self._word_piece.matches(word))
        while at < len(text):
            fits = _fitting(text, at, self._vocabulary, self._marker, self._longest_token)
            fitting.append(premise(f"what fits at {at} {of_word}", fits))
            rest = shortened(text[at : at + 2 * LONGEST_DRAWN] + "…" * (len(text) - at > 2 * LONGEST_DRAWN))
            if (match := next(matches, None)) is None:
                rows.append([rest, fitting[-1], None])
                break
            chosen = Formula(f"match at {at} {of_word}", longest(fitting[-1]), Quoted(self._pieces[match.id]))
            rows.append([rest, fitting[-1], chosen])
            at += len(in_a_working(word[match.start : match.end]))
        final = Formula(f"tokens {of_word}", match_all(text, self._marker, self._unknown, *fitting), tokens)

        columns = ("left to match", "tokens that fit", "the longest")
        shown = LONGEST_DRAWN if in_detail and as_bytes(tokens[0]) != word else 0
        drawn: list[Step] = [Table("", columns, rows[:shown], has_lines=False)] if shown else []
        if shown and len(rows) > shown:
            drawn.append(Note("The word is too long to draw each match."))
        if shown and at < len(text):
            drawn.append(Note("No token fits, and WordPiece never goes back, so the whole word is unknown."))
        return WordWorking(final, drawn, [Table("", columns, rows[shown:]), final])
