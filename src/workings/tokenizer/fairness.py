"""What the same text costs in each language."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.files import PathLike
from workings.core.registry import load_as
from workings.documents.chunk import Chunk
from workings.documents.parallel import Parallel, read_parallel
from workings.explain.steps import Bars, Note, Section, Step, Table
from workings.explain.working import Working
from workings.tokenizer.model import Tokenizer
from workings.words.splitting import Words


class Cost(NamedTuple):
    """What a text costs in one language.

    Attributes
    ----------
    tokens, unknown
        The number of all tokens, and of the unknown ones.
    premium
        Its tokens over those of the reference language.
    bytes_per_token, tokens_per_word
        Words are what stands between white space.
    """

    tokens: int
    premium: float
    bytes_per_token: float
    tokens_per_word: float
    unknown: int


@dataclass(frozen=True)
class Fairness:
    """What the same text costs in each language. It draws itself in a notebook.

    Attributes
    ----------
    reference
        The language that premiums are over.
    costs
        `costs[tokeniser][language]` is a Cost.
    """

    reference: str
    costs: dict[str, dict[str, Cost]]

    @property
    def ginis(self) -> dict[str, float]:
        """Each tokeniser's Gini coefficient of the languages' tokens. It is 0 if all cost the same."""
        return {name: gini(np.array([cost.tokens for cost in costs.values()])) for name, costs in self.costs.items()}

    @property
    def gini(self) -> float:
        """The first tokeniser's Gini coefficient."""
        return next(iter(self.ginis.values()))

    @property
    def languages(self) -> dict[str, Cost]:
        """The first tokeniser's Cost for each language."""
        return next(iter(self.costs.values()))

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each tokeniser and language, as pandas takes them."""
        rows = ((name, language, cost) for name, costs in self.costs.items() for language, cost in costs.items())
        return [{"tokenizer": name, "language": language, **cost._asdict()} for name, language, cost in rows]

    def to_dict(self) -> dict[str, Any]:
        """Give the `reference`, the first tokeniser's `gini` and `languages`, and those of all as `tokenizers`."""
        each = {name: {"gini": self.ginis[name], "languages": costs} for name, costs in self.costs.items()}
        return {"reference": self.reference, "gini": self.gini, "languages": self.languages, "tokenizers": each}

    def working(self) -> Working:
        """Show the Gini coefficients, the premiums and each tokeniser's costs."""
        languages = sorted(self.languages, key=lambda language: self.languages[language].premium)
        totals = [
            (name, self.ginis[name], sum(cost.tokens for cost in costs.values())) for name, costs in self.costs.items()
        ]
        premiums = {
            name: [round(costs[language].premium, 3) for language in languages] for name, costs in self.costs.items()
        }
        steps: list[Step] = [
            Table(
                "A Gini coefficient of 0 means that all languages cost the same",
                ("tokenizer", "Gini", "tokens"),
                totals,
            ),
            Bars(f"Premium: tokens for each token of {self.reference}", languages, premiums),
        ]
        columns = ("language", "tokens", "premium", "bytes per token", "tokens per word", "unknown")
        for name, costs in self.costs.items():
            rows: list[Any] = [(language, *(round(figure, 3) for figure in costs[language])) for language in languages]
            steps.append(Section(name, [Table("", columns, rows)], prominent=len(self.costs) == 1))
            if lost := [language for language in languages if costs[language].unknown > costs[language].tokens / 100]:
                steps.insert(1, Note(f"{name} cannot spell {', '.join(lost)}: unknown tokens make these look cheap."))
        return Working("What the same text costs in each language", self.to_dict(), steps)

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def gini(totals: Array) -> float:
    """The mean absolute difference over all ordered pairs, over twice the mean."""
    return float(np.abs(totals[:, None] - totals).mean() / (2 * totals.mean()))


def fairness(
    tokenizers: Tokenizer | PathLike | Iterable[Tokenizer | PathLike] | Mapping[str, Tokenizer | PathLike],
    parallel: Parallel,
    *,
    reference: str | None = None,
    languages: Sequence[str] | None = None,
) -> Fairness:
    """Measure what the same text costs in each language. Each line is encoded on its own, without a template.

    Parameters
    ----------
    tokenizers
        A Tokenizer or its file, a list of them, or a mapping from names to them.
    parallel
        The same sentences in each language: a folder with a file for each, such as th.txt, or a mapping from languages
        to lines.
    reference
        The language that premiums are over: by default `en`, or else the first.
    languages
        Measure only these. By default, all.

    Examples
    --------
    >>> tokenizer = wk.Tokenizer.from_vocabulary(["dog", "hu", "##nd"])
    >>> wk.fairness(tokenizer, {"en": ["dog"], "de": ["hund"]}).languages["de"].premium
    2.0
    """
    if isinstance(tokenizers, str) or not isinstance(tokenizers, Iterable):
        tokenizers = [tokenizers]
    if not isinstance(tokenizers, Mapping):
        tokenizers = {f"tokenizer {n}" if isinstance(t, Tokenizer) else str(t): t for n, t in enumerate(tokenizers, 1)}
    if not tokenizers:
        raise UsageError("there is no tokeniser to measure", "Name at least one.")
    texts = read_parallel(parallel, languages)
    reference = reference or ("en" if "en" in texts else next(iter(texts)))
    require_choice("language", reference, texts)
    return Fairness(
        reference, {name: _costs(load_as(Tokenizer, t), texts, reference) for name, t in tokenizers.items()}
    )


def _costs(tokenizer: Tokenizer, texts: dict[str, Chunk], reference: str) -> dict[str, Cost]:
    ids = {language: tokenizer._encode_chunk(text).values for language, text in texts.items()}
    costs = {}
    for language, text in texts.items():
        tokens = max(len(ids[language]), 1)
        words = len(Words("whitespace")._cut(text).spans.starts)
        premium = tokens / max(len(ids[reference]), 1)
        unknown = int(np.sum(ids[language] == tokenizer.unknown_id))
        costs[language] = Cost(tokens, premium, int(text.lengths.sum()) / tokens, tokens / words, unknown)
    return costs
