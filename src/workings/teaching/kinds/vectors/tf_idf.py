"""Weighting terms by tf-idf, and comparing documents by the cosine."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator
from scipy.sparse import csr_array

from workings.classifier import features
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import (
    Given,
    Reference,
    argmax,
    dot,
    least,
    norm,
    sequence,
    total,
)
from workings.explain.notation import plain
from workings.explain.steps import Cell, Formula, Note, Omitted, Place, Step, Table, premise
from workings.explain.values import quote, show
from workings.teaching.kinds.mistakes import Changes, compared, formulas_of, reworked
from workings.teaching.kinds.vector_fields import (
    listed,
    require_distinct,
)
from workings.teaching.kinds.vectors.tf_idf_variants import (
    IdfVariant,
    InDocument,
    TfVariant,
    definitions,
    inverse_document_frequency,
    term_frequency,
)
from workings.teaching.problems.problem import (
    Count,
    Misconception,
    Problem,
    Solution,
    Text,
    about,
)

Bag = dict[str, int]  # the count of each term that a document has
Weights = dict[str, Formula | Reference]  # that of a term which a document lacks repeats its count, 0

_QUERY = "query"
_MOST_DOCUMENTS, _MOST_TERMS = 20, 100
_TOPICS = [
    ["tea", "milk", "sugar", "lemon"],
    ["ship", "sea", "storm", "port"],
    ["king", "battle", "fool", "love"],
    ["goal", "team", "coach", "cup"],
    ["bank", "loan", "river", "rate"],
    ["star", "moon", "orbit", "light"],
]


def _terms_of(text: str) -> list[str]:
    punctuation = "".join(character for character in text if unicodedata.category(character).startswith("P"))
    return [term for word in text.lower().split() if (term := word.strip(punctuation))]


class TfIdf(Problem):
    """Weight each term of each document by tf × idf, and find the cosine of two documents, or that of each with a
    query. Logarithms are to base 10, unless log_base says otherwise.
    """

    asks, uses, worth = ("cosine", "cosines", "best"), ("log_base",), 6
    documents: dict[Text, Text] = about("texts by their names, or a list of them", {}, max_length=_MOST_DOCUMENTS)
    counts: dict[Text, dict[Text, Annotated[int, Field(ge=0, le=10**9)]]] = about(
        "in place of documents: each one's count of each term", {}, max_length=_MOST_DOCUMENTS
    )
    collection_size: Count | None = about("N, where the documents are part of a larger collection", None)
    document_frequency: dict[Text, Count] = about("with collection_size: how many documents have each term", {})
    tf: TfVariant = about("c, 1 + log c, log(1 + c), c / length, 0.5 + 0.5 c / highest count, or 1", "count")
    idf: IdfVariant = about(
        "log(N / df), that + 1, log((1 + N) / (1 + df)) + 1, max(0, log((N − df) / df)), or 1", "log"
    )
    compare: tuple[Text, Text] | None = about("the documents to find the cosine of; by default the first two", None)
    query: Text | None = about("in place of compare: a text to rank the documents for", None)

    @model_validator(mode="before")
    @classmethod
    def _with_named_documents(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(texts := fields.get("documents"), list | tuple):
            return fields
        return fields | {"documents": {f"d{number}": text for number, text in enumerate(texts, 1)}}

    def solve(self) -> Solution:
        self._require_workable()
        bags, terms = self._bags() | self._query_bag(), self._terms()
        counts = {
            name: {term: premise(f"count({term}, {name})", bag.get(term, 0)) for term in terms}
            for name, bag in bags.items()
        }
        size, frequencies = self._frequencies(counts)
        log = self.conventions.logarithm(10)
        idfs = {
            term: Formula(f"idf({term})", inverse_document_frequency(self.idf, size, frequencies[term], log))
            for term in terms
        }
        weights = {name: self._weights(name, own, idfs) for name, own in counts.items()}
        vectors = {name: sequence(own.values()) for name, own in weights.items()}
        lengths = {name: Formula(f"‖{name}‖", norm(vector)) for name, vector in vectors.items()}
        comparisons: list[Step] = []
        cosines = {}
        for first, second in self._pairs():
            inner = Formula(f"{first} · {second}", dot(vectors[first], vectors[second]))
            both = lengths[first] * lengths[second]
            cosines[second] = Formula(f"cos({first}, {second})", inner / both if both.value else inner)
            comparisons += [inner, cosines[second]]

        conclusion: dict[str, Any] = {"idf": idfs, "weights": weights}
        answer, others = f"The weights are {plain(vectors[next(iter(vectors))])}.", {}
        if self.query:
            best = Formula("best", argmax(cosines))
            highest = cosines[best.value].value
            conclusion |= {"cosines": cosines, "best": best}
            comparisons.append(best)
            others["best"] = [name for name, cosine in cosines.items() if math.isclose(cosine.value, highest)]
            answer = f"The best match is {quote(best.value)}, whose cosine with the query is {show(highest)}."
        elif cosines:
            [conclusion["cosine"]] = cosines.values()
            answer = f"The cosine of {listed(self._pairs()[0])} is {show(conclusion['cosine'].value)}."
        count_rows: list[list[Cell]] = [
            [term, *(own[term] for own in counts.values()), frequencies[term]] for term in terms
        ]
        weight_rows: list[list[Cell]] = [[term, idfs[term], *(own[term] for own in weights.values())] for term in terms]
        steps: list[Step] = [
            size,
            Table(
                "Counts, and the number of documents with each term",
                ["term", *counts, "df"],
                count_rows,
                has_lines=False,
            ),
            Table("Weights: tf × idf", ["term", "idf", *weights], weight_rows),
            *lengths.values(),
            *comparisons,
            Omitted("", self._as_a_classifier_weighs(weights, lengths, size, frequencies)),
        ]
        return Solution(conclusion, steps, self._table(idfs, weights), others, answer)

    def _bags(self) -> dict[str, Bag]:
        given = self.counts or {name: Counter(_terms_of(text)) for name, text in self.documents.items()}
        return {name: {term: count for term, count in bag.items() if count} for name, bag in given.items()}

    def _terms(self) -> list[str]:
        """Those that have a document frequency, and that a document or the query has."""
        terms = [term for bag in self._bags().values() for term in bag]
        return list(dict.fromkeys([*terms, *(term for term in self._query_terms() if term in self.document_frequency)]))

    def _query_terms(self) -> list[str]:
        """A table of counts has its terms as they were typed."""
        return (self.query or "").split() if self.counts else _terms_of(self.query or "")

    def _query_bag(self) -> dict[str, Bag]:
        terms = self._terms()
        return {_QUERY: Counter(term for term in self._query_terms() if term in terms)} if self.query else {}

    def _pairs(self) -> list[tuple[str, str]]:
        """Those whose cosine is wanted."""
        names = list(self._bags())
        if self.query:
            return [(_QUERY, name) for name in names]
        return [self.compare or (names[0], names[1])] if len(names) > 1 else []

    def _require_workable(self) -> None:
        if bool(self.documents) == bool(self.counts):
            raise UsageError("documents, counts: just one of them is needed", "Give the texts, or their terms' counts.")
        bags = self._bags()
        if empty := [name for name, bag in (bags | self._query_bag()).items() if not bag]:
            raise UsageError(f"{quote(empty[0])} has none of the collection's terms", "Give it one, or leave it out.")
        require_range(1, _MOST_TERMS, **{"the number of terms": len(self._terms())})
        if self.query and (self.compare or _QUERY in bags):
            raise UsageError("query: there is a second one", "Leave out `compare`, and any document named “query”.")
        for name in self.compare or ():
            require_choice("document", name, bags)
        require_distinct("compare", self.compare or ())
        if bool(self.document_frequency) != bool(self.collection_size):
            raise UsageError("collection_size, document_frequency: one is missing", "Give both, or neither.")
        if self.collection_size:
            for term in self._terms():
                if not 1 <= self.document_frequency.get(term, 0) <= self.collection_size:
                    cause = f"document_frequency: that of {quote(term)} is missing, or above collection_size"
                    raise UsageError(cause, f"Give it a number from 1 to {self.collection_size:,}.")

    def _frequencies(self, counts: Mapping[str, Mapping[str, Formula]]) -> tuple[Formula, dict[str, Formula]]:
        """N, and each term's df."""
        terms, documents = self._terms(), [counts[name] for name in self._bags()]
        if self.collection_size:
            given = {term: premise(f"df({term})", self.document_frequency[term]) for term in terms}
            return premise("N", self.collection_size), given
        found = {term: Formula(f"df({term})", total(least(own[term], 1) for own in documents)) for term in terms}
        return premise("N", len(documents)), found

    def _weights(self, name: str, counts: Mapping[str, Formula], idfs: Mapping[str, Formula]) -> Weights:
        values = [count.value for count in counts.values()]
        length, highest = Given(sum(values)), Given(max(values))
        weights: Weights = {}
        for term, count in counts.items():
            tf = term_frequency(self.tf, InDocument(count, length, highest), self.conventions.logarithm(10))
            weights[term] = Formula(f"weight({term}, {name})", tf * idfs[term]) if count.value else count.as_operand()
        return weights

    def _as_a_classifier_weighs(
        self,
        weights: Mapping[str, Weights],
        lengths: Mapping[str, Formula],
        size: Formula,
        frequencies: Mapping[str, Formula],
    ) -> list[Formula]:
        """Where the variants are those of a classifier's features, the check holds the weights to its code."""
        if (self.tf, self.idf, self.conventions.log_base) != ("log", "smooth", "e"):
            return []
        bags = self._bags() | self._query_bag()
        matrix = csr_array(np.array([[bag.get(term, 0) for term in frequencies] for bag in bags.values()], np.float32))
        idfs = features.smoothed_idf(size.value, np.array([frequency.value for frequency in frequencies.values()]))
        features.weigh(matrix, idfs.astype(np.float32), "tfidf")
        return [
            Formula(f"features({name})", sequence(own.values()) / lengths[name], found)
            for (name, own), found in zip(weights.items(), matrix.toarray(), strict=True)
        ]

    def _table(self, idfs: Mapping[str, Formula], weights: Mapping[str, Weights]) -> Table:
        """Of the documents that are compared."""
        names = list(dict.fromkeys(name for pair in self._pairs() for name in pair)) or list(weights)
        rows: list[list[Cell]] = [[term, idf, *(weights[name][term] for name in names)] for term, idf in idfs.items()]
        return Table("The weights", ["term", "idf", *(f"weight in {name}" for name in names)], rows)

    def statement(self) -> list[Step]:
        collection = "These documents are a whole collection."
        if self.collection_size:
            collection = f"These documents are from a collection of N = {self.collection_size:,}."
        return [
            Note(collection),
            *self._given_tables(),
            Note("A term t has the weight tf(t, d) × idf(t) in a document d that contains it, and 0 in any other."),
            *definitions(self.tf, self.idf, self.conventions.logarithm(10)),
            *map(Note, self._rules()),
        ]

    def _rules(self) -> Iterator[str]:
        if self.idf != "none":
            yield "N is the number of documents in the collection, and df(t) the number of them that contain t."
        if self.query:
            is_known = set(self._query_terms()) <= set(self._terms())
            unknown = "" if is_known else " Drop any of its words that has no document frequency."
            query = listed([self.query])
            yield f"The query {query} is weighted in the same way, but is no part of the collection.{unknown}"
        if not all(any(own.values()) for own in self.solve().result["weights"].values()):
            yield "A cosine with a vector of zeros is taken to be 0."

    def usual_asks(self) -> Sequence[str]:
        """A lone document is the best match whatever the numbers are."""
        return self.asks if len(self._bags()) > 1 else ("cosines",)

    def _given_tables(self) -> list[Step]:
        terms, bags = self._terms(), self._bags()
        steps: list[Step] = []
        if self.counts:
            rows: list[list[Cell]] = [[term, *(bag.get(term, 0) for bag in bags.values())] for term in terms]
            steps.append(Table("The count of each term in each document", ["term", *bags], rows))
        else:
            steps.append(Table("The documents", ("document", "text"), list(self.documents.items())))
            if any(_terms_of(text) != text.split() for text in [*self.documents.values(), self.query or ""]):
                steps.append(
                    Note("A term is a word between spaces, in lower case and without punctuation at its ends.")
                )
        if self.collection_size:
            frequencies = [(term, self.document_frequency[term]) for term in terms]
            steps.append(Table("Document frequencies in the collection", ("term", "df"), frequencies))
        return steps

    def label(self, name: str, key: Any = "") -> str:
        if name == "cosine":
            return f"The cosine similarity of the weight vectors of {listed(self._pairs()[0])}"
        return {
            "idf": f"The idf of {quote(key)}",
            "weights": f"The weights in {quote(key)} of {listed(self._terms())}, in that order",
            "cosines": f"The cosine similarity of the weight vectors of the query and {quote(key)}",
            "best": "The document that is most similar to the query",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"{quote(str(table.rows[row][0]))}: {table.columns[column]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        for base in (2, "e", 10):
            if base != (wanted := self.conventions.log_base or 10):
                conventions = self.conventions.model_copy(update={"log_base": base})
                remark = f"You took the logarithm to base {base}, but the question has base {wanted}."
                yield from compared(remark, solution, self.model_copy(update={"conventions": conventions}).solve())
        raw = self.model_copy(update={"tf": "count"}).solve()
        yield from compared("You used the raw count in place of tf as it is defined here.", solution, raw)
        formulas = formulas_of(solution)
        mistakes: dict[str, Changes] = {
            "That is the dot product. For the cosine, divide it by both vectors' lengths.": {
                f"cos({first}, {second})": formulas[f"{first} · {second}"] for first, second in self._pairs()
            }
        }
        if not self.collection_size:
            mistakes["You counted every use of a term. Its df counts the documents that have it."] = {
                f"df({term})": sum(bag.get(term, 0) for bag in self._bags().values()) for term in self._terms()
            }
        yield from reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        """Counts change where they are above 0. Texts keep their lengths, and are dealt the collection's words anew."""
        if self.counts:
            counts = {
                name: {term: random.randint(n // 2 + 1, n + n // 2 + 2) if n else 0 for term, n in bag.items()}
                for name, bag in self.counts.items()
            }
            return {"counts": counts}
        texts = {name: _terms_of(text) for name, text in self.documents.items()}
        words = [word for text in texts.values() for word in text]
        random.shuffle(words)
        return {"documents": {name: " ".join(words.pop() for _ in text) for name, text in texts.items()}}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The first two documents share two of their three terms. No term is in all documents, so no idf is 0."""
        common, shared, rare, other = random.sample(random.choice(_TOPICS), 4)
        texts = []
        for terms in ([common, shared, rare], [common, shared, other]):
            counts = random.sample([1, 2, random.randint(2, 3)], 3)
            texts.append([term for term, count in zip(terms, counts, strict=True) for _ in range(count)])
        texts += [[common, random.choice([rare, other])], [other, rare, random.choice([rare, other])]]
        texts += [random.choices([common, shared], k=2) for _ in range(random.randint(0, 2))]
        documents = {f"d{n}": " ".join(random.sample(text, len(text))) for n, text in enumerate(texts, 1)}
        return {"documents": documents, "tf": random.choice(["count", "log", "share"])}
