"""Ready questions about ideas. Each is a `choice` problem in a file of its own, in the folder of its family."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import Any

from workings.core.errors import require_choice

WHOLE = "ideas"
_PREFIX = f"{WHOLE}/"


@cache
def families() -> dict[str, list[str]]:
    """The names of each family's questions."""
    found = {
        folder.name: sorted(file.name.removesuffix(".toml") for file in folder.iterdir() if file.name.endswith(".toml"))
        for folder in files(__name__).iterdir()
        if folder.is_dir()
    }
    return {family: own for family, own in sorted(found.items()) if own}


def names() -> list[str]:
    return [name for own in families().values() for name in own]


def text_of(name: str) -> str:
    """The file of a question, whose name may have `ideas/` before it."""
    name = name.removeprefix(_PREFIX)
    require_choice("question of the deck", name, names())
    family = next(family for family, own in families().items() if name in own)
    return files(__name__).joinpath(family, f"{name}.toml").read_text("utf-8")


def read(name: str) -> dict[str, Any]:
    return tomllib.loads(text_of(name))


def is_part(topic: object) -> bool:
    """`ideas/FAMILY` or `ideas/NAME`, and not a file in a folder called ideas."""
    return isinstance(topic, str) and topic.startswith(_PREFIX) and not Path(topic).suffix


def is_topic(topic: object) -> bool:
    return topic in ("choice", WHOLE) or is_part(topic)


def names_in(topic: str) -> list[str]:
    if not is_part(topic):
        return names()
    part = topic.removeprefix(_PREFIX)
    require_choice("family or question of the deck", part, [*families(), *names()])
    return families().get(part, [part])


def usual_count(topic: str) -> int:
    """One question for `choice`, one of each family for `ideas`, and all of a family's."""
    if topic == "choice":
        return 1
    return len(families()) if topic == WHOLE else len(names_in(topic))


class Dealer:
    """Deals the questions of one sheet, and repeats none of a topic's until it has dealt them all.

    The order depends on the seed alone, so every variant has the same questions. The families take turns in it.
    """

    def __init__(self, seed: int, topics: Iterable[str]) -> None:
        random = Random(seed)
        piles = [random.sample(own, len(own)) for own in families().values()]
        random.shuffle(piles)
        self._order = [name for turn in zip_longest(*piles) for name in turn if name]
        # A question that the sheet asks for by name counts as dealt from the start.
        self._times_dealt = Counter(topic.removeprefix(_PREFIX) for topic in topics if is_part(topic))

    def deal(self, topic: str) -> dict[str, Any]:
        wanted = names_in(topic)
        name = min((name for name in self._order if name in wanted), key=lambda name: self._times_dealt[name])
        if len(wanted) > 1:
            self._times_dealt[name] += 1
        return read(name)
