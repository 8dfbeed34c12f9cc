"""The speller's part in `build`."""

from workings.building.part import BYTES_PER_WORD, Cost, Materials, Part, Showcase
from workings.building.sections import render
from workings.speller.model import Speller
from workings.words.statistics import Statistics

_SLIPS_SHOWN = 6


class SpellerPart(Part[Speller]):
    def cost(self, materials: Materials) -> Cost:
        words = materials.training.bytes / BYTES_PER_WORD
        return Cost(words * 4e-7, words * 5)

    def train(self, materials: Materials) -> Speller:
        language = materials.options["language"]
        return Speller.train(materials.training, language=language, seed=materials.seed, threads=materials.threads)

    def section(self, model: Speller, showcase: Showcase) -> str:
        slips = _slips(showcase.statistics)
        return render(
            "speller/report.html.j2",
            corrections=list(zip(slips, model.correct(slips), strict=True)),
            working=showcase.explain(model, slips[0]) if slips else None,
        )

    def gist(self, model: Speller) -> str:
        return "a noisy channel, with trigrams for context"

    def suggestion(self, model: Speller, example: str, word: str) -> tuple[str, str]:
        with_a_letter_doubled = word[:2] + word[1:]
        return "explain", with_a_letter_doubled


def _slips(statistics: Statistics) -> list[str]:
    """Frequent words, long ones first, with their second and third letters swapped."""
    words = [word for word, _ in statistics.most_common(300) if word.isalpha() and len(set(word[1:3])) > 1]
    words.sort(key=lambda word: len(word) < 6)
    return [word[0] + word[2] + word[1] + word[3:] for word in words[:_SLIPS_SHOWN]]
