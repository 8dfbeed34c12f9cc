import gc
import pickle
import weakref

import numpy as np
import pytest

from workings.core.kernel import kernel
from workings.core.machine import shelved
from workings.structures.shelf import Shelf


@kernel
def total_of(shelf, index):
    array = shelved(shelf, index)
    total = 0
    for i in range(len(array)):
        total += array[i]
    return total


@pytest.mark.parametrize("form", [total_of, total_of.plain], ids=["compiled", "plain"])
def test_a_kernel_reads_each_array_whatever_its_type_and_layout(form):
    arrays = [np.arange(5, dtype=np.int32), np.arange(12)[::3], np.zeros(0), np.ones((2, 3), np.int32)]
    shelf = Shelf.of(arrays, np.int32)
    assert [form(shelf, index) for index in range(4)] == [10, 18, 0, 6]


def test_the_arrays_live_as_long_as_any_view_of_their_addresses():
    array = np.zeros(5, np.int32)
    is_alive, view = weakref.ref(array), Shelf.of([array], np.int32).places.view()
    del array
    gc.collect()
    assert is_alive() is not None
    del view
    assert is_alive() is None


def test_addresses_are_never_pickled():
    with pytest.raises(TypeError, match="addresses"):
        pickle.dumps(Shelf.of([np.zeros(1)], float))
