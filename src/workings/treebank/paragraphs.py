"""A paragraph with the rules' verdicts on it, which bound what a trained splitter may decide."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import regex

from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.splitter import Place, judge
from workings.documents.sentences.stops import Verdict
from workings.documents.wrapping import UNSPACED
from workings.treebank.punctuation import Punctuation
from workings.words.normal_forms import normalize

Span = tuple[int, int]
_BARE_WORD = regex.compile(r"['’]?\w(?:[\w'’,&-]|\.(?=\d))*")
# A mail's header or a ruled line, in text whose line breaks were lost.
_LAYOUT = regex.compile(r"\d/\d\d?/\d{2,4} \d\d?:\d\d|[-_=*~]{4}")
_SIGNATURE = regex.compile(r"\w@\w|://|\d{3}[-. ]\d{4}|\w\.[a-z]{3}\b")  # an address, a telephone number or a file
_HASHTAG_OR_HANDLE = regex.compile(rf"(?<![\w&#@/])[#@](?=\p{{L}})(?:(?!{UNSPACED})\w)+")
_URL = regex.compile(r"(?<![a-z])(?:https?://|www\.)[a-z0-9/._~:?#@&+=%-]*[a-z0-9/=]", regex.IGNORECASE)
_INVISIBLE_JOINT = regex.compile(r"\w[\xad\u2060]++\w")  # a soft hyphen or a word joiner
_LONGEST_GREETING, _LONGEST_SIGN_OFF = 4, 10  # tokens
_ARTICLES = ("A", "An", "The")  # these have a capital in titles too


@dataclass(frozen=True)
class Paragraph:
    """Text in NFC, with one space for any white space. `places` are in order."""

    text: str
    places: Sequence[Place]

    @classmethod
    def of(cls, text: str, lexicon: StopLexicon | None) -> "Paragraph":
        """Without a lexicon, there are no verdicts."""
        lines = filter(None, (" ".join(line.split()) for line in text.splitlines()))
        text = normalize("NFC", "\n".join(lines))
        return cls(text.replace("\n", " "), list(judge(text, lexicon)) if lexicon else [])

    def part(self, start: int, end: int) -> "Paragraph":
        first, last = (bisect_right(self.places, edge, key=attrgetter("end")) for edge in (start, end))
        places = [Place(place.mark - start, place.end - start, place.verdict) for place in self.places[first:last]]
        return Paragraph(self.text[start:end], places)

    def verdicts(self, tokens: Sequence[Span]) -> list[Verdict | None]:
        """The one after each token. No sentence ends between a mark and the quotation marks that close it."""
        at = {end: Verdict.RUNS_ON for place in self.places for end in range(place.mark + 1, place.end)}
        at |= {place.end: place.verdict for place in self.places}
        return [at.get(end) for _, end in tokens]

    def token_edges(self, punctuation: Punctuation) -> dict[int, bool]:
        """Whether a token ends, at the offsets where the verdicts settle that, and inside what is never cut."""
        wholes = [*_HASHTAG_OR_HANDLE.finditer(self.text), *_URL.finditer(self.text)]
        wholes += _INVISIBLE_JOINT.finditer(self.text, overlapped=True)
        edges = {offset: False for whole in wholes for offset in range(whole.start() + 1, whole.end())}
        for place in self.places:
            if place.verdict is Verdict.ENDS:
                edges[place.end] = True
            elif place.verdict is Verdict.ABBREVIATION and punctuation.keeps_stops:
                edges[place.mark] = False
        return edges

    def edge_verdicts(self) -> dict[int, str]:
        """By offset: a name for the verdict on the mark that starts or ends there."""
        before = {place.mark: f"before {place.verdict.value}" for place in self.places}
        return before | {place.end: f"after {place.verdict.value}" for place in self.places}

    def prose(self, tokens: Sequence[Span]) -> list[bool]:
        """Which tokens are prose. A stretch without a final mark may be too, as a headline is."""
        is_prose: list[bool] = []
        for last, verdict in enumerate(self.verdicts(tokens)):
            if verdict and (verdict.ends or last == len(tokens) - 1):
                stretch = self.text[tokens[len(is_prose)][0] : tokens[last][1]]
                is_prose += [_is_plain(stretch)] * (last + 1 - len(is_prose))
        if not (rest := tokens[len(is_prose) :]):
            return is_prose
        stretch = self.text[rest[0][0] :]
        may_sign_off = bool(is_prose) and len(rest) <= _LONGEST_SIGN_OFF and not stretch.endswith(":")
        is_signature = may_sign_off or bool(_SIGNATURE.search(stretch))
        is_rest_prose = _is_plain(stretch) and not is_signature
        return is_prose + [is_rest_prose] * len(rest)

    def sentence_ends(self, tokens: Sequence[Span], proposed: Sequence[bool], punctuation: Punctuation) -> list[bool]:
        """Which tokens end a sentence. A firm verdict holds, and elsewhere what was `proposed`.

        But no sentence of prose ends between two bare words, or at a linking sign other than a greeting's.
        """
        ends, is_prose, first = list(proposed), self.prose(tokens), 0
        is_closed = any(place.verdict.ends for place in self.places)
        for number, verdict in enumerate(self.verdicts(tokens)[:-1]):
            if verdict in (Verdict.ENDS, Verdict.RUNS_ON, Verdict.ABBREVIATION):
                ends[number] = verdict is Verdict.ENDS
            elif ends[number] and verdict is None and punctuation.is_punctuated and is_prose[number]:
                word, following = (self.text[start:end] for start, end in tokens[number : number + 2])
                starts_afresh = following in punctuation.lexicon.openers and following not in _ARTICLES
                is_greeting = is_closed and word in ",:-" and number - first < _LONGEST_GREETING and starts_afresh
                is_linked = word in punctuation.linking_signs and not is_greeting
                is_bare = _BARE_WORD.fullmatch(word) and (following in '"“([' or _BARE_WORD.fullmatch(following))
                ends[number] = not (is_linked or is_bare)
            if ends[number]:
                first = number + 1
        return ends


def _is_plain(stretch: str) -> bool:
    return not (stretch[0].islower() and stretch.partition(" ")[0].islower()) and not _LAYOUT.search(stretch)
