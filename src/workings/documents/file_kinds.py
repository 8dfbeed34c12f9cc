"""Telling from a file's name and its first bytes that it is no text: a side file, a model, a PDF or a picture."""

import re
from pathlib import PurePath
from typing import NamedTuple

from workings.core.errors import FormatError
from workings.core.files import format_suffix, without_suffixes
from workings.core.output_kinds import ARPA_BANNER, GENERATOR

OPENING_BYTES = 1 << 13  # an ARPA file may have a long preamble
_SIGNATURE_BYTES = 1024

_SIDE_NAMES = (
    r"~\$.*|~wrl\d+\.tmp|\.~lock\..*|\..*\.sw[a-p]|\.#.*|#.+#|.*\.\w+~",  # editors' locks and backups
    r"_success|_(common_)?metadata|_(started|committed)_\w*\d+|.*_\$folder\$",  # Parquet's, Spark's and Hadoop's notes
    r"_temporary|_delta_log|_spark_metadata",
    r".*\.(crc|md5|sha1|sha256|sha512)|(md5|sha\d+)sums",
    r"\.ds_store|\._.*|__macosx|icon\r|(eh)?thumbs\.db|desktop\.ini|.*:zone\.identifier|@eadir",  # file managers'
    r"\.git\w*|\.hg|\.svn|\.cache|\.ipynb_checkpoints|__pycache__|\.workings|\..*\.part",
)
_SIDE_NAME = re.compile("|".join(_SIDE_NAMES), re.IGNORECASE)

# A suffix alone proves nothing: `letters.bin` and `role.model` may well be text.
_VECTOR_ROWS = rb"\d+ \d+ *\r?\n\S+ |\S+( -?\d+(\.\d+)?(e[-+]?\d+)?){2}"
_KENLM = rb"mmap lm http://kheafield\.com/code"
_IRSTLM = rb"Q?blmtI?( +\d+){2,}\s*\n"
# Any preamble, the counts, and from there on only entries and headings: prose that quotes a model goes on as prose.
_ARPA_BODY = rb"(.*\n)?[ \t]*\\data\\(\s+ngram\s+\d+\s*=\s*\d+)++\s+\\1-grams:(\s*+[-+\d\\][^\n]*+)*+\s*+\Z"
_ARPA = ARPA_BANNER + b"|" + _ARPA_BODY
_OUR_OPENINGS = {
    ".wk": rb'.{8}\{"__metadata__":',
    ".arpa": ARPA_BANNER + b"|" + rb".*\\data\\",
    ".lm": _ARPA,
    ".vec": _VECTOR_ROWS,
    ".glove": _VECTOR_ROWS,
    ".bin": rb"\d+ \d+\n\S+ .*[\0-\x08]|\xba\x16\x4f\x2f|mmap lm ",  # word2vec, fastText, KenLM
    ".ftz": rb"\xba\x16\x4f\x2f",
    ".model": rb"\n.\n.{2,128}\x15",  # SentencePiece: the first piece and its score
    ".tiktoken": rb"[A-Za-z0-9+/=]+ \d+\r?\n",
    ".npy": rb"\x93NUMPY",
    ".html": b".*" + re.escape(GENERATOR.encode()),
    ".csv": rb"ngram,count,pmi\r?\n",
    ".png": rb"\x89PNG.{33}pHYs\0\0\x18\x9b",  # 160 dots to the inch, and no maker's name before that
    ".svg": rb'<svg [^>]*(role="img"|xmlns:xlink)',
}
_OUR_JSON = ("tokenizer.json", "tokenizer_config.json", ".tiktoken.json")


class _Foreign(NamedTuple):
    what: str
    cure: str
    suffixes: str = ""
    signature: bytes = b""
    unless: str = ""  # a suffix under which the signature is in order
    reach: int = _SIGNATURE_BYTES


_LEAVE_OUT = "Leave it out: a glob such as 'texts/**/*.txt' picks the files to read."
_CONVERT = "Save it as plain text (.txt), or leave it out."
_MARKUP = "Save it as plain text (.txt), or read the markup as it stands with --input-format text."
_GIVE_TEXT = "Give text here. `workings --help` shows where models go."
_UNPACK = "Unpack it, or read the files in it as '{}://**::{{name}}'."

