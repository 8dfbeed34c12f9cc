import importlib.util
from pathlib import Path

import pytest

specification = importlib.util.spec_from_file_location("tables", Path(__file__).parent.parent / "benchmarks/tables.py")
tables = importlib.util.module_from_spec(specification)
specification.loader.exec_module(tables)


def side(name, threads, seconds, peak_mb=100):
    return {"name": name, "ours": name == "workings", "threads": threads, "seconds": seconds, "peak_mb": peak_mb}


@pytest.mark.parametrize("path", tables.PAGES, ids=lambda path: path.name)
def test_a_page_shows_the_recorded_results(path):
    page = path.read_text("utf-8")
    assert tables.BLOCK.search(page)
    assert tables.with_tables(page, tables.read_results()) == page, "run python benchmarks/tables.py"


def test_no_result_is_left_off_the_page():
    shown = tables.BLOCK.findall((tables.ROOT / "docs/benchmarks.md").read_text("utf-8"))
    assert set(tables.read_results()) | set(tables.HEADLINES) <= set(shown)


def test_a_headline_sets_the_fastest_peer_against_as_many_threads_of_ours_even_if_we_lose():
    sides = [side("workings", 2, 1.0), side("workings", 1, 2.0, 300), side("slow", 1, 9.0), side("fast", 1, 1.5, 50)]
    row = tables.headline({"title": "Job", "data": "Text", "sides": sides})
    assert row == ["Job", "Text", "fast", "1", "0.75", "300 / 50"]


@pytest.mark.parametrize(
    ("value", "shown"), [(0.00001234, "0.0000123"), (2, "2.00"), (99.99, "100"), (1234.5, "1,234")]
)
def test_numbers_keep_three_digits_and_have_no_exponent(value, shown):
    assert tables.number(value) == shown
