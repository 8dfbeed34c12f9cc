"""An entity recogniser in the explorer: the text, with each span marked."""

from workings.explain.exhibit import Exhibit, Lead, Stretch
from workings.explain.working import Working


class SpansExhibit(Exhibit):
    def lead(self, text: str, working: Working) -> Lead:
        stretches, place = [], 0
        for span in working.result:
            if span.start >= place:
                stretches += [Stretch(text[place : span.start]), Stretch(text[span.start : span.end], span.label)]
                place = span.end
        return Lead(working.answer, stretches=[*stretches, Stretch(text[place:])] if stretches else ())
