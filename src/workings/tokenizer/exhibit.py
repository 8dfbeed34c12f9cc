"""A tokeniser in the explorer."""

from workings.core.sizes import counted
from workings.explain.exhibit import Exhibit, Lead, Sample, some_words
from workings.explain.working import Working
from workings.tokenizer.model import Tokenizer

_EARLY_TOKENS, _SHORTEST_WORD = 3000, 4


class TokensExhibit(Exhibit):
    is_compared = True
    model: Tokenizer

    def lead(self, text: str, working: Working) -> Lead:
        """The picture has the tokens, so the answer only counts them."""
        answer = f"The text is {counted(len(working.result), 'token')}."
        return super().lead(text, working)._replace(answer=answer)

    def sample(self, seed: int) -> Sample:
        tokens = (self.model.decode([id]).strip() for id in range(min(self.model.vocab_size, _EARLY_TOKENS)))
        words = [token for token in tokens if len(token) >= _SHORTEST_WORD and token[0].isalpha()]
        return some_words(words, seed)._replace(rank=3)  # many are only parts of words
