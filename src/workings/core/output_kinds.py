"""The kinds of file that we write: the names that suit each, and how to know one by its content."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO

# Marks our own pages and PDFs.
GENERATOR = '<meta name="generator" content="workings">'
PDF_KEYWORD = "made by workings"

_OPENING_BYTES = 1 << 16
_UTF8_MARK, _UTF16_MARKS = b"\xef\xbb\xbf", (b"\xff\xfe", b"\xfe\xff")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_CONTROL_BYTES = 0.05  # a crawl has a few; compressed or random bytes have one in ten

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")

# Suffixes that tell people and programs what is inside. Others, such as .bin, .model or .v2, promise nothing.
TELLING_SUFFIXES = frozenset(
    (
        *(*JSON_SUFFIXES, *_TABLE_SUFFIXES, ".txt", ".xlsx", ".parquet", ".pq", ".conllu", ".npy"),
        *(".wk", ".arpa", ".vec", ".glove", ".tiktoken", ".pcfg", ".pkl", ".onnx", ".gguf", ".npz", ".ftz"),
        *(".html", ".htm", ".md", ".tex", ".svg", ".png", ".apkg", ".toml", ".xml", ".yaml", ".yml"),
        *(".doc", ".docx", ".odt", ".rtf", ".pdf", ".epub", ".xls", ".xlsm", ".ods", ".ppt", ".pptx", ".odp"),
        *(".jpg", ".jpeg", ".gif", ".zip", ".tar", ".7z", ".sqlite", ".db", ".py", ".ipynb", ".sh"),
    )
)


@dataclass(frozen=True)
class FileKind:
    """`description` completes "this job writes …". `recognizes` reads a file, decompressed, from its start.

    A kind that people annotate by hand has no `recognizes`: their work looks like our output, so none is replaced.
    """

    description: str
    suffixes: tuple[str, ...]
    recognizes: Callable[[IO[bytes]], bool] | None
    compressible: bool = True


# These give partial functions, not closures, as a kind is pickled for a cluster's workers.
def opens_with(pattern: bytes) -> Callable[[IO[bytes]], bool]:
    return partial(_opens_with, pattern)


def holds(*marks: str) -> Callable[[IO[bytes]], bool]:
    """Whether all the marks are near a file's start."""
    return partial(_holds, marks)


def _archive_with(member: str) -> Callable[[IO[bytes]], bool]:
    return partial(_has_member, member)


def _opens_with(pattern: bytes, file: IO[bytes]) -> bool:
    return re.match(pattern, _opening(file)) is not None


def _holds(marks: tuple[str, ...], file: IO[bytes]) -> bool:
    opening = _opening(file)
    return all(mark.encode() in opening for mark in marks)


def _opening(file: IO[bytes]) -> bytes:
    return file.read(_OPENING_BYTES).removeprefix(_UTF8_MARK)


def _has_member(member: str, file: IO[bytes]) -> bool:
    return zipfile.is_zipfile(file) and member in zipfile.ZipFile(file).namelist()


def _is_our_pdf(file: IO[bytes]) -> bool:
    return file.read(5) == b"%PDF-" and f"<pdf:Keywords>{PDF_KEYWORD}<".encode() in file.read()


ARPA_BANNER = b"# An ARPA language model, written by workings"  # the first line, if comments follow it
_ARPA = rb"(?:\s*+\\data\\\s|%b)" % ARPA_BANNER
_WORD2VEC = rb"\d++ \d++ *+\r?\n\S++ "
_GLOVE = rb"\S++(?: -?\d++(?:\.\d++)?(?:e[-+]\d++)?)++ ?\r?\n"
_FASTTEXT_VECTORS = rb"\xba\x16\x4f\x2f(?s:.{32})[\x01\x02]\0\0\0"
_TOKENIZER_JSON = rb'\s*+\{\s*+"version":\s*+"1\.0",\s*+"(?:truncation|padding|added_tokens)"'
_TIKTOKEN = rb"(?:[A-Za-z0-9+/]++={0,2} \d++\r?\n){100}"
_DOCUMENT = rb"%PDF-|\{\\rtf|PK\x03\x04|PAR1|\x93NUMPY|(?i:\s*+<(?:!doctype html|\?xml|svg ))|\\documentclass"
_OUR_MODEL = rb'(?s:.{8})\{"__metadata__"'
_NOT_RECORDS = re.compile(b"|".join((_ARPA, _WORD2VEC + rb"-?\d", _TOKENIZER_JSON, _TIKTOKEN, _DOCUMENT, _OUR_MODEL)))
_ONE_OBJECT = re.compile(rb"\s*+\{(?:[ \t]*+\r?\n|.*+\s*+\Z)")
_FIELD_OF_A_RECORD = re.compile(rb'"(?:text|prediction|corrected|perplexity|bits_per_byte|probability_|cross_entropy)')


def _is_text(file: IO[bytes]) -> bool:
    opening = _opening(file)
    if opening.startswith(_UTF16_MARKS):
        return True
    return not _NOT_RECORDS.match(opening) and len(_CONTROL_BYTE.findall(opening)) <= _MOST_CONTROL_BYTES * len(opening)


def _is_json_records(file: IO[bytes]) -> bool:
    opening = _opening(file)
    if opening.startswith(_UTF16_MARKS):
        return True
    if _ONE_OBJECT.match(opening):  # more likely settings than a record
        return _FIELD_OF_A_RECORD.search(opening) is not None and not _NOT_RECORDS.match(opening)
    return not _NOT_RECORDS.match(opening) and opening.lstrip()[:1] in (b"{", b"[", b'"', b"")


