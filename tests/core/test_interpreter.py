"""Under `uncompiled`, a kernel gives what its compiled form does."""

import itertools
import math

import numpy as np
import pytest

from workings.core.jobs import Workers
from workings.core.kernel import is_uncompiled, kernel, uncompiled
from workings.core.machine import scramble, signed, trailing_zeros, unsigned

EDGES = [0, 1, -1, 63, 255, -256, 2**31, 2**63 - 1, -(2**63)]


@kernel
def arithmetic(small, value, stored):
    stored[0] = value
    wrapped = unsigned(value) * unsigned(0x2545F4914F6CDD1D) + small[0]
    bits = value ^ 1 << (trailing_zeros(value) & 63)
    narrow = small[0] << 12 | small[1], small[0] + small[1], small[0] - 256, np.uint32(value), np.int32(value)
    wide = wrapped >> 29, signed(wrapped) >> 29, bits, ~value << 1, scramble(value) >> 32, unsigned(small[1]) - 1
    return narrow, wide, (value // small[1], value % small[1], small[0] / small[1], math.exp(value), value > 0)


def test_integers_widen_wrap_and_divide_as_in_compiled_code():
    for value, second in itertools.product(EDGES, [0, 7, 255]):
        small = np.array([200, second], np.uint8)
        stored = np.zeros((2, 1), np.int16)
        expected = arithmetic(small, value, stored[0])
        with uncompiled():
            assert repr(arithmetic(small, value, stored[1])) == repr(expected)
        assert stored[0] == stored[1]


@pytest.mark.parametrize("is_wanted", [True, False])
def test_it_holds_in_the_threads_of_a_job(is_wanted):
    with uncompiled(is_wanted), Workers(2) as workers:
        assert workers.run(lambda _: is_uncompiled.get(), range(4)) == [is_wanted] * 4
