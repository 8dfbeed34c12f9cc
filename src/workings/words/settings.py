"""The options of `Words`."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from workings.core.common_options import INPUT
from workings.core.files import PathLike
from workings.core.options import Flag, Option

SPLITTERS = ("words", "whitespace")
NORMAL_FORMS = ("nfc", "nfkc", "nfd", "nfkd", "none")
LANGUAGE = Option(
    "A code or an English name. In Turkish and Azerbaijani, I is the capital of ı. By default, training tells those "
    "two from its text."
)


@dataclass(frozen=True)
class WordsSettings:
    splitter: Annotated[
        str,
        Option(
            "`words` splits by Unicode's rules. `whitespace` splits on ASCII white space, and changes no spelling.",
            flag=None,
        ),
    ] = "words"
    lowercase: Annotated[bool, Option("Put words in lower case.", flag=Flag(negative="--keep-case"))] = False
    _: KW_ONLY
    pattern: Annotated[
        str | None, Option("A regular expression whose matches are the words, in place of the splitter's.")
    ] = None
    casefold: Annotated[bool, Option("Fold case fully, so that ß is ss.")] = False
    normalize: Annotated[
        str | None,
        Option(
            "A Unicode normal form, or `none`, which changes no spelling. By default `nfc`, but `none` after "
            "`whitespace`.",
            choices=NORMAL_FORMS,
            noun="normal form",
        ),
    ] = None
    word_characters: Annotated[str, Option("Characters that count as letters too.", flag=Flag(example="'7"))] = ""
    stop_words: Annotated[
        Collection[str] | PathLike, Option("Words or phrases to drop: a list, a file, or `english`.", flag=INPUT)
    ] = ()
    stem: Annotated[str | None, Option("The language of a Snowball stemmer. It implies lower case.")] = None
    language: Annotated[str | None, LANGUAGE] = None
