"""What the calls of the API share."""

from dataclasses import replace
from typing import Any

from workings.explain import html
from workings.explain.working import Working

LONGEST_TEXT = 1000


def drawn(working: Working) -> dict[str, Any]:
    """A working's result, its steps as data, and those as HTML."""
    return working.to_dict() | {"html": html.fragment(replace(working, title=""), styled=False)}
