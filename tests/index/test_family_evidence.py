"""The lines that tokenisers, spellers, vectors, classifiers and taggers give as evidence, against plain recounts."""

import random
import re
from collections import Counter

import pytest

import workings as wk
from workings.classifier import training_rows
from workings.explain.steps import Note, Occurrences, flattened
from workings.explain.working import FORMATS

PROSE = [
    "The cat drinks warm milk, and the other cat sleeps.",
    "He thanked her. Then she bathed the dog here.",
    "The Dog drinks cold water.",
    "A piece of the cake was there.",
    "They made peace with the thin hen.",
    "We fed the hungry cat (twice).",
    "I fed the hungry dog at the café.",
] * 3
FILLER = [f"The w{number} is in the list of the words." for number in range(600)]


@pytest.fixture(scope="module", params=["words", "whitespace", "subwords"])
def index_of(request):
    def index_of(data):
        units = wk.Tokenizer.train(PROSE, vocab_size=280) if request.param == "subwords" else request.param
        return wk.Index.train(data, tokenizer=units)

    return index_of


def evidence_in(working):
    working.check()
    assert all(working.render(format) for format in FORMATS.values())
    assert not is_of_other_text(working)
    return [step for step in flattened(working.steps) if isinstance(step, Occurrences)]


def is_of_other_text(working):
    return any(isinstance(step, Note) and step.text.count("index") for step in flattened(working.steps))


def in_its_line(excerpt, lines):
    """The whole line, and where the match lies in it."""
    line = lines[int(excerpt.where.removeprefix("text ")) - 1]
    start = line.index(excerpt.text) + len(excerpt.left)
    return line, start, start + len(excerpt.match)


def marks(excerpt):
    return [excerpt.text[start:end] for start, end in excerpt.marked]


def test_a_merge_is_shown_only_where_it_is_made(index_of):
    lines = ["the the the the the then other", "the thin thaw", "she sheds", "he her hen"]
    tokenizer = wk.Tokenizer.train(lines, vocab_size=259)
    index = index_of(lines)
    for number, step in enumerate(evidence_in(tokenizer.replay(lines, steps=3, evidence=index)), 1):
        so_far = wk.Tokenizer.train(lines, vocab_size=256 + number)
        for excerpt in step.lines:
            line, start, end = in_its_line(excerpt, lines)
            assert (255 + number, start, end) in [(token.id, token.start, token.end) for token in so_far.locate(line)]
    assert number == 3


def test_letters_that_an_earlier_merge_takes_are_no_evidence(index_of):
    lines = ["ab"] * 9 + ["abc"] * 2 + ["bc"] * 4
    [step] = evidence_in(wk.Tokenizer.train(lines, vocab_size=258).explain("bc", evidence=index_of(lines)))
    assert "b + c" in step.caption
    assert [excerpt.text for excerpt in step.lines] == ["bc"] * 3


@pytest.mark.parametrize("algorithm", ["wordpiece", "unigram"])
def test_a_token_is_shown_where_the_tokeniser_cuts_it_out(algorithm, index_of):
    tokenizer, index = wk.Tokenizer.train(PROSE, algorithm=algorithm, vocab_size=310), index_of(PROSE)
    steps = evidence_in(tokenizer.explain("hungry cat thanked", evidence=index))
    assert len(steps) >= 3
    for step in steps:
        for excerpt in step.lines:
            line, start, end = in_its_line(excerpt, PROSE)
            there = [token.text for token in tokenizer.locate(line) if (token.start, token.end) == (start, end)]
            assert any(f"{token.replace(' ', '␣')} is a token" in step.caption for token in there), step.caption
    assert evidence_in(tokenizer.replay(PROSE, steps=2, evidence=index))


def test_a_candidate_is_shown_between_the_same_neighbours_or_else_alone(index_of):
    speller, index = wk.Speller.train(PROSE), index_of(PROSE)
    piece, *_ = evidence_in(speller.explain("a peice of the cake", evidence=index))
    assert [(line.match, marks(line)) for line in piece.lines] == [("piece", ["A", "of"])]
    alone, *_ = evidence_in(speller.explain("cold hungyr milk", evidence=index))
    assert "none has it" in alone.caption
    assert [(line.match, marks(line)) for line in alone.lines] == [("hungry", [])] * 2


@pytest.fixture(scope="module")
def vectors():
    return wk.Vectors.train(PROSE[:7] + FILLER, algorithm="ppmi", min_count=1, window=2)


