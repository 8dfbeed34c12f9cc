"""Subword features against spelling repair: python examples/typos.py TRAIN TEST

Both files have labelled texts. A share of the test words each get one slip. To a model of whole words those are
unknown; parts of them survive as subwords or character n-grams; or a speller can put them right first.
"""

import random
import re
import string
import sys

import workings as wk

SHARES = (0, 0.2, 0.6)


def with_typos(text, share, rng):
    def slip(match):
        word, at = match[0], rng.randrange(1, len(match[0]))
        changed = word[:at] + rng.choice(["", rng.choice(string.ascii_lowercase), word[at] * 2]) + word[at + 1 :]
        return changed if rng.random() < share else word

    return re.sub(r"[^\W\d]{4,}", slip, text)


def main(train, test):
    texts, labels = wk.read_labelled(train)
    new_texts, new_labels = wk.read_labelled(test)
    tests = [[with_typos(text, share, random.Random(text)) for text in new_texts] for share in SHARES]
    speller = wk.Speller.train(texts)

    def classifier(**features):
        return wk.Classifier.train(texts, labels, algorithm="logistic", order=1, **features)

    print(f"{'words with a slip':20}" + "".join(f"{share:>8.0%}" for share in SHARES))
    for name, model, repair in [
        ("words", classifier(), list),
        ("subwords", classifier(tokenizer=wk.Tokenizer.train(texts, vocab_size=2000)), list),
        ("character n-grams", classifier(char_ngrams=(2, 5)), list),
        ("words, repaired", classifier(), speller.correct),
    ]:
        print(f"{name:20}" + "".join(f"{model.evaluate(repair(noisy), new_labels).accuracy:>8.3f}" for noisy in tests))


if __name__ == "__main__":
    main(*sys.argv[1:])
