"""The files that the jobs read, made once from the shared corpora."""

import gzip

from harness import WORK, once, shared

ENGLISH, ENGLISH_TEST, TOKENIZED = WORK / "en.txt", WORK / "en.test.txt", WORK / "en.tok"
# Text that a model of the other part has not seen: the last tenth of en.tok, which is whole articles.
SEEN, UNSEEN = WORK / "seen.tok", WORK / "unseen.tok"
# Every line of parallel/train: 14 languages, and 13 MB of which little repeats.
MULTILINGUAL = WORK / "multilingual.txt"
WIKIPEDIA = "113 MB of Wikipedia"
SAMPLE = ["A first call loads the compiled kernels. " * 3, "It is not timed, as a peer's import is not."] * 50


@once
def prepare():
    import regex

    ENGLISH.write_bytes(gzip.decompress(shared("data/text/en.train.txt.gz").read_bytes()))
    ENGLISH_TEST.write_bytes(gzip.decompress(shared("data/text/en.test.txt.gz").read_bytes()))
    languages = sorted(shared("data/parallel/train").iterdir())
    MULTILINGUAL.write_bytes(b"".join(gzip.decompress(path.read_bytes()) for path in languages))
    word = regex.compile(r"\w+(?:-\w+)*|'\w+|[^\w\s]")
    lines = [" ".join(word.findall(line.lower())) + "\n" for line in read_lines(ENGLISH)]
    cut = len(lines) * 9 // 10
    for path, part in ((TOKENIZED, lines), (SEEN, lines[:cut]), (UNSEEN, lines[cut:])):
        path.write_text("".join(part), "utf-8")


def read_lines(path):
    return path.read_text("utf-8").split("\n")[:-1]


def from_hub(repository, name="tokenizer.json"):
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        return hf_hub_download(repository, name, local_files_only=True)
    except LocalEntryNotFoundError:
        return hf_hub_download(repository, name)
