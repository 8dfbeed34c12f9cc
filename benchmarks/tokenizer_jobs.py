import os
import re
from pathlib import Path

from harness import THREADS, WORK, Race, Side, Study, shared, table, timed
from inputs import ENGLISH, ENGLISH_TEST, MULTILINGUAL, SAMPLE, WIKIPEDIA, from_hub, read_lines

# Version 1 of `tokenizers` encodes faster but cannot train, so it lives in an environment of its own.
TOKENIZERS_1 = os.environ.get("TOKENIZERS_1_PYTHON", "")
GPT2 = "openai-community/gpt2"


def compression(path):
    import tokenizers

    lines = read_lines(ENGLISH_TEST)
    tokens = sum(map(len, tokenizers.Tokenizer.from_file(str(path)).encode_batch(lines)))
    return {"Bytes per token": sum(len(line.encode()) for line in lines) / tokens}


def our_training(pretokenizer):
    import workings as wk

    wk.Tokenizer.train(SAMPLE)
    with timed():
        model = wk.Tokenizer.train(ENGLISH, vocab_size=32_000, pretokenizer=pretokenizer, threads=THREADS)
        model.save(WORK / "tokenizer.wk")
    return {"Bytes per token": model.evaluate(ENGLISH_TEST).bytes_per_token}


def gigabpe_training():
    import gigabpe

    with timed():
        gigabpe.train_tokenizer(
            [str(ENGLISH)], 32_000, str(WORK / "gigabpe.json"), pretokenizer="bytelevel", threads=THREADS
        )
    return compression(WORK / "gigabpe.json")


def our_encoding(path=ENGLISH):
    import workings as wk

    model = wk.load(from_hub(GPT2))
    model.encode(SAMPLE)
    with timed():
        batches = list(model.encode_corpus(path, threads=THREADS))
    return {"Tokens": sum(len(batch.values) for batch in batches)}


def gigatoken_encoding(path=ENGLISH):
    import awkward
    import gigatoken

    model = gigatoken.Tokenizer(from_hub(GPT2))
    with timed():
        ids = model.encode_files(gigatoken.TextFileSource([str(path)], separator=b"\n"))
    return {"Tokens": int(awkward.sum(awkward.num(ids)))}


def tokie_encoding():
    import tokie

    model = tokie.Tokenizer.from_json(from_hub(GPT2))
    with timed():
        ids, _ = model.encode_files([str(ENGLISH)], separator=b"\n")
    return {"Tokens": len(ids)}


def tokenizers_encoding():
    import tokenizers

    model = tokenizers.Tokenizer.from_file(from_hub(GPT2)).compile()
    with timed():
        encodings = model.encode_batch(read_lines(ENGLISH))
    return {"Tokens": sum(map(len, encodings))}


def our_calls():
    import workings as wk

    model = wk.load(from_hub(GPT2))
    return model.encode, model.decode


def tiktoken_calls():
    import json

    import tiktoken
    from tiktoken_ext.openai_public import r50k_pat_str

    # GPT-2 spells each byte as a character: a visible one as itself, and the others from U+0100 on.
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    moved = dict(enumerate(sorted(set(range(256)) - set(visible)), 0x100))
    ids = json.loads(Path(from_hub(GPT2)).read_bytes())["model"]["vocab"]
    ranks = {token.translate(moved).encode("latin-1"): id for token, id in ids.items()}
    model = tiktoken.Encoding("gpt2", pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={})
    return model.encode_ordinary, model.decode


def tokenizers_calls():
    import tokenizers

    model = tokenizers.Tokenizer.from_file(from_hub(GPT2))
    return lambda text: model.encode(text).ids, model.decode


def one_at_a_time(library, direction):
    """Each sentence comes once, so a cache helps only with the words that sentences share."""
    encode, decode = {"workings": our_calls, "tiktoken": tiktoken_calls, "tokenizers": tokenizers_calls}[library]()
    decode(encode(SAMPLE[0]))
    sentences = list(dict.fromkeys(re.split(r"(?<=[.?!]) |\n", ENGLISH_TEST.read_text("utf-8"))))
    call, inputs = (encode, sentences) if direction == "encode" else (decode, list(map(encode, sentences)))
    with timed():
        size = sum(map(len, map(call, inputs)))
    return {"Calls": len(inputs), "Tokens" if direction == "encode" else "Characters": size}


def one_call_race(direction):
    sides = [
        Side("workings", one_at_a_time, ("workings", direction), 1),
        Side("tiktoken", one_at_a_time, ("tiktoken", direction), 1, ("tiktoken",)),
        Side("tokenizers 0.23", one_at_a_time, ("tokenizers", direction), 1, ("tokenizers",)),
    ]
    title = f"{direction.capitalize()} one sentence at a time, with GPT-2's vocabulary"
    return Race(title, "the sentences of 1.9 MB of Wikipedia", sides, repeats=3)


