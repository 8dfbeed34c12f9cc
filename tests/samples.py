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


_NOUNS, _VERBS = ["cat", "dog", "horse", "soup", "storm", "park", "fish", "café"], ["watch", "like", "fish", "paint"]


def treebank(count=150, seed=0):
    """CoNLL-U with an ambiguous word, an abbreviation, a contraction, and an arc that crosses another."""
    rng, blocks = random.Random(seed), []
    for number in range(count):
        rows = []  # form, lemma, upos, feats, the head's name, label, its own name

        def noun(head, label, name, determiner="the", rows=rows):
            lemma, is_plural = rng.choice(_NOUNS), rng.random() < 0.4
            rows.append([determiner, determiner, "DET", "_", name, "det", ""])
            rows.extend([["old", "old", "ADJ", "_", name, "amod", ""]] * (rng.random() < 0.3))
            rows.append(
                [lemma + "s" * is_plural, lemma, "NOUN", f"Number={'Plur' if is_plural else 'Sing'}", head, label, name]
            )

        if rng.random() < 0.2:
            rows += [
                ["Dr.", "Dr.", "PROPN", "_", "subject", "compound", ""],
                ["Lee", "Lee", "PROPN", "_", "verb", "nsubj", "subject"],
            ]
        else:
            noun("verb", "nsubj", "subject", "The")
        verb, kind = rng.choice(_VERBS), rng.choice(["plain", "place", "cannot", "crossing"])
        rows += [["can", "can", "AUX", "_", "verb", "aux", ""], ["not", "not", "PART", "_", "verb", "advmod", ""]] * (
            kind == "cannot"
        )
        rows.append([verb + "ed" * (kind != "cannot"), verb, "VERB", "_", "root", "root", "verb"])
        noun("verb", "obj", "object")
        if kind in ("place", "crossing"):
            rows += [["today", "today", "ADV", "_", "verb", "advmod", ""]] * (kind == "crossing")
            rows.append([*["in" if kind == "place" else "of"] * 2, "ADP", "_", "last", "case", ""])
            noun(*(("verb", "obl") if kind == "place" else ("object", "nmod")), "last")
        rows.append([".", ".", "PUNCT", "_", "verb", "punct", ""])
        places, lines = {"root": 0} | {row[-1]: n for n, row in enumerate(rows, 1)}, []
        for n, (form, lemma, upos, feats, head, label, _) in enumerate(rows, 1):
            lines += [f"{n}-{n + 1}\tcannot" + "\t_" * 8] * (form == "can")
            misc = "SpaceAfter=No" if n == len(rows) - 1 else "_"
            lines.append("\t".join(map(str, (n, form, lemma, upos, "_", feats, places[head], label, "_", misc))))
        text = " ".join(row[0] for row in rows).replace("can not", "cannot").replace(" .", ".")
        blocks.append("\n".join([f"# sent_id = {number}", f"# text = {text}", *lines, "\n"]))
    return "".join(blocks)


def trees(count=150, seed=0):
    """Brackets with function labels, a unary chain, a long rule and an attachment that only the words decide."""
    rng = random.Random(seed)

    def noun(label="NP"):
        return f"({label} (DT the) {'(JJ old) ' * rng.randrange(3)}(NN {rng.choice(_NOUNS)}))"

    def verb():
        kind, head = rng.choice(["in", "of", "plain"]), f"(VBD {rng.choice(_VERBS)}ed)"
        phrase = f"(PP (IN {kind}) {noun()})"
        return {"in": f"(VP {head} {noun()} {phrase})", "of": f"(VP {head} (NP {noun()} {phrase}))"}.get(
            kind, f"(VP {head})"
        )

    return [
        f"(ROOT (S {noun('NP-SBJ')} {verb()} (. .)))" if rng.random() < 0.9 else f"(ROOT (S {verb()}))"
        for _ in range(count)
    ]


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

