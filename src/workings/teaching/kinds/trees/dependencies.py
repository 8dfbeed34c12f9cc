"""Dependency trees: their number, and their transitions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Given, Operator, Symbol, length
from workings.explain.steps import Arcs, Formula, Key, Note, Omitted, Rule, Section, Step, Table
from workings.explain.values import show
from workings.parser import plain_moves, sequences, trees
from workings.parser.algorithms.transition_systems import SYSTEMS
from workings.parser.arc_formulas import arc_name, arc_names, number_of_trees
from workings.parser.sequence_working import count_table, oracle_table, signs_of
from workings.teaching.kinds.trees.sample_sentences import draw_analysis, draw_projective_heads
from workings.teaching.problems.problem import Misconception, Problem, Solution, about
from workings.teaching.problems.word_fields import Words

System = Literal["arc-standard", "arc-hybrid"]
_MOST_LISTED, _LONGEST_WITH_AN_ARC, _LONGEST_COUNTED_IN_TABLES = 60, 5, 8
PROJECTIVE = (
    "A tree is projective if no two arcs cross when all are drawn above the words, with the root before the first word."
)


def _crossing(tree: str) -> str:
    """The first two arcs that cross, of a tree that is written as its heads."""
    arcs = [(int(head), word) for word, head in enumerate(tree.split(), 1)]
    for left, right in combinations(sorted(arcs, key=min), 2):
        if min(left) < min(right) < max(left) < max(right):
            return f"{arc_name(*left)} and {arc_name(*right)}"
    return "none"


def _trees_where(is_projective: bool, *listed: str) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(map(int, tree.split())) for tree in listed if (_crossing(tree) == "none") == is_projective)


def _having(arc: str, listed: Sequence[str]) -> tuple[str, ...]:
    return tuple(tree for tree in listed if arc in arc_names(list(map(int, tree.split()))))


def _in_a_row(*moves: str) -> str:
    return " ".join(moves)


crossing, trees_where = Operator("crossing", _crossing), Operator("trees", _trees_where)
having = Operator("those with", _having)
in_a_row, sequences_for = Operator("in a row", _in_a_row), Operator("sequences", plain_moves.sequences_for)


def children_of_root(single_root: bool) -> str:
    return "The root has exactly one dependent." if single_root else "The root may have any number of dependents."


def _moves_in_words(system: str) -> Table:
    rows = [(move, *meaning.split(", ", 1)) for move, meaning in signs_of(system).items()]
    return Table(f"The transitions of {system}", ("move", "name", "what happens"), rows)


def _start_and_end(has_root: bool) -> str:
    if has_root:
        return (
            "The parser starts with ROOT on the stack and the words in the buffer. ROOT never becomes a dependent. "
            "It stops when the buffer is empty and only ROOT is on the stack."
        )
    return (
        "The parser starts with an empty stack and the words in the buffer. It stops when the buffer is empty and one "
        "word is on the stack. That word is the root's dependent, and needs no transition."
    )


class CountTrees(Problem):
    """Count the dependency trees over so many words, and the transition sequences. A tree is its list of heads."""

    asks, uses = ("projective", "all", "projective_with_arc", "all_with_arc"), ("artificial_root",)
    words: Annotated[int, Field(ge=1, le=100)] = about("how many")
    single_root: bool = about("whether the root has just one child", True)
    arc: tuple[int, int] | None = about("[head, dependent]: also count the trees that have this arc", None)

    def solve(self) -> Solution:
        conclusion: dict[str, Any] = {}
        for name in ("projective", "all"):
            kind = {"projective": name == "projective", "single_root": self.single_root}
            conclusion[name] = Formula(name, number_of_trees(self.words, **kind), trees.count_trees(self.words, **kind))
        projective, every = conclusion["projective"].value, conclusion["all"].value
        why = "Both have closed forms: a Fuss–Catalan number for projective trees, and Cayley's formula for all."
        steps: list[Step] = [Note(why), *conclusion.values()]

        if self.arc:
            with_arc, choosing = self._with_arc(*self.arc)
            conclusion |= with_arc
            steps += choosing
        counts, counting = self._sequences()
        conclusion |= counts
        if every <= _MOST_LISTED:
            lists, listing = self._listed()
            conclusion |= lists
            steps += listing
        section = Section("Transition sequences", counting, True)
        is_aside = self.arc and not counts.keys() & self.ask
        steps.append(Omitted("", [section]) if is_aside else section)
        steps.append(Key({"projective": "no two arcs cross", "binomial(n, k)": "the ways to choose k of n"}))
        answer = f"Trees over {counted(self.words, 'word')}: {show(projective)} projective, and {show(every)} in all."
        return Solution(conclusion, steps, answer=answer)

    def _with_arc(self, head: int, word: int) -> tuple[dict[str, Formula], list[Step]]:
        if head == word or not (0 <= head <= self.words and 1 <= word <= self.words):
            raise UsageError(f"arc: no tree has {arc_name(head, word)}", "Count the words from 1, with 0 for the root.")
        if self.words > _LONGEST_WITH_AN_ARC:
            raise UsageError(f"arc: it is for up to {_LONGEST_WITH_AN_ARC} words", "Leave it out, or give fewer.")
        arc, counts, steps = arc_name(head, word), {}, list[Step]()
        for name in ("projective", "all"):
            listed = trees.list_trees(self.words, projective=name == "projective", single_root=self.single_root)
            texts = [" ".join(map(str, heads)) for heads in listed]
            found = [text for text, heads in zip(texts, listed, strict=True) if heads[word - 1] == head]
            counts[f"{name}_with_arc"] = Formula(f"{name} with {arc}", length(having(arc, texts)), len(found))
            if len(found) <= _MOST_LISTED:
                steps.append(Note(f"The heads of {name} trees with {arc}: {'; '.join(found)}."))
        return counts, [*steps, Omitted("", list(counts.values()))]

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

    def statement(self) -> list[Step]:
        steps: list[Step] = [
            Note(
                f"A sentence has {counted(self.words, 'word')}, numbered from 1. An unlabelled dependency tree gives "
                "each word one head, which is another word or the root, numbered 0, and has no cycle. "
                f"{children_of_root(self.single_root)} {PROJECTIVE}"
            )
        ]
        if self.arc:
            head, word = self.arc
            source = f"word {head}" if head else "the root"
            steps.append(Note(f"The arc {arc_name(head, word)} makes {source} the head of word {word}."))
        if systems := [system for system in SYSTEMS if system.replace("-", "_") in self.ask]:
            steps += [*map(_moves_in_words, systems), Note(_start_and_end(self.conventions.artificial_root))]
        return steps

    def label(self, name: str, key: Any = "") -> str:
        arc = arc_name(*self.arc) if self.arc else ""
        in_order = "each as its words' heads, in numerical order"
        return {
            "projective": "the number of projective trees",
            "all": "the number of trees, projective or not",
            "projective_with_arc": f"the number of projective trees that have the arc {arc}",
            "all_with_arc": f"the number of trees, projective or not, that have the arc {arc}",
            "arc_standard": "the number of complete sequences of arc-standard transitions",
            "arc_hybrid": "the number of complete sequences of arc-hybrid transitions",
            "projective_trees": f"the projective trees, {in_order}",
            "other_trees": f"the trees that are not projective, {in_order}",
        }[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        if self.words == 1:
            return
        other_root = self.model_copy(update={"single_root": not self.single_root}).solve().result
        counts = {name: other_root[name] for name in self.asks if name in other_root}
        yield Misconception(f"That is the count under the other rule. {children_of_root(self.single_root)}", counts)
        remark = "That counts every choice of heads, but some have a cycle or the wrong number of root dependents."
        yield Misconception(remark, {"all": self.words**self.words})

    def varied(self, random: Random) -> dict[str, Any]:
        if self.arc:
            return {"arc": _draw_arc(random, self.words)}
        return {"words": random.randint(max(self.words - 2, 3), min(self.words + 2, 100))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """Few enough trees to list, and an arc that some trees with crossing arcs have."""
        while True:
            words = random.randint(3, 4)
            fields = {
                "words": words,
                "single_root": words == 4 or random.random() < 0.5,
                "arc": _draw_arc(random, words),
            }
            result = CountTrees.model_validate({"kind": "count-trees", **fields}).solve().result
            if 1 < result["projective_with_arc"] < result["all_with_arc"]:
                return fields


def _draw_arc(random: Random, words: int) -> list[int]:
    word = random.randint(1, words)
    return [random.choice([head for head in range(words + 1) if head != word]), word]


class Transitions(Problem):
    """Give a sequence of SH, LA and RA that builds the tree with these heads, and count all that do. 0 is the root."""

    asks, uses = ("sequence", "count"), ("artificial_root",)
    heads: list[int] = about("one for each word", min_length=1, max_length=12)
    words: Words = about("their forms", [])
    system: System = about("the transitions", "arc-standard")

    @property
    def _words(self) -> list[str]:
        return self.words or [f"w{n}" for n in range(1, len(self.heads) + 1)]

    def solve(self) -> Solution:
        words, root = self._words, self.conventions.artificial_root
        if len(words) != len(self.heads):
            raise UsageError("words, heads: their lengths differ", "Give a head for each word.")
        if strays := [head for head in self.heads if not 0 <= head <= len(words)]:
            raise UsageError(f"heads: there is no word {strays[0]}", f"Give 1 to {len(words)}, or 0 for the root.")
        found = [moves for moves, _ in sequences.list_sequences(self.heads, self.system, root=root)]
        every = Formula("sequences", sequences_for(self.system, root, arc_names(self.heads)), found)
        count = Formula("count", length(every), len(found))
        conclusion = {"sequence": None, "count": count, "sequences": every}
        steps: list[Step] = [Omitted("", [every, count])]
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
        steps += [Omitted("", [sequence])]
        others = f"and so can {counted(len(found) - 1, 'other sequence')}" if len(found) > 1 else "and no other does"
        answer = f"The sequence {sequence.value} builds this tree, {others}."
        return Solution(conclusion, steps, others={"sequence": found}, answer=answer)

    def statement(self) -> list[Step]:
        blank = [""] * len(self.heads)
        return [
            Note(
                f"A parser with {self.system} transitions is to build this tree. An arc points from head to dependent."
            ),
            Arcs(self._words, blank, self.heads, blank),
            _moves_in_words(self.system),
            Note(_start_and_end(self.conventions.artificial_root)),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "sequence": "any one sequence of SH, LA and RA that builds the tree, or “none”",
            "count": "the number of different sequences that build it",
            "sequences": "all the sequences that build it, with SH before LA and RA where they first differ",
        }[name]

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        return super().asked(results) if self.ask or results["count"] else ["sequence"]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        moves = (solution.result["sequence"] or "").split()
        mistaken = {
            "LA and RA are swapped: after LA the dependent is to the left of its head.": [
                {"LA": "RA", "RA": "LA"}.get(move, move) for move in moves
            ]
        }
        if self.conventions.artificial_root:
            mistaken["ROOT is on the stack, so it takes one more RA to attach the last word."] = moves[:-1]
        else:
            mistaken["There is no ROOT on the stack, so the last word needs no RA."] = [*moves, "RA"]
        for remark, sequence in mistaken.items():
            if moves and sequence != moves:
                yield Misconception(remark, {"sequence": " ".join(sequence)})

    def varied(self, random: Random) -> dict[str, Any]:
        return {"heads": draw_projective_heads(random, len(self.heads))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        words, heads, _ = draw_analysis(random)
        return {"heads": heads, "words": words, "system": random.choice(SYSTEMS)}
