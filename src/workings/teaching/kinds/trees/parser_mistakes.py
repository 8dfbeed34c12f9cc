"""Parses with a few mistakes, for a student to score."""

from collections.abc import Sequence
from random import Random

from workings.grammar.evaluation import OUTER
from workings.grammar.tree import Tree
from workings.parser.trees import first_fault
from workings.teaching.kinds.trees.sample_sentences import draw_projective_heads, draw_scene

RELATIONS = ("nsubj", "obj", "obl", "nmod", "amod", "det", "case", "advmod")
_PHRASES = "(S (NP (D the) (N {subject})) {})"
_OBJECT, _PLACE = "(A {adjective}) (N {object})", "(P {preposition}) (NP (D the) (N {noun}))"
_READINGS = (
    f"(VP (V {{verb}}) (NP {_OBJECT}) (PP {_PLACE}))",
    f"(VP (V {{verb}}) (NP (NP {_OBJECT}) (PP {_PLACE})))",
    f"(VP (VP (V {{verb}}) (NP {_OBJECT})) (PP {_PLACE}))",
)
_MISREADINGS = (
    f"(VP (V {{verb}}) (NP {_OBJECT} (PP {_PLACE})))",
    f"(VP (V {{verb}}) (NP {_OBJECT} {_PLACE}))",
    f"(VP (V {{verb}}) (NP {_OBJECT})) (PP {_PLACE})",
    f"(VP (V {{verb}}) (ADJP {_OBJECT}) (NP {_PLACE}))",
    f"(VP (VP (V {{verb}}) (A {{adjective}})) (NP (N {{object}}) (PP {_PLACE})))",
    f"(VP (V {{verb}}) (S (NP {_OBJECT}) (VP {_PLACE})))",
)


def draw_two_trees(random: Random) -> tuple[str, str]:
    """A reading of a sentence, and a parser's tree of it, in brackets."""
    scene = draw_scene(random)._asdict()
    gold, predicted = random.choice(_READINGS), random.choice(_READINGS + _MISREADINGS)
    return _PHRASES.format(gold.format(**scene), **scene), _PHRASES.format(predicted.format(**scene), **scene)


def reattached(heads: Sequence[int], random: Random) -> list[int]:
    """Still a tree, with other heads for a few words."""
    changed = list(heads)
    for word in random.sample(range(len(heads)), random.randint(1, (len(heads) + 1) // 2)):
        options = (
            [*changed[:word], head, *changed[word + 1 :]] for head in range(1, len(heads) + 1) if head != heads[word]
        )
        changed = random.choice([option for option in options if not first_fault(option)] or [changed])
    return changed if changed != list(heads) else draw_projective_heads(random, len(heads))


def relabelled(labels: Sequence[str], known: Sequence[str], random: Random) -> list[str]:
    changed, inner = list(labels), [word for word, label in enumerate(labels) if label != "root"]
    for word in random.sample(inner, min(random.randint(1, 2), len(inner))):
        changed[word] = random.choice(
            [label for label in known if label not in (labels[word], "root")] or [labels[word]]
        )
    return changed


def rebracketed(tree: Tree, random: Random) -> Tree:
    """Some phrases are dissolved, and some neighbours are grouped under their parent's label."""
    children: list[Tree | str] = []
    for child in tree.children:
        if isinstance(child, str) or child.is_tag:
            children.append(child)
        else:
            changed = rebracketed(child, random)
            children += changed.children if tree.label not in OUTER and random.random() < 0.3 else [changed]
    if len(children) > 2 and random.random() < 0.6:
        start = random.randrange(len(children) - 1)
        children[start : start + 2] = [Tree(tree.label, tuple(children[start : start + 2]))]
    return Tree(tree.label, tuple(children))
