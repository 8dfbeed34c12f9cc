"""The textbooks' ways to weight a term by its count in a document, and by the number of documents that have it."""

from typing import Literal, NamedTuple

from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Given, Operator, Symbol, most
from workings.explain.steps import Rule, Step

TfVariant = Literal["count", "log", "log-one-plus", "share", "augmented", "binary"]
IdfVariant = Literal["log", "log-plus-one", "smooth", "probabilistic", "none"]


class InDocument(NamedTuple):
    """A term's count in a document that has it, the document's length, and its highest count of any term."""

    count_of_term: Expression
    length: Expression
    highest: Expression


def term_frequency(variant: TfVariant, term: InDocument, log: Operator) -> Expression:
    count, half = term.count_of_term, ExactDecimal(1, 2)
    match variant:
        case "count":
            return count
        case "log":
            return 1 + log(count)
        case "log-one-plus":
            return log(1 + count)
        case "share":
            return count / term.length
        case "augmented":
            return half + half * count / term.highest
        case "binary":
            return Given(1)


def inverse_document_frequency(
    variant: IdfVariant, size: Expression, frequency: Expression, log: Operator
) -> Expression:
    """Of a term that is in `frequency` of a collection's `size` documents."""
    match variant:
        case "log":
            return log(size / frequency)
        case "log-plus-one":
            return log(size / frequency) + Given(1)
        case "smooth":
            return log((1 + size) / (1 + frequency)) + Given(1)
        case "probabilistic":
            return most(0, log((size - frequency) / frequency))
        case "none":
            return Given(1)


def definitions(tf: TfVariant, idf: IdfVariant, log: Operator) -> list[Step]:
    term = InDocument(Symbol("count(t, d)"), Symbol("length(d)"), Symbol("highest(d)"))
    where = {
        "share": "where length(d) is the sum of all the counts in d",
        "augmented": "where highest(d) is the highest count of any term in d",
    }
    return [
        Rule("tf(t, d)", term_frequency(tf, term, log), where.get(tf, "")),
        Rule("idf(t)", inverse_document_frequency(idf, Symbol("N"), Symbol("df(t)"), log)),
    ]
