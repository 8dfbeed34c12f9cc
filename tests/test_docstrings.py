"""`help()` says what each public name gives and takes, and its examples run."""

import dataclasses
import doctest
import inspect
import pkgutil
import re
import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

import workings as wk
from workings.core.model import Model

# The classes of what public functions and methods return.
RESULTS = [
    "classifier.evaluation:Evaluation",
    "classifier.evaluation:MultiLabelEvaluation",
    "classifier.scoring.curves:Coverage",
    "classifier.scoring.curves:PrecisionRecall",
    "classifier.deciding:Prediction",
    "classifier.deciding:MultiLabelPrediction",
    "classifier.review.doubts:Conflict",
    "classifier.review.doubts:Copy",
    "classifier.review.doubts:Doubt",
    "classifier.review.doubts:Review",
    "documents.filtering:Filtered",
    "documents.labelled:Labelled",
    "documents.records:SourceRecord",
    "documents.treebank:Document",
    "documents.treebank:Token",
    "entities.answers:Entities",
    "entities.evaluation:Evaluation",
    "entities.passages:Span",
    "explain.plots:Plot",
    "explain.results:Figures",
    "explain.results:Records",
    "grammar.evaluation:Brackets",
    "grammar.parse:Parse",
    "grammar.parse:Scored",
    "grammar.parse:Span",
    "grammar.rules:Rule",
    "lm.comparison:Comparison",
    "lm.count_table:CountTable",
    "lm.count_table:Ngram",
    "lm.language_model:Continuation",
    "lm.language_model:Next",
    "lm.scorer:Scored",
    "lm.scorer:Scorer",
    "lm.evaluation:Perplexity",
    "lm.evaluation:Score",
    "lm.evaluation:Scores",
    "parser.best_tree:BestTree",
    "parser.sequences:Run",
    "pipeline.built:Build",
    "teaching.marking.feedback:Mark",
    "teaching.marking.feedback:Marking",
    "teaching.asking.questions:Blank",
    "teaching.asking.questions:Choice",
    "teaching.asking.questions:Question",
    "tokenizer.locating:Token",
    "tokenizer.fairness:Cost",
    "tokenizer.fairness:Fairness",
    "tokenizer.formats.id_array:Written",
    "tokenizer.evaluation:Compression",
    "treebank.review:Doubt",
    "treebank.review:DoubtfulSentence",
    "treebank.review:Review",
    "vectors.evaluation:Judgement",
    "vectors.queries:Neighbor",
    "vectors.queries:Ranking",
    "words.splitting:Word",
    "words.power_laws:PowerLaw",
    "words.statistics:Statistics",
]
MAIN_METHODS = ["train", "predict", "encode", "decode", "score", "generate", "neighbors", "parse"]


def members(cls):
    """The public methods and properties that we wrote for a class or for its bases."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("workings.")]
    for name in sorted({name for base in ours for name in vars(base)}):
        member = inspect.getattr_static(cls, name)
        is_ours = inspect.isfunction(member) and member.__module__.startswith("workings.")
        if not name.startswith("_") and (is_ours or isinstance(member, classmethod | property | cached_property)):
            yield name, getattr(cls, name)


def public_names():
    tops = {name: getattr(wk, name) for name in wk.__all__}
    tops |= {name: pkgutil.resolve_name(f"workings.{name}") for name in RESULTS}
    for name, top in tops.items():
        yield name, top
        if inspect.isclass(top):
            yield from ((f"{name}.{key}", member) for key, member in members(top))


PUBLIC = dict(public_names())


def docstring(item):
    """A class has to have its own, and not the signature that a dataclass or a named tuple gets for want of one."""
    if not inspect.isclass(item):
        return inspect.getdoc(item) or ""
    own = inspect.cleandoc(item.__doc__ or "")
    return "" if own.startswith(f"{item.__name__}(") else own


def entries(text, *sections):
    """The names that have an entry, with a description beneath it, in these sections."""
    names = set()
    for title, body in re.findall(r"^(.+)\n-+\n((?:.+\n?)+)", text, re.MULTILINE):
        if title in sections:
            for heading in re.findall(r"^(\S.*)\n +\S", body, re.MULTILINE):
                names.update(name.lstrip("*") for name in heading.split(", "))
    return names


def mentions(text):
    return entries(text, "Parameters", "Other Parameters", "Attributes") | set(re.findall(r"`(\w+)", text))


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_describes_every_parameter_and_field(name):
    item = PUBLIC[name]
    text = docstring(item)
    assert text
    if inspect.isroutine(item):
        parameters = {key: value for key, value in inspect.signature(item).parameters.items() if key != "self"}
        assert entries(text, "Parameters") == set(parameters)
    elif dataclasses.is_dataclass(item):
        assert {field.name for field in dataclasses.fields(item)} <= mentions(text)
    else:
        assert set(getattr(item, "_fields", ())) <= mentions(text)


# The type that `load` returns depends on `kind`, and its overloads stand in `workings/__init__.py`.
FUNCTIONS = [name for name, item in PUBLIC.items() if inspect.isroutine(item) and name != "load"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_says_what_type_it_returns(name):
    assert inspect.signature(PUBLIC[name]).return_annotation is not Any


def needs_example(name):
    owner, _, method = name.partition(".")
    if owner not in wk.__all__ or not inspect.isclass(cls := getattr(wk, owner)):
        return False
    return (issubclass(cls, Model) and method in MAIN_METHODS) if method else not issubclass(cls, Exception)


@pytest.mark.parametrize("name", list(filter(needs_example, PUBLIC)))
def test_a_class_or_a_main_method_has_an_example(name):
    assert ">>>" in docstring(PUBLIC[name])


# An inherited example is run once.
EXAMPLES = {docstring(item): name for name, item in PUBLIC.items() if ">>>" in docstring(item)}


@pytest.mark.parametrize("text", EXAMPLES, ids=EXAMPLES.values())
def test_an_example_gives_what_it_shows(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).parent / "fixtures/kenlm/trie.binary", "model.binary")  # only KenLM can write one
    example = doctest.DocTestParser().get_doctest(text, {"wk": wk}, EXAMPLES[text], None, None)
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not outcome.failed, "".join(report)
