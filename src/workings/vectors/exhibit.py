"""Word vectors in the explorer: the neighbours of a text's rarest words, listed and mapped."""

from typing import Any

from workings.explain.exhibit import Exhibit
from workings.explain.expression import argmax
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.vectors.model import Vectors
from workings.vectors.queries import Ranking
from workings.vectors.vector_formulas import compared_vectors, cosine_of
from workings.words.splitting import Words

_MOST_NEIGHBORHOODS = 4
_NEIGHBORS = 6


class NeighborsExhibit(Exhibit):
    has_map = True
    model: Vectors

    def explain(self, text: str) -> Working:
        found = {word: self.model.neighbors(word, _NEIGHBORS) for word in self._rarest_known_words(text)}
        shown: set[Formula] = set()
        worked = {word: self._neighborhood(word, near, shown) for word, near in found.items() if near}
        steps = [Section(word, steps, place == 0) for place, (word, (_, steps)) in enumerate(worked.items())]
        nearest = "; ".join(f"{quote(found[word][0].word)} is nearest to {quote(word)}" for word in worked)
        return Working(
            f"Neighbours in {quote(text)}",
            {word: found[word] for word in worked},
            steps,
            answer=f"{nearest}." if worked else "No word of the text has a vector and a neighbour.",
            conclusion={word: records for word, (records, _) in worked.items()},
        )

    def map(self, text: str) -> str:
        words = self._rarest_known_words(text)
        return self.model.plot(words, neighbors=_NEIGHBORS, method="pca").svg() if words else ""

    def first_text(self) -> str:
        return self.model.words[0]

    def _neighborhood(self, word: str, near: Ranking, shown: set[Formula]) -> tuple[list[dict[str, Any]], list[Step]]:
        """The formulas of each neighbour, and the steps. `shown` has the premises that earlier ones have stated."""

        def once(number: Formula | None) -> Cell:
            if number is None or number in shown:
                return number and number.as_operand()
            shown.add(number)
            return number

        words = [word, *(neighbor.word for neighbor in near)]
        vectors = compared_vectors(self.model.space, list(map(self.model.space.row, words)))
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

    def _rarest_known_words(self, text: str) -> list[str]:
        words = dict.fromkeys([*text.split(), *Words().split(text)])
        known = [word for word in words if self.model.space.find(word) is not None and word[0].isalpha()]
        return sorted(known, key=lambda word: -(self.model.space.find(word) or 0))[:_MOST_NEIGHBORHOODS]
