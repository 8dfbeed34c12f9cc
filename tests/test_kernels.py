"""Every kernel can be read, and the plain algorithm that opens a tuned kernel's file agrees with it."""

import ast
import doctest
from importlib import import_module
from pathlib import Path

import pytest

import workings

PACKAGE = Path(workings.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in sorted(PACKAGE.rglob("*.py"))
}
WITH_EXAMPLES = [name for name, tree in MODULES.items() if ">>>" in (ast.get_docstring(tree) or "")]
TUNED = [
    "tokenizer.training.bpe",
    "tokenizer.algorithms.bpe",
    "vectors.algorithms.skip_gram",
    "vectors.algorithms.cbow",
]


@pytest.mark.parametrize("name", TUNED)
def test_a_tuned_algorithm_opens_with_its_plain_form(name):
    assert ">>> def plain_" in ast.get_docstring(MODULES[f"workings.{name}"])


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_example_that_opens_a_module_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(name)
    example = doctest.DocTestParser().get_doctest(module.__doc__, {"wk": workings, **vars(module)}, name, None, None)
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert outcome.attempted and not outcome.failed, "".join(report)


def kernels_in(tree):
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    return [function for function in functions if "kernel" in map(ast.unparse, function.decorator_list)]


KERNELS = {f"{name}.{kernel.name}": kernel for name, tree in MODULES.items() for kernel in kernels_in(tree)}


def test_every_kernel_has_a_docstring():
    assert KERNELS
    assert [name for name, kernel in KERNELS.items() if not ast.get_docstring(kernel)] == []


def test_no_kernel_takes_eight_arguments():
    assert [name for name, kernel in KERNELS.items() if len(kernel.args.args) >= 8] == []
