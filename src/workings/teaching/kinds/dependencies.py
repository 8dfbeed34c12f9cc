"""Dependency trees: their number, their transitions, and the best of them."""

from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.explain.steps import Arcs, Formula, Note, Section, Step, Table
from workings.parser import sequences, trees
from workings.parser.algorithms.transition_systems import SYSTEMS
from workings.parser.best_tree import best_tree
from workings.teaching.problem import Number, Problem, Solution, Text, about

System = Literal["arc-standard", "arc-hybrid"]
_MOST_LISTED, _LONGEST_CHECKED_FOR_TIES = 60, 6


class CountTrees(Problem):
    """Count the dependency trees over so many words, and the transition sequences. A tree is its list of heads."""

    asks, uses = ("projective", "all"), ("artificial_root",)
    words: Annotated[int, Field(ge=1, le=100)] = about("how many")
    single_root: bool = about("whether the root has just one child", True)

    def solve(self) -> Solution:
        n, root = self.words, self.conventions.artificial_root
        counts = {
            name: trees.count_trees(n, projective=name != "all", single_root=self.single_root)
            for name in ("projective", "all")
        }
        result: dict[str, Any] = counts | {
            system.replace("-", "_"): sequences.count_sequences(n, system, root=root) for system in SYSTEMS
        }
        terms = (3 * n - 2, n - 1, n) if self.single_root else (3 * n, n, 2 * n + 1)
        steps: list[Step] = [
            Formula("projective", "C({}, {}) / {}", terms, counts["projective"]),
            Formula("all", "{} ^ {}", (n if self.single_root else n + 1, n - 1), counts["all"]),
            Note(f"A transition sequence has {2 * n - 1 + root} moves."),
        ]
        if counts["all"] <= _MOST_LISTED:
            listed = trees.list_trees(n, projective=False, single_root=self.single_root)
            result["projective_trees"] = [heads for heads in listed if trees.is_projective(heads)]
            result["other_trees"] = [heads for heads in listed if not trees.is_projective(heads)]
            rows = [(" ".join(map(str, heads)), trees.is_projective(heads)) for heads in listed]
            steps.append(Table("", ("heads", "projective"), rows))
        return Solution(result, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"words": random.randint(2, 3), "single_root": random.random() < 0.5}


class Transitions(Problem):
    """Give a sequence of SH, LA and RA that builds the tree with these heads, and count all that do. 0 is the root."""

    asks, uses = ("sequence", "count"), ("artificial_root",)
    heads: list[int] = about("one for each word", min_length=1, max_length=12)
    words: list[Text] = about("their forms", [])
    system: System = about("the transitions", "arc-standard")

    def solve(self) -> Solution:
        words = self.words or [f"w{n}" for n in range(1, len(self.heads) + 1)]
        root = self.conventions.artificial_root
        if len(words) != len(self.heads):
            raise UsageError("words, heads: their lengths differ", "Give a head for each word.")
        found = [moves for moves, _ in sequences.list_sequences(self.heads, self.system, root=root)]
        tree = Arcs(words, [""] * len(words), self.heads, [""] * len(words))
        if not found:
            why = "two of its arcs cross"
            if trees.is_projective(self.heads):
                why = "it has several top words, and no artificial root"
            note = Note(f"No sequence builds this tree: {why}.")
            return Solution({"sequence": None, "count": 0, "sequences": []}, [tree, note])
        run = sequences.oracle(self.heads, self.system, root=root)
        steps: list[Step] = [
            tree,
            Note("The static oracle attaches a word as soon as it has all its own dependents."),
            run.table(words),
        ]
        if len(found) > 1:
            steps.append(Table("Every sequence", (), [[moves] for moves in found[:_MOST_LISTED]]))
        result = {"sequence": " ".join(run.moves), "count": len(found), "sequences": found}
        return Solution(result, steps, others={"sequence": found})

    def varied(self, random: Random) -> dict[str, Any]:
        return {"heads": random.choice(trees.list_trees(min(len(self.heads), 7))), "words": []}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"heads": random.choice(trees.list_trees(4)), "system": random.choice(SYSTEMS)}


class BestTree(Problem):
    """Find the tree whose arcs have the highest sum, as its list of heads. The scores have a row for each head from 0,
    the root, and a column for each word.
    """

    asks, varies = ("heads", "score"), ("scores",)
    algorithm: Literal["eisner", "eisner-shared", "collins", "chu-liu-edmonds"] = about(
        "only the last lets arcs cross", "eisner"
    )
    single_root: bool = about("whether the root has just one child", True)
    scores: list[list[Number | Literal["-", "–", ""]]] = about("a word's arc to itself is ignored", max_length=14)
    gold: list[int] = about("the right heads: then a perceptron takes one step, with a feature for each arc", [])

    def solve(self) -> Solution:
        tree = best_tree(self.scores, self.algorithm, single_root=self.single_root)
        result = {"heads": tree.heads, "score": tree.score}
        steps = list(tree.working().steps)
        places = range(1, len(self.scores))
        rivals = []
        if len(places) <= _LONGEST_CHECKED_FOR_TIES:
            is_projective = self.algorithm != "chu-liu-edmonds"
            rivals = trees.list_trees(len(places), projective=is_projective, single_root=self.single_root)
        if self.gold:
            trees.require_tree(self.gold)
            if len(self.gold) != len(places):
                raise UsageError("gold: it has the wrong length", "Give a head for each word.")
            scores = tree.scores.copy()
            for heads, change in ((self.gold, 1), (tree.heads, -1)):
                scores[heads, places] += change
            wrong = [(w, g, h) for w, g, h in zip(places, self.gold, tree.heads, strict=True) if g != h]
            after = best_tree(scores[:, 1:].tolist(), self.algorithm, single_root=self.single_root)
            updates = {"raised": [f"{g}→{w}" for w, g, _ in wrong], "lowered": [f"{h}→{w}" for w, _, h in wrong]}
            result |= {
                "uas": 1 - Fraction(len(wrong), len(places)),
                **updates,
                "next_heads": after.heads,
                "next_score": after.score,
            }
            table = Table("", ("+1", "−1"), list(zip(*updates.values(), strict=True)))
            steps.append(Section("After the update", [table, *after.working().steps], True))
        ties = [heads for heads in rivals if tree.scores[heads, places].sum() == tree.score]
        return Solution(result, steps, others={"heads": ties})

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"scores": [[0 if head == word else random.randint(1, 9) for word in (1, 2, 3)] for head in range(4)]}