def test_neighbours_share_telling_contexts(vectors, index_of):
    steps = evidence_in(vectors.explain("cat", "dog", evidence=index_of(PROSE[:7] + FILLER)))
    shared = set()
    for step in steps:
        cat, dog = step.lines
        assert (cat.match.lower(), dog.match.lower()) == ("cat", "dog")
        assert [word.lower() for word in marks(cat)] == [word.lower() for word in marks(dog)] != ["the"]
        shared |= set(marks(cat))
    assert {"drinks", "hungry"} <= shared


def test_a_cell_has_just_the_lines_within_the_window(vectors, index_of):
    index = index_of(PROSE[:7] + FILLER)
    [step] = evidence_in(vectors.explain("drinks", "milk", show="ppmi", evidence=index))
    assert [(line.where, line.match, marks(line)) for line in step.lines] == [("text 1", "drinks", ["milk"])]
    assert not evidence_in(vectors.explain("cat", "milk", show="ppmi", evidence=index))
    assert evidence_in(vectors.explain("cat", show="contexts", evidence=index))
    with pytest.raises(wk.UsageError, match="lookup"):
        vectors.explain("cat", show="lookup", evidence=index)


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    rng, rows = random.Random(0), []
    for _ in range(200):
        label = rng.choice(["good", "bad"])
        own = ["Fine", "not dull", "finer"] if label == "good" else ["DULL", "not fine", "(dull)"]
        rows.append((label, " ".join([*rng.choices(["it", "is", "so", "refined"], k=3), rng.choice(own), "."])))
    path = tmp_path_factory.mktemp("rows") / "train.tsv"
    path.write_text("label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in rows))
    return path, rows


@pytest.mark.parametrize("read_whole", [0, 10_000])
@pytest.mark.parametrize(
    "options", [{"algorithm": "naive-bayes"}, {"algorithm": "svm", "order": 2}, {"order": 0, "char_ngrams": (3, 4)}]
)
def test_rows_with_a_feature_are_counted_by_label(options, read_whole, rows, index_of, monkeypatch):
    monkeypatch.setattr(training_rows, "_READ_WHOLE", read_whole)
    path, rows = rows
    steps = evidence_in(wk.Classifier.train(path, **options).explain("so not fine", evidence=index_of(path)))
    assert steps
    for step in steps:
        name = re.search("“(.*)”", step.caption)[1]
        letters = name[1:-1] if name.startswith("[") else f" {name} "
        spaced = [" ".join(["<s>", *re.findall(r"\w+|\S", text.lower()), "</s>"]).center(99) for _, text in rows]
        if name.startswith("["):
            spaced = [text.strip()[4:-4] for text in spaced]
        holders = {number + 2: label for number, (label, _) in enumerate(rows) if letters in spaced[number]}
        assert step.count == len(holders)
        assert all(f"{label} {count}" in step.caption for label, count in Counter(holders.values()).items())
        for line in step.lines:
            assert holders[int(line.where.rpartition(":")[2])] == line.label
            assert letters.replace("<s>", "").replace("</s>", "").strip() in line.match.lower()


def test_a_row_counts_for_each_of_its_labels(tmp_path):
    path = tmp_path / "train.csv"
    path.write_text(
        "text,label\n" + "".join(f"dear soup {n},food;price\nhot soup {n},food\ndear {n},price\n" for n in range(9))
    )
    classifier = wk.Classifier.train(path, multi_label=True, algorithm="naive-bayes")
    [step] = evidence_in(classifier.explain("soup", label="food", evidence=wk.Index.train(path)))
    assert (step.count, step.caption) == (18, "Rows with “soup” (food 18, price 9)")


def test_folders_of_classes_are_the_same_text_until_a_file_changes(tmp_path):
    for number, word in enumerate(["soup", "rain"] * 3):
        (tmp_path / word).mkdir(exist_ok=True)
        (tmp_path / word / f"{number}.txt").write_text(f"Text {number}.\n\nMore {word}.\n")
    classifier = wk.Classifier.train(tmp_path, algorithm="naive-bayes")
    [step] = evidence_in(classifier.explain("soup", evidence=wk.Index.train(tmp_path)))
    assert step.caption == "Rows with “soup” (soup 3, rain 0)"
    (tmp_path / "soup" / "0.txt").write_text("Other\nsoup.\n")
    assert is_of_other_text(classifier.explain("soup", evidence=wk.Index.train(tmp_path)))


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    rng, sentences = random.Random(0), []
    for _ in range(150):
        noun, verb = rng.choices(["fish", "walk", "Run", "cooking"], k=2)
        opening = rng.choice([[("the", "DET"), (noun, "NOUN")], [("they", "PRON")], [(noun, "NOUN")]])
        sentences.append([*opening, (verb, rng.choice(["VERB", "VERB", "NOUN"])), (".", "PUNCT")])
    sentences += [[("singing", "VERB")], [("ceiling", "NOUN")], [("Peking", "PROPN")]]
    path = tmp_path_factory.mktemp("treebank") / "train.conllu"
    row = "{0}\t{1}\t_\t{2}\t_\t_\t{3}\t{4}\t_\t_\n".format
    path.write_text(
        "".join(
            "".join(row(n, *word, n - 1, "dep" if n > 1 else "root") for n, word in enumerate(sentence, 1)) + "\n"
            for sentence in sentences
        )
    )
    return path, sentences


def assert_has_tags(step, tags, path):
    assert step.count == len(tags)
    assert all(f"{tag} {count}" in step.caption for tag, count in Counter(tags).items())
    for line in step.lines:
        sentence = path.read_text().splitlines()[int(line.where.rpartition(":")[2]) - 1 :]
        assert any(f"\t{line.match}\t_\t{line.label}\t" in row for row in sentence[: sentence.index("")])


@pytest.mark.parametrize("family", [wk.Tagger, wk.Parser])
def test_words_with_a_perceptrons_feature_are_counted_by_tag(family, treebank):
    path, sentences = treebank
    model, index = family.train(path, epochs=2), wk.Index.train(path)
    attributes = getattr(model, "tagger", model).labeller.word_attributes
    described = [attributes.describe([word for word, _ in sentence]) for sentence in sentences]
    steps = [
        s for text in ("the fish walk .", "Run cooking .") for s in evidence_in(model.explain(text, evidence=index))
    ]
    assert any("[" in step.caption for step in steps), "no feature of a neighbour is among them"
    for step in steps:
        template, seen = re.search("whose (.*) is “(.*)”", step.caption).groups()
        parts = [(name, int(offset or 0)) for name, offset in re.findall(r"(\w+)(?:\[(-?\d)\])?", template)]
        tags = [
            tag
            for sentence, own in zip(sentences, described, strict=True)
            for t, (_, tag) in enumerate(sentence)
            if seen == " · ".join(dict(enumerate(own[name])).get(t + offset) or "–" for name, offset in parts)
        ]
        assert_has_tags(step, tags, path)


def test_an_hmm_shows_a_known_words_uses_and_a_new_ones_ending(treebank):
    path, sentences = treebank
    tagger = wk.Tagger.train(path, algorithm="hmm")
    known, new = evidence_in(tagger.explain("fish zorping", evidence=wk.Index.train(path)))
    assert_has_tags(known, [tag for sentence in sentences for word, tag in sentence if word == "fish"], path)
    assert_has_tags(new, ["VERB", "NOUN"], path)  # “cooking” is not rare, and “Peking” has a capital
    with pytest.raises(wk.UsageError, match="CoNLL-U"):
        tagger.explain("fish", evidence=wk.Index.train(PROSE))


def test_each_family_names_an_index_of_other_text(vectors, rows, treebank, tmp_path):
    other, changed = wk.Index.train(PROSE[1:]), tmp_path / "changed.conllu"
    changed.write_text(treebank[0].read_text().replace("Peking", "Paris"))
    workings = [
        wk.Tokenizer.train(PROSE, vocab_size=280).explain("cat", evidence=other),
        wk.Speller.train(PROSE).explain("a peice", evidence=other),
        vectors.explain("cat", "dog", evidence=other),
        wk.Classifier.train(rows[0], algorithm="naive-bayes").explain("fine", evidence=other),
        wk.Tagger.train(treebank[0], algorithm="hmm").explain("fish", evidence=wk.Index.train(changed)),
    ]
    assert all("is of other text" in working.render() for working in workings)


def test_the_commands_take_an_index(run, rows, treebank, vectors, tmp_path):
    models = {
        "tokenizer": (wk.Tokenizer.train(PROSE, vocab_size=280), PROSE, "the cat"),
        "speller": (wk.Speller.train(PROSE), PROSE, "a peice"),
        "vectors": (vectors, PROSE, "cat dog"),
        "classifier": (wk.Classifier.train(rows[0], algorithm="naive-bayes"), rows[0], "fine"),
        "tagger": (wk.Tagger.train(treebank[0], algorithm="hmm"), treebank[0], "fish"),
    }
    for kind, (model, data, text) in models.items():
        model.save(tmp_path / f"{kind}.wk")
        wk.Index.train(data).save(tmp_path / "index.wk")
        outcome = run(kind, "explain", f"{kind}.wk", text, "--evidence", "index.wk", "--json")
        assert '"type": "occurrences"' in outcome.out, kind
