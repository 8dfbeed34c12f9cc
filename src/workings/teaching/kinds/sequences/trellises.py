"""Hidden Markov models from given tables: the Viterbi and forward algorithms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any, Literal

from pydantic import ValidationInfo, field_validator

from workings.algorithms.forward_backward_working import FORWARD_RULE, ExactSums
from workings.algorithms.viterbi_working import END, START, Cells
from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.steps import Note, Omitted, Step, Table
from workings.explain.values import Quoted, show, show_with_decimal
from workings.tagger.given_tables import GivenTables
from workings.tagger.table_mistakes import mistakes
from workings.tagger.table_spellings import with_usual_ends, without_impossible
from workings.tagger.tables_working import MEASURES, search_of, tables_working
from workings.tagger.tag_working import tags_answer
from workings.teaching.kinds.mistaken import differing
from workings.teaching.kinds.phrases import in_full, listed, paragraph
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about, tables_in, tenths
from workings.teaching.problems.word_fields import Words

Tables = dict[Text, dict[Text, Number]]

_MOST_TIES = 2000
_TAGS = ["N", "V"]
_SUBJECTS = ("bears", "cooks", "ducks", "guards", "judges", "nurses", "people", "police", "spies")
_VERBS = ("book", "catch", "film", "help", "paint", "race", "spot", "watch")
_OBJECTS = ("fish", "flies", "plays", "ships", "shows", "trains", "waves")
_BEST = {"probabilities": "most probable", "costs": "cheapest", "weights": "highest-scoring"}
_ABOUT_TRANSITIONS = "from BOS (or <s>) or a tag, to a tag or EOS (or </s>); what is left out is impossible"


class Viterbi(Problem):
    """Find the best tags for the words. Probabilities multiply and the most wins; costs add up and the least wins;
    weights add up and the most wins.
    """

    asks = ("tags", "cost", "score", "probability")
    varies = ("transition", "emission")
    uses = ("ties", "end_state", "orientation")
    worth = 6
    scores: Literal["costs", "probabilities", "weights"] = about(
        "what the tables hold: probabilities, costs or weights", "probabilities"
    )
    words: Words = about("the sentence", min_length=1, max_length=40)
    transition: Tables = about(_ABOUT_TRANSITIONS)
    emission: Tables = about("from a tag to a word", max_length=30)

    @field_validator("transition", "emission", mode="before")
    @classmethod
    def _without_infinities(cls, table: Any, fields: ValidationInfo) -> Any:
        is_table = isinstance(table, Mapping) and all(isinstance(row, Mapping) for row in table.values())
        return without_impossible(table, fields.data.get("scores", "")) if is_table else table

    def statement(self) -> list[Step]:
        model, best, measure = self._model(), _BEST[self.scores], MEASURES[self.scores].name
        return [
            paragraph(
                _introduction(model),
                f"Use the Viterbi algorithm to find the {best} sequence of tags for {in_full(' '.join(self.words))}.",
                _about_paths(model),
                "Of tags that tie, take the one named first." if len(model.all_best(self.words, 2)) > 1 else "",
            ),
            *_given_tables(model, self.transition, self.emission),
            Note(
                f"In the trellis, δ(t, j) is the {measure} of the {best} path that gives word t the tag j, "
                "up to and including that word's emission."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        best = _BEST[self.scores]
        if name == "tags":
            return f"the {best} sequence of tags"
        if name == "sum":
            return "the probability of the words, over all paths"
        return f"the {name} of the {best} path"

    def solve(self) -> Solution:
        model = _checked(self._model(), self.words)
        (search, steps, remark), best, total = tables_working(model, self.words)
        scores = {MEASURES[self.scores].name: best} | ({"sum": total} if total else {})
        trellis = next(table for table in tables_in(steps) if table.order)
        ties = {"tags": model.all_best(self.words, _MOST_TIES)}
        return Solution({"tags": search.tags, **scores}, steps, trellis, ties, tags_answer(search.tags, remark))

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        model, measure = self._model(), MEASURES[self.scores].name
        for remark, misread in _misreadings(model, self.words):
            search = search_of(misread, self.words)
            result = {"tags": [tag.value for tag in search.tags], measure: search.on_path(search.end).value}
            yield from differing(solution, Misconception(remark, result, _named("δ", search.cells, misread)))
        search = search_of(model, self.words)
        if not model.adds_up:
            sums = ExactSums(search, model.sums(self.words))
            remark = "You added the ways into a cell, as the forward algorithm does. Viterbi keeps only the best."
            cells = _named("δ", sums.forward, model)
            yield from differing(solution, Misconception(remark, {measure: sums.total.value}, cells))
        columns = model.search(self.words)[1].best[1:-1]
        greedy = [model.tags[column.argmax()] for column in columns]
        if greedy not in solution.others["tags"]:
            remark = "You took each word's best cell. The tags come from following the backpointers from the end."
            yield Misconception(remark, {"tags": greedy})

    def _model(self) -> GivenTables:
        rows = list(self.emission.items())
        ranked = dict(rows if self.conventions.ties == "first" else reversed(rows))
        return GivenTables.of(self.transition, ranked, self.scores, end=self.conventions.end_state)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        scores = random.choice(["costs", "probabilities"])
        while True:
            fields = _drawn_costs(random) if scores == "costs" else _drawn_probabilities(random)
            models = [
                GivenTables.of(fields["transition"], fields["emission"], scores, end=end) for end in (True, False)
            ]
            paths = [model.all_best(fields["words"], 2) for model in models]
            is_plain = all(len(best) == 1 for best in paths) and len(set(paths[0][0])) > 1
            if is_plain and _are_short(models[0].search(fields["words"])[1].best.ravel(), 3):
                return {"scores": scores, **fields}


class Forward(Problem):
    """Find the probability of the words under a hidden Markov model, over all sequences of tags."""

    asks = ("probability",)
    varies = ("transition", "emission")
    uses = ("end_state", "orientation")
    worth = 6
    words: Words = about("the sentence", min_length=1, max_length=40)
    transition: Tables = about(_ABOUT_TRANSITIONS)
    emission: Tables = about("from a tag to a word", max_length=30)

    def statement(self) -> list[Step]:
        model = self._model()
        return [
            paragraph(
                _introduction(model),
                f"Use the forward algorithm to find the probability of {in_full(' '.join(self.words))}.",
                _about_paths(model),
            ),
            *_given_tables(model, self.transition, self.emission),
            Note("In the trellis, α(t, j) is the joint probability of the first t words and of the tag j at word t."),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return "the probability of the words"

    def solve(self) -> Solution:
        model = _checked(self._model(), self.words)
        search = search_of(model, self.words)
        sums = ExactSums(search, model.sums(self.words))
        tables = list(search.tables("The trellis", sums.forward, has_lines=True))
        unshown = Omitted("", [*sums.forward.values(), *search.terms.used()])
        answer = f"Over all paths, the words have the probability {show_with_decimal(sums.total.value)}."
        steps: list[Step] = [FORWARD_RULE, *tables, sums.total, unshown]
        return Solution({"probability": sums.total}, steps, tables[0], answer=answer)

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        model = self._model()
        for remark, misread in _misreadings(model, self.words):
            sums = ExactSums(search_of(misread, self.words), misread.sums(self.words))
            cells = _named("α", sums.forward, misread)
            yield from differing(solution, Misconception(remark, {"probability": sums.total.value}, cells))
        search = search_of(model, self.words)
        remark = "You kept only the best way into a cell, as Viterbi does. The forward algorithm adds them all."
        result = {"probability": search.on_path(search.end).value}
        yield from differing(solution, Misconception(remark, result, _named("α", search.cells, model)))

    def _model(self) -> GivenTables:
        return GivenTables.of(self.transition, self.emission, "probabilities", end=self.conventions.end_state)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        while True:
            fields = _drawn_probabilities(random)
            sums = GivenTables.of(fields["transition"], fields["emission"], "probabilities").sums(fields["words"])
            if _are_short((sums.forward * sums.scales.cumprod()[:, None]).ravel(), 3):
                return fields


def _checked(model: GivenTables, words: Sequence[str]) -> GivenTables:
    if mistake := next(mistakes(model, words), None):
        raise mistake
    return model


def _introduction(model: GivenTables) -> str:
    name = "A tagger" if model.adds_up else "A hidden Markov model"
    return f"{name} has the tag{'s' if len(model.tags) > 1 else ''} {listed(model.tags)}, and the {model.scores} below."


def _about_paths(model: GivenTables) -> str:
    end = f"ends with a transition to {END}" if model.has_end else "stops at the last word, with no end state"
    joined = "sum" if model.adds_up else "product"
    measure = MEASURES[model.scores].name
    return f"A path starts at {START} and {end}. Its {measure} is the {joined} of its transitions and emissions."


def _given_tables(model: GivenTables, transition: Tables, emission: Tables) -> list[Step]:
    """In the numbers as they were typed."""
    impossible, tags = MEASURES[model.scores].impossible, list(emission)
    transition = with_usual_ends(transition, tags)
    following = [*tags, END] if model.has_end else tags
    words = list(dict.fromkeys(word for row in emission.values() for word in row))
    moves: list[Any] = [
        [tag, *(transition.get(tag, {}).get(to, impossible) for to in following)] for tag in [START, *tags]
    ]
    emitted: list[Any] = [[tag, *(emission[tag].get(word, impossible) for word in words)] for tag in tags]
    steps: list[Step] = [
        Table(f"Transition {model.scores}, from the row's tag to the column's", ["from", *following], moves),
        Table(f"Emission {model.scores}, of the column's word by the row's tag", ["tag", *map(Quoted, words)], emitted),
    ]
    if not model.adds_up and any(sum(numbers) < 1 for _, *numbers in [*moves, *emitted]):
        steps.append(Note("A row that adds up to less than 1 is an excerpt. Use its numbers as they are."))
    return steps


def _misreadings(model: GivenTables, words: Sequence[str]) -> Iterator[tuple[str, GivenTables]]:
    """The models that students take it for, where those allow a path, each after the remark that says so."""
    rows, free = model.transition, "0" if model.adds_up else "1"
    endless = {tag: {to: number for to, number in row.items() if to != END} for tag, row in rows.items()}
    turned = {tag: {to: rows[to][tag] for to in model.tags if tag in rows.get(to, {})} for tag in model.tags}
    for tag, row in turned.items():
        if END in rows.get(tag, {}):
            row[END] = rows[tag][END]
    transitions = {
        f"You left out the last transition, to {END}.": endless,
        f"You left out the first transition, from {START}.": rows | {START: dict.fromkeys(model.tags, free)},
        "You read the transitions from the column's tag to the row's. They go from row to column.": rows | turned,
    }
    models = {remark: replace(model, transition=table) for remark, table in transitions.items() if table != rows}
    if model.scores == "costs":
        models["You kept the highest sum. These are costs, so the least wins."] = replace(model, scores="weights")
    if model.scores == "weights":
        models["You kept the least sum. These are weights, so the highest wins."] = replace(model, scores="costs")
    for remark, misread in models.items():
        try:
            misread.search(words)
        except UsageError:
            continue
        yield remark, misread


def _named(letter: str, cells: Cells, model: GivenTables) -> dict[str, Any]:
    """The values of a trellis, under the names that they have in one of δ or of α."""
    return {f"{letter}({t}, {model.tags[tag]})": cell.value for (t, (tag,)), cell in cells.items()}


def _drawn_sentence(random: Random) -> list[str]:
    return [random.choice(words) for words in (_SUBJECTS, _VERBS, _OBJECTS)]


def _drawn_costs(random: Random) -> dict[str, Any]:
    def row(names: list[str]) -> dict[str, int]:
        return {name: random.randint(1, 9) for name in names}

    words = _drawn_sentence(random)
    transition = {START: row(_TAGS), **{tag: row([*_TAGS, END]) for tag in _TAGS}}
    return {"words": words, "transition": transition, "emission": {tag: row(words) for tag in _TAGS}}


def _drawn_probabilities(random: Random) -> dict[str, Any]:
    words = _drawn_sentence(random)
    transition = {START: tenths(random, _TAGS), **{tag: tenths(random, [*_TAGS, END]) for tag in _TAGS}}
    while (noun := tenths(random, words)) == (verb := tenths(random, words)):  # or the words would tell nothing
        pass
    return {"words": words, "transition": transition, "emission": dict(zip(_TAGS, (noun, verb), strict=True))}


def _are_short(numbers: Iterable[Fraction], digits: int) -> bool:
    """Whether none has more significant digits."""
    return all(len(show(ExactDecimal(number)).strip("-0.")) <= digits for number in numbers)
