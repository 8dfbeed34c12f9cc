"""A binary min-heap of int64 keys in an array, for use inside kernels. The caller keeps the size."""

from workings.core.arrays import Array
from workings.core.kernel import kernel


@kernel
def push(heap: Array, size: int, key: int) -> int:
    """Add a key, and give the new size."""
    at = size
    while at and key < heap[(at - 1) >> 1]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = key
    return size + 1


@kernel
def pop(heap: Array, size: int) -> tuple[int, int]:
    """The smallest key and the new size."""
    smallest = heap[0]
    size -= 1
    last = heap[size]
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if last <= heap[child]:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = last
    return smallest, size
