import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from workings.core.cache import read_cached, write_cached
from workings.words.characters import installed_characters

DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "zeroed inside": lambda content: content[:1000] + bytes(500) + content[1500:],
    "one bit": lambda content: content[:-1] + bytes([content[-1] ^ 1]),
    "longer": lambda content: content + b"\0",
}
SCRIPT = """
from workings.core.kernel import kernel

@kernel
def triple(x):
    return 3 * x

print(triple(2), triple(0.5))
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKINGS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def run_kernel(folder, **options):
    (folder / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "-B", "script.py"], cwd=folder, capture_output=True, text=True, **options)
    assert done.stdout == "6 1.5\n", done.stderr
    return done.stderr


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_a_missing_one(damage, cache):
    content = bytes(range(256)) * 10
    write_cached("a/b", content)
    assert read_cached("a/b") == content
    (cache / "a/b").write_bytes(DAMAGE[damage]((cache / "a/b").read_bytes()))
    assert read_cached("a/b") is None


def test_an_entry_cannot_pass_for_another(cache):
    write_cached("a", b"first")
    (cache / "a").rename(cache / "b")
    assert read_cached("b") is None


def test_writers_that_race_leave_a_whole_entry(cache):
    contents = [bytes([number]) * 100_000 for number in range(40)]

    def write_and_read(content):
        write_cached("a", content)
        return read_cached("a")

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, contents)) <= {*contents, None}
    assert read_cached("a") in contents and list(cache.iterdir()) == [cache / "a"]


@pytest.mark.parametrize("obstacle", ["cache", "cache/a", "cache/a/b/c"])
def test_a_file_or_folder_in_the_way_stops_nothing(obstacle, cache):
    (cache.parent / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (cache.parent / obstacle).touch()
    write_cached("a/b", b"content")
    assert read_cached("a/b") is None and not list(cache.parent.rglob("*.part"))


def test_damaged_kernels_are_compiled_again_and_kept(cache, tmp_path):
    run_kernel(tmp_path)
    entries = sorted(cache.glob("kernels/*"))
    for entry, damage in zip(entries, ("cut", "zeroed inside"), strict=True):
        entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    run_kernel(tmp_path)
    assert all(read_cached(f"kernels/{entry.name}") for entry in entries)
    written = [entry.stat().st_mtime_ns for entry in entries]
    run_kernel(tmp_path)
    assert [entry.stat().st_mtime_ns for entry in entries] == written


def test_a_full_disk_stops_no_kernel(cache, tmp_path):
    resource = pytest.importorskip("resource")
    notices = run_kernel(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert notices.count("The cache cannot be written") == 1
    assert not list(cache.glob("kernels/*"))


def test_a_damaged_table_of_characters_is_worked_out_again(cache):
    table = installed_characters.__wrapped__().table
    [entry] = cache.glob("unicode/*")
    whole = entry.read_bytes()
    np.testing.assert_array_equal(installed_characters.__wrapped__().table, table)
    entry.write_bytes(DAMAGE["zeroed inside"](whole))
    np.testing.assert_array_equal(installed_characters.__wrapped__().table, table)
    assert entry.read_bytes() == whole
