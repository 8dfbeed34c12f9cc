"""Code in prose: Markdown's fences and spans, HTML's elements, and lines typed at a prompt."""

import re

from workings.documents.chunk import Chunk

# A longer row of bare tildes underlines a heading.
_FENCE = re.compile(rb"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,4}(?!~)|~{5,}(?=\w))")
_OPENER = re.compile(rb"(?<!`)`+|<(code|pre|tt|kbd|samp|script|style)\b")
_CODE_LINE = re.compile(rb"\s*(?:>>>|\$) |(?: {4}|\t)(?=.*?(?:[={}_]|\w[(\[]|--\w))(?!.*[a-z][.?!]\s*$)")
_MAY_HOLD_CODE = re.compile(rb"[`<$\t]|~~~|>>>|    ")
_HIDDEN = b"0"


class CodeMask:
    """Overwrites code with digits, which are never corrected. It remembers what the lines before have left open."""

    def __init__(self) -> None:
        self._fence = b""
        self._closer: re.Pattern[bytes] | None = None
        self._is_element = False

    def hide(self, text: bytes) -> bytes:
        """The next lines of a text, at the same length."""
        if not (self._fence or self._closer or _MAY_HOLD_CODE.search(text)):
            return text
        return b"\n".join(map(self._hide_line, text.split(b"\n")))

    def _hide_line(self, line: bytes) -> bytes:
        if self._fence:
            marks = line.lstrip(b" \t>").rstrip()
            if marks.startswith(self._fence) and not marks.strip(self._fence):
                self._fence = b""
        elif fence := _FENCE.match(line):
            self._fence, self._closer = fence[1], None
        elif self._closer or not _CODE_LINE.match(line):
            return self._hide_spans(line)
        return _HIDDEN * len(line)

    def _hide_spans(self, line: bytes) -> bytes:
        hidden, at = bytearray(line), 0
        if self._closer:
            closer = self._closer.search(line)
            if not closer and self._is_element:
                return _HIDDEN * len(line)
            at = closer.end() if closer else 0  # a span may be wrapped once; after that its backtick was a stray one
            hidden[:at], self._closer = _HIDDEN * at, None
        while opener := _OPENER.search(line, at):
            pattern = re.compile(b"</%b>" % opener[1] if opener[1] else b"(?<!`)%b(?!`)" % opener[0])
            is_apostrophe = not opener[1] and line[opener.start() - 1 : opener.start()].isalpha()
            closer = None if is_apostrophe else pattern.search(line, opener.end())
            at = closer.end() if closer else opener.end() if is_apostrophe else len(line)
            hidden[opener.start() : at] = _HIDDEN * (at - opener.start())
            if not closer and not is_apostrophe:
                self._closer, self._is_element = pattern, bool(opener[1])
        return bytes(hidden)


def without_code(chunk: Chunk, mask: CodeMask | None) -> Chunk:
    """With a mask, the documents are parts of the one text that it follows."""
    if mask:
        return chunk._replace(text=mask.hide(chunk.text[:-1]) + chunk.text[-1:]) if chunk.size else chunk
    if not _MAY_HOLD_CODE.search(chunk.text):
        return chunk
    return Chunk.of([CodeMask().hide(document) for document in chunk.documents()])
