"""Windows reports a closed pipe as EINVAL."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest

import workings as wk
from workings import cli


@pytest.mark.parametrize(
    ("platform", "is_pipe", "filename", "status"),
    [("win32", True, None, 141), ("win32", True, "a?.txt", 2), ("win32", False, None, 2), ("linux", True, None, 2)],
)
def test_einval_is_a_closed_pipe_only_there(platform, is_pipe, filename, status, run, monkeypatch, tmp_path):
    def fail(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument", filename)

    wk.Vectors.from_vectors({"tea": [1, 0], "rain": [0, 1]}).save("v.wk")
    monkeypatch.setattr(sys.stdout, "write", fail)
    reading, writing = os.pipe()
    with os.fdopen(reading), os.fdopen(writing, "w") as pipe, (tmp_path / "out.txt").open("w") as file:
        monkeypatch.setattr(cli, "sys", SimpleNamespace(platform=platform, stdout=pipe if is_pipe else file))
        outcome = run("vectors", "neighbors", "v.wk", "tea", "--json")
    assert outcome.status == status and ("Invalid argument" in outcome.err) == (status == 2)
