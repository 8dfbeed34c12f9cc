"""Compiled code reads its arguments' memory by itself, so each kind of argument is held to plain Python."""

import gc
import math
import os
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from workings.core.kernel import kernel, uncompiled

GRID = np.arange(24).reshape(4, 6)
POINT = np.dtype([("x", np.int32), ("y", np.float64)])


class Scaled(NamedTuple):
    table: np.ndarray
    factor: float


class Reordered(NamedTuple):
    factor: float
    table: np.ndarray


@kernel
def same(value):
    return value


@kernel
def corner(grid):
    return grid[-1, 1], grid.shape[0], grid.size


@kernel
def scaled_corner(scaled, offset):
    return scaled.factor * corner(grid=scaled.table)[0] + offset


@kernel
def last_y(points):
    return points[-1].y


@kernel
def overwrite(target, source):
    target[0] = source[0]


@kernel
def count_bytes(counts, text):
    for byte in text:
        counts[byte] += 1
    return len(text)


@kernel
def steps_of(step):
    return len(range(0, 10, step))


@kernel
def fraction_and_exponent(number):
    return math.frexp(number)


@kernel
def wait_for(flags):
    flags[0] = 1
    turns = 0
    while not flags[1 + turns % 2] and turns < 10**11:
        flags[3 + turns % 2] = turns
        turns += 1
    return turns < 10**11


def test_numbers_keep_their_values_whatever_came_before():
    values = [None, True, False, 3, -(2**63), 2**63 - 1, 2**63, 2**64 - 1, 5, 0.1, float("inf"), (1, 2.5), (1, 2, 3)]
    values += [np.uint64(2**64 - 1), np.int8(-3), np.uint8(200), np.float32(0.1), np.True_, (2**63, (False,))]
    for value in values * 2:
        assert same(value) == value
    assert [type(same(value)) for value in (True, 1, 1.0, np.int8(1))] == [bool, int, float, int]


def test_arrays_of_any_type_and_layout_are_read_as_they_lie(tmp_path):
    np.save(tmp_path / "grid.npy", GRID)
    grids = [GRID, GRID.T, GRID[::2, ::-2], GRID[:1].T.repeat(2, 1), GRID.astype(np.float32), GRID.astype(np.uint8)]
    grids += [np.load(tmp_path / "grid.npy", mmap_mode="r"), pickle.loads(pickle.dumps(GRID)), GRID[:1]]
    for grid in grids * 2:
        assert corner(grid) == corner.plain(grid)
    assert last_y(np.array([(1, 2.5), (3, 4.5)], POINT)) == 4.5
    assert last_y(np.array([(2.5, 1), (4.5, 3)], [("y", np.float64), ("x", np.int32)])) == 4.5


def test_named_tuples_are_told_apart():
    for scaled in (Scaled(GRID, 2.0), Reordered(2.0, GRID), Scaled(GRID.copy("F"), 2)) * 2:
        assert scaled_corner(scaled, offset=1) == 39


def test_code_that_writes_never_gets_a_read_only_array():
    target = np.zeros(1)
    overwrite(target, np.ones(1))
    target.flags.writeable = False
    with pytest.raises(Exception, match="readonly"):
        overwrite(target, np.zeros(1))
    assert target[0] == 1


@pytest.mark.parametrize("arguments", [(), (1, 2), ([1],), ({},)])
def test_wrong_arguments_are_refused(arguments):
    assert same(1) == 1
    with pytest.raises(TypeError):
        same(*arguments)


def test_an_error_in_a_kernel_is_raised():
    assert steps_of(3) == 4
    with pytest.raises(ValueError, match="must not be zero"):
        steps_of(0)


def test_a_call_leaks_no_reference():
    scaled = Scaled(GRID.copy(), 2.0)
    scaled_corner(scaled, 1)
    before = sys.getrefcount(scaled), sys.getrefcount(scaled.table)
    for _ in range(100):
        scaled_corner(scaled, 1)
    assert (sys.getrefcount(scaled), sys.getrefcount(scaled.table)) == before


