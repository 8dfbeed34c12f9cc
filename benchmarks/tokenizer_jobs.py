import os

from harness import THREADS, WORK, Job, Side, timed
from inputs import ENGLISH, ENGLISH_TEST, SAMPLE, from_hub, read_lines

# Version 1 of `tokenizers` encodes faster but cannot train, so it lives in an environment of its own.
TOKENIZERS_1 = os.environ.get("TOKENIZERS_1_PYTHON")
GPT2 = "openai-community/gpt2"


def compression(path):
    import tokenizers

    lines = read_lines(ENGLISH_TEST)
    tokens = sum(map(len, tokenizers.Tokenizer.from_file(str(path)).encode_batch(lines)))
    return {"bytes per token": sum(len(line.encode()) for line in lines) / tokens}


def our_training(pretokenizer):
    import workings as wk

    wk.Tokenizer.train(SAMPLE)
    with timed():
        model = wk.Tokenizer.train(ENGLISH, vocab_size=32_000, pretokenizer=pretokenizer, threads=THREADS)
        model.save(WORK / "ours.wk")
    return {"bytes per token": model.evaluate(ENGLISH_TEST).bytes_per_token}


def gigabpe_training():
    import gigabpe

    with timed():
        gigabpe.train_tokenizer(
            [str(ENGLISH)], 32_000, str(WORK / "gigabpe.json"), pretokenizer="bytelevel", threads=THREADS
        )
    return compression(WORK / "gigabpe.json")


def our_encoding():
    import workings as wk

    wk.load(from_hub(GPT2)).encode(SAMPLE)
    model = wk.load(from_hub(GPT2))
    with timed():
        batches = list(model.encode_corpus(ENGLISH, threads=THREADS))
    return {"tokens": sum(len(batch.values) for batch in batches)}


def gigatoken_encoding():
    import awkward
    import gigatoken

    model = gigatoken.Tokenizer(from_hub(GPT2))
    with timed():
        ids = model.encode_files(gigatoken.TextFileSource([str(ENGLISH)], separator=b"\n"))
    return {"tokens": int(awkward.sum(awkward.num(ids)))}


def tokie_encoding():
    import tokie

    model = tokie.Tokenizer.from_json(from_hub(GPT2))
    with timed():
        ids, _ = model.encode_files([str(ENGLISH)], separator=b"\n")
    return {"tokens": len(ids)}


def tokenizers_encoding():
    import tokenizers

    model = tokenizers.Tokenizer.from_file(from_hub(GPT2)).compile()
    with timed():
        encodings = model.encode_batch(read_lines(ENGLISH))
    return {"tokens": sum(map(len, encodings))}


JOBS = {
    "bpe-train": Job(
        "Train BPE, 32,000 tokens",
        [
            Side("workings, `gpt2` pattern", our_training, ("gpt2",)),
            Side("workings, default pattern", our_training, ("marks",)),
            Side("gigabpe", gigabpe_training),
        ],
    ),
    "bpe-encode": Job(
        "Encode with GPT-2's vocabulary, from the file to ids in memory, caches empty",
        [
            Side("workings", our_encoding),
            Side("gigatoken", gigatoken_encoding),
            Side("tokie", tokie_encoding),
            *[Side("tokenizers 1", tokenizers_encoding, python=TOKENIZERS_1)] * bool(TOKENIZERS_1),
        ],
        repeats=7,
    ),
}
