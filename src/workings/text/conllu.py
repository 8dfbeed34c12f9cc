"""One column of a CoNLL-U treebank as text: a document for each sentence, with spaces between the words."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from workings.core.errors import require_choice
from workings.text.lines import BadRecords

COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "deprel": 7}


def read_column(lines: Iterable[str], source: str, field: str | None, bad: BadRecords) -> Iterator[str]:
    """Ranges (3-4) and empty nodes (8.1) are no words. A word without a lemma gives its form."""
    field = (field or "form").lower()
    field = field if field in ("upos", "xpos") else field.removesuffix("s")
    require_choice("column of CoNLL-U", field, COLUMNS)
    for filled, sentence in groupby(enumerate(lines, 1), lambda numbered: bool(numbered[1].strip())):
        rows = [(number, line.split("\t")) for number, line in sentence if filled and not line.startswith("#")]
        words = [row for _, row in rows if row[0].isdigit()]
        if wrong := [number for number, row in rows if len(row) < 10]:
            bad.report(source, wrong[0], "a word's line has fewer than ten columns", "Part the columns by tabs.")
            yield ""
        elif any(row[1] != "_" for row in words) and all(row[COLUMNS[field]] == "_" for row in words):
            bad.report(source, rows[0][0], f"the sentence has no {field}", "Choose another column with --text-field.")
            yield ""
        elif words:
            cells = (row[1] if field == "lemma" and row[2] == "_" else row[COLUMNS[field]] for row in words)
            yield " ".join(cell.replace(" ", "\xa0") for cell in cells)
