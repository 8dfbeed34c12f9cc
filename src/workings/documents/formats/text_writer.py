"""Writing plain text, saved as the input was."""

from collections.abc import Sequence

from workings.documents.batches import Batch
from workings.documents.formats.writer import Added, Output, TextOutput, Writer, cannot_hold, encodable
from workings.documents.values import cell_text


class TextWriter(Writer):
    """If it `has_fields`, each stands after a tab. `paragraphs` are parted by blank lines."""

    def __init__(self, output: Output, first: Batch, *, has_fields: bool, paragraphs: bool) -> None:
        super().__init__(output)
        self._text = TextOutput(output, first.style)
        self._has_fields, self._ending = has_fields, "\n\n" if paragraphs else "\n"

    def write(self, batch: Batch, rows: Sequence[int], added: Added) -> None:
        if batch.format != "text":
            raise cannot_hold("text", "they have fields")
        texts, columns = batch.texts.texts(), list(added.values()) if self._has_fields else []
        lines = []
        for row in rows:
            fields = "".join(f"\t{cell_text(column[row])}" for column in columns)
            lines.append(batch.unread.get(row, "") + encodable(texts[row] + fields) + self._ending)
        self._text.write("".join(lines).replace("\n", self._text.style.line_end))
