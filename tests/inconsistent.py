"""Model files whose checksum holds and whose parts disagree."""

import json
import warnings
from unittest import mock

import numpy as np

import workings as wk
from workings.core.errors import WorkingsError
from workings.core.modelfile import read_model, write_model
from workings.core.stored import Stored

MISSING = object()


def assert_refused_or_usable(model, use, folder, *, only="", skip=()):
    """Change each array and fact of the model's file in several ways, one at a time.

    Each file must be refused with a FormatError as it opens, or `use(opened)` must end without a traceback.
    Names must open with `only`, and with none of `skip`, such as "lexicon." if another test changes that.
    """
    path = folder / "inconsistent.wk"
    model._write(path)
    use(wk.load(path))
    changed = list(_changed_models(read_model(path), only, tuple(skip)))
    assert changed
    failures = []
    for change, stored in changed:
        print(change, flush=True)  # the last line names the change that crashed the process, under pytest -s
        path.unlink()  # or a file of another kind would not be replaced
        with mock.patch("os.fsync"):  # waiting for the disk would take most of the time
            write_model(path, stored)
        try:
            _open_and_use(path, use)
        except Exception as error:
            failures.append(f"{change}: {error!r:.150}")
    assert not failures, "\n".join(["", *failures])


def _open_and_use(path, use):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            opened = wk.load(path)
        except wk.FormatError:
            return
        try:
            repr(opened), opened.info(), use(opened)
        except WorkingsError:  # other settings can make a sound model that refuses a question
            return


def _changed_models(stored, only, skip):
    def is_wanted(name):
        return name.startswith(only) and not name.startswith(skip)

    for name, array in stored.arrays.items():
        if is_wanted(name):
            for change, other in _changed_arrays(array):
                yield f"array {name} {change}", Stored(stored.facts, _with(stored.arrays, name, other))
    for name, change, facts in _changed_within(stored.facts):
        if is_wanted(f"{name}."):
            yield f"fact {name} {change}", Stored(facts, stored.arrays)


def _changed_arrays(array):
    yield "missing", MISSING
    yield "of another rank", array[None]
    yield "of another kind", array.astype(np.int32 if array.dtype.kind == "f" else np.float32)
    yield "of another width", array.astype(f"{array.dtype.kind}{4 if array.itemsize == 8 else 8}")
    for axis, length in enumerate(array.shape):
        if length:
            yield f"cut on axis {axis}", np.delete(array, -1, axis)
            yield f"emptied on axis {axis}", array.take([], axis)
            yield f"lengthened on axis {axis}", array.take([*range(length), -1], axis)
    if array.size == 0:
        yield "filled", np.ones([length or 1 for length in array.shape], array.dtype)
    elif (rows := _rows_in(array)) is not None:
        for name, change, other in _changed_within(rows):
            yield f"with row {name} {change}", _as_bytes(other)
        yield "with a row less", _as_bytes(rows[:-1])
        yield "with no rows", _as_bytes([])
    else:
        yield from _changed_values(array)


def _changed_values(array):
    yield "reversed", array.ravel()[::-1].reshape(array.shape)
    yield "zeroed", np.zeros_like(array)
    if array.dtype.kind == "f":
        values = [np.nan, np.inf, -1]
    else:
        limits = np.iinfo(array.dtype)
        values = {min(int(array.max()) + 1, limits.max), limits.max, max(-1, limits.min), limits.min}
    for value in values:
        for place in {0, array.size // 2, array.size - 1}:
            if array.flat[place] != value:
                other = array.copy()
                other.flat[place] = value
                yield f"with {value} at {place}", other


def _rows_in(array):
    """What `Stored.add_rows` put into an array, or None if it holds something else."""
    try:
        rows = json.loads(array.tobytes())
    except ValueError:
        return None
    return rows if isinstance(rows, list) else None


def _as_bytes(rows):
    return np.frombuffer(json.dumps(rows).encode(), np.uint8)


def _changed_within(data):
    """The dotted name of a value, a change, and the data with that change. A long list's first item stands for all."""
    if isinstance(data, dict):
        keys = list(data)
    elif isinstance(data, list):
        keys = range(len(data)) if len(data) <= 4 else [0]
    else:
        return
    for key in keys:
        for other in _changed_facts(data[key]):
            yield str(key), "missing" if other is MISSING else f"= {other!r:.40}", _with(data, key, other)
        for name, change, other in _changed_within(data[key]):
            yield f"{key}.{name}", change, _with(data, key, other)


def _changed_facts(value):
    match value:
        case bool():
            others = [not value, "other"]
        case int():
            others = [value - 1, value + 1, 0, -1, 2**40, 0.5, "other"]
        case float():
            others = [0.0, -1.0, float("nan"), "other"]
        case str():
            others = ["", "other", 7]
        case list():
            others = [[], value + value[-1:], 7]
        case dict():
            others = [{}, 7]
        case _:
            others = ["other", 7]
    return [other for other in [MISSING, None, *others] if other != value]


def _with(data, key, value):
    changed = data.copy()
    if value is MISSING:
        del changed[key]
    else:
        changed[key] = value
    return changed
