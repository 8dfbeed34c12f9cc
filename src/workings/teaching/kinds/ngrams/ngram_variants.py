"""New corpora and new tables of counts, with the words and the n-grams of a teacher's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

Gram = tuple[str, ...]

_MOST_TRIES, _WALKS, _LONGEST_WALK = 100, 4, 40


def grams_in(words: Sequence[str], order: int) -> Iterator[Gram]:
    return (tuple(words[start : start + order]) for start in range(len(words) - order + 1))


def varied_corpus(corpus: Sequence[str], asked: Sequence[Gram], random: Random) -> list[str]:
    """As many sentences, of the same words, in which each `asked` n-gram is seen only if it was.

    One sentence's start is joined to another's end. Where that would always lose a word, words change places.
    """
    sentences = [sentence.split() for sentence in corpus]

    def spliced(sentence: list[str]) -> list[str]:
        other = random.choice(sentences)
        cut = random.randint(0, min(len(sentence), len(other)))
        return [*sentence[:cut], *other[cut:]]

    def traits(sentences: list[list[str]]) -> tuple[set[str], list[bool]]:
        padded = [["<s>", *sentence, "</s>"] for sentence in sentences]
        seen = [any(gram in grams_in(sentence, len(gram)) for sentence in padded) for gram in asked]
        return {word for sentence in sentences for word in sentence}, seen

    def shuffled(sentence: list[str]) -> list[str]:
        return random.sample(sentence, len(sentence))

    wanted = traits(sentences)
    for change in (spliced, shuffled):
        for _ in range(_MOST_TRIES):
            changed = [change(sentence) if random.random() < 0.5 else sentence for sentence in sentences]
            if sorted(changed) != sorted(sentences) and traits(changed) == wanted:
                return list(map(" ".join, changed))
    return list(map(" ".join, map(shuffled, sentences)))


def varied_counts(counts: Mapping[Gram, int], random: Random) -> dict[Gram, int]:
    """Those of a corpus with some more text, so that they still fit together. A count of 0 stays 0."""
    seen = [gram for gram, count in counts.items() if gram and count]
    parts = {part for gram in seen for order in range(1, len(gram)) for part in grams_in(gram, order)}
    longest, varied = [gram for gram in seen if gram not in parts], dict(counts)
    for seed in random.choices(longest, k=_WALKS) if longest else ():
        text = _walk_through(seed, longest, random)
        times = random.randint(1, max(2, counts[seed] // 4))
        for order in {len(gram) for gram in seen}:
            for gram in grams_in(text, order):
                if counts.get(gram):
                    varied[gram] += times
        if () in varied:
            varied[()] += times * sum(word != "<s>" for word in text)
    return varied


def _walk_through(seed: Gram, grams: Sequence[Gram], random: Random) -> Gram:
    """A text that has the seed, and goes on to both sides for as long as one of the n-grams overlaps its end."""
    overlap = len(seed) - 1
    fitting = [gram for gram in grams if len(gram) == len(seed) and overlap]

    def extended(text: Gram, longer: Callable[[Gram], list[Gram]]) -> Gram:
        for _ in range(_LONGEST_WALK):
            if not (options := longer(text)):
                break
            text = random.choice(options)
        return text

    text = extended(seed, lambda text: [(*text, gram[-1]) for gram in fitting if gram[:-1] == text[-overlap:]])
    return extended(text, lambda text: [(gram[0], *text) for gram in fitting if gram[1:] == text[:overlap]])
