"""The ways in which textbooks write an HMM's tables, brought to one."""

from collections.abc import Collection, Mapping
from typing import Any

from workings.algorithms.viterbi_working import END, START
from workings.core.errors import UsageError

_ENDS = dict.fromkeys(["bos", "<s>", "start", "<start>"], START)
_ENDS |= dict.fromkeys(["eos", "</s>", "end", "<end>", "stop", "<stop>"], END)
_IMPOSSIBLE = {"costs": ("inf", "∞"), "weights": ("-inf", "-∞", "−∞")}


def without_impossible(table: Mapping[Any, Mapping[Any, Any]], scores: str) -> dict[str, dict[str, Any]]:
    """An infinitely bad entry is one that is left out. Names that are numbers become texts."""
    impossible = _IMPOSSIBLE.get(scores, ())
    return {
        str(tag): {str(key): value for key, value in row.items() if str(value) not in impossible}
        for tag, row in table.items()
    }


def with_usual_ends(transition: Mapping[str, Mapping[str, Any]], tags: Collection[str]) -> dict[str, dict[str, Any]]:
    """With BOS and EOS for `<s>`, `STOP` and the like, unless that is the name of a tag."""

    def renamed(entries: Mapping[str, Any]) -> dict[str, Any]:
        typed_as: dict[str, str] = {}
        for typed in entries:
            name = typed if typed in tags else _ENDS.get(typed.lower(), typed)
            if typed_as.setdefault(name, typed) != typed:
                raise UsageError(f"the transitions have both {typed_as[name]} and {typed} for {name}", "Keep one.")
        return {name: entries[typed] for name, typed in typed_as.items()}

    return {tag: renamed(row) for tag, row in renamed(transition).items()}
