"""The models that the contract tests train: one for each declared algorithm, and some with other settings.

An algorithm or a family joins by being declared. It needs an entry here only if the defaults do not suit it.
"""

import io
import pkgutil
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest
from samples import names, prose, treebank, trees

import workings as wk
from workings.core.families import families
from workings.documents.bad_records import BadRecords
from workings.documents.formats.conllu import read_sentences
from workings.documents.lines import TextFile

TEXTS = ["The cat barks in the rain.", "A w3x of unseen Ünïcode 中文", "the soup\nthe wind"]
GREEK_LETTERS = str.maketrans("aeiouthsrnd", "αειουτησρνδ")


@dataclass(frozen=True)
class Usage:
    """How a model is trained and asked."""

    method: str = "predict"
    inputs: tuple = tuple(TEXTS)
    is_empty: Callable = lambda answer: len(answer) == 0
    explained: Callable = lambda answer: answer  # the result that an answer's working has
    corpus: Callable = prose
    examples: Callable = lambda corpus, folder: corpus  # what `train` takes; it may put files in the folder
    rounded: str | None = None  # a figure that depends a little on the batch, as a network's sums do
    trainer: type | None = None  # by default, the family's declared model

    def predict_exactly(self, model, texts):
        return getattr(model, self.method)(texts)

    def predict(self, model, texts):
        answers = self.predict_exactly(model, texts)
        if not self.rounded:
            return answers
        return self._round(answers) if isinstance(texts, str) else list(map(self._round, answers))

    def _round(self, answer):
        figure = answer[self.rounded] and round(answer[self.rounded], 2)
        return {**answer, "probabilities": None, "perplexity": None, self.rounded: figure}


@dataclass(frozen=True)
class Case:
    kind: str
    settings: dict = field(default_factory=dict)  # a function stands for what it returns
    usage: Usage = field(default_factory=Usage)
    only_counts: bool = True  # so the number of threads changes no byte
    sourceless: Callable = lambda model: model  # the model without what it notes of the files that its text came in

    def but(self, **settings):
        return replace(self, settings=self.settings | settings)

    def with_settings_made(self):
        return self.but(**{name: make() for name, make in self.settings.items() if callable(make)})

    def train(self, data, **settings):
        trainer = self.usage.trainer or pkgutil.resolve_name(families()[self.kind].model)
        with tempfile.TemporaryDirectory() as folder:
            return trainer.train(self.usage.examples(data, Path(folder)), **{"threads": 2, **self.settings, **settings})


def sentences():
    return list(read_sentences(TextFile(io.BytesIO(treebank().encode()), "sample", "utf-8"), BadRecords(skip=False)))


def with_a_second_label(corpus, folder):
    return {"prose": corpus, "lists": ["soup, wind, cat"] * 3}


def in_greek_letters(texts):
    return [text.translate(GREEK_LETTERS) for text in texts]


def with_a_second_language(corpus, folder):
    """A language is known by the name of its file."""
    if isinstance(corpus, Path):
        shutil.copy(corpus, folder / f"en{''.join(corpus.suffixes)}")
    else:
        (folder / "en.txt").write_text("\n".join(corpus), "utf-8")
    (folder / "el.txt").write_text("\n".join(in_greek_letters(prose(30))), "utf-8")
    return folder


@dataclass
class FiguresWithCount:
    count: int

    def __eq__(self, figures):
        return figures["count"] == self.count


def without_sources(index):
    """Only where each document starts is left."""
    sources = index.contents.sources
    nowhere = {"lines": np.ones(sources.size, np.uint8), "break_lines": np.zeros(0, np.uint8)}
    sources = replace(sources, files=[None], break_positions=sources.break_positions[:0], **nowhere)
    return wk.Index(replace(index.contents, sources=sources), index.card)