# What a student types, the right answer, and whether they agree.
ANSWERS = [
    *((typed, 3 / 7, True) for typed in ("3/7", " 6 / 14 ", "0.4286", "0,4286", ".43", "4.286e-1")),
    *((typed, 3 / 7, False) for typed in ("0.4", "3/0", "1 - 4/7", "", "1e999", "__import__('os')")),
    *((typed, [1, -2], True) for typed in ("1 -2", "(1, −2)", "[1,-2]", "1; -2.0")),
    ("0,5 0,25", [0.5, 0.25], True),
    ("1,500,505", 1_500_505, True),
    ("1500500", 1_500_505, False),
    ("n v", ["N", "V"], True),
    ("N", ["N", "V"], False),
    ("∞", float("inf"), True),
    ("(S(NP we) (VP go))", "(S (NP we) (VP go))", True),
    ("[S [NP we] [VP go]]", "(S (NP we) (VP go))", True),
    ("(S (NP we (VP go)))", "(S (NP we) (VP go))", False),
    *((typed, 0.2, True) for typed in ("20%", "20 %", "⅕", "0.2.", "P = 1/5 = 0.2", "1/5 (0.2)", "≈ .2", "٠٫٢")),
    *((typed, 0.2, False) for typed in ("20", "0.2%", "-0.2", "<0.2", "<= 0.2", "0.3 = 0.2", "0.2 or 0.3", "0.2 0.2")),
    *((typed, 0.0075, True) for typed in ("7.5 × 10^-3", "7.5E-03", "7,5·10⁻³", "7.5x10^(−3)", "7.5*10**-3", "0.75%")),
    *((typed, 0.0075, False) for typed in ("7.5 × 10^3", "7.5 × 10-3", "7.5 10^-3", "0")),
    *((typed, 1000, True) for typed in ("1,000", "1 000", "1_000", "10³", "1e3", "1000.0", "+1000", "1000 bytes")),
    *((typed, 1000, False) for typed in ("1.000", "1001", "1000.1", "10,00", "1 thousand")),
    *((typed, -1.5, True) for typed in ("−1.5", "– 1,5", "-1 1/2", "-1½", "-3/2 bits")),
    *(
        (typed, ["N", "V", "N"], True)
        for typed in ("NVN", "N-V-N", "n→v→n", "N -> V -> N.", "['N', 'V', 'N']", "N/V/N")
    ),
    *((typed, ["N", "V", "N"], False) for typed in ("NV N", "NVV", "N V N V", "N V", "N V N?")),
    *((typed, 3 / 7, True) for typed in ("3÷7", r"$\frac{3}{7}$", "0.4285…", "about 0.429", "42.9 per cent")),
    *((typed, 7068, True) for typed in ("7,068 parameters", r"7.068 \times 10^{3}")),
    *((typed, [1, -2], True) for typed in ("w = (1, -2)", "⟨1, −2⟩ᵀ", "[1 -2]^T", "array([ 1., -2.])", "1 and -2")),
    *((typed, [1, -2], False) for typed in ("(2, 1) = (1, -2)", "1 or -2", "w = (-2, 1)")),
    *((typed, [32, 15, 8], True) for typed in ("32 x 15 x 8", "32×15×8", "torch.Size([32, 15, 8])")),
    *((typed, ["N", "V"], True) for typed in ("fish/N swim/V", "tags: N V")),
    *((typed, ["N", "V"], False) for typed in ("V/N N/V", "fish/V swim/N", "fish/V/N swim/V")),
    ("-(1/2)", -0.5, True),
    ("2 × 3", 6, False),
    ("NNN", ["N", "NN"], False),
    ("1,000", 1, False),
    ("1,000", [1, 0], False),
    ("1,386", 1.3863, True),
    ("1,000, 2,000", [1000, 2000], True),
    ("10²", 102, False),
    ("1½", 5.5, False),
    ("0", 3e-9, False),
    ("1 -2", [1, 2], False),
    ("12", [1, 2], False),
    ("1/2", [1, 2], False),
    ("-∞", float("inf"), False),
    ("-inf", -float("inf"), True),
    ("0 -∞", [0, float("inf")], False),
    ("[]", [], True),
    (str(20**19), 20**19, True),
    (str(20**19 + 1), 20**19, False),
]

# Typed, right, its form, and whether the two are the same.
CUTS = [
    *((typed, ["bun", "g", "s"], "tokens", True) for typed in ("['bun', 'g', 's']", "bun|g|s", "Bun, g, s.")),
    *((typed, ["bun", "g", "s"], "tokens", True) for typed in ("[bun][g][s]", "bun，g，s")),
    *((typed, ["bun", "g", "s"], "tokens", False) for typed in ("bungs", "bun gs", "bun g, s", "['bun g', 's']")),
    ("['bun g s']", ["bun", "g", "s"], "tokens", False),
    ("ACG", ["A", "C", "G"], "tokens", False),
    ("the cat", ["The", "cat"], "tokens", False),
    ("un do", ["un", "##do"], "tokens", False),
    ("""["don", "'t", ",", "go"]""", ["don", "'t", ",", "go"], "tokens", True),
    ("hi , you .", ["hi", ",", "you", "."], "tokens", True),
    ("hi, you.", ["hi", ",", "you", "."], "tokens", False),
    ("hi you .", ["hi", "you"], "tokens", False),
    *(
        (typed, ["p+u", "b+u"], "merges", True)
        for typed in ("p + u, b + u", "(p, u), (b, u)", "[('p', 'u'), ('b', 'u')]", "p+u -> pu; b+u -> bu.")
    ),
    *((typed, ["p+u", "b+u"], "merges", False) for typed in ("b+u p+u", "pu bu", "p u+b u", "p+u → up, b+u → bu")),
    ("b+un", ["bu+n"], "merges", False),
]


_NAMES = {
    "PER": ["Ada Lovelace", "Grace Hopper", "Alan Turing", "Wangari Maathai", "Zoë Li", "Turing", "Ada"],
    "LOC": ["London", "New York", "Nairobi", "São Paulo", "Lagos", "Paris"],
    "ORG": ["Acme", "Bell Labs", "Royal Society", "Bank of England"],
}
_SENTENCES = [
    "PER flew to LOC .",
    "PER works for ORG in LOC .",
    "The ORG hired PER .",
    "It rains in LOC , said PER .",
    "We met PER and PER at ORG .",
    "The cat barks in the rain .",
    "Soup is cheap in LOC .",
]


def names(count=150, seed=0):
    """Sentences as lists of (word, tag), in BIO."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        sentence = []
        for slot in rng.choice(_SENTENCES).split():
            if slot in _NAMES:
                first, *rest = rng.choice(_NAMES[slot]).split()
                sentence += [(first, f"B-{slot}"), *((word, f"I-{slot}") for word in rest)]
            else:
                sentence.append((slot, "O"))
        sentences.append(sentence)
    return sentences


def name_columns(count=150, seed=0):
    """The same, with a word and its tag on each line."""
    return "".join("".join(f"{word} {tag}\n" for word, tag in sentence) + "\n" for sentence in names(count, seed))
