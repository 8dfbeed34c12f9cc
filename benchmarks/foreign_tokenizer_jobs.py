"""Published tokenisers here and at home, from a file to ids in memory, with empty caches."""

import base64
import gzip
from unittest.mock import patch

from harness import THREADS, Side, Study, race, shared, table, timed
from inputs import MULTILINGUAL, SAMPLE, from_hub, read_lines

O200K = "reference/o200k_base.tiktoken.gz"
FILES = [
    ("openai-community/gpt2", "tokenizer.json"),
    ("FacebookAI/roberta-base", "tokenizer.json"),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json"),
    ("google-bert/bert-base-uncased", "tokenizer.json"),
    ("google-bert/bert-base-multilingual-cased", "tokenizer.json"),
    ("google-t5/t5-small", "tokenizer.json"),
    ("google-t5/t5-small", "spiece.model"),
    ("FacebookAI/xlm-roberta-base", "tokenizer.json"),
    ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
]


def ours(path):
    import workings as wk

    wk.load(path).encode([*SAMPLE, "Ünïcode, 中文"])
    model = wk.load(path)
    with timed():
        batches = list(model.encode_corpus(MULTILINGUAL, threads=THREADS))
    return {"tokens": sum(len(batch.values) for batch in batches)}


def in_tokenizers(path):
    import tokenizers

    model = tokenizers.Tokenizer.from_file(path)
    with timed():
        encodings = model.encode_batch_fast(read_lines(MULTILINGUAL))
    return {"tokens": sum(map(len, encodings))}


def in_sentencepiece(path):
    import sentencepiece

    model = sentencepiece.SentencePieceProcessor(path)
    with timed():
        rows = model.encode(read_lines(MULTILINGUAL), num_threads=THREADS)
    return {"tokens": sum(map(len, rows))}


def in_tiktoken(path):
    import tiktoken
    from tiktoken_ext import openai_public

    with gzip.open(path) as lines:
        ranks = {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, lines)}
    with patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        model = tiktoken.Encoding(**openai_public.o200k_base())
    with timed():
        rows = model.encode_ordinary_batch(read_lines(MULTILINGUAL), num_threads=THREADS)
    return {"tokens": sum(map(len, rows))}


def study():
    paths = {f"{repository.partition('/')[2]}, {name}": from_hub(repository, name) for repository, name in FILES}
    homes, rows = {"json": in_tokenizers, "model": in_sentencepiece, "gz": in_tiktoken}, []
    for name, path in (paths | {"o200k_base": str(shared(O200K))}).items():
        home = homes[path.rpartition(".")[2]]
        library = home.__name__.removeprefix("in_")
        here, there = race([Side(name, ours, (path,)), Side(name, home, (path,), packages=(library,))], repeats=1)
        if here["figures"] != there["figures"]:
            raise SystemExit(f"{name} gives {here['figures']} here and {there['figures']} at home")
        seconds = here["seconds"], there["seconds"], there["seconds"] / here["seconds"]
        rows.append((name, library, *(f"{figure:.3g}" for figure in seconds)))
    columns = ["", "Home", "Ours (s)", "At home (s)", "Time ÷ ours"]
    return table(columns, rows)


JOBS = {
    "foreign-encode": Study(
        "Encode with published tokenisers, against their own libraries",
        "13 MB in 14 languages",
        study,
        packages=("tokenizers", "sentencepiece", "tiktoken"),
    )
}
