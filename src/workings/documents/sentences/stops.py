"""Whether a sentence ends at a full stop, a question mark or the like, judged by the words on either side."""

from dataclasses import dataclass
from enum import Enum

import regex

from workings.documents.sentences.abbreviations import LONGEST_ABBREVIATION, StopLexicon


class Verdict(Enum):
    """A trained splitter may overrule the two in the middle."""

    ENDS = "ends"
    PROBABLY_ENDS = "probably ends"
    PROBABLY_RUNS_ON = "probably runs on"
    RUNS_ON = "runs on"
    ABBREVIATION = "abbreviation"  # it runs on, and the full stop is part of the word

    @property
    def ends(self) -> bool:
        return self is Verdict.ENDS or self is Verdict.PROBABLY_ENDS


_MARK = r"[\p{Sentence_Terminal}…\u0f0d]"
_GREEK_QUESTION = r"[;\u037e](?<=\p{Greek}[\p{M}»”\")]{0,2}.)"
_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f]++|[:;=]-?[()DPp]++(?!\S)"
STOP = regex.compile(
    rf"""
    (?P<mark> (?:{_MARK}|{_GREEK_QUESTION}) (?: {_MARK} | [ ][.?!](?!\w) )*+ )
    (?P<tail> (?:
        [\p{{Pe}}\p{{Pf}}]
        | [\p{{Pi}}"'*_]++ (?![\w\p{{Ps}}])      # German closes with “, and Markdown with *
        | \s [»›”)\]] (?!\w) | [ ]''(?!\S)       # French and tokenised text put a space first
        | \[ \d{{1,3}} \] | [¹²³⁰⁴-⁹]            # footnotes
        | [ ]? (?:{_EMOJI})
        | {_MARK}
    )*+ )
    """,
    regex.VERBOSE,
)
_FOLLOWING = regex.compile(r"(\s*+)[\p{Ps}\p{Pi}\p{Pf}\p{Pd}\"'`*_¿¡\s]{0,8}+([\p{L}\p{M}\p{N}]{1,30}|.?)(\.?)")
_LAST_WORD = regex.compile(r"(?r)\p{L}(?:[\p{L}\p{M}]|\.-?(?=\p{L}))*|\d[\d.,:/–-]*")
_DOTTED = regex.compile(
    r"(?:\p{Lu}\p{LC}?\.-?|\p{Ll}\.)+(?:\p{Lu}\p{LC}?|\p{Ll})"
    r"|(?:\p{Lu}\p{Ll}{0,3}\.)+\p{Lu}|\p{Lu}\p{Ll}?\.\p{Lu}\p{Ll}{2,3}"
    r"|(?:(?:\p{Lo}\p{M}*+){1,2}\.)+(?:\p{Lo}\p{M}*+){1,2}"
)
_ITEM_NUMBER = regex.compile(r"[\s(*#•-]*(?:\d{1,3}(?:\.\d{1,2})*|[IVX]{1,5}|[ivx]{1,4}|\p{LC})")
_ORDINAL = regex.compile(r"\d{1,3}|\d\d?\.\d\d?|[IVX]{2,5}")
_SPEAKER = regex.compile(  # and a verb that has no clause of its own after it
    r"\s(?:(?:\p{Lu}[\w.'’-]{0,20}\s){1,3}|(?:s?he|they|we)\s)(\p{Ll}{1,20}+)(?!\s(?:that|the|s?he|it|they|there|his)\b)"
)
_PLAIN_OPENING = regex.compile(r"\s*+(?:[—–] |« )?[\p{Ps}\p{Pi}\"'¿¡$£€]{0,3}[\p{L}\p{N}]")
_NO_VOWEL = regex.compile(r"[B-DF-HJ-NP-TV-XZ](?:([b-df-hj-np-tv-xz])(?!\1)){2,4}")  # Bldg, Mgmt; but not Hmm
_NUMBER = regex.compile(r"\p{L}{0,2}\d.*|[IVX]{2,}|[VX§]")  # 3, S2, IV
_NEXT_BUT_ONE = regex.compile(r"\s+[\w,.]{1,30}+\s(\p{L}{1,30})")
_NEXT_IN_CITATION = regex.compile(r"(?:\s\p{Lu}\.){0,2}\s(\p{Lu}\p{Ll}{1,8})\.")  # past any single letters
_FIRST_LETTER = regex.compile(r"\p{L}")
_CASELESS_INITIAL, _THAI = regex.compile(r"[\p{Arabic}\p{Hebrew}]"), regex.compile(r"\p{Thai}")
_DANDA_SCRIPT = regex.compile(r"[\p{Devanagari}\p{Bengali}\p{Gurmukhi}\p{Oriya}]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_QUOTATIVE = (
    "と",
    "って",
    "の",
    "を",
    "が",
    "は",
    "라고",
    "고",
    "하고",
    "며",
)  # after a quotation, in Japanese and Korean
_OPENING_WORDS = 3
_REACH, _SURROUNDINGS = 40, 1000  # characters: for the words before a stop, and for the habits of its text


