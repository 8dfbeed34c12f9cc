"""A second process compiles for a first build, and never outlives it."""

import sys
from contextlib import ExitStack

import pytest
from samples import prose

import workings as wk
from workings.core.cache import cache_folder
from workings.core.compiler.arguments import describe
from workings.core.kernel import Kernel
from workings.core.progress import compilation_watchers
from workings.pipeline.compiling_ahead import CompilingAhead
from workings.pipeline.warm_up import warm_up

KINDS = ["tokenizer", "lm", "vectors", "speller", "index"]


@pytest.fixture(autouse=True)
def empty_cache(request, tmp_path, monkeypatch):
    if "kernels_called" not in request.fixturenames:
        monkeypatch.setenv("WORKINGS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def kernels_called(monkeypatch):
    """Each with the types of its arguments, as each of those is compiled apart."""
    called, call = set(), Kernel.__call__

    def noting(kernel, *arguments, **named):
        called.add((kernel.__module__, kernel.__name__, describe(arguments)))
        return call(kernel, *arguments, **named)

    monkeypatch.setattr(Kernel, "__call__", noting)
    return called


def compile_something():
    with ExitStack() as watching:
        for watcher in compilation_watchers:
            watching.enter_context(watcher("a_kernel"))


def test_the_warm_up_calls_nearly_the_same_kernels_as_a_build(kernels_called, tmp_path):
    warm_up(KINDS)
    warmed_up = set(kernels_called)
    kernels_called.clear()
    wk.build([f"{line} It’s a café." for line in prose()], tmp_path, index=True, epochs=1, threads=2)
    assert len(kernels_called) > 40 and len(warmed_up ^ kernels_called) <= 6, warmed_up ^ kernels_called


def test_it_starts_with_the_first_compilation_and_ends_on_an_interruption():
    with pytest.raises(KeyboardInterrupt), CompilingAhead(KINDS, threads=2) as ahead:
        assert ahead.process is None
        with CompilingAhead(KINDS, threads=2) as inner:
            compile_something()
        first = ahead.process
        compile_something()
        assert ahead.process is first and first.poll() is None and inner.process is None
        raise KeyboardInterrupt
    assert first.poll() is not None and not compilation_watchers


def test_it_ends_by_itself_when_the_build_has_gone():
    with CompilingAhead(KINDS, threads=2) as ahead:
        compile_something()
        ahead.process.stdin.close()
        assert ahead.process.wait() == 0
        ahead.process = None
    assert len(list(cache_folder().glob("kernels/*"))) < 5


@pytest.mark.parametrize(("threads", "memory"), [(1, None), (2, "300MB")])
def test_one_thread_or_little_memory_gets_no_second_process(threads, memory):
    with wk.resources(memory), CompilingAhead(KINDS, threads) as ahead:
        compile_something()
    assert ahead.process is None


def test_a_python_that_cannot_be_started_costs_only_time(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with CompilingAhead(KINDS, threads=2) as ahead:
        compile_something()
    assert ahead.process is None
