import re
from collections import Counter
from importlib.resources import files

from harness import THREADS, WORK, Race, Side, once, shared, timed
from inputs import ENGLISH, ENGLISH_TEST, TOKENIZED, read_lines

WORD = re.compile(r"[\w']+")


def pairs(name):
    return [line.lower().split("\t") for line in read_lines(shared(f"data/spelling/{name}.tsv"))]


@once
def prepare():
    import workings as wk

    wk.Speller.train(ENGLISH, errors=pairs("wikipedia.train") + pairs("norvig.train")).save(WORK / "speller.wk")


def accuracy(answers, right):
    return {"Accuracy": sum(a == b for a, b in zip(answers, right, strict=True)) / len(right)}


def ours(name):
    import workings as wk

    model, (wrong, right) = wk.load(WORK / "speller.wk"), zip(*pairs(name), strict=True)
    model.correct_words(["helo"])
    with timed():
        answers = model.correct_words(wrong, threads=THREADS)
    return accuracy(answers, right)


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
        "Errors removed": 1 - word_errors(answers, right) / word_errors(wrong, right),
        "Changes in 1,000 words of news": 1000 * word_errors(corrected_news, news) / words,
    }


def ours_in_text():
    import workings as wk

    model = wk.load(WORK / "speller.wk")
    model.correct("helo there")
    figures = in_running_text(model.correct)
    clean = read_lines(ENGLISH_TEST)
    changed = word_errors(model.correct(clean), clean) / sum(len(WORD.findall(line)) for line in clean)
    return figures | {"Changes in 1,000 words of Wikipedia": 1000 * changed}


def symspell_in_text():
    """With its own English dictionary, on each word that is in lower case."""
    from symspellpy import SymSpell, Verbosity

    model = SymSpell()
    model.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def corrected(word):
        is_plain = word[0].isalpha() and word[0].islower()
        return model.lookup(word[0], Verbosity.TOP, include_unknown=True)[0].term if is_plain else word[0]

    return in_running_text(lambda texts: [WORD.sub(corrected, text) for text in texts])


def against_symspell(title, data, our_function, its_function, *arguments):
    peer = Side("symspellpy", its_function, arguments, threads=1, packages=("symspellpy",))
    return Race(title, data, [Side("workings", our_function, arguments, threads=1), peer], setup=prepare)


JOBS = {
    "spell-wikipedia": against_symspell(
        "Correct words", "823 misspellings from Wikipedia's list", ours, symspell, "wikipedia.test"
    ),
    "spell-norvig": against_symspell(
        "Correct words", "7,443 misspellings from Norvig's list", ours, symspell, "norvig.test"
    ),
    "spell-text": against_symspell(
        "Correct sentences", "662 lines by children, and 990 of edited news", ours_in_text, symspell_in_text
    ),
}
