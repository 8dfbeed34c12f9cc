"""Grammars, as the rest of the package knows them."""

import re
from pathlib import Path

from workings.core.families import Caption, Family, ForeignFormat, InBuild, StreamingCommand
from workings.core.output_kinds import TREES


def _is_rules(opening: bytes, _: Path) -> bool:
    """After any comments, a symbol and an arrow."""
    text = opening[:2000].decode(errors="ignore")
    return re.match(r"\ufeff?(\s*[#%].*\n)*\s*[^\s{]+?\s*(->|→)", text) is not None


FAMILY = Family(
    kind="grammar",
    place=80,
    summary="Constituency trees.",
    model="workings.grammar.model:Grammar",
    commands="workings.cli.grammar:app",
    algorithm_tables=("workings.grammar.settings:ALGORITHMS",),
    public_names={
        "Grammar": "workings.grammar.model",
        "Tree": "workings.grammar.tree",
        "read_trees": "workings.grammar.formats.brackets",
    },
    foreign_formats=(
        ForeignFormat("workings.grammar.model:Grammar.from_file", suffixes=(".cfg", ".pcfg"), recognizes=_is_rules),
    ),
    streaming={"predict": StreamingCommand("workings.grammar.streaming:bracket", suffix=".trees", output_kind=TREES)},
    build=InBuild("workings.grammar.building:GrammarPart", source="trees"),
    exhibit="workings.grammar.exhibit:TreesExhibit",
    caption=Caption("Phrase tree", "How the words group into phrases."),
)
