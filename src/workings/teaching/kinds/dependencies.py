"""Dependency trees: their number, their transitions, and the best of them."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Given, Operator, Symbol, length
from workings.explain.steps import Arcs, Formula, Key, Note, Omitted, Rule, Section, Step, Table
from workings.explain.values import show
from workings.parser import plain_moves, sequences, tree_working, trees
from workings.parser.algorithms.transition_systems import SYSTEMS
from workings.parser.arc_formulas import Arc, arc_name, arc_names, number_of_trees
from workings.parser.best_tree import square_scores
from workings.parser.decoding import Search, score_of
from workings.parser.sequence_working import count_table, oracle_table, signs_of
from workings.teaching.problem import Number, Problem, Solution, about
from workings.teaching.word_fields import Words

System = Literal["arc-standard", "arc-hybrid"]
_MOST_LISTED, _LONGEST_CHECKED_FOR_TIES, _LONGEST_COUNTED_IN_TABLES = 60, 6, 8


def _crossing(tree: str) -> str:
    """The first two arcs that cross, of a tree that is written as its heads."""
    arcs = [(int(head), word) for word, head in enumerate(tree.split(), 1)]
    for left, right in combinations(sorted(arcs, key=min), 2):
        if min(left) < min(right) < max(left) < max(right):
            return f"{arc_name(*left)} and {arc_name(*right)}"
    return "none"


def _trees_where(is_projective: bool, *listed: str) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(map(int, tree.split())) for tree in listed if (_crossing(tree) == "none") == is_projective)


def _arcs_of(*heads: int) -> tuple[str, ...]:
    return arc_names(heads)


def _not_in(arcs: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    return tuple(arc for arc in arcs if arc not in others)


def _in_a_row(*moves: str) -> str:
    return " ".join(moves)


crossing, trees_where = Operator("crossing", _crossing), Operator("trees", _trees_where)
arcs_of, not_in = Operator("arcs", _arcs_of), Operator("not in", _not_in)
in_a_row, sequences_for = Operator("in a row", _in_a_row), Operator("sequences", plain_moves.sequences_for)


class CountTrees(Problem):
    """Count the dependency trees over so many words, and the transition sequences. A tree is its list of heads."""

    asks, uses = ("projective", "all"), ("artificial_root",)
    words: Annotated[int, Field(ge=1, le=100)] = about("how many")
    single_root: bool = about("whether the root has just one child", True)

    def solve(self) -> Solution:
        conclusion: dict[str, Any] = {}
        for name in ("projective", "all"):
            kind = {"projective": name == "projective", "single_root": self.single_root}
            conclusion[name] = Formula(name, number_of_trees(self.words, **kind), trees.count_trees(self.words, **kind))
        projective, every = conclusion["projective"].value, conclusion["all"].value
        steps: list[Step] = [*conclusion.values()]

        counts, counting = self._sequences()
        conclusion |= counts
        if every <= _MOST_LISTED:
            lists, listing = self._listed()
            conclusion |= lists
            steps += listing
        steps.append(Section("Transition sequences", counting, True))
        steps.append(Key({"projective": "no two arcs cross", "binomial(n, k)": "the ways to choose k of n"}))
        answer = f"Trees over {counted(self.words, 'word')}: {show(projective)} projective, and {show(every)} in all."
        return Solution(conclusion, steps, answer=answer)

    def _sequences(self) -> tuple[dict[str, Formula], list[Step]]:
        n, root = self.words, self.conventions.artificial_root
        ways = Symbol("ways(stack + 1, buffer − 1)") + Symbol("arcs allowed") * Symbol("ways(stack − 1, buffer)")
        steps: list[Step] = [
            Formula("moves in each", 2 * Given(n) - (0 if root else 1)),
            Rule("ways(stack, buffer)", ways, "by a shift or by a left or right arc; ways(1, 0) is 1"),
        ]
        counts = {}
        for system in SYSTEMS:
            table, count = count_table(n, system, root, sequences.count_sequences(n, system, root=root))
            counts[system.replace("-", "_")] = count
            steps += [table if n <= _LONGEST_COUNTED_IN_TABLES else Omitted("", [table]), count]
        return counts, steps

    def _listed(self) -> tuple[dict[str, Formula], list[Step]]:
        listed = trees.list_trees(self.words, projective=False, single_root=self.single_root)
        texts = [" ".join(map(str, heads)) for heads in listed]
        lists = {}
        for name, wanted in (("projective_trees", True), ("other_trees", False)):
            found = [heads for heads in listed if trees.is_projective(heads) == wanted]
            lists[name] = Formula(name, trees_where(wanted, *texts), found)
        rows = [(text, Formula(f"crossing in {text}", crossing(text))) for text in texts]
        table = Table("Every tree", ("heads", "arcs that cross"), rows, has_lines=False)
        return lists, [table, Omitted("", list(lists.values()))]

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"words": random.randint(2, 3), "single_root": random.random() < 0.5}


class Transitions(Problem):
    """Give a sequence of SH, LA and RA that builds the tree with these heads, and count all that do. 0 is the root."""

    asks, uses = ("sequence", "count"), ("artificial_root",)
    heads: list[int] = about("one for each word", min_length=1, max_length=12)
    words: Words = about("their forms", [])
    system: System = about("the transitions", "arc-standard")

    def solve(self) -> Solution:
        words = self.words or [f"w{n}" for n in range(1, len(self.heads) + 1)]
        root = self.conventions.artificial_root
        if len(words) != len(self.heads):
            raise UsageError("words, heads: their lengths differ", "Give a head for each word.")
        found = [moves for moves, _ in sequences.list_sequences(self.heads, self.system, root=root)]
        every = Formula("sequences", sequences_for(self.system, root, arc_names(self.heads)), found)
        count = Formula("count", length(every), len(found))
        conclusion = {"sequence": None, "count": count, "sequences": every}
        steps: list[Step] = [Arcs(words, [""] * len(words), self.heads, [""] * len(words)), Omitted("", [every, count])]
        if not found:
            why = f"the arcs {_crossing(' '.join(map(str, self.heads)))} cross"
            if trees.is_projective(self.heads):
                why = "it has several top words, and no artificial root"
            return Solution(conclusion, steps, answer=f"No sequence builds this tree: {why}.")

        run = sequences.oracle(self.heads, self.system, root=root)
        table, moves = oracle_table(run, self.system, words)
        conclusion["sequence"] = sequence = Formula("sequence", in_a_row(*moves), " ".join(run.moves))
        steps += [Note("The static oracle attaches a word as soon as it has all its own dependents."), table]
        if len(found) > 1:
            caption = "Every sequence" if len(found) <= _MOST_LISTED else f"The first {_MOST_LISTED} sequences"
            steps.append(Table(caption, (), [[moves] for moves in found[:_MOST_LISTED]]))
        steps += [Omitted("", [sequence]), Key(signs_of(self.system))]
        others = f"and so can {counted(len(found) - 1, 'other sequence')}" if len(found) > 1 else "and no other does"
        answer = f"The sequence {sequence.value} builds this tree, {others}."
        return Solution(conclusion, steps, others={"sequence": found}, answer=answer)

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
    words: Words = about("their forms, without the root", [])
    gold: list[int] = about("the right heads: then a perceptron takes one step, with a feature for each arc", [])

    def solve(self) -> Solution:
        search = Search.of(square_scores(self.scores), self.algorithm, self.single_root)
        words = self.words or [f"w{n}" for n in range(1, len(self.scores))]
        if len(words) != len(search.heads):
            cause = f"words: it has {len(words)}, but the scores are for {counted(len(search.heads), 'word')}"
            raise UsageError(cause, "Give a word for each column, and none for the root.")
        proof = tree_working.prove(search, words, tree_working.rivals_of(search))
        conclusion: dict[str, Any] = {"heads": proof.heads, "score": proof.score}
        steps = tree_working.steps_of(search, proof, words)
        if self.gold:
            learned, learning = self._update(search, proof, words)
            conclusion |= learned
            steps += learning
        ties = []
        if len(words) <= _LONGEST_CHECKED_FOR_TIES:
            is_projective = self.algorithm != "chu-liu-edmonds"
            rivals = trees.list_trees(len(words), projective=is_projective, single_root=self.single_root)
            ties = [heads for heads in rivals if score_of(search.scores, heads) == search.score]
        steps.append(Key(tree_working.SIGNS))
        return Solution(conclusion, steps, others={"heads": ties}, answer=tree_working.answer_of(search, proof))

    def _update(self, search: Search, proof: tree_working.Proof, words: list[str]) -> tuple[dict[str, Any], list[Step]]:
        """The perceptron's step towards the gold tree, and the search after it."""
        trees.require_tree(self.gold)
        if len(self.gold) != len(words):
            raise UsageError("gold: it has the wrong length", "Give a head for each word.")
        gold, predicted = arc_names(self.gold), Formula("predicted", arcs_of(*proof.heads))
        raised, lowered = Formula("raised", not_in(gold, predicted)), Formula("lowered", not_in(predicted, gold))
        wrong = Formula("wrong", length(raised))
        uas = Formula("uas", (Given(len(words)) - wrong) / Given(len(words)))

        scores, changes = search.scores.copy(), dict[Arc, int]()
        for word in tree_working.changed_words(self.gold, search.heads):
            changes |= {(self.gold[word - 1], word): 1, (search.heads[word - 1], word): -1}
        for arc, change in changes.items():
            scores[arc] += change
        new_scores = {
            arc: Formula(f"new {old.name}", old + changes.get(arc, 0), scores[arc])
            for arc, old in proof.arcs.formulas.items()
        }
        changed = [new_scores[arc] for arc in changes]
        after = Search.of(scores, self.algorithm, self.single_root)
        next_proof = tree_working.prove(after, words, [], new_scores.__getitem__)

        note = "Each gold arc that was missed gains 1, and the arc that was predicted in its place loses 1."
        update: list[Step] = [Omitted("", [predicted, raised, lowered, wrong]), uas]
        update += [Note(note if changed else "The tree is right, so no score changes."), *changed]
        learned: dict[str, Any] = {"uas": uas, "raised": raised, "lowered": lowered}
        learned |= {"next_heads": next_proof.heads, "next_score": next_proof.score}
        again = tree_working.steps_of(after, next_proof, words)
        again_step = Section("After the update", again, True) if changed else Omitted("", again)
        return learned, [Section("The update", update, True), again_step]

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"scores": [[0 if head == word else random.randint(1, 9) for word in (1, 2, 3)] for head in range(4)]}
