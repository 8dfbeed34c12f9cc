"""Small sentences for drawn problems about trees."""

from random import Random
from typing import NamedTuple


class Scene(NamedTuple):
    """Words for a sentence whose prepositional phrase can belong to its verb or to its object."""

    subject: str
    verb: str
    adjective: str
    object: str
    preposition: str
    noun: str


class Analysis(NamedTuple):
    words: list[str]
    heads: list[int]
    labels: list[str]


_SCENES = (
    "sailors catch small fish with nets",
    "children watch wild birds in parks",
    "cooks serve warm cakes on plates",
    "students read old books about ships",
    "farmers sell fresh eggs from barns",
    "tourists photograph tall towers near rivers",
    "spies follow rich guests with cameras",
    "cats chase grey mice under tables",
    "artists paint bright flowers on walls",
    "pilots spot dark clouds over islands",
    "doctors visit sick patients in villages",
    "clerks open heavy boxes with handles",
)
# Each word's slot, head and relation, after Universal Dependencies.
_ANALYSES = (
    "the 2 det, {subject} 3 nsubj, {verb} 0 root, the 6 det, {adjective} 6 amod, {object} 3 obj",
    "{subject} 2 nsubj, {verb} 0 root, {adjective} 4 amod, {object} 2 obj, {preposition} 6 case, {noun} 2 obl",
    "{subject} 2 nsubj, {verb} 0 root, the 4 det, {object} 2 obj, {preposition} 6 case, {noun} 4 nmod",
    "the 2 det, {subject} 3 nsubj, {verb} 0 root, {object} 3 obj, {preposition} 6 case, {noun} 3 obl",
    "{subject} 3 nsubj, often 3 advmod, {verb} 0 root, {object} 3 obj, {preposition} 6 case, {noun} 4 nmod",
    "the 2 det, {subject} 4 nsubj, will 4 aux, {verb} 0 root, {object} 4 obj, today 4 obl",
)


def draw_scene(random: Random) -> Scene:
    return Scene(*random.choice(_SCENES).split())


def draw_analysis(random: Random) -> Analysis:
    """Six words, with their dependency tree."""
    analysis = random.choice(_ANALYSES).format(**draw_scene(random)._asdict())
    words, heads, labels = zip(*map(str.split, analysis.split(",")), strict=True)
    return Analysis(list(words), list(map(int, heads)), list(labels))


def draw_projective_heads(random: Random, words: int) -> list[int]:
    """Of a tree with one top word."""

    def tree(first: int, end: int, head: int) -> list[int]:
        top = random.randrange(first, end)
        return [*forest(first, top, top), head, *forest(top + 1, end, top)]

    def forest(first: int, end: int, head: int) -> list[int]:
        if first == end:
            return []
        cut = random.randint(first + 1, end)
        return tree(first, cut, head) + forest(cut, end, head)

    return tree(1, words + 1, 0)