TOKENIZER = Case("tokenizer", {"vocab_size": 400}, Usage("encode"))
LM = Case("lm", usage=Usage("score", is_empty=lambda score: score.tokens == 0))
VECTORS = Case(
    "vectors", usage=Usage("neighbors", ("cat", "Café"), explained=lambda near: pytest.approx(near[0].score))
)
CLASSIFIER = Case("classifier", usage=Usage(is_empty=lambda answer: answer.label is None, examples=with_a_second_label))
SPELLER = Case("speller", {"errors": [("chese", "cheese")]}, Usage("correct", (*TEXTS, "The chese")))
TAGGER = Case("tagger", usage=Usage(corpus=sentences))
PARSER = Case("parser", {"epochs": 2}, Usage(corpus=sentences))
GRAMMAR = Case("grammar", usage=Usage(corpus=trees))
_WITH_NAMES = ("Ada Lovelace flew to Paris.", "Zoë Li of Acme, Ünïcode 中文", "It rains.\nIn  New York, said Ada.")
ENTITIES = Case("entities", usage=Usage(inputs=_WITH_NAMES, corpus=names))
INDEX = Case(
    "index",
    usage=Usage("count", ("the", "in the", *TEXTS[:2]), is_empty=lambda count: count == 0, explained=FiguresWithCount),
    sourceless=without_sources,
)
BY_FAMILY = {
    case.kind: case for case in (TOKENIZER, LM, VECTORS, CLASSIFIER, SPELLER, TAGGER, ENTITIES, PARSER, GRAMMAR, INDEX)
}

PARITY = Case(
    "tokenizer",
    {"vocab_size": 400, "parallel": {"en": prose(5, seed=1), "el": in_greek_letters(prose(5, seed=1))}},
    Usage("encode", examples=with_a_second_language),
)
DENSE_VECTORS = replace(VECTORS, settings={"dim": 20, "epochs": 2}, only_counts=False)
NEURAL_LM = Case(
    "lm",
    {"dim": 8, "layers": 1, "epochs": 1, "batch_size": 128},
    Usage("score", is_empty=lambda score: not score["tokens"], rounded="log10_probability", trainer=wk.LanguageModel),
    only_counts=False,
)
NEURAL_CLASSIFIER = Case(
    "classifier",
    {"epochs": 1, "batch_size": 128},
    replace(CLASSIFIER.usage, is_empty=lambda answer: not answer["label"], rounded="probability"),
    only_counts=False,
)
BY_ALGORITHM = {
    "tokenizer bpe": TOKENIZER.but(special_tokens=["<|end|>"]),
    "tokenizer parity-bpe": PARITY,
    "lm transformer": NEURAL_LM,
    "lm masked": NEURAL_LM,
    "vectors skip-gram": DENSE_VECTORS.but(min_count=1),
    "vectors cbow": DENSE_VECTORS,
    "vectors glove": DENSE_VECTORS,
    "vectors svd": DENSE_VECTORS,
    "classifier dan": NEURAL_CLASSIFIER.but(dim=8),
    "classifier rnn": NEURAL_CLASSIFIER.but(dim=8),
    "classifier transformer": NEURAL_CLASSIFIER.but(dim=8),
    "classifier bert": NEURAL_CLASSIFIER.but(base=lambda: NEURAL_LM.train(prose(50), algorithm="masked")),
    "grammar latent": GRAMMAR.but(cycles=2),
}
VARIATIONS = {
    "lm pruned": LM.but(prune=1, min_count=2),
    "lm over stems": LM.but(tokenizer=wk.Words(casefold=True, stem="english", stop_words=["of"])),
    "lm over tokens": LM.but(order=4, tokenizer=lambda: wk.Tokenizer.train(prose(50))),
    "index over tokens": INDEX.but(tokenizer=lambda: wk.Tokenizer.train(prose(50))),
    "vectors skip-gram by a tree": DENSE_VECTORS.but(objective="hierarchical-softmax", epochs=1),
    "vectors cbow by a tree": DENSE_VECTORS.but(algorithm="cbow", objective="hierarchical-softmax", epochs=1),
    "vectors cbow by softmax": DENSE_VECTORS.but(algorithm="cbow", objective="softmax", epochs=1),
    "classifier chosen": replace(CLASSIFIER, only_counts=False),
    "tagger hmm of bigrams": TAGGER.but(algorithm="hmm", order=2),
    "parser with a network": PARSER.but(network_epochs=1, vectors=lambda: wk.Vectors.train(prose(50), dim=20)),
    "parser dynamic oracle": PARSER.but(algorithm="arc-hybrid", oracle="dynamic"),
    "grammar annotated": GRAMMAR.but(parents=2, horizontal=1, split_tags=True),
}


def declared_cases():
    cases = {}
    for kind, family in families().items():
        usual = BY_FAMILY.get(kind, Case(kind))
        if not family.algorithms():
            cases[kind] = usual
        for algorithm in family.algorithms():
            name = f"{kind} {algorithm}"
            cases[name] = BY_ALGORITHM.get(name, usual).but(algorithm=algorithm)
    return cases


CASES = declared_cases() | VARIATIONS
