"""An option is declared once, and its flag, its place in the signature, its help and its check follow from that."""

import inspect
import math
import subprocess
import sys

import pytest

import workings as wk
from workings.classifier.settings import EstimatorOptions
from workings.cli import app, run
from workings.core.arguments import declaration_of
from workings.core.options import options_of
from workings.words.settings import WordsSettings

# Each command, and the method that it calls.
COMMANDS = {
    "tokenizer train": wk.Tokenizer.train,
    "lm train": wk.LanguageModel.train,
    "lm generate": wk.LanguageModel.generate,
    "vectors train": wk.Vectors.train,
    "classifier train": wk.Classifier.train,
    "speller train": wk.Speller.train,
    "tagger train": wk.Tagger.train,
    "tagger eval": wk.Tagger.evaluate,
    "tagger explain": wk.Tagger.explain,
    "parser train": wk.Parser.train,
    "parser predict": wk.Parser.predict_corpus,
    "entities train": wk.EntityRecognizer.train,
    "entities predict": wk.EntityRecognizer.predict_corpus,
    "entities review": wk.EntityRecognizer.review,
    "entities eval": wk.EntityRecognizer.evaluate,
    "grammar train": wk.Grammar.train,
    "grammar predict": wk.Grammar.predict_corpus,
    "grammar eval": wk.Grammar.evaluate,
    "grammar sample": wk.Grammar.sample,
    "tokenizer extend": wk.Tokenizer.extend,
    "tokenizer encode": wk.Tokenizer.encode_corpus,
    "lm filter": wk.LanguageModel.filter,
    "lm prune": wk.NgramModel.prune,
    "corpus ngrams": wk.count_table,
    "corpus search": wk.Index.search,
    "vectors eval": wk.Vectors.evaluate,
    "vectors explain": wk.Vectors.explain,
    "vectors neighbors": wk.Vectors.neighbors,
    "vectors retrofit": wk.Vectors.retrofit,
    "vectors debias": wk.Vectors.debias,
    "vectors plot": wk.Vectors.plot,
    "classifier filter": wk.Classifier.filter,
    "classifier review": wk.Classifier.review,
    "speller eval": wk.Speller.evaluate,
    "speller correct": wk.Speller.correct_corpus,
    "speller distance": wk.edit_distance,
}
TRAINING = [command for command in COMMANDS if command.endswith(" train")]


def declared(command):
    return options_of(declaration_of(inspect.unwrap(COMMANDS[command])))


def flag_name(name, option):
    return option.flag.name or f"--{name.replace('_', '-')}"


def flags_in(command):
    family, verb = command.split()
    arguments = app[family][verb].assemble_argument_collection(default_parameter=app.default_parameter)
    return {name: argument for argument in arguments for name in argument.names}


def wrong_values(option):
    if option.choices:
        yield "unheard-of"
    if option.range:
        low, high = option.range
        yield math.floor(low) - 1
        if high < 1e9:
            yield math.ceil(high) + 1


@pytest.mark.parametrize("command", COMMANDS)
def test_the_signature_and_the_docstring_have_each_option(command):
    parameters = inspect.signature(COMMANDS[command]).parameters
    docstring = " ".join(inspect.getdoc(COMMANDS[command]).split())
    for name, option in declared(command).items():
        assert parameters[name].kind is inspect.Parameter.KEYWORD_ONLY
        assert parameters[name].default == option.default
        assert f"{name} {option.description()}" in docstring


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_has_a_flag_with_the_same_help(command):
    flags = flags_in(command)
    for name, option in declared(command).items():
        if option.flag and (name != "limit" or command in TRAINING):  # a stream answers every document
            assert option.description().replace("`", "") in flags[flag_name(name, option)].parameter.help
            assert {option.flag.alias, option.flag.negative} <= {None, *flags}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_default_passes_its_own_check(command):
    algorithms = declared(command)["algorithm"].choices if command in TRAINING[:4] else ()
    for name, option in declared(command).items():
        assert not algorithms or set(option.algorithms) <= set(algorithms)
        for default in map(option.default_for, [None, *option.algorithms]):
            if default not in (None, ()):
                assert option.checked(name, default) == default


@pytest.mark.parametrize("command", TRAINING)
def test_python_and_the_command_refuse_a_wrong_value_in_the_same_words(command, tmp_path, capsys):
    (tmp_path / "data.txt").write_text("we drink tea\n")
    arguments = [*command.split(), str(tmp_path / "data.txt"), "-o", str(tmp_path / "model.wk")]
    for name, option in declared(command).items():
        for value in wrong_values(option):
            with pytest.raises(wk.UsageError, match=str(value)) as refusal:
                COMMANDS[command](tmp_path / "data.txt", **{name: value})
            assert run([*arguments, f"{flag_name(name, option)}={value}"]) == 2
            assert refusal.value.cure in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    ("model", "options", "taker"),
    [
        ("Tokenizer", {"marker": "@"}, "wordpiece"),
        ("LanguageModel", {"layers": 2}, "transformer"),
        ("LanguageModel", {"algorithm": "masked", "order": 2}, "kneser-ney"),
        ("NgramModel", {"k": 1}, "add-k"),
        ("Vectors", {"algorithm": "ppmi", "dim": 8}, "svd"),
        ("Classifier", {"algorithm": "svm", "alpha": 1}, "naive-bayes"),
        ("Classifier", {"algorithm": "dan", "cell": "gru"}, "rnn"),
        ("Tagger", {"order": 2}, "hmm"),
        ("Parser", {"algorithm": "eisner", "beam": 2}, "arc-hybrid"),
    ],
)
def test_an_option_of_another_algorithm_is_refused_with_that_one_named(model, options, taker):
    with pytest.raises(wk.UsageError, match=f"has no setting .*\nIt is for --algorithm .*{taker}"):
        getattr(wk, model).train(["we drink tea"], **options)


def test_help_imports_nothing_heavy():
    program = f"""
import sys
from workings.cli import run
for command in {list(COMMANDS)}:
    run([*command.split(), "--help"])
sys.exit(" ".join(sys.modules.keys() & {{"numpy", "numba", "torch"}}) or 0)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert finished.returncode == 0, finished.stderr
    assert "--mask-rate" in finished.stdout


def test_the_flags_of_splitting_and_the_estimator_follow_their_declarations():
    flags, docstring = flags_in("corpus words"), " ".join(inspect.getdoc(wk.Words).split())
    for name, option in options_of(WordsSettings).items():
        assert f"{name} {option.description()}" in docstring
        assert not option.flag or option.description().replace("`", "") in flags[flag_name(name, option)].parameter.help
    trained_with = declared("classifier train")
    assert wk.TextClassifier().get_params().keys() == options_of(EstimatorOptions).keys() < trained_with.keys()
    assert wk.TextClassifier("rnn", cell="gru").get_params()["cell"] == "gru"
