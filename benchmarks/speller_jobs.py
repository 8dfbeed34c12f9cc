import re
from collections import Counter
from importlib.resources import files

from harness import THREADS, WORK, Job, Side, shared, timed
from inputs import ENGLISH, ENGLISH_TEST, TOKENIZED, read_lines

WORD = re.compile(r"[\w']+")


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
    changed = word_errors(model.correct(clean), clean) / sum(len(WORD.findall(line)) for line in clean)
    return accuracy(answers, right) | {"% of clean en.test changed": 100 * changed}


def symspell(name):
    from symspellpy import SymSpell, Verbosity

    model, (wrong, right) = SymSpell(), zip(*pairs(name), strict=True)
    for word, count in Counter(TOKENIZED.read_text("utf-8").split()).items():
        if count >= 3 and word.isalpha():
            model.create_dictionary_entry(word, count)
    with timed():
        answers = [model.lookup(word, Verbosity.TOP, include_unknown=True)[0].term for word in wrong]
    return accuracy(answers, right)


def sentence_pairs():
    return [line.split("\t") for line in read_lines(shared("data/spelling/holbrook.tsv"))[1:]]


def word_errors(texts, right):
    from rapidfuzz.distance import Levenshtein

    pairs = zip(texts, right, strict=True)
    return sum(Levenshtein.distance(WORD.findall(a.lower()), WORD.findall(b.lower())) for a, b in pairs)


def in_running_text(correct):
    (wrong, right), news = zip(*sentence_pairs(), strict=True), read_lines(shared("data/parallel/test/en.txt"))
    with timed():
        answers, corrected_news = correct(wrong), correct(news)
    words = sum(len(WORD.findall(line)) for line in news)
    return {
        "errors removed": 1 - word_errors(answers, right) / word_errors(wrong, right),
        "changes in 1,000 words of news": 1000 * word_errors(corrected_news, news) / words,
    }


def ours_in_text():
    import workings as wk

    model = wk.load(WORK / "speller.wk")
    model.correct("helo there")
    return in_running_text(model.correct)


def symspell_in_text():
    """With its own English dictionary, on each word that is in lower case."""
    from symspellpy import SymSpell, Verbosity

    model = SymSpell()
    model.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def corrected(word):
        is_plain = word[0].isalpha() and word[0].islower()
        return model.lookup(word[0], Verbosity.TOP, include_unknown=True)[0].term if is_plain else word[0]

    return in_running_text(lambda texts: [WORD.sub(corrected, text) for text in texts])


JOBS = {
    f"spell-{name}": Job(
        f"Correct {name}.test, with the index built",
        [Side("workings", ours, (f"{name}.test",)), Side("symspellpy", symspell, (f"{name}.test",))],
        5 if name == "wikipedia" else 1,
        prepare,
    )
    for name in ("wikipedia", "norvig")
}
JOBS["spell-text"] = Job(
    "Correct children's sentences and edited news, with the index built",
    [Side("workings", ours_in_text), Side("symspellpy", symspell_in_text)],
    1,
    prepare,
)