def our_other_training(algorithm):
    import workings as wk

    wk.Tokenizer.train(SAMPLE, algorithm=algorithm)
    with timed():
        model = wk.Tokenizer.train(ENGLISH, algorithm=algorithm, vocab_size=32_000, threads=THREADS)
        model.save(WORK / "tokenizer.wk")
    return {"Bytes per token": model.evaluate(ENGLISH_TEST).bytes_per_token}


def sentencepiece_training():
    """With the options that make it lossless, as ours is, and that keep it from skipping long lines."""
    import sentencepiece

    lossless = {"byte_fallback": True, "normalization_rule_name": "identity", "remove_extra_whitespaces": False}
    options = {"vocab_size": 32_000, "num_threads": THREADS, "max_sentence_length": 1 << 20, **lossless}
    with timed():
        sentencepiece.SentencePieceTrainer.train(input=ENGLISH, model_prefix=WORK / "peer", **options)
    lines = read_lines(ENGLISH_TEST)
    tokens = sum(map(len, sentencepiece.SentencePieceProcessor(str(WORK / "peer.model")).encode(lines)))
    return {"Bytes per token": sum(len(line.encode()) for line in lines) / tokens}


def tokenizers_wordpiece_training():
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    model = Tokenizer(models.WordPiece())
    model.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    with timed():
        model.train([str(ENGLISH)], trainers.WordPieceTrainer(vocab_size=32_000, special_tokens=["[UNK]"]))
        model.save(str(WORK / "peer.json"))
    return compression(WORK / "peer.json")


def fairness_study():
    import workings as wk

    folder = shared("data/parallel")
    parity = {"algorithm": "parity-bpe", "parallel": folder / "dev"}
    variants = {
        "classical BPE": {},
        "rebalanced, `--weight equal`": {"weights": "equal"},
        "parity": parity,
        "hybrid, `--pooled-merges 8000`": parity | {"pooled_merges": 8000},
        "window, `--parity-window 100`": parity | {"parity_window": 100},
    }
    models = {name: wk.Tokenizer.train(folder / "train", vocab_size=16_000, **more) for name, more in variants.items()}
    languages = [path.name.partition(".")[0] for path in (folder / "train").iterdir()]
    result, rows = wk.fairness(models, folder / "test", languages=languages), []
    for name, costs in result.costs.items():
        tokens = sum(cost.tokens for cost in costs.values())
        rate = sum(cost.tokens * cost.bytes_per_token for cost in costs.values()) / tokens
        highest = max(cost.premium for cost in costs.values())
        figures = result.ginis[name], highest, rate, costs["en"].bytes_per_token
        rows.append((name, *(f"{figure:.3f}" for figure in figures)))
    columns = ["", "Gini", "Highest premium", "Bytes per token", "The same, English"]
    return table(columns, rows)


ENCODERS = [
    Side("workings", our_encoding),
    Side("gigatoken", gigatoken_encoding, packages=("gigatoken",)),
    Side("tokie", tokie_encoding, packages=("tokie",)),
    Side("tokenizers 1", tokenizers_encoding, packages=("tokenizers",), python=TOKENIZERS_1),
]

JOBS = {
    "bpe-train": Race(
        "Train BPE, 32,000 tokens",
        WIKIPEDIA,
        [
            Side("workings, `gpt2` pattern", our_training, ("gpt2",)),
            Side("workings, default pattern", our_training, ("marks",)),
            Side("gigabpe", gigabpe_training, packages=("gigabpe",)),
        ],
        repeats=3,
    ),
    "unigram-train": Race(
        "Train Unigram, 32,000 tokens",
        WIKIPEDIA,
        [
            Side("workings", our_other_training, ("unigram",)),
            Side("sentencepiece, set to be lossless", sentencepiece_training, packages=("sentencepiece",)),
        ],
    ),
    "wordpiece-train": Race(
        "Train WordPiece, 32,000 tokens",
        WIKIPEDIA,
        [
            Side("workings", our_other_training, ("wordpiece",)),
            Side("tokenizers 0.23", tokenizers_wordpiece_training, packages=("tokenizers",)),
        ],
    ),
    "bpe-encode": Race(
        "Encode with GPT-2's vocabulary", WIKIPEDIA, [side for side in ENCODERS if side.python], repeats=5
    ),
    "bpe-encode-multilingual": Race(
        "Encode other scripts with GPT-2's vocabulary",
        "13 MB in 14 languages",
        [
            Side("workings", our_encoding, (str(MULTILINGUAL),)),
            Side("gigatoken", gigatoken_encoding, (str(MULTILINGUAL),), packages=("gigatoken",)),
        ],
        repeats=5,
    ),
    "encode-one": one_call_race("encode"),
    "decode-one": one_call_race("decode"),
    "fairness": Study("Fairness of 16,000 tokens", "text in 14 languages; judged on parallel news", fairness_study),
}