def test_python_runs_beside_a_kernel():
    flags = np.zeros(5, np.int64)
    with ThreadPoolExecutor(1) as pool:
        was_stopped = pool.submit(wait_for, flags)
        while not flags[0] and not was_stopped.done():
            threading.Event().wait(0.001)
        flags[1:3] = 1
        assert was_stopped.result()


def test_a_bound_kernel_takes_text_as_utf8():
    counts = np.zeros(256, np.int64)
    count = count_bytes.bind(counts)
    texts = ["", "plain", "é中😀\0", b"\xff\0", np.array([7], np.uint8)]
    assert [count(text) for text in texts] == [0, 5, 10, 2, 1]
    np.testing.assert_array_equal(counts, np.bincount(list("plainé中😀\0".encode() + b"\xff\0\7"), minlength=256))
    with pytest.raises(UnicodeEncodeError):
        count("\ud800")


def test_threads_share_a_bound_kernel_s_arrays():
    counts = np.zeros(256, np.int64)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_bytes.bind(counts), ["a" * 100_000] * 200))
    assert counts[ord("a")] == 20_000_000


def test_a_bound_kernel_holds_its_arrays_just_as_long_as_it_lives():
    grid = GRID.copy()
    call, alive = scaled_corner.bind(Scaled(grid, 2.0)), weakref.ref(grid)
    del grid
    gc.disable()
    try:
        assert (call(1), call(0.5)) == (39, 38.5)
        del call
        assert alive() is None
    finally:
        gc.enable()


def test_nothing_is_compiled_in_an_uncompiled_block(monkeypatch, tmp_path):
    def first_byte(offset, text):
        return text[0] + offset

    monkeypatch.setenv("WORKINGS_CACHE", str(tmp_path))
    compiled = kernel(first_byte)
    bound = compiled.bind(1)
    with uncompiled():
        assert (compiled(1, np.array([97])), bound("a")) == (98, 98)
    assert not list(tmp_path.rglob("*.o"))
    assert bound("a") == 98 and list(tmp_path.rglob("*.o"))


def compiled_and_cached(call, cache):
    """What two processes print: the call's result, and whether Numba was imported."""
    program = f"import sys; from test_kernel_calls import *; print({call}, 'numba' in sys.modules)"
    options = {"cwd": Path(__file__).parent, "env": os.environ | {"WORKINGS_CACHE": str(cache)}, "text": True}
    return [subprocess.check_output([sys.executable, "-c", program], **options).strip() for _ in range(2)]


def test_a_cached_kernel_runs_without_numba(tmp_path):
    assert compiled_and_cached("corner(GRID)", tmp_path) == ["(19, 4, 24) True", "(19, 4, 24) False"]


def test_a_cached_kernel_finds_a_function_of_numba_s_own_library(tmp_path):
    assert compiled_and_cached("fraction_and_exponent(6.0)", tmp_path) == ["(0.75, 3) True"] * 2


FORK_WHILE_COMPILING = """
import os, signal, threading, time
from contextlib import contextmanager
from test_kernel_calls import *
from workings.core.progress import compilation_watchers

has_begun = threading.Event()

@contextmanager
def slowly(name):
    has_begun.set()
    time.sleep(0.3)
    yield

compilation_watchers.append(slowly)
threading.Thread(target=corner, args=[GRID]).start()
has_begun.wait()
if not os.fork():
    signal.alarm(60)
    print(corner(GRID), flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_a_process_that_is_forked_during_a_compilation_can_run_kernels(tmp_path):
    options = {"cwd": Path(__file__).parent, "env": os.environ | {"WORKINGS_CACHE": str(tmp_path)}, "text": True}
    assert subprocess.check_output([sys.executable, "-c", FORK_WHILE_COMPILING], **options) == "(19, 4, 24)\n"
