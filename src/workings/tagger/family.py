"""Taggers, as the rest of the package knows them."""

from workings.core.families import Caption, Family, InBuild, StreamingCommand
from workings.core.output_kinds import CONLLU

FAMILY = Family(
    kind="tagger",
    place=60,
    summary="Parts of speech, features and lemmas.",
    model="workings.tagger.model:Tagger",
    commands="workings.cli.tagger:app",
    algorithm_tables=("workings.tagger.settings:ALGORITHMS",),
    public_names={"Tagger": "workings.tagger.model"},
    streaming={"predict": StreamingCommand("workings.tagger.streaming:annotate", suffix=".conllu", output_kind=CONLLU)},
    build=InBuild("workings.tagger.building:TaggerPart", source="treebank"),
    exhibit="workings.tagger.exhibit:TagsExhibit",
    caption=Caption("Parts of speech", "Whether each word is a noun, a verb or another kind of word."),
)
