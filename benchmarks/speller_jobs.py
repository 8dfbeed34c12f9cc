from collections import Counter

from harness import THREADS, WORK, Job, Side, shared, timed
from inputs import ENGLISH, ENGLISH_TEST, TOKENIZED, read_lines


def pairs(name):
    return [line.lower().split("\t") for line in read_lines(shared(f"data/spelling/{name}.tsv"))]


def prepare():
    import workings as wk

    wk.Speller.train(ENGLISH, errors=pairs("wikipedia.train") + pairs("norvig.train")).save(WORK / "speller.wk")


def accuracy(answers, right):
    return {"accuracy": sum(a == b for a, b in zip(answers, right, strict=True)) / len(right)}


def ours(name):
    import workings as wk

    model, (wrong, right) = wk.load(WORK / "speller.wk"), zip(*pairs(name), strict=True)
    model.correct_words(["helo"])
    with timed():
        answers = model.correct_words(wrong, threads=THREADS)
    clean = read_lines(ENGLISH_TEST)
    words = zip(" ".join(clean).split(), " ".join(model.correct(clean)).split(), strict=True)
    changed = Counter(before != after for before, after in words)
    return accuracy(answers, right) | {"% of clean en.test changed": 100 * changed[True] / changed.total()}


def symspell(name):
    from symspellpy import SymSpell, Verbosity

    model, (wrong, right) = SymSpell(), zip(*pairs(name), strict=True)
    for word, count in Counter(TOKENIZED.read_text("utf-8").split()).items():
        if count >= 3 and word.isalpha():
            model.create_dictionary_entry(word, count)
    with timed():
        answers = [model.lookup(word, Verbosity.TOP, include_unknown=True)[0].term for word in wrong]
    return accuracy(answers, right)


JOBS = {
    f"spell-{name}": Job(
        f"Correct {name}.test, with the index built",
        [Side("workings", ours, (f"{name}.test",)), Side("symspellpy", symspell, (f"{name}.test",))],
        5 if name == "wikipedia" else 1,
        prepare,
    )
    for name in ("wikipedia", "norvig")
}
