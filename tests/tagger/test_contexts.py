"""The lemmatiser's compiled counts, against dictionaries of strings."""

import math
from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest

from workings.tagger.contexts import ContextTrie, Path, Paths, Tally, WittenBell, letters_of, probability_along
from workings.tagger.edit_scripts import Edit, Script
from workings.tagger.ending_votes import EndingVotes
from workings.tagger.lemma_evidence import Entry
from workings.tagger.lemma_ranking import LemmaRanker
from workings.tagger.lemmatizer import Lemmatizer

LETTERS = "abé\0😀"


def some_words(random, count):
    return ["".join(random.choices(LETTERS, k=random.randrange(9))) for _ in range(count)]


def endings(word, longest):
    return [word[len(word) - length :] for length in range(min(longest, len(word)) + 1)]


def corrected(probability, outcome, contexts):
    for counts in filter(None, contexts):
        probability = (counts[outcome] + 2 * len(counts) * probability) / (counts.total() + 2 * len(counts))
    return probability


@pytest.mark.parametrize("examples", [0, 5, 400])
def test_witten_bell_corrects_by_each_longer_ending(examples):
    random = Random(examples)
    words = some_words(random, examples + 100)
    roots, outcomes = (np.array(random.choices(range(3), k=len(words))) for _ in range(2))
    seen = defaultdict(Counter)
    for word, root, outcome in zip(words[:examples], roots, outcomes, strict=False):
        for ending in endings(word, 4):
            seen[root, ending][outcome] += 1
    expected = [
        corrected(0.01, outcome, (seen[root, ending] for ending in endings(word, 4)))
        for word, root, outcome in zip(words, roots, outcomes, strict=True)
    ]

    learned = Paths.of_endings(letters_of(words[:examples]), roots[:examples])
    trie = ContextTrie(learned, roots=3, longest=4)
    model = WittenBell.of(trie, Tally.of(trie.find(learned), outcomes), doubt=2)
    for word, root, outcome, probability in zip(words, roots.tolist(), outcomes.tolist(), expected, strict=True):
        path = Path(letters_of([word]).values, root, len(word) - 1, len(word), -1)
        assert probability_along(model, path, outcome, 0.01) == probability


@pytest.mark.parametrize("examples", [0, 5, 600])
def test_the_ten_commonest_scripts_of_each_ending_vote_from_the_longest_down(examples):
    random = Random(examples)
    words = some_words(random, examples + 100)
    groups = np.array([(random.randrange(2), 2) for _ in words])
    kinds = [Script(name, Edit(), Edit(old, "x")) for name in ("lower", "keep") for old in ["", *LETTERS, "ab", "éa"]]
    scripts, seen = random.choices(kinds, k=examples), defaultdict(Counter)
    for word, own, script in zip(words, groups, scripts, strict=False):
        for ending in endings(word, 6):
            for group in own:
                seen[group, ending][script] += 1

    voters = EndingVotes(words[:examples], groups[:examples], scripts, group_count=3)
    for word, own, votes in zip(words, groups, voters.votes(words, groups), strict=True):
        scores, shared, weight = Counter(), {}, 1.0
        for ending, group in ((ending, group) for ending in reversed(endings(word, 6)) for group in own):
            if weight > 1e-3 and (common := seen[group, ending].most_common(10)):
                total = sum(count + 4 for _, count in common)
                for script, count in common:
                    scores[script] += weight * count / total
                    shared.setdefault(script, len(ending))
                weight *= 4 * len(common) / total
        fitting = [script for script in scores if script.respelling == "keep" or word.endswith(script.end.old)]
        expected = [(script, scores[script], shared[script]) for script in fitting]
        assert [(voters.scripts[number], *rest) for number, *rest in votes] == expected


def letters_in_context(lemma, kind):
    text = f"\n{lemma.lower()}\n"
    for at, letter in enumerate(text[:-1]):
        following = [text[at + 1 : at + 1 + n] for n in range(min(5, len(text) - at))]
        yield letter, [*following[:3], *((kind, letters) for letters in following[1:])]


def test_candidates_are_ranked_by_their_inflection_and_their_spelling():
    random, ends = Random(0), [Edit(), Edit("s"), Edit("en", "a")]
    known = [Entry(f"{lemma}{n}", n % 2, lemma) for n, lemma in enumerate(some_words(random, 300))]
    examples = {entry: Script("keep", Edit(), random.choice(ends)) for entry in known}
    edits, letters = defaultdict(Counter), defaultdict(Counter)
    for entry, script in examples.items():
        for ending in endings(entry.lemma, 4):
            edits[entry.tag, ending][script.end] += 1
    for lemma, kind in {(entry.lemma, entry.tag) for entry in known}:
        for letter, contexts in letters_in_context(lemma, kind):
            for context in contexts:
                letters[context][letter] += 1

    lemmas = [[*some_words(random, 3), "Éb"] for _ in range(40)]
    rivals = [{lemma: (random.random() ** 6, random.choice(ends)) for lemma in own} for own in lemmas]
    ranking = LemmaRanker(examples, np.array([0, 1])).rank(rivals, [n % 2 for n in range(40)])
    rows = zip(ranking.inflections, ranking.spellings, ranking.scores, strict=True)
    for n, (candidates, best) in enumerate(zip(rivals, ranking.best, strict=True)):
        scores = {}
        for lemma, (_, end) in candidates.items():
            inflection, spelling, scores[lemma] = next(rows)
            assert inflection == corrected(0.001, end, (edits[n % 2, ending] for ending in endings(lemma.lower(), 4)))
            steps = letters_in_context(lemma, n % 2)
            expected = sum(math.log(corrected(0.02, letter, map(letters.get, own))) for letter, own in steps)
            assert spelling in (-math.inf, pytest.approx(expected))
        assert best == max(scores, key=scores.get)
    assert 40 < np.isfinite(ranking.spellings).sum() < len(ranking.lemmas)


def test_a_lemma_is_the_same_alone_in_a_batch_and_once_it_is_forgotten(monkeypatch):
    random = Random(0)
    stems = ["".join(random.choices("abσıİk", k=5)) for _ in range(400)]
    forms = [stem + random.choice(["", "s", "es", "en"]) for stem in stems]
    entries = [Entry(form, n % 2, stem) for n, (form, stem) in enumerate(zip(forms[:300], stems, strict=False))]
    forms += ["", "\n", "\ud800s", "ΑΣ", "a" * 70 + "s", *map(str.title, forms[-30:])]
    tags = [n % 2 for n in range(len(forms))]
    together = Lemmatizer(entries, [], [("NOUN",), ("VERB",)]).lemmas(forms, tags)
    assert sum(lemma == stem for lemma, stem in zip(together[300:], stems[300:], strict=False)) > 80

    monkeypatch.setattr("workings.tagger.lemmatizer._MOST_REMEMBERED", 20)
    alone = Lemmatizer(entries, [], [("NOUN",), ("VERB",)])
    assert [alone.lemmas([form], [tag])[0] for form, tag in zip(forms, tags, strict=True)] == together
    assert alone.lemmas(forms, tags) == together
