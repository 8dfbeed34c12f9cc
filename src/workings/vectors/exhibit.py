"""Word vectors in the explorer: the neighbours of a text's words, listed and mapped."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workings.explain.exhibit import Exhibit, Sample, some_words
from workings.explain.expression import argmax
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.index.evidence import Witness
from workings.vectors.evidence import ContextLines
from workings.vectors.model import Vectors
from workings.vectors.plots import frequent_words, project
from workings.vectors.queries import Ranking
from workings.vectors.vector_formulas import compared_vectors, cosine_of
from workings.words.splitting import Words

WORDS, NEIGHBORS = 4, 6  # unless more are asked for
_MOST_RESPELLED = 8  # each takes a pass over the vocabulary
_MOST_MAPPED, _NEIGHBORS_MAPPED = 6, 8
_COMMON_WORDS = 2000


class TextWords(NamedTuple):
    """The distinct words of a text, in its order."""

    known: list[str]  # those that have a vector, if only from their n-grams
    missing: list[str]


class NeighborsExhibit(Exhibit):
    has_map = True
    view = "neighbors"
    model: Vectors

    def explain(self, text: str) -> Working:
        return self.working_of(self.neighbors_of(self.rarest(self.words_of(text).known), NEIGHBORS))

    def map(self, text: str) -> str:
        words = self.rarest(self.words_of(text).known)
        return self.model.plot(words, neighbors=NEIGHBORS, method="pca").svg() if words else ""

    def first_text(self) -> str:
        return self.model.words[0]

    def sample(self, seed: int) -> Sample:
        return some_words(frequent_words(self.model.words[:_COMMON_WORDS]), seed)

    def words_of(self, text: str) -> TextWords:
        """What stands between spaces is one word if the vocabulary has it so. Bare punctuation is never missed."""
        space = self.model.space
        words: dict[int | str, str] = {}  # by row, so that “The” and “the” are one
        units = space.lexicon.units
        splitter = units if isinstance(units, Words) and not space.lexicon.is_spelled else Words()
        for stretch in text.split():
            for word in [stretch] if space.find(stretch) is not None else splitter.split(stretch):
                row = space.find(word)
                words.setdefault(word if row is None else row, word)
        distinct = list(words.values())
        has_vector = dict(zip(distinct, space.look_up(distinct)[1], strict=True)) if distinct else {}
        known = [word for word in distinct if space.find(word) is not None or (has_vector[word] and _is_wordy(word))]
        return TextWords(known, [word for word in distinct if not has_vector[word] and _is_wordy(word)])

    def rarest(self, words: Sequence[str]) -> list[str]:
        """The few that tell most, in the order given. Punctuation serves only if there is nothing else."""

        def rank(word: str) -> int:
            row = self.model.space.find(word)
            return len(self.model) if row is None else row

        chosen = sorted(list(filter(_is_wordy, words)) or words, key=rank, reverse=True)[:WORDS]
        return [word for word in words if word in chosen]

    def neighbors_of(self, words: Sequence[str], count: int) -> dict[str, Ranking]:
        found = {word: self.model.neighbors(word, count) for word in words}
        return {word: near for word, near in found.items() if near}

    def spellings_for(self, missing: Sequence[str]) -> dict[str, list[str]]:
        """Words that have a vector and look like each."""
        space = self.model.space
        typed = {word: word if space.has_capitals else word.lower() for word in missing[:_MOST_RESPELLED]}
        return {word: space.nearest_spellings(typed[word]) if word in typed else [] for word in missing}

    def points_of(self, found: dict[str, Ranking]) -> list[dict[str, Any]]:
        """For a map: each word and its nearest neighbours in the unit square, with the number of their group."""
        words = list(found)[:_MOST_MAPPED]
        if not words:
            return []
        space, rows = self.model.space.including(words)
        groups = {row: group for group, row in enumerate(rows)}
        for group, word in enumerate(words):
            for row in self._rows_of(found[word])[:_NEIGHBORS_MAPPED]:
                groups.setdefault(row, group)
        places = project(space.units(list(groups)), "pca", seed=0).tolist()
        return [
            {"word": show(space.name(row)), "group": group, "is_asked": row in rows, "x": x, "y": y}
            for (row, group), (x, y) in zip(groups.items(), places, strict=True)
        ]

    def working_of(self, found: dict[str, Ranking]) -> Working:
        shown: set[Formula] = set()
        worked = {word: self._neighborhood(word, near, shown) for word, near in found.items()}
        sections = [
            Section(word, [*steps, *self._shared_lines(word, found[word])], place == 0)
            for place, (word, (_, steps)) in enumerate(worked.items())
        ]
        conclusion = {word: records for word, (records, _) in worked.items()}
        return Working("Neighbours", found, sections, answer=answer_for(found), conclusion=conclusion)

    def _shared_lines(self, word: str, near: Ranking) -> Sequence[Step]:
        """Lines of the corpus in which a word and its nearest neighbour stand in the same company."""
        space, card = self.model.space, self.model.card
        if self.evidence is None or (row := space.find(word)) is None:
            return []
        lines = ContextLines(Witness(self.evidence, card), space, card.settings)
        return lines.under(Working("", None), "cosine", [space.name(row), near[0].word]).steps

    def _rows_of(self, near: Ranking) -> list[int]:
        return self.model.space.including(neighbor.word for neighbor in near)[1]

    def _neighborhood(self, word: str, near: Ranking, shown: set[Formula]) -> tuple[list[dict[str, Any]], list[Step]]:
        """The formulas of each neighbour, and the steps. `shown` has the premises that earlier ones have stated."""

        def once(number: Formula | None) -> Cell:
            if number is None or number in shown:
                return number and number.as_operand()
            shown.add(number)
            return number

        words = [word, *(neighbor.word for neighbor in near)]
        vectors = compared_vectors(*self.model.space.including(words))
        own, *others = (premise(f"v({show(name)})", vector) for name, vector in zip(words, vectors, strict=True))
        records: list[dict[str, Any]] = [
            {
                "score": Formula(f"cos({show(word)}, {show(name)})", cosine_of(own, vector), score, SINGLE),
                "count": None if count is None else premise(f"count({show(name)})", count),
            }
            for (name, score, count), vector in zip(near, others, strict=True)
        ]
        scores = {name: record["score"] for name, record in zip(words[1:], records, strict=True)}
        cells = [
            [Quoted(name), record["score"], once(record["count"])]
            for name, record in zip(words[1:], records, strict=True)
        ]
        records[0]["word"] = Formula(f"nearest to {show(word)}", argmax(scores), near[0].word, SINGLE)
        new_vectors = [vector for vector in (own, *others) if vector not in shown]
        shown.update(new_vectors)
        return records, [
            Table("", ("word", "cosine", "count"), cells, [(0, 1)], has_lines=False),
            records[0]["score"],
            Section("The vectors, and the choice", [*new_vectors, records[0]["word"]]),
        ]


def answer_for(found: dict[str, Ranking]) -> str:
    if not found:
        return "No word of the text has a vector and a neighbour."
    return "; ".join(f"{quote(near[0].word)} is nearest to {quote(word)}" for word, near in found.items()) + "."


def _is_wordy(word: str) -> bool:
    return any(map(str.isalnum, word))
