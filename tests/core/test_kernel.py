import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import (
    bytes_between,
    eight_bytes,
    in_all_lanes,
    lanes,
    multiply_add,
    places_of,
    scramble,
    set_lanes,
    sum_lanes,
    trailing_zeros,
)


@kernel
def use_integer_primitives(text, out):
    for at in range(len(out)):
        out[at, 0], out[at, 1] = scramble(eight_bytes(text, at)), bytes_between(text, at, 97, 200)
        out[at, 2] = trailing_zeros(bytes_between(text, at, 64, 64))


@kernel
def use_lanes(numbers):
    set_lanes(numbers, 1, multiply_add(lanes(numbers, 3), in_all_lanes(2.0), lanes(numbers, 16)))
    return sum_lanes(lanes(numbers, 0))


@kernel
def half(value):
    return value / 2


@kernel
def quarter(value):
    return half(half(value))


def test_primitives_do_what_their_python_bodies_say():
    text = np.frombuffer(("Words, `and` AVeryLongWordIndeedItIs {é中} @[" * 3 + " " * 70).encode(), np.uint8)
    compiled, plain = np.zeros((2, len(text) - 64, 3), np.int64)
    use_integer_primitives(text, compiled)
    use_integer_primitives.plain(text, plain)
    np.testing.assert_array_equal(compiled, plain)
    numbers, copy = np.arange(32, dtype=np.float32), np.arange(32, dtype=np.float32)
    assert use_lanes(numbers) == use_lanes.plain(copy)
    np.testing.assert_array_equal(numbers, copy)


@kernel
def use_places_of(numbers, at, wanted):
    return places_of(numbers, at, wanted)


def test_places_of_compares_sixteen_numbers():
    numbers = np.arange(20, dtype=np.int32) % 5
    assert use_places_of(numbers, 1, 1) == use_places_of.plain(numbers, 1, 1) == 0b1000010000100001


def test_plain_reaches_the_kernels_that_a_kernel_calls():
    assert (quarter(1.0), quarter.plain(Fraction(1, 3))) == (0.25, Fraction(1, 12))


def test_the_bounds_checked_run_covers_primitives():
    program = "import numpy, test_kernel; test_kernel.use_lanes(numpy.zeros(31, numpy.float32))"
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, env=environment, capture_output=True
    )
    assert b"IndexError" in done.stderr


def test_the_cache_notices_an_edit_in_another_file(tmp_path):
    header = "from workings.core.kernel import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from inner import f\n@kernel\ndef g(x): return f(x)\n")
    for factor in (2, 30):
        (tmp_path / "inner.py").write_text(f"{header}@kernel\ndef f(x): return {factor} * x\n")
        command = [sys.executable, "-B", "-c", "import outer; print(outer.g(1))"]
        environment = os.environ | {"WORKINGS_CACHE": str(tmp_path / "cache")}
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == factor
    assert len(list((tmp_path / "cache").rglob("*.o"))) == 2


def test_an_upgrade_under_a_running_process_leaves_no_old_code_in_the_cache(tmp_path):
    header = "from workings.core.kernel import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from inner import f\n@kernel\ndef g(x): return f(x)\n")
    for name, factor in (("inner.py", 2), ("upgrade", 30)):
        (tmp_path / name).write_text(f"{header}@kernel\ndef f(x): return {factor} * x\n")
    options = {"cwd": tmp_path, "env": os.environ | {"WORKINGS_CACHE": str(tmp_path / "cache")}}
    for meanwhile, factor in (("os.replace('upgrade', 'inner.py')", 2), ("pass", 30)):
        command = [sys.executable, "-B", "-c", f"import os, outer; {meanwhile}; print(outer.g(1))"]
        assert int(subprocess.check_output(command, **options)) == factor


def test_importing_every_public_name_does_not_start_numba():
    script = "import sys, workings.cli; from workings import *; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_workers_keep_order_and_read_little_ahead():
    items = iter(range(1000))
    with Workers(3) as workers:
        results = workers.map(lambda item: item * item, items)
        assert [next(results) for _ in range(20)] == [item * item for item in range(20)]
        assert next(items) < 30
