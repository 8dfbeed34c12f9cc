"""From one short text to a measured stream, for a model over words."""

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.structures.wordtable import Spans, TableArrays, look_up
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN
from workings.words.short_texts import Desk, find_forms
from workings.words.typography import ScanRules


@kernel
def encode_by_table(
    desk: Desk, rules: ScanRules | None, entries: TableArrays, keys: Array, stream: Array, text: Array
) -> int:
    """Fill the stream, whose first cell is BOUNDARY, and return its length; or the reason that `find_forms` gives."""
    count = find_forms(desk, rules, text)
    if count < 0:
        return count
    forms = Spans(desk.forms.text, desk.forms.starts[:count], desk.forms.ends[:count])
    look_up(forms, 0, entries, False, keys, stream[1:])
    for i in range(count):
        stream[i + 1] = measured(stream[i + 1] + FIRST_ENTRY, signed(forms.ends[i]) - signed(forms.starts[i]))
    return count + 1


@kernel
def measured(id: int, length: int) -> int:
    """What stands in the stream for a form of so many bytes. The empty one ends a line."""
    if length == 0:
        return BOUNDARY
    return -length if id == UNKNOWN else id