# No suffix here is also a language's code, as `.ps` and `.so` are: corpora are often named `train.ps`.
_FOREIGN = (
    _Foreign("a web page", _MARKUP, ".html .htm .xhtml .mht .mhtml", rb"(?i)\s*<(!doctype html|html[\s>])", ".txt"),
    _Foreign("an RTF document", _MARKUP, ".rtf", rb"\{\\rtf\d"),
    _Foreign("a PDF document", "Extract its text, with pdftotext for one, or leave it out.", ".pdf", rb"%PDF-\d"),
    _Foreign("a Word document", _CONVERT, ".doc .docx .docm .dotx"),
    _Foreign("an OpenDocument text", _CONVERT, ".odt .fodt"),
    _Foreign("a Pages document", _CONVERT, ".pages"),
    _Foreign("a presentation", _CONVERT, ".ppt .pptx .odp"),
    _Foreign("an e-book", _CONVERT, ".epub .mobi .azw3 .djvu"),
    _Foreign("an Excel workbook of another kind than .xlsx", "Save it as .xlsx or CSV.", ".xls .xlsb .xlsm"),
    _Foreign("an OpenDocument spreadsheet", "Save it as .xlsx or CSV.", ".ods"),
    _Foreign("a Numbers spreadsheet", "Save it as .xlsx or CSV.", ".numbers"),
    _Foreign(
        "an old Office file, or one with a password",
        "Save it as .txt, CSV or .xlsx, without a password.",
        signature=rb"\xd0\xcf\x11\xe0\xa1\xb1",
    ),
    _Foreign("a ZIP archive", _UNPACK.format("zip"), ".zip", rb"PK\x03\x04", ".xlsx"),
    _Foreign("a tar archive", _UNPACK.format("tar"), ".tar .tgz .tbz2 .txz", rb".{257}ustar(\x0000|  \0)"),
    _Foreign("an archive", "Unpack it, and give the folder.", ".7z .rar", rb"7z\xbc\xaf|Rar!\x1a"),
    _Foreign(
        "compressed, and its name does not say so",
        "Give it the suffix of its compression: .gz, .bz2, .xz or .zst.",
        signature=rb"\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    ),
    _Foreign(
        "an image",
        _LEAVE_OUT,
        ".png .jpg .jpeg .gif .bmp .tif .tiff .webp .heic .ico .svg",
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}\0|II\*\0|MM\0\*|RIFF.{4}WEBP",
    ),
    _Foreign(
        "a sound or video file",
        _LEAVE_OUT,
        ".mp3 .wav .flac .ogg .m4a .mp4 .mov .avi .mkv .webm",
        rb"ID3[\x02-\x04]\0|OggS\0|fLaC\0|RIFF.{4}(WAVE|AVI )|\0\0..ftyp",
    ),
    _Foreign("an XML document", _MARKUP, ".xml", rb"\s*<\?xml\s", ".txt"),
    _Foreign("an SQLite database", "Export its table as CSV.", ".sqlite .sqlite3", rb"SQLite format 3\0"),
    _Foreign("an Arrow table", "Save it as Parquet.", ".arrow .feather", rb"ARROW1\0"),
    _Foreign("a Python pickle", "Save its texts as JSON Lines or Parquet.", ".pkl .pickle"),
    _Foreign("a Parquet table", "Add --input-format parquet.", "", rb"PAR1\x15", ".parquet .pq"),
    _Foreign("a model", _GIVE_TEXT, "", _OUR_OPENINGS[".wk"]),
    _Foreign("a language model in ARPA format", _GIVE_TEXT, "", _ARPA, reach=OPENING_BYTES),
    _Foreign("a language model in KenLM's binary format", _GIVE_TEXT, "", _KENLM),
    _Foreign("a language model in IRSTLM's binary format", _GIVE_TEXT, "", _IRSTLM),
    _Foreign("binary data", _LEAVE_OUT, "", rb".*\0{8}", ".txt .csv .tsv .jsonl .parquet .pq .xlsx"),
)


def is_side_name(name: str) -> bool:
    """Say whether programs give this name to what they leave beside documents, such as a lock or a checksum.

    Parameters
    ----------
    name
        Of one file or folder, without the folders above it.
    """
    return bool(_SIDE_NAME.fullmatch(name))


def may_be_our_output(name: str) -> bool:
    """Say whether `is_our_output` is worth the opening of a file.

    Parameters
    ----------
    name
        The file's.
    """
    return format_suffix(name) in _OUR_OPENINGS or without_suffixes(name, format_too=False).endswith(_OUR_JSON)


def is_our_output(name: str, opening: bytes) -> bool:
    """Say whether a file is a model, an export, a plot or a report of a kind that we write.

    Parameters
    ----------
    name
        The file's, for which `may_be_our_output` holds.
    opening
        Its first `OPENING_BYTES`, decompressed.
    """
    suffix = format_suffix(name)
    reach = OPENING_BYTES if suffix in (".arpa", ".lm") else _SIGNATURE_BYTES
    return bool(re.match(_OUR_OPENINGS.get(suffix, rb"\s*\{"), opening[:reach], re.DOTALL))


def refuse_foreign(name: str, opening: bytes) -> None:
    """Raise a `FormatError` that says what a file is, if that is something that no reader here can read.

    Parameters
    ----------
    name
        The file's, as messages show it.
    opening
        Its first bytes, decompressed. If there are none, the name alone decides.
    """
    suffix, opening = format_suffix(name), opening[:OPENING_BYTES].removeprefix(b"\xef\xbb\xbf")
    by_name = (kind for kind in _FOREIGN if suffix in kind.suffixes.split())
    signed = (kind for kind in _FOREIGN if kind.signature and suffix not in kind.unless.split())
    by_content = (kind for kind in signed if re.match(kind.signature, opening[: kind.reach], re.DOTALL))
    kind = next(by_name, None) or next(by_content, None)
    # A shell that expands `data/*` names the side files too.
    if is_side_name(PurePath(name).name) and (kind or b"\0" in opening[:_SIGNATURE_BYTES]):
        cure = "Name its folder, or put the glob in quotes: then such files are passed over."
        raise FormatError(name, "this is a side file that a program left, and no document", cure)
    if kind:
        raise FormatError(name, f"this is {kind.what}, so it cannot be read as text", kind.cure.format(name=name))
