"""The options that several families have. A family's declaration adds its own defaults with `replace`."""

from collections.abc import Iterable
from dataclasses import replace

from workings.core.errors import UsageError
from workings.core.options import UNBOUNDED, Flag, Option, whole_numbers

SEED = Option("The same seed gives the same result.", default=0, range=(0, UNBOUNDED))
THREADS = Option("All cores by default.", flag=Flag(group="General"))
SAMPLE_SEED = replace(SEED, help="Decides the sample, if a `limit` is given.")
SCHEDULER = Option("The address of a Dask scheduler, to work on its cluster.", flag=Flag(group="General"))
VOCAB_SIZE = Option("Keep only so many of the most frequent words.", range=(1, UNBOUNDED))
# On the command line, the options of `Words` stand in for these two.
TOKENIZER = Option("`words` (the default), `whitespace`, a `Words`, or a `Tokenizer` or its file.", flag=None)
LOWERCASE = Option("Put words in lower case.", flag=None)
INPUT = Flag(is_input=True)

NETWORK = Flag(group="Neural networks")
NETWORK_INPUT = Flag(group="Neural networks", is_input=True)
NETWORK_SIZES = (1, 1 << 16)
LONGEST_CONTEXT = 1 << 16
LAYERS = Option("The depth of the network.", range=NETWORK_SIZES, flag=NETWORK)
DISTINCT_LAYERS = Option(
    "How many sets of weights the layers share. By default each has its own.", range=NETWORK_SIZES, flag=NETWORK
)
HEADS = Option("The attention heads of a layer.", range=NETWORK_SIZES, flag=NETWORK)
CONTEXT = Option("The most tokens that it sees at once.", range=(4, LONGEST_CONTEXT), flag=NETWORK)
DROPOUT = Option("The share of units that is hidden in training.", range=(0, 0.99), flag=NETWORK)
BATCH_SIZE = Option("The sequences in a step.", range=NETWORK_SIZES, flag=NETWORK)
PATIENCE = Option("Stop after so many checks without a better held-out loss.", range=NETWORK_SIZES, flag=NETWORK)
DEVICE = Option("`cpu`, `cuda` or `mps`. By default a GPU, if there is one.", flag=NETWORK)
CHECKPOINT = Option("A file that keeps the run, to resume it. The command keeps one beside its output.", flag=NETWORK)


def ngram_lengths(given: Iterable[int]) -> tuple[int, ...]:
    """The check of `char_ngrams`."""
    lengths = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else ()
    are_whole = all(hasattr(length, "__index__") for length in lengths)
    if len(lengths) != 2 or not are_whole or not 1 <= lengths[0] <= lengths[1] <= 10:
        raise UsageError(f"char-ngrams cannot be {given}", "Give the shortest and the longest, such as 2,5.")
    return tuple(map(int, lengths))


def typed_ngram_lengths(text: str) -> tuple[int, int]:
    lengths = whole_numbers(text.replace("-", ","), "--char-ngrams")
    return lengths[0], lengths[-1]