@dataclass(slots=True)
class Stop:
    """A mark in its context.

    Parameters
    ----------
    paragraph
        The text.
    start
        Where the sentence began.
    at, end
        The span of the mark and its tail.
    mark
        Such as `.` or `?!`.
    tail
        The closing quotation marks, brackets, footnotes and emoji after it.
    has_space
        Whether white space comes next.
    following
        The next word or sign, past any that open a quotation.
    precedes_stop
        Whether a full stop comes right after that.
    """

    paragraph: str
    start: int
    at: int
    end: int
    mark: str
    tail: str
    has_space: bool
    following: str
    precedes_stop: bool

    @classmethod
    def of(cls, paragraph: str, start: int, at: int, mark: str, tail: str) -> "Stop":
        end = at + len(mark) + len(tail)
        match = _FOLLOWING.match(paragraph, end)
        assert match
        space, following, stop = match.groups()
        return cls(paragraph, start, at, end, mark, tail, bool(space), following, bool(stop))

    def verdict(self, lexicon: StopLexicon) -> Verdict:
        if not self.following:
            return Verdict.ENDS if self.end == len(self.paragraph) else Verdict.RUNS_ON
        if self.following in ".?!。！？" and self.has_space:
            return Verdict.PROBABLY_RUNS_ON
        if self.following in ",;:，、；：.?!。！？" or self.at == self.start:
            return Verdict.ABBREVIATION if self._is_abbreviation(lexicon) else Verdict.RUNS_ON
        if not self.has_space:
            return self._without_space(lexicon)
        if self.mark != "." and self.tail and self.following.isdigit() and self.paragraph[self.end + 1] in "([":
            return Verdict.RUNS_ON  # a title and its year
        if self.mark == ".":
            return self._at_full_stop(lexicon)
        if not self.mark.strip(".… "):
            return self._at_ellipsis()
        return self._at_other_mark(lexicon)

    def word(self) -> str:
        """The letters or the number right before the mark."""
        match = _LAST_WORD.match(self.paragraph, max(self.start, self.at - _REACH), self.at)
        return match[0] if match else ""

    def _word_before(self, word: str) -> str:
        end = self.at - len(word)
        words = self.paragraph[max(self.start, end - _REACH) : end].split()
        return words[-1] if words else ""

    def _surroundings(self) -> str:
        return self.paragraph[max(self.at - _SURROUNDINGS, 0) : self.at + _SURROUNDINGS]

    def _is_abbreviation(self, lexicon: StopLexicon) -> bool:
        word = self.word() if self.mark == "." else ""
        return _has(lexicon.leading, word) or _has(lexicon.closing, word) or self._may_close(word, lexicon)

    def _opens_sentence(self, lexicon: StopLexicon) -> bool:
        """Whether the next word is a common one with a capital, or a title. `A.` is an initial."""
        if self.precedes_stop:
            return self.following in ("Mr", "Mrs", "Ms")
        return self.following in lexicon.openers

    def _ignores_capitals(self) -> bool:
        """Whether the writer began this sentence in lower case."""
        first = _FIRST_LETTER.search(self.paragraph, self.start, min(self.at, self.start + _REACH))
        return first is not None and first[0].islower()

    def _without_space(self, lexicon: StopLexicon) -> Verdict:
        """Chinese and Japanese need none. Elsewhere it is a number, an address, or now and then a slip."""
        is_unspaced = not self.mark.isascii() or (self.mark[0] != "." and _UNSPACED.match(self.following))
        if self.mark[0] in "…．" and not (self.mark == "．" and _UNSPACED.match(self.following)):
            return Verdict.PROBABLY_RUNS_ON
        if is_unspaced:
            is_quoted = self.tail and self.following.startswith(_QUOTATIVE)
            return Verdict.RUNS_ON if is_quoted or self.tail.endswith(("》", "〉")) else Verdict.ENDS
        if self.mark == "." and (self.following[0].isdigit() or self._is_abbreviation(lexicon)):
            return Verdict.RUNS_ON
        piece = self.paragraph[max(self.start, self.at - _REACH) : self.at].rpartition(" ")[2].rstrip('"”)')
        is_suffix = self.mark == "." and self.following.islower() and self.following not in lexicon.small_openers
        if is_suffix or "/" in piece or "@" in piece:
            return Verdict.RUNS_ON
        is_slip = len(piece) > 2 and piece.isalpha() and len(self.following) > 1 and self._opens_sentence(lexicon)
        if is_slip and not self.tail:
            return Verdict.PROBABLY_ENDS
        return Verdict.PROBABLY_RUNS_ON

    def _at_ellipsis(self) -> Verdict:
        if self.following[0].islower() and not self._ignores_capitals():
            return Verdict.RUNS_ON
        if self.mark == ".." and not self.following[0].islower():
            return Verdict.PROBABLY_ENDS
        if self.following[0].isupper() and self.following != "I":
            return Verdict.ENDS if self.tail else Verdict.PROBABLY_ENDS
        return Verdict.PROBABLY_ENDS if self.tail and not self.following[0].islower() else Verdict.PROBABLY_RUNS_ON

    def _at_other_mark(self, lexicon: StopLexicon) -> Verdict:
        is_enclosed = any(sign in "\"'”’“»«)]" for sign in self.tail)
        if self.following[0].islower():
            if is_enclosed or self.paragraph[self.end + 1] in "—–-" or self._names_speaker(lexicon):
                return Verdict.RUNS_ON
            is_french = self.paragraph[self.at - 1].isspace()  # which goes on in lower case after `Ah !`
            is_afresh = self._ignores_capitals() or (not is_french and self.word() != "Yahoo")
            return Verdict.PROBABLY_ENDS if is_afresh else Verdict.PROBABLY_RUNS_ON
        if self.paragraph[self.at - 1] in "([":
            return Verdict.RUNS_ON
        if is_enclosed and self.following not in ("He", "She", "They", "We") and self._names_speaker(lexicon):
            return Verdict.RUNS_ON
        if self.word() == "Yahoo" and not self._opens_sentence(lexicon):
            return Verdict.RUNS_ON
        return self._ends()

    def _ends(self) -> Verdict:
        """Treebanks differ on where the cut goes when dashes, stars or the like come next."""
        return Verdict.ENDS if _PLAIN_OPENING.match(self.paragraph, self.end) else Verdict.PROBABLY_ENDS

    def _names_speaker(self, lexicon: StopLexicon) -> bool:
        speaker = _SPEAKER.match(self.paragraph, self.end)
        return speaker is not None and speaker[1] in lexicon.reporting

    def _at_full_stop(self, lexicon: StopLexicon) -> Verdict:
        word, first = self.word(), self.following[0]
        if not self.tail and self._numbers_an_item():
            return Verdict.RUNS_ON
        if verdict := self._after_abbreviation(word, lexicon):
            return verdict
        if not self.tail and _ORDINAL.fullmatch(word) and self._is_ordinal(word, lexicon):
            return Verdict.RUNS_ON
        if not first.islower():
            return self._ends()
        if not self.following.islower() or self.following in ("http", "https", "www"):  # iPhone, mRNA
            return Verdict.PROBABLY_ENDS
        if self.tail and self.tail[0] in "\"'”’“»«)]":
            return Verdict.PROBABLY_RUNS_ON if self._ignores_capitals() else Verdict.RUNS_ON
        is_afresh = self.following in lexicon.small_openers or self.paragraph[self.end + 1] in "'’"  # Afrikaans 'n
        if is_afresh or self._ignores_capitals() or self.paragraph[self.at - 1] == " ":
            return Verdict.PROBABLY_ENDS
        if not word.isalpha():
            return Verdict.PROBABLY_RUNS_ON
        is_whole = len(word) > LONGEST_ABBREVIATION or word.lower() in lexicon.whole_words
        return Verdict.PROBABLY_ENDS if is_whole else Verdict.RUNS_ON

    def _numbers_an_item(self) -> bool:
        """As in `2. Stir.`, at the start of a sentence, a line or a bracket, or for the first item after a colon."""
        nearby = self.paragraph[max(self.start, self.at - 12) : self.at]
        if self.at - self.start <= 12 and _ITEM_NUMBER.fullmatch(nearby):
            return True
        return nearby.endswith((": 1", "\n1")) or (nearby[-1:].isdigit() and nearby.rstrip("0123456789")[-1:] == "(")

    def _after_abbreviation(self, word: str, lexicon: StopLexicon) -> Verdict | None:
        """None if the word is no abbreviation here."""
        first = self.following[0]
        if not word[:1].isalpha():
            return None
        if self._is_only_for_abbreviations(word):
            return Verdict.ABBREVIATION
        # Where capitals are not kept, `Mr.` is written `mr.` or `MR.`.
        is_recased = (word.islower() and self._ignores_capitals()) or (word.isupper() and self.following.isupper())
        forms = [word, word.capitalize()] if is_recased and len(word) > 1 else [word]
        is_numbered = _NUMBER.fullmatch(self.following) and not self._is_word_before_count(word, lexicon)
        if is_numbered and not self.tail and any(_has(lexicon.before_number, form) for form in forms):
            return Verdict.ABBREVIATION
        is_leading = len(word) > 1 or word.islower() or not word.isascii()
        if is_leading and not self.tail and any(_has(lexicon.leading, form) for form in forms):
            is_street = word == "Dr" and self._word_before(word).istitle() and self._opens_sentence(lexicon)
            return Verdict.ENDS if is_street else Verdict.ABBREVIATION
        if _has(lexicon.closing, word):
            return Verdict.ENDS if first.isupper() else Verdict.ABBREVIATION
        if self._is_in_citation(word, lexicon):
            return Verdict.ABBREVIATION
        if not any(self._may_close(form, lexicon) for form in forms):
            return None
        if not first.isupper():
            return Verdict.ABBREVIATION
        if self._opens_sentence(lexicon) or self.tail or self._is_quoted_next():
            return Verdict.ENDS
        if lexicon.is_given(word) or self.precedes_stop:
            return Verdict.ABBREVIATION
        if len(word) > 1 and self._is_no_name_next(word, lexicon):
            return Verdict.ENDS
        return Verdict.PROBABLY_ENDS if self._is_likely_last(word, lexicon) else Verdict.ABBREVIATION

    def _next_but_one(self) -> str:
        match = _NEXT_BUT_ONE.match(self.paragraph, self.end)
        return match[1] if match else ""

    def _is_word_before_count(self, word: str, lexicon: StopLexicon) -> bool:
        """As in `She said no. 5 left.` or `I like art. 2 years ago`, where the number is no label."""
        if word not in lexicon.also_words:
            return False
        is_answer = word == "no" and self._word_before(word) in lexicon.reporting
        return is_answer or self._next_but_one() in lexicon.counted

    def _is_in_citation(self, word: str, lexicon: StopLexicon) -> bool:
        """As the first word of `Cal. App.` or `Fed. R. Civ. P.` is."""
        if not word.istitle() or len(word) > LONGEST_ABBREVIATION:
            return False
        match = _NEXT_IN_CITATION.match(self.paragraph, self.end)
        return match is not None and not self.tail and match[1] in lexicon.cited

    def _is_no_name_next(self, word: str, lexicon: StopLexicon) -> bool:
        """Whether only the start of a sentence explains the next capital. Two in a row are a name or a headline."""
        if not self.following.istitle() or self._next_but_one()[:1].isupper() or self.at - len(word) == self.start:
            return False
        if word in ("a.m", "p.m"):
            return (
                self.following not in lexicon.after_time and self._next_but_one() != "time" and not self._is_opening()
            )
        return self.following.lower() in lexicon.common_words

    def _is_opening(self) -> bool:
        """Whether the sentence has only begun, as at `By 5 p.m.`."""
        return self.at - self.start < _REACH and len(self.paragraph[self.start : self.at].split()) <= _OPENING_WORDS

    def _is_only_for_abbreviations(self, word: str) -> bool:
        """So is the full stop in Thai, and in a text whose sentences end in a danda."""
        if word.isascii():
            return False
        if _DANDA_SCRIPT.match(word):
            return "।" in self._surroundings()
        return bool(_THAI.match(word))

    def _is_quoted_next(self) -> bool:
        return self.paragraph[self.end + 1] in '"“' and len(self.word()) > 1

    def _may_close(self, word: str, lexicon: StopLexicon) -> bool:
        """Whether it is an initial, or an abbreviation that can also be the last word of a sentence."""
        if _has(lexicon.general, word) or _has(lexicon.found, word) or lexicon.is_given(word):
            return True
        if len(word) == 1 and (word.lower() != word.upper() or _CASELESS_INITIAL.match(word)):
            before = self.paragraph[max(self.at - 2, 0) : self.at - 1]
            return not before or before.isspace() or before in '(["“«—'  # and not `didn't`, `°C` or `km/h`
        return bool((_DOTTED if "." in word else _NO_VOWEL).fullmatch(word))

    def _is_likely_last(self, word: str, lexicon: StopLexicon) -> bool:
        """No name follows a unit or a label, as in `5 ft.` or `vitamin C.`; and a name is not in lower case nearby."""
        before = self._word_before(word)
        if word.islower():
            is_unit = "." not in word and before[-1:].isdigit()
            is_variable = len(word) == 1 and word.isascii() and not before.endswith(".")
            is_common = word.isascii() and f" {self.following.lower()} " in self._surroundings()
            return is_unit or is_variable or is_common
        if len(word) > 1:
            return False
        return before.lower() in lexicon.labelled or (word == "I" and before.islower() and before != "by")

    def _is_ordinal(self, number: str, lexicon: StopLexicon) -> bool:
        if self.following in lexicon.after_ordinal:
            return True
        if self.following.isdigit():  # 3. 5. 2020
            return (self.precedes_stop and len(self.following) < 3) or self._word_before(number).rstrip(".").isdigit()
        if self.following[0].islower():
            return not self._ignores_capitals()
        is_english = self.paragraph.endswith("I am ", 0, self.at - len(number))
        follows_article = self._word_before(number).lower() in lexicon.before_ordinal and not is_english
        return follows_article and not self._opens_sentence(lexicon)


def _has(words: frozenset[str], word: str) -> bool:
    """An entry in lower case also stands for its capitalised form."""
    return word in words or word[:1].lower() + word[1:] in words