ARPA = FileKind("an ARPA file", (".arpa", ".txt"), opens_with(_ARPA))
VECTORS = FileKind(
    "word vectors", (".vec", ".glove", ".txt"), opens_with(b"|".join((_WORD2VEC, _GLOVE, _FASTTEXT_VECTORS)))
)
RULES = FileKind("a grammar's rules", (".pcfg", ".txt"), opens_with(rb"(?:\s*+[#%].*+\n)*+\s*+\S++ -> "))
NGRAM_TABLE = FileKind("a table of n-grams as CSV", (".csv", ".txt"), opens_with(rb"ngram,count,pmi\r?\n"))
TOKENIZER_JSON = FileKind("a tokenizer.json", (".json", ".txt"), opens_with(_TOKENIZER_JSON))
TIKTOKEN = FileKind("tiktoken's ranks", (".tiktoken", ".txt"), opens_with(_TIKTOKEN))
TIKTOKEN_SETTINGS = FileKind("tiktoken's pattern and special tokens", (".json",), opens_with(rb'\{\n "pat_str": '))
# The first piece: a message with a text and a score.
SENTENCEPIECE = FileKind("a SentencePiece model", (), opens_with(rb"(?s)\n.{1,2}\n.{2,300}?\x15"))
_ROW_OF = rb"(?s)\x93NUMPY.{4}\{'descr': '%b', 'fortran_order': False, 'shape': \(\d++,\), \} *+\n"
IDS = FileKind("an array of token ids", (".npy",), opens_with(_ROW_OF % rb".u\d"), compressible=False)
OFFSETS = FileKind("an array of offsets", (".npy",), opens_with(_ROW_OF % b"<i8" + rb"\x00{8}"), compressible=False)
_MATRIX = rb"(?s)\x93NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d++, \d++\)"
TEXT_VECTORS = FileKind("a matrix with a vector for each text", (".npy",), opens_with(_MATRIX), compressible=False)

PAGE = FileKind("a page made by workings", (".html", ".htm"), holds(GENERATOR))
SVG = FileKind("an SVG picture", (".svg",), opens_with(rb"<svg "))
PNG = FileKind("a PNG picture", (".png",), opens_with(rb"\x89PNG"))
PDF = FileKind("a PDF made by workings", (".pdf",), _is_our_pdf)
DECK = FileKind("an Anki deck", (".apkg",), _archive_with("collection.anki2"))
WORKING_TEXT = FileKind("a working as text", (".txt",), opens_with(rb"(?:.{90,}+\n){0,20}.++\n\n"))
WORKING_MARKDOWN = FileKind("a working in Markdown", (".md", ".txt"), opens_with(rb"## .*+\n\n"))
WORKING_LATEX = FileKind("a working in LaTeX", (".tex", ".txt"), holds(r"\documentclass", r"\anychar"))
WORKING_JSON = FileKind("a working in JSON", (*JSON_SUFFIXES, ".txt"), opens_with(rb'\{"title": ".*?", "result": '))
# By the name that `--format` gives them.
DRAWINGS = {
    "html": PAGE,
    "svg": SVG,
    "png": PNG,
    "pdf": PDF,
    "text": WORKING_TEXT,
    "markdown": WORKING_MARKDOWN,
    "latex": WORKING_LATEX,
    "json": WORKING_JSON,
}

SCORES = FileKind(
    "a line of scores for each document",
    (*JSON_SUFFIXES, ".tsv", ".tab", ".txt"),
    opens_with(rb'\s*+(?:\Z|-?(?:\d++\.\d++|inf)\t|\{.*?"perplexity")'),
)
CONLLU = FileKind(
    "tagged sentences",
    (*JSON_SUFFIXES, ".conllu", ".tsv", ".txt"),
    opens_with(rb'(?:\s*+#.*+)*+\s*+(?:\Z|\d[-.\d]*+\t|\{"sentences")'),
)
CONLLU_TO_CORRECT = FileKind("sentences to correct, as CoNLL-U", (".conllu", ".tsv", ".txt"), None)
PREDICTIONS = FileKind(
    "predictions",
    (*_TABLE_SUFFIXES, ".txt"),
    opens_with(rb"(?s)\xff\xfe|\xfe\xff|.*?(?:[\t,;|\"]prediction|[\t,;|][01]\.\d++\b)"),
)
TREES = FileKind("trees", (*JSON_SUFFIXES, ".txt"), opens_with(rb'\s*+(?:\Z|\(|\{"sentences")'))

_TEXT = FileKind("text or records", (*_TABLE_SUFFIXES, ".txt", ".md", ".tex", ".conllu"), _is_text)
_JSON_RECORDS = FileKind("records in JSON", JSON_SUFFIXES, _is_json_records)
_WORKBOOK = FileKind("a workbook", (".xlsx",), _archive_with("xl/workbook.xml"))
_PARQUET = FileKind("a Parquet table", (".parquet", ".pq"), opens_with(b"PAR1"))


def records_kind(suffix: str, *, are_predictions: bool = False) -> FileKind:
    """Documents are written in the format that their file's name shows. Predictions are never just prose."""
    if are_predictions and suffix not in _TABLE_SUFFIXES and records_kind(suffix) is _TEXT:
        return PREDICTIONS
    return next((kind for kind in (_JSON_RECORDS, _WORKBOOK, _PARQUET) if suffix in kind.suffixes), _TEXT)
