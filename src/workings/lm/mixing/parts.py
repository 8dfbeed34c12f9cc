"""Which models can be mixed: those that give probabilities, and that split text alike."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from workings.core.errors import UsageError
from workings.core.model import Model
from workings.core.progress import log
from workings.explain.values import printable
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.listed import Arpa, GivenProbabilities
from workings.tokenizer.lexicon import Lexicon, Units
from workings.tokenizer.likeness import split_alike, way_of_splitting
from workings.words.splitting import Words

_TOLERANCE = 0.01


class Part(NamedTuple):
    name: str
    lexicon: Lexicon
    estimator: Estimator
    trained_on: str | None = None  # the fingerprint of its corpus


def open_parts(sources: Sequence[Any], load: Callable[[Any, str], Any], asked: Units | None) -> list[Part]:
    """`load` gives the `NgramModel` for a source and its name. `asked` is the splitting that the user named, if any."""
    parts = []
    for name, source in zip(_names(sources), sources, strict=True):
        model = load(source, name)
        if asked is not None and model._takes_a_tokenizer and model.units == Words("whitespace"):
            model = model.with_tokenizer(asked)
        parts.append(Part(name, model.lexicon, model.estimator, model.card.data.get("fingerprint")))
    _require_mixable(parts, asked)
    return parts


def _names(sources: Sequence[Any]) -> list[str]:
    """A file's name without its folder, as a model holds no path. Names that are alike get their place too."""
    names = [
        f"part {place}" if isinstance(source, Model) else printable(PurePath(source).name)
        for place, source in enumerate(sources, 1)
    ]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def _require_mixable(parts: Sequence[Part], asked: Units | None) -> None:
    for part in parts:
        _require_probabilities(part)
        if asked is not None and not split_alike(part.lexicon.units, asked):
            own, other = map(way_of_splitting, (part.lexicon.units, asked))
            cause = f"{part.name} was trained with {own}, and cannot take {other}"
            raise UsageError(cause, "Name the splitting that it has, or train it again with the other.")
    first = parts[0]
    for part in parts[1:]:
        if not split_alike(first.lexicon.units, part.lexicon.units):
            raise _split_differently(first, part)
        if first.estimator.markers[:2] != part.estimator.markers[:2]:
            cause = f"of {first.name} and {part.name}, only one has both <s> and </s>"
            raise UsageError(cause, "Mix models that agree on how lines start and end.")


def _require_probabilities(part: Part) -> None:
    estimator = part.estimator
    if not estimator.is_normalized:
        cure = f"Estimate it again first: workings lm export {part.name} --algorithm kneser-ney -o NEW.wk"
        raise UsageError(f"{part.name} gives scores that are no probabilities, so it cannot be mixed", cure)
    is_partial = isinstance(estimator, Counted) and estimator.counts.is_partial
    if is_partial or (isinstance(estimator, GivenProbabilities) and estimator.order > 1):
        cause = f"{part.name} comes from a table that need not list every n-gram, so it cannot be mixed"
        raise UsageError(cause, "Train it from text, or write it as an ARPA file.")
    total = estimator.unigrams.sum()
    if abs(total - 1) > _TOLERANCE:
        log.warning("The unigrams of %s add up to %.3g. Those of the mixture are scaled to make 1.", part.name, total)


def _split_differently(first: Part, second: Part) -> UsageError:
    ways = [way_of_splitting(part.lexicon.units) for part in (first, second)]
    cause = f"{first.name} and {second.name} split text differently"
    if ways[0] != ways[1]:
        cause += f": the first by {ways[0]}, and the second by {ways[1]}"
    for part in (first, second):
        if isinstance(part.estimator, Arpa) and part.lexicon.units == Words("whitespace"):
            cure = (
                f"{part.name} may just not say how its text was split. If that was as for the other, say so with "
                "--tokenizer, and --lowercase if need be. If not, train the other with --tokenizer whitespace, on "
                "text that is prepared in the same way."
            )
            return UsageError(cause, cure)
    return UsageError(cause, "Train them with the same --tokenizer and the same options of splitting.")
