"""Picking in-domain text from a mixed corpus: python examples/pick_in_domain.py IN_DOMAIN MIXED

A tenth of MIXED is picked at random, by perplexity, and by cross-entropy difference (Moore and Lewis, 2010). Each pick
is judged by the model that it trains, on in-domain text that had no part in the picking. Low perplexity favours short,
plain lines, so the picks are cut to the same size.
"""

import json
import random
import sys

import workings as wk


def first_bytes(lines, size):
    for line in lines:
        if size <= 0:
            break
        size -= len(line.encode())
        yield line


def ranked(model, lines, **options):
    blocks = []
    model.filter(lines, blocks.append, field="score", **options)
    records = map(json.loads, b"".join(blocks).splitlines())
    return [record["text"] for record in sorted(records, key=lambda record: record["score"])]


def main(in_domain, mixed):
    domain, pool = ([line for line in wk.Corpus(name) if line.strip()] for name in (in_domain, mixed))
    sample, judge = domain[: len(domain) // 2], domain[len(domain) // 2 :]
    random.Random(0).shuffle(pool)
    tokenizer = wk.Tokenizer.train(pool)

    def train(lines):
        return wk.NgramModel.train(lines, tokenizer=tokenizer, order=3)

    # The general model is as small as the in-domain one, and the lines that it has seen leave the pool.
    seen = list(first_bytes(pool[: len(pool) // 2], len("".join(sample).encode())))
    inside, general, pool = train(sample), train(seen), pool[len(seen) :]
    picks = {"random": pool, "perplexity": ranked(inside, pool), "difference": ranked(inside, pool, against=general)}
    for name, lines in picks.items():
        pick = first_bytes(lines, len("".join(pool).encode()) // 10)
        print(f"{name:>12}: {train(pick).evaluate(judge).bits_per_byte:.3f} bits per byte")


if __name__ == "__main__":
    main(*sys.argv[1:])
