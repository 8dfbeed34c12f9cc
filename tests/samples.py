"""Generated text for tests."""

import random

from hypothesis import strategies as st

TOPICS = {
    "animals": ["cat", "dog", "horse", "sheep", "rabbit", "goose", "barks", "grazes", "fur", "paws"],
    "food": ["bread", "cheese", "soup", "café", "apple", "butter", "tastes", "baked", "salt", "well-done"],
    "weather": ["rain", "snow", "wind", "cloud", "storm", "frost", "blows", "falls", "cold", "grey"],
}
_GRAMMAR = ["the", "a", "of", "and", "in", "was"]


def prose(paragraphs=300, seed=0, rare_words=600):
    """Paragraphs of sentences that each keep to one topic, with a tail of rare words."""
    rng = random.Random(seed)

    def sentence(topic):
        words = []
        for _ in range(rng.randint(3, 9)):
            words += [rng.choice(_GRAMMAR), rng.choice(topic)]
            if rare_words and rng.random() < 0.3:
                words.append(
                    f"w{int(rare_words ** rng.random()) if rng.random() < 0.5 else rng.randrange(rare_words)}x"
                )
        return " ".join(words).capitalize() + "."

    topics = (rng.choice(list(TOPICS.values())) for _ in range(paragraphs))
    return [" ".join(sentence(topic) for _ in range(rng.randint(1, 6))) for topic in topics]


def labelled(count, seed=0):
    """Short texts and their topics. Many words are off the topic, so no model is always right."""
    rng, everything = random.Random(seed), [word for words in (_GRAMMAR, *TOPICS.values()) for word in words]
    labels = rng.choices(list(TOPICS), k=count)
    words = ([rng.choice(TOPICS[label] if rng.random() < 0.45 else everything) for _ in range(8)] for label in labels)
    return list(map(" ".join, words)), labels


def mixed_text(count, seed=0):
    """Strings that crowd together what scanners get wrong: spaces, apostrophes, cases, marks and any code point."""
    rng = random.Random(seed)
    parts = [*"   \n\r\t\x0b\x1c\x00\x85\xa0\u2003\u3000\u200b\u200d\ufeff\ufffd''’\"./-_!#▁", *"aAsStTdDmzZ0129"]
    parts += [
        "'ll",
        "'RE",
        "'ve",
        "ſ",
        "é",
        "e\u0301",
        "\u0301",
        "ǅ",
        "ʰ",
        "İ",
        "Σ",
        "ß",
        "ﬁ",
        "²",
        "٣",
        "中",
        "ก",
        "ำ",
        "ｶﾞ",
    ]
    parts += [
        "कि",
        "한",
        "\u1112\u1161",
        "👩",
        "\ufe0f",
        "🇫",
        "the",
        "Hello",
        "WORLD",
        "abcdefghijklmnopqrstuvw",
        "12345",
    ]

    def part():
        if rng.random() < 0.85:
            return rng.choice(parts)
        code = rng.randrange(rng.choice([0x800, 0x3400, 0x10000, 0x20000, 0x110000]))
        return " " if 0xD800 <= code < 0xE000 else chr(code)

    return ["".join(part() for _ in range(rng.randrange(14))) for _ in range(count)]


any_text = st.text(st.characters(exclude_categories=()), max_size=40)
