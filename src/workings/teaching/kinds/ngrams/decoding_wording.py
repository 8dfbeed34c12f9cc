"""A way of decoding in the words of an exam."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from workings.algorithms.decoding import Decoder
from workings.core.sizes import counted
from workings.explain.steps import Table
from workings.explain.values import show

Rows = Mapping[str, Mapping[str, Fraction]]  # by history, the next token's probabilities


def task_of(decoder: Decoder) -> str:
    way = "greedy decoding" if decoder.is_greedy else "sampling"
    if decoder.width:
        way = f"beam search of width {decoder.width:,}"
    return f"Starting after <s>, it generates {counted(decoder.max_tokens, 'token')} by {way}, or stops early at </s>."


def method_of(decoder: Decoder) -> Iterator[str]:
    """The cuts apply in the order in which they are named."""
    cuts = []
    if decoder.is_greedy:
        cuts.append("keep the likeliest token")
    elif decoder.top_k:
        cuts.append(f"keep the {counted(decoder.top_k, 'likeliest token')} (top-k)")
    if decoder.temperature not in (0, 1) and not decoder.is_greedy:
        cuts.append(f"raise each probability to the power 1/T, with the temperature T = {show(decoder.temperature)}")
    if decoder.top_p is not None and not decoder.is_greedy:
        bound = "more than" if decoder.exceed_top_p else "at least"
        share = f"{bound} {show(decoder.top_p)} of the total"
        cuts.append(f"keep tokens, from the likeliest down, until they have {share} (top-p)")
    if cuts:
        yield f"At each step, {', then '.join(cuts)}."
    if decoder.width:
        yield "The beam keeps the sequences with the highest probability under the model, not normalised for length."
    elif not decoder.is_greedy:
        yield "A token is drawn from those that are left, with their probabilities scaled to add up to 1."


def table_of(rows: Rows) -> Table:
    """Its columns are in the order in which the decoder breaks ties."""
    tokens = {token for row in rows.values() for token in row}
    named = dict.fromkeys(word for history, row in rows.items() for word in [*history.split(), *row])
    columns = [token for token in dict.fromkeys(["</s>", "<unk>", *named]) if token in tokens]
    cells = [[history, *(row.get(token, 0) for token in columns)] for history, row in rows.items()]
    return Table("P(the column's token | the row's)", ["after", *columns], cells)


def special_cases(rows: Rows, decoder: Decoder) -> Iterator[str]:
    tokens = {token for row in rows.values() for token in row}
    chances = [[p for p in row.values() if p] for row in rows.values()]
    if decoder.width:
        first = rows.get("<s>", {})
        if decoder.max_tokens > 2 or not first or first.keys() - rows.keys():  # one can end before the last step
            yield "One that has ended keeps its place until better ones push it out."
        yield "Of sequences that tie, the one from the better sequence wins, and then the token further left."
    elif any(len(set(row)) < len(row) for row in chances):
        yield "Of tokens that tie, the one further left in the table comes first."
    if any(" " in history for history in rows):
        yield "The longest row that fits the end of the sequence decides."
    if decoder.max_tokens > 1 and tokens - rows.keys() - {"</s>"}:
        yield "A sequence also ends where the table has no row to go on from."
    if "<unk>" in tokens:
        yield "<unk> is left out wherever another token can come."
