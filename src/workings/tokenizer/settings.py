"""The options of training and using a tokeniser."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, TypedDict

from workings.core.common_options import SAMPLE_SEED, SCHEDULER, SEED, THREADS
from workings.core.errors import UsageError
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import Parallel, Reading
from workings.words.settings import NORMAL_FORMS

ALGORITHMS = ("bpe", "char-bpe", "sp-bpe", "wordpiece", "unigram", "parity-bpe")
MAX_SYMBOLS = 16_000_000  # a cell has 24 bits for one, and a batch of merges may go past the number wanted
USUAL_MARKER = "##"
PRETOKENIZERS = ("marks", "gpt2", "cl100k", "o200k")
USUAL_PRETOKENIZER = "marks"

PARALLEL = Option(
    "The same sentences in each language: a folder with a file for each, or a mapping.", algorithms=("parity-bpe",)
)


def _distinct_tokens(given: str | Iterable[str]) -> list[str]:
    tokens = list(dict.fromkeys([given] if isinstance(given, str) else given))
    if "" in tokens:
        raise UsageError("a special token cannot be empty", "Give it a spelling, such as <|endoftext|>.")
    return tokens


def _typed_weights(entries: list[str]) -> dict[str, float] | str:
    if entries == ["equal"]:
        return "equal"
    pairs = [pair.rpartition("=") for entry in entries for pair in entry.split(",")]
    try:
        return {name: float(weight) for name, _, weight in pairs}
    except ValueError:
        raise UsageError("a weight is not of the form STEM=NUMBER", "Write it like --weight th=4.") from None


class VocabularyOptions(TypedDict, total=False):
    """What the card keeps, and `replay` trains with again."""

    algorithm: Annotated[
        str,
        Option("`bpe` works on bytes.", default="bpe", choices=ALGORITHMS, noun="tokenizer algorithm"),
    ]
    vocab_size: Annotated[
        int | None,
        Option(
            "It counts every id: bytes or characters, what is learned, and the special tokens. By default it grows "
            "with the square root of the corpus's size, up to 50,000.",
            range=(1, MAX_SYMBOLS),
        ),
    ]
    min_count: Annotated[
        int | None,
        Option(
            "Learn no token that occurs less often. By default 1 if the size is given, and otherwise 2; for "
            "`wordpiece`, about the highest that still fills the vocabulary.",
            range=(1, UNBOUNDED),
        ),
    ]
    pretokenizer: Annotated[
        str | None,
        Option(
            f"How text is cut into words. The default, `{USUAL_PRETOKENIZER}`, keeps marks with their letters.",
            choices=PRETOKENIZERS,
            algorithms=("bpe", "char-bpe", "parity-bpe"),
        ),
    ]
    split_digits: Annotated[bool, Option("Make each digit a token.", default=False)]
    marker: Annotated[
        str | None,
        Option(
            f"What opens a word's later tokens: `{USUAL_MARKER}` by default, or '' for nothing.",
            algorithms=("wordpiece",),
        ),
    ]
    lowercase: Annotated[
        bool, Option("Put text in lower case first. Decoding then no longer gives the text back.", default=False)
    ]
    normalize: Annotated[
        str | None,
        Option("A Unicode normal form to apply first. None by default.", choices=NORMAL_FORMS, noun="normal form"),
    ]
    special_tokens: Annotated[
        Sequence[str],
        Option(
            "Tokens such as `<|endoftext|>`. They get the last ids.",
            default=(),
            check=_distinct_tokens,
            flag=Flag(name="--special-token", alias="--special", is_repeated=True),
        ),
    ]


class Options(VocabularyOptions, total=False):
    weights: Annotated[
        Mapping[str, float] | str | None,
        Option(
            "A weight for each training file, by its stem; or `equal`.",
            flag=Flag(name="--weight", is_repeated=True, parse=_typed_weights, example="th=4"),
        ),
    ]
    parallel: Annotated[Parallel | None, PARALLEL]
    pooled_merges: Annotated[
        int,
        Option(
            "How many merges are first made on the counts of all languages together.",
            default=0,
            range=(0, UNBOUNDED),
            algorithms=("parity-bpe",),
        ),
    ]
    parity_window: Annotated[
        int,
        Option(
            "No language picks over twice its share of so many last merges. 0 sets no limit.",
            default=0,
            range=(0, UNBOUNDED),
            algorithms=("parity-bpe",),
        ),
    ]
    seed: Annotated[int, SEED]
    threads: Annotated[int | None, THREADS]
    scheduler: Annotated[Any, SCHEDULER]


class TrainingOptions(Options, Reading, total=False):
    pass


class ExtensionOptions(TypedDict, total=False):
    new_tokens: Annotated[int | None, Option("How many tokens to add. Give this or `vocab_size`.")]
    vocab_size: Annotated[int | None, Option("How many tokens to have in all.")]
    min_count: Annotated[int, Option("Merge no pair that occurs less often.", default=2, range=(1, UNBOUNDED))]
    pretokenizer: Annotated[
        str | None,
        Option(
            "For a byte-level tokeniser, another way to cut text into words. Old ids keep their meaning, but some "
            "text is then split differently.",
            choices=PRETOKENIZERS,
        ),
    ]
    seed: Annotated[int, SAMPLE_SEED]
    threads: Annotated[int | None, THREADS]


class CorpusExtensionOptions(ExtensionOptions, Reading, total=False):
    pass


class SpecialTokenOptions(TypedDict, total=False):
    allow_special: Annotated[
        bool,
        Option(
            "Let a special token's spelling in the text become that token. Otherwise it is ordinary text.",
            default=False,
        ),
    ]


class EncodingOptions(SpecialTokenOptions, total=False):
    template: Annotated[
        bool,
        Option(
            "Put round each text the tokens that the tokeniser's home library would, such as `[CLS]` and `[SEP]`.",
            default=True,
            flag=Flag(negative="--no-template"),
        ),
    ]


class StreamingOptions(EncodingOptions, total=False):
    end_token: Annotated[str | None, Option("A token of the vocabulary to put after each document.")]
    threads: Annotated[int | None, THREADS]


class CorpusEncodingOptions(StreamingOptions, Reading, total=False):
    pass


class ReplayOptions(TypedDict, total=False):
    steps: Annotated[int, Option("How many steps of training to show.", default=20, range=(1, UNBOUNDED))]
    parallel: Annotated[Parallel | None, replace(PARALLEL, algorithms=())]


class CorpusReplayOptions(ReplayOptions, Reading, total=False):
    pass


class WorkingOptions(SpecialTokenOptions, ReplayOptions, total=False):
    pass
