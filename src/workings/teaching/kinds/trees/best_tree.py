"""The dependency tree with the highest score."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, Literal

from workings.core.errors import UsageError
from workings.core.sizes import counted
from workings.explain.expression import Given, Operator, length
from workings.explain.steps import Cell, Formula, Key, Note, Omitted, Section, Step, Table, expressions_in
from workings.parser import tree_working, trees
from workings.parser.arc_formulas import Arc, arc_names
from workings.parser.best_tree import square_scores
from workings.parser.chart_working import Span
from workings.parser.decoding import Search, score_of
from workings.parser.pseudocode import pseudocode
from workings.teaching.kinds.trees.dependencies import PROJECTIVE, children_of_root
from workings.teaching.kinds.trees.sample_sentences import draw_scene
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, about
from workings.teaching.problems.word_fields import Words

_LONGEST_CHECKED_FOR_TIES, _LONGEST_FILLED_IN = 6, 6
_CLOSED = "C(h, e) is the best score of a head h with all its descendants on one side, as far as word e."
_CELLS_IN_WORDS = {
    "eisner": f"{_CLOSED} O(h, d) is that of the arc h→d with all the words between h and d.",
    "eisner-shared": f"{_CLOSED} O(i, j) is that of the words between i and j, without an arc that joins these two.",
    "collins": "B(i, j, h) is the best score of a tree over the words i to j whose top is h.",
}


def _arcs_of(*heads: int) -> tuple[str, ...]:
    return arc_names(heads)


def _not_in(arcs: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    return tuple(arc for arc in arcs if arc not in others)


arcs_of, not_in = Operator("arcs", _arcs_of), Operator("not in", _not_in)


def _tied_trees(search: Search) -> list[list[int]]:
    """All that score as high as the best, in a short sentence."""
    if len(search.heads) > _LONGEST_CHECKED_FOR_TIES:
        return []
    is_projective = search.decoder != "chu-liu-edmonds"
    rivals = trees.list_trees(len(search.heads), projective=is_projective, single_root=search.single_root)
    best = search.score
    return [heads for heads in rivals if score_of(search.scores, heads) == best]


def _has_tie(search: Search) -> bool:
    return any(score_of(search.scores, heads) == search.score for heads in tree_working.rivals_of(search))


class BestTree(Problem):
    """Find the tree whose arcs have the highest sum, as its list of heads. The scores have a row for each head from 0,
    the root, and a column for each word.
    """

    asks, worth = ("heads", "score", "uas", "next_score"), 8
    algorithm: Literal["eisner", "eisner-shared", "collins", "chu-liu-edmonds"] = about(
        "only the last lets arcs cross", "eisner"
    )
    single_root: bool = about("whether the root has just one child", True)
    scores: list[list[Number | Literal["-", "–", ""]]] = about("a word's arc to itself is ignored", max_length=14)
    words: Words = about("their forms, without the root", [])
    gold: list[int] = about("the right heads: then a perceptron takes one step, with a feature for each arc", [])

    @property
    def _words(self) -> list[str]:
        return self.words or [f"w{n}" for n in range(1, len(self.scores))]

    @property
    def _is_projective(self) -> bool:
        return self.algorithm != "chu-liu-edmonds"

    @cached_property
    def _search(self) -> Search:
        return Search.of(square_scores(self.scores), self.algorithm, self.single_root)

    def solve(self) -> Solution:
        search, words = self._search, self._words
        if len(words) != len(search.heads):
            cause = f"words: it has {len(words)}, but the scores are for {counted(len(search.heads), 'word')}"
            raise UsageError(cause, "Give a word for each column, and none for the root.")
        proof = tree_working.prove(search, words, tree_working.rivals_of(search))
        conclusion: dict[str, Any] = {"heads": proof.heads, "score": proof.score}
        steps = tree_working.steps_of(search, proof, words)
        others = {"heads": _tied_trees(search)}
        if self.gold:
            learned, learning, after = self._update(search, proof, words)
            conclusion |= learned
            steps += learning
            others["next_heads"] = _tied_trees(after)
        steps.append(Key(tree_working.SIGNS))
        return Solution(conclusion, steps, self._chart(proof), others, tree_working.answer_of(search, proof))

    def _chart(self, proof: tree_working.Proof) -> Table | None:
        """With a row for each span, the narrowest first."""
        first, last = 1 if self.single_root else 0, len(self._words)
        if not self._is_projective or last - first < 2 or last > _LONGEST_FILLED_IN:
            return None
        formulas = {item.name: item for item in expressions_in(proof.search) if isinstance(item, Formula)}
        rows: list[list[Cell]] = []
        for width in range(1, last - first + 1):
            for i in range(first, last - width + 1):
                spans = self._spans_between(i, i + width)
                cells = [formulas.get(str(span)) for span in spans.values()]
                rows.append([f"{i}, {i + width}", *cells])
        return Table("The chart", ["i, j", *spans], rows, order="rows")

    def _spans_between(self, i: int, j: int) -> dict[str, Span]:
        """By the headings of their columns."""
        if self.algorithm == "collins":
            heads = range(1 if self.single_root else 0, len(self.scores))
            return {f"B(i, j, {head})": Span("B", (i, j, head)) for head in heads}
        opened = {"O(i, j)": Span("O", (i, j))}
        if self.algorithm == "eisner":
            opened["O(j, i)"] = Span("O", (j, i))
        return opened | {"C(i, j)": Span("C", (i, j)), "C(j, i)": Span("C", (j, i))}

    def _update(
        self, search: Search, proof: tree_working.Proof, words: list[str]
    ) -> tuple[dict[str, Any], list[Step], Search]:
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
        return learned, [Section("The update", update, True), again_step], after

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """After a tie the update has no one answer, and nor have the heads unless all the tied trees are known."""
        if self.ask or not _has_tie(self._search):
            return super().asked(results)
        return ["heads", "score"] if len(self._words) <= _LONGEST_CHECKED_FOR_TIES else ["score"]

    def statement(self) -> list[Step]:
        names = [f"{number} {word}" for number, word in enumerate(["ROOT", *self._words])]
        rows = [
            [name, *(None if head == word else score for word, score in enumerate(row, 1))]
            for head, (name, row) in enumerate(zip(names, self.scores, strict=True))
        ]
        steps: list[Step] = [
            Note(
                f"For n = {len(names) - 1} words, the table has the score s(h→d) of the arc from head h to word d. "
                f"A tree's score is the sum of its arcs' scores. {children_of_root(self.single_root)}"
            ),
            Table("Arc scores", ["head \\ dependent", *names[1:]], rows),
        ]
        if self._is_projective:
            task = f"{PROJECTIVE} Find the best projective tree with this algorithm. {_CELLS_IN_WORDS[self.algorithm]}"
            steps += [Note(task), pseudocode(self.algorithm, self.single_root)]
        else:
            steps.append(Note("Find the best tree with the Chu–Liu–Edmonds algorithm. Its arcs may cross."))
        if self.gold:
            gold = f"In the gold tree, the words have the heads {', '.join(map(str, self.gold))}."
            update = "adds 1 to each gold arc that the best tree lacks, and takes 1 from each of its wrong arcs"
            steps.append(Note(f"{gold} A perceptron's update {update}."))
        return steps

    def label(self, name: str, key: Any = "") -> str:
        best = "any one best tree" if _has_tie(self._search) else "the best tree"
        return {
            "heads": f"the heads of words 1 to {len(self._words)} in {best}, as numbers",
            "score": "the best tree's score",
            "uas": "the share of words that have their gold head in the best tree",
            "raised": "the arcs whose scores rise, each as h→d, in the order of d",
            "lowered": "the arcs whose scores fall, each as h→d, in the order of d",
            "next_heads": "the heads in the best tree after the update",
            "next_score": "the score of the best tree after the update",
        }[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        search, places = self._search, range(len(self.scores))
        greedy = [
            max((head for head in places if head != word), key=lambda head: search.scores[head, word])
            for word in places[1:]
        ]
        mistaken = {"Each word just takes its best head, but that gives no tree of the kind that is asked for.": greedy}
        if self._is_projective:
            crossing = Search.of(search.scores, "chu-liu-edmonds", self.single_root)
            mistaken["That is the best tree if arcs may cross, but it is not projective."] = crossing.heads
        for remark, heads in reversed(mistaken.items()):
            if (score := score_of(search.scores, heads)) != search.score:
                yield Misconception(remark, {"heads": heads, "score": score})

    def varied(self, random: Random) -> dict[str, Any]:
        """The same scores on other arcs."""
        arcs = [
            (head, column) for head, row in enumerate(self.scores) for column in range(len(row)) if head != column + 1
        ]
        scores = [list(row) for row in self.scores]
        for (head, column), (other_head, other_column) in zip(arcs, random.sample(arcs, len(arcs)), strict=True):
            scores[head][column] = self.scores[other_head][other_column]
        return {"scores": scores}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """One tree is the best, and it is not found by giving each word its best head."""
        scene = draw_scene(random)
        words = [scene.subject, scene.verb, scene.adjective, scene.object]
        while True:
            scores = [[0 if head == word else random.randint(1, 9) for word in range(1, 5)] for head in range(5)]
            search = Search.of(square_scores(scores), "eisner", single_root=True)
            if search.score < sum(map(max, zip(*scores, strict=True))) and not _has_tie(search):
                return {"scores": scores, "words": words}
