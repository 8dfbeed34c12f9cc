import gc
import pickle
import weakref

import numpy as np
import pytest

from workings.core.kernel import kernel
from workings.core.machine import array_at
from workings.structures.array_list import ArrayList


@kernel
def total_of(listed, index):
    array = array_at(listed, index)
    total = 0
    for i in range(len(array)):
        total += array[i]
    return total


@pytest.mark.parametrize("form", [total_of, total_of.plain], ids=["compiled", "plain"])
def test_a_kernel_reads_each_array_whatever_its_type_and_layout(form):
    arrays = [np.arange(5, dtype=np.int32), np.arange(12)[::3], np.zeros(0), np.ones((2, 3), np.int32)]
    listed = ArrayList.of(arrays, np.int32)
    assert [form(listed, index) for index in range(4)] == [10, 18, 0, 6]


def test_the_arrays_live_as_long_as_any_view_of_their_addresses():
    array = np.zeros(5, np.int32)
    is_alive, view = weakref.ref(array), ArrayList.of([array], np.int32).places.view()
    del array
    gc.collect()
    assert is_alive() is not None
    del view
    assert is_alive() is None


def test_addresses_are_never_pickled():
    with pytest.raises(TypeError, match="addresses"):
        pickle.dumps(ArrayList.of([np.zeros(1)], float))
