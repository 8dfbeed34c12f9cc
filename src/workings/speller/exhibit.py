"""A speller in the explorer: the corrected text, with each change marked."""

import re
from difflib import SequenceMatcher

from workings.explain.exhibit import Exhibit, Lead, Sample, Stretch, some_words
from workings.explain.working import Working
from workings.speller.model import Speller

_COMMON_WORDS = 2000


class CorrectionExhibit(Exhibit):
    model: Speller

    def lead(self, text: str, working: Working) -> Lead:
        typed, corrected = (re.findall(r"\s+|\S+", each) for each in (text, working.result))
        stretches = [
            Stretch("".join(corrected[start:end]), "" if change == "equal" else _was("".join(typed[first:last])))
            for change, first, last, start, end in SequenceMatcher(None, typed, corrected, autojunk=False).get_opcodes()
            if start < end
        ]
        return Lead(working.answer, stretches=stretches if typed != corrected else ())

    def sample(self, seed: int) -> Sample:
        _, words = self.model._ranker.vocabulary.commonest(1)
        return some_words(words[:_COMMON_WORDS], seed)


def _was(typed: str) -> str:
    return f"was {typed}" if typed.strip() else "added"
