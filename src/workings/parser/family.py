"""Dependency parsers, as the rest of the package knows them."""

from workings.core.families import Caption, Family, InBuild, StreamingCommand
from workings.core.output_kinds import CONLLU

FAMILY = Family(
    kind="parser",
    place=70,
    summary="Dependency trees.",
    model="workings.parser.model:Parser",
    commands="workings.cli.parser:app",
    algorithm_tables=("workings.parser.settings:ALGORITHMS",),
    public_names={
        "Parser": "workings.parser.model",
        "best_tree": "workings.parser.best_tree",
        "count_sequences": "workings.parser.sequences",
        "count_trees": "workings.parser.trees",
        "is_projective": "workings.parser.trees",
        "list_sequences": "workings.parser.sequences",
        "list_trees": "workings.parser.trees",
        "oracle": "workings.parser.sequences",
    },
    streaming={"predict": StreamingCommand("workings.tagger.streaming:annotate", suffix=".conllu", output_kind=CONLLU)},
    build=InBuild("workings.parser.building:ParserPart", source="treebank"),
    exhibit="workings.parser.exhibit:ArcsExhibit",
    caption=Caption("Dependency tree", "Which word each word depends on, and in what role."),
)
