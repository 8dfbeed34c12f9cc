"""From topics to sets of questions, in variants."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Unpack

from workings.core.arguments import checks_arguments
from workings.core.errors import UsageError
from workings.core.options import Settings, settings_from
from workings.teaching import deck
from workings.teaching.asking.drawing import Drawer
from workings.teaching.asking.questions import Question
from workings.teaching.catalog import kinds_in
from workings.teaching.problems.problem import Problem
from workings.teaching.problems.reading import Source, read_course, read_problem
from workings.teaching.settings import PracticeOptions

_MOST_RECALLED = 50  # a later variant, such as a student's number, is drawn without drawing all those before it


@checks_arguments
def practice(*topics: Source, **options: Unpack[PracticeOptions]) -> list[Question]:
    """Make fresh exercises, each with its solution.

    Parameters
    ----------
    *topics
        Each is a kind of problem, a family of kinds, `all` (the default), or a problem as for `solve`. `ideas`,
        `ideas/FAMILY` and `ideas/NAME` ask from the deck of questions about ideas.

    Examples
    --------
    >>> [question] = wk.practice("edit-distance")
    >>> all(blank.mark(blank.answer) for blank in question.blanks)
    True
    """
    settings = settings_from(PracticeOptions, options)
    variant = settings.variant
    earlier = range(variant) if variant < _MOST_RECALLED else ()
    *_, questions = variants_of(topics, [*earlier, variant], settings, as_given=variant)
    return questions


def variants_of(
    topics: Sequence[Source], variants: Iterable[int], settings: Settings, as_given: int = 0
) -> Iterator[list[Question]]:
    """No question comes twice while there are others. Without `vary`, one variant has the problems `as_given`."""
    sources = [source for topic in topics or ["all"] for source in _sources_in(topic, settings)]
    drawer = Drawer(read_course(settings.course))
    for variant in variants:
        random, questions = Random(f"{settings.seed} {variant}"), []
        dealer = deck.Dealer(settings.seed, (source for source in sources if isinstance(source, str)))
        drawer.start_variant()
        for place, source in enumerate(islice(cycle(sources), settings.count or len(sources))):
            is_first_asking = variant == as_given and place < len(sources)
            if isinstance(source, Problem) and is_first_asking and not settings.vary:
                questions.append(drawer.as_given(source, place, random))
            elif deck.is_topic(source):
                questions.append(drawer.fresh(read_problem(dealer.deal(str(source))), place, random))
            else:
                questions.append(drawer.fresh(source, place, random))
        yield questions


def _sources_in(topic: Source, settings: Settings) -> Sequence[str | Problem]:
    """Problems, and the names of kinds and of parts of the deck."""
    if not isinstance(topic, str | os.PathLike | Mapping):
        cause = f"a topic is a name, a path or a mapping, not of the type {type(topic).__name__}"
        raise UsageError(cause, "Give several topics as separate arguments, as in practice(*topics).")
    if isinstance(topic, Mapping) or "\n" in str(topic) or Path(topic).suffix:
        return [read_problem(topic, settings.course)]
    if deck.is_topic(topic):
        return [str(topic)] * (1 if settings.count else deck.usual_count(str(topic)))
    kinds = kinds_in(str(topic))
    return Random(settings.seed).sample(kinds, len(kinds))[: settings.count] if settings.count else kinds
