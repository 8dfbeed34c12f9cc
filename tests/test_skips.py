from pathlib import Path

import pytest


@pytest.mark.parametrize(("ci", "outcomes"), [("", {"skipped": 3}), ("true", {"failed": 1, "errors": 2})])
def test_a_skip_is_a_failure_only_in_ci(pytester, monkeypatch, ci, outcomes):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    pytester.makepyfile(
        test_inside="import pytest\ndef test_it(): pytest.skip('why')",
        test_marked="import pytest\n@pytest.mark.skip(reason='why')\ndef test_it(): pass",
        test_module="import pytest\npytest.importorskip('no_such_module')",
    )
    pytester.runpytest_subprocess("-p", "no_skips", "--continue-on-collection-errors").assert_outcomes(**outcomes)
