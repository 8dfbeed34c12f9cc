import gzip

import pytest

from workings.core.errors import UsageError
from workings.core.files import check_output, exporting, replacing, together
from workings.core.sizes import parse_size


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "model") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("model", b"old")]


@pytest.mark.parametrize("blocked", range(3))
def test_if_one_file_cannot_take_its_place_the_others_are_taken_back(tmp_path, blocked):
    names = ["first", "second"]
    names.insert(blocked, "blocked")
    (tmp_path / "first").write_bytes(b"old")
    with pytest.raises(OSError, match="blocked"), together():
        for name in names:
            with exporting(tmp_path / name) as file:
                file.write(b"new")
        (tmp_path / "blocked").mkdir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blocked", "first"]
    assert (tmp_path / "first").read_bytes() == b"old"


def test_an_input_is_no_output_under_any_name(tmp_path):
    (tmp_path / "corpus").write_text("text")
    (tmp_path / "link").hardlink_to(tmp_path / "corpus")
    with pytest.raises(UsageError, match="is an input"):
        check_output(tmp_path / "link", [tmp_path / "corpus"])


def test_a_compressed_export_holds_no_name_or_time(tmp_path):
    for name in ("a.gz", "b.gz"):
        with exporting(tmp_path / name) as file:
            file.write(b"text")
    content = (tmp_path / "a.gz").read_bytes()
    assert (content, content[4:8], gzip.decompress(content)) == ((tmp_path / "b.gz").read_bytes(), bytes(4), b"text")


@pytest.mark.parametrize(("text", "size"), [("500", 500), ("20MB", 20_000_000), ("1.5 KiB", 1536), ("2g", 2 * 10**9)])
def test_sizes(text, size):
    assert parse_size(text) == size
