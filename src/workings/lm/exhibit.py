"""A language model in the explorer."""

from workings.explain.exhibit import Exhibit, Sample

_LINES = 6


class LanguageModelExhibit(Exhibit):
    def sample(self, seed: int) -> Sample:
        lines = self.model.generate(samples=_LINES, seed=seed)
        return Sample(lines, "The language model made this example up, so it may not make sense.", rank=1)
